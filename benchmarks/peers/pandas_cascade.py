"""The paper's cascade in plain pandas and XGBoost, over the simulated bank's CSV files.

The features are of the engine's families, by calendar month, in float32, from running totals and not `rolling`.
Stages 2 to 4 have the paper's settings. It does not state those that its search chose for stage 1, which here has
XGBoost's default depth with the other stages' learning rate and early stopping. Each model is fitted once.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from xgboost import XGBClassifier, XGBRegressor

KEYS = ["client_id", "month"]
SHARED = {"n_estimators": 500, "learning_rate": 0.05, "early_stopping_rounds": 25, "enable_categorical": True}
AMOUNT = {"max_depth": 5, "learning_rate": 0.02, "min_child_weight": 50, "subsample": 0.7, "colsample_bytree": 0.7}
SIGNALS = ["total_balance", "transaction_amount", "sentiment_score", "media_engagements", "loan_applied", "ad_clicked"]
HORIZON = pd.Timedelta(days=90)


def read(folder: Path, name: str) -> pd.DataFrame:
    table = pd.read_csv(folder / f"{name}.csv", engine="pyarrow", dtype_backend="pyarrow")
    table = table.astype({c: "datetime64[s]" for c in ("date", "month") if c in table})
    table = table.astype({c: {"f": float, "i": float, "U": "str"}.get(t.kind, t) for c, t in table.dtypes.items()})
    return table.assign(month=table["date"].to_numpy().astype("datetime64[M]")) if "date" in table else table


def external(transactions: pd.DataFrame) -> pd.DataFrame:
    moved = transactions[transactions["kind"].isin(["transfer", "investment"])]
    name = moved["institution"].str.strip().str.title().str.removesuffix(" Inc.")
    return moved.assign(destination=name)[name.notna() & ~name.isin(["", "Internal", "Own Bank", "Unknown", "N/A"])]


class Panel:
    """Monthly figures on the clients table's rows, in which each client's months follow one another."""

    def __init__(self, clients: pd.DataFrame) -> None:
        self.index = pd.MultiIndex.from_frame(clients[KEYS])
        self.client = self.index.codes[0]
        self.step = pd.Series(self.index.codes[1], dtype="float32")

    def monthly(self, table: pd.DataFrame, column: str, how: str, by: str | None = None) -> pd.DataFrame:
        figures = table.groupby([*KEYS, by] if by else KEYS)[column].agg(how).astype("float32")
        wide = figures.unstack(fill_value=0) if by else figures.to_frame()
        return wide.reindex(self.index, fill_value=0).reset_index(drop=True)

    def lag(self, figures: pd.DataFrame, months: int, blank: float = np.nan) -> pd.DataFrame:
        return figures.groupby(self.client).shift(months, fill_value=blank)

    def totals(self, figures: pd.DataFrame, name: str, *windows: int) -> list[pd.DataFrame]:
        running = figures.groupby(self.client).cumsum()
        return [(running - self.lag(running, n, 0)).add_prefix(f"{name}_{n}m_") for n in windows]

    def changes(self, figures: pd.DataFrame, name: str, *lags: int) -> list[pd.DataFrame]:
        return [(figures - self.lag(figures, n)).add_prefix(f"{name}_change_{n}m_") for n in lags]

    def since(self, counts: pd.DataFrame, name: str) -> pd.DataFrame:
        last = (counts / counts).mul(self.step, axis=0).groupby(self.client).ffill()
        return last.rsub(self.step, axis=0).add_prefix(f"{name}_since_")


def features(folder: Path, clients: pd.DataFrame, transactions: pd.DataFrame, moved: pd.DataFrame) -> pd.DataFrame:
    panel, own = Panel(clients), clients.drop(columns=[*KEYS, "churned", "gender", "relationship_manager"])
    own = own.astype({name: "float32" if kind.kind == "f" else "category" for name, kind in own.dtypes.items()})
    parts = [own, *panel.changes(own[SIGNALS], "own", 1, 3), *panel.totals(own[SIGNALS], "own", 3, 6)]

    held = panel.monthly(read(folder, "balances"), "balance", "sum", "product")
    parts += [held.add_prefix("held_"), *panel.changes(held, "held", 1, 3, 6)]
    parts.append(held.div(held.sum(axis=1), axis=0).add_prefix("share_"))
    for lag in (1, 3, 6):
        parts.append(
            (own[["total_balance"]] / panel.lag(own[["total_balance"]], lag).clip(1)).add_prefix(f"by_{lag}m_")
        )

    parts += [*flow_features(panel, transactions, moved), last_outflow(clients, moved)]
    for name in ("activity", "calls"):
        count = panel.monthly(read(folder, name).assign(amount=1), "amount", "count")
        parts += [*panel.totals(count, f"{name}_count", 1, 3), panel.since(count, name)]

    market = read(folder, "context").set_index("month").astype("float32")
    parts.append(market.join(market.diff(3), rsuffix="_change").reindex(clients["month"]).reset_index(drop=True))
    return pd.concat(parts, axis=1)


def flow_features(panel: Panel, transactions: pd.DataFrame, moved: pd.DataFrame) -> list[pd.DataFrame]:
    parts = []
    sides = transactions.assign(side=np.sign(transactions["amount"]).astype(int))
    sent, received = moved[moved["amount"] < 0].eval("amount = -amount"), moved[moved["amount"] > 0]
    for name, table, by, amounts, counts, recency in (
        ("side", sides, "side", (1, 3, 6, 12), (1, 3, 6, 12), True),
        ("kind", transactions, "kind", (1, 3), (1, 3), False),
        ("sent", sent, None, (1, 2, 3, 4, 6, 12), (1, 2, 3, 6, 12), True),
        ("received", received, None, (3, 12), (3, 12), True),
        ("to", sent, "destination", (1, 3, 12), (12,), True),
        ("from", sent, "product", (1, 3, 12), (12,), True),
        ("sender", received, "destination", (), (12,), False),
    ):
        count = panel.monthly(table, "amount", "count", by)
        parts += panel.totals(count, f"{name}_count", *counts)
        parts += panel.totals(panel.monthly(table, "amount", "sum", by), name, *amounts) if amounts else []
        parts += [panel.since(count, name)] if recency else []
    return parts


def last_outflow(clients: pd.DataFrame, moved: pd.DataFrame) -> pd.DataFrame:
    sent = moved[moved["amount"] < 0].eval("amount = -amount")
    ends = pd.DataFrame({"client_id": clients["client_id"], "date": clients["month"] + pd.offsets.MonthEnd(0)})
    last = sent[["client_id", "date", "amount", "destination", "product"]].assign(seen=sent["date"]).sort_values("date")
    last = pd.merge_asof(ends.sort_values("date").reset_index(), last, on="date", by="client_id").set_index("index")
    last = last.assign(days=(last["date"] - last["seen"]).dt.days).sort_index()
    kinds = {"amount": "float32", "days": "float32", "destination": "category", "product": "category"}
    return last[list(kinds)].astype(kinds).add_prefix("last_")


def labels(clients: pd.DataFrame, moved: pd.DataFrame, last_date: pd.Timestamp) -> pd.DataFrame:
    """For the rows whose next 90 days are known."""
    rows = clients[KEYS].assign(end=clients["month"] + pd.offsets.MonthEnd(0))
    rows = rows[(rows["end"] + HORIZON <= last_date) & (clients["churned"] == 0)]
    pairs = rows.drop(columns="month").reset_index().merge(moved[moved["amount"] < 0], on="client_id")
    ahead = pairs[(pairs["date"] > pairs["end"]) & (pairs["date"] <= pairs["end"] + HORIZON)]
    rows["amount"] = -ahead.groupby("index")["amount"].sum()
    for name in ("product", "destination"):
        totals = ahead.groupby(["index", name])["amount"].sum().sort_values().reset_index(name)
        rows[name] = totals.loc[~totals.index.duplicated(), name]
    return rows.assign(outcome=rows["amount"].notna().astype(int))


def cascade(
    folder: Path, split: Callable[[pd.DataFrame], list[pd.DataFrame]]
) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """The latest month's scores, the test rows with theirs, and the number of features.

    `split` divides the labelled rows into training, validation and test.
    """
    clients, transactions = read(folder, "clients").sort_values(KEYS, ignore_index=True), read(folder, "transactions")
    moved = external(transactions)
    values = features(folder, clients, transactions, moved)
    train, validation, test = split(labels(clients, moved, transactions["date"].max()))
    del transactions
    weight = np.log1p(clients["total_balance"].clip(lower=0))
    weight = (weight / weight.mean()).clip(0.133, 2.146)
    return *fit_and_score(clients, values, train, validation, test, weight=weight), values.shape[1]


def fit_and_score(
    clients: pd.DataFrame, values: pd.DataFrame, *parts: pd.DataFrame, weight: pd.Series | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`parts` are the labelled rows for training, validation and test."""
    train, validation, test = parts
    weight = pd.Series(1.0, clients.index) if weight is None else weight

    def fitted(model: XGBClassifier | XGBRegressor, label: pd.Series, weights: pd.Series) -> XGBClassifier:
        rows, stop = (part.index.intersection(label.index) for part in (train, validation))
        stopping = {"eval_set": [(values.loc[stop], label[stop])], "verbose": False}
        return model.fit(values.loc[rows], label[rows], sample_weight=weights[rows], **stopping)

    known, latest = pd.concat([train, validation]), values[clients["month"] == clients["month"].max()]
    risk, sent = fitted(XGBClassifier(**SHARED), known["outcome"], weight), known[known["outcome"] == 1]
    buckets = pd.Series(np.take([1, 1.5, 2.5, 4], np.digitize(sent["amount"], [500, 2500, 12500])), sent.index)
    amount = fitted(XGBRegressor(**SHARED | AMOUNT), np.log1p(sent["amount"]), buckets)
    scores = pd.DataFrame({"risk": risk.predict_proba(latest)[:, 1], "amount": np.expm1(amount.predict(latest))})
    for name in ("product", "destination"):
        classes = pd.Index(train[name].dropna().unique())
        codes = pd.Series(classes.get_indexer(sent[name]), sent.index)[lambda codes: codes >= 0]
        rarity = codes.map(codes.value_counts()) ** -0.5
        model = fitted(XGBClassifier(**SHARED, max_depth=4), codes, weight * rarity / rarity.mean())
        scores[name] = classes[model.predict(latest)]
    return scores, test.assign(risk=risk.predict_proba(values.loc[test.index])[:, 1])

"""From the simulated bank's raw extract to today's churn and outflow scores, in plain pandas and XGBoost.

It is written for these four files alone: it is told their columns, the lines' formats and the complaints' subjects.
Each model is fitted once, with early stopping, and only the latest month is scored.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from peers.pandas_cascade import KEYS, SHARED, Panel, fit_and_score, flow_features, labels, last_outflow
from xgboost import XGBClassifier

HORIZON_MONTHS = 6
KINDS = {"FPS": "transfer", "PAY": "salary", "POS": "purchase", "DD ": "payment", "ACC": "fee", "CAS": "cash"}
SUBJECTS = "(fee|app|wait|rate)"


def read(folder: Path, name: str, dates: list[str]) -> pd.DataFrame:
    table = pd.read_csv(folder / f"{name}.csv", engine="pyarrow", dtype_backend="pyarrow")
    table = table.astype(dict.fromkeys(dates, "datetime64[s]"))
    return table.astype({c: {"f": float, "i": float, "U": "str"}.get(t.kind, t) for c, t in table.dtypes.items()})


def month_of(days: pd.Series) -> np.ndarray:
    return days.to_numpy().astype("datetime64[M]")


def ledger(folder: Path, ids: pd.Index) -> pd.DataFrame:
    table = read(folder, "transactions", ["date"])
    lines = table.pop("description").str.slice(0, -len(" REF 000000")).astype("category")
    names = lines.cat.categories.to_series()
    payees = names.str.extract("TFR (?:TO|FROM) (.*)")[0].mask(names.str.contains("OWN ACCOUNT"))
    return table.assign(
        client_id=ids.get_indexer(table["client_id"]),
        month=month_of(table["date"]),
        product=table["product"].astype("category"),
        kind=lines.map(names.str[:3].map(KINDS)).astype("category"),
        destination=lines.map(payees).astype("category"),
    )


def history(customers: pd.DataFrame, accounts: pd.DataFrame, months: pd.Series) -> pd.DataFrame:
    """A row for each client and month, until the last account closes."""
    by_client, start, end = accounts.groupby("client_id"), *month_of(months.agg(["min", "max"]))
    opened = month_of(by_client["open_date"].min().reindex(customers.index))
    closed = month_of(by_client["close_date"].max(skipna=False).reindex(customers.index))
    first = np.fmax(opened, start)
    rows = customers.loc[customers.index.repeat(((np.fmin(closed, end) - first).astype(int) + 1).clip(0))]
    client = rows.index.to_numpy()
    month = first[client] + rows.groupby(level=0).cumcount().to_numpy().astype("timedelta64[M]")
    leaves_in = (closed[client] - month) / np.timedelta64(1, "M")
    is_known = (month + np.timedelta64(HORIZON_MONTHS, "M") <= end) & (leaves_in != 0)
    return rows.reset_index(drop=True).assign(
        client_id=client,
        month=month,
        age=(month - month_of(rows["date_of_birth"])).astype(int) // 12,
        tenure=(month - opened[client]).astype(int),
        churned=(leaves_in == 0).astype(int),
        leaves=np.where(is_known, leaves_in <= HORIZON_MONTHS, np.nan),
    )


def features(
    clients: pd.DataFrame, accounts: pd.DataFrame, transactions: pd.DataFrame, complaints: pd.DataFrame
) -> pd.DataFrame:
    panel, moved = Panel(clients), transactions.dropna(subset="destination")
    parts = [clients[["age", "tenure"]].astype("float32"), clients[["region", "risk_profile"]]]
    for day, name in (("open_date", "opened"), ("close_date", "closed")):
        events = accounts.assign(month=np.fmax(month_of(accounts[day]), clients["month"].min().to_datetime64()))
        counts = panel.monthly(events.dropna(subset=day), day, "count", "product")
        parts.append(counts.groupby(panel.client).cumsum().add_prefix(f"{name}_"))
    parts += [*flow_features(panel, transactions, moved), last_outflow(clients, moved)]
    parts += panel.totals(panel.monthly(complaints, "date", "count", "subject"), "complaints", 1, 3)
    return pd.concat(parts, axis=1)


def scores(folder: Path, training_rows: int | None) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """Today's scores, a tenth of the clients with their outcomes and held-out scores, and the number of features.

    With `training_rows`, the models learn from a sample of clients that has about so many months.
    """
    customers = read(folder, "customers", ["date_of_birth"])
    customers = customers.astype(dict.fromkeys(["region", "risk_profile"], "category"))
    ids = pd.Index(customers["client_id"])
    accounts, complaints = read(folder, "accounts", ["open_date", "close_date"]), read(folder, "complaints", ["date"])
    accounts["client_id"], transactions = ids.get_indexer(accounts["client_id"]), ledger(folder, ids)
    complaints = complaints.assign(
        client_id=ids.get_indexer(complaints["client_id"]),
        month=month_of(complaints["date"]),
        subject=complaints["text"].str.extract(SUBJECTS)[0],
    )
    clients = history(customers, accounts, transactions["month"])
    values = features(clients, accounts, transactions, complaints)
    outflows = labels(clients, transactions.dropna(subset="destination"), transactions["date"].max())
    del transactions

    draws = np.random.default_rng(0).random((len(ids), 2))[clients["client_id"]]
    part = pd.Series(np.digitize(draws[:, 0], [0.8, 0.9]))  # training, validation, test
    part = part.where((draws[:, 1] < (training_rows or np.inf) / len(clients)) | (part == 2))
    today, _ = fit_and_score(clients, values, *(outflows[part[outflows.index] == n] for n in range(3)), weight=None)
    train, validation, test = (clients.index[(part == n) & clients["leaves"].notna()] for n in range(3))
    stopping = {"eval_set": [(values.loc[validation], clients["leaves"][validation])], "verbose": False}
    churn = XGBClassifier(**SHARED).fit(values.loc[train], clients["leaves"][train], **stopping)
    today["churn"] = churn.predict_proba(values[clients["month"] == clients["month"].max()])[:, 1]
    tested = clients.loc[test, [*KEYS, "leaves"]].assign(peer=churn.predict_proba(values.loc[test])[:, 1])
    return today, tested.assign(client_id=ids[tested["client_id"]]), values.shape[1]

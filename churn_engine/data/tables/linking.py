"""Tying the tables to their clients, and the figures to check against the source."""

import numpy as np
import pandas as pd

from churn_engine.data.bank import Bank, flag_values
from churn_engine.data.parsing.text import by_distinct
from churn_engine.data.report import DUPLICATE, TableReport, examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.others import drop_rows
from churn_engine.wording import counted


def known_ids(ids: pd.Series, known: pd.Series) -> pd.Series:
    """Each id as `known` spells it, even if it has lost its leading zeros or its case, and NaN if it is not there."""
    known = known.drop_duplicates()
    by_loose_id = known.set_axis(loose_ids(known))[lambda spelled: ~spelled.index.duplicated(keep=False)]

    def spelled_so(each: pd.Series) -> np.ndarray:
        return np.asarray(pd.Index(known).get_indexer(each) >= 0)  # `isin` is many times slower on text

    return by_distinct(ids, lambda each: each.where(spelled_so(each), loose_ids(each).map(by_loose_id).astype("str")))


def link_clients(sheet: Sheet, table: pd.DataFrame, clients: pd.DataFrame) -> pd.DataFrame:
    """Set aside the rows of unknown clients."""
    if "client_id" not in table:
        return table
    linked = known_ids(table["client_id"], clients["client_id"])
    unknown = linked.isna() & table["client_id"].notna()
    if (linked.notna() & (linked != table["client_id"])).any():
        sheet.report.warn("Some ids were matched to clients despite different leading zeros or letter case.")
    if unknown.any():
        strangers = examples(table.loc[unknown, "client_id"].unique())
        if unknown.all():
            remedy = f"Name the matching id with --id, or as columns.client_id under {sheet.section}"
            raise sheet.error(f"none of its clients ({strangers}) is in the clients table", remedy)
        sheet.report.warn(f"{unknown.sum():,} rows are of clients not in the clients table ({strangers}).")
    return drop_rows(sheet, table.assign(client_id=linked), unknown, "unknown client")


def summarise(report: TableReport, table: pd.DataFrame, bank: Bank) -> None:
    report.rows_kept = len(table)
    report.blanks = {str(name): int(count) for name, count in table.isna().sum().items() if count}
    if "client_id" in table:
        report.totals["clients"] = table["client_id"].nunique()
    report.duplicates += report.set_aside.get(DUPLICATE, 0)
    if report.name == "clients":
        report.totals |= _client_totals(bank)
        _check_leavers(report, bank)
        return
    _check_use(report, table, bank)
    # Sorting has put equal rows side by side.
    repeats = int((table.eq(table.shift()) | (table.isna() & table.shift().isna())).all(axis=1).sum())
    report.duplicates += repeats
    if repeats:
        report.warn(f"{repeats:,} rows equal another row and were kept, since both can be real.")
    if report.name == "transactions":
        amount = table["amount"]
        report.totals |= {"money in": float(amount[amount > 0].sum()), "money out": float(amount[amount < 0].sum())}
    if report.name == "balances":
        report.totals["balance, latest month"] = float(_latest(table)["balance"].sum())


def _check_leavers(report: TableReport, bank: Bank) -> None:
    if bank.label and bank.has_months:
        marked = bank.clients.loc[bank.clients[bank.label.name].isin(bank.label.yes), "client_id"]
        if repeated := marked[marked.duplicated()].nunique():
            report.warn(f"{repeated:,} clients are marked as left in several months. Mark only the month of leaving.")
        seen = bank.clients["client_id"].drop_duplicates()
        if vanished := len(pd.Index(seen).difference(marked).difference(_latest(bank.clients)["client_id"])):
            report.warn(
                f"The rows of {counted(vanished)} stop before the latest month with no mark of leaving, so they do not "
                "count as leavers. If they left, mark their last row."
            )


def _check_use(report: TableReport, table: pd.DataFrame, bank: Bank) -> None:
    """Whether the models can use a dated table, and can trust it up to the month that they score."""
    if report.name in ("activity", "balances", "context") and not bank.has_months and bank.transactions is None:
        report.warn("No model uses this table. That needs transactions, or a clients row for each month.")
    if report.name in ("transactions", "activity") and bank.has_months and len(table):
        end, month = table["date"].max(), bank.clients["month"].max()
        if end < month:
            report.warn(
                f"The rows end on {end:%Y-%m-%d}, before the clients' latest month, {month:%Y-%m}. "
                "Until later rows are added, every client will look idle since then."
            )


def _client_totals(bank: Bank) -> dict[str, float]:
    totals = {}
    if bank.label and bank.clients[bank.label.name].count():
        totals["rows marked as left"] = float(flag_values(bank.clients[bank.label.name], bank.label).sum())
    latest, suffix = (_latest(bank.clients), ", latest month") if bank.has_months else (bank.clients, "")
    return totals | {
        c.name + suffix: float(latest[c.name].sum()) for c in bank.columns if c.unit == "money" and c.kind == "number"
    }


def _latest(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["month"] == table["month"].max()]


def loose_ids(ids: pd.Series) -> pd.Series:
    return ids.str.lower().str.lstrip("0")

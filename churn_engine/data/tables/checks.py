"""The figures to check against the source, and what is wrong with the tables once they stand together."""

import pandas as pd

from churn_engine.cascade.outflows import uncounted_kinds, ungrouped_products
from churn_engine.data.bank import Bank, flag_values
from churn_engine.data.mapping.roles import export_name
from churn_engine.data.report import DUPLICATE, TableReport, examples, quoted
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.rows import repeats_previous
from churn_engine.schema import SILENCE_NOTE
from churn_engine.settings import CascadeSettings
from churn_engine.tiers.voice.calls import CLASSES, read_calls
from churn_engine.wording import counted, listed

NAME_THE_LABEL = (
    "Name it with --target, which may be a closing date. Accounts with closing dates will do too, or dated activity "
    "with --inactive-months"
)


def summarise(report: TableReport, table: pd.DataFrame, bank: Bank) -> None:
    report.rows_kept = len(table)
    report.blanks = {name: count for name in table if (count := int(table[name].isna().sum()))}
    if "client_id" in table:
        report.totals["clients"] = int((~repeats_previous(table[["client_id"]]) & table["client_id"].notna()).sum())
    report.duplicates += report.set_aside.get(DUPLICATE, 0)
    if report.name == "clients":
        report.totals |= _client_totals(bank)
        _check_leavers(report, bank)
        return
    _check_use(report, table, bank)
    repeats = int(repeats_previous(table).sum())
    report.duplicates += repeats
    if repeats:
        report.warn(f"{repeats:,} rows equal another row and were kept, since both can be real.")
    if report.name == "transactions":
        amount = table["amount"].to_numpy()
        report.totals |= {
            "money in": float(amount.sum(where=amount > 0)),
            "money out": float(amount.sum(where=amount < 0)),
        }
    if report.name == "balances":
        report.totals["balance, latest month"] = float(_latest(table)["balance"].sum())


def check_words(sheet: Sheet, table: pd.DataFrame, settings: CascadeSettings) -> None:
    """Report the kinds, products and emotions that the models do not know."""
    name = sheet.report.name
    if name == "transactions" and (uncounted := uncounted_kinds(table, settings)):
        sheet.report.warn(uncounted)
    if name in ("transactions", "balances") and (ungrouped := ungrouped_products(table, settings)):
        sheet.report.warn(ungrouped)
    if name == "calls" and "emotion" in table and len(strange := table["emotion"][read_calls(table)["set_aside"]]):
        sheet.report.warn(
            f"The emotion of {counted(len(strange), 'call')} is unknown ({examples(strange.unique(), 8)}) and counts "
            f"in no score. Recode each as {listed(CLASSES, 'or')}, as in "
            f'codes.emotion = {{ {quoted(strange.min())} = "neutral" }} under {sheet.section}.'
        )


def check_label(bank: Bank, sheet: Sheet) -> None:
    """Refuse a bank that cannot teach who leaves."""
    if bank.label is None:
        flags = [column.name for column in bank.columns if column.kind == "flag"]
        hint = f" (yes-or-no columns: {examples(flags, 8)})" if flags else ""
        raise sheet.error(f"no column plainly says who left{hint}", NAME_THE_LABEL)
    left = flag_values(bank.clients[bank.label.name], bank.label)
    if left.nunique() == 1 and left.hasnans and left.max() == 1:
        no = {bool: "false", int: "0"}.get(type(bank.label.yes[0]), "no")
        header = next((h for h in sheet.cells if export_name(h) == bank.label.name), bank.label.name)
        codes = f'codes.{quoted(header)} = {{ "" = "{no}" }}'
        cause = f"{bank.label.name!r} is blank for every client who is not marked as left"
        raise sheet.error(cause, f"If a blank means that they stayed, set {codes} under {sheet.section}")
    if left.nunique() < 2:
        cause = f"by {bank.label.name!r}, {'every' if left.max() == 1 else 'no'} client has left"
        raise sheet.error(cause, "Give clients who left and clients who stayed, or name another label with --target")


def _check_leavers(report: TableReport, bank: Bank) -> None:
    if bank.label and bank.has_months and bank.label.note != SILENCE_NOTE:
        marked = bank.clients.loc[bank.clients[bank.label.name].isin(bank.label.yes), "client_id"]
        if repeated := marked[marked.duplicated()].nunique():
            report.warn(f"{repeated:,} clients are marked as left in several months. The first counts.")
        seen = bank.clients["client_id"].drop_duplicates()
        if vanished := len(pd.Index(seen).difference(marked).difference(_latest(bank.clients)["client_id"])):
            report.warn(
                f"The rows of {counted(vanished)} stop before the latest month with no mark of leaving, so they do not "
                "count as leavers. If they left, mark their last row."
            )


def _check_use(report: TableReport, table: pd.DataFrame, bank: Bank) -> None:
    """Whether the models can use a dated table."""
    if report.name in ("activity", "balances", "context") and not bank.has_months and bank.transactions is None:
        report.warn("No model uses this table. That needs transactions, or a clients row for each month.")


def check_months(bank: Bank, sheets: dict[str, Sheet]) -> None:
    """Refuse monthly data whose scores would rest on a misreading."""
    month = bank.clients["month"].max()
    for name in ("transactions", "activity"):
        if name in bank.tables and (end := bank.tables[name]["date"].max()) < month:
            cause = f"the rows end on {end:%Y-%m-%d}, so in {month:%Y-%m} every client would look idle"
            raise sheets[name].error(cause, "Add the later rows, or leave out the clients' later months")
    if bank.label and bank.label.note != SILENCE_NOTE:
        marked = bank.clients[bank.clients[bank.label.name].isin(bank.label.yes)].groupby("client_id")["month"]
        if ((marked.size() > 1) & (marked.max() < month)).mean() > 0.5:
            cause = f"{bank.label.name!r} marks most leavers in several months, so when they left is unclear"
            raise sheets["clients"].error(cause, "Mark only the month in which a client left")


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

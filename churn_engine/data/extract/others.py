"""Any other table with a client id: events are summed by month, and attributes joined."""

import numpy as np
import pandas as pd

from churn_engine.data.extract import columns
from churn_engine.data.extract.columns import WORDS, read_days, snake
from churn_engine.data.extract.records import Book, Months, month_of
from churn_engine.data.mapping import describe
from churn_engine.data.parsing.kinds import infer_figures
from churn_engine.data.report import DUPLICATE, examples
from churn_engine.data.sheet import Added, Addition, Sheet, added
from churn_engine.data.tables.payees import RECEIPT, SALARY
from churn_engine.data.vocabulary import lists, mentions, words
from churn_engine.features.timeline import CLIENT
from churn_engine.schema import Unit

SALARY_STOPPED = "salary_stopped"
PRIOR_DAYS = 60  # of silence, so that a newcomer's second day does not make a fast pace
PAY_CYCLE_DAYS = 31
STEADY_MONTHS, STEADY = 3, 0.7  # the least of their largest credits, over the greatest
PAY_SHARE = 1 / 6  # of the month's credits: weekly pay comes up to five times


def event_day(sheet: Sheet, client: pd.Series) -> str | None:
    """The date of a table of events. With one row for each client, the day on which they joined is an attribute."""
    header = columns.event_header(sheet)
    is_attribute = header and mentions(header, WORDS["joining"]) and not client.duplicated().any()
    return None if is_attribute else header


def read_events(sheet: Sheet, client: pd.Series, header: str) -> pd.DataFrame:
    """The client's number, `date`, and the figures that were known on that date."""
    days = read_days(sheet, header)
    later = [*WORDS["known_later"], *(["balance", "days", "duration"] if mentions(header, WORDS["opening"]) else [])]
    figures = _figures(sheet, [name for name in sheet.cells if not mentions(name, later)])
    if unused := set(sheet.cells) - {header, *figures}:
        sheet.report.warn(
            f"These columns hold no figures known on the row's day, and were not used: {examples(unused, 30)}."
        )
    sheet.set_aside(days.isna(), "no date")
    sheet.report.rows_kept = len(sheet.cells)
    return pd.DataFrame({**{snake(h): values for h, values in figures.items()}, CLIENT: client, "date": days}).dropna(
        subset="date"
    )


def _figures(sheet: Sheet, headers: list[str]) -> dict[str, pd.Series]:
    figures, marks = {}, lists("roles")["id"]["marks"]
    for header in headers:
        if not set(words(header)[-1:]) & set(marks):
            kind, values = infer_figures(sheet, header)
            if kind in ("number", "flag"):
                figures[header] = values.astype(float)
    return figures


def summed(name: str, events: pd.DataFrame, months: Months, *, ever: bool = False) -> Added:
    """Each month's rows and their figures, or those of all time."""
    why = f"from the {name} table, " + ("over all its dates" if ever else "in each month")
    domain, found = describe.domains({name: None})[name][0], Added()
    for figure in [None, *events.columns.drop([CLIENT, "date"])]:
        timeline = months.timeline(events, figure).known(figure) if figure else months.timeline(events)
        window = timeline.trailing() if ever else timeline.calendar()
        if figure is None:
            found[f"{name}_count"] = added(window.count, why, f"number of {describe.title(name)}", domain=domain)
            continue
        values = window.mean(figure) if mentions(figure, WORDS["averaged"]) else window.total(figure)
        header = figure if name.removesuffix("s") in figure else f"{name}_{figure}"
        found[header] = added(values.round(6), why, describe.title(header))
    return found


def attributes(sheet: Sheet, client: pd.Series, book: Book) -> dict[str, pd.Series]:
    """By client. Where clients have several rows, their number and their figures' totals."""
    name, repeats = sheet.report.name, sheet.cells.assign(**{CLIENT: client}).duplicated()
    if not client[~repeats].duplicated().any():
        sheet.set_aside(repeats, DUPLICATE)
        sheet.report.rows_kept = len(sheet.cells)
        cells = sheet.cells.astype(dict.fromkeys(sheet.cells.select_dtypes("integer"), "str"))
        return dict(cells.set_axis(client[~repeats]).reindex(book.ids.index).items())
    totals = {f"{name}_count": book.per_client(client, client, "size").fillna(0)}
    figures = _figures(sheet, list(sheet.cells))
    if unused := set(sheet.cells) - set(figures):
        sheet.report.warn(f"Clients have several rows, so only figures were used, and not {examples(unused, 30)}.")
    for header, values in figures.items():
        how = "mean" if mentions(header, WORDS["averaged"]) else "sum"
        totals[f"{name}_{snake(header)}"] = book.per_client(values, client, how)
    return totals


def has_salaries(tables: dict[str, pd.DataFrame]) -> bool:
    return "kind" in tables.get("transactions", ()) and bool(_is_pay(tables["transactions"]).any())


def _is_pay(transactions: pd.DataFrame) -> pd.Series:
    """Credits that say so, and those from firms once such credits have been steady for three months in a row.

    From then on any of at least half that size counts, so a rise or a new employer is no stop.
    """
    is_named, is_receipt = transactions["kind"] == SALARY, transactions["kind"] == RECEIPT
    if not is_receipt.any():
        return is_named
    credits = transactions.loc[transactions["amount"] > 0, ["client_id", "date", "amount"]]
    keys = [pd.factorize(credits["client_id"])[0], month_of(credits["date"]).astype(int)]
    receipts = credits["amount"].where(is_receipt)
    largest, total = receipts.groupby(keys).max(), credits["amount"].groupby(keys).sum()
    largest = largest.where(largest >= PAY_SHARE * total)
    client, month = (largest.index.get_level_values(level) for level in (0, 1))
    recent = np.array([largest.reindex([client, month - ago]) for ago in range(STEADY_MONTHS)])
    steady = pd.Series(recent.min(axis=0), largest.index).where(recent.min(axis=0) >= STEADY * recent.max(axis=0))
    usual = steady.groupby(level=0).ffill().reindex(keys).to_numpy()
    return is_named | (receipts >= usual / 2).reindex(transactions.index, fill_value=False)


def salaries(transactions: pd.DataFrame, months: Months) -> Added:
    paid = months.timeline(transactions.loc[_is_pay(transactions), [CLIENT, "date", "amount"]], "amount")
    has_stopped = paid.trailing().days_since_last() > PAY_CYCLE_DAYS
    why = f"a salary was paid in before, and none in the last {PAY_CYCLE_DAYS} days"
    aliases = ("salary stopped", "stopped paying in salary", "stopped paying in their salary")
    amounts = paid.calendar().total("amount").round(2)
    return {
        "salary_credits": added(amounts, "from the descriptions, in each month", "salary credits", unit="money"),
        SALARY_STOPPED: added(has_stopped.astype(int), why, "stopped salary", kind="flag", aliases=aliases),
    }


def recency(acts: pd.DataFrame, months: Months) -> Added:
    """Recency and frequency, which say most about who falls silent."""
    active = acts[[CLIENT, "date"]].drop_duplicates().sort_values([CLIENT, "date"])
    days = months.timeline(active)
    ever = days.trailing()
    last = months.days - ever.days_since_last().astype("timedelta64[D]")
    idle, age = (months.month - last.astype("datetime64[M]")).astype(int), ever.days_since_first()
    repeats = active[active.duplicated(CLIENT)]

    def signal(values: np.ndarray, title: str, unit: Unit | None = None) -> Addition:
        return added(values, "from the client's own activity, as of each month", title, unit=unit, domain="media")

    return {
        "months_inactive": signal(idle, "months inactive", "months"),
        "active_days": signal(days.calendar().count, "active days in the month"),
        "active_days_so_far": signal(ever.count, "active days so far"),
        "days_between_activity": signal(np.round((age + 1) / ever.count, 1), "days between active days", "days"),
        "recent_pace": signal(_pace(repeats, months, age, 90), "active days a month of late"),
        "usual_pace": signal(_pace(repeats, months, age, 365), "active days a month in the long run"),
    }


def _pace(repeats: pd.DataFrame, months: Months, age: np.ndarray, half_life_days: int) -> np.ndarray:
    """Active days a month, with older ones fading. Unlike a count, it means the same at any tenure."""

    def weight(days: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp2(days.astype("datetime64[D]").astype(float) / half_life_days))

    total = months.timeline(repeats.assign(weight=weight(repeats["date"].to_numpy())), "weight").trailing()
    observed = half_life_days / np.log(2) * (1 - np.exp2(-age / half_life_days))
    return np.asarray(np.round(30 * total.total("weight") / weight(months.days) / (observed + PRIOR_DAYS), 4))

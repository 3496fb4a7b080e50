"""Finding an extract's dates, ids and statuses under the names that warehouses give them."""

import re
from collections.abc import Iterable

import pandas as pd

from churn_engine.data.mapping.describe import unit
from churn_engine.data.mapping.labels import leaving_values
from churn_engine.data.parsing.dates import compact_formats, dates, looks_like_dates
from churn_engine.data.parsing.kinds import checked, is_measure
from churn_engine.data.parsing.text import categories, clean, flags, matches, truth
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import is_only, lists, mentions, own_words, words

WORDS = lists("extract")
NO_DATE = ("0", "000000", "0000000", "00000000", "999999", "9999999", "99999999")
SAMPLE_ROWS = 2_000
DATE_NAMES = ("date", "day", "month", "period", "time", "timestamp", "ts", "on", "at", "since", "yyyymm")


def sample(cells: pd.Series) -> pd.Series:
    """Distinct values from all over a column."""
    filled = cells.dropna() if cells.hasnans else cells
    spread = filled.iloc[:: len(filled) // SAMPLE_ROWS + 1].drop_duplicates()
    return clean(spread.astype("str") if spread.dtype == "category" else spread, unknown_is_blank=True).dropna()


def date_headers(sheet: Sheet) -> list[str]:
    return [header for header in sheet.cells if holds_dates(sheet, header)]


def holds_dates(sheet: Sheet, header: str) -> bool:
    if sheet.cells[header].dtype.kind == "M":
        return True
    values = sample(sheet.cells[header])
    values = values.mask(values.isin(NO_DATE), "0")
    is_named = mentions(header, [*DATE_NAMES, "opened", "closed", "joined"]) and not is_measure(header)
    if values.empty:
        return is_named
    digits = r"0|\d{6}|\d{8}" if sheet.spec.date_format else r"0|(19|20)\d{4,6}|[29]999\d{4}|[2-5]\d{4}(\.\d+)?"
    is_coded = is_named and (values.str.fullmatch(digits).all() or bool(compact_formats(values[values != "0"])))
    return looks_like_dates(values) or (is_coded and bool((values != "0").any()))


def read_days(sheet: Sheet, header: str | None) -> pd.Series:
    """Blank throughout where there is no such column. Some systems write zeros or nines for no date."""
    if header is None:
        return pd.Series(pd.NaT, sheet.cells.index, "datetime64[us]")
    if sheet.cells[header].dtype.kind != "M":
        sheet.cells[header] = sheet.cells[header].mask(matches(sheet.cells[header], NO_DATE))
        sheet.cells[header] = checked(sheet, header, dates(sheet, header), "dates")
    return checked(sheet, header, dates(sheet, header), "dates")


def dates_named(sheet: Sheet, sense: str, unless: Iterable[str] = ()) -> list[str]:
    """The date columns whose names say "opening", "closing" or "ending"."""
    barred = [*WORDS["other_dates"], *unless]
    named = [header for header in sheet.cells if mentions(header, WORDS[sense]) and not mentions(header, barred)]
    return [header for header in named if holds_dates(sheet, header)]


def opening_header(sheet: Sheet, unless: Iterable[str] = ()) -> str | None:
    """Of several, the one that comes first in most rows."""
    if "opened" in sheet.spec.columns:
        return "opened" if sheet.spec.columns["opened"] else None
    named = [header for header in dates_named(sheet, "opening", unless) if not mentions(header, WORDS["closing"])]
    if not named and sheet.report.name == "accounts" and (day := sheet.find("date")):
        return day if (number := account_header(sheet)) and sheet.cells[number].is_unique else None
    return min(named, key=lambda header: read_days(sheet, header).median(), default=None)


def closing_header(
    sheet: Sheet, remedy: str, unless: Iterable[str] = (), *, is_one_of_several: bool = False
) -> str | None:
    """Columns that could each be the closing date must agree.

    An end that every row has is a term, unless other tables list further accounts.
    """
    if "closed" in sheet.spec.columns:
        return "closed" if sheet.spec.columns["closed"] else None
    named = dates_named(sheet, "closing", unless) or [
        header
        for header in dates_named(sheet, "ending", [*unless, "month", "period"])
        if read_days(sheet, header).hasnans or is_one_of_several
    ]
    filled = [header for header in named if read_days(sheet, header).count()]
    if any(not read_days(sheet, header).equals(read_days(sheet, filled[0])) for header in filled[1:]):
        raise sheet.error(f"{examples(filled, 6)} could each be the closing date", remedy)
    return next(iter(filled or named), None)


def ending_headers(sheet: Sheet) -> list[str]:
    return dates_named(sheet, "closing") or dates_named(sheet, "ending", ["month", "period"])


def lists_no_accounts(name: str) -> bool:
    """A loan or a card may outlast the relationship, and a complaint is opened and closed too."""
    return mentions(name, ["loan", "card", "mortgage", *WORDS["tables"]["complaints"]]) and "account" not in name


def has_lifetimes(sheet: Sheet) -> bool:
    """Whether its rows are things that open and close, and could be accounts."""
    if lists_no_accounts(sheet.report.name) or not dates_named(sheet, "opening"):
        return False
    return bool(ending_headers(sheet) or closed_by_status(sheet))


def latest_versions(sheet: Sheet, keys: list[str]) -> None:
    """A warehouse may add a row each time that a client or an account changes. The last one stays."""
    named = [h for h in sheet.cells if mentions(h, WORDS["versions"]) and not mentions(h, [*WORDS["ending"], "to"])]
    if (header := next((h for h in named if holds_dates(sheet, h)), None)) and sheet.cells.duplicated(keys).any():
        day, rows = read_days(sheet, header), [sheet.cells[name] for name in keys]
        versions = day.groupby(rows)
        sheet.cells[header] = versions.transform("min")  # it may be the only opening date
        sheet.set_aside(day < versions.transform("max"), "an earlier version of the row")


def event_header(sheet: Sheet) -> str | None:
    """The day on which a row happened, and not one on which it was closed or loaded."""
    barred = [*WORDS["loading"], *WORDS["closing"], "last", "next", "end"]
    found = [header for header in date_headers(sheet) if not mentions(header, barred)]
    return sheet.find("date") or min(found, key=lambda header: mentions(header, ["value"]), default=None)


def account_header(sheet: Sheet) -> str | None:
    marks = [*lists("roles")["id"]["marks"], *lists("roles")["id"]["fillers"], "sk"]
    named = (header for header in sheet.cells if is_only(header, WORDS["account_ids"], marks))
    return sheet.find("account_id") or next(named, None)


def balance_header(sheet: Sheet) -> str | None:
    named = [h for h in sheet.cells if mentions(h, ["balance"]) and unit(h, sheet.cells[h]) == "money"]
    held = [header for header in named if not mentions(header, ["opening", "initial", "minimum", "date"])]
    return min(held, key=lambda header: len(words(header)), default=None)


def products(sheet: Sheet) -> pd.Series | None:
    named = (h for phrase in WORDS["product"] for h in sheet.cells if is_only(h, [phrase], ["account", "description"]))
    return categories(sheet.cells[header]) if (header := next(named, None)) else None


def closed_by_status(sheet: Sheet) -> tuple[str, pd.Series] | None:
    """The status column and the rows that it calls closed. A dormant account is still open."""
    fillers = [*lists("roles")["label"]["fillers"], "code", "cd", "description", "current", "record"]
    for header in (header for header in sheet.cells if is_only(header, WORDS["status"], fillers)):
        values = flags(sheet.cells[header])
        spelled = values.dropna().unique().tolist()
        if spelled and all(truth(value) is not None for value in spelled):
            closed = list(leaving_values(header, values)) if not mentions(header, ["status", "state"]) else []
        else:
            closed = [value for value in spelled if _says_closed(str(value))]
        if closed and not holds_dates(sheet, header):
            return header, values.isin(closed)
    return None


def have_happened(closed: pd.Series, status: tuple[str, pd.Series] | None) -> pd.Series:
    """Closings that are not only booked ahead: by the status or, without one, by the calendar."""
    return status[1] if status else closed <= pd.Timestamp.today()


def _says_closed(value: str) -> bool:
    is_to_come = mentions(value, ["pending", "closing", "not", "requested"])
    return value.casefold() in WORDS["closed_codes"] or (mentions(value, WORDS["closing"]) and not is_to_come)


def snake(name: str) -> str:
    return "_".join(own_words(name)) or re.sub(r"\W+", "_", name.casefold())

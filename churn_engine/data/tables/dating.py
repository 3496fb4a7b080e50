"""The day that a clients table speaks of, from which its dates and its clients' ages count.

Without months, each row carries that day in `AS_OF`, so it is the same in any part, what-if or later merge.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from churn_engine.data.parsing.dates import DTYPE, dates, without_never
from churn_engine.data.parsing.text import texts
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import is_only, lists, mentions
from churn_engine.errors import UserError
from churn_engine.schema import Column

AS_OF = "dates_as_of"
WORDS = lists("roles")["dating"]
TITLED_DAY = re.compile(
    rf"(?i)\b(?:{'|'.join(WORDS['stated'])})\b(?:\W+(?:{'|'.join(WORDS['fillers'])})\b)*\W+"
    r"(\d{4}-\d\d-\d\d|(?:\d\d?\w*[ ./-]+\w+|[a-z]+ \d\d?\w*)[ ./,-]+(?:\d{4}|\d\d)\b)"
)
LEEWAY = pd.Timedelta(days=31)  # an export may be made some days after the day that it speaks of
WEEKEND = pd.Timedelta(days=3)  # a month whose records end this near its end is whole
STRAY_SHARE = 0.05  # of a column's distinct days
SHORTEST_GAP_DAYS, GAP_STEPS = 7, 7
BUSY_DAY = 5  # cells
ADULT, OLDEST = 18, 120
AGE_NOTE = "worked out from the date of birth"

Dates = Mapping[str, pd.Series]


@dataclass(frozen=True)
class Earlier:
    """A run's `client_id`, `AS_OF` and date columns. New rows that are `of_same_export` take its day as it is."""

    rows: pd.DataFrame
    of_same_export: bool = False

    @staticmethod
    def columns(columns: Iterable[Column]) -> list[str]:
        """The columns to give, which are none for a run that keeps no such day."""
        dated = [column.name for column in columns if column.kind == "date"]
        return ["client_id", *dated] if AS_OF in dated else []

    def day_for(self, own: pd.Timestamp, client_ids: pd.Series, days: Dates) -> pd.Timestamp:
        """A few idle clients look like an older export. It is one only if known clients' dates have gone back."""
        last = self.rows[AS_OF].max()
        if self.of_same_export or own >= last:
            return last if self.of_same_export else own
        before = self.rows.drop_duplicates("client_id", keep="last").set_index("client_id").reindex(client_ids)
        shifts = [(days[name] - before[name].set_axis(client_ids.index)).dropna() for name in days if name in before]
        return own if any((shift < pd.Timedelta(0)).mean() > 0.5 for shift in shifts) else last


def as_of(
    client_ids: pd.Series,
    days: Dates,
    stated: pd.Series | None,
    earlier: Earlier | None = None,
    saved: pd.Timestamp | None = None,
) -> pd.Series:
    """Each row's day: as stated, else the latest on which something happened, else the run's, else when `saved`."""
    if stated is not None and stated.count():
        passed = _day_shown({name: values for name, values in days.items() if looks_back(name)})
        if not (passed and passed > stated.max() + LEEWAY):
            return stated.fillna(stated.max())
    day = _day_shown(days) or (
        earlier.rows[AS_OF].max() if earlier else (saved or pd.Timestamp.today()).normalize().replace(day=1)
    )
    return pd.Series(earlier.day_for(day, client_ids, days) if earlier else day, client_ids.index, DTYPE)


def titled_day(sheet: Sheet, rows: pd.Index) -> pd.Series | None:
    """For each row, the day in a title such as "As at 30/11/2026". The table's dates say if its day comes first."""
    if not (found := next(filter(None, map(TITLED_DAY.search, sheet.titles)), None)):
        return None
    beside = replace(sheet, cells=sheet.cells.assign(**{AS_OF: found[1]}), day_first=set())
    try:
        return pd.Series(dates(beside, AS_OF).iloc[0], rows, DTYPE)
    except UserError:
        sheet.report.warn(f"The title's {found[1]!r} could be day or month first, and was not used. Name the month.")
        return None


def saved_on(sheet: Sheet, born: pd.Series) -> pd.Timestamp | None:
    """When the sheet's file was written. Some archives date their files 1980, before most clients were adults."""
    if sheet.folder is None or not (path := sheet.folder / sheet.report.source).is_file():
        return None
    saved = pd.Timestamp(int(path.stat().st_mtime), unit="s")
    return saved if saved.year >= born.median().year + ADULT else None


def states_the_day(name: str) -> bool:
    return name == AS_OF or is_only(name, WORDS["stated"], WORDS["fillers"])


def looks_back(name: str) -> bool:
    return mentions(name, WORDS["past"]) and not looks_ahead(name)


def looks_ahead(name: str) -> bool:
    return mentions(name, WORDS["ahead"]) and not mentions(name, ["last", "previous"])


def is_closing(name: str) -> bool:
    words = lists("extract")
    return mentions(name, words["closing"]) and not mentions(name, [*words["other_dates"], *words["one_product"]])


def _is_event(name: str) -> bool:
    return is_closing(name) or (mentions(name, WORDS["events"]) and not looks_ahead(name))


def _day_shown(days: Dates) -> pd.Timestamp | None:
    """Where every date lies ahead, as renewals do, it is the first of them."""
    filled = {
        name: dates for name, dates in days.items() if dates.count() and not (states_the_day(name) or is_birth(name))
    }
    past = [name for name in filled if looks_back(name)] or [name for name in filled if not looks_ahead(name)]
    if past:
        events = (dates for name, dates in filled.items() if _is_event(name))
        happened = (dates[dates <= pd.Timestamp.today()] for dates in events)
        return max(edge(dates, 1) for dates in (*(filled[name] for name in past), *happened) if dates.count())
    return min((edge(values, -1) for values in filled.values()), default=None)


def edge(days: pd.Series, direction: int) -> pd.Timestamp:
    """The last day, or for -1 the first, short of the few that lie beyond a gap, as mistyped years do."""
    numbers = direction * days.dropna().to_numpy().astype("datetime64[D]").astype(np.int64)
    distinct, cells = np.unique(numbers, return_counts=True)
    if len(cells) > 1 and cells[-1] == 1 and cells[-2] >= BUSY_DAY:
        distinct = distinct[:-1]
    gaps = np.diff(distinct)
    wide = gaps > max(SHORTEST_GAP_DAYS, GAP_STEPS * np.median(gaps[len(gaps) // 2 :]) if len(gaps) > 2 else 366)
    few_beyond = np.arange(len(gaps), 0, -1) <= max(2, STRAY_SHARE * len(distinct))
    ends = distinct[:-1][wide & few_beyond & (distinct[:-1] >= np.quantile(numbers, 0.5, method="lower"))]
    return pd.Timestamp(np.datetime64(direction * int(ends[0] if len(ends) else distinct[-1]), "D"))


def is_birth(name: str) -> bool:
    return mentions(name, WORDS["birth"]) and not mentions(name, WORDS["not_birth"])


def birth_dates(sheet: Sheet, formats: Mapping[str, str | None]) -> tuple[str, pd.Series] | None:
    """The header and the days of the first column that holds dates or years of birth."""
    for header in sorted(filter(is_birth, sheet.cells)):
        text = texts(sheet.cells[header], unknown_is_blank=True)
        try:
            born = dates(sheet, header, formats.get(header))
        except UserError:  # day or month first moves an age by less than a year
            born = pd.to_datetime(text, format="mixed", errors="coerce")
        years = pd.to_datetime(text.where(text.str.fullmatch(r"\d{4}")) + "-07-01", format="%Y-%m-%d", errors="coerce")
        if (born := without_never(years.astype(DTYPE).fillna(born))).count() > text.count() / 2:
            return header, born
    return None


def ages(born: pd.Series, on: pd.Series) -> pd.Series:
    """Whole years. A year of two digits may have been read a century late."""
    years = on.dt.year - born.dt.year - (on.dt.month * 100 + on.dt.day < born.dt.month * 100 + born.dt.day)
    years = years.mask(years < 0, years + 100)
    years = years.where(years.between(0, OLDEST))
    return years.astype(float if years.hasnans else int)


def month_ends(keys: pd.DataFrame) -> pd.Series:
    return keys["month"] + pd.offsets.MonthEnd(0)

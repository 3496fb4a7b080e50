"""Runs of months, from short text such as "2025-Q4" or "last 6 months"."""

import calendar
import datetime
import re
from dataclasses import dataclass
from typing import Self

from churn_engine.errors import UserError
from tools.access.sql import Sql, sql

LENGTHS = {"month": 1, "quarter": 3, "year": 12}
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
EARLIEST = 1000 * 12
FORMS = "2025-10, 2025-Q4, 2025, Q3, March, 2025-10..2025-12, since 2025-03, last 6 months, last quarter or all"


def month_number(day: datetime.date) -> int:
    return day.year * 12 + day.month - 1


def first_day(month: int) -> datetime.date:
    return datetime.date(month // 12, month % 12 + 1, 1)


@dataclass(frozen=True, order=True)
class Period:
    """From the month `first` to the month `last`, each counted from January of the year 0."""

    first: int
    last: int

    @classmethod
    def around(cls, month: int, length: int) -> Self:
        """The calendar month, quarter, half or year that holds the month."""
        return cls(month - month % length, month - month % length + length - 1)

    @property
    def months(self) -> int:
        return self.last - self.first + 1

    @property
    def start(self) -> datetime.date:
        return first_day(self.first)

    @property
    def end(self) -> datetime.date:
        """Its last day."""
        return first_day(self.last + 1) - datetime.timedelta(days=1)

    def shifted(self, months: int) -> "Period":
        return Period(self.first + months, self.last + months)

    def before(self) -> "Period":
        """The period of the same length that ends where this one starts."""
        return self.shifted(-self.months)

    def within(self, other: "Period") -> "Period | None":
        first, last = max(self.first, other.first), min(self.last, other.last)
        return Period(first, last) if first <= last else None

    def holds(self, date: Sql) -> Sql:
        start, stop = Sql("?", (self.start,)), Sql("?", (first_day(self.last + 1),))
        return sql("({} >= {} AND {} < {})", date, start, date, stop)

    @property
    def code(self) -> str:
        """The text that `parse_period` reads as this period: "2025-10", "2025-Q4", "2025" or "2025-03..2025-05"."""
        start = self.start
        if self.months in (3, 12) and self.first % self.months == 0:
            return f"{start.year}-Q{start.month // 3 + 1}" if self.months == 3 else str(start.year)
        return "..".join(dict.fromkeys([f"{start:%Y-%m}", f"{self.end:%Y-%m}"]))

    @property
    def words(self) -> str:
        """As in "Q4 2025" or "March to May 2025"."""
        start, end = self.start, self.end
        if self.months == 1:
            return f"{start:%B %Y}"
        if self.months in (3, 12) and self.first % self.months == 0:
            return f"Q{start.month // 3 + 1} {start.year}" if self.months == 3 else str(start.year)
        return f"{start:%B}{'' if start.year == end.year else f' {start.year}'} to {end:%B %Y}"

    @property
    def during(self) -> str:
        """As in "in Q4 2025" or "from March to May 2025"."""
        return f"{'from' if ' to ' in self.words else 'in'} {self.words}"


def parse_period(text: str, as_of: datetime.date) -> Period:
    """Relative periods count back from `as_of`, and one with no year is the latest such."""
    period = _parsed(" ".join(text.casefold().split()), as_of)
    if period is None or not EARLIEST <= period.first <= period.last < 9999 * 12:
        raise UserError(f"{text!r} is not a period. Write it as {FORMS}.")
    return period


def parse_periods(texts: tuple[str, ...], as_of: datetime.date) -> list[Period]:
    """Periods to compare. On a quarter's last day "last quarter" is that one, but not beside "this quarter"."""
    periods = [parse_period(text, as_of) for text in texts]
    return [
        period.before() if text.casefold().startswith("last") and periods.count(period) > 1 else period
        for text, period in zip(texts, periods, strict=True)
    ]


def _parsed(text: str, as_of: datetime.date) -> Period | None:
    now = month_number(as_of)
    if text == "all":
        return Period(EARLIEST, now)
    if text in ("ytd", "year to date"):
        return Period(now - now % 12, now)
    if text.startswith("since "):
        start = _single(text.removeprefix("since "), as_of)
        return start and Period(start.first, now)
    opening, dots, closing = (part.strip() for part in text.partition(".."))
    if not dots:
        return _single(text, as_of)
    end = _single(closing, as_of)
    start = end and (_named(opening, end.last) or _single(opening, as_of)) if opening else Period(EARLIEST, EARLIEST)
    return Period(start.first, end.last) if start and end else None


def _single(text: str, as_of: datetime.date) -> Period | None:
    now = month_number(as_of)
    if ago := re.fullmatch(r"(\d{1,4}) months? ago", text):
        return Period.around(now - int(ago[1]), 1)
    match = re.fullmatch(r"(this|latest|last|previous) (?:(\d{1,4}) )?(month|quarter|year)s?", text)
    if match is None:
        return _named(text, now)
    which, count, length = match[1], match[2], LENGTHS[match[3]]
    finished = now if as_of.day == calendar.monthrange(as_of.year, as_of.month)[1] else now - 1
    complete = Period.around(finished + 1, length).before()
    if count:
        last = complete.last if match[3] == "quarter" else now
        period = Period(last - int(count) * length + 1, last)
        return period.before() if which == "previous" else period
    if which in ("this", "latest"):
        return Period.around(now, length)
    if match[3] == "year":
        return Period.around(now, length).before()
    return complete if which == "last" else complete.before()


def _named(text: str, latest: int) -> Period | None:
    """A year, or a part of one. With no year, it is the last to have begun by the month `latest`."""
    year = re.search(r"\b\d{4}\b", text)
    part = text.replace(year[0], "", 1).strip(" -") if year else text
    if year and not part:
        return Period.around(int(year[0]) * 12, 12)
    if match := re.fullmatch(r"q([1-4])|h([12])|(0?[1-9]|1[0-2])", part):
        length = 3 if match[1] else 6 if match[2] else 1
        offset = (int(match[1] or match[2] or match[3]) - 1) * length
    elif names := [number for number, name in enumerate(MONTHS) if len(part) >= 3 and name.startswith(part)]:
        length, offset = 1, names[0]
    else:
        return None
    return Period.around(int(year[0]) * 12 + offset if year else latest - (latest - offset) % 12, length)

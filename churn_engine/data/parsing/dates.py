"""Dates as people write them. The day is kept as written; the time and its zone are dropped."""

import re

import pandas as pd

from churn_engine.data.parsing.text import by_distinct, clean, western_digits
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import lists, unaccented

DTYPE = "datetime64[us]"
TIME = r"(?i)(?:,? |t|:)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$"
WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
MONTHS = {
    name[:letters]: month
    for month, names in lists("values")["months"].items()
    for name in names
    for letters in range(3, len(name) + 1)
    if name[:letters] != "jui"  # juin or juillet
}
JOINING_WORDS = ("st", "nd", "rd", "th", "er", "of", "de", "m")  # 2026M01 is a month
DAY_AND_MONTH = r"^(\d{1,2})([/.\- ]) ?(\d{1,2})[/.\- ] ?(\d{4}|\d\d)$"
# Shapes that can be read one way only, once their separators are spaces.
SHAPES = {
    r"\d{4} \d\d? \d\d?": "%Y %m %d",
    r"\d{4} \d\d?": "%Y %m",
    r"\d\d? \d{4}": "%m %Y",
    r"\d\d? [a-z]{3} \d{4}": "%d %b %Y",
    r"\d\d? [a-z]{3} \d\d": "%d %b %y",
    r"[a-z]{3} \d\d? \d{4}": "%b %d %Y",
    r"[a-z]{3} \d{4}": "%b %Y",
    r"[a-z]{3} \d\d": "%b %y",
    r"\d{4} [a-z]{3}": "%Y %b",
    r"\d{4} [a-z]{3} \d\d?": "%Y %b %d",
    r"(?:19|20)\d{6}|[29]999\d{4}": "%Y%m%d",
    r"(?:19|20)\d{4}": "%Y%m",
}
_MONTH, _DAY = "(0[1-9]|1[0-2])", "(0[1-9]|[12][0-9]|3[01])"
COMPACT = {
    "%y%m%d": rf"\d\d{_MONTH}{_DAY}",
    "%d%m%y": rf"{_DAY}{_MONTH}\d\d",
    "%m%d%y": rf"{_MONTH}{_DAY}\d\d",
    "%Y%j": r"(19|20)\d\d[0-3]\d\d",  # the day of the year
}
MANY_DAYS = 14
SAMPLE = 200
EXCEL_DAY_ZERO = pd.Timestamp("1899-12-30")
NEVER_UNTIL, NEVER_FROM_YEAR = pd.Timestamp("1900-01-01"), 2099


def dates(sheet: Sheet, header: str, date_format: str | None = None, *, monthly: bool = False) -> pd.Series:
    """Days, or months' first days, with NaT for a blank or for what is no date."""
    cells = sheet.cells[header]

    def convert(distinct: pd.Series) -> pd.Series:
        if distinct.dtype.kind == "M":
            days = distinct.dt.tz_localize(None)
        else:
            days = _written(western_digits(clean(distinct)), sheet, date_format or sheet.spec.date_format, monthly)
        days = days.astype(DTYPE).dt.normalize()
        return days - pd.to_timedelta(days.dt.day - 1, unit="D") if monthly else days

    return by_distinct(cells, convert).astype(DTYPE)


def without_never(days: pd.Series) -> pd.Series:
    """Systems that allow no blank write a date such as 9999-12-31 or 1900-01-01 for "never"."""
    far = days[days.dt.year >= NEVER_FROM_YEAR]
    never = far[far.dt.is_year_end | far.dt.is_year_start | (far.dt.year == 9999)]  # any other is a mistyped year
    return days.mask((days <= NEVER_UNTIL) | days.index.isin(never.index))


def looks_like_dates(distinct: pd.Series) -> bool:
    """Whether most values are shaped like dates. Bare digits are not, since they are far more often codes."""
    sample = distinct.sort_values().iloc[:: len(distinct) // SAMPLE + 1]
    days = western_digits(sample).str.replace(TIME, "", regex=True)
    if not days.str.contains(r"\d\d").any():
        return False
    shaped = days.str.match(DAY_AND_MONTH) | (_shaped(days).notna() & sample.str.contains(r"[^\d.]|\..*\."))
    return bool(shaped.mean() > 0.5)


def _written(text: pd.Series, sheet: Sheet, date_format: str | None, monthly: bool) -> pd.Series:
    day = text.str.replace(TIME, "", regex=True)
    if not date_format and len(formats := compact_formats(day.dropna())) == 1:
        return _parse(day.str.zfill(6), formats[0])
    if not date_format:
        return by_distinct(day, lambda days: _shaped(days).fillna(_day_and_month(days, sheet, monthly)))
    try:
        stated = _parse(text if "%H" in date_format or "%I" in date_format else day, date_format)
    except ValueError as error:
        raise sheet.error(f"{date_format!r} is no date format", "Write one such as %d/%m/%Y") from error
    return stated.fillna(_shaped(day.mask(day.str.isdigit())))


def compact_formats(distinct: pd.Series) -> list[str]:
    """The formats that fit every value of six or seven digits. A year and a month, as in 202601, need none."""
    if not (distinct.str.fullmatch(r"\d{3,7}").all() and (distinct.str.len() >= 6).any()):
        return []
    if distinct.str.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])").mean() > 0.9:
        return []
    padded = distinct.str.zfill(6)
    shaped = [form for form, shape in COMPACT.items() if padded.str.fullmatch(shape).all()]
    days = {form: read.dt.day.nunique() for form in shaped if (read := _parse(padded, form)).notna().all()}
    # Read the wrong way round, a few years become the only days of the month on which anything happened.
    most = max(days.values(), default=0)
    return [form for form in days if most < MANY_DAYS or days[form] > most / 2]


def _parse(text: pd.Series, date_format: str) -> pd.Series:
    return pd.to_datetime(text, format=date_format, errors="coerce").astype(DTYPE)


def _shaped(text: pd.Series) -> pd.Series:
    spaced = text.str.lower().str.replace(WEEKDAY, "", regex=True)
    worded = spaced.str.contains("[a-z]")
    spaced[worded] = spaced[worded].str.replace("[a-zà-ÿ]+", _in_english, regex=True)
    spaced = spaced.str.replace(r"[-/., 年月日]+", " ", regex=True).str.strip()
    serial = text.where(text.str.fullmatch(r"(?:[2-6]\d{4}|2958465)(?:\.\d+)?")).astype(float)
    days = (EXCEL_DAY_ZERO + pd.to_timedelta(serial, unit="D")).astype(DTYPE)
    for shape, date_format in SHAPES.items():
        if (fits := spaced.str.fullmatch(shape)).any():
            days = days.fillna(_parse(spaced.where(fits), date_format))
    return days


def _in_english(match: re.Match[str]) -> str:
    return " " if match[0] in JOINING_WORDS else f" {MONTHS.get(unaccented(match[0]), match[0])} "


def _day_and_month(text: pd.Series, sheet: Sheet, monthly: bool) -> pd.Series:
    parts = _parts(text)
    if parts.empty:
        return pd.Series(pd.NaT, index=text.index, dtype=DTYPE)
    order = "%d %m" if _is_day_first(parts, text, sheet, monthly) else "%m %d"
    spaced = parts[0] + " " + parts[2] + " " + parts[3]
    return _parse(spaced.where(parts[3].str.len() == 4), f"{order} %Y").fillna(_parse(spaced, f"{order} %y"))


def _parts(text: pd.Series) -> pd.DataFrame:
    return text[text.str.match(DAY_AND_MONTH)].str.extract(DAY_AND_MONTH)


def _orders(parts: pd.DataFrame) -> set[bool]:
    """True if some date can only be day first, and False if some can only be month first."""
    first, second = parts[0].astype(int), parts[2].astype(int)
    only = {True: first.between(13, 31) & (second <= 12), False: second.between(13, 31) & (first <= 12)}
    return {day_first for day_first, rows in only.items() if rows.any()}


def _is_day_first(parts: pd.DataFrame, text: pd.Series, sheet: Sheet, monthly: bool) -> bool:
    """The column's other values decide, then its points or first days, the other columns, and the build's file."""
    first, second = parts[0].astype(int), parts[2].astype(int)
    orders = _orders(parts)
    sheet.day_first |= orders
    if not orders and ((parts[1] == ".").all() or (first == second).all()):
        return True
    if not orders and monthly and (first == 1).all() != (second == 1).all() and len(parts) > 1:
        orders = {bool((first == 1).all())}
        sheet.day_first |= orders
    if not orders:
        others = map(clean, sheet.text_columns)
        orders = {order for cells in others for order in _orders(_parts(cells.str.replace(TIME, "", regex=True)))}
    if not orders and sheet.spec.usual_day_first is not None:
        first_part = "day" if sheet.spec.usual_day_first else "month"
        sheet.report.warn(f"In {text.name!r} the {first_part} was taken to come first, as before.")
        return sheet.spec.usual_day_first
    if len(orders) != 1:
        mark, year = parts[1].min(), "%Y" if parts[3].str.len().max() == 4 else "%y"
        cause = f"in column {text.name!r}, {examples(text[parts.index], 1)} could be day first or month first"
        formats = f'"%d{mark}%m{mark}{year}" or "%m{mark}%d{mark}{year}"'
        raise sheet.error(cause, f"Set date_format = {formats} under {sheet.section}")
    return orders.pop()

"""Telling a column's kind from its values, and reading it as that kind."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from churn_engine.data.parsing.dates import dates, looks_like_dates, without_never
from churn_engine.data.parsing.numbers import numbers
from churn_engine.data.parsing.text import by_distinct, categories, flags, texts, truth
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet, is_text
from churn_engine.data.vocabulary import is_only, lists, mentions, words
from churn_engine.schema import Kind

READABLE_SHARE = 0.9
NEARLY_ALL = 0.995
FEW_VALUES = 12
LARGEST_EXACT_INTEGER = 2**53
FIGURE_WITH_UNIT = r"^(-?[0-9][0-9.,' ]*?) ?([a-zA-Z]{2,}?)s?\.?$"
MULTIPLES = ("mn", "mm", "bn", "mio", "million", "thousand", "lakh")


def infer(sheet: Sheet, header: str, date_format: str | None = None) -> tuple[Kind, pd.Series]:
    cells = sheet.cells[header]
    if cells.dtype.kind == "M" or date_format:
        return "date", read_as(sheet, header, "date", date_format)
    values = numbers(sheet, header)
    if _holds_days(header, values) and (days := dates(sheet, header)).count() == values.count():
        return "date", checked(sheet, header, days, "dates")
    if _mostly_read(cells, values) and not _is_code(cells, values):
        values = _whole(checked(sheet, header, values, "numbers"))
        return "flag" if _is_binary(values) else "number", values
    spelled = categories(cells, dtype="category")
    distinct = pd.Series(spelled.cat.categories, dtype="str")
    if _says_yes_or_no(distinct):
        return "flag", flags(cells)
    dated = looks_like_dates(distinct) and not mentions(header, ["version"])
    if dated and _mostly_read(cells, days := dates(sheet, header)):
        return "date", checked(sheet, header, days, "dates")
    if len(distinct) > FEW_VALUES and _drop_unit(sheet, header):
        return "number", read_as(sheet, header, "number")
    if values.count() > spelled.count() / 2 and len(unread := _unread(cells, values)):
        remedy = f"If they stand for numbers or blanks, set codes under {sheet.section}"
        sheet.report.warn(f"Column {header!r} was read as text because of {examples(unread.unique())}. {remedy}.")
    elif len(distinct) > FEW_VALUES and distinct.str.fullmatch(r"-?[0-9][0-9.,' ]*\pL+\.?").all():
        sheet.report.warn(f"Column {header!r} was read as text ({examples(distinct)}). For numbers, remove the units.")
    return "category", spelled


def infer_figures(sheet: Sheet, header: str) -> tuple[Kind, pd.Series]:
    """As `infer`, with a flag in words as 1 and 0."""
    kind, values = infer(sheet, header)
    is_in_words = kind == "flag" and values.dtype == "str"
    return kind, by_distinct(values, lambda distinct: distinct.map(truth).astype(float)) if is_in_words else values


def read_as(
    sheet: Sheet, header: str, kind: Kind, date_format: str | None = None, known: Iterable[object] = ()
) -> pd.Series:
    cells = sheet.cells[header]
    if kind == "number":
        if not (values := numbers(sheet, header)).count() and _drop_unit(sheet, header):
            values = numbers(sheet, header)
        return _whole(checked(sheet, header, values, "numbers"))
    if kind == "date":
        return checked(sheet, header, dates(sheet, header, date_format), "dates")
    if kind == "flag":
        return flags(cells, known)
    return categories(cells, known, "category") if kind == "category" else texts(cells)


def _drop_unit(sheet: Sheet, header: str) -> bool:
    """Whether every cell was a figure with one same unit, as in "12 months". They are then figures alone."""
    text = texts(sheet.cells[header], unknown_is_blank=True)
    if not text.dropna().head(1).str.match(FIGURE_WITH_UNIT).any():
        return False
    parts = text.str.extract(FIGURE_WITH_UNIT)
    units = parts[1].str.lower().dropna()
    if len(units) < text.count() or units.nunique() > 1 or units.iloc[0] in MULTIPLES:
        return False
    sheet.cells[header] = parts[0]
    return True


def checked(sheet: Sheet, header: str, values: pd.Series, plural: str) -> pd.Series:
    """Report a few unreadable cells, which stay blank, and refuse many."""
    unread = _unread(sheet.cells[header], values)
    meant = without_never(values) if plural == "dates" else values
    if never := values.count() - meant.count():
        stand_ins = examples(values[meant.isna()].dropna().dt.date)
        sheet.report.warn(f"In column {header!r}, {never:,} dates ({stand_ins}) mean none, and were read as blank.")
    if unread.empty:
        return meant
    cause = f"{len(unread):,} of the values in column {header!r} are not {plural} ({examples(unread.unique())})"
    if values.count() < READABLE_SHARE * (values.count() + len(unread)):
        setting = "date_format" if plural == "dates" else "codes"
        raise sheet.error(cause, f"Correct them, or set {setting} under {sheet.section}")
    sheet.report.warn(f"{cause}, and were read as blank.")
    return meant


def _unread(cells: pd.Series, values: pd.Series) -> pd.Series:
    unread = cells[values.isna() & cells.notna()]
    return texts(unread, unknown_is_blank=True).dropna() if len(unread) else unread


def _mostly_read(cells: pd.Series, values: pd.Series) -> bool:
    """Whether what could not be read is a stray error. Among few values, "5+" is a category instead."""
    if not values.count():
        return False
    share = values.count() / (values.count() + len(_unread(cells, values)))
    return bool(share >= NEARLY_ALL or (share >= READABLE_SHARE and values.nunique() > FEW_VALUES))


def _says_yes_or_no(distinct: pd.Series) -> bool:
    """`X` and `Y` can each mean yes, but a column of just these two tells something else."""
    senses = {truth(value) for value in distinct.head(FEW_VALUES + 1)}
    return 0 < len(distinct) <= FEW_VALUES and None not in senses and len(senses) == min(2, len(distinct))


def _holds_days(name: str, values: pd.Series) -> bool:
    """Numbers such as 20260131, or a spreadsheet's day counts, under the name of a date."""
    roles = lists("roles")
    return (
        mentions(name, [*roles["dates"], *roles["dating"]["past"], *roles["dating"]["ahead"]])
        and not is_measure(name)
        and values.count() > 0
    )


def is_measure(name: str) -> bool:
    return any(mentions(name, phrases) for phrases in (*lists("columns")["units"].values(), ["tenure"]))


def _is_code(cells: pd.Series, values: pd.Series) -> bool:
    """Whole numbers that name something: a branch id, a city, or anything written with leading zeros and no unit."""
    if not _is_whole(values):
        return False
    name = str(cells.name)
    if words(name)[-1:] in (("id",), ("code",)) or values.abs().max() > LARGEST_EXACT_INTEGER:
        return True
    coded = lists("columns")["coded"]
    if is_only(name, coded["names"], coded["fillers"]) and set(words(name)) & set(coded["names"]):  # no plural
        return not _is_binary(_whole(values))
    return is_text(cells) and not is_measure(name) and bool(cells.str.match(r"""[ ="']*0\d+[ "]*$""").any())


def _is_binary(values: pd.Series) -> bool:
    """Only 0 and 1, under a name that does not count or measure."""
    units = lists("columns")["units"]
    counted = mentions(str(values.name), ["count", "number", *units["days"]])
    return values.dtype.kind == "i" and values.min() >= 0 and values.max() <= 1 and not counted


def _is_whole(values: pd.Series) -> bool:
    figures = values.to_numpy()
    return not (np.floor(figures) < figures).any()


def _whole(values: pd.Series) -> pd.Series:
    """Integers where all are whole. With blanks only 0 and 1 are, since plain floats suit every model."""
    if not _is_whole(values) or not values.abs().max() <= LARGEST_EXACT_INTEGER:
        return values
    if not values.hasnans:
        return values.astype(int)
    return values.astype("Int64") if values.min() >= 0 and values.max() <= 1 else values

"""Numbers as people write them."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa

from churn_engine.data.parsing.text import by_distinct, clean, western_digits
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import lists

_SPELLINGS = lists("values")
CURRENCY = (
    rf"(?:us|ca|c|a|au|nz|hk|s|r)?[{_SPELLINGS['currency_signs']}]|(?:{'|'.join(_SPELLINGS['currency_codes'])})\.?"
)
_FORM = r"(?:(?:\d+|[1-9]\d{0,2}(?:[G '’]\d{3})+|[1-9]\d?(?:G\d\d)+G\d{3})(?:D\d*)?|D\d+)(?:e[+-]?\d+)?"
FORMS = {".": _FORM.replace("G", ",").replace("D", r"\."), ",": _FORM.replace("G", r"\.").replace("D", ",")}
THOUSANDS_OR_DECIMALS = r"[+-]?[1-9]\d{0,2}\.\d{3}"
NO_OTHER_LETTERS = rf"(?:[^a-z]|e|[cd]r|{CURRENCY})+"
FIRST_LOOK = 100


def numbers(sheet: Sheet, header: str) -> pd.Series:
    """Floats, with NaN for a blank or for what is no number. A percentage becomes a fraction."""
    cells = sheet.cells[header]
    if cells.dtype.kind in "iuf":
        return _finite(cells.astype(float))

    def parse(text: pd.Series) -> pd.Series:
        values = _plain(text)
        return by_distinct(text, lambda distinct: _parsed(distinct, sheet)) if values is None else values

    return by_distinct(cells, parse) if cells.dtype == "category" else parse(cells)


def _parsed(distinct: pd.Series, sheet: Sheet) -> pd.Series:
    text = western_digits(clean(distinct, unknown_is_blank=True))
    if not (text.str.contains("[0-9]") & text.str.lower().str.fullmatch(NO_OTHER_LETTERS)).any():
        return pd.Series(np.nan, text.index)
    values = _plain(text)
    return _finite(_written(text, sheet)) if values is None else values


def _finite(values: pd.Series) -> pd.Series:
    finite = values.to_numpy() + 0.0  # the sum turns -0 into 0
    finite[np.isinf(finite)] = np.nan
    return pd.Series(finite, values.index, name=values.name, copy=False)


def _plain(text: pd.Series) -> pd.Series | None:
    """The quick way, for a column that a program wrote and whose points are certainly decimal."""
    head = text.head(FIRST_LOOK)
    try:
        pa.array(head).cast(pa.float64())  # a failing cast is slow, so try a few first
        values = pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    if not _has_decimals(head) and text.str.contains(".", regex=False).any() and not _has_decimals(text):
        return None
    return _finite(pd.Series(values, index=text.index, name=text.name, copy=False))


def _has_decimals(text: pd.Series) -> bool:
    return not text[text.str.contains(".", regex=False)].str.fullmatch(THOUSANDS_OR_DECIMALS).all()


def _written(text: pd.Series, sheet: Sheet) -> pd.Series:
    digits, negative = _digits(text)
    fits = _fits(digits)
    either = fits["."] & fits[","] & digits.str.contains("[.,]")
    marks = _marks(fits)
    sheet.decimal_marks |= marks
    if either.any():
        fits["," if _decide_mark(text[either], marks, sheet) == "." else "."] &= ~either
    pointed = digits.str.replace("[, '’]", "", regex=True).where(fits["."])
    commaed = digits.str.replace("[. '’]", "", regex=True).str.replace(",", ".").where(fits[","])
    plain = pointed.fillna(commaed)
    values = _scale_percentages(plain, text, sheet)
    _note_unit(text[plain.notna()], sheet)
    return values.mask(negative, -values)


def _digits(text: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Each value without its currency, percent sign and sign, and whether it is negative."""
    bare = text.str.lower().str.replace("[−–]", "-", regex=True)
    bare = bare.str.replace(rf"^([-+(]?) ?(?:{CURRENCY}) ?", r"\1", regex=True)
    bare = bare.str.replace(rf" ?(?:{CURRENCY}|%) ?([-)]?)$", r"\1", regex=True)
    negative = bare.str.contains(r"^-|^\(.*\)$|-$|dr$")
    return bare.str.replace(r"^[-+] ?(.*)$|^\( ?(.*?) ?\)$|^(.*?) ?(?:-|dr|cr)$", r"\1\2\3", regex=True), negative


def _fits(digits: pd.Series) -> dict[str, pd.Series]:
    """For each decimal mark, the values that can be read with it."""
    return {mark: digits.str.fullmatch(form) for mark, form in FORMS.items()}


def _marks(fits: dict[str, pd.Series]) -> set[str]:
    """The decimal marks that some value can only be read with."""
    return {mark for mark, other in (".,", ",.") if (fits[mark] & ~fits[other]).any()}


def _decide_mark(doubtful: pd.Series, marks: set[str], sheet: Sheet) -> str:
    """The column's other values decide, then the setting, the other columns, the build's file, and the delimiter."""
    if len(marks) != 1 and sheet.spec.decimal:
        return sheet.spec.decimal
    if not marks:
        others = (_fits(_digits(clean(cells, unknown_is_blank=True).dropna())[0]) for cells in sheet.text_columns)
        marks = {mark for fits in others if (fits["."] | fits[","]).all() for mark in _marks(fits)}
    if not marks and sheet.spec.usual_decimal:
        sheet.report.warn(
            f"In {doubtful.name!r} the decimal mark was taken to be {sheet.spec.usual_decimal!r}, as before."
        )
        return sheet.spec.usual_decimal
    if not marks and (sheet.delimiter == "," or (sheet.delimiter != ";" and not doubtful.str.contains(",").any())):
        return "."
    if len(marks) != 1:
        cause = f"in column {doubtful.name!r}, {examples(doubtful, 1)} could hold thousands or decimals"
        raise sheet.error(cause, f'Set decimal = "." or decimal = "," under {sheet.section}')
    return marks.pop()


def _scale_percentages(plain: pd.Series, text: pd.Series, sheet: Sheet) -> pd.Series:
    percent = text.str.contains("%", regex=False) & plain.notna()
    values = plain.astype("float64[pyarrow]").astype(float)
    if percent.any() and (bare := ~percent & (values > 0)).any():
        cause = f"column {text.name!r} mixes percentages with plain numbers such as {examples(text[bare], 1)}"
        raise sheet.error(cause, "Write them all one way")
    return values.mask(percent, (values / 100).round(14))


def _are_one_currency(spellings: Collection[str]) -> bool:
    """`$` may stand beside `USD` or `CAD`, but those two not beside each other."""
    meant = [set(_SPELLINGS["currency_names"].get(spelling, [spelling])) for spelling in spellings]
    return len(meant) < 2 or bool(set.intersection(*meant))


def _note_unit(text: pd.Series, sheet: Sheet) -> None:
    written = text.str.lower()
    priced = written[written.str.contains(CURRENCY)]
    currencies = priced.str.replace(r"[-+−–()0-9.,'’ ]|[cd]r$", "", regex=True).unique()
    if not _are_one_currency(currencies):
        cause = f"column {text.name!r} mixes currencies ({examples(currencies)}), so its figures cannot be compared"
        raise sheet.error(cause, "Convert them to one")
    if len(priced) and (signs := priced.head(1).str.findall(CURRENCY).iloc[0]):
        sheet.currencies[str(text.name)] = signs[0].upper()
    if len(priced) or written.str.contains("%", regex=False).any():
        sheet.units[str(text.name)] = "money" if len(priced) else "rate"

"""Cells as text: blanks, ids, categories and flags. Work is done on distinct values, which are usually few."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping

import numpy as np
import pandas as pd

from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import fold, lists


def by_distinct(cells: pd.Series, convert: Callable[[pd.Series], pd.Series]) -> pd.Series:
    codes, distinct = pd.factorize(cells)
    converted = convert(pd.Series(distinct, name=cells.name))
    return pd.Series(converted.array.take(codes, allow_fill=True), index=cells.index, name=cells.name)


def clean(distinct: pd.Series, *, unknown_is_blank: bool = False) -> pd.Series:
    """Text with single spaces, without a spreadsheet's text marks, and NaN for each spelling of a blank."""
    spellings = lists("values")
    text = distinct.astype("str")
    if distinct.dtype.kind == "f":
        text = text.str.removesuffix(".0")
    untidy = text.str.contains(r"""[^!-~]|^['="]""")
    if untidy.any():
        mended = text[untidy].str.normalize("NFC").str.replace("[\\s\u00a0\u202f\u2009]+", " ", regex=True)
        mended = mended.str.replace("[\u200b\ufeff]", "", regex=True).str.strip()
        text[untidy] = mended.str.replace(r"""^=?"([^"]*)"$|^'([-+\d][\d.,]*)$""", r"\1\2", regex=True)
    lower = text.str.lower()
    blanks = {*spellings["blank"], *(spellings["unknown"] if unknown_is_blank else ())}
    if lower.isin(spellings["world_regions"]).any():
        blanks.remove("na")
    return text.mask(lower.isin(blanks))


def western_digits(text: pd.Series) -> pd.Series:
    """Digits of any script as 0 to 9, and full-width signs as plain ones."""

    def plain(character: str) -> str:
        if character.isdecimal():
            return str(int(character))
        return unicodedata.normalize("NFKC", character) if "！" <= character <= "～" else character

    foreign = text.str.contains(r"[^ -~]")
    return text.mask(foreign, text[foreign].map(lambda value: "".join(map(plain, value)))).astype("str")


def texts(cells: pd.Series, *, unknown_is_blank: bool = False) -> pd.Series:
    return by_distinct(cells, lambda distinct: clean(distinct, unknown_is_blank=unknown_is_blank))


def ids(sheet: Sheet, header: str) -> pd.Series:
    """Ids as written, leading zeros included."""

    def convert(distinct: pd.Series) -> pd.Series:
        text = clean(distinct)
        if (rounded := text.str.fullmatch(r"\d[.,]\d+[eE]\+\d+")).any():
            cause = f"a spreadsheet has rounded the ids in {header!r} ({examples(text[rounded])})"
            raise sheet.error(cause, "Export that column as text")
        return text.str.replace(r"^(\d+)\.0$", r"\1", regex=True)

    return by_distinct(sheet.cells[header], convert)


def categories(cells: pd.Series, known: Iterable[object] = ()) -> pd.Series:
    """One spelling for values that differ in case or spacing: the known one, or else the commonest."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    text = clean(pd.Series(distinct))
    counts = pd.Series(np.bincount(codes, minlength=len(text))).groupby(text).sum()
    commonest = pd.Series(counts.sort_values(ascending=False, kind="stable").index, dtype="str")
    preferred = pd.concat([pd.Series([str(value) for value in known], dtype="str"), commonest])
    preferred.index = _levelled(preferred)
    spelled = preferred[~preferred.index.duplicated()].reindex(_levelled(text))
    return pd.Series(spelled.array.take(codes), index=cells.index, name=cells.name)


def _levelled(text: pd.Series) -> pd.Series:
    plain = text.str.normalize("NFKC").str.lower().str.removesuffix(".")
    return plain.str.replace("’", "'").str.replace("[–—]", "-", regex=True)


def truth(value: object) -> bool | None:
    """What a value says, if it is a way to write yes or no."""
    word = fold(value)
    return True if word in lists("values")["yes"] else False if word in lists("values")["no"] else None


def flags(values: pd.Series) -> pd.Series:
    """TRUE and FALSE as booleans, 0 and 1 as integers, and any other words as they are spelled."""
    distinct = values.dropna().unique()
    spelled = {fold(value) for value in distinct}
    if not spelled or not (spelled <= {"true", "false"} or spelled <= {"0", "1", "0.0", "1.0"}):
        return values
    return narrow(values.map({value: truth(value) for value in distinct}), bool if spelled & {"true", "false"} else int)


def narrow(values: pd.Series, kind: type[bool | int]) -> pd.Series:
    """Booleans or integers, nullable only where there are blanks."""
    nullable = values.astype("boolean" if kind is bool else "Int64")
    return nullable if nullable.hasnans else nullable.astype(kind)


def matches(cells: pd.Series, wanted: Collection[object]) -> pd.Series:
    return texts(cells).fillna("").str.lower().isin([" ".join(str(value).lower().split()) for value in wanted])


def recode(cells: pd.Series, codes: Mapping[str, str]) -> pd.Series:
    folded = {fold(code): meaning for code, meaning in codes.items()}
    return by_distinct(texts(cells).fillna(""), lambda text: text.map(lambda v: folded.get(fold(v), v)).astype("str"))

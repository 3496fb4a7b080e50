"""Cells as text: blanks, ids, categories and flags. Work is done on distinct values, which are usually few."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Literal

import numpy as np
import pandas as pd

from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet, is_text
from churn_engine.data.vocabulary import fold, lists

TextType = Literal["str", "category"]
# pandas runs a pattern with \s, and composes accents, one value at a time in Python.
UNTIDY = r"""[^ -~]|^[ '="]| $|  """
SPACES = r"[\pZ\t\n\v\f\r]+"
INVISIBLE = r"[\x00\x1a\x{200b}\x{feff}]"
FEWEST_ROUNDED = 8  # fewer ids could all end in 0 by chance


def factorized(cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each cell's code, which is -1 for a blank, and the distinct values."""
    if cells.dtype == "category":
        codes, distinct = cells.array.codes, cells.cat.categories
        used = np.zeros(len(distinct) + 1, bool)
        used[codes] = True
        if used[:-1].all():  # rows that were set aside leave their values among the categories
            return codes, pd.Series(distinct, name=cells.name, dtype="str")
    codes, distinct = pd.factorize(cells)
    return codes, pd.Series(distinct, name=cells.name, dtype="str" if is_text(cells) else None)


def by_distinct(cells: pd.Series, convert: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Each cell converted, by converting each distinct value once."""
    codes, distinct = factorized(cells)
    return _spread(convert(distinct), codes, cells)


def _spread(values: pd.Series, codes: np.ndarray, cells: pd.Series) -> pd.Series:
    return pd.Series(values.array.take(codes, allow_fill=True), index=cells.index, name=cells.name, copy=False)


def clean(distinct: pd.Series, *, unknown_is_blank: bool = False) -> pd.Series:
    """Text with single spaces, without a spreadsheet's text marks, and NaN for each spelling of a blank."""
    spellings = lists("values")
    text = distinct.astype("str")
    if distinct.dtype.kind == "f":
        text = text.str.removesuffix(".0")
    untidy = text.str.contains(UNTIDY)
    if untidy.any():
        mended = text[untidy].str.replace(SPACES, " ", regex=True).str.replace(INVISIBLE, "", regex=True).str.strip()
        mended = mended.str.replace(r"""^=?"([^"]*)"$|^'([-+0-9][0-9.,]*)$""", r"\1\2", regex=True)
        decomposed = mended.str.contains(r"\pM|\p{Hangul}")
        text[untidy] = mended.mask(decomposed, mended[decomposed].str.normalize("NFC"))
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

    foreign = text.str.contains(r"[^\P{Nd}0-9]|[！-～]")
    if not foreign.any():
        return text
    return text.mask(foreign, text[foreign].map(lambda value: "".join(map(plain, value)))).astype("str")


def texts(cells: pd.Series, *, unknown_is_blank: bool = False) -> pd.Series:
    return by_distinct(cells, lambda distinct: clean(distinct, unknown_is_blank=unknown_is_blank))


def ids(sheet: Sheet, header: str, dtype: TextType = "str") -> pd.Series:
    """Ids as written, leading zeros included."""

    def convert(distinct: pd.Series) -> pd.Series:
        text = clean(distinct)
        if text.str.match("[0-9]+[.,]").any():
            text = text.str.replace(r"^([0-9]+)\.0+$", r"\1", regex=True)
        if len(rounded := _rounded(text, len(sheet.cells), as_floats=distinct.dtype.kind == "f" or bool(sheet.tab))):
            cause = f"a spreadsheet has rounded the ids in {header!r} to 15 digits or fewer ({examples(rounded)})"
            raise sheet.error(cause, "Export that column again from its source, as text")
        return text.astype(dtype)

    return by_distinct(sheet.cells[header], convert)


def _rounded(ids: pd.Series, rows: int, *, as_floats: bool) -> pd.Series:
    """Ids with an exponent, or long ones of which none shows a digit that a spreadsheet or a float would lose."""
    exponents = ids[ids.str.fullmatch(r"[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+")]
    long = ids[ids.str.fullmatch("[1-9][0-9]{15,}")]
    if len(exponents) or rows < FEWEST_ROUNDED or len(long) < min(FEWEST_ROUNDED, ids.count()):
        return exponents
    inexact = as_floats and all(2**53 < int(digits) == float(digits) for digits in long)
    return long if inexact or long.str.fullmatch("[0-9]{15}0+").all() else exponents


def categories(
    cells: pd.Series, known: Iterable[object] = (), dtype: TextType = "str", *, is_flag: bool = False
) -> pd.Series:
    """One spelling for values that differ in case or spacing, or are synonyms: the known one, or else the commonest."""
    codes, distinct = factorized(cells)
    text, familiar = clean(distinct), pd.Series([str(value) for value in known], dtype="str")
    levelled = _levelled(text)
    synonyms = _synonyms(pd.concat([levelled, _levelled(familiar)]).dropna(), is_flag)
    senses = levelled.replace(synonyms)
    rivals = senses.duplicated().any()
    counts = pd.Series(np.bincount(codes[codes >= 0]) if rivals else 0, text.index).groupby(text).sum()
    commonest = pd.Series(counts.sort_values(ascending=False, kind="stable").index, dtype="str")
    preferred = pd.concat([familiar, commonest])
    preferred.index = _levelled(preferred).replace(synonyms)
    return _spread(preferred[~preferred.index.duplicated()].reindex(senses).astype(dtype), codes, cells)


def _synonyms(levelled: pd.Series, is_flag: bool) -> dict[str, str]:
    """The word that each spelling stands for. Among other codes, `N`, `NO` and `F` may be three things."""
    spellings = lists("values")
    said = levelled[~levelled.isin(spellings["unknown"])]
    if is_flag and said.map(truth).notna().all():
        return {value: "yes" if truth(value) else "no" for value in said}
    for initials in spellings["initials"]:
        paired = said[said.isin([*initials, *initials.values()])]
        if len(paired) == len(said) or paired.replace(initials).nunique() == len(initials):
            return dict(initials)
    return {}


def _levelled(text: pd.Series) -> pd.Series:
    plain = text.str.normalize("NFKD").str.lower().str.removesuffix(".")
    return plain.str.replace("’", "'").str.replace("[–—]", "-", regex=True)


def truth(value: object) -> bool | None:
    """What a value says, if it is a way to write yes or no."""
    word = unicodedata.normalize("NFC", fold(value))
    return True if word in lists("values")["yes"] else False if word in lists("values")["no"] else None


def flags(cells: pd.Series, known: Iterable[object] = ()) -> pd.Series:
    """TRUE and FALSE as booleans, 0 and 1 as integers, and other words in one spelling for yes and one for no."""
    words = categories(cells, known, "category", is_flag=True)
    return by_distinct(words, lambda distinct: _typed(clean(distinct, unknown_is_blank=True), words.hasnans))


def _typed(distinct: pd.Series, blanks: bool) -> pd.Series:
    spelled = set(distinct.dropna().str.lower())
    if not spelled or not (spelled <= {"true", "false"} or spelled <= {"0", "1", "0.0", "1.0"}):
        return distinct
    return narrow(distinct.map(truth), bool if spelled & {"true", "false"} else int, blanks)


def narrow(values: pd.Series, kind: type[bool | int], blanks: bool = False) -> pd.Series:
    """Booleans or integers, nullable only where there are blanks."""
    nullable = values.astype("boolean" if kind is bool else "Int64")
    return nullable if blanks or nullable.hasnans else nullable.astype(kind)


def matches(cells: pd.Series, wanted: Collection[object]) -> pd.Series:
    """Whether each cell is one of these values, whatever its case and spacing. `""` stands for a blank."""
    codes, distinct = factorized(cells)
    spelled = pd.Index([*clean(distinct).fillna("").map(fold), ""])  # the last is for the code of a blank
    return pd.Series(spelled.isin([fold(value) for value in wanted])[codes], cells.index)


def recode(cells: pd.Series, codes: Mapping[str, str]) -> pd.Series:
    folded = {fold(code): meaning for code, meaning in codes.items()}
    return by_distinct(texts(cells).fillna(""), lambda text: text.map(lambda v: folded.get(fold(v), v)).astype("str"))

"""The figures that a model types, and where each was copied from. One with no origin is its own invention."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from assistant.figures import figures_in
from assistant.hosted.briefing import as_json
from assistant.hosted.references import CellReference, key_columns
from assistant.hosted.results import Results, Table
from assistant.hosted.words import listed_words, words
from churn_engine.errors import UserError
from tools.access.turns import Piece

# Their arguments are the model's own text, and condition nothing.
FREE_TEXT_TOOLS = ("search_documents", "audit_lookup", "calculate")
WORD = re.compile(
    r"\[NUMBER_[A-Z_]+\]|(?:(?<![\w%\]])[-−+](?=\d)|(?<!\S)\.(?=\d))?[^\W_]+(?:(?<=\d)[.,]\d[^\W_]*)*"
    r"(?: ?%| (?:per ?cent|thousand|million|billion|trillion)\b)?",
    re.IGNORECASE,
)
YEAR = re.compile(r"(19|20)\d\d")
LONGEST_LABEL = 3  # words: a longer value is the data's own text, which may say anything


@dataclass(frozen=True)
class Numeral:
    """`text` is as written. `key` is in lower case, and has a token's value."""

    text: str
    start: int
    key: str
    before: str
    after: str

    @property
    def value(self) -> float:
        counting = listed_words("counting")
        if self.key in counting:
            return counting.index(self.key)
        return next((figure.value for figure in figures_in(self.key)), math.nan)

    @property
    def is_small(self) -> bool:
        """Such a number is in most results by chance."""
        return bool(re.fullmatch(r"\d\d?|[a-z]+", self.key))

    def repeats(self, other: "Numeral") -> bool:
        if self.key not in (other.key, other.key.lstrip("-+")) and not (self.is_small and self.value == other.value):
            return False
        return not self.is_small or self.before == other.before != "" or self.after == other.after != ""


def numerals_in(text: str, restored: Callable[[str], str]) -> Iterator[Numeral]:
    found = list(WORD.finditer(text))
    keys = ["", *(_key(match[0], restored) for match in found), ""]
    for before, key, after, match in zip(keys, keys[1:], keys[2:], found, strict=False):
        if _is_figure(before, key, after):
            yield Numeral(match[0], match.start(), key, before, after)


def _key(word: str, restored: Callable[[str], str]) -> str:
    with suppress(UserError):
        word = restored(word)
    return re.sub(r" ?per ?cent| %", "%", word.casefold().replace("−", "-"))


def _is_figure(before: str, key: str, after: str) -> bool:
    if any(map(str.isnumeric, key)):
        return key not in words("codes")
    if key in words("fractions"):
        is_counted = before == "a" or before in words("counting")
        return is_counted and (after in words("after_fraction") or not (before == "a" or key.startswith("quarter")))
    if key in ("zero", "one", "half"):
        return after in ("in", "out") if key == "one" else key == "half" and before not in ("first", "second")
    stem = re.sub(r"(s|fold|%)$", "", key.split()[0])
    return stem in words("counting") - {"zero", "one"} or stem in words("number_words") or key.endswith("%")


class Origins:
    """Where a typed figure may come from: the user, a call's arguments, or the tools' own words."""

    def __init__(self, asked: str, names: Sequence[str], results: Results) -> None:
        """`asked` is what the user has typed, and `names` are the table's columns and values. Both are as sent."""
        self._numerals = partial(numerals_in, restored=results.mask.tokens.restored)
        self._tables = list(results.tables.values())
        calls = [table.sent.arguments for table in self._tables if table.real.tool not in FREE_TEXT_TOOLS]
        self._given = [*self._numerals(f"{asked} {as_json(calls).replace(',', ', ')}")]
        self._names = names

    def of(self, numeral: Numeral, cited: Sequence[CellReference] = (), counts: Sequence[int] = ()) -> Piece | None:
        """The figure, linked if a result is its origin. `counts` are those of the reply's own parts."""
        if self._is_wording(numeral, counts) or any(_equal(numeral, given) for given in self._given):
            return Piece(text=numeral.text)
        for text, piece in self._sentences(cited):
            if any(map(numeral.repeats, self._numerals(text))):
                return piece(numeral.text)
        may_be_label = "%" not in numeral.key and numeral.after not in words("people")
        for label, cell in self._labels() if may_be_label else ():
            if any(numeral.key == part.key for part in self._numerals(label)):
                return cell.piece(numeral.text)
        return None

    def _is_wording(self, numeral: Numeral, counts: Sequence[int]) -> bool:
        """A year or a code that was sent, as in "S4 in 2025", or a count of what is shown, as in "all three"."""
        if numeral.key.isalpha():
            if numeral.after in words("people"):
                counts = [table.real.row_count for table in self._tables if "client_id" in table.real.stable_keys]
            else:
                counts = [*counts, *(table.real.row_count for table in self._tables)]
            points = numeral.before in words("pointers") and numeral.key in ("two", "three")
            return points or (numeral.value > 1 and numeral.value in counts)
        if not (YEAR.fullmatch(numeral.key) or numeral.key[0].isalpha()):
            return False
        sent = as_json([*self._names, *([t.sent.summary, t.sent.columns, t.rows] for t in self._tables)])
        return bool(re.search(rf"(?<![^\W_]){re.escape(numeral.key)}(?![^\W_])", sent.casefold()))

    def _sentences(self, cited: Sequence[CellReference]) -> Iterator[tuple[str, Callable[[str], Piece]]]:
        """The engine's own words, and the passages that the reply cites."""
        for table in self._tables:
            sent, echoes = table.sent, table.real.tool in ("search_documents", "audit_lookup")
            for cell in _cells(table):
                if table.real.is_prose(cell.column) and not echoes:
                    yield self._without_data(str(cell.as_sent)), cell.piece
            wording = [] if echoes else [sent.title, sent.understood, *sent.notes, *sent.columns]
            summary = [] if table.real.tool == "search_documents" else [sent.summary]
            yield self._without_data("\n".join([*summary, *wording])), partial(_from_sentence, table)
        for cell in cited:
            passage = CellReference(cell.table, cell.row, cell.table.real.columns.index("passage"))
            yield passage.as_sent, lambda text: Piece(text=text)

    def _without_data(self, text: str) -> str:
        for name in self._names:
            if len(name.split()) > LONGEST_LABEL:
                text = re.sub(re.escape(name), "§", text, flags=re.IGNORECASE)
        return text

    def _labels(self) -> Iterator[tuple[str, CellReference]]:
        """The names of rows, such as "50 to 59"."""
        for table in self._tables:
            for cell in _cells(table):
                if cell.column in key_columns(table) and table.real.columns[cell.column] != "rank":
                    yield self._without_data(table.rows[cell.row + 1][cell.column]), cell


def _equal(numeral: Numeral, given: Numeral) -> bool:
    return numeral.key == given.key or math.isclose(numeral.value, given.value)


def _cells(table: Table) -> Iterator[CellReference]:
    return (CellReference(table, row, column) for row in table.places for column in range(len(table.real.columns)))


def _from_sentence(table: Table, text: str) -> Piece:
    return Piece(text=text, source=f"the tools' own words on “{table.real.title}”", evidence_id=table.real.evidence_id)

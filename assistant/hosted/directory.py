"""The identifying values of a run, arranged so that they can be found in a text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from assistant.hosted.words import ordinary_words, words
from churn_engine.schema import Column
from tools.access.database import quoted
from tools.query.labels import label
from tools.view import View

# A NUMBER is one that a client has as their id, where the text may as well mean a quantity.
Kind = Literal["CLIENT", "NAME", "VALUE", "NUMBER"]

KINDS: dict[str, Kind] = {"id": "CLIENT", "name": "NAME", "manager": "NAME"}
# A longer value is free text, whose single words name nobody.
LONGEST_NAME = 5
# A date or a formatted number is one word, so that its parts are not taken for ids.
WORD = re.compile(
    r"(?:\d{4}-\d\d(?:-\d\d)?|\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+)(?![^\W_])|(?i:client|customer|id)(?=\d)|[^\W_]+"
)


def folded(word: str) -> str:
    """Without case or accents."""
    if word.isascii():
        return word.lower()
    return "".join(part for part in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(part))


def key_words(text: str) -> list[str]:
    return [folded(word) for word in WORD.findall(unicodedata.normalize("NFC", text))]


class Directory:
    """Values by their words, so that case, accents and punctuation do not hide one."""

    def __init__(self, values: Iterable[tuple[Kind, str]]) -> None:
        self._entries: dict[str, tuple[Kind, str]] = {}
        self._spellings: set[str] = set()
        self._reach: dict[str, int] = {}  # the most words of any value that starts with this one
        for kind, value in values:
            self._add(kind, value)
            self._spellings.add(value)
            if kind == "NAME" and 1 < len(parts := WORD.findall(value)) <= LONGEST_NAME and "@" not in value:
                for part in parts:
                    if len(part) > 1 and part.isalpha():
                        self._add(kind, part)

    def _add(self, kind: Kind, value: str) -> None:
        if key := key_words(value):
            self._entries.setdefault(" ".join(key), (kind, value))
            if len(key) > self._reach.get(key[0], 1):
                self._reach[key[0]] = len(key)

    def longest(self, keys: Sequence[str], start: int) -> tuple[int, Kind] | None:
        """How many of the words from `start` make a value, and its kind."""
        for count in range(min(self._reach.get(keys[start], 1), len(keys) - start), 0, -1):
            if entry := self._entries.get(" ".join(keys[start : start + count])):
                return count, entry[0]
        return None

    def holds(self, text: str) -> bool:
        """As a whole value, in this very spelling."""
        return text in self._spellings

    def spelling(self, text: str) -> str:
        """As the data spells it, where only case and accents differ, so that one value has one token."""
        _, known = self._entries.get(" ".join(key_words(text)), ("", text))
        return known if not self.holds(text) and folded(known) == folded(text) else text


@dataclass(frozen=True)
class Known:
    """`everyday` words can be names, and `capitalised` ones are not told from names even by a capital."""

    directory: Directory
    everyday: frozenset[str]
    capitalised: frozenset[str]


@dataclass(frozen=True)
class _Run:
    """A cache key: any view of a run gives the same directory."""

    id: tuple[str, ...]
    view: View = field(compare=False)


def known_in(view: View) -> Known:
    names = [name for column in view.catalog for name in (column.name, column.title, *column.aliases)]
    values = [(column, value) for column in view.catalog if not kind_of(column) for value in column.values]
    own = " ".join([*names, *(f"{value} {label(view, column, value)}" for column, value in values)])
    capitalised = words("capitalised").union(key_words(own))
    directory = _directory(_Run((str(view.cache_folder), view.key.run, view.manifest.data_hash), view))
    return Known(directory, ordinary_words() | words("everyday") | capitalised, capitalised)


def kind_of(column: Column) -> Kind | None:
    return KINDS.get(column.role)


@lru_cache(maxsize=2)
def _directory(run: _Run) -> Directory:
    """Of every book and month, since a question or a document can name a client whom the caller may not see."""
    view = run.view
    return Directory(
        (kind, value)
        for role, kind in KINDS.items()
        for column in view.catalog
        if column.role == role
        for (value,) in view.rows(f"SELECT DISTINCT {quoted(column.name)}::VARCHAR FROM all_{view.all_rows} ORDER BY 1")
        if value is not None
    )

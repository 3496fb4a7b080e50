"""Finding a client in text and in logged data, by their id or their names, and nothing that only looks like them."""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from churn_engine.data.vocabulary import unaccented

BLANKED = "[erased]"
CLIENT_KEYS = ("client_id", "client id", "client_ids", "client")
SHORTEST_DISTINCT = 5
NEVER = "(?!)"
# Not within a longer word, id or number.
START, END = r"(?<![^\W_])(?<!\d[.,])", r"(?![^\W_]|[.,-]\d|%)"
NEXT_IN_LIST = r"(?:,? and |,? or |, )"
# What says that a short id, or a name that is also a word, means a client. Data reports quote their examples.
CUE = (
    r"\b(?:client|customer|member|named|called|mrs?|ms|miss|dr)\.?\s*(?:no\.?|number|#)?\s*"
    r"|(?:\b|_|client|customer)id\W{0,4}(?:is )?"
    rf"|\b(?:client|customer|id)s (?:(?:\w*\d{NEXT_IN_LIST})+|(?=\w+{NEXT_IN_LIST}\w*\d))"
    r"|(?<!\w)'(?=[^']+')"
)


def loose_id(client_id: str) -> str:
    return client_id.lower().lstrip("0")


@dataclass(frozen=True)
class Person:
    """`ids` are the spellings of one id, and `names` those of their names and addresses that nobody else has.

    `id_columns` are what the bank calls the id. With `is_exact`, another client's id differs only in case or zeros.
    """

    ids: frozenset[str]
    names: frozenset[str] = frozenset()
    id_columns: frozenset[str] = frozenset()
    is_exact: bool = False

    def has_id(self, client_id: str) -> bool:
        return client_id in self.ids or (not self.is_exact and loose_id(client_id) in map(loose_id, self.ids))

    @cached_property
    def _marks(self) -> set[str]:
        ids = self.ids if self.is_exact else {*self.ids, *map(loose_id, self.ids)}
        return {*ids, *self.names, *map(unaccented, self.names)} - {""}

    @cached_property
    def hint(self) -> str:
        """A pattern that is quick to search for, and in every text that names them."""
        return "|".join(max(re.findall(r"[^\W_]+", mark) or [re.escape(mark)], key=len) for mark in self._marks)

    @cached_property
    def _patterns(self) -> dict[bool, re.Pattern[str]]:
        distinct = set(filter(_is_distinct, self._marks))
        rare = {mark for mark in self._marks if mark.isalpha() and len(mark) > 2 and mark.lower() not in _words()}
        flags = re.NOFLAG if self.is_exact and not self.names else re.IGNORECASE
        return {
            is_free: re.compile(rf"(?:(?P<cue>(?i:{CUE}))(?:{_any(self._marks)})|{START}(?:{_any(marks)})){END}", flags)
            for is_free, marks in ((False, distinct), (True, distinct | rare))
        }

    @cached_property
    def _hint(self) -> re.Pattern[str]:
        return re.compile(self.hint or NEVER, re.IGNORECASE)

    def blanked(self, text: str, *, is_free: bool = True) -> str:
        """In text that is not free, such as a model's card, a surname alone is more likely a method's."""
        return self._patterns[is_free].sub(rf"\g<cue>{BLANKED}", text) if self._hint.search(text) else text

    def blanked_in(self, data: Any, *, is_free: bool = True) -> Any:
        """Data as JSON holds it."""
        if isinstance(data, list):
            return [self.blanked_in(item, is_free=is_free) for item in data]
        if isinstance(data, dict):
            return {
                self.blanked(key, is_free=False): self.blanked_in(
                    BLANKED if key in CLIENT_KEYS and self.has_id(str(item)) else item, is_free=is_free
                )
                for key, item in data.items()
            }
        return self.blanked(data, is_free=is_free) if isinstance(data, str) else data

    def is_in(self, data: Any) -> bool:
        ids = clients_in(data, {*CLIENT_KEYS, *self.id_columns})
        return any(map(self.has_id, ids)) or bool(self.blanked_in(data) != data)


def _is_distinct(mark: str) -> bool:
    """Whether it can mean nothing else: it is no single word, and no short or round number."""
    return len(mark) >= SHORTEST_DISTINCT and not mark.isalpha() and not (mark.isdigit() and mark.endswith("000"))


def _any(marks: Iterable[str]) -> str:
    """Longest first. Markdown escapes punctuation, and a name may have a comma in it."""

    def spelled(mark: str) -> str:
        words = (re.sub(r"[\W_]", lambda sign: rf"\\?{re.escape(sign[0])}", word) for word in mark.split())
        return r"[\s,_-]+".join(words)

    return "|".join(map(spelled, sorted(marks, key=len, reverse=True))) or NEVER


@cache
def _words() -> frozenset[str]:
    """Those that name nobody, and those that are names too."""
    hosted = tomllib.loads((files("prompts") / "hosted.toml").read_text(encoding="utf-8"))
    ordinary = (files("prompts") / "ordinary_words.txt").read_text(encoding="utf-8")
    return frozenset(f"{ordinary} {hosted['everyday']} {hosted['capitalised']}".split())


def clients_in(part: Any, keys: Collection[str] = CLIENT_KEYS) -> Iterator[str]:
    """The ids in a call or a table: as an argument, in a condition or in a column."""
    if isinstance(part, list | tuple):
        yield from (client for inner in part for client in clients_in(inner, keys))
    elif isinstance(part, Mapping):
        named = [part.get(key) for key in CLIENT_KEYS]
        if str(part.get("column")).lower() in keys:
            named.append(part.get("values"))
        if "rows" in part and "columns" in part:
            headings = part.get("column_keys") or part["columns"]
            named += [[row[at] for row in part["rows"]] for at, key in enumerate(headings) if key.lower() in keys]
        for ids in named:
            yield from (str(one) for one in (ids if isinstance(ids, list | tuple) else [ids]) if one is not None)
        yield from clients_in([inner for key, inner in part.items() if key != "rows"], keys)

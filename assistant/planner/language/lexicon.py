"""A table's own words: the names of its columns and the values of its categories."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from assistant.planner.language.matching import Entry, Match, keys_of, match_entry
from assistant.planner.language.terms import is_yes_no
from assistant.planner.language.tokens import Token, tokenise
from assistant.planner.language.words import (
    Phrase,
    abbreviates,
    english,
    phrases,
    segmented,
    stem,
    stems,
    word_file,
)
from churn_engine.schema import Scalar
from churn_engine.workspace.manifest import ProfiledColumn
from tools.catalog import Catalog

SYNONYM = 0.8
# Words that share this many first letters are forms of one, as "employed" and "employment" are.
ROOT = 6
YES_NO = ("yes", "no", "y", "n", "true", "false")


class Lexicon:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.spelled: set[str] = set()
        self._words: dict[str, frozenset[str]] = {}
        self._index: dict[str, list[Entry]] = defaultdict(list)
        self.keys_of: dict[str, frozenset[str]] = {}
        # What the table calls its clients: the "student" of "student id".
        identifiers = [column for column in catalog if column.role == "id" or _is_identifier(column)]
        self.client_nouns = {key for column in identifiers for key in keys_of(column.title)[:-1]}
        for column in catalog:
            if column not in identifiers and column.role != "month":
                for entry in self._entries(column):
                    for key in (*entry.accepts, *entry.context):
                        self._index[key].append(entry)
        self.name_words = frozenset().union(*self._words.values()) - english().joints
        self.short_forms = sorted({key for keys in self.keys_of.values() for key in keys if _is_short_form(key)})
        self.concept = cache(self._concept)

    def _concept(self, name: str) -> ProfiledColumn | None:
        """The column for a meaning, a role or a score, if this table has one."""
        for column in self.catalog:
            if name in (column.meaning, column.role) or (column.role == "score" and column.name == name):
                return column
        for phrase in phrases(word_file("tables")["stand_ins"].get(name, "")):
            for column in self.catalog:
                if column.meaning is None and column.kind != "flag" and {*stems(phrase)} <= {*keys_of(column.title)}:
                    return column
        return None

    def keys(self, column: ProfiledColumn) -> frozenset[str]:
        """The stems of a column's names."""
        return self.keys_of.get(column.name, frozenset())

    def words(self, column: ProfiledColumn) -> frozenset[str]:
        """The words of a column's names."""
        return self._words.get(column.name, frozenset())

    def names_period(self, column: ProfiledColumn) -> bool:
        """Whether a column's name says that it covers a stretch of time, as "visits last month" does."""
        recent = stems(word_file("tables")["recent"].split())
        return any(key[0].isdigit() or key in recent for key in self.keys(column))

    def knows(self, word: str) -> bool:
        return stem(word) in self._index

    def short_form(self, word: str) -> str | None:
        """The abbreviation of a word that a column's name holds, such as "acq" for "acquisition"."""
        return next((key for key in self.short_forms if abbreviates(key, word)), None)

    def long_form(self, word: str) -> str | None:
        """The one word of the table that a word is short for or akin to, such as "premium" for "prem"."""
        longer = {
            stem(other): other
            for other in self.spelled
            if (other.startswith(word) and abbreviates(word, other))
            or (len(word) > ROOT and other[:ROOT] == word[:ROOT])
        }
        return longer.popitem()[1] if len(longer) == 1 else None

    def matches(self, tokens: Sequence[Token], start: int) -> list[Match]:
        """The longest readings of the tokens from `start`."""
        elsewhere = {token.key for token in tokens}
        found = [
            match_entry(entry, tokens, start, elsewhere)
            for entry in dict.fromkeys(self._index.get(tokens[start].key, ()))
        ]
        end = max((match.end for match in found if match), default=0)
        return [match for match in found if match and match.end == end]

    def _entries(self, column: ProfiledColumn) -> Iterator[Entry]:
        parted = " ".join(part for token in tokenise(column.name) for part in segmented(token.word))
        texts = (column.title, column.name, parted, *column.aliases)
        names = dict.fromkeys([*map(_name_keys, texts), (stem("".join(filter(str.isalnum, column.name.casefold()))),)])
        self.keys_of[column.name] = frozenset(key for name in names for key in name)
        self.spelled.update(token.word for text in (*texts, *column.values) for token in tokenise(str(text)))
        words = frozenset(token.word for text in texts for token in tokenise(text))
        self._words[column.name] = words
        stays = column.role == "label" and {str(value).lower() for value in column.yes} <= {"0", "no", "n", "false"}
        for name in filter(None, names):
            exact = column.role in ("score", "ignored")
            yield Entry(column, (False,) if stays else (), name, _accepts(name, exact=exact), whole=exact, words=words)
            if is_yes_no(column) and not stays:
                yield from _opposites(column, name)
        if initials := _initials(column):
            yield Entry(column, (), initials, _accepts(initials, exact=True), whole=True)
        if written := keys_of(column.name):
            yield Entry(column, (False,) if stays else (), written, _accepts(written, exact=True), whole=True)
        context = frozenset(key for name in names for key in _accepts(name)) | self._concept_keys(column)
        for value in column.values:
            # "No internet service" is said by the column of that name.
            echoes = str(value).casefold() in [f"no {other.title}" for other in self.catalog]
            if not echoes and str(value).casefold() not in (*YES_NO, *["0", "1"] * (column.kind == "flag")):
                yield from _value_entries(column, value, context)

    def _concept_keys(self, column: ProfiledColumn) -> set[str]:
        names = [name for name in (column.meaning, column.role, column.name) if name and name != "label"]
        texts = [word_file("concepts").get(f"{kind} {name}", "") for kind in ("term", "weak") for name in names]
        return {stem(phrase[0]) for phrase in phrases(",".join(texts)) if len(phrase) == 1}


@lru_cache(maxsize=64)
def lexicon_for(catalog: Catalog) -> Lexicon:
    return Lexicon(catalog)


def _name_keys(name: str) -> Phrase:
    short = word_file("tables")["abbreviations"]
    words = [
        word
        for token in tokenise(name)
        for word in short.get(token.word, short.get(token.word.removesuffix("s"), token.word)).split()
    ]
    return keys_of(" ".join(word for word in words if word not in english().joints))


def _accepts(keys: Phrase, *, exact: bool = False) -> dict[str, tuple[str, float]]:
    others = {} if exact else {other: (key, SYNONYM) for key in keys for other in _alike(key)}
    return others | {key: (key, 1) for key in keys}


@lru_cache(maxsize=4096)
def _alike(key: str) -> frozenset[str]:
    """The synonyms of a word of a column's name or, if it is cut short, of all that it may stand for."""
    general = english()
    longer = [stem(word) for word in general.spelled if abbreviates(key, word)] if _is_short_form(key) else []
    return frozenset(other for word in (key, *longer) for other in general.synonyms.get(word, [word]))


def _is_short_form(key: str) -> bool:
    return len(key) <= 6 and key not in english().stemmed


def _opposites(column: ProfiledColumn, name: Phrase) -> Iterator[Entry]:
    for word, text in word_file("tables")["opposites"].items():
        if stem(word) in name:
            for opposite in map(stems, phrases(text)):
                context = frozenset(name) - {stem(word)}
                yield Entry(column, (False,), opposite, _accepts(opposite, exact=True), context)


def _value_entries(column: ProfiledColumn, value: Scalar, context: frozenset[str]) -> Iterator[Entry]:
    keys, words = keys_of(str(value)), frozenset(token.word for token in tokenise(str(value)))
    # "No internet service" must not answer to "internet".
    whole = not keys or keys[0] in stems(("no", "not", "non")) or any(key[0].isdigit() for key in keys)
    alike = {stem(word): (key, SYNONYM) for key in keys for word in _value_words().get(key, ())}
    yield Entry(column, (value,), keys, alike | _accepts(keys, exact=True), context, whole, words)
    groups = [group for group in _value_groups() if keys in map(stems, group)]
    others = [other for group in groups for other in group if stems(other) != keys]
    if len(keys) == 2 and not whole:
        others.append(("".join(token.word for token in tokenise(str(value))),))  # "healthcare" for Health Care
    if len(keys) == 2 and len(keys[0]) == 1 and keys[1].isdigit():
        others.append(keys[1:])  # "segment 2" for S2
    for other in others:
        accepts = {key: (key, 0.95) for key in stems(other)}
        yield Entry(column, (value,), stems(other), accepts, context, whole=True, words=frozenset(other))


@cache
def _value_groups() -> list[list[Phrase]]:
    return [phrases(line) for name in ("values", "places") for line in word_file("tables")[name]]


@cache
def _value_words() -> dict[str, list[str]]:
    groups = [[word for (word,) in phrases(line)] for line in word_file("tables")["value_words"]]
    return {stem(word): group for group in groups for word in group}


def _initials(column: ProfiledColumn) -> Phrase:
    """ "PT" for "has personal trainer", unless that spells something else."""
    letters = "".join(word[0] for word in column.title.split() if word not in english().joints)
    spells_a_word = stem(letters) in english().stemmed or letters in word_file("english")["spellings"]
    return (stem(letters),) if column.role == "input" and 1 < len(letters) < 5 and not spells_a_word else ()


def _is_identifier(column: ProfiledColumn) -> bool:
    return column.kind == "text" and column.title.endswith(" id")

"""A table's own words: the names of its columns and the values of its categories."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from assistant.planner.language.tags import Sense
from assistant.planner.language.tokens import Token, tokenise
from assistant.planner.language.words import (
    Phrase,
    abbreviates,
    english,
    phrases,
    segmented,
    stem,
    stems,
    trait_words,
    word_file,
)
from churn_engine.schema import Scalar
from churn_engine.workspace.manifest import ProfiledColumn
from tools.catalog import Catalog

SYNONYM = 0.8
PARTIAL = 0.94  # no part of a name fits as well as a whole one
MAX_JOINTS = 2
# Words that share this many first letters are forms of one, as "employed" and "employment" are.
ROOT = 6
YES_NO = ("yes", "no", "y", "n", "true", "false")
# Kinds of grammar whose words yield to a value that is spelled the same, such as the plan "Premium".
YIELDING = ("degree", "sign", "number", "missing", "named", "clients", "me", "person", "per")


@dataclass(frozen=True, eq=False)
class Entry:
    """One name for a column or a value. Its words may come in any order, and some may be left out."""

    column: ProfiledColumn
    values: tuple[Scalar, ...]
    keys: Phrase
    accepts: dict[str, tuple[str, float]]  # a question's word -> the key that it stands for, and how well
    context: frozenset[str] = frozenset()  # for a value, the words of its column
    whole: bool = False  # no word may be left out
    words: frozenset[str] = frozenset()  # as they are spelled


@dataclass(frozen=True)
class Match:
    end: int
    sense: Sense
    complete: bool
    weak: bool


class Lexicon:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.spelled: set[str] = set()
        self._words: dict[str, frozenset[str]] = {}
        self._index: dict[str, list[Entry]] = defaultdict(list)
        self._keys: dict[str, frozenset[str]] = {}
        # What the table calls its clients: the "student" of "student id".
        identifiers = [column for column in catalog if column.role == "id" or _is_identifier(column)]
        self.client_nouns = {key for column in identifiers for key in _keys(column.title)[:-1]}
        for column in catalog:
            if column not in identifiers and column.role != "month":
                for entry in self._entries(column):
                    for key in (*entry.accepts, *entry.context):
                        self._index[key].append(entry)
        self.name_words = frozenset().union(*self._words.values()) - english().joints
        self.short_forms = sorted({key for keys in self._keys.values() for key in keys if _is_short_form(key)})

    def concept(self, name: str) -> ProfiledColumn | None:
        """The column for a meaning, a role or a score, if this table has one."""
        for column in self.catalog:
            if name in (column.meaning, column.role) or (column.role == "score" and column.name == name):
                return column
        for phrase in phrases(word_file("tables")["stand_ins"].get(name, "")):
            for column in self.catalog:
                if column.meaning is None and column.kind != "flag" and {*stems(phrase)} <= {*_keys(column.title)}:
                    return column
        return None

    def keys(self, column: ProfiledColumn) -> frozenset[str]:
        """The stems of a column's names."""
        return self._keys.get(column.name, frozenset())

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
            _match(entry, tokens, start, elsewhere) for entry in dict.fromkeys(self._index.get(tokens[start].key, ()))
        ]
        end = max((match.end for match in found if match), default=0)
        return [match for match in found if match and match.end == end]

    def _entries(self, column: ProfiledColumn) -> Iterator[Entry]:
        parted = " ".join(part for token in tokenise(column.name) for part in segmented(token.word))
        texts = (column.title, column.name, parted, *column.aliases)
        names = dict.fromkeys([*map(_name_keys, texts), (stem("".join(filter(str.isalnum, column.name.casefold()))),)])
        self._keys[column.name] = frozenset(key for name in names for key in name)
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
        if written := _keys(column.name):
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


def value_spelled(column: ProfiledColumn, *spellings: str) -> Scalar | None:
    return next((value for value in column.values if str(value).casefold() in spellings), None)


def is_yes_no(column: ProfiledColumn) -> bool:
    """A flag, or a category with "Yes" among its values."""
    return column.kind == "flag" or value_spelled(column, "yes") is not None


@lru_cache(maxsize=4096)
def _keys(text: str) -> Phrase:
    return tuple(token.key for token in tokenise(text) if token.word[0].isalnum())


def _name_keys(name: str) -> Phrase:
    short = word_file("tables")["abbreviations"]
    words = [
        word
        for token in tokenise(name)
        for word in short.get(token.word, short.get(token.word.removesuffix("s"), token.word)).split()
    ]
    return _keys(" ".join(word for word in words if word not in english().joints))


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
    keys, words = _keys(str(value)), frozenset(token.word for token in tokenise(str(value)))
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


def _match(entry: Entry, tokens: Sequence[Token], start: int, elsewhere: set[str]) -> Match | None:
    hits, around, end = _run(entry, tokens, start)
    complete = len(hits) == len(entry.keys)
    if not hits or (entry.whole and (not complete or tuple(token.key for token in hits) != entry.keys)):
        return None
    quality = sum(entry.accepts[token.key][1] for token in hits) / len(hits)
    mentioned = {entry.accepts[key][0] for key in elsewhere if key in entry.accepts}
    score = quality * (0.6 + 0.25 * len(hits) / len(entry.keys) + 0.15 * len(mentioned) / len({*entry.keys}))
    if entry.values:
        own = {*_keys(entry.column.title)}
        nearby = 0.05 * bool(entry.context & elsewhere) + 0.05 * any(token.key in own for token in around)
        return _value_match(entry, hits, around, end, score + nearby)
    if complete and quality == 1:
        # "Default" names the label, while "defaulted" and "defaulters" say that it happened.
        happened = entry.column.role == "label" and hits[-1].word.endswith(("ed", "ers"))
        return Match(end, Sense(entry.column, (True,) * happened, score), complete=True, weak=False)
    # Between two columns, "claims" prefers the one that says so, and "pay" the one that is not a total.
    score += 0.04 * any(token.word in entry.words for token in hits) - 0.06 * bool(
        {*stems(("total", "days"))} & ({*entry.keys} - mentioned)
    )
    # A synonym of a later word says too little for a condition: "revenue" is not "paperless billing".
    loose = quality < 1 and is_yes_no(entry.column) and not complete and entry.keys[0] not in mentioned
    linking = is_yes_no(entry.column) and all(token.word in trait_words("light")[0] for token in hits)
    if linking or all(map(_is_grammar, hits)) or (loose and len({*entry.keys} - english().generic) > 1):
        return None
    score += 0.1 * (entry.column.unit == "money" and any(token.key in english().synonyms["charg"] for token in hits))
    score += 0.04 * (hits[-1].word.endswith("s") and bool({*stems(("count", "number"))} & {*entry.keys}))
    generic = all(_is_grammar(token) or token.key in english().generic for token in hits)
    if quality < 1 and generic:
        return None
    named = {*entry.keys} - english().generic <= {token.key for token in hits}
    weak = generic or (not named and all(_is_grammar(token) or _is_filler(token) for token in hits))
    return Match(end, Sense(entry.column, (), min(score, PARTIAL) * (0.6 if generic else 1)), complete=False, weak=weak)


def _value_match(entry: Entry, hits: list[Token], around: list[Token], end: int, score: float) -> Match | None:
    complete = len(hits) == len(entry.keys)
    if entry.words and any(_is_another_word(token, entry.words) for token in hits):
        return None
    if entry.keys[0][0].isdigit() and len(entry.keys) == 1 and float(entry.keys[0]) >= 1000:
        return None  # a band such as "$120K +" is reached by comparing
    if complete:
        plain = _is_everyday(hits)
    else:
        telling = [token for token in hits if not _is_grammar(token) and not _is_filler(token)]
        if not telling and not (around and any(not _is_grammar(token) for token in hits)):
            return None
        everyday = all(token.word in english().everyday for token in telling)
        leads = entry.keys[0] in [token.key for token in telling] and not _is_everyday(hits)
        plain = everyday and not leads
    return Match(end, Sense(entry.column, entry.values, score, plain and not around), complete, weak=False)


def _is_another_word(token: Token, words: frozenset[str]) -> bool:
    """ "Balance" shares a stem with the value "Balanced", but is a word of its own."""
    known = (token.word,) in english().concepts or (token.word,) in english().grammar
    return known and token.number is None and not any(token.word in (word, f"{word}s") for word in words)


def _is_everyday(hits: list[Token]) -> bool:
    """Whether words that spell a value are far more often used for something else."""
    kind = english().grammar.get(tuple(token.word for token in hits), ("",))[0]
    short = len(hits) == 1 and (len(hits[0].word) == 1 or hits[0].word in word_file("english")["everyday"].split())
    short = short or (len(hits) == 1 and len(hits[0].word) == 2 and _is_filler(hits[0]))
    counted = hits[0].number is not None and (len(hits) == 1 or hits[-1].word.endswith("s"))
    return short or counted or kind not in ("", *YIELDING)


def _run(entry: Entry, tokens: Sequence[Token], start: int) -> tuple[list[Token], list[Token], int]:
    """The tokens that spell the entry, those that name its column, and where they end."""
    wanted, end = list(entry.keys), start
    hits: list[Token] = []
    around: list[Token] = []
    for at in range(start, len(tokens)):
        token = tokens[at]
        key = entry.accepts.get(token.key, ("",))[0]
        if at > end and english().grammar.get((token.word,), ("",))[0] == "clients":
            break
        if key in wanted and not (hits and key != token.key and _is_figure(token) and token.word != "count"):
            wanted.remove(key)
            hits.append(token)
        elif (
            token.key in entry.context
            and not (hits and at > end and tokens[end].word not in trait_words("possessive")[0])
            and not _is_figure(token)
        ):
            around.append(token)
        elif at - end < MAX_JOINTS and at > start and _joins(token, entry, hits):
            continue
        else:
            break
        end = at + 1
    return hits, around, end


def _joins(token: Token, entry: Entry, hits: list[Token]) -> bool:
    if entry.values:
        return token.word in trait_words("possessive" if hits else "before_value")[0] or (
            not hits and token.word in english().joints - {"for", "from"}
        )
    return token.word in english().joints and token.word not in ("is", "are", "was", "has", "have", "with", "for")


def _is_grammar(token: Token) -> bool:
    meaning = english().grammar.get((token.word,), ("",))[0]
    return (
        token.number is not None
        or meaning not in ("", "degree", "sign", "change", "named")
        or token.word in ("number", "numbers")
    )


def _is_figure(token: Token) -> bool:
    return english().grammar.get((token.word,), ("",))[0] in ("stat", "rate")


def _is_filler(token: Token) -> bool:
    return token.key in english().filler or token.key in english().verbs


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

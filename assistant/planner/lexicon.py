"""A table's own words: the names of its columns and the values of its categories."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA

from assistant.planner.columns import kind_of, levels_of, time_unit, yes_values
from assistant.planner.mentions import Sense
from assistant.planner.reader import vocabulary
from assistant.planner.tokens import tokenise
from assistant.planner.words import generic_keys, stem, word_file, word_set
from churn_engine.data.vocabulary import mentions
from churn_engine.schema import Scalar
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog

SYNONYM, MEANING, WEAK_MEANING, ALIAS = 0.8, 0.96, 0.6, 0.95
ROOT = 6
HAVERS = ("holder", "owner", "user")  # as in "cardholder"
YES_NO = ("yes", "no", "y", "n", "true", "false")
# The reader knows the other scores, and their values, by heart.
SCORES_WITH_OWN_VALUES = ("segment", "source_product", "destination")


@dataclass(frozen=True, eq=False)
class Name:
    """One way to say a column or a value. Unless it is `fixed`, its words may come in any order or be left out."""

    sense: Sense
    words: tuple[str, ...]
    accepts: dict[str, tuple[str, float]]  # a question's key -> the key that it stands for, and how well
    fixed: bool = False
    worth: float = 1
    counts: bool = False  # its column holds numbers
    opposite: bool = False  # it says that a flag is not set, as "inactive" does

    @property
    def keys(self) -> tuple[str, ...]:
        return _keys(" ".join(self.words))


class Lexicon:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.names: dict[str, list[Name]] = defaultdict(list)  # by each key that can be a part of them
        self.spelled: set[str] = set()
        names = [
            name for column in catalog for name in (*_column_names(column, catalog), *_value_names(column, catalog))
        ]
        for name in (*names, *_family_names(catalog)):
            self.spelled.update(name.words)
            for key in name.accepts:
                self.names[key].append(name)


lexicon_for = lru_cache(maxsize=64)(Lexicon)


def _column_names(column: ProfiledColumn, catalog: Catalog) -> Iterator[Name]:
    sense = Sense(column.name)
    if column.role in ("score", "month"):
        yield from (_fixed(sense, alias) for alias in column.aliases if {*_words(alias)} - vocabulary().common)
        return
    yield _fixed(sense, column.name)
    yield _fixed(sense, "".join(filter(str.isalnum, column.name.casefold())))
    if len(column.values) == 1 or (column.minimum is not None and column.minimum == column.maximum):
        return  # nobody asks about a constant: "employees" are not EmployeeCount
    for text in dict.fromkeys([column.title, column.name, *column.aliases, *_as_change(column, catalog)]):
        words = _name_words(text)
        telling = tuple(word for word in words if stem(word) not in generic_keys())
        if column.role in ("id", "label"):
            yield _fixed(sense, text)
        if column.role == "label" and len(telling) == 1:  # "redemptions" for a "redeemed flag"
            yield Name(sense, telling, _accepts(telling, ()), counts=True)
        elif words and column.role not in ("id", "label"):
            yield Name(
                sense, words, _accepts(words, HAVERS if kind_of(column) == "F" else ()), counts=kind_of(column) == "N"
            )
    initials = "".join(word[0] for word in _name_words(column.title) if word != "has")
    if len(initials) > 1 and not vocabulary().is_word(initials):
        yield _fixed(sense, initials, WEAK_MEANING)
    is_recency = time_unit(column) in ("days", "weeks") and not {"last", "since"}.isdisjoint(column.title.split())
    meaning = column.meaning or ("recency" if is_recency else column.role)
    strong, _, weak = word_file("words")["meanings"].get(meaning, "").partition("|")
    for phrases, worth in ((strong, MEANING), (weak, WEAK_MEANING)):
        yield from (_fixed(sense, phrase, worth) for phrase in phrases.split(",") if phrase)
    for word in _name_words(column.title) if kind_of(column) == "F" else ():
        for phrase in filter(None, word_file("words")["opposites"].get(word, "").split(",")):
            yield _fixed(sense, phrase, ALIAS, opposite=True)


def _as_change(column: ProfiledColumn, catalog: Catalog) -> list[str]:
    """Beside "transaction amount", a column "amount change" is also the change in that."""
    what, is_change, when = column.title.partition(" change")
    fuller = (other.title for other in catalog if {*what.split()} < {*other.title.split()} and other != column)
    return [f"{title} change{when}" for title in fuller if is_change]


def _family_names(catalog: Catalog) -> Iterator[Name]:
    """Words such as "services" have each of their columns as a sense."""
    families, inputs = word_file("words")["families"], [c for c in catalog if c.role in ("input", "sensitive")]
    people = [column for column in inputs if mentions(column.title, families["demographics"]["columns"].split())]
    services = [column for column in inputs if column.actionable and kind_of(column) == "F"]
    services = [column for column in services if not mentions(column.title, families["services"]["unless"].split())]
    for family, columns in (("demographics", people), ("services", services)):
        phrases = families[family]["said"].split(",") if len(columns) > 2 else []
        yield from (_fixed(Sense(c.name, family=True), phrase, SYNONYM) for c in columns for phrase in phrases)
    if len(services) > 2:
        total = Sense(" + ".join(column.name for column in services if len(yes_values(column)) == 1))
        yield from (_fixed(total, phrase, ALIAS) for phrase in families["services"]["counted"].split(","))


def _value_names(column: ProfiledColumn, catalog: Catalog) -> Iterator[Name]:
    is_known = column.role == "score" and column.name not in SCORES_WITH_OWN_VALUES
    values = _kinds_of_status(column) if column.role == "label" else column.values
    # "No internet service" is said by the column of that name.
    echoes = {*YES_NO, *(f"no {other.title}" for other in catalog)}
    for value in () if is_known or levels_of(column) else values:
        if str(value).casefold() not in echoes and any(map(str.isalpha, str(value))) and (words := _words(str(value))):
            yield from _names_of_value(Sense(column.name, (value,)), words)


def _kinds_of_status(label: ProfiledColumn) -> list[Scalar]:
    """Values that say more than who left, as "Dormant" does beside "Active" and "Closed"."""
    sides = label.yes, [value for value in label.values if value not in label.yes]
    return [value for side in sides if side[1:] for value in side if str(value).lower() not in vocabulary().everyday]


def _names_of_value(sense: Sense, words: tuple[str, ...]) -> Iterator[Name]:
    text = " ".join(words)
    yield _fixed(sense, text)
    if len(words) > 1 and words[0] not in ("no", "not", "non") and all(word.isalpha() for word in words):
        alike = {stem(other): (stem(word), SYNONYM) for word in words for other in _groups("value_words").get(word, ())}
        yield Name(sense, words, alike | {key: (key, 1) for key in _keys(text)}, worth=ALIAS)
        yield _fixed(sense, "".join(words), ALIAS)  # "healthcare" for Health Care
    if sense.column == "segment":
        yield _fixed(sense, f"segment {words[-1]}")
    others = (other for section in ("values", "places") for other in _groups(section).get(" ".join(_keys(text)), ()))
    yield from (_fixed(sense, other, ALIAS) for other in others if len(other) > 1)


def _fixed(sense: Sense, text: str, worth: float = 1, *, opposite: bool = False) -> Name:
    words = _words(text)
    return Name(sense, words, {key: (key, 1) for key in _keys(" ".join(words))}, True, worth, opposite=opposite)


def _words(text: str) -> tuple[str, ...]:
    return tuple(token.word for token in tokenise(text) if token.word[0].isalnum() or token.number is not None)


@lru_cache(maxsize=20_000)
def _keys(text: str) -> tuple[str, ...]:
    return tuple(token.key for token in tokenise(text))


def _name_words(name: str) -> tuple[str, ...]:
    short = word_file("words")["abbreviations"]
    words = (word for whole in _words(name) for part in _parted(whole) for word in short.get(part, part).split())
    return tuple(word for word in words if word not in word_set("joints"))


def _accepts(words: tuple[str, ...], endings: tuple[str, ...]) -> dict[str, tuple[str, float]]:
    """The words themselves, their synonyms and short forms, and the longer words that they are cut from."""
    accepts: dict[str, tuple[str, float]] = {}
    for word in words:
        key = _keys(word)[0]
        for form in (word, *_kin(word)):
            accepts |= {stem(other): (key, SYNONYM) for other in (form, *_groups("synonyms").get(stem(form), ()))}
        short = [short for short, long in word_file("words")["abbreviations"].items() if long == word]
        accepts |= {stem(other): (key, 1) for other in (*short, *(word + ending for ending in endings))}
    accepts.pop("no", None)
    accepts |= {stem(first + second): (stem(second), 1) for first, second in pairwise(words)}  # "voicemail"
    return accepts | {key: (key, 1) for key in _keys(" ".join(words))}


@lru_cache(maxsize=4096)
def _kin(word: str) -> list[str]:
    """Known words of the same root ("promoted" for "promotion"), or that it cuts or misspells ("acq", "prefered")."""
    is_odd, own = len(word) >= 3 and word.isalpha() and not vocabulary().is_whole(word), stem(word)

    def is_kin(other: str) -> bool:
        letters, key = iter(other), stem(other)
        if is_odd and len(word) > ROOT and OSA.distance(word, other) == 1:
            return True
        if is_odd and len(word) <= ROOT and len(other) > len(word) + 1:
            return other.startswith(word) or all(letter in letters and letter not in "aeiou" for letter in word)
        return min(len(key), len(own)) >= ROOT and (key.startswith(own) or own.startswith(key))

    return [other for other in vocabulary().known if other[0] == word[0] and is_kin(other)]


@lru_cache(maxsize=4096)
def _parted(word: str) -> tuple[str, ...]:
    """The known words in a name that is run together, as "yearsatcurrenthome" is."""
    is_whole = vocabulary().is_whole
    if not 6 < len(word) <= 40 or is_whole(word.removesuffix("s")):
        return (word,)
    heads = [word[:at] for at in range(2, len(word) - 2)]
    options = ((head, *_parted(word[len(head) :])) for head in heads if is_whole(head) or head in word_set("joints"))
    return min((parts for parts in options if is_whole(parts[-1].removesuffix("s"))), key=len, default=(word,))


@cache
def _groups(section: str) -> dict[str, list[str]]:
    """Each phrase's keys -> the phrases that share a line with it."""
    groups: dict[str, list[str]] = defaultdict(list)
    for line in word_file("words")[section]:
        for phrase in (phrases := line.split(", ")):
            groups[phrase if section == "value_words" else " ".join(_keys(phrase))] += phrases
    return groups

"""A table's own words: the names of its columns and the values of its categories."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from assistant.planner.columns import kind_of, levels_of
from assistant.planner.mentions import Sense
from assistant.planner.reader import vocabulary
from assistant.planner.tokens import tokenise
from assistant.planner.words import stem, word_file, word_set
from churn_engine.schema import Scalar
from churn_engine.workspace.manifest import ProfiledColumn
from tools.catalog import Catalog

SYNONYM, MEANING, WEAK_MEANING, ALIAS = 0.8, 0.96, 0.8, 0.95
ROOT = 6
YES_NO = ("yes", "no", "y", "n", "true", "false", "0", "1")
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
        for column in catalog:
            for name in (*_column_names(column), *_value_names(column, catalog)):
                self.spelled.update(name.words)
                for key in name.accepts:
                    self.names[key].append(name)


lexicon_for = lru_cache(maxsize=64)(Lexicon)


def _column_names(column: ProfiledColumn) -> Iterator[Name]:
    sense = Sense(column.name)
    if column.role in ("score", "month"):
        yield from (
            _fixed(sense, alias) for alias in column.aliases if not vocabulary().common.issuperset(_words(alias))
        )
        return
    yield _fixed(sense, column.name)
    yield _fixed(sense, "".join(filter(str.isalnum, column.name.casefold())))
    for text in dict.fromkeys([column.title, column.name, *column.aliases]):
        if column.role in ("id", "label"):
            yield _fixed(sense, text)
        elif words := _name_words(text):
            yield Name(sense, words, _accepts(words), counts=kind_of(column) == "N")
    meanings = word_file("words")["meanings"]
    strong, _, weak = meanings.get(column.meaning or column.role, "").partition("|")
    for phrases, worth in ((strong, MEANING), (weak, WEAK_MEANING)):
        yield from (_fixed(sense, phrase, worth) for phrase in phrases.split(",") if phrase)
    for word in _name_words(column.title) if kind_of(column) == "F" else ():
        for phrase in filter(None, word_file("words")["opposites"].get(word, "").split(",")):
            yield _fixed(sense, phrase, ALIAS, opposite=True)


def _value_names(column: ProfiledColumn, catalog: Catalog) -> Iterator[Name]:
    if (
        column.role == "label"
        or levels_of(column)
        or (column.role == "score" and column.name not in SCORES_WITH_OWN_VALUES)
    ):
        return
    # "No internet service" is said by the column of that name.
    echoes = {*YES_NO, *(f"no {other.title}" for other in catalog)}
    for value in column.values:
        if str(value).casefold() not in echoes and not _is_number(value) and (words := _words(str(value))):
            yield from _names_of_value(Sense(column.name, (value,)), words)


def _names_of_value(sense: Sense, words: tuple[str, ...]) -> Iterator[Name]:
    text = " ".join(words)
    yield _fixed(sense, text)
    if len(words) > 1 and words[0] not in ("no", "not", "non") and all(word.isalpha() for word in words):
        alike = {stem(other): (stem(word), SYNONYM) for word in words for other in _groups("value_words").get(word, ())}
        yield Name(sense, words, alike | {key: (key, 1) for key in _keys(text)}, worth=ALIAS)
        yield _fixed(sense, "".join(words), ALIAS)  # "healthcare" for Health Care
    if sense.column == "segment":
        yield _fixed(sense, f"segment {words[-1]}")
    for section in ("values", "places"):
        yield from (
            _fixed(sense, other, ALIAS) for other in _groups(section).get(" ".join(_keys(text)), ()) if other[1:]
        )


def _is_number(value: Scalar) -> bool:
    return str(value).replace(".", "").isdigit()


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


def _accepts(words: tuple[str, ...]) -> dict[str, tuple[str, float]]:
    """The words themselves, their synonyms and short forms, and the longer words that they are cut from."""
    accepts: dict[str, tuple[str, float]] = {}
    for word in words:
        key = _keys(word)[0]
        for form in (word, *_long_forms(word), *_kin(word)):
            accepts |= {stem(other): (key, SYNONYM) for other in (form, *_groups("synonyms").get(stem(form), ()))}
        accepts |= {
            stem(short): (key, 1) for short, long in word_file("words")["abbreviations"].items() if long == word
        }
        accepts |= {stem(word + ending): (key, 1) for ending in ("holder", "owner", "user")}
    accepts.pop("no", None)
    accepts |= {stem(first + second): (stem(second), 1) for first, second in pairwise(words)}  # "voicemail"
    return accepts | {key: (key, 1) for key in _keys(" ".join(words))}


@lru_cache(maxsize=4096)
def _long_forms(word: str) -> list[str]:
    """Known words that start with a short one, as "acquisition" does with "acq", or have it as their consonants."""
    if not 3 <= len(word) <= 6 or not word.isalpha() or word in vocabulary().common:
        return []

    def fits(long: str) -> bool:
        letters = iter(long)
        return long.startswith(word) or (not {*word[1:]} & {*"aeiou"} and all(letter in letters for letter in word))

    return [long for long in vocabulary().known if long[0] == word[0] and len(long) > len(word) + 1 and fits(long)]


@lru_cache(maxsize=4096)
def _kin(word: str) -> list[str]:
    """Known words of the same root: "promoted" for "promotion"."""
    own = stem(word)
    others = ((other, stem(other)) for other in vocabulary().known if other[:ROOT] == word[:ROOT])
    return [
        other
        for other, key in others
        if min(len(key), len(own)) >= ROOT and (key.startswith(own) or own.startswith(key))
    ]


@lru_cache(maxsize=4096)
def _parted(word: str) -> tuple[str, ...]:
    """The known words in a name that is run together, as "yearsatcurrenthome" is."""
    known = vocabulary().common
    if not 6 < len(word) <= 40 or word in known or vocabulary().is_word(word):
        return (word,)
    heads = (word[:at] for at in range(len(word) - 3, 1, -1))
    options = (
        (head, *_parted(word[len(head) :]))
        for head in heads
        if head in known and (len(head) > 2 or head in word_set("joints"))
    )
    return min((parts for parts in options if parts[-1] in known), key=len, default=(word,))


@cache
def _groups(section: str) -> dict[str, list[str]]:
    """Each phrase's keys -> the phrases that share a line with it."""
    groups = defaultdict(list)
    for line in word_file("words")[section]:
        for phrase in (phrases := line.split(", ")):
            groups[phrase if section == "value_words" else " ".join(_keys(phrase))] += phrases
    return groups

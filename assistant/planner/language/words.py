"""The word lists in `prompts/planner`, ready for lookup."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any

import yaml

Phrase = tuple[str, ...]

LONGEST_NAME = 40

_CHOICE_MARK = re.compile(r"([(|)])")
_PLURAL = re.compile(r"(?<=\w\w[^su])s$")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed)$|(?<=\w{4})(?:er(?:ing|ed)?|ly)$|(?<=us)(?:ed|ing)$")
_TAIL = re.compile(r"(?<=\w\w)e$|(?<=\w\w([bdglmnprt]))\1$")


@cache
def word_file(name: str) -> dict[str, Any]:
    """Every scalar is text, so that `no` and `null` stay words."""
    text = (files("prompts") / "planner" / f"{name}.yaml").read_text(encoding="utf-8")
    loaded: dict[str, Any] = yaml.load(text, Loader=yaml.CBaseLoader)
    return loaded


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Levels inflections only. A full stemmer would also merge "active" with "activity"."""
    if word in word_file("english")["unstemmed"].split():
        return f"{word}."
    bare = _TAIL.sub("", _ENDING.sub("", _PLURAL.sub("", word)))
    return f"{bare[:-1]}i" if bare.endswith("y") and len(bare) > 2 else bare


def stems(phrase: Phrase) -> Phrase:
    return tuple(map(stem, phrase))


def expanded(template: str) -> list[str]:
    """Every text that a template stands for: `(a|b|)` is a, b or nothing, and choices may nest."""
    outer: list[tuple[list[str], list[str]]] = []
    finished: list[str] = []
    texts = [""]
    for piece in _CHOICE_MARK.split(template):
        if piece == "(":
            outer.append((finished, texts))
            finished, texts = [], [""]
        elif piece == "|":
            finished, texts = finished + texts, [""]
        elif piece == ")":
            options = finished + texts
            finished, starts = outer.pop()
            texts = [start + option for start in starts for option in options]
        else:
            texts = [text + piece for text in texts]
    return texts


def phrases(templates: str) -> list[Phrase]:
    """The phrases of a list of templates with commas between them."""
    found = (tuple(text.split()) for template in templates.split(",") for text in expanded(template))
    return list(dict.fromkeys(filter(None, found)))


@dataclass(frozen=True)
class English:
    """What the planner knows before it sees a table."""

    grammar: dict[Phrase, Phrase]  # a phrase -> its kind, value and concept
    concepts: dict[Phrase, list[Phrase]]  # a phrase -> each kind and concept that it may be
    attributes: frozenset[Phrase]
    verbs: frozenset[str]
    filler: frozenset[str]
    generic: frozenset[str]
    joints: frozenset[str]
    synonyms: dict[str, frozenset[str]]
    everyday: frozenset[str]  # the words of the grammar, the concepts and the attributes
    spelled: frozenset[str]  # every word of the lists, for the correction of typos

    def kind(self, *words: str) -> str:
        """The kind of tag that the grammar gives these words, if any."""
        return self.grammar.get(words, ("",))[0]

    def is_empty(self, word: str) -> bool:
        """Whether a word adds nothing even within a question. Stems will not do: "late" shares one with "latter"."""
        linking = stem(word) in self.verbs and not word.endswith(("er", "ers", "ly"))
        return linking or not self._empty.isdisjoint([word, word.removesuffix("s"), word.removesuffix("ing")])

    @cached_property
    def _empty(self) -> frozenset[str]:
        return frozenset(" ".join(word_file("english")[name] for name in ("filler", "verbs")).split())

    @cached_property
    def stemmed(self) -> frozenset[str]:
        return frozenset(map(stem, self.spelled))


@cache
def english() -> English:
    general, tables = word_file("english"), word_file("tables")
    grammar = {phrase: tuple(key.split()) for key, text in word_file("grammar").items() for phrase in phrases(text)}
    concepts: dict[Phrase, list[Phrase]] = {}
    for key, text in word_file("concepts").items():
        for phrase in phrases(text):
            concepts.setdefault(phrase, []).append(tuple(key.split()))
    synonyms: dict[str, frozenset[str]] = {}
    for line in tables["synonyms"]:
        group = frozenset(stem(word) for (word,) in phrases(line))
        synonyms |= {word: synonyms.get(word, group) | group for word in group}
    attributes = phrases(",".join([tables["attributes"], *tables["places"]]))
    verbs, filler = general["verbs"].split(), [*general["filler"].split(), *general["talk"].split()]
    everyday = frozenset(word for phrase in (*grammar, *concepts, *phrases(tables["attributes"])) for word in phrase)
    listed = phrases(",".join([*tables["synonyms"], *tables["values"], *tables["places"], general["months"]]))
    return English(
        grammar=grammar | {("#",): ("stat", "count"), (",",): ("comma",), ("(",): ("comma",), (")",): ("comma",)},
        concepts=concepts,
        attributes=frozenset(phrase for phrase in attributes if len("".join(phrase)) > 2),
        verbs=frozenset(map(stem, verbs)),
        filler=frozenset(map(stem, filler)),
        generic=frozenset(map(stem, general["generic"].split())),
        joints=frozenset(general["joints"].split()),
        synonyms=synonyms,
        everyday=everyday,
        spelled=frozenset([*everyday, *verbs, *filler, *(word for phrase in listed for word in phrase)]),
    )


def abbreviates(short: str, word: str) -> bool:
    """Whether `short` is the start of a longer word, as "acq" is, or its consonants, as "pmt" are."""
    if len(short) < 3 or len(word) < len(short) + 2 or short[0] != word[0]:
        return False
    letters = iter(word)
    return word.startswith(short) or (not {*short[1:]} & {*"aeiou"} and all(letter in letters for letter in short))


@cache
def trait_words(trait: str) -> tuple[frozenset[str], tuple[str, ...]]:
    """The words and the endings that have a trait."""
    words = word_file("english")["traits"][trait].split()
    return frozenset(words), tuple(word[1:] for word in words if word.startswith("-"))


@lru_cache(maxsize=4096)
def segmented(word: str) -> Phrase:
    """The words in a name that is run together: "hasguarantor", "yearsatcurrenthome". One of them may be unknown."""
    if not 7 <= len(word) <= LONGEST_NAME or not word.isalpha() or _is_word(word):
        return (word,)
    options = [_known_words(word)]
    for length in range(4, len(word) - 2):
        # Beside an unknown word, only a long word or a "has" is unlikely to be there by chance.
        head, tail = _known_words(word[:-length]), _known_words(word[length:])
        if head and (len(head[-1]) > 4 or (len(head[-1]) > 2 and head[-1] in english().joints)):
            options.append((*head, word[-length:]))
        if tail and len(tail[0]) > 4:
            options.append((word[:length], *tail))
    return min(filter(None, options), key=_doubt, default=(word,))


def _doubt(parts: Phrase) -> tuple[int, int]:
    return sum(len(part) for part in parts if not _is_word(part)), len(parts)


def _is_word(word: str) -> bool:
    general = english()
    return (
        word in general.joints
        or (len(word) > 2 and (word in general.spelled or word.removesuffix("s") in general.spelled))
        or (len(word) > 5 and stem(word) in general.stemmed)
    )


@lru_cache(maxsize=4096)
def _known_words(text: str) -> Phrase | None:
    if _is_word(text):
        return (text,)
    splits = [
        (text[:at], *rest)
        for at in range(2, len(text) - 1)
        if _is_word(text[:at]) and (rest := _known_words(text[at:]))
    ]
    return min(splits, key=len, default=None)

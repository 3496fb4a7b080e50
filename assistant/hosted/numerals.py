"""The figures in a text, in digits or in words."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from assistant.figures import figures_in
from assistant.hosted.words import listed_words, words
from churn_engine.errors import UserError

WORD = re.compile(
    r"\[NUMBER_[A-Z_]+\]|(?:(?<![\w%\]])[-−+](?=\d)|(?<!\S)\.(?=\d))?[^\W_]+(?:(?<=\d)[.,]\d[^\W_]*)*"
    r"(?: ?%| (?:per ?cent|thousand|million|billion|trillion)\b)?",
    re.IGNORECASE,
)
RATIOS = {
    "half": 2,
    "halve": 2,
    "double": 2,
    "twice": 2,
    "third": 3,
    "triple": 3,
    "quarter": 4,
    "fifth": 5,
    "tenth": 10,
}
NEAR = 4  # words on each side
STEM = 4  # letters, so that "German" is "Germany"


@dataclass(frozen=True)
class Numeral:
    """`text` is as written. `key` is in lower case, and has a token's value, as have the words on either side."""

    text: str
    start: int
    key: str
    preceding: Sequence[str]
    following: Sequence[str]

    @property
    def before(self) -> str:
        return self.preceding[-1]

    @property
    def after(self) -> str:
        return self.following[0]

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

    @property
    def has_unit(self) -> bool:
        return self.key.endswith("%") or self.after in words("people") | words("units")

    def equals(self, other: "Numeral") -> bool:
        return self.key == other.key or math.isclose(self.value, other.value)

    def repeats(self, source: "Numeral") -> bool:
        """A small number must keep its unit, or else a word that stood near it."""
        if not self.is_small:
            return self.key in (source.key, source.key.lstrip("-+"))
        if self.value != source.value and self.key != source.key:
            return False
        if self.has_unit:
            return _unit(self.after) in map(_unit, source.following[:2])
        return (
            self.before == source.before != "" or self.after == source.after != "" or bool(self._topic & source._topic)
        )

    @property
    def _topic(self) -> set[str]:
        near = {*self.preceding, *self.following} - words("people") - words("commonplace")
        return {word[:STEM] for word in near if len(word) >= STEM and word.isalpha()}


def _unit(word: str) -> str:
    return "client" if word in words("people") else word.removesuffix("s")


def numerals_in(text: str, restored: Callable[[str], str]) -> Iterator[Numeral]:
    found, margin = list(WORD.finditer(text)), [""] * NEAR
    keys = [*margin, *(_key(match[0], restored) for match in found), *margin]
    for at, match in enumerate(found, start=NEAR):
        if _is_figure(keys[at - 1], keys[at], keys[at + 1]):
            yield Numeral(match[0], match.start(), keys[at], keys[at - NEAR : at], keys[at + 1 : at + 1 + NEAR])


def ratios_in(text: str) -> Iterator[float]:
    """What "a quarter" can be in arithmetic: 4 or 0.25."""
    for word in re.findall(r"[a-z]+", text.casefold()):
        if times := RATIOS.get(word.removesuffix("s")):
            yield from (times, 1 / times)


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

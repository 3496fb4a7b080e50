"""The word lists in `prompts/hosted.toml` and `prompts/ordinary_words.txt`."""

import re
import tomllib
from functools import cache
from importlib.resources import files

INFLECTIONS = ("s", "es", "ed", "d", "ing", "ings", "ly", "er", "r", "ers", "est", "al")
# Few names end so.
ABSTRACT = re.compile(r"\w{3,}(tion|sion|ment|ness|ity|ities|ship|ysis|ytics|ology|tive|sive|able|ible|ical|ful|ous)s?")


@cache
def listed_words(name: str) -> list[str]:
    return str(tomllib.loads((files("prompts") / "hosted.toml").read_text(encoding="utf-8"))[name]).split()


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(listed_words(name))


@cache
def ordinary_words() -> frozenset[str]:
    return frozenset((files("prompts") / "ordinary_words.txt").read_text(encoding="utf-8").split())


def looks_ordinary(word: str) -> bool:
    """Whether it is a form of an ordinary word. Only for words that name nobody in the data, as "Manning" could."""
    stems = [word.removesuffix(ending) for ending in INFLECTIONS if len(word) - len(ending) > 3]
    forms = {form for stem in stems for form in (stem, f"{stem}e" if stem != word else stem, re.sub("i$", "y", stem))}
    return bool(forms & ordinary_words() or ABSTRACT.fullmatch(word))

"""The files in `prompts/planner`, and the stems by which a table's words are matched."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import yaml

FOLDER = files("prompts") / "planner"

_PLURAL = re.compile(r"(?<=\w\w[^su])s$|(?<=^ad)s$")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed)$|(?<=\w{4})(?:er(?:ing|ed)?|ly)$|(?<=us)(?:ed|ing)$")
_TAIL = re.compile(r"(?<=\w{3})e$|(?<=\w\w([bdglmnprt]))\1$")


@cache
def word_file(name: str) -> dict[str, Any]:
    """Every scalar is text, so that `no` and `null` stay words."""
    loaded: dict[str, Any] = yaml.load((FOLDER / f"{name}.yaml").read_text(encoding="utf-8"), Loader=yaml.CBaseLoader)
    return loaded


@cache
def word_set(name: str) -> frozenset[str]:
    return frozenset(word_file("words")[name].split())


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Levels inflections only. A full stemmer would also merge "active" with "activity"."""
    if word in word_set("unstemmed"):
        return word.removesuffix("s")
    bare = _TAIL.sub("", _ENDING.sub("", _PLURAL.sub("", word)))
    return f"{bare[:-1]}i" if bare.endswith("y") and len(bare) > 2 else "use" if bare == "us" != word else bare


@cache
def generic_keys() -> frozenset[str]:
    return frozenset(map(stem, word_set("generic")))


def heads() -> dict[str, Any]:
    found: dict[str, Any] = word_file("heads")["heads"]
    return found


def reply(name: str, **fields: object) -> str:
    text: str = word_file("replies")[name]
    return text.format(**fields)

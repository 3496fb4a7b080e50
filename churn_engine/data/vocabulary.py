"""The word lists in `prompts/data`, and column names as words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

WORD = re.compile(r"[A-Za-z]\d+|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
LONGEST_RUN_TOGETHER = 40


@cache
def lists(file: str) -> dict[str, Any]:
    """One file of word lists. Every scalar is text, so that `no` and `null` stay words."""
    text = (files("prompts") / "data" / f"{file}.yaml").read_text(encoding="utf-8")
    loaded: dict[str, Any] = yaml.load(text, Loader=yaml.CBaseLoader)
    return loaded


def fold(value: object) -> str:
    """A value with its letter case and stray spaces levelled."""
    return " ".join(str(value).split()).casefold()


def key(name: str) -> str:
    """A header with case, spaces and word separators levelled: `Client ID` and `client_id` share one."""
    return re.sub(r"[\s_.\-]", "", name).casefold() or name


@cache
def words(name: str) -> tuple[str, ...]:
    """A name in plain words: `HasCrCard` and `HASCRCARD` are both ("has", "credit", "card")."""
    short = lists("columns")["abbreviations"]
    name = unicodedata.normalize("NFC", name).replace("#", " number ").replace("'", "")
    tokens = WORD.findall(name) if name.isascii() else re.findall(r"[^\s_.\-()]+", name)
    parts = [part for token in tokens for part in _split(token.lower()) or (token.lower(),)]
    plain = " ".join(short.get(part, part) for part in parts)
    return tuple(re.sub(r"\bno of\b", "number of", plain).split())


def mentions(name: str, phrases: Iterable[str]) -> bool:
    """Whether the name holds one of the phrases, as whole words, singular or plural."""
    text = f" {' '.join(words(name))} "
    return any(f" {phrase} " in text or f" {phrase}s " in text for phrase in phrases)


def is_only(name: str, phrases: Iterable[str], fillers: Iterable[str]) -> bool:
    """Whether the name is one of the phrases with nothing but fillers and digits around it."""
    text, allowed = f" {' '.join(words(name))} ", set(fillers)
    rests = (text.replace(form, " ", 1) for p in phrases for form in (f" {p} ", f" {p}s ") if form in text)
    return any(all(word in allowed or word.isdigit() for word in rest.split()) for rest in rests)


@cache
def _split(token: str) -> tuple[str, ...] | None:
    """The fewest known words that spell a run-together token. Two-letter words need longer company."""
    known = _vocabulary()
    if token in known or (len(token) > 3 and token.removesuffix("s") in known):
        return (token,)
    if not 4 < len(token) <= LONGEST_RUN_TOGETHER:
        return None
    heads = (token[:end] for end in range(len(token) - 2, 1, -1) if _split(token[:end]) == (token[:end],))
    splits = [(head, *rest) for head in heads if (rest := _split(token[len(head) :]))]
    return min(splits, key=len, default=None)


@cache
def _vocabulary() -> frozenset[str]:
    phrases = [*_leaves(lists("columns")), *_leaves(lists("roles")), *lists("columns")["abbreviations"]]
    return frozenset(word for phrase in phrases for word in phrase.split() if len(word) > 1)


def _leaves(tree: Any) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
        return
    for branch in tree.values() if isinstance(tree, dict) else tree:
        yield from _leaves(branch)

"""The word lists in `prompts/data`, and column names as words to look up in them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

WORD = re.compile(r"[A-Za-z]\d+|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
CURRENCY_SIGN = re.compile(r"[$£¥₠-₿฿](?!['’]?000|[kKmM]\b)")  # in `£000` it is part of a scale, which must not be lost
LONGEST_RUN_TOGETHER = 40
LONGEST_PHRASE = 3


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


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def own_words(name: str) -> tuple[str, ...]:
    """A name in plain words: `HasCrCard` and `HASCRCARD` are both ("has", "credit", "card")."""
    return _expanded(_tokens(name))


@cache
def words(name: str) -> tuple[str, ...]:
    """A name as the words that the lists are written in: its own, in English where the glossary can tell."""
    tokens, english = _tokens(name), []
    while tokens:
        phrases = {size: unaccented(" ".join(tokens[:size])) for size in range(LONGEST_PHRASE, 0, -1)}
        size = next((size for size, phrase in phrases.items() if phrase in _glossary()), 1)
        english += _glossary().get(phrases[size], phrases[size]).split()
        del tokens[:size]
    return _expanded(english)


def _tokens(name: str) -> list[str]:
    name = re.sub(r"#|(?i:\bn\.?[°º])", " number ", unicodedata.normalize("NFC", name))
    name = re.sub(r"(?i:\b[dl])?['’]", "", CURRENCY_SIGN.sub(" ", name))  # as in client's and d'ouverture
    return [token.lower() for token in (WORD.findall(name) if name.isascii() else re.findall(r"[^\s_.\-()?$]+", name))]


def _expanded(tokens: list[str]) -> tuple[str, ...]:
    short = lists("columns")["abbreviations"]
    parts = [part for token in tokens for part in (token not in _glossary() and _split(token)) or (token,)]
    plain = " ".join(short.get(part) or _with_vowels(part) for part in parts)
    return tuple(re.sub(r"\bno of\b", "number of", plain).split())


@cache
def _with_vowels(token: str) -> str:
    """Warehouses shorten words by dropping their vowels and more: `BRTH`, `GNDR`, `PSTG`."""
    if not re.fullmatch("[b-df-hj-np-tv-xz]{4,}", token) or token in _vocabulary():
        return token
    spelled = re.compile("[a-z]*".join(token) + "e?")
    known = {word for phrase in (*_vocabulary(), *_leaves(lists("extract"))) for word in phrase.split()}
    return min(sorted(filter(spelled.fullmatch, known)), key=len, default=token)


@cache
def _glossary() -> dict[str, str]:
    return {phrase: english for english, phrases in lists("glossary").items() for phrase in phrases}


def table_named(name: str, *, exactly: bool) -> str | None:
    """The table that a file's or a sheet's name stands for. A date may follow, as in `Transactions_2026-03`."""
    around = [] if exactly else [*lists("roles")["table_fillers"], *lists("values")["months"]]
    return next((table for table, names in lists("roles")["tables"].items() if is_only(name, names, around)), None)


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

"""The plan language, one symbol at a time."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from assistant.planner.mentions import Mention
from assistant.planner.words import FOLDER

Symbol = str | Mention
# A rule's name, then its children: keywords, mentions and further nodes.
Node = tuple[Any, ...]
END = "$END"


@cache
def _parser() -> Lark:
    text = (FOLDER / "plan.lark").read_text(encoding="utf-8")
    return Lark(text, start="plan", parser="lalr", lexer="basic", keep_all_tokens=True, maybe_placeholders=False)


@cache
def _terminals() -> dict[str, str]:
    return {END: END} | dict(sorted((terminal.pattern.value, terminal.name) for terminal in _parser().terminals))


def keywords() -> list[str]:
    return list(_terminals())


def started() -> InteractiveParser:
    return _parser().parse_interactive("")


def after(state: InteractiveParser, symbol: Symbol) -> InteractiveParser | None:
    """The state once the symbol is read, if it may come next. The states serve only to tell that."""
    following: InteractiveParser = state.copy(deepcopy_values=False)
    following.parser_state.value_stack = [Tree("", []) for _ in state.parser_state.value_stack]
    try:
        following.feed_token(_token(symbol))
    except UnexpectedToken:
        return None
    return following


def parse(symbols: Iterable[Symbol]) -> Node:
    """Raises `lark.UnexpectedToken`, or `KeyError` for a word that is no keyword."""
    state = started()
    for symbol in symbols:
        state.feed_token(_token(symbol))
    node: Node = _plain(state.feed_token(_token(END)))
    return node


def symbols_of(node: Node) -> list[Symbol]:
    return [symbol for child in node[1:] for symbol in (symbols_of(child) if isinstance(child, tuple) else [child])]


def _token(symbol: Symbol) -> Token:
    return Token(symbol.kind if isinstance(symbol, Mention) else _terminals()[symbol], symbol)


def _plain(tree: Tree[Token] | Token) -> Any:
    return (str(tree.data), *map(_plain, tree.children)) if isinstance(tree, Tree) else tree.value

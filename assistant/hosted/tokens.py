"""Identifying values as tokens, and back. Nothing from the data reaches a language model but through `Mask`."""

import unicodedata
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import Any

from assistant.hosted.directory import LONGEST_NAME, Directory, Kind, key_words, kind_of, known_in
from assistant.hosted.spans import TOKEN, identifying_spans
from churn_engine.errors import UserError
from churn_engine.schema import Column
from tools.access.caller import OPERATOR
from tools.evidence import Evidence, ToolCall
from tools.view import View

# Arguments and headings that identify someone, whatever the table's own columns are.
NAMED: dict[str, Kind] = {"client_id": "CLIENT", "client_ids": "CLIENT", "client": "CLIENT", "user": "NAME"}
# Columns of results that hold, or may repeat, what a client said or wrote. No rule finds all that identifies there.
QUOTED: dict[str, Kind] = {"quote": "VALUE", "text shown": "VALUE"}


class Tokens:
    """Tokens are handed out in order and have no digit, so one says nothing of its value. `mark` tells sets apart."""

    def __init__(self, mark: str = "") -> None:
        self._mark = mark
        self._tokens: dict[tuple[Kind, str], str] = {}
        self._values: dict[str, str] = {}

    def token(self, kind: Kind, value: str) -> str:
        if (kind, value) not in self._tokens:
            token = f"[{kind}_{self._mark}{_letters(len(self._tokens))}]"
            self._tokens[kind, value], self._values[token] = token, value
        return self._tokens[kind, value]

    def restored(self, given: Any) -> Any:
        """A text, or a call's arguments, with the values put back."""
        match given:
            case str():
                return TOKEN.sub(lambda match: self._value(match[0]), given)
            case list():
                return [self.restored(item) for item in given]
            case dict():
                return {name: self.restored(item) for name, item in given.items()}
        return given

    def _value(self, token: str) -> str:
        if token not in self._values:
            # Unnamed, since it would be masked on its way back to the model, and so read as another token.
            raise UserError("A token stands for nothing. Use only the tokens that you were given in this session.")
        return self._values[token]


def _letters(number: int) -> str:
    return (_letters(number // 26 - 1) if number >= 26 else "") + ascii_uppercase[number % 26]


class Mask:
    """Replaces what identifies anyone in a view. `about` are calls or evidence that a text speaks of."""

    def __init__(self, view: View, tokens: Tokens) -> None:
        self.tokens = tokens
        self._known = known_in(view)
        users = {view.caller.user, view.caller.book, *view.users()} - {OPERATOR.user}
        self._users = Directory(("NAME", user) for user in sorted(filter(None, users)))
        self._managers = [str(name) for column in view.catalog.with_role("manager") for name in column.values]
        headings = [(name.casefold(), column) for column in view.catalog for name in (column.name, column.title)]
        self._free_text = {name for name, column in headings if column.kind in ("text", "category")}
        self._kinds = NAMED | QUOTED | {name: kind for name, column in headings if (kind := kind_of(column))}

    def text(self, text: str, about: Sequence[ToolCall] = ()) -> str:
        return self._text(text, self._directory(about))

    def value(self, column: Column, value: str) -> str:
        return self.tokens.token("VALUE", value) if self._is_free_text(column.name, value) else self.text(value)

    def arguments(self, call: ToolCall) -> Any:
        return self._each(call.arguments, None, self._directory([call]))

    def evidence(self, item: Evidence, rows: Sequence[int]) -> Evidence:
        """With these rows only."""
        certain = self._directory([item])
        texts = {name: getattr(item, name) for name in ("title", "understood", "summary", "notes", "columns")}
        masked = self._each(texts, None, certain)
        masked["rows"] = [
            [self._each(cell, kind, certain) for kind, cell in self._cells(item, item.rows[row])] for row in rows
        ]
        masked["labels"] = {
            key: {raw: self._text(labels[raw], certain) for row in masked["rows"] if (raw := str(row[at])) in labels}
            for at, key in enumerate(item.stable_keys)
            if (labels := item.labels.get(key))
        }
        masked["column_keys"] = item.stable_keys
        return item.model_copy(update={**masked, "arguments": self.arguments(item), "chart": None})

    def _text(self, text: str, certain: Directory) -> str:
        text = unicodedata.normalize("NFC", text)
        parts, done = [], 0
        for start, end, kind in identifying_spans(text, self._known, [certain, self._users]):
            parts += [text[done:start], self.tokens.token(kind, self._meant(text[start:end]))]
            done = end
        return "".join([*parts, text[done:]])

    def _meant(self, text: str) -> str:
        """The value in the data's spelling. A manager is often called by one name, which no filter would match."""
        value = self._known.directory.spelling(text)
        managers = [name for name in self._managers if value.isalpha() and key_words(value)[0] in key_words(name)]
        return managers[0] if len(managers) == 1 and not self._known.directory.holds(value) else value

    def _each(self, given: Any, kind: Kind | None, certain: Directory) -> Any:
        if isinstance(given, dict):
            return {name: self._each(item, self._kind_in(given, name), certain) for name, item in given.items()}
        if isinstance(given, list):
            return [self._each(item, kind, certain) for item in given]
        if kind and given is not None:
            return self.tokens.token(kind, self._known.directory.spelling(str(given)))
        return self._text(given, certain) if isinstance(given, str) else given

    def _kind_in(self, arguments: dict[str, Any], name: str) -> Kind | None:
        if name in ("values", "value"):
            return self._kinds.get(str(arguments.get("column")).casefold())
        return NAMED.get(name)

    def _cells(self, item: Evidence, row: list[Any]) -> Iterator[tuple[Kind | None, Any]]:
        for key, heading, cell in zip(item.stable_keys, item.columns, row, strict=True):
            kind = self._kinds.get(key.casefold()) or self._kinds.get(heading.casefold())
            yield kind or ("VALUE" if self._is_free_text(key, cell) else None), cell

    def _is_free_text(self, column: str, cell: Any) -> bool:
        """A sentence in one of the table's own columns, such as a complaint or a manager's note."""
        return column.casefold() in self._free_text and isinstance(cell, str) and len(cell.split()) > LONGEST_NAME

    def _directory(self, about: Sequence[ToolCall]) -> Directory:
        found = [pair for call in about for pair in self._named(call.arguments, None)]
        for item in about:
            if isinstance(item, Evidence):
                found += [pair for row in item.rows for pair in self._cells(item, row)]
        return Directory((kind, str(value)) for kind, value in found if kind and value is not None)

    def _named(self, given: Any, kind: Kind | None) -> Iterator[tuple[Kind | None, Any]]:
        if isinstance(given, dict):
            for name, item in given.items():
                yield from self._named(item, self._kind_in(given, name))
        elif isinstance(given, list):
            for item in given:
                yield from self._named(item, kind)
        else:
            yield kind, given

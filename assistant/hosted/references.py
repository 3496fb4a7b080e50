"""What a reference in a model's prose points at, and whose figure that is."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from assistant.hosted.briefing import Table
from assistant.hosted.words import words

REFERENCE = re.compile(r"\{\s*(?P<table>T\d{1,4})(?:\.(?P<row>\d{1,4})\.(?P<column>[^{}\n]+?))?\s*\}")
CLIENT = re.compile(r"\[CLIENT_[A-Z_]+\]")


class Ungrounded(Exception):
    """Why a reply cannot be shown, and the remedy. It goes to the model, so it holds only text that was sent."""


@dataclass(frozen=True)
class Cell:
    """Every text here is as it was sent, but for `raw` and `value`."""

    table: Table
    row: int
    column: int

    @property
    def raw(self) -> Any:
        return self.table.real.rows[self.row][self.column]

    @property
    def value(self) -> str:
        real = self.table.real
        return real.model_copy(update={"rows": [real.rows[self.row]]}).shown_rows()[0][self.column]

    @property
    def heading(self) -> str:
        return self.table.sent.columns[self.column]

    @cached_property
    def cells(self) -> list[str]:
        return self.table.sent.shown_rows()[self.row]

    @cached_property
    def client(self) -> str | None:
        """The one client of the row, or else of the whole table."""
        sent = self.table.sent
        in_row = [cell for cell in self.cells if CLIENT.fullmatch(cell)]
        found = {*(in_row[:1] or CLIENT.findall(sent.arguments.get("client_id") or sent.title))}
        return found.pop() if len(found) == 1 else None

    @property
    def keys(self) -> dict[str, str]:
        """What tells this row from the others, but for its client: as prose would name it, and as a label does."""
        found = {}
        for at in key_columns(self.table):
            cell = self.cells[at]
            if cell != self.client:
                is_clear = re.search(r"[^\W\d]", cell) and cell.casefold() not in words("common_values")
                found[bare(cell)] = cell if is_clear else f"{self.table.sent.columns[at]} {cell}"
        return found


def key_columns(table: Table) -> list[int]:
    real = table.real
    if not real.rows or (len(real.rows) == 1 and not isinstance(real.rows[0][0], str) and not groups(table)):
        return []
    series = [real.columns.index(real.chart.series)] if real.chart and real.chart.series else []
    leading = 2 if real.columns[0] == "rank" else max(groups(table), 1)
    return sorted({*range(min(leading, len(real.columns))), *series})


def groups(table: Table) -> int:
    return len(table.real.arguments.get("group_by", ()))


def bare(label: str) -> str:
    """A label such as "age (41)" as prose names it."""
    return re.sub(r"(?<=\S) \([^()]*\)$", "", label)


def pointed_at(reference: re.Match[str], tables: dict[str, Table]) -> Table | Cell:
    table = tables.get(reference["table"])
    if table is None:
        raise Ungrounded(f"{reference[0]} names no table of this turn. Call a tool for it.")
    if reference["row"] is None:
        if not table.real.summary:
            raise Ungrounded(f"{reference['table']} has no summary. Refer to its cells.")
        return table
    row, headings = int(reference["row"]) - 1, table.sent.columns
    if not 0 <= row < len(table.sent.rows):
        raise Ungrounded(f"{reference[0]} names a row that you were not given.")
    if reference["column"] not in headings:
        raise Ungrounded(f"{reference[0]} names no column of its table. The columns are: {', '.join(headings)}.")
    return Cell(table, row, headings.index(reference["column"]))

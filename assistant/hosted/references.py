"""What a reference in a model's prose points at."""

import re
from dataclasses import dataclass
from typing import Any

from assistant.hosted.results import Table
from tools.access.turns import Piece

REFERENCE = re.compile(r"\{\s*(?P<table>T\d{1,4})(?:\.(?P<row>\d{1,4})\.(?P<column>[^{}\n]+?))?\s*\}")


class Ungrounded(Exception):
    """Each reason why a reply cannot be shown, with its remedy. They go to the model, so hold only what was sent."""


@dataclass(frozen=True)
class CellReference:
    """`row` and `column` count from 0, in the real table."""

    table: Table
    row: int
    column: int

    @property
    def raw(self) -> Any:
        return self.table.real.rows[self.row][self.column]

    @property
    def as_sent(self) -> Any:
        return self.table.sent.rows[self.table.places.index(self.row)][self.column]

    @property
    def shown(self) -> str:
        return self.table.rows[self.row + 1][self.column]

    @property
    def is_number(self) -> bool:
        return type(self.as_sent) in (int, float)

    @property
    def is_passage(self) -> bool:
        real = self.table.real
        return real.tool == "search_documents" and real.columns[self.column] in ("citation", "passage")

    def piece(self, text: str | None = None) -> Piece:
        """The cell's value, or a text that was copied from it, with the row and the column that it stands in."""
        real = self.table.real
        (cells,) = real.model_copy(update={"rows": [real.rows[self.row]]}).formatted_rows()
        names = [
            cells[at] if _is_clear(cells[at]) else f"{real.columns[at]} {cells[at]}" for at in key_columns(self.table)
        ]
        is_label = self.column in key_columns(self.table)
        if not is_label:
            names.append(real.columns[self.column])
        return Piece(
            text=cells[self.column] if text is None else text,
            source=", ".join(names).replace("_", " "),
            scope=real.understood.rstrip(".") or real.title,
            evidence_id=real.evidence_id,
            cell=None if is_label else (self.row, self.column),
        )


def _is_clear(label: str) -> bool:
    return any(map(str.isalpha, label)) and label not in ("Yes", "No", "Blank")


def key_columns(table: Table) -> range:
    """The leading columns, which tell a row from the others."""
    real, groups = table.real, len(table.real.arguments.get("group_by", ()))
    if not real.rows or (len(real.rows) == 1 and not isinstance(real.rows[0][0], str) and not groups):
        return range(0)
    is_pair = real.columns[0] == "rank" or bool(real.chart and real.chart.series)
    return range(min(max(groups, 2 if is_pair else 1), len(real.columns)))


def pointed_at(reference: re.Match[str], tables: dict[str, Table]) -> Table | CellReference:
    table = tables.get(reference["table"])
    if table is None:
        raise Ungrounded(f"{reference[0]} names no table of this turn. Call a tool for it.")
    if reference["row"] is None:
        if not table.real.summary:
            raise Ungrounded(f"{reference['table']} has no summary. Refer to its cells.")
        return table
    if int(reference["row"]) not in table.rows:
        raise Ungrounded(f"{reference[0]} names a row that you were not given.")
    headings, wanted = table.sent.columns, reference["column"]
    found = [at for at, heading in enumerate(headings) if _plain(heading) == _plain(wanted)]
    if not found:
        raise Ungrounded(f"{reference[0]} names no column of its table. The columns are: {', '.join(headings)}.")
    return CellReference(table, int(reference["row"]) - 1, headings.index(wanted) if wanted in headings else found[0])


def _plain(heading: str) -> str:
    return re.sub(r"[\s_*`]+", " ", heading).strip().casefold()


def filled(target: Table | CellReference) -> Piece:
    if isinstance(target, Table):
        return Piece(text=target.real.summary, evidence_id=target.real.evidence_id)
    if not target.is_passage:
        return target.piece()
    real = target.table.real
    row = dict(zip(real.columns, real.rows[target.row], strict=True))
    source = f"[{', '.join(filter(None, [row['document'], row['section']]))}]"
    return Piece(text=f"“{row['passage']}” {source}" if real.columns[target.column] == "passage" else source)

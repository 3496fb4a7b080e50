"""A table as its source holds it, before its values are understood."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from churn_engine.data.report import TableReport, examples
from churn_engine.data.vocabulary import key
from churn_engine.errors import UserError
from churn_engine.schema import Unit
from churn_engine.settings import ColumnSettings, TableSettings

BINARY = "(binary data)"  # stands for a cell of bytes


@dataclass(frozen=True)
class Addition:
    """A column that we made, with what we know about it. The owner's settings overrule that."""

    values: pd.Series
    entry: ColumnSettings = field(default_factory=ColumnSettings)
    reason: str = ""


Added = dict[str, Addition]


def added(values: np.ndarray, reason: str, title: str, **entry: Any) -> Addition:
    """An input that is known in its row's month, and so cannot give the label away."""
    return Addition(
        pd.Series(values), ColumnSettings(**{"role": "input", "kind": "number", "title": title} | entry), reason
    )


@dataclass
class Sheet:
    """`cells` are text (categorical where it repeats), or typed where the source has types.

    Their index counts the source's rows from 0.
    """

    cells: pd.DataFrame
    spec: TableSettings
    report: TableReport
    folder: Path | None = None
    delimiter: str | None = None
    tab: str | None = None  # in a workbook
    titles: list[str] = field(default_factory=list)  # the lines above the header
    other_tabs: list[str] = field(default_factory=list)
    descriptions: dict[str, str] = field(default_factory=dict)  # by header, from a dictionary sheet
    units: dict[str, Unit] = field(default_factory=dict)  # by header, where the cells carry a currency or percent sign
    currencies: dict[str, str] = field(default_factory=dict)  # by header, where the cells carry one alone
    decimal_marks: set[str] = field(default_factory=set)  # those that its numbers have shown
    day_first: set[bool] = field(default_factory=set)  # the orders that its dates have shown
    given: dict[str, tuple[ColumnSettings, str]] = field(default_factory=dict)  # by header, an `Addition`'s facts
    listed: pd.Series | None = None  # of derived months: the extract's clients, also those who have no month

    @property
    def label(self) -> str:
        return f"The sheet {self.tab!r} of {self.report.source}" if self.other_tabs else self.report.source

    def add(self, columns: Added) -> None:
        self.cells = self.cells.assign(**{header: column.values for header, column in columns.items()})
        self.given |= {header: (column.entry, column.reason) for header, column in columns.items()}

    @property
    def section(self) -> str:
        return f"[tables.{self.report.name}] in workspace.toml"

    @property
    def text_columns(self) -> list[pd.Series]:
        """The distinct cells of each column of text."""
        return [cells.drop_duplicates() for _, cells in self.cells.items() if is_text(cells)]

    def find(self, *names: str) -> str | None:
        """The header for the first of these names that is there, whatever its case and spacing."""
        headers = {key(header): header for header in sorted(self.cells)}
        found = (name if name in self.cells else headers.get(key(name)) for name in names)
        return next(filter(None, found), None)

    def require(self, name: str, remedy: str) -> str:
        if header := self.find(name):
            return header
        raise self.error(f"there is no column {name!r} among {examples(self.cells, 30)}", remedy)

    def set_aside(self, rows: pd.Series, reason: str) -> None:
        if rows.any():
            self.report.put_aside(reason, int(rows.sum()))
            self.cells = self.cells.drop(rows.index[rows])

    def release(self) -> None:
        """Let the cells go, since text takes more memory than the table made from it. The headers stay."""
        self.cells = pd.DataFrame(columns=self.cells.columns)
        release_memory()

    def error(self, cause: str, remedy: str) -> UserError:
        return UserError(f"{self.report.source}: {cause}. {remedy}.")


def is_text(cells: pd.Series) -> bool:
    return bool(cells.dtype.kind == "O")


def release_memory() -> None:
    """Arrow keeps what it has freed for itself, where NumPy cannot use it, and so does the system's allocator."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()

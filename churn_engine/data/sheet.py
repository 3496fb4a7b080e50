"""A table as its source holds it, before its values are understood."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from churn_engine.data.report import TableReport, examples
from churn_engine.data.settings import TableSettings
from churn_engine.data.vocabulary import key
from churn_engine.errors import UserError
from churn_engine.schema import Unit


@dataclass
class Sheet:
    """`cells` are text, or typed where the source has types. Their index counts the source's rows from 0."""

    cells: pd.DataFrame
    spec: TableSettings
    report: TableReport
    folder: Path | None = None
    delimiter: str | None = None
    units: dict[str, Unit] = field(default_factory=dict)  # by header, where the cells carry a currency or percent sign

    @property
    def section(self) -> str:
        return f"[tables.{self.report.name}] in workspace.toml"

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

    def error(self, cause: str, remedy: str) -> UserError:
        return UserError(f"{self.report.source}: {cause}. {remedy}.")

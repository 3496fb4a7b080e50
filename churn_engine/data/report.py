"""What reading found and decided, for the owner to check."""

import datetime
import json
import logging
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from churn_engine.schema import Column
from churn_engine.settings import PayeeRole
from churn_engine.wording import escaped, markdown_table

DUPLICATE = "exact duplicate"


class Payee(BaseModel):
    name: str
    role: PayeeRole
    why: str
    clients: int
    transfers: int
    amount: float


class Leaving(BaseModel):
    """How who left was derived from an extract."""

    definition: str
    first_month: datetime.date
    counts: dict[str, int]
    months: dict[str, tuple[int, int]]  # clients, and the leavers among them

    def markdown(self) -> str:
        counts = markdown_table(["Clients", "Count"], [[name, f"{n:,}"] for name, n in self.counts.items()])
        rows = [[month, f"{clients:,}", f"{left:,}"] for month, (clients, left) in self.months.items()]
        months = markdown_table(["Month", "Clients", "Left"], rows)
        return "\n\n".join(["## Who left", escaped(self.definition), counts, months])


class TableReport(BaseModel):
    name: str
    source: str
    rows_read: int = 0
    rows_kept: int = 0
    set_aside: dict[str, int] = {}  # rows, by reason
    duplicates: int = 0  # rows that repeat another in every column, whether kept or not
    blanks: dict[str, int] = {}
    totals: dict[str, float] = {}
    warnings: list[str] = []
    payees: list[Payee] = []

    def put_aside(self, reason: str, rows: int) -> None:
        if rows:
            self.set_aside[reason] = self.set_aside.get(reason, 0) + rows

    def add(self, other: "TableReport") -> None:
        """Counts in another file of the same table."""
        self.rows_read += other.rows_read
        self.warnings += [warning for warning in other.warnings if warning not in self.warnings]
        for reason, rows in other.set_aside.items():
            self.put_aside(reason, rows)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            logging.getLogger(__name__).warning("%s: %s", self.name, message)
            self.warnings.append(message)


class DataReport(BaseModel):
    tables: list[TableReport]
    columns: list[Column]
    reasons: dict[str, str] = {}  # why each column has its role
    constant: list[str] = []
    leaking: list[str] = []
    unseen: dict[str, list[str]] = {}  # categories that the run has not met
    unread_files: list[str] = []
    why_unread: dict[str, str] = {}
    leaving: Leaving | None = None

    def table(self, name: str) -> TableReport:
        return next(table for table in self.tables if table.name == name)

    def markdown(self) -> str:
        tables = self.tables
        sections = [
            _section(
                "Tables",
                ["Table", "Source", "Rows read", "Kept", "Duplicates"],
                [[t.name, t.source, f"{t.rows_read:,}", f"{t.rows_kept:,}", f"{t.duplicates:,}"] for t in tables],
            ),
            self.leaving.markdown() if self.leaving else "",
            self._payees(),
            _section("Columns", ["Column", "Read as", "Role", "Domain", "Why"], self._decisions()),
            _section(
                "Rows set aside",
                ["Table", "Reason", "Rows"],
                [[t.name, reason, f"{rows:,}"] for t in tables for reason, rows in t.set_aside.items()],
            ),
            _section(
                "Blanks",
                ["Table", "Column", "Blank cells"],
                [[t.name, column, f"{cells:,}"] for t in tables for column, cells in t.blanks.items()],
            ),
            _section(
                "Totals to reconcile",
                ["Table", "Figure", "Total"],
                [[t.name, name, f"{v:,.2f}".removesuffix(".00")] for t in tables for name, v in t.totals.items()],
            ),
            self._warnings(),
        ]
        return "\n\n".join(["# Data report", *filter(None, sections)]) + "\n"

    def _payees(self) -> str:
        rows = [
            [p.name, p.role, p.why, f"{p.clients:,}", f"{p.transfers:,}", f"{p.amount:,.0f}"]
            for table in self.tables
            for p in table.payees
        ]
        found = _section("Payees", ["Payee", "Taken for", "Why", "Clients", "Transfers", "Amount"], rows)
        return found and f"{found}\n\nCorrect them under [tables.transactions.payees] in workspace.toml."

    def _decisions(self) -> list[list[str]]:
        return [
            [column.name, column.kind, column.role, column.domain or "", self.reasons[column.name]]
            for column in self.columns
            if column.name in self.reasons
        ]

    def _warnings(self) -> str:
        lines = [f"{table.name}: {warning}" for table in self.tables for warning in table.warnings]
        lines += [
            f"{name} was not read: {self.why_unread.get(name, 'no table goes by that name')}. To read it, set file "
            "(and sheet) under [tables.NAME]."
            for name in self.unread_files
        ]
        return "## To check\n\n" + "\n".join(f"- {escaped(line)}" for line in lines) if lines else ""


def examples(values: Iterable[object], limit: int = 3) -> str:
    """A few distinct values for a one-line message, the same whatever their order."""
    distinct = sorted({str(value) for value in values})
    return ", ".join(repr(value[:40]) for value in distinct[:limit]) + (", ..." if len(distinct) > limit else "")


def quoted(name: str) -> str:
    """A name as it is written in the settings."""
    return json.dumps(name, ensure_ascii=False)


def _section(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return f"## {title}\n\n{markdown_table(header, rows)}" if rows else ""

"""Bringing each client's rows together, and reading them part by part as the sample was read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd

from churn_engine.data.bank import Bank
from churn_engine.data.load import Loaded, assemble
from churn_engine.data.report import DataReport, TableReport
from churn_engine.data.tables.new_clients import conform_clients
from churn_engine.errors import UserError
from churn_engine.partitions import client_tables, frontier, joined
from churn_engine.settings import Settings
from churn_engine.spark.sampling import Rows, packed, sheets_of
from churn_engine.spark.sources import Piece
from churn_engine.wording import counted
from churn_engine.workspace.parts import write_part
from churn_engine.workspace.run import part_numbers
from churn_engine.workspace.writing import input_tables, row_hashes

LISTED_WARNINGS = 20


@dataclass(frozen=True)
class PartRead:
    reports: list[TableReport]
    clients: int
    frontier: Bank
    sample_hashes: dict[str, int]


@dataclass(frozen=True)
class Reader:
    """What the sample decided. `empty` is its bank without a client."""

    folder: Path
    starts: list[str]
    settings: Settings
    empty: Bank
    sampled_ids: pd.Series
    known: dict[str, list[str]]  # the spellings in the clients table, by column
    spellings: dict[str, list[str]]  # and in the others

    @classmethod
    def of(cls, sample: Loaded, folder: Path, starts: list[str]) -> Self:
        bank = sample.bank
        known = {c.name: _distinct([bank.clients], c.name) for c in bank.columns if c.kind in ("category", "flag")}
        others = [table for table in bank.tables.values() if table is not bank.clients]
        spellings = {name: _distinct(others, name) for name in ("institution", "kind", "product")}
        ids = bank.clients["client_id"].drop_duplicates()
        return cls(folder, starts, sample.settings, bank.only([]), ids, known, spellings)

    def route(self, piece: Piece) -> Iterator[tuple[int, Rows]]:
        source, fragment = piece
        table = source.read(fragment)
        ids = source.client_ids(table)
        for number, rows in ids.groupby(part_numbers(ids, self.starts)).indices.items():
            yield int(number), (source, packed(table.take(rows)))

    def store(self, part: tuple[int, Iterable[Rows]]) -> PartRead:
        """Writes a part's tables, typed and checked, into the run."""
        number, sheets = part[0], sheets_of(part[1])
        clients = conform_clients(sheets["clients"], self.settings.columns, self.empty.columns, self.known)
        expected = {name: list(table) for name, table in self.empty.tables.items()}
        loaded = assemble(sheets, clients, self.settings, [], None, expected, self.spellings)
        if unsampled := loaded.bank.tables.keys() - expected.keys():
            raise UserError(
                f"No sampled client has a row in {min(unsampled)}. Raise --sample, or leave that table out."
            )
        bank = replace(self.empty, through=None, **loaded.bank.tables)
        write_part(self.folder, number, input_tables(client_tables(bank)))
        count = bank.clients["client_id"].nunique()
        return PartRead(loaded.report.tables, count, frontier(bank), _hashes(bank, self.sampled_ids))


def whole_frontier(sample: Bank, parts: Sequence[PartRead]) -> Bank:
    """The whole bank's frontier, once it is certain that the sample can stand for the whole."""
    for name, expected in _hashes(sample, sample.clients["client_id"]).items():
        if sum(part.sample_hashes[name] for part in parts) % 2**64 != expected:
            raise UserError(
                f"The {name} table is not written in one way throughout, so parts of it were read differently. Store "
                f"numbers and dates as such, or set decimal, date_format or outgoing under [tables.{name}]."
            )
    front = frontier(joined([part.frontier for part in parts]))
    if front.last_date and not (sample.last_date and f"{sample.last_date:%Y%m}" == f"{front.last_date:%Y%m}"):
        raise UserError(
            f"The data runs to {front.last_date:%Y-%m}, but no sampled client's does. "
            "Correct the few rows of that month, or raise --sample."
        )
    return front


def whole_report(sample: DataReport, parts: Sequence[PartRead]) -> DataReport:
    """The sample's decisions, with the counts of every part."""
    found = [report for part in parts for report in part.reports]
    tables = [_summed(table, [each for each in found if each.name == table.name]) for table in sample.tables]
    return sample.model_copy(update={"tables": tables})


def _summed(sampled: TableReport, parts: list[TableReport]) -> TableReport:
    if not parts:  # the market's figures are read whole
        return sampled
    total = TableReport(name=sampled.name, source=sampled.source)
    for field in ("rows_read", "rows_kept", "duplicates"):
        setattr(total, field, sum(getattr(report, field) for report in parts))
    for field in ("set_aside", "blanks", "totals"):
        sums: Counter[str] = Counter()
        for report in parts:
            sums.update(getattr(report, field))
        # A part's latest month need not be the bank's.
        setattr(total, field, {name: value for name, value in sums.items() if not name.endswith("latest month")})
    warnings = Counter(warning for report in parts for warning in report.warnings)
    total.warnings = [f"In the sample: {warning}" for warning in sampled.warnings if warning not in warnings]
    total.warnings += [f"In {counted(n, 'part')}: {warning}" for warning, n in warnings.most_common(LISTED_WARNINGS)]
    if len(warnings) > LISTED_WARNINGS:
        total.warnings.append(f"The parts gave {len(warnings) - LISTED_WARNINGS:,} more warnings: see Spark's logs.")
    return total


def _distinct(tables: list[pd.DataFrame], column: str) -> list[str]:
    return [value for table in tables if column in table for value in table[column].dropna().unique().tolist()]


def _hashes(bank: Bank, client_ids: pd.Series) -> dict[str, int]:
    """Numbers count by value, since a column may be whole in one part and not in another."""
    tables = client_tables(bank.only(client_ids))
    return row_hashes(
        {n: t.astype(dict.fromkeys(t.select_dtypes(["number", "bool"]), float)) for n, t in tables.items()}
    )

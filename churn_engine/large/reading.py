"""Bringing each client's rows together, and reading them part by part as the sample was read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from churn_engine.data.bank import Bank
from churn_engine.data.load import Loaded, assemble
from churn_engine.data.report import DataReport, TableReport
from churn_engine.data.tables.dating import AS_OF, Earlier
from churn_engine.data.tables.new_clients import Known, conform_clients
from churn_engine.data.tables.others import distinct
from churn_engine.errors import UserError
from churn_engine.large.sources import Piece, Rows, packed, sheets_of
from churn_engine.partitions import client_tables, rows_by_part
from churn_engine.settings import Settings, TableSettings
from churn_engine.wording import counted
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.erasure.deliveries import erased_in, without_erased
from churn_engine.workspace.erasure.erased import Erased
from churn_engine.workspace.erasure.person import Person
from churn_engine.workspace.tallies import InputTally, summed_hashes, value_hashes
from churn_engine.workspace.training import Stored

LISTED_WARNINGS = 20
LARGER_SAMPLE = "draw a larger sample (--sample on Spark, else training_rows in workspace.toml)"
DATA_NOTE = (
    "{how} Row counts, blanks and totals cover all {clients:,} clients. What each column is, and whether it "
    "leaks the outcome, was decided on a sample of {sampled:,}, drawn with seed {seed}."
)


@dataclass(frozen=True)
class PartRead:
    reports: list[TableReport]
    tally: InputTally
    sample_hashes: dict[str, int]


@dataclass(frozen=True)
class Reader:
    """What the sample decided. `empty` is its bank without a client."""

    draft: Draft
    settings: Settings
    empty: Bank
    sampled_ids: pd.Series
    known: Known  # the spellings in the clients table, by column
    spellings: dict[str, list[str]]  # and in the others
    dates: Earlier | None
    erased: Erased
    erased_people: Person

    @classmethod
    def of(cls, sample: Loaded, draft: Draft, erased: Erased) -> Self:
        bank = sample.bank
        known = {c.name: distinct([bank.clients], c.name) for c in bank.columns if c.kind in ("category", "flag")}
        others = [table for table in bank.tables.values() if table is not bank.clients]
        spellings = {name: distinct(others, name) for name in ("institution", "kind", "product")}
        ids = bank.clients["client_id"].drop_duplicates()
        dates = Earlier(bank.clients[[AS_OF]].drop_duplicates(), of_same_export=True) if AS_OF in bank.clients else None
        return cls(draft, sample.settings, bank.only([]), ids, known, spellings, dates, erased, erased_in(bank, erased))

    def route(self, piece: Piece) -> Iterator[tuple[int, Rows]]:
        source, fragment = piece
        table = source.read(fragment)
        for number, rows in rows_by_part(table, source.client_ids(table), self.draft.starts):
            yield number, (source, packed(rows))

    def store(self, part: tuple[int, Iterable[Rows]]) -> PartRead:
        """Writes a part's tables, typed and checked, into the run."""
        number, sheets = part[0], sheets_of(part[1])
        for name, sheet in sheets.items():  # with how the sample wrote its numbers and dates
            sheet.spec = self.settings.tables.get(name, TableSettings())
        clients = conform_clients(sheets["clients"], self.settings.columns, self.empty.columns, self.known, self.dates)
        expected = {name: list(table) for name, table in self.empty.tables.items()}
        loaded = assemble(sheets, clients, self.settings, [], None, expected, self.spellings)
        if unsampled := loaded.bank.tables.keys() - expected.keys():
            raise UserError(
                f"No sampled client has a row in {min(unsampled)}. Leave that table out, or {LARGER_SAMPLE}."
            )
        bank = replace(self.empty, through=None, **loaded.bank.tables)
        kept = without_erased(replace(loaded, bank=bank), self.erased, self.erased_people)
        return PartRead(kept.report.tables, self.draft.store_inputs(number, kept.bank), _hashes(bank, self.sampled_ids))

    def stored(self, parts: Sequence[PartRead], sample: Loaded, share: float, how: str) -> Stored:
        """The sample keeps its erased clients until it has been compared with the parts."""
        tally = InputTally.total([part.tally for part in parts])
        _check_sample(sample.bank, parts, tally.front.last_date)
        sample = without_erased(sample, self.erased)
        bank, report = replace(sample.bank, through=tally.front.last_date), _whole_report(sample.report, parts)
        sampled = bank.clients["client_id"].nunique()
        note = DATA_NOTE.format(how=how, sampled=sampled, clients=tally.clients, seed=sample.settings.seed)
        return Stored(self.draft, tally, replace(sample, bank=bank, report=report), share, note)


def _check_sample(sample: Bank, parts: Sequence[PartRead], last_date: pd.Timestamp | None) -> None:
    """Refuses a sample that cannot stand for the whole bank, which runs to `last_date`."""
    found = summed_hashes([part.sample_hashes for part in parts])
    for name, expected in _hashes(sample, sample.clients["client_id"]).items():
        if found[name] != expected:
            raise UserError(
                f"The {name} table is not written in one way throughout, so parts of it were read differently. Store "
                f"numbers and dates as such, or set decimal, date_format or outgoing under [tables.{name}]."
            )
    if last_date and not (sample.last_date and f"{sample.last_date:%Y%m}" == f"{last_date:%Y%m}"):
        raise UserError(
            f"The data runs to {last_date:%Y-%m}, but no sampled client's does. "
            f"Correct the few rows of that month, or {LARGER_SAMPLE}."
        )


def _whole_report(sample: DataReport, parts: Sequence[PartRead]) -> DataReport:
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
        total.warnings.append(f"The parts gave {len(warnings) - LISTED_WARNINGS:,} more warnings.")
    return total


def _hashes(bank: Bank, client_ids: pd.Series) -> dict[str, int]:
    return value_hashes(client_tables(bank.only(client_ids)))

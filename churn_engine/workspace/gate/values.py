"""A delivery's values beside the run's, month by month, on a sample of the clients."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import pandas as pd

from churn_engine.data.bank import Bank, by_value, flag_values, with_text
from churn_engine.data.mapping.id_and_month import is_row_number_name
from churn_engine.data.merge import months_of
from churn_engine.data.tables.dating import AS_OF
from churn_engine.data.tables.rows import loose_ids
from churn_engine.partitions import sampled_ids
from churn_engine.schema import Column, Kind
from churn_engine.workspace.gate.columns import (
    FEWEST_ROWS,
    MANY_ROWS,
    MOST,
    NOTABLE_SHARE,
    ColumnChange,
    agreement,
    beyond_chance,
    blanked,
    fault,
    reset_for_leavers,
    reversed_signs,
    scrambled,
    swapped,
)
from churn_engine.workspace.gate.objections import Objection
from churn_engine.workspace.run import Run

SAMPLED_CLIENTS = 5_000
UNWATCHED = ("client_id", "date", "month", "audio", "speaker")
STALE = pd.Timedelta(days=14)
LEAVING_FACTOR, MOST_LEAVING = 3, 0.5
# How well the same clients' values must agree with their earlier ones, by what the column means.
LASTING = {"age": 0.5, "region": 0.5, "balance": 0.2, "income": 0.2, "tenure": 0.2}

Fault = tuple[str, str | None]  # a column, and what is wrong with it


@dataclass(frozen=True)
class Snapshot:
    """The clients of one delivered month, and what the run knew by then. All are indexed by their loose ids."""

    delivered: pd.DataFrame
    last_known: pd.DataFrame  # a row for each client, also for those who had gone
    book: pd.DataFrame  # a fair sample of that time's clients
    is_new_month: bool

    @property
    def matched(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The known and the delivered rows of the clients who have both."""
        known, delivered = self.last_known.align(self.delivered, join="inner", axis=0)
        return known, delivered


@dataclass(frozen=True)
class Comparison:
    known: Bank
    delivered: Bank
    fair_ids: pd.Index  # the loose ids of a fair sample of the run's clients
    derived_label: str | None  # a column that the owner's files do not have

    @classmethod
    def of(cls, run: Run, delivered: Bank) -> Self:
        ids, delivered = run.client_ids(), delivered.only(_sample(delivered.clients["client_id"]))
        fair = pd.Index(loose_ids(_sample(ids))).unique()
        wanted = fair.union(pd.Index(loose_ids(delivered.clients["client_id"])).unique())
        known = run.bank(ids[wanted.get_indexer(loose_ids(ids)) >= 0])
        label = known.label.name if known.label and run.manifest.settings.extract.derived_by else None
        return cls(known, delivered, fair, label)

    def objections(self, *, with_label: bool) -> Iterator[Objection]:
        """One for each broken column, in the first month that shows it."""
        found: dict[tuple[str, str], str] = {}
        for table, month, faults in self._faults(with_label):
            place = ("" if table == "clients" else f" of {table}") + (f" in {month}" if month else "")
            for name, cause in faults:
                if cause:
                    subject = "The extract" if name == self.derived_label else f"Column {name!r}"
                    found.setdefault((table, name), f"{subject}{place} {cause}.")
        return map(Objection, found.values())

    def _faults(self, with_label: bool) -> Iterator[tuple[str, str, Iterator[Fault]]]:
        for month, snapshot in self._snapshots():
            yield "clients", month, self._input_faults(snapshot)
            if with_label:
                yield "clients", month, self._label_faults(snapshot)
                yield "clients", month, self._name_faults(snapshot)
                yield "clients", month, self._reset_faults(snapshot)
                yield "clients", month, _date_faults(snapshot)
        for name in sorted(
            (self.known.tables.keys() & self.delivered.tables.keys()) - {"clients", "campaigns", "complaints"}
        ):
            known, delivered = (self._by_month(bank.tables[name]) for bank in (self.known, self.delivered))
            for month, rows in delivered.items():
                if earlier := [other for other in known if other <= month]:
                    yield name, month, _record_faults(known[max(earlier)], rows)

    def _by_month(self, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
        if "client_id" not in table:
            return {}
        rows = with_text(table)
        rows = rows[self.fair_ids.get_indexer(loose_ids(rows["client_id"])) >= 0]
        return {str(month): part for month, part in rows.groupby(months_of(rows), observed=True)}

    def _snapshots(self) -> Iterator[tuple[str, Snapshot]]:
        known, delivered = (_by_loose_id(bank) for bank in (self.known, self.delivered))
        known_months = months_of(known).astype("str")
        for month, rows in delivered.groupby(months_of(delivered).astype("str").to_numpy()):
            if (earlier := known_months <= str(month)).any():
                last, then = known_months[earlier].max(), known[earlier]
                book = known[(known_months == last) & (self.fair_ids.get_indexer(known.index) >= 0)]
                yield str(month), Snapshot(_last_rows(rows), _last_rows(then), _last_rows(book), last != month)

    def _columns(self, *roles: str) -> Iterator[tuple[Column, Column]]:
        """Each of the run's columns in these roles, with the delivery's of that name."""
        delivered = {column.name: column for column in self.delivered.columns}
        return ((old, delivered[old.name]) for old in self.known.columns if old.role in roles and old.name in delivered)

    def _input_faults(self, snapshot: Snapshot) -> Iterator[Fault]:
        before, now = snapshot.matched
        newcomers = snapshot.delivered.drop(now.index)
        columns: list[tuple[Column, Column, Kind]] = [
            (old, new, old.kind if old.kind == new.kind else "text") for old, new in self._columns("input")
        ]
        of_known, of_newcomers = (
            {
                old.name: ColumnChange(_values(known, old, kind), _values(rows, new, kind), same)
                for old, new, kind in columns
            }
            for known, rows, same in ((before, now, True), (snapshot.book, newcomers, False))
        )
        yield from chain(swapped(of_known), swapped(of_newcomers))
        for old, _, kind in columns:
            change = of_known[old.name]
            yield old.name, fault(change, kind) if len(now) else None
            if kind != "text" and old.meaning in LASTING and self._is_lasting(old):
                yield old.name, scrambled(change, LASTING[old.meaning])
            if len(newcomers) > len(now):
                change = of_newcomers[old.name]
                is_young = old.meaning == "tenure" and kind == "number" and change.new.median() < change.old.median()
                yield old.name, blanked(change) if is_young else fault(change, kind)

    def _is_lasting(self, column: Column) -> bool:
        values = self.known.clients.dropna(subset=column.name).groupby("client_id")[column.name]
        return agreement(values.first(), values.last()) >= MOST

    def _name_faults(self, snapshot: Snapshot) -> Iterator[Fault]:
        for old, _ in self._columns("name"):
            before, now = (rows[old.name].astype("str").str.lower() for rows in snapshot.matched)
            differs = (before != now)[before.notna() & now.notna()]
            if len(differs) >= FEWEST_ROWS and differs.mean() > 0.5:
                yield old.name, f"has changed for {differs.mean():.0%} of the known ids, as if they were other people's"

    def _reset_faults(self, snapshot: Snapshot) -> Iterator[Fault]:
        """With months, leavers may hold nothing in the month of leaving, but their earlier months must stand."""
        label = self.delivered.label
        if label is None or (snapshot.is_new_month and self.delivered.has_months):
            return
        before, now = snapshot.matched
        left = flag_values(now[label.name], label) == 1
        if self.delivered.has_months:
            before, now = before[~left], now[~left]
            left = pd.Series(self.leavers.get_indexer(now.index) >= 0, now.index)
        for old, new in self._columns("input"):
            if old.kind == new.kind == "number":
                yield old.name, reset_for_leavers(before[old.name], now[new.name], left)

    @cached_property
    def leavers(self) -> pd.Index:
        """The loose ids of those whom the run or the delivery marks as left."""
        labelled = [(bank.clients, bank.label) for bank in (self.known, self.delivered) if bank.label]
        marked = [rows["client_id"][rows[label.name].isin(label.yes)] for rows, label in labelled]
        return pd.Index(loose_ids(pd.concat(marked))).unique()

    def _label_faults(self, snapshot: Snapshot) -> Iterator[Fault]:
        for old, new in self._columns("label"):
            if new.role != "label":
                continue
            before, book = (flag_values(rows[old.name], old) for rows in (snapshot.last_known, snapshot.book))
            now = flag_values(snapshot.delivered[new.name], new)
            if snapshot.is_new_month:
                yield old.name, blanked(ColumnChange(book, now, same_clients=False)) or _no_leavers(book, now)
            if not snapshot.is_new_month:
                yield old.name, _leavers_back(before.reindex(now.index), now)
            elif not _leavers_return(self.known, old):
                yield old.name, _leavers_back(book, now)
            yield old.name, _exodus(book, now)
            yield old.name, _born_leavers(book, now.drop(before.index, errors="ignore"))


def _sample(client_ids: pd.Series) -> pd.Series:
    return sampled_ids(client_ids, SAMPLED_CLIENTS / max(client_ids.nunique(), 1), seed=0)


def _by_loose_id(bank: Bank) -> pd.DataFrame:
    return bank.clients.set_axis(pd.Index(loose_ids(bank.clients["client_id"]), name="client_id"))


def _last_rows(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[~rows.index.duplicated(keep="last")]


def _values(rows: pd.DataFrame, column: Column, kind: Kind) -> pd.Series:
    values = rows[column.name]
    if kind == "flag":
        return flag_values(values, column)
    return values.astype(float) if kind == "number" else values


def _date_faults(snapshot: Snapshot) -> Iterator[Fault]:
    before, now = snapshot.matched
    if AS_OF in before and AS_OF in now and (now[AS_OF] < before[AS_OF] - STALE).mean() > 0.5:
        days = (f"{rows[AS_OF].median():%Y-%m-%d}" for rows in (now, before))
        yield AS_OF, "dates these rows {}, so they would take the place of newer ones, of {}".format(*days)


def _record_faults(before: pd.DataFrame, now: pd.DataFrame) -> Iterator[Fault]:
    """A few late postings need not look like a whole month."""
    if len(now) >= max(MANY_ROWS, len(before) / 2):
        for name in before.columns.intersection(now.columns).difference(UNWATCHED):
            if before[name].dtype.kind in "biuf" and now[name].dtype.kind in "biuf":
                change = ColumnChange(before[name].astype(float), now[name].astype(float), same_clients=True)
                yield name, fault(change, "number") or (reversed_signs(change) if name == "amount" else None)
            else:
                yield name, fault(ColumnChange(before[name], now[name], same_clients=True), "category")


def _leavers_return(known: Bank, label: Column) -> bool:
    """Whether it is usual in this bank to be listed again, as it is where leaving means a quiet month."""
    left, ids = flag_values(known.clients[label.name], label), known.clients["client_id"]
    return bool(((left == 1) & (left.groupby(ids).shift(-1) == 0)).sum() > NOTABLE_SHARE * left.sum())


def _leavers_back(before: pd.Series, now: pd.Series) -> str | None:
    had_left = before.index[before == 1]
    back = int((now.reindex(had_left) == 0).sum())
    if back >= max(FEWEST_ROWS, NOTABLE_SHARE * len(had_left)):
        return f"says that {back / len(had_left):.0%} of the known leavers have not left"
    return None


def _no_leavers(book: pd.Series, now: pd.Series) -> str | None:
    if not now.sum() and beyond_chance(now.count(), now.count(), (book == 0).sum(), book.count()):
        return f"marks no leaver, against {book.mean():.1%} the month before"
    return None


def _born_leavers(book: pd.Series, newcomers: pd.Series) -> str | None:
    """As when yes and no have changed places, which would keep the new clients off every list."""
    share, counts = newcomers.mean(), (newcomers.sum(), newcomers.count(), book.sum(), book.count())
    if book.mean() < MOST_LEAVING < share and share > 1.5 * book.mean() and beyond_chance(*map(int, counts)):
        return f"says that {share:.0%} of the new clients have left, against {book.mean():.1%} of the known ones"
    return None


def _exodus(book: pd.Series, now: pd.Series) -> str | None:
    """Measured against the whole book, since a file may honestly list the new leavers alone."""
    left = now.reindex(book.index[book == 0]) == 1
    most = min(max(LEAVING_FACTOR * book.mean(), book.mean() + NOTABLE_SHARE), MOST_LEAVING)
    if left.sum() >= FEWEST_ROWS and left.mean() > most:
        return f"says that {left.mean():.0%} of the remaining clients have left, against {book.mean():.1%} before"
    return None


def has_lasting_ids(run: Run) -> bool:
    columns = run.manifest.settings.columns
    return not columns or any(c.role == "id" and not is_row_number_name(name) for name, c in columns.items())


def unmatched_rows(run: Run, comparison: Comparison, delivered_count: int) -> Iterator[str]:
    known, delivered = (bank.clients for bank in (comparison.known, comparison.delivered))
    inputs = [column.name for column in comparison.known.with_role("input")]
    if comparison.known.has_months or not inputs:
        return
    old, new = (_contents(rows, inputs) for rows in (known, delivered))
    is_known = new.index.isin(old.index)
    is_another_book = (~is_known).mean() * delivered_count >= run.manifest.client_count / 2
    if has_lasting_ids(run):
        unlisted = old[~old.index.isin(new.index) & ~old.duplicated(keep=False)]
        copies, sampled = new[~is_known].isin(unlisted), min(len(old) / run.manifest.client_count, 1)
        if is_another_book and copies.sum() >= max(MANY_ROWS, sampled * len(copies) / 2):
            yield "Most rows under new ids are those of known clients, who would be in the book twice."
    elif is_another_book or (old.reindex(new.index[is_known]) != new[is_known]).any():
        yield "The table has no client id, so its rows cannot be matched to those of the clients in the book."


def _contents(rows: pd.DataFrame, inputs: list[str]) -> pd.Series:
    hashes = pd.util.hash_pandas_object(by_value(rows[inputs]), index=False).set_axis(loose_ids(rows["client_id"]))
    return hashes[~hashes.index.duplicated()]

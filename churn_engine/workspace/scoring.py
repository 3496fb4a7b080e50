"""Reading new files as a run's were read, and scoring them with its models."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from churn_engine import partitions
from churn_engine.cascade.outflows import destinations
from churn_engine.data.bank import Bank
from churn_engine.data.extract.earlier import Past
from churn_engine.data.load import Loaded, load_like
from churn_engine.data.merge import Delivery
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.dating import Earlier
from churn_engine.data.tables.new_clients import Known
from churn_engine.data.tables.own_bank import names_of_own_bank
from churn_engine.data.tables.rows import known_ids
from churn_engine.features.rows import client_rows
from churn_engine.large.local import split_if_large
from churn_engine.large.reading import Reader
from churn_engine.settings import Settings
from churn_engine.wording import listed
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.erasure.deliveries import without_erased
from churn_engine.workspace.gate.coverage import NEEDED_MONTHLY, stored_rows
from churn_engine.workspace.gate.gate import Gate
from churn_engine.workspace.gate.objections import NO_CONSENT, Consent
from churn_engine.workspace.run import LATEST, Run, input_table
from churn_engine.workspace.tallies import month_rows

log = logging.getLogger(__name__)

NAMING_CLIENTS = 1000  # enough to see how a run spells its own bank


def load_for(
    run: Run,
    path: Path | None,
    today: Settings,
    earlier_ids: pd.Series | None = None,
    sheets: dict[str, Sheet] | None = None,
) -> Loaded:
    """New files under a run's mapping and spellings. How they are written is up to today's `[tables]`."""
    settings = run.manifest.settings.model_copy(update={"tables": today.tables})
    table_columns = {name: list(table) for name, table in run.bank([]).tables.items()}
    dates = Earlier(run.table(LATEST, columns=dated)) if (dated := Earlier.columns(run.own_columns)) else None
    as_of = pd.Timestamp(run.manifest.as_of) if run.manifest.as_of else None
    past = Past(
        lambda name: run.table(input_table(name)) if name in table_columns else None,
        as_of,
        whole=earlier_ids is not None,
    )
    spellings = _spellings(run)
    loaded = load_like(path, settings, run.own_columns, spellings, table_columns, earlier_ids, dates, past, sheets)
    return loaded if sheets else without_erased(loaded, run.erased)  # a large bank's sample is compared with its parts


def _spellings(run: Run) -> Known:
    return {column.name: column.values for column in run.manifest.columns if column.values}


def load_delivery(run: Run, path: Path | None, today: Settings) -> Loaded:
    """Files to add to a run, which may speak of its clients who have left."""
    loaded = load_for(run, path, today, run.client_ids())
    return replace(loaded, bank=_under_known_name(run, loaded.bank, today))


def _under_known_name(run: Run, delivered: Bank, today: Settings) -> Bank:
    """The run's models know this bank by its name of that time, and would count a new one as a competitor."""
    rows, settings = delivered.transactions, run.manifest.settings.cascade
    if rows is None or "institution" not in rows:
        return delivered
    if not (names := names_of_own_bank(rows, settings, today.cascade.own_bank)):
        return delivered
    past = run.bank(run.client_ids()[:NAMING_CLIENTS]).tables.get("transactions", rows)
    usual = past["institution"].dropna().astype("str").value_counts().index.to_series()
    known = next(iter([*usual[destinations(usual, settings).isna()], *settings.own_bank]), "Own bank")
    log.warning(
        "%s was taken for this bank, and is stored as %r. Those transfers are no outflow.", listed(names), known
    )
    institutions = rows["institution"].astype("str").replace(names, known)
    kind = "category" if rows["institution"].dtype == "category" else "str"
    return replace(delivered, transactions=rows.assign(institution=institutions.astype(kind)))


def score_file(run: Run, path: Path, today: Settings, consent: Consent = NO_CONSENT) -> pd.DataFrame:
    """The export's columns for new rows."""
    if (scores := _score_by_parts(run, path, today, consent)) is not None:
        return scores
    delivered = _under_known_name(run, load_for(run, path, today).bank, today)
    bank = _with_past(run, delivered)
    Gate(run, "score", consent).check_scoring(delivered, bank)
    rows = month_rows(bank.tables)
    if absent := {*NEEDED_MONTHLY} & run.bank([]).tables.keys() - {name for name, _ in rows}:
        log.warning("Neither the files nor the run have %s of these clients.", listed(sorted(absent), "or"))
    starts = partitions.part_starts(bank.clients["client_id"], len(client_rows(bank)) / partitions.PART_ROWS)
    return _scored(run, partitions.split(bank, starts), partitions.frontier(bank))


def _score_by_parts(run: Run, path: Path, today: Settings, consent: Consent) -> pd.DataFrame | None:
    """None unless the files are large, and a sample shows that they need nothing from the run but its models."""
    settings = run.manifest.settings.model_copy(update={"tables": today.tables})
    with split_if_large(path, settings, settings.id_header, run.erased, sample_rows=partitions.PART_ROWS) as split:
        if split is None:
            return None
        sample = load_for(run, path, today, sheets=split.sample())
        if _has_gaps(run, sample.bank) or _under_known_name(run, sample.bank, today) is not sample.bank:
            return None
        Gate(run, "score", consent).check_scoring(sample.bank, sample.bank)
        draft = Draft(split.folder / "read", split.starts)
        front = split.store(replace(Reader.of(sample, draft, run.erased), known=_spellings(run)), sample).tally.front
        return _scored(run, (draft.inputs(number, front) for number in range(len(split.starts))), front)


def _scored(run: Run, parts: Iterable[Bank], front: Bank) -> pd.DataFrame:
    names = [column.name for column in run.manifest.columns]
    scored = (partitions.score_part(part, front, run.builder, run.stages, 1) for part in parts)
    return partitions.in_order([part.rows.filter(names) for part in scored])


def _with_past(run: Run, delivered: Bank) -> Bank:
    """The files, with what the run holds of their clients up to their last day, as in a refresh.

    Alone, one month would read as clients without a past, and be scored so.
    """
    if delivered.clients.empty or not _has_gaps(run, delivered):
        return delivered
    ids = delivered.clients["client_id"].drop_duplicates()
    spelled = ids.set_axis(known_ids(ids, run.client_ids())).loc[lambda own: own.index.notna()]
    past = run.bank(spelled.index.unique())
    respelled = {"client_id": {old: new for old, new in spelled.items() if old != new}}
    tables = {name: _until(table, delivered.last_date).replace(respelled) for name, table in past.tables.items()}
    delivery = Delivery.of(delivered, [past])
    return delivery.merged(replace(past, **tables), delivery.bank)


def _has_gaps(run: Run, delivered: Bank) -> bool:
    """Whether the files lack one of the run's tables, or start later than it does."""
    then, now = stored_rows(run), month_rows(delivered.tables)
    for name in {name for name, _ in then}:
        first, start = (min((month for table, month in rows if table == name), default=None) for rows in (then, now))
        if start is None or (name in NEEDED_MONTHLY and start > str(first)):
            return True
    return False


def _until(table: pd.DataFrame, end: pd.Timestamp | None) -> pd.DataFrame:
    if end is None:
        return table
    return table[~(table.filter(["month", "date"]).select_dtypes("datetime") > end).any(axis=1)]

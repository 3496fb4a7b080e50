"""A client in the runs. Stored files are read as they lie, patches too, since together they hold every cell."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from churn_engine.data.tables.rows import loose_ids
from churn_engine.errors import UserError
from churn_engine.evaluation.splits import known_clients
from churn_engine.workspace import patches
from churn_engine.workspace.erasure import tables
from churn_engine.workspace.erasure.person import SHORTEST_DISTINCT, Person, loose_id
from churn_engine.workspace.manifest import Manifest
from churn_engine.workspace.records import digest
from churn_engine.workspace.revision import Revision
from churn_engine.workspace.run import LATEST, Run, input_table, table_file
from churn_engine.workspace.tallies import ScoreTally, profiled

TABLES = (".parquet", patches.SUFFIX)
CLIENTS = input_table("clients")
KNOWN, FOLDS = "models/churn/known.npy", "models/churn/folds.npy"
WITH_RANGES = ("reports/drift.json", "models/churn/facts.json")


def identified(runs: Sequence[Run], client_id: str) -> tuple[Person, bool]:
    """The client with this id, however a run spells it, and whether others have one of their names too."""
    spellings = [{id_ for table in _stored([run], CLIENTS) for id_ in _spellings(table, client_id)} for run in runs]
    is_exact = any(len(forms) > 1 for forms in spellings)
    ids = set[str]().union(*spellings)
    if is_exact and client_id not in ids:
        raise UserError(f"{' and '.join(sorted(ids))} are different clients. Spell the id as the data does.")
    ids = {client_id} if is_exact else {client_id, *ids}
    columns = [column for run in runs for column in run.own_columns]
    names = {name for table in _stored(runs, CLIENTS) for name in tables.names_in(table, ids, columns)}
    shared = tables.shared_names(names, ids, _stored(runs, "inputs/"), columns)
    id_columns = {name.lower() for column in columns if column.role == "id" for name in (column.name, column.title)}
    return Person(frozenset(ids), frozenset(names - shared), frozenset(id_columns), is_exact), bool(shared)


def _stored(runs: Sequence[Run], start: str) -> Iterator[pa.Table]:
    paths = (run.path(name) for run in runs for name in run.manifest.files if name.startswith(start))
    return (table for table in map(patches.read, paths) if "client_id" in table.column_names)


def _spellings(table: pa.Table, client_id: str) -> list[str]:
    ids = table["client_id"].unique()
    return list(ids.filter(pc.equal(pc.utf8_ltrim(pc.utf8_lower(ids), "0"), loose_id(client_id))).to_pylist())


def has_recordings(run: Run) -> bool:
    """Anyone's: the client's may have been in a pruned run, or in a file that was only scored."""
    return run.has(input_table("calls")) and "audio" in run.table(input_table("calls"), [])


def remove_from(runs: Sequence[Run], person: Person, revision: Revision) -> Counter[str]:
    """Writes the runs' changed files, and counts what they lost."""
    manifests, removed = {run: _described_without(run, person) for run in runs}, Counter[str]()
    extremes = {was: now for run, after in manifests.items() for was, now in _extremes(run.manifest, after)}
    for run, manifest in manifests.items():
        removed += _write_without(run, person, extremes, revision)
        if revision.written(run.id) or manifest != run.manifest:
            revision.rewrite(run, manifest)
    return removed


def _write_without(run: Run, person: Person, extremes: Mapping[float, float], revision: Revision) -> Counter[str]:
    removed = Counter[str]()
    for name in run.manifest.files:
        if name.endswith(TABLES):
            table, lost = tables.without(patches.read(run.path(name)), person, run.own_columns)
            if lost:
                patches.write(table, revision.path(run, name))
            removed += lost
        elif name.endswith((".json", ".md")):
            text = run.path(name).read_text(encoding="utf-8")
            if (left := _text_without(name, text, person, extremes)) != text:
                revision.path(run, name).write_text(left, encoding="utf-8")
                removed["mentions"] += 1
    if KNOWN in run.manifest.files:
        _forget_fold(run, person, revision)
    return removed


def _extremes(before: Manifest, after: Manifest) -> Iterator[tuple[float, float]]:
    """Each least or greatest value that was the client's, and is too long to be a count, with the next one."""
    for old, new in zip(before.columns, after.columns, strict=True):
        for was, now in ((old.minimum, new.minimum), (old.maximum, new.maximum)):
            if was is not None and now is not None and was != now and len(f"{was:g}".rstrip("0")) > SHORTEST_DISTINCT:
                yield from ((was, now), (float(np.float32(was)), float(np.float32(now))))


def _text_without(name: str, text: str, person: Person, extremes: Mapping[float, float]) -> str:
    if not name.endswith(".json"):
        return person.blanked(text, is_free=False)
    ranged = extremes if name in WITH_RANGES else {}
    data = json.loads(text, parse_float=lambda number: ranged.get(float(number), float(number)))
    left = person.blanked_in(data, is_free=False)
    return text if left == json.loads(text) else json.dumps(left)


def _forget_fold(run: Run, person: Person, revision: Revision) -> None:
    """The churn model keeps a hash of each client whom it was trained with."""
    hashes = known_clients(pd.Series(sorted(person.ids)), run.manifest.settings.seed)
    is_own = np.isin(np.load(run.path(KNOWN)), hashes)
    for name in (KNOWN, FOLDS):
        if is_own.any() and name in run.manifest.files:
            np.save(revision.path(run, name), np.load(run.path(name))[~is_own])


def _described_without(run: Run, person: Person) -> Manifest:
    """A column's greatest value may be theirs, and so may a part's least id."""
    manifest = run.manifest
    if len(run.table(CLIENTS, person.ids, ["client_id"])):
        parts = (rows[~rows["client_id"].isin(person.ids)] for rows in run.parts(run.scored_table))
        tallies = [ScoreTally.of(0, rows, manifest.columns) for rows in parts]
        changes = {
            "client_count": manifest.client_count - len(run.table(LATEST, person.ids, ["client_id"])),
            "columns": tuple(profiled(column, tallies) for column in manifest.columns),
            "data_hash": digest(f"{manifest.data_hash} after an erasure".encode()),
        }
        manifest = manifest.model_copy(update=changes)
    starts = [_start(run, number, person) for number in range(len(manifest.part_starts))]
    data = manifest.model_copy(update={"part_starts": ()}).model_dump(mode="json")
    return Manifest.model_validate(person.blanked_in(data, is_free=False) | {"part_starts": starts})


def _start(run: Run, number: int, person: Person) -> str:
    """The least id that is left in a part, or else in those after it."""
    if not number or run.starts[number] not in map(loose_id, person.ids):
        return run.starts[number]
    ids = run.whole(table_file(CLIENTS, number, run.starts))["client_id"].to_pandas()
    return min([*loose_ids(ids[~ids.isin(person.ids)]), *run.starts[number + 1 :], chr(0x10FFFF)])

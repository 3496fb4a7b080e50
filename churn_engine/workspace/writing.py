"""Writing a run's folder."""

import datetime
import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from churn_engine import pipeline
from churn_engine.data.bank import with_text
from churn_engine.features.builder import FeatureBuilder
from churn_engine.pipeline import Scored
from churn_engine.schema import SCORE_COLUMNS, Column
from churn_engine.settings import Settings
from churn_engine.stage import Inputs, Stage
from churn_engine.workspace.manifest import MAX_LISTED_VALUES, Manifest, ProfiledColumn
from churn_engine.workspace.records import digest
from churn_engine.workspace.run import FEATURES, HISTORY, LATEST, MANIFEST, file_hash

# Rows are sorted by client, so small row groups let one client be read without the rest.
ROW_GROUP = 16_384

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Tally:
    """What the manifest says of some clients' rows, in a form that adds up over parts."""

    clients: int
    row_hashes: dict[str, int]
    seen: dict[str, pd.Series]  # by column: the counts of its commonest values, or of its telling numbers


def write_run(folder: Path, run_id: str, scored: Scored, settings: Settings, trained_in: str | None = None) -> None:
    bank, tables = scored.inputs.bank, stored_tables(scored.inputs)
    for name, table in (input_tables(bank.tables) | tables).items():
        write_table(table, folder / name)
    write_models(scored, folder)
    write_manifest(folder, run_id, scored, settings, [tally(bank.tables, tables, export_columns(scored))], trained_in)


def input_tables(tables: Tables) -> Tables:
    return {f"inputs/{name}.parquet": table for name, table in tables.items()}


def stored_tables(inputs: Inputs) -> Tables:
    """Scored rows as a run holds them, by file name."""
    today = pipeline.latest(inputs)
    values = today.features.values
    codes = values.assign(**{name: column.cat.codes for name, column in values.select_dtypes("category").items()})
    tables = {LATEST: scored_rows(today), FEATURES: pd.concat([today.features.keys[["client_id"]], codes], axis=1)}
    return tables | ({HISTORY: scored_rows(inputs)} if inputs.features.has_months else {})


def scored_rows(inputs: Inputs) -> pd.DataFrame:
    return pd.concat([inputs.clients, inputs.scores], axis=1)


def tally(given: Tables, stored: Tables, columns: Sequence[Column]) -> Tally:
    rows = stored.get(HISTORY, stored[LATEST])
    return Tally(len(stored[LATEST]), row_hashes(given), {c.name: _seen(c, rows[c.name].dropna()) for c in columns})


def write_manifest(
    folder: Path,
    run_id: str,
    scored: Scored,
    settings: Settings,
    tallies: Sequence[Tally],
    trained_in: str | None = None,
    part_starts: Sequence[str] = (),
) -> None:
    """Comes last, since it lists the files."""
    bank = scored.inputs.bank
    sums = {name: sum(each.row_hashes[name] for each in tallies) % 2**64 for name in bank.tables}
    manifest = Manifest(
        run_id=run_id,
        created=datetime.datetime.now(datetime.UTC).replace(microsecond=0),
        trained_in=trained_in or run_id,
        as_of=None if bank.last_date is None else bank.last_date.date(),
        has_history=scored.inputs.features.has_months,
        client_count=sum(each.clients for each in tallies),
        data_hash=digest(json.dumps(sums).encode()),
        settings=settings,
        columns=tuple(_profiled(c, pd.concat(each.seen[c.name] for each in tallies)) for c in export_columns(scored)),
        stages=tuple(scored.stages),
        unsupported=scored.unsupported,
        versions={name: version(name) for name in ("churn-assistant", "pandas", "scikit-learn")},
        files={path.relative_to(folder).as_posix(): file_hash(path) for path in _files(folder)},
        part_starts=tuple(part_starts),
    )
    _write_text(manifest.model_dump_json(indent=1), folder / MANIFEST)


def export_columns(scored: Scored) -> list[Column]:
    """The id first, then the bank's own columns, then the scores that its data supports."""
    scores = {column.name: column for stage in scored.stages.values() for column in stage.columns}
    own = sorted(scored.inputs.bank.columns, key=lambda column: column.name != "client_id")
    return [*own, *(scores[name] for name in SCORE_COLUMNS if name in scored.inputs.scores)]


def row_hashes(tables: Tables) -> dict[str, int]:
    """A hash of each table's content, whatever the order of its rows and columns."""
    return {
        name: int(pd.util.hash_pandas_object(table.sort_index(axis=1), index=False).sum())
        for name, table in tables.items()
    }


def _seen(column: Column, present: pd.Series) -> pd.Series:
    if column.kind in ("flag", "category"):
        return _commonest(present.value_counts())
    if column.kind == "number" and len(present):
        numbers = present.astype(float)
        return pd.Series(1, [numbers.min(), numbers.max(), *numbers[numbers % 1 != 0].head(1)])
    return pd.Series(dtype=int)


def _commonest(counts: pd.Series) -> pd.Series:
    totals = counts[counts > 0].groupby(level=0).sum()
    return totals.sort_values(ascending=False, kind="stable").head(MAX_LISTED_VALUES)


def _profiled(column: Column, counts: pd.Series) -> ProfiledColumn:
    seen: dict[str, object] = {}
    if column.kind in ("flag", "category"):
        seen = {"values": _commonest(counts).index.tolist()}
    elif len(numbers := counts.index.astype(float)):
        seen = {"minimum": numbers.min(), "maximum": numbers.max(), "whole_numbers": bool((numbers % 1 == 0).all())}
    return ProfiledColumn.model_validate(column.model_dump() | seen)


def write_models(scored: Scored, folder: Path) -> None:
    features = scored.inputs.features
    notes = {
        "described": {name: feature.model_dump() for name, feature in features.described.items()},
        "levels": {
            name: own.cat.categories.tolist() for name, own in features.values.select_dtypes("category").items()
        },
    }
    _write_text(json.dumps(notes), folder / "features.json")
    models: dict[str, FeatureBuilder | Stage] = {"features": scored.builder, **scored.stages}
    for name, model in models.items():
        (folder / "models" / name).mkdir(parents=True)
        model.save(folder / "models" / name)
    for name, report in scored.reports.items():
        _write_text(json.dumps(report, indent=1), folder / f"reports/{name}.json")
    for name, card in scored.cards.items():
        _write_text(card, folder / f"cards/{name}.md")


def write_table(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Categories become text, so that every reader sorts and compares them alike.
    with_text(table).to_parquet(path, index=False, row_group_size=ROW_GROUP)


def _write_text(text: str, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())

"""Writing a run's folder."""

import datetime
import json
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from churn_engine import pipeline
from churn_engine.data.bank import Bank
from churn_engine.features.builder import FeatureBuilder
from churn_engine.features.table import Features
from churn_engine.pipeline import Scored
from churn_engine.schema import SCORE_COLUMNS, Column
from churn_engine.settings import Settings
from churn_engine.stage import Inputs, Stage
from churn_engine.workspace.manifest import MAX_LISTED_VALUES, Manifest, ProfiledColumn
from churn_engine.workspace.records import digest
from churn_engine.workspace.run import HISTORY, LATEST, MANIFEST, file_hash

# Rows are sorted by client, so small row groups let one client be read without the rest.
ROW_GROUP = 16_384


def write_run(folder: Path, run_id: str, scored: Scored, settings: Settings, trained_in: str | None = None) -> None:
    inputs, today = scored.inputs, pipeline.latest(scored.inputs)
    for name, table in inputs.bank.tables.items():
        _write_table(table, folder / f"inputs/{name}.parquet")
    _write_table(_rows(today), folder / LATEST)
    if inputs.features.has_months:
        _write_table(_rows(inputs), folder / HISTORY)
    _write_features(today.features, folder)
    _write_models(scored, folder)
    rows = _rows(inputs)
    manifest = Manifest(
        run_id=run_id,
        created=datetime.datetime.now(datetime.UTC).replace(microsecond=0),
        trained_in=trained_in or run_id,
        as_of=None if inputs.bank.last_date is None else inputs.bank.last_date.date(),
        has_history=inputs.features.has_months,
        client_count=len(today.clients),
        data_hash=data_hash(inputs.bank),
        settings=settings,
        columns=tuple(_profiled(column, rows[column.name]) for column in export_columns(scored)),
        stages=tuple(scored.stages),
        unsupported=scored.unsupported,
        versions={name: version(name) for name in ("churn-assistant", "pandas", "scikit-learn")},
        files={path.relative_to(folder).as_posix(): file_hash(path) for path in _files(folder)},
    )
    _write_text(manifest.model_dump_json(indent=1), folder / MANIFEST)


def export_columns(scored: Scored) -> list[Column]:
    """The id first, then the bank's own columns, then the scores that its data supports."""
    scores = {column.name: column for stage in scored.stages.values() for column in stage.columns}
    own = sorted(scored.inputs.bank.columns, key=lambda column: column.name != "client_id")
    return [*own, *(scores[name] for name in SCORE_COLUMNS if name in scored.inputs.scores)]


def data_hash(bank: Bank) -> str:
    """A hash of the tables' content, whatever the order of their rows and columns."""
    sums = {
        name: int(pd.util.hash_pandas_object(table.sort_index(axis=1), index=False).sum())
        for name, table in bank.tables.items()
    }
    return digest(json.dumps(sums).encode())


def _rows(inputs: Inputs) -> pd.DataFrame:
    return pd.concat([inputs.clients, inputs.scores], axis=1)


def _profiled(column: Column, values: pd.Series) -> ProfiledColumn:
    present = values.dropna()
    seen: dict[str, object] = {}
    if column.kind in ("flag", "category"):
        counts = present.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        seen = {"values": counts[counts > 0].index[:MAX_LISTED_VALUES].tolist()}
    elif column.kind == "number" and len(present):
        numbers = present.astype(float)
        seen = {"minimum": numbers.min(), "maximum": numbers.max(), "whole_numbers": bool((numbers % 1 == 0).all())}
    return ProfiledColumn.model_validate(column.model_dump() | seen)


def _write_features(features: Features, folder: Path) -> None:
    categories = features.values.select_dtypes("category")
    codes = features.values.assign(**{name: values.cat.codes for name, values in categories.items()})
    _write_table(pd.concat([features.keys[["client_id"]], codes], axis=1), folder / "features.parquet")
    notes = {
        "described": {name: feature.model_dump() for name, feature in features.described.items()},
        "levels": {name: values.cat.categories.tolist() for name, values in categories.items()},
    }
    _write_text(json.dumps(notes), folder / "features.json")


def _write_models(scored: Scored, folder: Path) -> None:
    models: dict[str, FeatureBuilder | Stage] = {"features": scored.builder, **scored.stages}
    for name, model in models.items():
        (folder / "models" / name).mkdir(parents=True)
        model.save(folder / "models" / name)
    for name, report in scored.reports.items():
        _write_text(json.dumps(report, indent=1), folder / f"reports/{name}.json")
    for name, card in scored.cards.items():
        _write_text(card, folder / f"cards/{name}.md")


def _write_table(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    # Categories become text, so that every reader sorts and compares them alike.
    as_text = dict.fromkeys(table.select_dtypes("category"), "str")
    table.astype(as_text).to_parquet(path, index=False, row_group_size=ROW_GROUP)


def _write_text(text: str, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())

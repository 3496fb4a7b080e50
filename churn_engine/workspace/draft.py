"""Writing a run's folder. A build, Spark and a refresh all store the inputs, then the models, then the scores."""

import datetime
import json
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from churn_engine import pipeline
from churn_engine.data.bank import Bank, with_text
from churn_engine.features.builder import FeatureBuilder
from churn_engine.features.rows import has_snapshots
from churn_engine.partitions import client_tables, frontier, part_numbers
from churn_engine.pipeline import Scored
from churn_engine.schema import Column
from churn_engine.stage import Inputs, Stage
from churn_engine.workspace import patches
from churn_engine.workspace.files import move
from churn_engine.workspace.records import digest
from churn_engine.workspace.run import FEATURE_NOTES, FEATURES, HISTORY, LATEST, file_hash, input_table, table_file
from churn_engine.workspace.tallies import InputTally, ScoreTally, month_rows, profiled, row_hashes

ATTEMPTS = "attempts"


@dataclass(frozen=True)
class Draft:
    """A run that is not yet published. Its parts may be stored in any order, and by several processes."""

    folder: Path
    starts: Sequence[str]

    def store_inputs(self, number: int, part: Bank) -> InputTally:
        tables = client_tables(part) if number else part.tables  # the market's figures are stored once
        for name, table in tables.items():
            self._store(input_table(name), number, table)
        return InputTally(frontier(part), part.clients["client_id"].nunique(), row_hashes(tables), month_rows(tables))

    def inputs(self, number: int, front: Bank) -> Bank:
        """A part that was stored."""
        files = {name: table_file(input_table(name), number, self.starts) for name in client_tables(front)}
        return replace(front, **{name: pd.read_parquet(self.folder / file) for name, file in files.items()})

    def parts(self, name: str, columns: list[str], numbers: Iterable[int] | None = None) -> Iterator[pd.DataFrame]:
        """A stored table's rows, for each part in turn."""
        for number in range(len(self.starts)) if numbers is None else numbers:
            yield pd.read_parquet(self.folder / table_file(name, number, self.starts), columns=columns)

    def rows_near(self, name: str, client_ids: pd.Series, columns: list[str]) -> pd.DataFrame:
        """The rows of the parts that would hold these clients."""
        numbers = set(part_numbers(client_ids, self.starts).tolist()) or {0}
        return pd.concat(self.parts(name, columns, numbers), ignore_index=True)

    def store_scores(self, number: int, recent: Inputs, rows: pd.DataFrame, columns: Sequence[Column]) -> ScoreTally:
        """`rows` are a part's scored rows of every month. `recent` need only cover the latest."""
        today = pipeline.latest(recent)
        values = today.features.values
        codes = values.assign(**{name: column.cat.codes for name, column in values.select_dtypes("category").items()})
        self._store(LATEST, number, rows.loc[today.clients.index])
        self._store(FEATURES, number, pd.concat([today.features.keys[["client_id"]], codes], axis=1))
        if recent.features.has_months:
            self._store(HISTORY, number, rows)
        return ScoreTally.of(len(today.clients), rows, columns)

    def _store(self, name: str, number: int, table: pd.DataFrame) -> None:
        """The file appears whole under its one name, so a second attempt replaces the first and adds nothing."""
        attempt, final = self.path(f"{ATTEMPTS}/{uuid.uuid4().hex}"), self.path(table_file(name, number, self.starts))
        # Categories become text, so that every reader sorts and compares them alike.
        patches.write(pa.Table.from_pandas(with_text(table), preserve_index=False), attempt)
        move(attempt, final)

    def store_models(self, scored: Scored) -> None:
        features = scored.inputs.features
        categories = features.values.select_dtypes("category")
        notes = {
            "described": {name: feature.model_dump() for name, feature in features.described.items()},
            "levels": {name: values.cat.categories.tolist() for name, values in categories.items()},
        }
        self.path(FEATURE_NOTES).write_text(json.dumps(notes), encoding="utf-8")
        models: dict[str, FeatureBuilder | Stage] = {"features": scored.builder, **scored.stages}
        for name, model in models.items():
            (self.folder / "models" / name).mkdir(parents=True)
            model.save(self.folder / "models" / name)

    def store_reports(self, reports: Mapping[str, Any], cards: Mapping[str, str]) -> None:
        for name, report in reports.items():
            self.path(f"reports/{name}.json").write_text(json.dumps(report), encoding="utf-8")
        for name, card in cards.items():
            self.path(f"cards/{name}.md").write_text(card, encoding="utf-8")

    def finish(self, inputs: InputTally, scores: Sequence[ScoreTally], columns: Sequence[Column]) -> dict[str, Any]:
        """The manifest's fields that describe what was stored."""
        shutil.rmtree(self.folder / ATTEMPTS)
        files, last_date = sorted(filter(Path.is_file, self.folder.rglob("*"))), inputs.front.last_date
        return {
            "created": datetime.datetime.now(datetime.UTC).replace(microsecond=0),
            "as_of": None if last_date is None else last_date.date(),
            "has_history": has_snapshots(inputs.front),
            "client_count": sum(part.clients for part in scores),
            "data_hash": digest(json.dumps(inputs.row_hashes).encode()),
            "columns": [profiled(column, scores) for column in columns],
            "versions": {name: version(name) for name in ("churn-assistant", "pandas", "scikit-learn")},
            "files": {path.relative_to(self.folder).as_posix(): file_hash(path) for path in files},
            "part_starts": self.starts if len(self.starts) > 1 else (),
        }

    def path(self, name: str) -> Path:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

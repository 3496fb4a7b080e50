"""Reading a published run. Each file is checked against the manifest's hash before its first use."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from churn_engine import pipeline
from churn_engine.data.bank import CLIENT_TABLES, TABLES, Bank
from churn_engine.data.tables.linking import loose_ids
from churn_engine.errors import Unsupported, UserError
from churn_engine.features.builder import FeatureBuilder
from churn_engine.features.table import Feature, Features
from churn_engine.stage import Inputs, Stage
from churn_engine.workspace.manifest import FORMAT_VERSION, Manifest

MANIFEST = "manifest.json"
LATEST = "latest.parquet"
HISTORY = "history.parquet"
FEATURES = "features.parquet"


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def part_file(table: str, number: int) -> str:
    return f"{table}/part-{number:05d}.parquet"


def part_numbers(client_ids: pd.Series, starts: Sequence[str]) -> np.ndarray:
    """Each client's part. Spellings that the reader takes for one id share a part."""
    codes, distinct = pd.factorize(loose_ids(client_ids).fillna(""))
    return np.asarray(np.searchsorted(np.array(starts, object), distinct.to_numpy(object), side="right")[codes] - 1)


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name
        self._checked: set[str] = set()
        self._stages: dict[str, Stage] = {}
        self.manifest = self._read_manifest()
        self.own_columns = tuple(column for column in self.manifest.columns if column.role != "score")

    def _read_manifest(self) -> Manifest:
        try:
            stored = json.loads((self.folder / MANIFEST).read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise UserError(f"Run {self.id} was written by a newer release. Upgrade churn-assistant.")
            return Manifest.model_validate(stored)
        except (OSError, ValueError, KeyError, ValidationError) as error:
            raise self._damaged(MANIFEST) from error

    def _damaged(self, name: str) -> UserError:
        return UserError(
            f"Run {self.id} is damaged: {name} is missing or altered. Build again, or go back with `runs use`."
        )

    def path(self, name: str) -> Path:
        """The checked path of a file or a folder in the run."""
        hashes = self.manifest.files
        for file in [name] if name in hashes else [file for file in hashes if file.startswith(f"{name}/")]:
            if file not in self._checked:
                if not (self.folder / file).is_file() or file_hash(self.folder / file) != hashes[file]:
                    raise self._damaged(file)
                self._checked.add(file)
        return self.folder / name

    def check(self) -> None:
        """Every file as it is now, also those that were sound at their first use."""
        self._checked.clear()
        for name in self.manifest.files:
            self.path(name)

    def has(self, name: str) -> bool:
        return name in self.manifest.files or part_file(name, 0) in self.manifest.files

    def parts_of(self, client_ids: Collection[str] | None) -> tuple[int, ...]:
        """The parts that may hold these clients, or all for None. A run that is not stored in parts has none."""
        starts = self.manifest.part_starts
        if client_ids is None or not starts:
            return tuple(range(len(starts)))
        return tuple(np.unique(part_numbers(pd.Series(list(client_ids) or [""], dtype="str"), starts)).tolist())

    def table_files(self, table: str, parts: Sequence[int]) -> list[Path]:
        """The checked files of these parts, or the one file of a table that has none."""
        if table in self.manifest.files or not parts:
            return [self.path(table)]
        return [self.path(part_file(table, number)) for number in parts]

    def require(self, stage: str) -> None:
        if stage not in self.manifest.stages:
            raise Unsupported(self.manifest.unsupported.get(stage, f"This run has no {stage} model."))

    def stage(self, name: str) -> Any:
        """The fitted stage of that name."""
        if name not in self._stages:
            self.require(name)
            self._stages[name] = pipeline.stage_class(name).load(self.path(f"models/{name}"))
        return self._stages[name]

    @cached_property
    def builder(self) -> FeatureBuilder:
        return FeatureBuilder.load(self.path("models/features"))

    def report(self, name: str) -> dict[str, Any]:
        """A stage's report, or the data report under "data"."""
        if not self.has(f"reports/{name}.json"):
            self.require(name)
        report: dict[str, Any] = json.loads(self.path(f"reports/{name}.json").read_bytes())
        return report

    @cached_property
    def cards(self) -> dict[str, str]:
        names = [name for name in self.manifest.files if name.startswith("cards/")]
        return {Path(name).stem: self.path(name).read_text(encoding="utf-8") for name in names}

    def table(self, name: str, client_ids: Collection[str] | None = None) -> pd.DataFrame:
        # No id is empty, and that one keeps the list typed when there are no others.
        filters = None if client_ids is None else [("client_id", "in", list(client_ids) or [""])]
        files = self.table_files(name, self.parts_of(client_ids))
        first, *rest = (pd.read_parquet(path, filters=filters) for path in files)
        return pd.concat([first, *rest]).sort_values("client_id", kind="stable", ignore_index=True) if rest else first

    def export(self) -> pd.DataFrame:
        return self.table(LATEST)[[column.name for column in self.manifest.columns]]

    def bank(self, client_ids: Collection[str] | None = None) -> Bank:
        """The tables that the run was built from, whole or for some clients."""
        tables = {
            name: self.table(f"inputs/{name}.parquet", client_ids if name in CLIENT_TABLES else None)
            for name in TABLES
            if self.has(f"inputs/{name}.parquet")
        }
        through = None if client_ids is None or self.manifest.as_of is None else pd.Timestamp(self.manifest.as_of)
        return Bank(columns=self.own_columns, through=through, **tables)

    @cached_property
    def _feature_notes(self) -> tuple[dict[str, Feature], dict[str, list[Any]]]:
        stored = json.loads(self.path("features.json").read_bytes())
        return {name: Feature(**feature) for name, feature in stored["described"].items()}, stored["levels"]

    def latest_inputs(self, client_ids: Collection[str] | None = None) -> Inputs:
        """These clients' stored rows for the latest month, in order of id. Its bank holds those rows alone."""
        described, levels = self._feature_notes
        clients, scores = self._split(self.table(LATEST, client_ids))
        values = self.table(FEATURES, client_ids).drop(columns="client_id")
        for name, categories in levels.items():
            values[name] = pd.Categorical.from_codes(values[name], categories)
        keys = clients[["client_id", "month"] if self.manifest.has_history else ["client_id"]]
        return Inputs(Bank(clients, self.own_columns), clients, Features(keys, values, described), scores)

    def with_clients(self, changed: Inputs) -> Inputs:
        """Latest-month rows whose `clients` were edited, with every feature that derives from them built again."""
        rebuilt = self.builder.transform(self._bank_with(changed.clients))
        wanted = pd.MultiIndex.from_frame(changed.features.keys)
        values = rebuilt.values.set_axis(pd.MultiIndex.from_frame(rebuilt.keys)).loc[wanted]
        return replace(changed, features=replace(changed.features, values=values.set_axis(changed.clients.index)))

    def _bank_with(self, latest: pd.DataFrame) -> Bank:
        """These clients' tables, with `latest` in place of their latest rows, and balances that agree with it."""
        bank = self.bank(latest["client_id"])
        stored, rows = bank.clients, latest[bank.clients.columns]
        if (total := bank.meaning("balance")) and self.builder.history and self.builder.history.balances:
            before = stored.drop_duplicates("client_id", keep="last").set_index("client_id")[total.name]
            change = rows.set_index("client_id")[total.name].astype(float) - before.astype(float)
            bank = self.builder.history.balances.moved(bank, change)
        if bank.has_months:
            rows = pd.concat([stored[stored["month"] < rows["month"].max()], rows]).sort_values(["client_id", "month"])
        return replace(bank, clients=rows.reset_index(drop=True))

    def all_inputs(self) -> Inputs:
        """Every row of every month, with its features built again and its stored scores."""
        inputs = pipeline.unscored(self.bank(), self.builder)
        _, scores = self._split(self.table(HISTORY if self.manifest.has_history else LATEST))
        return pipeline.with_scores(inputs, scores.set_axis(inputs.clients.index))

    def _split(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        own = {"month", *(column.name for column in self.own_columns)}
        is_own = rows.columns.isin(own)
        return rows.loc[:, is_own], rows.loc[:, ~is_own]

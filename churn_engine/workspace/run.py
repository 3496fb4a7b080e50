"""Reading a published run. Each file is checked against the manifest's hash before its first use.

Runs share what is unchanged. A refreshed run reads the models, cards and reports that it lacks from the run that
trained them. Once another run has followed it, its tables are patches to that run's.
"""

import hashlib
import json
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast, overload

import pandas as pd
import pyarrow as pa

from churn_engine import pipeline
from churn_engine.data.bank import CLIENT_TABLES, TABLES, Bank
from churn_engine.errors import Unsupported, UserError
from churn_engine.features.builder import FeatureBuilder
from churn_engine.features.table import Feature, Features
from churn_engine.partitions import ONE_PART, in_order
from churn_engine.stage import ChurnModel, Inputs, Stage, source_among
from churn_engine.workspace import patches
from churn_engine.workspace.erasure.erased import NOBODY, Erased
from churn_engine.workspace.erasure.person import loose_id
from churn_engine.workspace.manifest import FORMAT_VERSION, Manifest
from churn_engine.workspace.reports import Reports

if TYPE_CHECKING:
    from churn_engine.cascade.stage import CascadeStage
    from churn_engine.triad.stage import ChurnStage

MANIFEST = "manifest.json"
LATEST = "latest.parquet"
HISTORY = "history.parquet"
FEATURES = "features.parquet"
FEATURE_NOTES = "features.json"
INHERITED = (FEATURE_NOTES, "models/", "reports/", "cards/")
PATCHED_FILES = 16  # that are kept in memory once they are whole
OPEN_FILES = 64  # whose footers are kept, since parsing one costs more than reading a client
RECENT_READS = 128  # of one client's rows, since a page or a conversation asks for the same ones several times


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def input_table(name: str) -> str:
    return f"inputs/{name}.parquet"


def table_file(table: str, number: int, starts: Sequence[str]) -> str:
    """In a run of several parts, each table of clients is a folder."""
    return table if len(starts) == 1 or table == input_table("context") else f"{table}/part-{number:05d}.parquet"


class Run:
    """`erased` are the workspace's clients who are kept out of whatever is read for this run."""

    def __init__(self, folder: Path, erased: Erased = NOBODY) -> None:
        self.folder = folder
        self.erased = erased
        self.id = folder.name
        self._checked: set[str] = set()
        self._stages: dict[str, Stage] = {}
        self._opened = lru_cache(maxsize=OPEN_FILES)(_opened)
        self._read_lately = lru_cache(maxsize=RECENT_READS)(self._read)
        self.manifest = self._read_manifest()
        self.reports = Reports(self.report, self.manifest.stages)
        self.own_columns = tuple(column for column in self.manifest.columns if column.role != "score")
        self.starts = self.manifest.part_starts or ONE_PART
        self.scored_table = HISTORY if self.manifest.has_history else LATEST  # the one with every scored row

    def _read_manifest(self) -> Manifest:
        try:
            stored = json.loads((self.folder / MANIFEST).read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise UserError(f"Run {self.id} was written by a newer release. Upgrade churn-assistant.")
            return Manifest.model_validate(stored)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise self._damaged(MANIFEST) from error

    def _damaged(self, name: str) -> UserError:
        return UserError(
            f"Run {self.id} is damaged: {name} is missing or altered. Build again, or go back with `runs use`."
        )

    def path(self, name: str) -> Path:
        """The checked path of a file or a folder of the run."""
        hashes = self.manifest.files
        files = [name] if name in hashes else [file for file in hashes if file.startswith(f"{name}/")]
        if not files and name.startswith(INHERITED) and self._trained:
            return self._trained.path(name)
        for file in files:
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

    @cached_property
    def _trained(self) -> "Run | None":
        """The run that this one inherits from. A refreshed run of format 1 has copies."""
        has_models = any(name.startswith("models/") for name in self.manifest.files)
        return None if has_models else Run(self.folder.with_name(self.manifest.trained_in))

    @cached_property
    def _successor(self) -> "Run":
        return Run(self.folder.with_name(str(self.manifest.patched_from)))

    @cached_property
    def names(self) -> dict[str, None]:
        """Its files in order, also those that it inherits or holds as patches."""
        names = [name.removesuffix(patches.SUFFIX) for name in self.manifest.files]
        with suppress(UserError):  # its tables can be read without the run that trained it
            names += [name for name in self._trained.names if name.startswith(INHERITED)] if self._trained else []
        return dict.fromkeys(sorted(names))

    def has(self, name: str) -> bool:
        return name in self.names or table_file(name, 0, self.starts) in self.names

    def rewritten(self) -> "Run | None":
        """The run as it is now, if an erasure or a later run has changed its files since it was opened."""
        now = Run(self.folder, self.erased)
        return None if now.manifest.files == self.manifest.files else now

    def parts_of(self, client_ids: Collection[str] | None) -> tuple[int, ...]:
        """The parts that may hold these clients, or all for None."""
        if client_ids is None or len(self.starts) == 1:
            return tuple(range(len(self.starts)))
        return tuple(sorted({bisect_right(self.starts, loose_id(client)) - 1 for client in _never_empty(client_ids)}))

    def table_files(self, table: str, parts: Sequence[int]) -> list[str]:
        return list(dict.fromkeys(table_file(table, number, self.starts) for number in parts))

    def is_patched(self, file: str) -> bool:
        return file + patches.SUFFIX in self.manifest.files

    def whole(self, file: str) -> pa.Table:
        """All the rows of one of its tables' files."""
        if not self.is_patched(file):
            return patches.read(self.path(file))
        return patches.applied(patches.read(self.path(file + patches.SUFFIX)), self._successor.whole(file))

    def require(self, stage: str) -> None:
        if stage not in self.manifest.stages:
            raise Unsupported(self.manifest.unsupported.get(stage, f"This run has no {stage} model."))

    @overload
    def stage(self, name: Literal["churn"]) -> "ChurnStage": ...
    @overload
    def stage(self, name: Literal["cascade"]) -> "CascadeStage": ...
    @overload
    def stage(self, name: str) -> Stage: ...
    def stage(self, name: str) -> Stage:
        """The fitted stage of that name."""
        if name not in self._stages:
            self.require(name)
            self._stages[name] = pipeline.stage_class(name).load(self.path(f"models/{name}"))
        return self._stages[name]

    def churn_model(self) -> ChurnModel:
        """The model that gives the churn probability."""
        return cast(ChurnModel, self.stage(source_among(self.manifest.stages).stage))

    @property
    def stages(self) -> list[Stage]:
        return [self.stage(name) for name in self.manifest.stages]

    @cached_property
    def builder(self) -> FeatureBuilder:
        return FeatureBuilder.load(self.path("models/features"))

    def report(self, name: str) -> dict[str, Any]:
        """A report as it is stored, in plain values. `reports` has them typed."""
        if not self.has(f"reports/{name}.json"):
            self.require(name)
        report: dict[str, Any] = json.loads(self.path(f"reports/{name}.json").read_bytes())
        return report

    @property
    def sample_share(self) -> float:
        """The share of the clients that the models were trained on."""
        return float(self.report("sample")["share"]) if self.has("reports/sample.json") else 1.0

    @property
    def earlier_deliveries(self) -> list[str]:
        """For a table without months, the runs that hold its past, oldest first."""
        return list(self.report("deliveries")["earlier"]) if self.has("reports/deliveries.json") else []

    @cached_property
    def cards(self) -> dict[str, str]:
        names = [name for name in self.names if name.startswith("cards/")]
        return {Path(name).stem: self.path(name).read_text(encoding="utf-8") for name in names}

    def table(
        self, name: str, client_ids: Collection[str] | None = None, columns: list[str] | None = None
    ) -> pd.DataFrame:
        """Its rows in order of id, for all clients or some."""
        parts = [self._rows(file, client_ids, columns) for file in self.table_files(name, self.parts_of(client_ids))]
        return parts[0] if len(parts) == 1 else in_order(parts)

    def _rows(self, file: str, client_ids: Collection[str] | None, columns: list[str] | None) -> pd.DataFrame:
        try:
            if client_ids is not None and len(client_ids) == 1 and columns is None:
                return self._read_lately(file, tuple(client_ids), None).to_pandas()
            return self._read(file, client_ids, columns).to_pandas()
        except (OSError, pa.ArrowInvalid, UserError):
            if now := self.rewritten():
                return now._rows(file, client_ids, columns)
            raise

    def _read(self, file: str, client_ids: Collection[str] | None, columns: list[str] | None) -> pa.Table:
        from pyarrow import dataset  # a build and most questions do without

        wanted = None if client_ids is None else dataset.field("client_id").isin(_never_empty(client_ids))
        source = _patched(self, file) if self.is_patched(file) else self._opened(self.path(file))
        return source.to_table(columns=columns, filter=wanted)

    def parts(self, name: str, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        """A table's rows, for each part in turn."""
        for number in self.parts_of(None):
            yield self._rows(table_file(name, number, self.starts), None, columns)

    def client_ids(self) -> pd.Series:
        """Of any month."""
        parts = self.parts(input_table("clients"), ["client_id"])
        return pd.concat((part["client_id"].drop_duplicates() for part in parts), ignore_index=True)

    def latest_leavers(self) -> int:
        """How many left in the latest month. A label without months does not say."""
        roles = {column.role: column for column in self.own_columns}
        if not {"label", "month"} <= roles.keys():
            return 0
        label = roles["label"]
        return sum(int(part[label.name].isin(label.yes).sum()) for part in self.parts(LATEST, [label.name]))

    def export(self) -> pd.DataFrame:
        return self.table(LATEST)[[column.name for column in self.manifest.columns]]

    def bank(self, client_ids: Collection[str] | None = None) -> Bank:
        """The tables that the run was built from, whole or for some clients."""
        tables = {
            name: self.table(input_table(name), client_ids if name in CLIENT_TABLES else None)
            for name in self._input_names
        }
        through = None if client_ids is None or self.manifest.as_of is None else pd.Timestamp(self.manifest.as_of)
        return Bank(columns=self.own_columns, through=through, **tables)

    def banks(self) -> Iterator[Bank]:
        """Those tables, for each part in turn."""
        readers = {name: self.parts(input_table(name)) for name in self._input_names}
        for _ in self.starts:
            yield Bank(columns=self.own_columns, **{name: next(reader) for name, reader in readers.items()})

    @property
    def _input_names(self) -> list[str]:
        return [name for name in TABLES if self.has(input_table(name))]

    @cached_property
    def _feature_notes(self) -> tuple[dict[str, Feature], dict[str, list[Any]]]:
        stored = json.loads(self.path(FEATURE_NOTES).read_bytes())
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
        rebuilt = pipeline.unscored(self._bank_with(changed.clients), self.builder, months=1).features
        values = rebuilt.values.set_axis(rebuilt.keys["client_id"]).loc[changed.clients["client_id"]]
        return replace(changed, features=replace(changed.features, values=values.set_axis(changed.clients.index)))

    def _bank_with(self, latest: pd.DataFrame) -> Bank:
        """These clients' tables, with `latest` in place of their latest rows, and balances that agree with it."""
        if self.builder.history is None:
            return Bank(latest, self.own_columns)
        bank = self.bank(latest["client_id"])
        stored, rows = bank.clients, latest[bank.clients.columns]
        if (total := bank.meaning("balance")) and self.builder.history.balances:
            before = stored.drop_duplicates("client_id", keep="last").set_index("client_id")[total.name]
            change = rows.set_index("client_id")[total.name].astype(float) - before.astype(float)
            bank = self.builder.history.balances.moved(bank, change)
        if bank.has_months:
            rows = pd.concat([stored[stored["month"] < rows["month"].max()], rows]).sort_values(["client_id", "month"])
        return replace(bank, clients=rows.reset_index(drop=True))

    def all_inputs(self, client_ids: Collection[str] | None = None) -> Inputs:
        """These clients' rows of every month, with their features built again and their stored scores."""
        inputs = pipeline.unscored(self.bank(client_ids), self.builder)
        _, scores = self._split(self.table(self.scored_table, client_ids))
        return pipeline.with_scores(inputs, scores.set_axis(inputs.clients.index))

    def _split(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        own = {"month", *(column.name for column in self.own_columns)}
        is_own = rows.columns.isin(own)
        return rows.loc[:, is_own], rows.loc[:, ~is_own]


def _opened(path: Path) -> Any:
    from pyarrow import dataset, fs

    file = dataset.ParquetFileFormat().make_fragment(str(path), fs.LocalFileSystem())
    file.ensure_complete_metadata()
    return file


@lru_cache(maxsize=PATCHED_FILES)
def _patched(run: Run, file: str) -> Any:
    from pyarrow import dataset

    return dataset.dataset(run.whole(file))


def _never_empty(client_ids: Collection[str]) -> list[str]:
    """No client's id is empty, and that one gives the list a type when there are no others."""
    return list(client_ids) or [""]

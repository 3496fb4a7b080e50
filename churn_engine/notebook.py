"""The engine for notebooks: DataFrames in and out, through the same reader and workspace as the command line."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from churn_engine.data.bank import TABLES
from churn_engine.data.sources.discovery import prepared
from churn_engine.data.sources.files import read_file
from churn_engine.data.tables.client_keys import SOURCE_ROW
from churn_engine.data.tables.new_clients import keys_by_row
from churn_engine.data.vocabulary import key
from churn_engine.errors import UserError
from churn_engine.settings import TableSettings
from churn_engine.workspace.build import build, retrain
from churn_engine.workspace.gate.objections import Consent, Stopped
from churn_engine.workspace.refresh import refresh
from churn_engine.workspace.run import Run
from churn_engine.workspace.scoring import score_file
from churn_engine.workspace.workspace import Workspace


class Engine:
    """The models in a workspace folder, which `churn-assistant serve` can open too.

    `build` and `score` return a row for each row of `clients`, in its order and under its index. The scores are blank
    where the row was set aside, or is of an earlier month than the latest.

    Rows that would lose or distort what the workspace holds raise `Stopped`, unless `replace` or `accept` is set.
    """

    def __init__(self, workspace: Path | str) -> None:
        self.workspace = Workspace(workspace)

    def build(
        self,
        clients: pd.DataFrame | None = None,
        *,
        target: str | None = None,
        id_column: str | None = None,
        replace: bool = False,
        accept: bool = False,
        **tables: pd.DataFrame,
    ) -> pd.DataFrame:
        """Trains, publishes a run and returns its scores. Further tables go by name, as in `transactions=...`."""
        for name, spec in self.workspace.settings().tables.items():
            given = clients is not None if name == "clients" else name in tables
            if given and spec.file and Path(spec.file).expanduser().is_absolute():
                raise UserError(f"workspace.toml reads {name} from {spec.file}. Remove that line, or the DataFrame.")
        with _as_files(clients, tables) as folder:
            consent = Consent(replace=replace, accept=accept)
            run = build(self.workspace, folder, target=target, id_column=id_column, consent=consent)
            return self._aligned(run.export(), clients, folder, run)

    def refresh(
        self,
        clients: pd.DataFrame | None = None,
        *,
        replace: bool = False,
        accept: bool = False,
        **tables: pd.DataFrame,
    ) -> pd.DataFrame:
        """Adds these rows to the data, publishes a run with the same models, and returns `scores()`."""
        with _as_files(clients, tables) as folder:
            refresh(self.workspace, folder, consent=Consent(replace=replace, accept=accept))
        return self.scores()

    def retrain(self) -> pd.DataFrame:
        """Trains on all that has been delivered, publishes a run, and returns `scores()`."""
        return _by_client(retrain(self.workspace).export())

    def scores(self) -> pd.DataFrame:
        """A row per client for the latest month, under the client's id: the inputs and every score."""
        return _by_client(self.workspace.run().export())

    def score(
        self, clients: pd.DataFrame | None = None, *, accept: bool = False, **tables: pd.DataFrame
    ) -> pd.DataFrame:
        """Scores new rows with the current models, and stores nothing."""
        run = self.workspace.run()
        with _as_files(clients, tables) as folder:
            scores = score_file(run, folder, self.workspace.settings(), Consent(accept=accept))
            return self._aligned(scores, clients, folder, run)

    def contributions(self, client_ids: Collection[str]) -> pd.DataFrame:
        """A row per client, which adds up to TRIAD's score: log-odds, or in the paper's form the probability."""
        run = self.workspace.run()
        stage, inputs = run.stage("churn"), run.latest_inputs([str(client_id) for client_id in client_ids])
        if unknown := {*map(str, client_ids)} - {*inputs.clients["client_id"]}:
            raise UserError(f"There is no client {min(unknown)} in the latest month.")
        features, folds = stage.rows(inputs)
        start, parts = stage.model.contributions(features.values, folds)
        parts.insert(0, "(start)", start)
        return parts.set_axis(pd.Index(inputs.clients["client_id"]))

    def report(self, name: str) -> dict[str, Any]:
        """The figures behind a model card: "churn", "cascade", "tiers", "literacy", "voice", "crm" or "data"."""
        return self.workspace.run().report(name)

    def _aligned(self, scores: pd.DataFrame, clients: pd.DataFrame | None, folder: Path, run: Run) -> pd.DataFrame:
        """The reader tidies ids and months, so it is asked again which each row has."""
        if clients is None:
            return _by_client(scores)
        spec = self.workspace.settings().tables.get("clients", TableSettings())
        sheet = prepared(read_file(folder / "clients.parquet", "clients", spec))
        keys = keys_by_row(sheet, run.manifest.settings.columns, run.own_columns)
        if keys is None:
            placed = scores.set_axis(scores[SOURCE_ROW] - 1)
        else:
            placed = keys.join(scores.set_index(list(keys)), on=list(keys))[scores.columns]
        return placed.reindex(range(len(clients))).set_axis(clients.index)


def _by_client(scores: pd.DataFrame) -> pd.DataFrame:
    """Under row numbers, pandas would pair these rows with any other table's."""
    return scores.set_axis(pd.Index(scores["client_id"]).rename(None))


@contextmanager
def _as_files(clients: pd.DataFrame | None, tables: dict[str, pd.DataFrame]) -> Iterator[Path]:
    if unknown := tables.keys() - {*TABLES}:
        raise UserError(f"There is no table {min(unknown)!r}. The tables are {', '.join(TABLES)}.")
    with TemporaryDirectory() as folder:
        for name, table in (tables if clients is None else {"clients": clients, **tables}).items():
            # A named index is usually the id. A column of mixed objects goes as text, for the reader to parse.
            flat = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
            flat = flat.drop(columns=[name for name in flat if key(name) == key(SOURCE_ROW)])  # of some other table
            mixed = {column: "str" for column, dtype in flat.dtypes.items() if dtype == "object"}
            flat.astype(mixed).to_parquet(Path(folder, f"{name}.parquet"), index=False)
        try:
            yield Path(folder)
        except Stopped as stopped:
            stopped.args = (re.sub(r"--(replace|accept)\b", r"\1=True", str(stopped)),)
            raise

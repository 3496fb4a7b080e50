"""The engine for notebooks: DataFrames in and out, through the same reader and workspace as the command line."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from churn_engine.data.bank import TABLES
from churn_engine.errors import UserError
from churn_engine.workspace.build import build
from churn_engine.workspace.scoring import score_file
from churn_engine.workspace.workspace import Workspace


class Engine:
    """The models in a workspace folder, which `churn-assistant serve` can open too."""

    def __init__(self, workspace: Path | str) -> None:
        self.workspace = Workspace(workspace)

    def build(
        self,
        clients: pd.DataFrame | None = None,
        *,
        target: str | None = None,
        id_column: str | None = None,
        **tables: pd.DataFrame,
    ) -> pd.DataFrame:
        """Trains, publishes a run and returns its scores. Further tables go by name, as in `transactions=...`."""
        with _as_files(clients, tables) as folder:
            return build(self.workspace, folder, target=target, id_column=id_column).export()

    def scores(self) -> pd.DataFrame:
        """A row per client for the latest month: the inputs and every score."""
        return self.workspace.run().export()

    def score(self, clients: pd.DataFrame | None = None, **tables: pd.DataFrame) -> pd.DataFrame:
        """Scores new rows with the current models, and stores nothing."""
        with _as_files(clients, tables) as folder:
            return score_file(self.workspace.run(), folder, self.workspace.settings())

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


@contextmanager
def _as_files(clients: pd.DataFrame | None, tables: dict[str, pd.DataFrame]) -> Iterator[Path]:
    if unknown := tables.keys() - {*TABLES}:
        raise UserError(f"There is no table {min(unknown)!r}. The tables are {', '.join(TABLES)}.")
    with TemporaryDirectory() as folder:
        for name, table in (tables if clients is None else {"clients": clients, **tables}).items():
            # A named index is usually the id. A column of mixed objects goes as text, for the reader to parse.
            flat = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
            mixed = {column: "str" for column, dtype in flat.dtypes.items() if dtype == "object"}
            flat.astype(mixed).to_parquet(Path(folder, f"{name}.parquet"), index=False)
        yield Path(folder)

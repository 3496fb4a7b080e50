"""Scoring one stored part on an executor."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from churn_engine import pipeline
from churn_engine.data.bank import Bank
from churn_engine.features.builder import FeatureBuilder
from churn_engine.partitions import client_tables, score_part
from churn_engine.schema import Column
from churn_engine.spark.tasks import write_part
from churn_engine.stage import Inputs
from churn_engine.workspace.run import part_file
from churn_engine.workspace.writing import Tally, input_tables, stored_tables, tally


@dataclass(frozen=True)
class Scorer:
    folder: Path
    front: Bank
    stages: list[str]
    columns: list[Column]

    def store(self, part: tuple[int, pd.DataFrame]) -> Tally:
        """Writes a part's scored rows. It comes with the scores that training gave its sampled clients, by id."""
        number, trained = part
        builder = FeatureBuilder.load(self.folder / "models/features")
        stages = [pipeline.stage_class(name).load(self.folder / "models" / name) for name in self.stages]
        tables = client_tables(self.front)
        files = zip(tables, input_tables(tables), strict=True)
        bank = replace(self.front, **{name: pd.read_parquet(self.folder / part_file(f, number)) for name, f in files})
        stored = stored_tables(_with_trained(score_part(bank, self.front, builder, stages, history=True), trained))
        write_part(self.folder, number, stored)
        # Every part holds the market's figures, which count once.
        given = {n: t if n in tables or number == 0 else t.head(0) for n, t in bank.tables.items()}
        return tally(given, stored, self.columns)


def _with_trained(inputs: Inputs, trained: pd.DataFrame) -> Inputs:
    """Today's models saw the sampled clients' outcomes, so those clients keep their held-out scores from training.

    Only they have outcomes and held-out marks, as the reports' figures are theirs.
    """
    sampled = inputs.clients["client_id"].isin(trained.index)
    marks = dict.fromkeys(trained.select_dtypes(bool).columns.difference(inputs.scores.columns), False)
    scores = pd.concat([trained.set_axis(sampled.index[sampled]), inputs.scores[~sampled].assign(**marks)])
    return replace(inputs, scores=scores.sort_index())

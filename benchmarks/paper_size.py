"""The cascade at its paper's size, from CSV files to scores, beside pandas and XGBoost.

python benchmarks/paper_size.py [CLIENTS [SEED]]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from measuring import Cost, apart, measured, report, simulate
from peers.pandas_cascade import cascade

from churn_engine import pipeline
from churn_engine.cascade.stage import CascadeStage
from churn_engine.data.load import load_bank
from churn_engine.evaluation.metrics import ranking_metrics
from churn_engine.evaluation.splits import time_split
from churn_engine.features.builder import FeatureBuilder
from churn_engine.settings import Settings


def ours(folder: Path) -> tuple[Cost, pd.DataFrame, str]:
    with measured() as cost:
        loaded = load_bank(folder, Settings())
        inputs = pipeline.unscored(loaded.bank, FeatureBuilder.fit(loaded.bank, loaded.settings))
        scores = CascadeStage.train(inputs, loaded.settings).scores
    test = scores[scores["_outflow_held_out"]].rename(
        columns={"_outflow_outcome": "outcome", "outflow_probability": "risk"}
    )
    return cost, test, "{:,} client-months, {} features".format(*inputs.features.values.shape)


def peer(folder: Path) -> tuple[Cost, pd.DataFrame, str]:
    def split(rows: pd.DataFrame) -> list[pd.DataFrame]:
        return [rows[part] for part in vars(time_split(rows, rows["outcome"].notna(), 3, seed=0)).values()]

    with measured() as cost:
        _, test, feature_count = cascade(folder, split)
    return cost, test, f"{feature_count} features"


def main(clients: int = 28_800, seed: int = 32) -> None:
    with TemporaryDirectory() as scratch:
        folder = simulate(Path(scratch), clients, seed)
        sides = {"engine": apart(ours, folder), "pandas and XGBoost": apart(peer, folder)}
    report("The cascade, from files to scores", {side: cost for side, (cost, _, _) in sides.items()})
    own, other = (test["outcome"].astype(int) for _, test, _ in sides.values())
    assert own.equals(other), "The sides must be tested on the same rows and outcomes."
    for side, (_, test, size) in sides.items():
        print(f"  {side}: {size}; PR-AUC {ranking_metrics(test['outcome'], test['risk'])['pr_auc']:.4f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""The cascade's test figures on simulated banks: python benchmarks/cascade.py [--clients N] [--seeds S ...]"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from churn_engine import pipeline
from churn_engine.cascade.stage import CascadeStage
from churn_engine.data.load import load_bank
from churn_engine.data.simulator.files import write_files
from churn_engine.features.builder import FeatureBuilder
from churn_engine.settings import Settings

SHOWN = {
    "outflow": ["pr_auc", "precision", "recall", "precision_top_1", "capture_top_5", "calibration_error"],
    "amount": ["log_r2", "average_log_r2", "within_one_bucket", "large_ratio", "range_coverage", "expected_ratio"],
    "product": ["macro_f1", "weighted_f1"],
    "destination": ["accuracy", "macro_f1", "top_3_accuracy"],
}


def measure(clients: int, seed: int) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), clients=clients, seed=seed)
        loaded = load_bank(Path(folder), Settings())
    inputs = pipeline.unscored(loaded.bank, FeatureBuilder.fit(loaded.bank, loaded.settings))
    trained = CascadeStage.train(inputs, loaded.settings)
    stages, past = trained.report["stages"], trained.scores.dropna(subset="_outflow_outcome")
    low, high = stages["amount"]["details"]["intervals"]["expected_ratio"]
    forms = {name: round(form["macro_f1"], 3) for name, form in stages["destination"]["details"]["forms"].items()}
    print(
        f"Seed {seed}: {inputs.features.values.shape}. Expected "
        f"over actual: {stages['amount']['groups']['all']['model']['expected_ratio']:.2f} ({low:.2f} to {high:.2f}) on "
        f"test rows, {past['expected_outflow'].sum() / past['_outflow_amount'].sum():.2f} on all labelled months. "
        f"Destination macro-F1 of each form alone: {forms}"
    )
    figures = {
        (group, side): {(name, key): stages[name]["groups"][group][side][key] for name in SHOWN for key in SHOWN[name]}
        for group in ("all", "no_recent_outflow")
        for side in ("model", "rule")
    }
    return pd.DataFrame(figures, dtype=float)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=3000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    options = parser.parse_args()
    tables = [measure(options.clients, seed) for seed in options.seeds]
    print((sum(tables) / len(tables)).round(3).to_string())

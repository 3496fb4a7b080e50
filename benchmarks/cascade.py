"""The cascade's test figures on simulated banks.

python benchmarks/cascade.py [--clients N] [--seeds S ...] [--search-trials N]
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd
from measuring import measured

from churn_engine import pipeline
from churn_engine.cascade.stage import CascadeStage
from churn_engine.data.load import load_bank
from churn_engine.data.simulator.files import write_files
from churn_engine.features.builder import FeatureBuilder
from churn_engine.settings import CascadeSettings, Settings

SHOWN = {
    "outflow": ["pr_auc", "precision", "recall", "precision_top_1", "capture_top_5", "calibration_error"],
    "amount": ["log_r2", "average_log_r2", "within_one_bucket", "large_ratio", "range_coverage", "expected_ratio"],
    "product": ["macro_f1", "weighted_f1"],
    "destination": ["accuracy", "macro_f1", "top_3_accuracy"],
}


def print_totals(labelled: pd.DataFrame) -> None:
    """Simulated accounts close on a month's last day, and 90 days hold two such days or three."""
    end = labelled["month"] + pd.offsets.MonthEnd(0)
    has_three = end + pd.offsets.MonthEnd(3) <= end + pd.Timedelta(days=90)
    for name, rows in (
        ("test rows", labelled[labelled["_outflow_held_out"]]),
        ("all labelled months", labelled),
        ("windows with two month ends", labelled[~has_three]),
        ("windows with three", labelled[has_three]),
    ):
        expected, actual = rows["expected_outflow"].mean(), rows["_outflow_amount"].mean()
        print(f"  {name:<30}expected {expected:.0f} a row, actual {actual:.0f}: {expected / actual:.2f}")


def measure(clients: int, seed: int, search_trials: int) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), clients=clients, seed=seed)
        loaded = load_bank(Path(folder), Settings(cascade=CascadeSettings(search_trials=search_trials)))
    inputs = pipeline.unscored(loaded.bank, FeatureBuilder.fit(loaded.bank, loaded.settings))
    with measured() as cost:
        trained = CascadeStage.train(inputs, loaded.settings)
    stages = trained.report.as_json()["stages"]
    forms = {name: round(form["macro_f1"], 3) for name, form in stages["destination"]["details"]["forms"].items()}
    print(f"Seed {seed}: {inputs.features.values.shape}, {cost.cpu:.1f} CPU-s. Destination macro-F1 by form: {forms}")
    print_totals(inputs.features.keys.join(trained.scores).dropna(subset="_outflow_outcome"))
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
    parser.add_argument("--search-trials", type=int, default=0)
    options = parser.parse_args()
    tables = [measure(options.clients, seed, options.search_trials) for seed in options.seeds]
    print((sum(tables) / len(tables)).round(3).to_string())

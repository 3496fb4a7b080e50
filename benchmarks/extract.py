"""From a raw extract to scores, beside pandas and XGBoost.

python benchmarks/extract.py [--clients N] [--months N] [--sampling-peer]

The extract is the simulated bank's customers, accounts, transactions and complaints.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import CLI, Cost, apart, command, measured, report

TABLES = ("customers", "accounts", "transactions", "complaints")


def peer(files: Path, tested_file: Path, training_rows: int | None) -> tuple[Cost, int]:
    with measured() as cost:
        from peers.pandas_extract import scores

        today, tested, features = scores(files, training_rows)
        today.to_csv(tested_file.with_suffix(".csv"))
    tested.to_parquet(tested_file)
    return cost, features


def engines_training_rows() -> int:
    from churn_engine.settings import Settings

    return Settings().most_training_rows(has_history=True)


def accuracy(workspace: Path, tested_file: Path) -> str:
    """No score of the engine's comes from a model that saw its client's outcome."""
    import pandas as pd
    from sklearn.metrics import roc_auc_score

    from churn_engine.workspace.run import HISTORY
    from churn_engine.workspace.workspace import Workspace

    ours = Workspace(workspace).run().table(HISTORY, columns=["client_id", "month", "churn_probability"])
    rows = pd.read_parquet(tested_file).merge(ours)
    engine, other = (roc_auc_score(rows["leaves"], rows[name]) for name in ("churn_probability", "peer"))
    return f"churn ROC-AUC on its {len(rows):,} test rows {other:.3f}, the engine's {engine:.3f}"


def main(folder: Path, clients: int, months: int, *, with_sampling_peer: bool) -> None:
    files, workspace = folder / "files", folder / "workspace"
    command(*CLI, "demo", "--raw", "--files", files, "--clients", clients, "--months", months, "--seed", 16)
    for file in files.glob("*.csv"):
        if file.stem not in TABLES:
            file.unlink()
    with (files / "transactions.csv").open("rb") as lines:
        transactions = sum(1 for _ in lines) - 1
    sides = {"engine": command(*CLI, "build", files, "--workspace", workspace)}
    sides["engine"] += command(*CLI, "export", folder / "scores.csv", "--workspace", workspace)
    peers = {"pandas and XGBoost": None}
    if with_sampling_peer:
        peers["the same, on a sample"] = apart(engines_training_rows)
    for name, training_rows in peers.items():
        sides[name], features = apart(peer, files, folder / "tested.parquet", training_rows)
        print(f"{name}: {features} features; {apart(accuracy, workspace, folder / 'tested.parquet')}", flush=True)
    report(f"{clients:,} clients and {transactions:,} transactions", sides)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=100_000)
    parser.add_argument("--months", type=int, default=12)
    parser.add_argument("--sampling-peer", action="store_true", help="Also train it on as few rows as the engine.")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(Path(scratch), options.clients, options.months, with_sampling_peer=options.sampling_peer)

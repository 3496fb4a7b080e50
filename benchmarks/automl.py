"""The churn model beside FLAML with 30 seconds, on held-out quarters of each public table.

python benchmarks/automl.py [SEED]
"""

import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from measuring import CLI, HERE, PEERS_PYTHON, PUBLIC, TABLES, Cost, apart, command, report, typical

FOLDS = 4
# The id, the label, and what else FLAML is spared. Our models leave gender out, so both sides do.
COLUMNS = {
    "bank": ("CustomerId", "Exited", "RowNumber", "Surname", "Gender"),
    "telco": ("customerID", "Churn", "gender"),
}


def split(name: str, fold: int, seed: int, folder: Path) -> list[bool]:
    """Writes the training rows and the unlabelled test rows, in order of id, and returns the test rows' labels."""
    import pandas as pd

    client, label, *_ = COLUMNS[name]
    table = pd.read_csv(PUBLIC / TABLES[name], dtype=str).sample(frac=1, random_state=seed)
    test = table.iloc[fold::FOLDS].sort_values(client)
    table.drop(test.index).to_csv(folder / "train.csv", index=False)
    test.drop(columns=label).to_csv(folder / "test.csv", index=False)
    return test[label].isin(["1", "Yes"]).tolist()


def roc_auc(left: list[bool], scores: Path) -> float:
    import pandas as pd
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(left, pd.read_csv(scores)["churn_probability"]))


def compare(name: str, seed: int) -> None:
    client, label, *spared = COLUMNS[name]
    costs, areas = {"build, then score": [], "FLAML": []}, {"build, then score": [], "FLAML": []}
    for fold in range(FOLDS):
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            left = apart(split, name, fold, seed, folder)
            train, test, scores = (folder / f"{part}.csv" for part in ("train", "test", "scores"))
            at = ("--workspace", folder / "workspace")
            commands = {
                "build, then score": [(*CLI, "build", train, *at), (*CLI, "score", test, "--output", scores, *at)],
                "FLAML": [(PEERS_PYTHON, HERE / "peers" / "flaml_fit.py", train, test, scores, label, client, *spared)],
            }
            for side, lines in commands.items():
                costs[side].append(sum((command(*words) for words in lines), start=Cost()))
                areas[side].append(apart(roc_auc, left, scores))
    report(f"The {name} table, from files to test scores", {side: typical(own) for side, own in costs.items()})
    for side, own in areas.items():
        print(f"  ROC-AUC of {side}: {mean(own):.4f}; by fold {', '.join(f'{area:.4f}' for area in own)}")


if __name__ == "__main__":
    for table_name in TABLES:
        compare(table_name, int(sys.argv[1]) if sys.argv[1:] else 2027)

"""The best pocket on the bank table against pysubgroup's, each found on 70% of the rows and judged on the other 30%.

Quality is pysubgroup's own measure: the root of the pocket's size, times its churn rate less everyone's.
"""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from measuring import HERE, PEERS_PYTHON, PUBLIC, TABLES

from churn_engine.analysis.pockets import find_pockets
from churn_engine.analysis.rules import passes

SPLITS = 30


def judged(bank: pd.DataFrame, inside: np.ndarray, trains: np.ndarray) -> dict[str, float]:
    left = bank["Exited"][inside & ~trains]
    quality = np.sqrt(len(left)) * (left.mean() - bank["Exited"][~trains].mean())
    return {"clients": len(left), "rate": left.mean(), "quality": quality}


def peer_rules(bank: pd.DataFrame, splits: list[np.ndarray]) -> list[np.ndarray]:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.csv") for number in range(len(splits))]
        for path, trains in zip(paths, splits, strict=True):
            bank.drop(columns="CustomerId").assign(trains=trains).to_csv(path, index=False)
        lines = subprocess.check_output([PEERS_PYTHON, HERE / "peers" / "subgroups.py", "Exited", *paths]).splitlines()
    return [bank.index.isin(json.loads(line)["inside"]) for line in lines]


if __name__ == "__main__":
    bank = pd.read_csv(PUBLIC / TABLES["bank"]).drop(columns=["RowNumber", "Surname"]).astype({"Exited": bool})
    splits = [np.random.default_rng(seed).random(len(bank)) < 0.7 for seed in range(SPLITS)]
    rules = {
        "find_pockets": [
            passes(find_pockets(bank[own], "Exited", client="CustomerId").found[0].rule, bank) for own in splits
        ],
        "pysubgroup": peer_rules(bank, splits),
        "46 or older and inactive": [(bank["Age"] >= 46) & (bank["IsActiveMember"] == 0)] * SPLITS,
    }
    results = {name: pd.DataFrame(map(judged, [bank] * SPLITS, own, splits)) for name, own in rules.items()}
    print(pd.DataFrame({name: own.mean() for name, own in results.items()}).T.round(3))
    gaps = results["find_pockets"]["quality"] - results["pysubgroup"]["quality"]
    print(
        f"Gap in quality: {gaps.mean():+.2f} (sd {gaps.std():.2f}); at least as good in {(gaps >= 0).sum()} of {SPLITS}"
    )

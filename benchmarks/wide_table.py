"""A generated table with a row per client and 40 columns, some of which bear on who left."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

REGIONS = ["North", "South", "East", "West", "Central"]


def write_clients(path: Path, rows: int, seed: int) -> Path:
    random = np.random.default_rng(seed)
    age, products = random.integers(18, 90, rows), random.integers(1, 5, rows)
    balance, complaints = random.lognormal(9, 1.3, rows).round(2), random.poisson(0.4, rows)
    log_odds = 0.02 * age - 0.2 * np.log(balance) + 0.6 * complaints + 0.8 * (products == 1) * (age > 50) - 1.2
    columns = {
        "client_id": [f"C{number:07d}" for number in random.permutation(rows)],
        "churned": random.binomial(1, 1 / (1 + np.exp(-log_odds))),
        "age": age,
        "balance": balance,
        "product_count": products,
        "complaints": complaints,
    }
    columns |= {f"amount_{letter}": random.normal(5000, 3000, rows).round(2) for letter in "bcdefghjklmnpq"}
    columns |= {f"figure_{letter}": random.integers(0, 90, rows) for letter in "bcdefghjkl"}
    for name in ("region", *(f"group_{letter}" for letter in "bcdefghjk")):
        levels = REGIONS if name == "region" else [f"{name[-1].upper()}{number}" for number in range(4)]
        columns[name] = pa.array(levels).take(random.integers(0, len(levels), rows))
    pyarrow.csv.write_csv(pa.table(columns), path)
    return path

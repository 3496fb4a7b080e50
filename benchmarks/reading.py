"""CPU time to read two large generated files, beside plain `pandas.read_csv`."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from churn_engine.data.load import load_bank
from churn_engine.settings import Settings

RANDOM = np.random.default_rng(0)


def drawn(values: list[str], rows: int) -> pa.Array:
    return pa.array(values).take(RANDOM.integers(0, len(values), rows))


def clients(rows: int = 1_000_000) -> pa.Table:
    columns = {"customer_id": RANDOM.permutation(rows) + 10**7, "churned": RANDOM.binomial(1, 0.2, rows)}
    columns |= {f"amount_{n}": RANDOM.normal(5000, 3000, rows).round(2) for n in range(16)}
    columns |= {f"figure_{n}": RANDOM.integers(0, 2 if n < 4 else 90, rows) for n in range(12)}
    return pa.table(columns | {f"group_{n}": drawn(["North", "South", "East", "West"], rows) for n in range(10)})


def transactions(rows: int = 5_000_000) -> pa.Table:
    return pa.table(
        {
            "client_id": drawn([f"C{n:06d}" for n in range(50_000)], rows),
            "date": drawn(list(pd.date_range("2025-01-01", periods=365).strftime("%Y-%m-%d")), rows),
            "amount": RANDOM.normal(0, 900, rows).round(2),
            "institution": drawn(["", "First Bank", "Second Bank"], rows),
            "kind": drawn(["transfer", "other"], rows),
            "product": drawn(["savings", "gic"], rows),
        }
    )


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


if __name__ == "__main__":
    for make in (clients, transactions):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{make.__name__}.csv")
            pyarrow.csv.write_csv(make(), path, pyarrow.csv.WriteOptions(quoting_style="none"))
            ours, plain = cpu_seconds(partial(load_bank, path, Settings())), cpu_seconds(partial(pd.read_csv, path))
            print(f"{path.name}, {path.stat().st_size / 1e6:.0f} MB: {ours:.1f} s; pandas.read_csv alone {plain:.1f} s")

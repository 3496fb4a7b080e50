"""Reading, typing and checking two large generated files, beside `pandas.read_csv`: python benchmarks/reading.py"""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from measuring import Cost, apart, measured, report, simulate
from wide_table import write_clients

from churn_engine.data.load import load_bank
from churn_engine.settings import Settings


def ours(path: Path) -> Cost:
    with measured() as cost:
        load_bank(path, Settings())
    return cost


def peer(path: Path) -> Cost:
    with measured() as cost:
        pd.read_csv(path)
    return cost


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        clients = apart(write_clients, Path(scratch, "wide.csv"), 1_000_000, 33)
        for file in (clients, simulate(Path(scratch, "bank"), 43_500, 33) / "transactions.csv"):
            sides = {"engine": apart(ours, file), "pandas.read_csv alone": apart(peer, file)}
            report(f"{file.name}, {file.stat().st_size / 1e6:.0f} MB", sides)

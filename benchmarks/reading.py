"""Reading, typing and checking two large generated files, beside `pandas.read_csv`: python benchmarks/reading.py"""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
from measuring import Cost, apart, measured, report, simulate
from wide_table import write_clients

from churn_engine.data.load import load_bank
from churn_engine.settings import Settings


def ours(path: Path) -> object:
    return load_bank(path, Settings())


def costs(read: Callable[[Path], object], path: Path) -> tuple[Cost, float]:
    """The cost of reading, and the MB that the process holds while it keeps the result."""
    with measured() as cost:
        _kept = read(path)
    return cost, psutil.Process().memory_info().rss / 1e6


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        clients = apart(write_clients, Path(scratch, "wide.csv"), 1_000_000, 33)
        for file in (clients, simulate(Path(scratch, "bank"), 43_500, 33) / "transactions.csv"):
            sides = {"engine": apart(costs, ours, file), "pandas.read_csv alone": apart(costs, pd.read_csv, file)}
            report(f"{file.name}, {file.stat().st_size / 1e6:.0f} MB", {name: own[0] for name, own in sides.items()})
            print("  held afterwards:", "; ".join(f"{name} {held:.0f} MB" for name, (_, held) in sides.items()))

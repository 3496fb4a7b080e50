"""Reading, typing and checking two large generated files, beside `pandas.read_csv`.

python benchmarks/reading.py [ROWS [CLIENTS]]
"""

import sys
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


def main(rows: int = 1_000_000, clients: int = 43_500) -> None:
    with TemporaryDirectory() as scratch:
        wide = apart(write_clients, Path(scratch, "wide.csv"), rows, 33)
        for file in (wide, simulate(Path(scratch, "bank"), clients, 33) / "transactions.csv"):
            sides = {"engine": apart(costs, ours, file), "pandas.read_csv alone": apart(costs, pd.read_csv, file)}
            report(f"{file.name}, {file.stat().st_size / 1e6:.0f} MB", {name: own[0] for name, own in sides.items()})
            print("  held afterwards:", "; ".join(f"{name} {held:.0f} MB" for name, (_, held) in sides.items()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

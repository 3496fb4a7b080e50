"""Simulates a bank, reads it as a user's files and builds its features, with the CPU time of each step.

python benchmarks/features.py [CLIENTS [MONTHS]]
"""

import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import pandas as pd

from churn_engine.cascade.outflows import qualifying_outflows
from churn_engine.data.bank import Bank
from churn_engine.data.load import load_bank
from churn_engine.data.simulator.files import write_files
from churn_engine.features.builder import FeatureBuilder
from churn_engine.features.rows import snapshot_dates
from churn_engine.settings import Settings

Result = TypeVar("Result")


def timed(step: str, work: Callable[[], Result]) -> Result:
    start = time.process_time()
    result = work()
    print(f"{step}: {time.process_time() - start:.2f} CPU seconds")
    return result


def describe_outflows(bank: Bank) -> None:
    snapshots = bank.clients[["client_id"]].assign(day=snapshot_dates(bank.clients["month"], bank))
    snapshots = snapshots[snapshots["day"] + pd.Timedelta(days=90) <= bank.last_date].reset_index(names="row")
    pairs = snapshots.merge(qualifying_outflows(bank.tables["transactions"], Settings().cascade))
    ahead = (pairs["date"] - pairs["day"]).dt.days
    fragmenting = pairs["row"][ahead.between(1, 90)].unique()
    print(f"Fragmenting within 90 days: {len(fragmenting) / len(snapshots):.1%}")
    print(f"Of those, with no earlier outflow: {1 - np.isin(fragmenting, pairs['row'][ahead <= 0]).mean():.0%}")


def main(clients: int = 3000, months: int = 24) -> None:
    with TemporaryDirectory() as folder:
        timed("Simulating and writing", lambda: write_files(Path(folder), clients, months))
        bank = timed("Reading", lambda: load_bank(Path(folder), Settings()).bank)
    print({name: len(table) for name, table in bank.tables.items()})
    describe_outflows(bank)
    builder = timed("Fitting the builder", lambda: FeatureBuilder.fit(bank, Settings()))
    print("Rows and features:", timed("Features", lambda: builder.transform(bank)).values.shape)
    one = bank.only(["C000001"])
    timed("Features of one client", lambda: builder.transform(one))
    tracemalloc.start()
    result = builder.transform(bank).values.memory_usage().sum()
    print(
        f"Result: {result / 1e6:.0f} MB; peak beyond it: {(tracemalloc.get_traced_memory()[1] - result) / 1e6:.0f} MB"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

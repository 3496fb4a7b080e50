"""A simulated bank's size, planted story and outflows: python benchmarks/simulated_bank.py [CLIENTS]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from churn_engine.cascade.outflows import qualifying_outflows
from churn_engine.data.bank import Bank
from churn_engine.data.load import load_bank
from churn_engine.data.simulator.files import write_files
from churn_engine.features.builder import FeatureBuilder
from churn_engine.features.rows import snapshot_dates
from churn_engine.settings import Settings


def describe_outflows(bank: Bank) -> None:
    snapshots = bank.clients[["client_id"]].assign(day=snapshot_dates(bank.clients["month"], bank))
    snapshots = snapshots[snapshots["day"] + pd.Timedelta(days=90) <= bank.last_date].reset_index(names="row")
    pairs = snapshots.merge(qualifying_outflows(bank.tables["transactions"], Settings().cascade))
    ahead = (pairs["date"] - pairs["day"]).dt.days
    fragmenting = pairs["row"][ahead.between(1, 90)].unique()
    print(f"Fragmenting within 90 days: {len(fragmenting) / len(snapshots):.1%}")
    print(f"Of those, with no earlier outflow: {1 - np.isin(fragmenting, pairs['row'][ahead <= 0]).mean():.0%}")


def describe_story(clients: pd.DataFrame) -> None:
    left = clients[clients["churned"] == 1]
    print(pd.crosstab(left["month"].dt.to_period("Q"), left["region"] == "West").tail(2))
    for group in ("2 <= tenure_months <= 6", "income_level == 'High' and product_count <= 2"):
        print(f"Monthly churn, by {group}:", clients["churned"].groupby(clients.eval(group)).mean().round(4).to_dict())


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        write_files(Path(folder), *map(int, sys.argv[1:]))
        loaded = load_bank(Path(folder), Settings()).bank
    print({name: len(table) for name, table in loaded.tables.items()})
    print("Features:", len(FeatureBuilder.fit(loaded, Settings()).transform(loaded.only(["C000001"])).described))
    describe_outflows(loaded)
    describe_story(loaded.clients)

"""Client-month features from 5 million simulated transactions, beside the same features as DuckDB window SQL.

python benchmarks/features.py [CLIENTS [SEED]]

Each side starts with the typed table in its own memory and ends with the features there.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd
from measuring import Cost, apart, measured, report, simulate
from peers.window_sql import IS_TRANSFER, build_features

from churn_engine.cascade.outflows import PRODUCTS, destinations
from churn_engine.data.bank import Bank
from churn_engine.data.load import load_bank
from churn_engine.features.builder import FeatureBuilder
from churn_engine.settings import Settings


def prepare(folder: Path) -> int:
    bank = load_bank(folder / "transactions.csv", Settings()).bank
    for name, table in bank.tables.items():
        table.to_parquet(folder / f"{name}.parquet")
    return len(bank.transactions)


def ours(folder: Path) -> Cost:
    tables = {name: pd.read_parquet(folder / f"{name}.parquet") for name in ("clients", "transactions")}
    bank = Bank(columns=(), **tables)
    with measured() as cost:
        features = FeatureBuilder.fit(bank, Settings()).transform(bank)
    features.keys.join(features.values).to_parquet(folder / "ours.parquet")
    return cost


def peer(folder: Path, join: bool) -> Cost:
    """DuckDB is handed the institutions' normal forms, which the engine has to work out."""
    db = duckdb.connect()
    db.execute("SET enable_progress_bar = false")
    db.read_parquet(str(folder / "transactions.parquet")).create("transactions")
    spellings = db.sql("SELECT DISTINCT institution FROM transactions").df()
    named = spellings.assign(destination=destinations(spellings["institution"], Settings().cascade)).dropna()
    db.from_df(named).create("destinations")
    kinds = [kind for (kind,) in db.sql("SELECT DISTINCT kind FROM transactions").fetchall()]
    # Only those that were sent an outflow have features. In a small bank, some institutions are never sent one.
    outflows = f"FROM transactions NATURAL JOIN destinations WHERE amount < 0 AND {IS_TRANSFER}"
    sent_to = db.sql(f"SELECT DISTINCT destination {outflows}")
    levels = {"destination": sorted(sent_to.df()["destination"]), "product": [*PRODUCTS]}
    with measured() as cost:
        build_features(db, kinds, levels, join=join)
    db.table("features").order("client_id, month").write_parquet(str(folder / "peer.parquet"))
    return cost


def check_equal(folder: Path) -> tuple[int, int]:
    """Every cell, to the precision of float32. Sums that cancel may differ by a millionth of a cent."""
    own, other = (pd.read_parquet(folder / f"{side}.parquet") for side in ("ours", "peer"))
    assert sorted(own) == sorted(other), set(own) ^ set(other)
    for name, values in own.items():
        if values.dtype.kind == "f":
            np.testing.assert_allclose(values, other[name], rtol=2e-7, atol=1e-8, err_msg=name)
        else:
            assert values.astype(other[name].dtype).equals(other[name]), name
    return len(own), own.shape[1] - 2


def main(clients: int = 43_500, seed: int = 31) -> None:
    with TemporaryDirectory() as scratch:
        folder = simulate(Path(scratch), clients, seed)
        count = apart(prepare, folder)
        sides = {"engine": apart(ours, folder)}
        for name, join in (("DuckDB, window SQL", False), ("DuckDB, with a range join", True)):
            sides[name] = apart(peer, folder, join)
            rows, features = apart(check_equal, folder)
        report(f"{count:,} transactions; equal in all {rows:,} rows of {features} features", sides)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

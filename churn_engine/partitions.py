"""Features and scores for some clients at a time, on one machine or on Spark."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from churn_engine import pipeline
from churn_engine.data.bank import CLIENT_TABLES, Bank
from churn_engine.features.builder import FeatureBuilder
from churn_engine.features.family import positions
from churn_engine.stage import Inputs, Stage

PART_CLIENTS = 5_000


def score_part(part: Bank, front: Bank, builder: FeatureBuilder, stages: Sequence[Stage], *, history: bool) -> Inputs:
    """The part's scored rows, for every month or the latest. `front` is the whole bank's `frontier`.

    Features and stages take today's date from their tables, and a part's own may end early, as leavers' do. So the
    frontier's clients are scored along with every part, and then left out.
    """
    own = part.clients["client_id"].unique()
    others = front.clients["client_id"]
    inputs = pipeline.unscored(joined([front.only(others[~others.isin(own)]), part]), builder)
    scored = pipeline.score(inputs if history else pipeline.latest(inputs), stages)
    return pipeline.rows_of(scored, scored.clients["client_id"].isin(own))


def frontier(bank: Bank) -> Bank:
    """The few clients who hold each table's latest row."""
    holders: list[str] = []
    for table in client_tables(bank).values():
        rows = table.filter(["client_id", "month", "date"]).dropna(subset="client_id")
        for name in rows.select_dtypes("datetime"):
            holders += rows.nlargest(1, name)["client_id"].tolist()
        holders += rows["client_id"].head(1).tolist()  # so that no table is empty
    return replace(bank.only(holders), through=None)


def joined(banks: Sequence[Bank]) -> Bank:
    """One bank from banks of different clients."""
    tables = {
        name: pd.concat([bank.tables[name] for bank in banks]).sort_values(
            "client_id", kind="stable", ignore_index=True
        )
        for name in client_tables(banks[0])
    }
    return replace(banks[0], through=None, **tables)


def split(bank: Bank, size: int = PART_CLIENTS) -> Iterator[Bank]:
    """The bank in parts of `size` clients, in order of id."""
    ids, tables = pd.Index(bank.clients["client_id"].unique()), client_tables(bank)
    rows = {name: table.groupby(positions(table["client_id"], ids) // size).indices for name, table in tables.items()}
    for number in range(max(len(ids) - 1, 0) // size + 1):
        yield replace(bank, **{name: table.take(rows[name].get(number, [])) for name, table in tables.items()})


def client_tables(bank: Bank) -> dict[str, pd.DataFrame]:
    return {name: table for name, table in bank.tables.items() if name in CLIENT_TABLES}

"""Features and scores for some clients at a time, on one machine or on Spark.

A part is a range of client ids, and `starts` lists each part's least id. Spellings that the reader takes for one id
share a part.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from churn_engine import pipeline
from churn_engine.data.bank import CLIENT_TABLES, Bank, with_text
from churn_engine.data.tables.rows import loose_ids
from churn_engine.evaluation.splits import id_draws
from churn_engine.features.builder import FeatureBuilder
from churn_engine.stage import Inputs, Stage

PART_ROWS = 200_000  # clients, or client-months
ONE_PART = ("",)


def part_starts(client_ids: pd.Series, count: float) -> list[str]:
    """Bounds that cut these clients evenly into about so many parts."""
    if round(count) <= 1:
        return list(ONE_PART)
    ids = loose_ids(client_ids.drop_duplicates()).drop_duplicates().sort_values()
    firsts = np.linspace(0, len(ids), round(count), endpoint=False, dtype=int)
    return ["", *ids.iloc[np.unique(firsts)[1:]]]


def part_numbers(client_ids: pd.Series, starts: Sequence[str]) -> np.ndarray:
    """Each row's part. A row with no client is in the first."""
    codes, distinct = pd.factorize(client_ids)
    ids = loose_ids(pd.Series(distinct, dtype="str")).to_numpy(object)
    return np.asarray(np.append(np.searchsorted(np.array(starts, object), ids, side="right") - 1, 0)[codes])


def rows_by_part(rows: pa.Table, client_ids: pd.Series, starts: Sequence[str]) -> Iterator[tuple[int, pa.Table]]:
    for number, places in client_ids.groupby(part_numbers(client_ids, starts)).indices.items():
        yield int(number), rows.take(places)


def split(bank: Bank, starts: Sequence[str]) -> Iterator[Bank]:
    """Each part in turn. All of them hold the market's figures."""
    if len(starts) == 1:
        yield bank
        return
    tables = client_tables(bank)
    rows = {name: table.groupby(part_numbers(table["client_id"], starts)).indices for name, table in tables.items()}
    for number in range(len(starts)):
        of_part = {
            name: table.take(rows[name].get(number, [])).reset_index(drop=True) for name, table in tables.items()
        }
        # As a category, a part's ids would bring every client's along.
        yield replace(bank, **{name: with_text(table) for name, table in of_part.items()})


def score_part(
    part: Bank, front: Bank, builder: FeatureBuilder, stages: Sequence[Stage], months: int | None = None
) -> Inputs:
    """The part's scored rows, for every month or for so many of the latest. `front` is the whole bank's `frontier`."""
    bank = joined([front.only(_strangers(part, front)), part])
    return own_rows(pipeline.score(pipeline.unscored(bank, builder, months), stages), part, front)


def own_rows(inputs: Inputs, part: Bank, front: Bank) -> Inputs:
    """Without the frontier's clients from other parts."""
    return pipeline.rows_of(inputs, ~inputs.clients["client_id"].isin(_strangers(part, front)))


def _strangers(part: Bank, front: Bank) -> list[str]:
    """Any table may name them, since a refresh keeps the records of clients who are no longer listed."""
    holders = {holder for table in client_tables(front).values() for holder in table["client_id"].unique()}
    for table in client_tables(part).values():
        holders -= set(table["client_id"][table["client_id"].isin(holders)].unique())
    return list(holders)


def frontier(bank: Bank) -> Bank:
    """The few clients whose rows show how far the bank's data reaches.

    Features, stages and outcomes take such facts as today's date from their tables, and a part's own may end early, as
    leavers' do. So these clients are scored along with every part, and then left out.
    """
    ids = bank.clients["client_id"]
    holders = ids[ids.duplicated()].head(1).tolist()  # a second row shows that the label has a date
    labelled = [bank.clients.dropna(subset=bank.label.name)] if bank.label else []
    for table in [*client_tables(bank).values(), *labelled]:
        rows = table.filter(["client_id", "month", "date"]).dropna(subset="client_id")
        holders += rows["client_id"].head(1).tolist()  # so that no table is empty
        for _, dates in rows.select_dtypes("datetime").items():
            if dates.notna().any():
                holders += rows["client_id"].loc[[dates.idxmin(), dates.idxmax()]].tolist()
    return replace(bank.only(holders), through=None)


def joined(banks: Sequence[Bank]) -> Bank:
    """One bank from banks of different clients."""
    tables = {name: in_order([bank.tables[name] for bank in banks]) for name in client_tables(banks[0])}
    return replace(banks[0], through=None, **tables)


def in_order(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One table from tables of different clients, by client."""
    rows = pd.concat(map(with_text, tables), ignore_index=True)
    codes, _ = pd.factorize(rows["client_id"], sort=True, use_na_sentinel=False)  # text sorts slowly
    return rows.take(np.argsort(codes, kind="stable")).reset_index(drop=True)


def client_tables(bank: Bank) -> dict[str, pd.DataFrame]:
    return {name: table for name, table in bank.tables.items() if name in CLIENT_TABLES}


def sample_draws(client_ids: pd.Series, seed: int) -> pd.Series:
    """A client is in the sample if their draw is at most its share of all clients."""
    return pd.Series(id_draws(loose_ids(client_ids), seed, "sample"))


def sampled_ids(client_ids: pd.Series, share: float, seed: int) -> pd.Series:
    ids = client_ids.drop_duplicates(ignore_index=True)
    return ids[sample_draws(ids, seed) <= share]


def sample_of(bank: Bank, share: float, seed: int) -> Bank:
    """About this share of the clients, with the clips that belong to no client."""
    sample = bank.only(sampled_ids(bank.clients["client_id"], share, seed))
    if bank.calls is None:
        return sample
    clips = bank.calls[bank.calls["client_id"].isna()]
    return replace(sample, calls=pd.concat([sample.calls, clips], ignore_index=True))

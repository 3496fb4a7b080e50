"""The seeded sample of clients that a large bank's models learn from."""

from dataclasses import replace

import pandas as pd

from churn_engine.data.bank import Bank
from churn_engine.data.tables.linking import loose_ids
from churn_engine.evaluation.splits import id_draws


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

"""Seeded tables with a planted answer or with none, for the tests and for `benchmarks/analyses_truth.py`."""

import numpy as np
import pandas as pd

from churn_engine.analysis.rules import passes

MONTHS = pd.date_range("2024-01-01", periods=24, freq="MS")
Q3, Q4 = ("2025-07", "2025-09"), ("2025-10", "2025-12")
# Each holds about 5% of the clients.
POCKETS = [
    lambda t: (t["region"] == "North") & (t["channel"] == "broker"),
    lambda t: (t["age"] >= 67) & (t["products"] == 1),
    lambda t: (t["region"] == "West") & ~t["active"] & (t["balance"] > 20_000),
    lambda t: t["age"].between(30, 41) & (t["package"] == "plus") & t["active"],
    lambda t: (t["score"] < 570) & (t["channel"] == "online"),
]
# Each holds 8 to 12% of the clients.
PAIRS = [
    lambda t: (t["region"] == "North") & (t["package"] == "basic"),
    lambda t: (t["channel"] == "broker") & ~t["active"],
    lambda t: (t["age"] < 35) & (t["package"] == "basic"),
]


def clients(random, size, correlated=False):
    """With `correlated`, one hidden trait moves age, balance, income, products and package together."""
    trait = random.normal(size=size)

    def leaning():
        return 0.8 * trait + 0.6 * random.normal(size=size) if correlated else random.normal(size=size)

    return pd.DataFrame(
        {
            "client_id": [f"C{number:07d}" for number in range(size)],
            "age": np.clip(47 + 16 * leaning(), 18, 90).astype(int),
            "balance": np.round(20_000 * np.exp(1.2 * leaning()), 2),
            "income": np.where(random.random(size) < 0.05, np.nan, np.round(50_000 * np.exp(0.5 * leaning()))),
            "score": np.round(random.normal(650, 80, size)),
            "products": 1 + np.digitize(leaning(), [0, 0.9, 1.7]),
            "package": np.take(["basic", "plus", "premium"], np.digitize(leaning(), [-0.1, 0.85])),
            "region": random.choice(["North", "South", "East", "West"], size),
            "channel": random.choice(["branch", "online", "broker"], size, p=[0.5, 0.3, 0.2]),
            "active": random.random(size) < 0.6,
        }
    )


def labelled(seed, size=10_000, pocket=None, correlated=False, rate=0.1):
    random = np.random.default_rng(seed)
    table = clients(random, size, correlated)
    return table.assign(left=random.random(size) < rate * (np.where(pocket(table), 3, 1) if pocket else 1))


def history(seed, size=8000, hazard=lambda table, month: 0.015, correlated=False, brokers_from=None):
    """Leavers are replaced, so tenure and balance drift. From the month `brokers_from`, brokers bring many more."""
    random = np.random.default_rng(seed)
    pool = clients(random, 3 * size, correlated).assign(tenure=random.integers(0, 120, 3 * size))
    current, used, months = pool[:size], size, []
    for number, month in enumerate(MONTHS):
        left = random.random(len(current)) < hazard(current, number)
        months.append(current.assign(month=month, left=left))
        surge = size // 2 if number + 1 == brokers_from else 0
        joiners = pool[used : used + left.sum() + surge].assign(tenure=-1)
        current, used = (
            pd.concat([current[~left], joiners.assign(channel="broker") if surge else joiners]),
            used + len(joiners),
        )
        drift = np.exp(random.normal(0, 0.05, len(current)) - 0.05**2 / 2)
        current = current.assign(tenure=current["tenure"] + 1, balance=current["balance"] * drift)
    return pd.concat(months, ignore_index=True)


def seasonal(table, month):
    return 0.015 * (1.5 if month % 12 >= 9 else 1)


def uneven(table, month):
    """Groups differ, but none changes."""
    return 0.008 * np.where(table["channel"] == "broker", 4, 1) * np.where(table["active"], 1, 1.5)


def rising(pair):
    return lambda table, month: 0.015 * np.where(pair(table) & (month >= 21), 3, 1)


def overlap(rule, truth, table):
    """The share of the rows in either that are in both."""
    found, planted = passes(rule, table), truth(table).to_numpy()
    return (found & planted).sum() / (found | planted).sum()

"""Two small banks: one table, and the same kind of clients month by month."""

import numpy as np
import pandas as pd


def one_table(size=600, first=0):
    rng = np.random.default_rng(first)
    age, is_active = rng.integers(18, 80, size), rng.integers(0, 2, size)
    return pd.DataFrame(
        {
            "client_id": [f"{number:05d}" for number in range(first, first + size)],
            "surname": [f"Name{number}" for number in rng.integers(10**6, size=size)],
            "age": age,
            "balance": rng.lognormal(9, 0.8, size).round(2),
            "is_active": is_active,
            "region": rng.choice(["North", "South", "West"], size),
            "relationship_manager": rng.choice(["Ada Byron", "Bo Diddley"], size),
            "churned": (rng.random(size) < 0.03 + 0.55 * (age > 60) + 0.1 * (1 - is_active)).astype(int),
        }
    )


def monthly_table():
    rng, clients, months = np.random.default_rng(1), one_table(), []
    for month in pd.period_range("2024-01", periods=18, freq="M").astype(str):
        leaves = rng.random(len(clients)) < 0.02 + 0.04 * (clients["age"] > 60)
        balance = (clients["balance"] * rng.lognormal(0, 0.1, len(clients))).round(2)
        months.append(clients.assign(month=month, balance=balance, churned=leaves.astype(int)))
        clients = pd.concat([clients[~leaves], one_table(20, 1000 * len(months))], ignore_index=True)
    return pd.concat(months, ignore_index=True)

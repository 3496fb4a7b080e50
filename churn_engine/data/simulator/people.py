"""Who the simulated clients are, in what the bank sees and in what it cannot."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

REGIONS = ("North", "South", "East", "West", "Central")
MANAGERS = (
    *("Amara Okafor", "Ben Carter", "Chloe Tremblay", "Dev Patel"),
    *("Elena Rossi", "Farid Haddad", "Grace Lin", "Hugo Silva"),
)
# Fictional, and in order of popularity.
BANKS = (
    *("Northbridge Bank", "Maple Direct", "Harbor Credit Union", "Alderwick Bank", "Bluefern Savings"),
    *("Cindervale Trust", "Dunmarrow Bank", "Eastmere Credit Union", "Foxhollow Direct", "Glenharrow Bank"),
    *("Heronsgate Savings", "Ironleaf Bank", "Juniper Row Credit Union", "Kestrel Bay Bank", "Larkmoor Trust"),
    *("Mossbrook Direct", "Nettlefield Savings"),
)
INVESTMENT_FIRMS = (
    *("Summit Invest", "Quill Wealth", "Oakhaven Funds", "Pinewhistle Capital", "Ravenmoor Securities"),
    *("Silverbirch Invest", "Thistledown Wealth", "Umberfield Funds", "Violet Peak Capital", "Wrenfield Securities"),
)
INSTITUTIONS = (*BANKS, *INVESTMENT_FIRMS)


def draw_people(count: int, months: int, rng: Generator) -> pd.DataFrame:
    """A row per client. `joins` is the month of arrival, negative for those who came before the data starts."""
    age = np.clip(rng.gamma(4, 7.2, count) + 16, 18, 88)
    earning = 0.9 * rng.normal(size=count) + 0.45 - ((age - 48) / 20) ** 2 * 0.8
    knowledge = 0.35 * earning + 0.015 * (age - 45) + 0.85 * rng.normal(size=count)
    appetite = 0.3 * knowledge - 0.025 * (age - 45) + rng.normal(size=count)
    region, manager = rng.integers(len(REGIONS), size=count), rng.integers(len(MANAGERS), size=count)
    tenure = 1 + (rng.beta(1.2, 3, count) * np.minimum(age - 17, 35) * 12).astype(int)
    return pd.DataFrame(
        {
            "age": age,
            "gender": rng.choice(["Female", "Male"], count),
            "region": np.take(REGIONS, region),
            "income_level": np.take(["Low", "Medium", "High"], np.digitize(earning, [-0.5, 0.7])),
            "risk_profile": np.take(["Conservative", "Balanced", "Aggressive"], np.digitize(appetite, [-0.45, 0.8])),
            "relationship_manager": np.take(MANAGERS, manager),
            "joins": np.where(rng.random(count) < 0.2, rng.integers(months, size=count), -tenure),
            "salary": 4200 * np.exp(0.45 * earning),
            "wealth": 9000 * np.exp(0.5 * earning + 0.025 * (age - 45) + 0.8 * rng.normal(size=count)),
            "literacy": expit(knowledge),
            "appetite": appetite,
            "temper": rng.normal(0, 0.45, count) + rng.normal(0, 0.12, len(MANAGERS))[manager],
            "restlessness": 0.25 * appetite - 0.015 * (age - 45) + 0.8 * rng.normal(size=count),
            "has_standing_order": rng.random(count) < expit(-4.35 + 0.6 * knowledge),
            "favourite_bank": _favourites(len(BANKS), region, rng),
            "favourite_firm": len(BANKS) + _favourites(len(INVESTMENT_FIRMS), region, rng),
        }
    )


def draw_holdings(people: pd.DataFrame, rng: Generator) -> np.ndarray:
    """Opening balances, clients by products in the order of `PRODUCTS`; zero where a product is not held."""
    literacy, appetite = people["literacy"].to_numpy() - 0.5, people["appetite"].to_numpy()
    wealth = people["wealth"].to_numpy()
    log_odds = [
        np.full(len(people), np.inf),
        0.9 + 4 * literacy,
        -0.9 + 5 * literacy + 0.5 * appetite,
        -2.8 + 3 * literacy + 1.1 * np.log(wealth / 9000),
        -1.3 + 2 * literacy - 0.7 * appetite,
        np.full(len(people), -1.7),
    ]
    sizes = np.column_stack([people["salary"], *(wealth * share for share in (0.9, 1.6, 4, 1.2, 0.3))])
    held = rng.random(sizes.shape) < expit(np.column_stack(log_odds))
    return np.asarray(held * sizes * rng.lognormal(0, 0.4, sizes.shape)).round(2)


def choose(weights: np.ndarray, rng: Generator) -> np.ndarray:
    """One column for each row, in proportion to its weights."""
    return np.asarray(np.argmax(weights / rng.exponential(size=weights.shape), axis=1))


def _favourites(count: int, region: np.ndarray, rng: Generator) -> np.ndarray:
    local_strength = rng.lognormal(0, 0.7, (len(REGIONS), count))
    return choose((local_strength / np.arange(1, count + 1) ** 0.9)[region], rng)

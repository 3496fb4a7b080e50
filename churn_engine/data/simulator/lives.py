"""The hidden course of each relationship: the market, moods, shopping around, moving money and leaving.

Each planted effect is sized so that an ordinary test finds it among 3,000 clients, and for no model's score.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from pandas.api.extensions import ExtensionArray
from scipy.special import expit

from churn_engine.data.simulator.people import draw_holdings, draw_people
from churn_engine.settings import Simulation

LAST_MONTH = "2025-12-01"
WARM_UP_MONTHS = 12  # so that the first month is like any other
SETTLED, SHOPPING, MOVING = range(3)
EMOTIONS = ("anger", "sadness", "neutral", "happiness")
EMOTION_EDGES = (-1.35, -0.8, 0.5)  # moods between one emotion and the next

FEE_REGION = "West"
FEE_MONTHS = 3  # the data's last quarter
MONTHLY_FEE = 15.0
PEAK_TENURE = 4  # months after joining, when a welcome offer ends
POCKET_INCOME = "High"
POCKET_PRODUCTS = 2  # at most: their main bank is elsewhere


@dataclass(frozen=True)
class Lives:
    """From `mood` on, arrays are months by clients."""

    ids: ExtensionArray
    people: pd.DataFrame
    holdings: np.ndarray
    market: pd.DataFrame
    mood: np.ndarray
    phase: np.ndarray
    pays_fee: np.ndarray
    present: np.ndarray
    leaves: np.ndarray

    def keys(self, month: np.ndarray, client: np.ndarray) -> dict[str, Any]:
        return {"client_id": self.ids[client], "month": self.market["month"].to_numpy()[month]}

    def dated(self, month: np.ndarray, client: np.ndarray, share: np.ndarray) -> dict[str, Any]:
        """Keys of events that happen once this share of their month has passed."""
        days = (share * self.market["month"].dt.days_in_month.to_numpy()[month]).astype("timedelta64[D]")
        return {"client_id": self.ids[client], "date": self.market["month"].to_numpy()[month] + days}


def draw_lives(simulation: Simulation) -> Lives:
    rng = np.random.default_rng([simulation.seed, 0])
    people = draw_people(simulation.clients, simulation.months, rng)
    holdings, market = draw_holdings(people, rng), _draw_market(simulation.months, rng)
    mood, phase, pays_fee = _draw_states(people, market, rng)
    arrived = np.arange(simulation.months)[:, None] >= people["joins"].to_numpy()
    quits = arrived & (rng.random(mood.shape) < chance_of_leaving(people, holdings, mood, phase))
    present = arrived & (quits.cumsum(axis=0) - quits == 0)
    numbers = np.argsort(np.argsort(quits.any(axis=0), kind="stable")) + 1  # those still clients come first
    ids = pd.array([f"C{number:06d}" for number in numbers], dtype="str")
    return Lives(ids, people, holdings, market, mood, phase, pays_fee, present, quits & present)


def emotions(mood: np.ndarray) -> np.ndarray:
    return np.take(EMOTIONS, np.digitize(mood, EMOTION_EDGES))


def _draw_market(months: int, rng: Generator) -> pd.DataFrame:
    def wander(spread: float, memory: float) -> np.ndarray:
        shocks = rng.normal(0, spread * np.sqrt(1 - memory**2), months + WARM_UP_MONTHS)
        return np.convolve(shocks, memory ** np.arange(len(shocks)))[WARM_UP_MONTHS : len(shocks)]

    policy_rate = np.maximum(np.round((3.5 + wander(0.8, 0.95)) * 4) / 4, 0.25)
    pressure = wander(1, 0.6)
    figures = {
        "policy_rate": policy_rate,
        "inflation": 2.5 + wander(0.6, 0.9),
        "unemployment_rate": 6 + wander(0.4, 0.9),
        "stock_market_return": rng.normal(0.6, 2.5, months),
        "competitor_rate_gap": 0.7 + 0.25 * pressure,
        "competitor_promotions": rng.poisson(4 * np.exp(0.3 * pressure)),
    }
    return pd.DataFrame(figures).round(2).assign(month=pd.date_range(end=LAST_MONTH, periods=months, freq="MS"))


def _draw_states(people: pd.DataFrame, market: pd.DataFrame, rng: Generator) -> tuple[np.ndarray, ...]:
    """Fees and bad service sour the mood; a sour mood and better rates elsewhere start a client shopping."""
    count, literacy = len(people), people["literacy"].to_numpy()
    temper, restlessness = people["temper"].to_numpy(), people["restlessness"].to_numpy()
    mood, phase, states = temper, np.full(count, SETTLED), []
    gaps = np.pad(market["competitor_rate_gap"], (WARM_UP_MONTHS, 0), mode="mean")
    new_fees = np.pad(pays_new_fee(people, len(market)), ((WARM_UP_MONTHS, 0), (0, 0)))
    for gap, new_fee in zip(gaps, new_fees, strict=True):
        pays_fee = rng.random(count) < expit(-0.4 - 4.5 * literacy)
        bad_service = rng.random(count) < 0.025
        annoyance = 0.25 * pays_fee + 0.15 * new_fee + 1.3 * bad_service
        mood = 0.8 * mood + 0.2 * temper + 0.06 - annoyance + rng.normal(0, 0.3, count)
        tempted = expit(-5.15 + 0.8 * restlessness - 0.9 * mood + 2.5 * literacy * (gap - 0.7))
        luck = rng.random(count)
        phase = np.choose(
            phase,
            [
                np.where(luck < tempted, SHOPPING, SETTLED),
                np.select([luck < 0.3, luck < 0.48], [MOVING, SETTLED], SHOPPING),
                np.where(luck < 0.25, SETTLED, MOVING),
            ],
        )
        states.append((mood, phase, pays_fee))
    return tuple(np.array(series) for series in zip(*states[WARM_UP_MONTHS:], strict=True))


def chance_of_leaving(people: pd.DataFrame, holdings: np.ndarray, mood: np.ndarray, phase: np.ndarray) -> np.ndarray:
    tenure = np.maximum(np.arange(len(mood))[:, None] - people["joins"].to_numpy(), 0)
    products = (holdings > 0).sum(axis=1)
    disposition = -1.8 * (people["literacy"] - 0.5) + 0.3 * people["restlessness"] - 0.25 * (products - 2.5)
    # Those with little appetite for risk take bad service hardest, so segments differ in what drives them.
    grievance = -mood * (1.05 - 0.25 * people["appetite"].to_numpy())
    log_odds = -5.6 + disposition.to_numpy() + grievance + np.take([0, 1, 2], phase)
    return np.asarray(expit(log_odds + planted_log_odds(people, products, tenure)))


def pays_new_fee(people: pd.DataFrame, months: int) -> np.ndarray:
    """Months by clients: who is charged the monthly account fee that one region brings in."""
    return np.outer(np.arange(months) >= months - FEE_MONTHS, people["region"] == FEE_REGION)


def planted_log_odds(people: pd.DataFrame, products: np.ndarray, tenure: np.ndarray) -> np.ndarray:
    """Months by clients, like `tenure`: what the fee, the early peak and the pocket add to the log-odds of leaving."""
    early_peak = np.exp(-(((tenure - PEAK_TENURE) / 2.5) ** 2))
    in_pocket = (people["income_level"] == POCKET_INCOME).to_numpy() & (products <= POCKET_PRODUCTS)
    return np.asarray(1.6 * pays_new_fee(people, len(tenure)) + 2.0 * early_peak + 1.9 * in_pocket)


def hidden_truth(simulation: Simulation) -> pd.DataFrame:
    """Each client-month's true `literacy` (0 to 1), `emotion`, and whether that is `negative`. It is never an input."""
    lives = draw_lives(simulation)
    step, client = np.nonzero(lives.present)
    emotion = emotions(lives.mood[step, client])
    truth = {
        **lives.keys(step, client),
        "literacy": lives.people["literacy"].to_numpy()[client],
        "emotion": emotion,
        "negative": np.isin(emotion, ["anger", "sadness"]),
    }
    return pd.DataFrame(truth).sort_values(["client_id", "month"], ignore_index=True)

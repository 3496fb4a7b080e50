"""What the bank hears from its simulated clients: daily activity, calls and a literacy survey."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

from churn_engine.data.simulator.lives import SETTLED, Lives, emotions

WEEKS = 4
SURVEY_MONTHS = 3


def draw_activity(lives: Lives, rng: Generator) -> pd.DataFrame:
    """One to four active days in each client-month. `step` and `client` are positions in the arrays of `lives`."""
    active = rng.random((*lives.mood.shape, WEEKS)) < expit(0.4 + 0.4 * lives.mood)[..., None]
    active |= rng.integers(WEEKS, size=lives.mood.shape)[..., None] == np.arange(WEEKS)
    step, client, week = np.nonzero(active & lives.present[..., None])
    count, people = len(step), lives.people.iloc[client]
    mood, looks_around = lives.mood[step, client], lives.phase[step, client] != SETTLED
    literacy, restlessness = people["literacy"].to_numpy(), people["restlessness"].to_numpy()
    news = 0.04 * lives.market["stock_market_return"].to_numpy()[step]
    spending = 0.03 * people["salary"].to_numpy() * np.exp(0.1 * mood - 0.2 * looks_around + 0.2 * (week == 0))
    engagement = np.exp(-0.2 + 0.8 * literacy + 0.15 * restlessness + 0.7 * looks_around)
    days = lives.market["month"].dt.days_in_month.to_numpy()[step]
    day = rng.integers(week * days // WEEKS, (week + 1) * days // WEEKS)
    return pd.DataFrame(
        {
            **lives.dated(step, client, (day + 0.5) / days),
            "transaction_amount": (spending * rng.lognormal(0, 0.6, count)).round(2),
            "sentiment_score": np.clip(0.6 * mood + news + rng.normal(0, 0.8, count), -2, 2).round(2),
            "media_engagements": rng.poisson(engagement),
            "loan_applied": rng.binomial(1, expit(-3.2 - 2.5 * literacy)),
            "ad_clicked": rng.binomial(1, expit(-3 + 0.3 * restlessness + 1.7 * looks_around)),
            "step": step,
            "client": client,
        }
    )


def draw_calls(lives: Lives, rng: Generator) -> pd.DataFrame:
    """Unhappy clients call more often, and a call shows their mood only roughly."""
    step, client = np.nonzero(lives.present & (rng.random(lives.mood.shape) < expit(-2 - 0.6 * lives.mood)))
    heard = lives.mood[step, client] + rng.normal(0, 0.35, len(step))
    return pd.DataFrame({**lives.dated(step, client, rng.random(len(step))), "emotion": emotions(heard)})


def draw_survey(lives: Lives, rng: Generator) -> pd.DataFrame:
    """A fifth of the clients answer a quiz in the first months."""
    step = rng.integers(min(SURVEY_MONTHS, len(lives.market)), size=len(lives.ids))
    client = np.flatnonzero(lives.present[step, np.arange(len(step))] & (rng.random(len(step)) < 0.2))
    score = np.clip(lives.people["literacy"].to_numpy()[client] + rng.normal(0, 0.07, len(client)), 0, 1)
    return pd.DataFrame({**lives.dated(step[client], client, rng.random(len(client))), "score": score.round(2)})

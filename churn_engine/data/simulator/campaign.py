"""One past campaign in the simulated bank: a call that keeps younger clients, and does nothing for the rest.

Who leaves is drawn already. So each client's group is drawn given their outcome, by Bayes's rule, such that groups and
outcomes together have just the law of an even randomised trial with this effect. No other table changes.
"""

import numpy as np
import pandas as pd

from churn_engine.data.simulator.lives import Lives, chance_of_leaving

NAME = "Check-in call"
MONTHS_AGO, HORIZON = 12, 6
HELPS_UNDER_AGE = 45
SAVE_RATE = 0.8  # of those under that age who would have left
COST = 8.0


def true_effects(lives: Lives) -> pd.DataFrame:
    """For each client of the time: `left`, its chance in each group, and `month` of contact."""
    months = len(lives.market)
    step = max(months - MONTHS_AGO, min(1, months - 1))
    window, who = slice(step, step + HORIZON), np.flatnonzero(lives.present[step] & (lives.people["joins"] < step))
    monthly = chance_of_leaving(lives.people, lives.holdings, lives.mood, lives.phase)[window, who]
    chance = 1 - (1 - monthly).prod(axis=0)  # the mean of the two groups'
    saved = SAVE_RATE * (lives.people["age"].to_numpy()[who] + (step - 1) / 12 < HELPS_UNDER_AGE)
    half_gap = np.minimum(chance * saved / (2 - saved), 1 - chance)
    figures = {
        "left": lives.leaves[window, who].any(axis=0),
        "control": chance + half_gap,
        "treated": chance - half_gap,
    }
    return pd.DataFrame({**lives.keys(np.full(len(who), step), who), **figures})


def draw_campaign(lives: Lives, seed: int) -> pd.DataFrame:
    truth = true_effects(lives)
    if_treated, if_not = (truth[group].where(truth["left"], 1 - truth[group]) for group in ("treated", "control"))
    is_treated = np.random.default_rng([seed, 17]).random(len(truth)) < if_treated / (if_treated + if_not)
    return pd.DataFrame(
        {
            "client_id": truth["client_id"],
            "date": truth["month"],
            "campaign": NAME,
            "group": np.where(is_treated, "treated", "control"),
            "cost": COST * is_treated,
        }
    )

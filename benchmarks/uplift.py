"""Campaign effects and uplift on Hillstrom's trial, and false claims over campaigns that do nothing.

python benchmarks/uplift.py ../shared/data/hillstrom/hillstrom.csv.gz
"""

import sys

import numpy as np
import pandas as pd

from churn_engine.campaigns.effects import effect_on_rate
from churn_engine.campaigns.uplift import Uplift

SEEDS, NULL_CAMPAIGNS, TOP = 10, 200, 0.3


def hillstrom(path: str) -> None:
    trial = pd.read_csv(path)
    for email in ("Womens E-Mail", "Mens E-Mail"):
        rows = trial[trial["treatment"].isin([email, "No E-Mail"])]
        before = rows.drop(columns=["treatment", "conversion", "visit", "spend"])
        treated, left = (rows["treatment"] == email).to_numpy(), 1 - rows["visit"].to_numpy()
        fits = [Uplift(seed).fit(before, treated, left) for seed in range(SEEDS)]
        tops = [[fit.top(scores, TOP) for scores in (fit.uplift_, fit.risk_)] for fit in fits]
        gains = np.array([[effect_on_rate(left[top], treated[top]).size for top in own] for own in tops])
        print(
            f"{email}: {100 * effect_on_rate(left, treated).size:.2f} points in all. Top 30% by uplift "
            f"{100 * gains[:, 0].mean():.2f} ({100 * gains[:, 0].min():.2f} to {100 * gains[:, 0].max():.2f}), by risk "
            f"{100 * gains[:, 1].mean():.2f}. Beats risk for {sum(fit.beats_risk for fit in fits)} of {SEEDS} seeds."
        )


def null_campaigns() -> None:
    claims = []
    for seed in range(NULL_CAMPAIGNS):
        rng = np.random.default_rng(seed)
        before = pd.DataFrame(rng.normal(size=(2000, 6)))
        left, treated = rng.random(2000) < 1 / (1 + np.exp(2 - before[0])), rng.random(2000) < 0.7
        fit = Uplift(seed).fit(before.add_prefix("x"), treated, left)
        claims.append([effect_on_rate(left, treated).is_clear(), fit.beats_risk])
    effects, targets = np.sum(claims, axis=0)
    print(f"Of {NULL_CAMPAIGNS} null campaigns, {effects} claim an effect and {targets} something to target.")


if __name__ == "__main__":
    hillstrom(sys.argv[1])
    null_campaigns()

"""Generated churn tables of many shapes. Each function gives the inputs and the true log-odds, up to a constant."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.optimize import brentq
from scipy.special import expit

Drawn = tuple[pd.DataFrame, np.ndarray]


def correlated(random: Generator, rows: int, columns: int) -> np.ndarray:
    factors = random.normal(size=(rows, 4)) @ random.normal(scale=0.35, size=(4, columns))
    values = factors + random.normal(size=(rows, columns))
    return values / values.std(axis=0)


def as_recorded(latent: np.ndarray) -> pd.DataFrame:
    """As a bank holds them: amounts with long tails, counts, flags and categories."""
    forms = [
        lambda x: np.exp(x).round(2),
        lambda x: (40 + 10 * x).round(),
        lambda x: (2 + 1.3 * x).round().clip(0),
        lambda x: x.round(3),
        lambda x: (x > 0.4).astype(float),
        lambda x: pd.Categorical(np.array(list("cadb"))[np.digitize(x, [-0.7, 0, 0.8])]),
    ]
    return pd.DataFrame({f"x{at:03}": forms[at % len(forms)](own) for at, own in enumerate(latent.T)})


def scaled(signal: np.ndarray, spread: float) -> np.ndarray:
    return spread * (signal - signal.mean()) / signal.std()


def main_effects(random: Generator, latent: np.ndarray) -> np.ndarray:
    curves = [lambda x: x, np.tanh, lambda x: np.maximum(x, 0), lambda x: x > 0.5, lambda x: np.abs(x - 0.5)]
    return sum(random.normal() * curves[random.integers(len(curves))](own) for own in latent.T)


def rule_effects(random: Generator, latent: np.ndarray, count: int, depth: int) -> np.ndarray:
    def holds() -> np.ndarray:
        chosen = latent[:, random.choice(latent.shape[1], depth, replace=False)]
        return (chosen * random.choice([-1, 1], depth) > random.uniform(-0.7, 0.4, depth)).all(axis=1)

    return sum(random.choice([-1, 1, 1]) * random.uniform(0.5, 1.5) * holds() for _ in range(count))


def additive(random: Generator, rows: int, columns: int, useful: int, spread: float) -> Drawn:
    latent = correlated(random, rows, columns)
    return as_recorded(latent), scaled(main_effects(random, latent[:, :useful]), spread)


def rules(random: Generator, rows: int, columns: int, count: int, depth: int, spread: float) -> Drawn:
    latent = correlated(random, rows, columns)
    return as_recorded(latent), scaled(rule_effects(random, latent[:, :20], count, depth), spread)


def mixed(random: Generator, rows: int, columns: int, spread: float) -> Drawn:
    latent = correlated(random, rows, columns)
    useful = latent[:, : min(45, 2 * columns // 3)]
    signal = scaled(main_effects(random, useful), 1) + scaled(rule_effects(random, useful, 12, 3), 0.8)
    return as_recorded(latent), scaled(signal, spread)


def usage_thresholds(random: Generator, rows: int) -> Drawn:
    """A few sharp rules on usage and plans, over a floor of leavers whom nothing explains."""
    x = random.normal(size=(rows, 14))
    plan, other_plan, calls = random.random(rows) < 0.1, random.random(rows) < 0.28, random.poisson(1.55, rows)
    bill = 0.88 * x[:, 0] + 0.42 * x[:, 1] + 0.2 * x[:, 2]
    leaves = (bill > 1.35) & ~other_plan | (calls > 3) & (bill < 0) | plan & ((x[:, 3] > 1) | (x[:, 4] < -0.8))
    values = pd.DataFrame(np.column_stack([x, 0.17 * x[:, :3], plan, other_plan, calls])).add_prefix("x")
    return values.assign(state=pd.Categorical(random.integers(51, size=rows))), 6.0 * leaves


def clusters(random: Generator, rows: int, columns: int, count: int, width: float) -> Drawn:
    """Kinds of client that overlap little, so that a good model is nearly always right."""
    kind, telling = random.integers(count, size=rows), 6
    latent = correlated(random, rows, columns)
    latent[:, :telling] = random.normal(size=(count, telling))[kind] + width * latent[:, :telling]
    return as_recorded(latent), 12.0 * (kind % 5 == 0) + latent[:, telling : telling + 3].sum(axis=1)


def households(random: Generator, rows: int, columns: int, count: int, changed: float) -> Drawn:
    """Clients who share most inputs, and their outcome, with a few others."""
    shared, home = correlated(random, count, columns), random.integers(count, size=rows)
    signal = scaled(main_effects(random, shared), 1.8) + random.logistic(size=count)
    latent = np.where(random.random((rows, columns)) < changed, correlated(random, rows, columns), shared[home])
    return as_recorded(latent), 8 * signal[home]


def categories(random: Generator, rows: int, levels: tuple[int, ...]) -> Drawn:
    codes = [random.choice(count, rows, p=random.dirichlet(np.full(count, 1.5))) for count in levels]
    signal = sum(random.normal(scale=0.6, size=own.max() + 1)[own] for own in codes[::2])
    pair = random.normal(scale=0.8, size=(levels[0], levels[1]))[codes[0], codes[1]]
    latent = correlated(random, rows, 4)
    values = as_recorded(latent).assign(**{f"c{at}": pd.Categorical(own) for at, own in enumerate(codes)})
    return values, signal + pair + latent[:, 0] * random.normal(scale=0.7, size=levels[2])[codes[2]]


def smooth(random: Generator, rows: int, columns: int, spread: float) -> Drawn:
    """A small random neural network."""
    latent = correlated(random, rows, columns)
    hidden = np.tanh(latent[:, :8] @ random.normal(scale=0.7, size=(8, 10)) + random.normal(size=10))
    return as_recorded(latent), scaled(np.abs(hidden @ random.normal(size=(10, 3))).sum(axis=1), spread)


def parity(random: Generator, rows: int, order: int) -> Drawn:
    """Inputs that say nearly nothing alone or in pairs."""
    latent = random.normal(size=(rows, 12))
    return as_recorded(latent), 1.5 * np.sign(latent[:, :order] - 0.2).prod(axis=1) + 0.4 * latent[:, 6]


def ratios(random: Generator, rows: int) -> Drawn:
    """What matters is one amount against another, and whether a third is blank."""
    logs = random.normal(size=(rows, 1)) + 0.5 * random.normal(size=(rows, 12))
    blank = random.random(logs.shape) < 0.08
    signal = 2.5 * np.abs(logs[:, 0] - logs[:, 1]) + 2 * (logs[:, 2] - logs[:, 3]) * (logs[:, 4] > 0) + blank[:, 5]
    return pd.DataFrame(np.where(blank, np.nan, np.exp(logs))).add_prefix("x"), signal


def deep_tree(random: Generator, rows: int, depth: int) -> Drawn:
    latent, node = correlated(random, rows, 14), np.ones(rows, int)
    column, cut = random.integers(10, size=2**depth), random.normal(scale=0.4, size=2**depth)
    for _ in range(depth):
        node = 2 * node + (latent[np.arange(rows), column[node]] > cut[node])
    return as_recorded(latent), random.normal(scale=2.5, size=2 ** (depth + 1))[node]


@dataclass(frozen=True)
class Shape:
    draw: Callable[[Generator, int], Drawn]
    rows: int
    churn_rate: float

    def table(self, seed: int, further_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
        random = np.random.default_rng(seed)
        values, log_odds = self.draw(random, self.rows + further_rows)
        shift = brentq(lambda by: expit(log_odds + by).mean() - self.churn_rate, -200, 200)
        values = values.astype(dict.fromkeys(values.select_dtypes("number"), "float32"))
        return values, (random.random(len(values)) < expit(log_odds + shift)).astype(float)


# The model's settings were chosen on these, with seed 0.
DEVELOPMENT = {
    "usage thresholds": Shape(usage_thresholds, 3_300, 0.145),
    "clusters": Shape(partial(clusters, columns=19, count=40, width=0.35), 10_000, 0.18),
    "households": Shape(partial(households, columns=18, count=1_800, changed=0.15), 5_000, 0.17),
    "few kinds": Shape(partial(households, columns=12, count=300, changed=0.2), 3_000, 0.16),
    "additive, small": Shape(partial(additive, columns=30, useful=18, spread=1.8), 1_500, 0.16),
    "additive": Shape(partial(additive, columns=15, useful=10, spread=1.5), 7_000, 0.25),
    "tiny": Shape(partial(mixed, columns=10, spread=1.8), 400, 0.25),
    "deep rules": Shape(partial(rules, columns=15, count=12, depth=5, spread=2.5), 8_000, 0.2),
    "many categories": Shape(partial(categories, levels=(6, 8, 12, 20, 50, 60, 90, 4)), 8_000, 0.2),
    "wide": Shape(partial(mixed, columns=120, spread=2.0), 3_000, 0.2),
    "rare label": Shape(partial(mixed, columns=15, spread=1.5), 15_000, 0.02),
    "noisy": Shape(partial(mixed, columns=54, spread=0.8), 20_000, 0.29),
    "smooth": Shape(partial(smooth, columns=12, spread=3.0), 5_000, 0.25),
    "parity of three": Shape(partial(parity, order=3), 4_000, 0.3),
}
UNSEEN = {
    "ratios with blanks": Shape(ratios, 6_000, 0.2),
    "one deep tree": Shape(partial(deep_tree, depth=7), 9_000, 0.25),
    "rules, small": Shape(partial(rules, columns=20, count=5, depth=3, spread=2.5), 1_000, 0.2),
    "rules, wide": Shape(partial(rules, columns=80, count=8, depth=4, spread=2.5), 4_000, 0.15),
    "clusters, small": Shape(partial(clusters, columns=12, count=20, width=0.5), 2_000, 0.2),
    "many rows": Shape(partial(smooth, columns=12, spread=2.0), 40_000, 0.1),
}

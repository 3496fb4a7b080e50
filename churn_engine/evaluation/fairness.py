"""How a model's flags and errors fall on groups of clients, and whether a signal stands in for age."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import pandas as pd

from churn_engine.evaluation.metrics import Z_95, Rate

UNTESTED = "could not be tested"
GAP, NO_GAP, PARTLY_TESTED = "gap found", "no clear gap", "partly tested"
STANDS_IN, WEAK_LINK, NO_LINK = "stands in for age", "weak link", "no clear link"

FEWEST_CLIENTS = 30  # of each outcome, for a group to be cleared
FEWEST_FOR_GAP = 10
SMALLEST_GAP = 0.02
FALSE_GAP_RATE = 0.05  # for an attribute, over all its groups and rates
WEAK_CORRELATION, STRONG_CORRELATION = 0.1, 0.3


@dataclass(frozen=True)
class GroupRates:
    """`gaps` names the rates on which the group clearly differs: `missed`, `false_alarms` or `calibration`."""

    flagged: Rate
    missed: Rate
    false_alarms: Rate
    observed: Rate
    predicted: float
    gaps: tuple[str, ...]
    status: str


def group_rates(rows: pd.DataFrame, inside: pd.Series, n_groups: int) -> GroupRates:
    """One group against the rest. `rows` has `client_id`, `outcome`, `probability` and `flagged`."""
    own, rest = _rates(rows[inside]), _rates(rows[~inside])
    predicted = float(rows["probability"][inside].mean())
    exact = Rate(predicted, len(rows), len(rows), 1e12)  # the prediction is given, so only the outcome varies
    pairs = {name: (own[name], rest[name]) for name in ("missed", "false_alarms")}
    tests = {**pairs, "calibration": (own["observed"], exact)}
    needed = NormalDist().inv_cdf(1 - FALSE_GAP_RATE / (2 * len(tests) * n_groups))
    gaps = tuple(name for name, pair in tests.items() if _differ(*pair, needed))
    is_tested = all(rate.clients >= FEWEST_CLIENTS for pair in pairs.values() for rate in pair)
    return GroupRates(**own, predicted=predicted, gaps=gaps, status=GAP if gaps else NO_GAP if is_tested else UNTESTED)


def _rates(rows: pd.DataFrame) -> dict[str, Rate]:
    flagged, happened, ids = rows["flagged"], rows["outcome"] == 1, rows["client_id"]
    return {
        "flagged": Rate.of(flagged, ids),
        "missed": Rate.of(~flagged[happened], ids[happened]),
        "false_alarms": Rate.of(flagged[~happened], ids[~happened]),
        "observed": Rate.of(happened, ids),
    }


def _differ(own: Rate, other: Rate, standard_errors: float) -> bool:
    if own.value is None or other.value is None or min(own.clients, other.clients) < FEWEST_FOR_GAP:
        return False
    return abs(own.value - other.value) >= SMALLEST_GAP and abs(own.errors_above(other)) > standard_errors


def overall_status(statuses: Iterable[str]) -> str:
    """An attribute is cleared only if each of its groups is."""
    found = set(statuses)
    if GAP in found:
        return GAP
    return UNTESTED if NO_GAP not in found else PARTLY_TESTED if UNTESTED in found else NO_GAP


def disparities(rows: pd.DataFrame) -> list[float | None]:
    """Between the groups with enough clients: the flag rates' ratio, and the widest gaps in the two error rates."""
    from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate, selection_rate

    def frame(metric: Any, counted: pd.DataFrame) -> Any:
        groups = pd.Series(pd.factorize(counted["group"], use_na_sentinel=False)[0], counted.index)
        enough = counted["client_id"].groupby(groups).transform("nunique") >= FEWEST_CLIENTS
        if groups[enough].nunique() < 2:
            return None
        outcome, flagged = (counted[name][enough].to_numpy(int) for name in ("outcome", "flagged"))
        return MetricFrame(metrics=metric, y_true=outcome, y_pred=flagged, sensitive_features=groups[enough].to_numpy())

    happened = rows["outcome"] == 1
    flags = frame(selection_rate, rows)
    errors = frame(false_negative_rate, rows[happened]), frame(false_positive_rate, rows[~happened])
    parity = float(flags.ratio()) if flags and flags.group_max() > 0 else None
    return [parity, *(float(error.difference()) if error else None for error in errors)]


@dataclass(frozen=True)
class Link:
    clients: int
    correlation: float | None = None
    interval: tuple[float, float] | None = None
    status: str = UNTESTED


def link_with_age(signal: pd.Series, age: pd.Series) -> Link:
    """Spearman's correlation over the clients who have both, with Fisher's interval."""
    both = pd.concat([signal, age], axis=1).dropna().astype(float)
    if len(both) < FEWEST_CLIENTS or both.nunique().min() < 2:
        return Link(len(both))
    correlation = float(both.rank().corr().to_numpy()[0, 1])
    centre, spread = math.atanh(max(-0.999999, min(correlation, 0.999999))), Z_95 / math.sqrt(len(both) - 3)
    low, high = math.tanh(centre - spread), math.tanh(centre + spread)
    if low * high > 0 and abs(correlation) >= WEAK_CORRELATION:
        status = STANDS_IN if abs(correlation) >= STRONG_CORRELATION else WEAK_LINK
    else:
        status = NO_LINK if max(-low, high) < STRONG_CORRELATION else UNTESTED
    return Link(len(both), correlation, (low, high), status)

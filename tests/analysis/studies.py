"""Each study takes a seed and says which of its questions came out as the planted truth would have them."""

import numpy as np
import pandas as pd

from churn_engine.analysis.change import explain_change
from churn_engine.analysis.differences import compare_groups
from churn_engine.analysis.pockets import find_pockets
from churn_engine.analysis.rules import passes
from churn_engine.analysis.survival import log_rank, peak, spells, survival_curve
from churn_engine.analysis.value import value_at_risk
from tests.analysis import planted
from tests.analysis.planted import PAIRS, POCKETS, Q3, Q4, history, labelled, overlap

SAME_GROUP = 0.6  # the overlap at which a rule is the planted one
TRAITS = ["age", "income", "score", "products", "package", "region", "channel", "active"]
NOVEMBER, DECEMBER = ("2025-11",) * 2, ("2025-12",) * 2


def _is_planted(found, truth, table):
    return bool(found) and overlap(found[0].rule, truth, table) >= SAME_GROUP


def _holds(interval, truth):
    return interval[0] <= truth <= interval[1]


def _reports(change):
    return change.verdict == "real" or bool(change.groups)


def _differs(comparison):
    return any(own.is_real for own in comparison.differences)


def planted_pocket(seed, size=10_000):
    truth = POCKETS[seed % len(POCKETS)]
    table = labelled(seed, size, truth)
    found = find_pockets(table, "left").found
    result = {"found: a pocket": _is_planted(found, truth, table)}
    if found:
        true_rate = np.where(truth(table), 0.3, 0.1)[passes(found[0].rule, table)].mean()
        result["covered: a pocket's rate"] = _holds(found[0].interval, true_rate)
    return result


def planted_rise(seed):
    truth = PAIRS[seed % len(PAIRS)]
    table = history(seed, hazard=planted.rising(truth))
    change = explain_change(table, "left", Q3, Q4)
    true_change = 0.03 * truth(table[table["month"] >= Q4[0]]).mean()
    return {
        "found: a rise in one pair of conditions": _is_planted(change.groups, truth, table),
        "covered: a change": _holds(change.movement.interval, true_change),
    }


def planted_mix(seed):
    table = history(seed, hazard=planted.uneven, brokers_from=21)
    groups = explain_change(table, "left", Q3, Q4).groups
    is_found = _is_planted(groups, lambda own: own["channel"] == "broker", table)
    return {"found: a change of mix": is_found and abs(groups[0].mix) > abs(groups[0].rate)}


def null_table(seed):
    result = {}
    for kind, correlated in (("independent", False), ("correlated", True)):
        table = labelled(seed, 5000, correlated=correlated)
        result[f"false: pockets, {kind} columns"] = bool(find_pockets(table, "left").found)
        result[f"false: differences, {kind} columns"] = _differs(compare_groups(table.iloc[:, 1:], "left"))
    return result


def null_repeats(seed):
    """Each client's outcome is the same in all six of their months, so the rows tell no more than the clients."""
    table = labelled(seed, 2000).merge(pd.DataFrame({"month": planted.MONTHS[:6]}), how="cross")
    return {
        "false: pockets, repeated clients": bool(find_pockets(table, "left", month="month").found),
        "false: differences, repeated clients": _differs(
            compare_groups(table, "left", client="client_id", month="month")
        ),
    }


def null_history(seed):
    """Groups differ and columns are correlated, but nothing changes."""
    table = history(seed, 4000, planted.uneven, correlated=True)
    balance = explain_change(table, "balance", NOVEMBER, DECEMBER, TRAITS, total=True, once=False)
    return {
        "false: change in churn, steady": _reports(explain_change(table, "left", Q3, Q4)),
        "false: change in balance, steady": _reports(balance),
    }


def null_season(seed):
    """Churn is half as high again in every fourth quarter, and a column follows the calendar too."""
    table = history(seed, 4000, planted.seasonal)
    table["spend"] = np.random.default_rng(seed).normal(size=len(table)) + 2 * (table["month"].dt.quarter == 4)
    lives = survival_curve(
        spells(table, "left", tenure="tenure", keep=["region"]), "_exit", "_left", entry="_entry", group="region"
    )
    return {
        "false: change in churn, seasonal": _reports(explain_change(table, "left", Q3, Q4)),
        "false: pockets, seasonal": bool(find_pockets(table, "left", month="month").found),
        "false: differences, seasonal": _differs(compare_groups(table, "left", client="client_id", month="month")),
        "false: a peak in tenure": peak(lives.overall.hazard([0, 3, 6, 12, 24, 36, 60, 144])) is not None,
        "false: survival curves differ": log_rank(lives) < 0.01,
        "covered: survival with late entry": _holds(lives.overall.at(11)[1:], _seasonal_survival(table)),
    }


def _seasonal_survival(table):
    """Through twelve months, each at the true hazard of the calendar months in which clients were seen at it."""
    young = table[table["tenure"] < 12]
    hazards = pd.Series(np.where(young["month"].dt.quarter == 4, 0.0225, 0.015)).groupby(young["tenure"].to_numpy())
    return (1 - hazards.mean()).prod()


def ranges(seed):
    random = np.random.default_rng(seed)
    table = planted.clients(random, 2000).assign(chance=random.beta(1, 9, 2000))
    left = random.random(len(table)) < table["chance"]
    row = value_at_risk(table, "chance", "balance").whole
    (gap,) = compare_groups(table.assign(left=left, score=table["score"] + 20 * left), "left", ["score"]).differences
    return {
        "covered: leavers to expect": _holds((row["leavers_low"], row["leavers_high"]), left.sum()),
        "covered: money at risk": _holds((row["at_risk_low"], row["at_risk_high"]), table["balance"][left].sum()),
        "covered: a difference": _holds(gap.interval, 20),
    }


STUDIES = [planted_pocket, planted_rise, planted_mix, null_table, null_repeats, null_history, null_season, ranges]


def shares(study, seeds):
    """For each of a study's questions, the share of the seeds that said yes."""
    return pd.DataFrame([study(seed) for seed in seeds]).astype(float).mean()

"""The leavers and the money to expect from each client's chance of leaving."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from churn_engine.analysis.chance import ratio
from churn_engine.analysis.rows import Table, as_rows
from churn_engine.evaluation.metrics import Z_95

LIFETIME_YEARS = 10


class Figures(NamedTuple):
    whole: pd.Series
    groups: pd.DataFrame  # under each group's value


def _figures(sums: pd.DataFrame, group: str | None, worked_out: Callable[[pd.DataFrame], pd.DataFrame]) -> Figures:
    sums = sums.set_index("kind").rename_axis(group)
    return Figures(worked_out(sums.sum().to_frame().T).iloc[0], worked_out(sums))


def value_at_risk(
    table: Table,
    probability: str,
    value: str | None = None,
    *,
    group: str | None = None,
    horizons: float = 1.0,
    level_error: float = 0.0,
) -> Figures:
    """The `clients`, their `value`, and the `leavers` and value `at_risk` to expect, with `_low` and `_high`.

    `horizons` carries the probabilities to so many times their own span, at a steady hazard. The 95% ranges allow for
    chance, and for a relative standard error of `level_error` that all probabilities share.
    """
    source = as_rows(table)
    given = f"{source.column(probability)}::DOUBLE"
    chance = given if horizons == 1 else f"1 - pow(1 - {given}, {float(horizons)})"
    rows = source.select({}, p=chance, v=f"coalesce({source.column(value)}::DOUBLE, 0)", kind=source.column(group, "0"))
    sums = rows.then("SELECT *, p * (1 - p) AS noise, noise * (1 - 2 * p) AS lean WHERE p IS NOT NULL").get(
        """SELECT kind, count(*) AS clients, sum(v) AS value, sum(least(v, 0)) AS floor,
        sum(p) AS leavers, sum(noise) AS leavers_2, sum(lean) AS leavers_3, sum(p * v) AS at_risk,
        sum(noise * v * v) AS at_risk_2, sum(lean * v * v * v) AS at_risk_3 GROUP BY 1 ORDER BY 1"""
    )
    return _figures(sums, group, lambda figures: _with_ranges(figures, level_error))


def _with_ranges(sums: pd.DataFrame, level_error: float) -> pd.DataFrame:
    limits = {"leavers": (0, sums["clients"]), "at_risk": (sums["floor"], sums["value"] - sums["floor"])}
    result = {"clients": sums["clients"], "value": sums["value"]}
    for name, (least, most) in limits.items():
        error = np.sqrt(sums[f"{name}_2"] + (level_error * sums[name]) ** 2)
        # Cornish and Fisher's shift: a few large clients stretch the range upward.
        shift = (Z_95**2 - 1) / 6 * np.clip(ratio(sums[f"{name}_3"], error**3), -2, 2)
        result[name] = sums[name]
        for end, errors in (("low", -Z_95), ("high", Z_95)):
            result[f"{name}_{end}"] = (sums[name] + (errors + shift) * error).clip(least, most)
    return pd.DataFrame(result)


def lifetime_value(
    table: Table, probability: str, yearly_value: str | None, *, horizon_months: float, group: str | None = None
) -> Figures:
    """The `clients`, their mean `years` still to come, and the `mean` and `total` of years times value.

    Each client's hazard is taken to stay as it is. Only the next ten years count, and they are not discounted.
    """
    source = as_rows(table)
    chance = f"least(greatest({source.column(probability)}::DOUBLE, 1e-9), 1 - 1e-9)"
    rows = source.select(
        {},
        known=f"{source.column(probability)} IS NOT NULL",
        hazard=f"-ln(1 - {chance}) * {12 / horizon_months}",
        v=f"{source.column(yearly_value)}::DOUBLE",
        kind=source.column(group, "0"),
    ).then(f"SELECT *, (1 - exp(-hazard * {LIFETIME_YEARS})) / hazard AS years WHERE known")
    sums = rows.get(
        """SELECT kind, count(*) AS clients, sum(years) AS years, count(v) AS valued, sum(years * v) AS total
        GROUP BY 1 ORDER BY 1"""
    )
    return _figures(sums, group, _with_means)


def _with_means(sums: pd.DataFrame) -> pd.DataFrame:
    return sums.assign(years=sums["years"] / sums["clients"], mean=sums["total"] / sums["valued"]).drop(
        columns="valued"
    )

"""When clients leave: the Kaplan-Meier curve, with censoring and late entry, and the hazard by tenure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from churn_engine.analysis.chance import errors_apart, needed, ratio
from churn_engine.analysis.rows import Rows, Table, as_rows, month_number
from churn_engine.errors import UserError
from churn_engine.evaluation.metrics import Z_95, rate_interval

FEWEST_AT_RISK = 10
PEAK_RATIO = 1.25


@dataclass(frozen=True)
class Curve:
    """`steps` has a row for each tenure at which a client was last seen: at_risk, leavers, survival, low and high.

    Survival at a tenure is the share who stay beyond it, of those who reached `start`. Its 95% interval is
    Greenwood's, on the log-log scale.
    """

    steps: pd.DataFrame
    spells: pd.DataFrame  # the clients and leavers for each pair of entry and exit

    @property
    def clients(self) -> int:
        return int(self.spells["clients"].sum())

    @property
    def leavers(self) -> int:
        return int(self.spells["leavers"].sum())

    @property
    def start(self) -> float:
        return float(self.spells["entry"].min())

    @property
    def end(self) -> float:
        """The longest tenure that enough clients have reached to speak of."""
        reached = self.steps.index[self.steps["at_risk"] >= FEWEST_AT_RISK]
        return float((reached if len(reached) else self.steps.index).max())

    @property
    def median(self) -> float | None:
        fallen = self.steps.index[self.steps["survival"] <= 0.5 + 1e-12]
        return float(fallen[0]) if len(fallen) else None

    def at(self, tenure: float) -> tuple[float, float, float] | None:
        """Survival with its interval, or None beyond the longest tenure seen."""
        if tenure > self.steps.index[-1]:
            return None
        passed = self.steps.index.searchsorted(tenure, "right")
        survival, low, high = self._levels[passed].tolist()
        return survival, low, high

    @cached_property
    def _levels(self) -> np.ndarray:
        return np.vstack([np.ones(3), self.steps[["survival", "low", "high"]]])

    def mean_lifetime(self, until: float) -> float:
        """The area under the curve: the tenure to expect, counting none beyond `until`."""
        steps = self.steps[self.steps.index < until]
        return float(np.diff([0, *steps.index, until]) @ [1, *steps["survival"]])

    def at_risk(self, tenures: np.ndarray) -> np.ndarray:
        return _at_risk(self.spells, tenures)

    def hazard(self, edges: list[float]) -> pd.DataFrame:
        """For each band from one edge up to the next: the leavers per unit of tenure that clients spent in it."""
        entry, exit_, clients, leavers = self.spells[["entry", "exit", "clients", "leavers"]].to_numpy(float).T
        stop = exit_ + (exit_ % 1 == 0).all()  # whole tenures count the one in which the client left
        low, high = np.c_[edges[:-1]], np.c_[edges[1:]]
        exposure = np.maximum(np.minimum(stop, high) - np.maximum(entry, low), 0) @ clients
        left, ended = np.array([leavers, clients]) @ ((exit_ >= low) & (exit_ < high)).T
        bands = pd.DataFrame(
            {"from": edges[:-1], "to": edges[1:], "exposure": exposure, "leavers": left, "ended": ended}
        )
        bands = bands[(exposure > 0) & (exposure >= left)].reset_index(drop=True)
        ends = np.reshape([*map(rate_interval, bands["leavers"], bands["exposure"])], (-1, 2))
        return bands.assign(hazard=bands["leavers"] / bands["exposure"], low=ends[:, 0], high=ends[:, 1])


def peak(bands: pd.DataFrame) -> pd.Series | None:
    """The band of the highest hazard, among those that are above all the others together beyond chance.

    In a table taken at one moment, the hazard climbs toward the longest tenure even if leaving has nothing to do with
    tenure. So leavers must also be unusually many among the clients who were last seen in the band.
    """
    high = bands[
        _stands_out(bands["leavers"], bands["exposure"], PEAK_RATIO) & _stands_out(bands["leavers"], bands["ended"], 1)
    ]
    return None if high.empty else high.iloc[int(high["hazard"].argmax())]


def _stands_out(leavers: pd.Series, trials: pd.Series, least_ratio: float) -> np.ndarray:
    other_trials = trials.sum() - trials
    own, others = ratio(leavers, trials), ratio(leavers.sum() - leavers, other_trials)
    if leavers.sum() == trials.sum():  # everyone left, so there is no telling them from stayers
        return np.ones(len(own), dtype=bool)
    errors = np.array([*map(errors_apart, own, trials, others, other_trials)])
    return np.asarray((errors > needed(len(own) if least_ratio > 1 else 1)) & (own >= least_ratio * others))


@dataclass(frozen=True)
class Survival:
    overall: Curve
    groups: dict[Any, Curve]
    left_out: int  # clients whose tenure or outcome is blank or impossible


def survival_curve(
    table: Table, tenure: str, left: str, *, entry: str | None = None, group: str | None = None
) -> Survival:
    """From a row per client. `entry` is the first tenure at which they could have been seen to leave."""
    source = as_rows(table)
    rows = source.select(
        {},
        entry=f"{source.column(entry, '0')}::DOUBLE",
        exit=f"{source.column(tenure)}::DOUBLE",
        gone=f"{source.column(left)}::BOOLEAN",
        kind=source.column(group, "0"),
    )
    counts = rows.get("SELECT entry, exit, kind, gone, count(*) AS clients GROUP BY ALL")
    usable = counts[counts["gone"].notna() & counts["entry"].between(0, counts["exit"]) & (counts["exit"] < np.inf)]
    if usable.empty:
        raise UserError("No client has both a tenure and an outcome. Widen the conditions.")
    usable = usable.assign(leavers=usable["clients"] * usable["gone"].astype(int))
    parts = usable.groupby("kind", dropna=False) if group else ()
    groups = {None if pd.isna(key) else key: _curve(part) for key, part in parts}
    return Survival(_curve(usable), groups, int(counts["clients"].sum() - usable["clients"].sum()))


def spells(
    table: Table, left: str, *, tenure: str, client: str = "client_id", month: str = "month", keep: Sequence[str] = ()
) -> Rows:
    """Monthly rows as one for each client: `_entry`, `_exit`, `_left`, and the columns to `keep` as first seen.

    `tenure` is in months. It is read in a client's first row and then runs with the calendar, so that a closing which
    resets it does no harm.
    """
    source = as_rows(table)
    when, length, names = source.column(month), source.column(tenure), [*map(source.column, (client, *keep))]
    kept = "".join(f", arg_min_null({name}, {when}) AS {name}" for name in names[1:])
    # Months become numbers only after the grouping, which leaves far fewer of them.
    each = source.then(
        f"""SELECT {names[0]}, min({when}) AS _first, max({when}) AS _last, arg_min({length}, {when}) AS _tenure,
        min(if({length} IS NULL, NULL, {when})) AS _read, min(if({source.column(left)}::BOOLEAN, {when}, NULL)) AS _end
        {kept} GROUP BY 1"""
    )
    start = f"_tenure - {month_number('_read')}"
    return each.then(
        f"""SELECT {", ".join(names)}, greatest({start} + {month_number("_first")}, 0) AS _entry,
        {start} + {month_number("coalesce(_end, _last)")} AS _exit, _end IS NOT NULL AS _left"""
    )


def _at_risk(spells: pd.DataFrame, tenures: np.ndarray) -> np.ndarray:
    def count_before(edge: str, side: Any) -> np.ndarray:
        order = np.argsort(spells[edge].to_numpy())
        totals = np.r_[0, spells["clients"].to_numpy()[order].cumsum()]
        return np.asarray(totals[np.searchsorted(spells[edge].to_numpy()[order], tenures, side)])

    return np.asarray(count_before("entry", "right") - count_before("exit", "left"))


def _curve(spells: pd.DataFrame) -> Curve:
    tenures, places = np.unique(spells["exit"], return_inverse=True)
    at_risk, leavers = _at_risk(spells, tenures), np.bincount(places, spells["leavers"]).astype(int)
    survival = np.cumprod(1 - leavers / at_risk)
    error = np.sqrt(np.cumsum(ratio(leavers, at_risk * (at_risk - leavers))))
    stretch = np.exp(Z_95 * ratio(error, -np.log(np.maximum(survival, 1e-300))))
    figures = {"survival": survival, "low": survival**stretch, "high": survival ** (1 / stretch)}
    return Curve(pd.DataFrame({"at_risk": at_risk, "leavers": leavers, **figures}, tenures), spells)


def log_rank(survival: Survival) -> float:
    """The chance of curves at least this far apart if the groups were alike."""
    from scipy.special import chdtrc

    steps, curves = survival.overall.steps, survival.groups.values()
    total, leavers = steps["at_risk"].to_numpy(float), steps["leavers"].to_numpy(float)
    shares = np.array([curve.at_risk(steps.index.to_numpy()) for curve in curves]) / total
    excess = np.array([curve.leavers for curve in curves]) - shares @ leavers
    weighted = shares * ratio(leavers * (total - leavers), total - 1)
    variance = np.diag(weighted.sum(axis=1)) - weighted @ shares.T
    freedom = np.linalg.matrix_rank(variance, tol=1e-8)
    return float(chdtrc(freedom, excess @ np.linalg.pinv(variance, 1e-10) @ excess)) if freedom else 1.0

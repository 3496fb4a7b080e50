"""When clients leave: the Kaplan-Meier curve, with censoring and late entry, and the hazard by tenure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from churn_engine.analysis.chance import errors_apart, needed, ratio
from churn_engine.analysis.rows import Rows, Table, as_rows, month_number
from churn_engine.errors import UserError
from churn_engine.evaluation.metrics import Z_95, rate_interval

FEWEST_AT_RISK = 10
PEAK_RATIO = 1.25


class Spells(NamedTuple):
    """The clients and leavers for each pair of entry and exit."""

    entry: np.ndarray
    exit: np.ndarray
    clients: np.ndarray
    leavers: np.ndarray

    def only(self, rows: np.ndarray) -> "Spells":
        return Spells(*(values[rows] for values in self))

    def at_risk(self, tenures: np.ndarray) -> np.ndarray:
        def count_before(edges: np.ndarray, side: Any) -> np.ndarray:
            order = np.argsort(edges)
            return np.append(0, self.clients[order].cumsum())[np.searchsorted(edges[order], tenures, side)]

        return np.asarray(count_before(self.entry, "right") - count_before(self.exit, "left"), dtype=int)


@dataclass(frozen=True)
class Curve:
    """`steps` has a row for each tenure at which a client was last seen: at_risk, leavers, survival, low and high.

    Survival at a tenure is the share who stay beyond it, of those who reached `start`. Its 95% interval is
    Greenwood's, on the log-log scale.
    """

    steps: pd.DataFrame
    spells: Spells

    @property
    def clients(self) -> int:
        return int(self.spells.clients.sum())

    @property
    def leavers(self) -> int:
        return int(self.spells.leavers.sum())

    @property
    def start(self) -> float:
        return float(self.spells.entry.min())

    @cached_property
    def end(self) -> float:
        """The longest tenure that enough clients have reached to speak of."""
        reached = self.steps.index[self.steps["at_risk"] >= FEWEST_AT_RISK]
        return float((reached if len(reached) else self.steps.index).max())

    @cached_property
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
        return np.vstack([np.ones(3), self.steps.to_numpy()[:, -3:]])

    def mean_lifetime(self, until: float) -> float:
        """The area under the curve: the tenure to expect, counting none beyond `until`."""
        tenures = self.steps.index.to_numpy()
        widths = np.diff([0, *tenures[tenures < until], until])
        return float(widths @ self._levels[: len(widths), 0])

    def at_risk(self, tenures: np.ndarray) -> np.ndarray:
        return self.spells.at_risk(tenures)

    def hazard(self, edges: list[float]) -> pd.DataFrame:
        """For each band from one edge up to the next: the leavers per unit of tenure that clients spent in it."""
        entry, exit_, clients, leavers = self.spells
        stop = exit_ + (exit_ % 1 == 0).all()  # whole tenures count the one in which the client left
        low, high = np.c_[edges[:-1]], np.c_[edges[1:]]
        exposure = np.maximum(np.minimum(stop, high) - np.maximum(entry, low), 0) @ clients
        left, ended = np.array([leavers, clients]) @ ((exit_ >= low) & (exit_ < high)).T
        seen = (exposure > 0) & (exposure >= left)
        bands = {"from": low[seen, 0], "to": high[seen, 0], "exposure": exposure[seen], "leavers": left[seen]}
        ends = np.reshape([*map(rate_interval, left[seen], exposure[seen])], (-1, 2))
        rates = {"hazard": left[seen] / exposure[seen], "low": ends[:, 0], "high": ends[:, 1]}
        return pd.DataFrame({**bands, "ended": ended[seen], **rates})


def peak(bands: pd.DataFrame) -> pd.Series | None:
    """The band of the highest hazard, among those that are above all the others together beyond chance.

    In a table taken at one moment, the hazard climbs toward the longest tenure even if leaving has nothing to do with
    tenure. So leavers must also be unusually many among the clients who were last seen in the band.
    """
    leavers, exposure, ended = (bands[name].to_numpy() for name in ("leavers", "exposure", "ended"))
    high = _stands_out(leavers, exposure, PEAK_RATIO) & _stands_out(leavers, ended, 1)
    return bands.iloc[int(np.argmax(high * leavers / exposure))] if high.any() else None


def _stands_out(leavers: np.ndarray, trials: np.ndarray, least_ratio: float) -> np.ndarray:
    other_trials = trials.sum() - trials
    rates, others = ratio(leavers, trials), ratio(leavers.sum() - leavers, other_trials)
    if leavers.sum() == trials.sum():  # everyone left, so there is no telling them from stayers
        return np.ones(len(rates), dtype=bool)
    errors = np.array([*map(errors_apart, rates, trials, others, other_trials)])
    return np.asarray((errors > needed(len(rates) if least_ratio > 1 else 1)) & (rates >= least_ratio * others))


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
    counts = source.get(
        f"""SELECT {source.column(entry, "0")} AS entry, {source.column(tenure)} AS exit,
        {source.column(group, "0")} AS kind, count(*) AS rows, count({source.column(left)}) AS clients,
        count_if({source.column(left)}::BOOLEAN)::BIGINT AS leavers GROUP BY 1, 2, 3"""
    )
    cells = Spells(*(counts[name].to_numpy(float, na_value=np.nan) for name in Spells._fields))
    usable = (cells.clients > 0) & (cells.entry >= 0) & (cells.entry <= cells.exit) & (cells.exit < np.inf)
    if not usable.any():
        raise UserError("No client has both a tenure and an outcome. Widen the conditions.")
    codes, keys = pd.factorize(counts["kind"], use_na_sentinel=False) if group else (usable, ())
    parts = {None if pd.isna(key) else key: usable & (codes == at) for at, key in enumerate(keys)}
    groups = {key: _curve(cells.only(rows)) for key, rows in parts.items() if rows.any()}
    overall = _curve(cells.only(usable))
    return Survival(overall, groups, int(counts["rows"].sum()) - overall.clients)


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
    return each.select(
        {name: name for name in (client, *keep)},
        _entry=f"greatest({start} + {month_number('_first')}, 0)",
        _exit=f"{start} + {month_number('coalesce(_end, _last)')}",
        _left="_end IS NOT NULL",
    )


def _curve(spells: Spells) -> Curve:
    tenures, places = np.unique(spells.exit, return_inverse=True)
    at_risk, leavers = spells.at_risk(tenures), np.bincount(places, spells.leavers).astype(int)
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

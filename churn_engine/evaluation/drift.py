"""The population stability index (PSI) of each input and score: the latest month against the training rows.

A run stores the bins and the training rows' counts, so that each refresh measures against the same reference.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from churn_engine.data.bank import flag_values
from churn_engine.evaluation.fairness import UNTESTED
from churn_engine.evaluation.splits import has_dated_label, month_span, sample_rows
from churn_engine.pipeline import Scored, with_scores
from churn_engine.schema import Column, Strict
from churn_engine.stage import Inputs, Stage, source_among

SHIFTED, WATCH, STABLE = "shifted", "watch", "stable"
OUT_OF_RANGE, IN_RANGE = "outside training range", "within training range"
WATCH_FROM, SHIFTED_FROM = 0.1, 0.25
CHANCE = 0.001
N_BINS, MOST_LEVELS, MOST_ROWS = 10, 20, 200_000

Kind = Literal["score", "column", "derived"]


class Bins(Strict):
    """Numbers fall between `edges`, and categories into `levels` or one more for the rest. Blanks come last."""

    edges: list[float] | None = None
    levels: list[str] = []

    @classmethod
    def fit(cls, values: pd.Series) -> Self:
        if values.dtype.kind != "f":
            return cls(levels=_text_counts(values).sort_index().nlargest(MOST_LEVELS).index.tolist())
        present = _present(values)
        if not len(present):
            return cls(edges=[])
        edges = np.unique(np.quantile(present, np.arange(1, N_BINS) / N_BINS, method="lower"))
        # A common value, such as zero or a flag's yes, gets a bin of its own.
        common = [np.nextafter(edge, -np.inf) for edge in edges if (present == edge).mean() >= 1 / N_BINS]
        return cls(edges=np.union1d(edges, common).tolist())

    def counts(self, values: pd.Series) -> list[int]:
        if self.edges is None:
            found = _text_counts(values).to_dict()
            counts = [*(found.pop(level, 0) for level in self.levels), sum(found.values())]
        else:
            counts = np.bincount(np.searchsorted(self.edges, _present(values)), minlength=len(self.edges) + 1).tolist()
        return [*counts, len(values) - sum(counts)]


def _present(values: pd.Series) -> np.ndarray:
    numbers = values.to_numpy(float)
    return np.asarray(numbers[~np.isnan(numbers)])


def _text_counts(values: pd.Series) -> pd.Series:
    return values.astype("str").value_counts(sort=False)


class Sample(Strict):
    """One input's values in some rows. `mean`, `low` and `high` are those of a number."""

    counts: list[int]
    mean: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, values: pd.Series, bins: Bins) -> Self:
        if bins.edges is None or not len(numbers := _present(values)):
            return cls(counts=bins.counts(values))
        return cls(counts=bins.counts(values), mean=numbers.mean(), low=numbers.min(), high=numbers.max())

    @classmethod
    def total(cls, parts: Sequence[Self]) -> Self:
        counts = np.sum([part.counts for part in parts], axis=0).tolist()
        numbers = np.array([(p.mean, p.low, p.high, sum(p.counts[:-1])) for p in parts if p.mean is not None])
        if not len(numbers):
            return cls(counts=counts)
        means, lows, highs, sizes = numbers.T
        # A figure that all clients share must not leave its range by a rounding error.
        mean = np.clip(means @ (sizes / sizes.sum()), lows.min(), highs.max())
        return cls(counts=counts, mean=mean, low=lows.min(), high=highs.max())

    @property
    def shares(self) -> list[float]:
        return [count / max(sum(self.counts), 1) for count in self.counts]


class Reference(Strict):
    """One input or score as training saw it."""

    name: str
    title: str
    kind: Kind
    column: str | None  # the export column that it is, or is derived from
    is_share: bool  # a probability or a flag, whose mean is a percentage
    is_shared: bool  # the same for all clients in a month, as a market figure is
    bins: Bins
    training: Sample


class Measured(Strict):
    reference: Reference
    now: Sample
    psi: float | None = None
    psi_month: float | None = None  # against the month before
    status: str = UNTESTED
    why_untested: str = ""


class Drift(Strict):
    training_rows: int
    training_months: str | None
    rows_now: int
    month: str | None
    items: list[Measured]


@dataclass(frozen=True)
class LastMonths:
    """Some clients' values, for each reference in turn. Those of a bank's parts add up."""

    rows: int
    month: str | None
    now: list[Sample]
    before: list[list[int] | None]  # the counts of the month before, for values that change by the month


def psi(before: list[int], after: list[int]) -> float:
    """Half a row is added to each bin in use, so that one that has emptied gives a large index, not an infinite one."""
    counts = np.array([before, after], dtype=float)
    counts = counts[:, counts.sum(axis=0) > 0] + 0.5
    old, new = counts / counts.sum(axis=1, keepdims=True)
    return float((new - old) @ np.log(new / old))


def model_inputs(stages: Mapping[str, Any]) -> dict[str, set[str]]:
    """The features that the churn probability and the outflow probability each rest on."""
    used = {}
    if "churn" in stages:
        used["churn"] = set(stages[source_among(stages).stage].inputs_used)
    if "cascade" in stages:
        used["outflow"] = set(stages["cascade"].cascade.risk.trees.columns)
    return used


def drift_at_build(scored: Scored) -> Drift:
    keys, trained_on = scored.inputs.features.keys, _training_rows(scored.inputs)
    positions = sample_rows(np.flatnonzero(trained_on), MOST_ROWS, seed=0)
    scored = _with_todays_outflows(scored, np.union1d(positions, np.flatnonzero(_last_rows(scored.inputs)[1])))
    inputs, rows = scored.inputs, keys.index[positions]
    references, columns = [], _columns(scored)
    for facts in _watched(scored):
        values = _values(inputs, facts["name"], columns).loc[rows]
        bins = Bins.fit(values)
        is_shared = facts["kind"] == "derived" and _is_shared(values, keys["month"][rows])
        references.append(Reference(**facts, is_shared=is_shared, bins=bins, training=Sample.of(values, bins)))
    months = month_span(keys["month"][trained_on]) if "month" in keys else None
    last = last_months(scored, references)
    items = [
        _judged(reference, now, before)
        if before
        else Measured(reference=reference, now=now, why_untested="the scored rows are the training rows")
        for reference, now, before in zip(references, last.now, last.before, strict=True)
    ]
    rows_then = int(trained_on.sum())
    return Drift(training_rows=rows_then, training_months=months, rows_now=last.rows, month=last.month, items=items)


def drift_at_refresh(earlier: Drift, parts: Sequence[LastMonths]) -> Drift:
    items = []
    for place, item in enumerate(earlier.items):
        before = [counts for part in parts if (counts := part.before[place])]
        now = Sample.total([part.now[place] for part in parts])
        items.append(_judged(item.reference, now, np.sum(before, axis=0).tolist() if before else []))
    month = next(filter(None, (part.month for part in parts)), None)
    return earlier.model_copy(update={"rows_now": sum(part.rows for part in parts), "month": month, "items": items})


def last_months(scored: Scored, references: Sequence[Reference]) -> LastMonths:
    is_now, is_before = _last_rows(scored.inputs)
    keys, columns, is_dated = scored.inputs.features.keys, _columns(scored), has_dated_label(scored.inputs)
    now, before = [], []
    for reference in references:
        values = _values(scored.inputs, reference.name, columns)
        now.append(Sample.of(values[is_now], reference.bins))
        is_monthly = _is_monthly(reference, scored.stages, is_dated)
        before.append(reference.bins.counts(values[is_before]) if is_monthly else None)
    month = month_span(keys["month"][is_now]) if "month" in keys and is_now.any() else None
    return LastMonths(int(is_now.sum()), month, now, before)


def _with_todays_outflows(scored: Scored, positions: np.ndarray) -> Scored:
    """Other models gave past months their outflow scores, and how those differ from today's would read as drift."""
    stage: Any = scored.stages.get("cascade")
    if stage is None:
        return scored
    today = stage.cascade.without_choices().predict(scored.inputs.features.values, positions)
    scores = scored.inputs.scores.filter([column.name for column in stage.columns if column.name in today])
    scores.update(today)
    return replace(scored, inputs=with_scores(scored.inputs, scores))


def _training_rows(inputs: Inputs) -> pd.Series:
    outcomes = ["_churn_outcome", "_outflow_outcome"]
    for name in outcomes if has_dated_label(inputs) else reversed(outcomes):
        if name in inputs.scores:
            return inputs.scores[name].notna()
    return pd.Series(True, inputs.clients.index)


def _columns(scored: Scored) -> dict[str, Column]:
    scores = [column for stage in scored.stages.values() for column in stage.columns]
    own = [column for column in scored.inputs.bank.columns if column.role in ("input", "sensitive")]
    return {c.name: c for c in [*scores, *own] if c.name in scored.inputs.scores or c.role != "score"}


def _watched(scored: Scored) -> list[dict[str, Any]]:
    """The scores, the bank's own columns, and the derived features that a model uses."""
    described, columns = scored.inputs.features.described, _columns(scored)
    derived = (set().union(*model_inputs(scored.stages).values()) & described.keys()) - columns.keys()
    own = [
        {
            "name": name,
            "title": described[name].title if name in described else column.title,
            "kind": "score" if column.role == "score" else "column",
            "column": name,
            "is_share": column.kind == "flag" or (column.role == "score" and column.unit == "rate"),
        }
        for name, column in columns.items()
        if column.kind != "date" or name in described
    ]
    return own + [
        {"name": name, "title": feature.title, "kind": "derived", "column": feature.column, "is_share": feature.flag}
        for name, feature in described.items()
        if name in derived
    ]


def _values(inputs: Inputs, name: str, columns: Mapping[str, Column]) -> pd.Series:
    """Floats, or categories as the data spells them: the features would hide a new category as a blank."""
    column = columns.get(name)
    if column is None or column.kind == "date":
        return inputs.features.values[name]
    values = (inputs.scores if column.role == "score" else inputs.clients)[name]
    if column.kind == "flag":
        return flag_values(values, column)
    return values.astype(float if column.kind == "number" else "str")


def _is_shared(values: pd.Series, months: pd.Series) -> bool:
    return bool(values.dtype.kind == "f" and values.nunique() > 1 and values.groupby(months).nunique().max() == 1)


def _last_rows(inputs: Inputs) -> tuple[pd.Series, pd.Series]:
    """The rows of the latest month and of the one before. As in training, a dated leaver's last row is left out."""
    keys, label = inputs.features.keys, inputs.bank.label
    stays = pd.Series(True, keys.index)
    if "month" not in keys or inputs.bank.last_date is None:
        return stays, ~stays
    if label and has_dated_label(inputs):
        stays = flag_values(inputs.clients[label.name], label) != 1
    latest = inputs.bank.last_date.to_period("M").start_time
    return stays & (keys["month"] == latest), stays & (keys["month"] == latest - pd.DateOffset(months=1))


def _is_monthly(reference: Reference, stages: Mapping[str, Stage], is_dated: bool) -> bool:
    """Whether the values change by the month, so that even a new build's latest are ones that training did not see."""
    if is_dated:
        return not {"churn", "cascade"}.isdisjoint(stages)
    cascade = stages.get("cascade")
    return bool(cascade and (reference.kind == "derived" or reference.name in {c.name for c in cascade.columns}))


def _judged(reference: Reference, now: Sample, before: list[int]) -> Measured:
    training = reference.training
    if training.shares[-1] == 1 or not sum(now.counts):
        why = "it has no values in the training rows" if sum(now.counts) else "no client is left"
        return Measured(reference=reference, now=now, why_untested=why)
    if reference.is_shared:
        inside = now.mean is not None and (training.low or 0) <= now.mean <= (training.high or 0)
        return Measured(reference=reference, now=now, status=IN_RANGE if inside else OUT_OF_RANGE)
    index = psi(training.counts, now.counts)
    status = _status(index, _by_chance(training.counts, now.counts))
    return Measured(
        reference=reference,
        now=now,
        psi=index,
        psi_month=psi(before, now.counts) if any(before) else None,
        status=status,
        why_untested="there are too few rows to tell a shift from chance" if status == UNTESTED else "",
    )


def _by_chance(before: list[int], after: list[int]) -> float:
    """The index that two samples of one population rarely exceed. Scaled by their sizes, it is chi-squared."""
    from scipy.special import chdtri

    bins = sum(1 for pair in zip(before, after, strict=True) if any(pair))
    return float(chdtri(max(bins - 1, 1), CHANCE)) * math.fsum(1 / sum(counts) for counts in (before, after))


def _status(index: float, by_chance: float) -> str:
    if index >= max(WATCH_FROM, by_chance):
        return SHIFTED if index >= SHIFTED_FROM else WATCH
    return STABLE if index < WATCH_FROM and by_chance < SHIFTED_FROM else UNTESTED

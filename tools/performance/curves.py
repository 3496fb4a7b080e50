"""Calibration and lift of the churn and outflow probabilities."""

from typing import Any

import pandas as pd

from churn_engine.evaluation.metrics import calibration_error, lift_table
from churn_engine.evaluation.rates import Rate
from churn_engine.wording import Format, listed, shown
from tools.arguments.models import ModelPerformance
from tools.evidence import Chart, Finding
from tools.groups import Split
from tools.performance.rows import Event, extent, group_words, groups, held_out, span, split_by, table, who
from tools.view import View

SHARES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0)
USUAL_SHARE = 0.1
MOST_BANDS, ROWS_PER_BAND = 10, 50
GROUPS_IN_WORDS = 6


def calibration(view: View, event: Event, arguments: ModelPerformance) -> list[Finding]:
    split = split_by(arguments.split_by, view.catalog)
    rows = held_out(view, event, arguments.where, split)
    observed, predicted = Rate.of(rows["outcome"], rows["client_id"]), rows["probability"].mean()
    low, high = observed.interval or (0, 1)
    verdict = "too low" if predicted < low else "too high" if predicted > high else "in line with what happened"
    summary = (
        f"On {extent(rows)}, the {event.name} probabilities are on average {verdict}: they predict "
        f"{shown(predicted, 'percent')}, and {shown(observed.value, 'percent')} {event.happened} (95% interval "
        f"{span(observed.interval)}). The calibration error, the mean gap within ten equally wide bands of "
        f"probability, is {_error(rows)}."
    )
    if split:
        summary += f" By {split.heading}, it is {_each(rows, split, _error)}."
    columns: dict[str, Format] = {
        "predicted": "percent",
        "observed": "percent",
        "95% interval": "text",
        "rows": "count",
    }
    chart = Chart(kind="line", x="predicted", y=["observed"] if split else ["observed", "predicted"])
    notes = ["Each row of the table holds an equal share of the clients, from the lowest scores to the highest."]
    return [_finding(view, event, arguments, rows, split, _bands, columns, chart, summary, notes)]


def _error(rows: pd.DataFrame) -> str:
    return shown(calibration_error(rows["outcome"], rows["probability"]), "metric")


def _bands(rows: pd.DataFrame) -> list[list[Any]]:
    """Bands of equal size, since a rare outcome leaves most bands of equal width empty."""
    count = max(1, min(MOST_BANDS, len(rows) // ROWS_PER_BAND))
    band = (rows["probability"].rank(method="min") - 1) * count // len(rows)
    rates = [
        (part["probability"].mean(), Rate.of(part["outcome"], part["client_id"])) for _, part in rows.groupby(band)
    ]
    return [[predicted, rate.value, span(rate.interval), rate.rows] for predicted, rate in rates]


def lift(view: View, event: Event, arguments: ModelPerformance) -> list[Finding]:
    split = split_by(arguments.split_by, view.catalog)
    rows, share = held_out(view, event, arguments.where, split), arguments.top_share or USUAL_SHARE

    def at_share(part: pd.DataFrame) -> dict[str, Any]:
        return lift_table(part["outcome"], part["probability"], (share,))[0]

    def points(part: pd.DataFrame) -> list[list[Any]]:
        found = lift_table(part["outcome"], part["probability"], tuple(sorted({*SHARES, share})))
        return [[point[key] for key in ("share", "rows", "capture", "precision", "lift", "share")] for point in found]

    top, caught = at_share(rows), f"{event.cases} caught"
    summary = (
        f"Of {extent(rows)}, the top {100 * share:.6g}% by {event.name} probability ({top['rows']:,}) hold "
        f"{shown(top['capture'], 'percent')} of the {event.cases}. {shown(top['precision'], 'percent')} of them "
        f"{event.happened}, against {shown(rows['outcome'].mean(), 'percent')} of all: a lift of {shown(top['lift'])}."
        if rows["outcome"].any()
        else f"Lift cannot be measured: all of the {extent(rows)} {event.did_not}."
    )
    if split:
        summary += f" Within each group, the lift is {_each(rows, split, lambda part: shown(at_share(part)['lift']))}."
    columns: dict[str, Format] = {"top share": "percent", "rows": "count", caught: "percent", "precision": "percent"}
    columns |= {"lift": "number", "caught at random": "percent"}
    chart = Chart(kind="line", x="top share", y=[caught] if split else [caught, "caught at random"])
    notes = ["Lift says whom a list would reach, not whether a contact would keep them."]
    return [_finding(view, event, arguments, rows, split, points, columns, chart, summary, notes)]


def _each(rows: pd.DataFrame, split: Split, words: Any) -> str:
    parts = [f"{words(part)} for {group_words(split, label)}" for label, part in groups(rows, split)]
    return listed(parts) if len(parts) <= GROUPS_IN_WORDS else f"{', '.join(parts[:GROUPS_IN_WORDS])} and so on"


def _finding(
    view: View,
    event: Event,
    arguments: ModelPerformance,
    rows: pd.DataFrame,
    split: Split | None,
    points: Any,
    columns: dict[str, Format],
    chart: Chart,
    summary: str,
    notes: list[str],
) -> Finding:
    subject = f"{arguments.show} of the {event.name} model" + (f", by {split.heading}" if split else "")
    return table(
        {split.heading: "text", **columns} if split else columns,
        [[label, *row] for label, part in groups(rows, split) for row in points(part)] if split else points(rows),
        title=subject.capitalize(),
        summary=summary,
        understood=f"held-out {subject}, among {who(view, arguments.where)}",
        chart=chart.model_copy(update={"series": split.heading if split else None}),
        notes=[*notes, event.method(view)],
    )

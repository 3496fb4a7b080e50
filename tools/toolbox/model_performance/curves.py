"""Calibration and lift of the churn and outflow probabilities."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from churn_engine.evaluation.metrics import Rate, calibration_error, lift_table
from churn_engine.wording import Format, capitalised, formatted, listed
from tools.evidence import Chart, Finding
from tools.query.filters import clients_words
from tools.query.groups import Split
from tools.query.tables import Rows, by, figures_by_group, group_words, groups, span, split_by, table
from tools.scores.held_out import Event, held_out, scope
from tools.toolbox.model_performance.arguments import ModelPerformance
from tools.view import View

SHARES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0)
USUAL_SHARE = 0.1
MOST_BANDS, ROWS_PER_BAND = 10, 50
GROUPS_IN_WORDS = 6
INTERVAL = ("95% interval, from", "95% interval, to")


def calibration(view: View, event: Event, arguments: ModelPerformance) -> list[Finding]:
    split = split_by(arguments.split_by, view.catalog)
    rows = held_out(view, event, arguments.where, split)
    observed, predicted = Rate.of(rows["outcome"], rows["client_id"]), rows["probability"].mean()
    low, high = observed.interval or (0, 1)
    verdict = "too low" if predicted < low else "too high" if predicted > high else "in line with what happened"
    summary = (
        f"On {scope(view, rows, arguments.where)}, the {event.name} probabilities are on average {verdict}: "
        "they predict "
        f"{formatted(predicted, 'percent')}, and {formatted(observed.value, 'percent')} {event.happened} (95% interval "
        f"{span(observed.interval)}). The calibration error is {_error(rows)}."
    )
    if split:
        summary += f" By {split.heading}, it is {_each(rows, split, _error)}."
    columns: dict[str, Format] = dict.fromkeys(["predicted", "observed", *INTERVAL], "percent")
    columns["rows"] = "count"
    finding = table(
        columns,
        figures_by_group(rows, split, _bands),
        split,
        summary=summary,
        chart=_curve("predicted", "observed", "predicted", split, intervals={"observed": INTERVAL}),
        notes=[
            "The calibration error is the mean gap within ten equally wide bands of probability.",
            "The table's bands hold equal shares of the rows, from the lowest scores up.",
            event.method(view),
        ],
        **_naming(view, event, arguments, split),
    )
    return [finding]


def _error(rows: pd.DataFrame) -> str:
    return formatted(calibration_error(rows["outcome"], rows["probability"]), "metric")


def _bands(rows: pd.DataFrame) -> Rows:
    """Bands of equal size, since a rare outcome leaves most bands of equal width empty."""
    count = max(1, min(MOST_BANDS, len(rows) // ROWS_PER_BAND))
    band = (rows["probability"].rank(method="min") - 1) * count // len(rows)
    rates = [
        (part["probability"].mean(), Rate.of(part["outcome"], part["client_id"])) for _, part in rows.groupby(band)
    ]
    return [[predicted, rate.value, *(rate.interval or (None, None)), rate.rows] for predicted, rate in rates]


def lift(view: View, event: Event, arguments: ModelPerformance) -> list[Finding]:
    split = split_by(arguments.split_by, view.catalog)
    rows, share = held_out(view, event, arguments.where, split), arguments.top_share or USUAL_SHARE

    def at_share(part: pd.DataFrame) -> dict[str, Any]:
        return lift_table(part["outcome"], part["probability"], (share,))[0]

    def points(part: pd.DataFrame) -> Rows:
        found = lift_table(part["outcome"], part["probability"], tuple(sorted({*SHARES, share})))
        return [[point[key] for key in ("share", "rows", "capture", "precision", "lift", "share")] for point in found]

    top, caught = at_share(rows), f"{event.cases} caught"
    tested = scope(view, rows, arguments.where)
    summary = (
        f"The top {100 * share:.6g}% by {event.name} probability hold {formatted(top['capture'], 'percent')} of the "
        f"{event.cases} among {tested}. Of those {top['rows']:,}, {formatted(top['precision'], 'percent')} "
        f"{event.happened}, against {formatted(rows['outcome'].mean(), 'percent')} of all: a lift of "
        f"{formatted(top['lift'])}."
        if rows["outcome"].any()
        else f"Lift cannot be measured: all of the {tested} {event.did_not}."
    )
    if split:
        summary += (
            f" Within each group, the lift is {_each(rows, split, lambda part: formatted(at_share(part)['lift']))}."
        )
    columns: dict[str, Format] = {"top share": "percent", "rows": "count", caught: "percent", "precision": "percent"}
    columns |= {"lift": "number", "caught at random": "percent"}
    finding = table(
        columns,
        figures_by_group(rows, split, points),
        split,
        summary=summary,
        chart=_curve("top share", caught, "caught at random", split),
        notes=["Lift says whom a list would reach, not whether a contact would keep them.", event.method(view)],
        **_naming(view, event, arguments, split),
    )
    return [finding]


def _each(rows: pd.DataFrame, split: Split, words: Callable[[pd.DataFrame], str]) -> str:
    parts = [f"{words(part)} for {group_words(split, label)}" for label, part in groups(rows, split)]
    return listed(parts) if len(parts) <= GROUPS_IN_WORDS else f"{', '.join(parts[:GROUPS_IN_WORDS])} and so on"


def _curve(x: str, y: str, diagonal: str, split: Split | None, **fields: Any) -> Chart:
    return Chart(
        kind="line", x=x, y=[y] if split else [y, diagonal], series=split.column_key if split else None, **fields
    )


def _naming(view: View, event: Event, arguments: ModelPerformance, split: Split | None) -> dict[str, str]:
    subject = f"{arguments.show} of the {event.name} model{by(split)}"
    return {
        "title": capitalised(subject),
        "understood": f"held-out {subject}, among {clients_words(arguments.where, view.catalog)}",
    }

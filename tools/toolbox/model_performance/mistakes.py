"""The kinds of client on whom the churn or the outflow model is most often wrong."""

from typing import Any

import pandas as pd

from churn_engine.evaluation.mistakes import WeakSpot, weak_spots
from churn_engine.wording import SMALL_GROUP, Format, formatted, sentences
from tools.analyses.words import as_conditions
from tools.evidence import Finding
from tools.query.filters import clients_words, column_sql, filter_words, number_sql
from tools.query.groups import Split
from tools.query.tables import group_words, groups, span, split_by, table
from tools.scores.held_out import Event, held_out, scope
from tools.toolbox.model_performance.arguments import ModelPerformance
from tools.view import View

ANY = "any mistake"
COLUMNS: dict[str, Format] = {
    "mistake": "text",
    "kind of client": "prose",
    "rows": "count",
    "wrong": "count",
    "rate": "percent",
    "95% interval": "text",
    "rate for the others": "percent",
    "rate in the confirming half": "percent",
}
METHOD = (
    "Rules of one or two conditions were sought on half of the held-out clients, and kept only if the other half "
    "confirmed them beyond chance. The confirming half's rate is free of the search's optimism. Rules may overlap."
)


def mistakes(view: View, event: Event, arguments: ModelPerformance) -> list[Finding]:
    split = split_by(arguments.split_by, view.catalog)
    columns = [c for c in view.catalog if c.role in ("input", "sensitive") and c.kind in ("number", "flag", "category")]
    # The prefix keeps the bank's names apart from the rows' own.
    more = {f":{c.name}": number_sql(c) if c.kind == "number" else column_sql(c) for c in columns}
    rows = held_out(view, event, arguments.where, split, more)
    rows = rows.assign(wrong=rows["flagged"] != (rows["outcome"] == 1))
    kinds = {
        ANY: rows,
        f"missed {event.cases}": rows[rows["outcome"] == 1],
        "false alarms": rows[rows["outcome"] == 0],
    }
    found = [
        [kind, _words(view, pocket), *_figures(pocket)]
        for kind, part in kinds.items()
        for pocket in weak_spots(part[list(more)], part["wrong"], part["client_id"], view.manifest.settings.seed)
    ]
    basis = f"The rate of missed {event.cases} is among those who {event.happened}, and that of false alarms among "
    totals = _totals(event, rows, scope(view, rows, arguments.where))
    pockets = table(
        COLUMNS,
        found,
        title=f"Where the {event.name} model is most often wrong",
        summary=sentences(totals, *(_sentence(event, kind, found) for kind in kinds)),
        understood=f"held-out mistakes of the {event.name} model, among {clients_words(arguments.where, view.catalog)}",
        notes=[f"{basis}those who {event.did_not}.", METHOD],
    )
    return [_by_group(event, rows, split), pockets] if split else [pockets]


def _words(view: View, pocket: WeakSpot) -> str:
    rule = tuple(test._replace(column=test.column[1:]) for test in pocket.rule)
    return filter_words(as_conditions(rule, view.catalog), view.catalog)


def _figures(pocket: WeakSpot) -> list[Any]:
    inside = pocket.inside
    wrong = round((inside.value or 0) * inside.rows)
    return [inside.rows, wrong, inside.value, span(inside.interval), pocket.outside.value, pocket.confirmed.value]


def _totals(event: Event, rows: pd.DataFrame, tested: str) -> str:
    wrong, missed = rows["wrong"].sum(), (rows["wrong"] & ~rows["flagged"]).sum()
    return (
        f"The {event.name} model is wrong on {formatted(rows['wrong'].mean(), 'percent')} of {tested}: "
        f"{missed:,} missed {event.cases} and {wrong - missed:,} false alarms."
    )


def _sentence(event: Event, kind: str, found: list[list[Any]]) -> str:
    worst = next((row for row in found if row[0] == kind), None)
    if worst is None:
        return f"{'Overall' if kind == ANY else f'For {kind}'}, no kind of client stands out beyond chance."
    _, words, rows, _, rate, _, others, _ = worst
    opening = "It is most often wrong" if kind == ANY else f"{kind.capitalize()} are most common"
    among = "" if kind == ANY else f" who {event.did_not if kind == 'false alarms' else event.happened}"
    return (
        f"{opening} where {words}: {formatted(rate, 'percent')} of {rows:,}{among}, against "
        f"{formatted(others, 'percent')} of the others."
    )


def _by_group(event: Event, rows: pd.DataFrame, split: Split) -> Finding:
    def rates(part: pd.DataFrame) -> list[float]:
        return [part["wrong"].mean(), *(part["wrong"][part["outcome"] == side].mean() for side in (1, 0))]

    found = [[label, len(part), *rates(part)] for label, part in groups(rows, split)]
    label, count, rate, *_ = max(found, key=lambda row: (row[1] >= SMALL_GROUP, row[2]))
    rate_columns: dict[str, Format] = dict.fromkeys(["wrong", f"missed {event.cases}", "false alarms"], "percent")
    return table(
        {"rows": "count", **rate_columns},
        found,
        split,
        title=f"Mistakes of the {event.name} model, by {split.heading}",
        summary=f"The {event.name} model is most often wrong for {group_words(split, label)}: "
        f"{formatted(rate, 'percent')} of {count:,} held-out rows.",
    )

"""The metrics of the churn and outflow probabilities, overall or by group."""

from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

import pandas as pd

from churn_engine.evaluation.metrics import binary_metrics, metric_intervals
from churn_engine.reports.base import Metrics
from churn_engine.wording import SMALL_GROUP, Format, bulleted, capitalised, formatted, sentences
from tools.access.sql import Sql
from tools.evidence import Chart, Finding
from tools.query.filters import clients_words
from tools.query.groups import Split
from tools.query.tables import by, group_words, groups, span, split_by, table
from tools.scores.held_out import CHURN, OUTFLOW, Event, held_out, is_whole, scope
from tools.toolbox.model_performance.arguments import ModelPerformance
from tools.view import View

METRICS: dict[str, tuple[str, Format]] = {
    "roc_auc": ("ROC-AUC", "metric"),
    "pr_auc": ("PR-AUC", "metric"),
    "accuracy": ("accuracy", "percent"),
    "precision": ("precision", "percent"),
    "recall": ("recall", "percent"),
    "f1": ("F1", "metric"),
}
TIERED = replace(CHURN, name="tier")
FEW_CASES = 30
INTERVALS = "Intervals are 95%, from resampling whole clients."


def measured(name: Any, rows: pd.DataFrame, threshold: float, seed: int) -> Metrics:
    tested = rows["outcome"], rows["probability"], threshold
    resampled = metric_intervals(*tested, rows["client_id"], seed)
    # A few rows that all agree give an interval of no width, which would read as certainty.
    intervals = {key: ends for key, ends in resampled.items() if ends[0] < ends[1]}
    return Metrics(name=name, **binary_metrics(*tested), intervals=intervals)


def event_metrics(view: View, event: Event, arguments: ModelPerformance) -> list[Finding]:
    split, seed = split_by(arguments.split_by, view.catalog), view.manifest.settings.seed
    rows = held_out(view, event, arguments.where, split, {"rule": Sql("_outflow_recent")} if event is OUTFLOW else {})
    threshold, whole = event.threshold(view), is_whole(view, arguments.where)
    if whole and event is CHURN:
        result = view.reports.in_use.metrics
    else:
        result = measured(f"{event.name} model", rows, threshold, seed)
    flagging = f"A client is flagged over a probability of {formatted(threshold, 'percent')}."
    notes = [event.method(view), flagging, INTERVALS]
    tested = scope(view, rows, arguments.where)
    if split:
        findings = by_group(event, rows, split, arguments.metric, result, tested, seed)
    else:
        rivals = _rivals(view, event, rows, whole=whole)
        findings = overall(event, result, rivals, arguments.metric, tested)
        if event is OUTFLOW:
            notes.append(f"The rule: {view.reports.cascade.stages.outflow.rule}")
    if event is CHURN and (split or not whole):
        notes.append("The baselines were measured on all held-out clients together, so they are not shown for a group.")
    understood = f"held-out results of the {event.name} model, among {clients_words(arguments.where, view.catalog)}"
    about = {"notes": notes + findings[0].notes, "understood": understood + by(split)}
    return [findings[0].model_copy(update=about), *findings[1:]]


def _rivals(view: View, event: Event, rows: pd.DataFrame, *, whole: bool) -> list[Metrics]:
    if event is OUTFLOW:
        rule = measured("the one-line rule", rows.assign(probability=rows["rule"]), 0.5, view.manifest.settings.seed)
        # The rows keep only the rule's flag. Its ranking, by days since the last outflow, is in the report.
        ranked = view.reports.cascade.stages.outflow.overall.rule if whole else {}
        areas = {key: ranked.get(key) for key in ("roc_auc", "pr_auc")}
        intervals = {key: ends for key, ends in rule.intervals.items() if key not in areas}
        return [rule.model_copy(update={**areas, "intervals": intervals, "calibration_error": None})]
    triad = view.reports.churn
    rivals = (triad.metrics, *triad.baselines, *triad.agents) if whole else ()
    return [metrics for metrics in rivals if metrics.name != view.churn_source.name]


def overall(event: Event, result: Metrics, rivals: Sequence[Metrics], metric: str | None, tested: str) -> list[Finding]:
    key = metric if metric in METRICS else "roc_auc"
    verdict = "" if metric == "confusion" else _verdict(result, rivals, key)
    lines = [f"On {tested}, {lead(event, result, metric)}", verdict, _caution(event, [result])]
    results = _results(event, None, [result, *rivals], key, f"Results of the {event.name} model")
    return _ordered(results, confusion(event, result), metric, lines)


def by_group(
    event: Event, rows: pd.DataFrame, split: Split, metric: str | None, total: Metrics, tested: str, seed: int
) -> list[Finding]:
    key = metric if metric in METRICS else "roc_auc"
    found = [measured(label, part, total.threshold, seed) for label, part in groups(rows, split)]
    lines = [
        _extremes(found, split, key),
        f"Over all {tested}, {lead(event, total, metric or key)}",
        _caution(event, found),
    ]
    title = f"Results of the {event.name} model, by {split.heading}"
    headings = ("caught", "missed", "false alarms", "rightly not flagged")
    cells = table(
        dict.fromkeys(headings, "count"),
        [[result.name, *_cells(result)] for result in found],
        split,
        title=f"Confusion counts, by {split.heading}",
    )
    return _ordered(_results(event, split, found, key, title), cells, metric, lines)


def _ordered(results: Finding, cells: Finding, metric: str | None, lines: list[str]) -> list[Finding]:
    first, second = (cells, results) if metric == "confusion" else (results, cells)
    summary = sentences(*lines)
    return [first.model_copy(update={"summary": summary}), second.model_copy(update={"detail": True})]


def _results(event: Event, split: Split | None, results: Sequence[Metrics], key: str, title: str) -> Finding:
    """The metric asked for comes first, with its interval."""
    name, form = METRICS[key]
    others = [other for other in METRICS if other != key]
    columns: dict[str, Format] = {} if split else {"model": "text"}
    columns |= {name: form, "95% interval": "prose", **dict(METRICS[other] for other in others)}
    columns |= {"rows": "count", "observed rate": "percent"}
    rest = [*others, "rows", "base_rate"]
    if event is not TIERED:  # a tier is no probability
        columns["calibration error"] = "metric"
        rest.append("calibration_error")
    rows = [[one.name, one.figure(key), span(one.intervals.get(key), form), *map(one.figure, rest)] for one in results]
    chart = Chart(kind="bar", x=split.column_key if split else "model", y=[name])
    return table(columns, rows, split, title=title, chart=chart if len(rows) > 1 else None)


def _cells(result: Metrics) -> tuple[int, int, int, int]:
    cells = result.confusion
    return cells.true_positive, cells.false_negative, cells.false_positive, cells.true_negative


def confusion(event: Event, result: Metrics) -> Finding:
    caught, missed, false_alarms, passed = _cells(result)
    return table(
        {"outcome": "text", "flagged": "count", "not flagged": "count"},
        [[event.happened, caught, missed], [event.did_not, false_alarms, passed]],
        title="Confusion matrix",
    )


def figure(result: Metrics, key: str) -> str:
    interval = span(result.intervals.get(key), METRICS[key][1])
    return formatted(result.figure(key), METRICS[key][1]) + (f" (95% interval {interval})" if interval else "")


def lead(event: Event, result: Metrics, metric: str | None) -> str:
    """The metric asked for, and what it means."""
    subject = f"the {event.name} model"
    caught, missed, false_alarms, passed = _cells(result)
    if metric == "confusion":
        return (
            f"{subject} caught {caught:,} {event.cases} and missed {missed:,}, with {false_alarms:,} false alarms "
            f"and {passed:,} rightly not flagged."
        )
    key, rate = metric or "roc_auc", result.base_rate
    if result.figure(key) is None:
        why = "none was flagged" if key == "precision" else f"all {event.happened if rate else event.did_not}"
        return f"{METRICS[key][0]} cannot be measured, because {why}."
    meaning = {
        "roc_auc": f"that is how often a client who {event.happened} ranks above one who {event.did_not}, "
        "where chance gives 0.5",
        "pr_auc": f"a random order would give {formatted(rate, 'metric')}",
        "accuracy": f"flagging no one would give {formatted(1 - rate, 'percent')}",
        "precision": f"{caught:,} of the {caught + false_alarms:,} it flags {event.happened}",
        "recall": f"it flags {caught:,} of the {caught + missed:,} who {event.happened}",
        "f1": f"it balances precision of {formatted(result.precision, 'percent')} and recall of "
        f"{formatted(result.recall, 'percent')}",
    }[key]
    if metric:
        return f"{subject}'s {METRICS[key][0]} is {figure(result, key)}: {meaning}."
    return bulleted(
        f"{subject} ranks a client who {event.happened} above one who {event.did_not} "
        f"{formatted(result.figure(key), 'percent')} of the time, where chance gives 50%.",
        [
            f"ROC-AUC: {figure(result, key)}",
            f"Recall: it flags {formatted(result.recall, 'percent')} of those who {event.happened}",
            f"Precision: {formatted(result.precision, 'percent')} of those it flags {event.happened}",
            f"Accuracy: {formatted(result.accuracy, 'percent')} ({formatted(1 - rate, 'percent')} by flagging no one)",
        ],
    )


def _defined(results: Sequence[Metrics], key: str) -> list[tuple[float, Metrics]]:
    """Those that have this figure, each after it."""
    return [(value, result) for result in results if (value := result.figure(key)) is not None]


def _verdict(result: Metrics, rivals: Sequence[Metrics], key: str) -> str:
    value, values = result.figure(key), _defined(rivals, key)
    if value is None or not values:
        return ""
    best_value, best = max(values, key=itemgetter(0))
    name, form = METRICS[key]
    low, high = result.intervals.get(key, (0, 1))
    figure = formatted(best_value, form)
    if figure == formatted(value, form):
        return f"On {name} it is level with {best.name} ({figure})."
    verdict = "loses to" if best_value > value else "beats the best alternative,"
    doubt = ", though by less than its interval" if low <= best_value <= high else ""
    return f"On {name} it {verdict} {best.name} ({figure}){doubt}."


def _extremes(found: Sequence[Metrics], split: Split, key: str) -> str:
    name = METRICS[key][0]
    large = [result for result in found if result.rows >= SMALL_GROUP]
    known = [result for _, result in sorted(_defined(large, key), key=itemgetter(0))]
    if len(known) < 2:
        return f"Fewer than two groups of {split.heading} are large enough to measure {name}."
    low, high = known[0], known[-1]
    overlap = low.intervals.get(key, (0, 1))[1] >= high.intervals.get(key, (0, 1))[0]
    return (
        f"{capitalised(name)} is highest for {group_words(split, high.name)}, at {figure(high, key)}, and lowest "
        f"for {group_words(split, low.name)}, at {figure(low, key)}."
        + (" The intervals overlap, so the difference may be chance." if overlap else "")
    )


def _caution(event: Event, results: Sequence[Metrics]) -> str:
    few = sum(result.positives < FEW_CASES for result in results)
    where = "There are" if len(results) == 1 else f"{few} of the {len(results)} groups {'has' if few == 1 else 'have'}"
    return f"{where} fewer than {FEW_CASES} {event.cases}, so those figures are rough." if few else ""

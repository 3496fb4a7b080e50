"""How well the cascade's later stages did: the amount, the source product and the destination."""

from typing import Any

import pandas as pd

from churn_engine.errors import Unsupported
from churn_engine.evaluation.metrics import rate_interval, ratio
from churn_engine.reports.cascade import LaterStageReport, Metric, StageReport
from churn_engine.wording import Format, bulleted, capitalised, counted, formatted, listed, sentences
from tools.access.sql import Sql
from tools.evidence import Chart, Finding
from tools.query.filters import clients_words
from tools.query.tables import by, groups, span, split_by, table
from tools.scores.held_out import OUTFLOW, held_out, is_whole
from tools.toolbox.model_performance.arguments import ModelPerformance
from tools.view import View

# The report's figures that answer each metric.
CHOICE_KEYS = {None: ["accuracy", "macro_f1", "top_3_accuracy"], "f1": ["macro_f1", "weighted_f1"]}
AMOUNT_KEYS = {
    None: ["log_r2", "bucket_accuracy", "expected_ratio"],
    "accuracy": ["bucket_accuracy", "within_one_bucket"],
    "precision": ["large_precision"],
    "recall": ["large_recall"],
}
SHARES_OF_ALL = ("accuracy", "top_3_accuracy", "bucket_accuracy", "within_one_bucket", "range_coverage")
AMOUNTS = {
    "actual": "_outflow_amount",
    "typical": "_amount_typical",
    "average": "predicted_amount",
    "expected": "expected_outflow",
}


def stage_results(view: View, arguments: ModelPerformance) -> list[Finding]:
    report, name, metric = view.reports.cascade, arguments.model, arguments.metric
    if name not in report.stages.later:
        raise Unsupported(report.not_built[name])
    if name == "amount" and (arguments.split_by or not is_whole(view, arguments.where)):
        return [_amount_by_group(view, arguments, report.metrics)]
    stage = report.stages.later[name]
    keys = AMOUNT_KEYS if name == "amount" else CHOICE_KEYS
    findings = {
        "figures": _figures(name, stage, report.metrics, keys.get(metric, keys[None])),
        "classes": _classes(name, stage, metric),
        "confusion": _confusion(name, stage),
    }
    if metric == "confusion" or arguments.show == "mistakes":
        first = findings.pop("confusion")
    else:
        first = findings.pop("classes" if name != "amount" and metric in ("precision", "recall") else "figures")
    about = {"understood": f"held-out results of the {name} model", "notes": [*first.notes, OUTFLOW.method(view)]}
    folded = [finding.model_copy(update={"summary": "", "detail": True}) for finding in findings.values()]
    return [first.model_copy(update=about), *folded, _by_recency(stage, report.metrics)]


def _figures(name: str, stage: LaterStageReport, metrics: dict[str, Metric], keys: list[str]) -> Finding:
    overall = stage.overall
    model, rule, count = overall.model, overall.rule, overall.rows
    intervals = {key: rate_interval((model[key] or 0) * count, count) for key in SHARES_OF_ALL if key in model}
    intervals |= stage.details.intervals

    def sentence(key: str) -> str:
        form = metrics[key].format
        interval = f" (95% interval {span(intervals[key], form)})" if key in intervals else ""
        against = "" if rule[key] is None else f", against {formatted(rule[key], form)} for the rule"
        return f"{capitalised(metrics[key].title)}: {formatted(model[key], form)}{interval}{against}."

    lost = [key for key in keys if key != "expected_ratio" and (rule[key] or 0) > (model[key] or 0) and rule[key]]
    verdict = f"The model loses to the rule on: {'; '.join(metrics[key].title for key in lost)}." if lost else ""
    opening = f"The {name} model was tested on {counted(count, 'held-out outflow')}, beside a one-line rule."
    return table(
        {"metric": "text", "model": "number", "95% interval": "text", "one-line rule": "number"},
        [[metrics[key].title, model[key], span(intervals.get(key), "metric"), rule[key]] for key in model],
        title=stage.title,
        summary=sentences(bulleted(opening, (sentence(key).removesuffix(".") for key in keys)), verdict),
        notes=[
            f"The rule: {stage.rule}",
            "The intervals of rates take a client's months as independent, so they are somewhat too narrow.",
        ],
    )


def _classes(name: str, stage: LaterStageReport, metric: str | None) -> Finding:
    classes, key = stage.details.classes, "precision" if metric == "precision" else "recall"
    commonest = sorted(classes, key=lambda one: -one.support)[:3]
    figures = listed(f"{formatted(getattr(one, key), 'percent')} for {one.name}" for one in commonest)
    return table(
        {name: "text", "precision": "percent", "recall": "percent", "F1": "metric", "outflows": "count"},
        [[one.name, one.precision, one.recall, one.f1, one.support] for one in classes],
        title=f"Results by {name}",
        summary=f"The {name} model's {key} on held-out outflows is {figures}, which are the commonest.",
        chart=Chart(kind="bar", x=name, y=["precision", "recall"]),
    )


def _confusion(name: str, stage: LaterStageReport) -> Finding:
    cells = sorted(stage.details.confusion, key=lambda cell: (cell.actual == cell.predicted, -cell.rows))
    wrong = [cell for cell in cells if cell.actual != cell.predicted]
    commonest = listed(f"{cell.predicted} in place of {cell.actual} ({cell.rows:,})" for cell in wrong[:3])
    return table(
        {"actual": "text", "predicted": "text", "outflows": "count"},
        [[cell.actual, cell.predicted, cell.rows] for cell in cells],
        title=f"Actual against predicted {name}, the commonest mistakes first",
        summary=f"The {name} model is wrong on {sum(cell.rows for cell in wrong):,} of "
        f"{counted(stage.overall.rows, 'held-out outflow')}."
        + (f" Most often it predicts {commonest}." if wrong else ""),
    )


def _by_recency(stage: StageReport, metrics: dict[str, Metric]) -> Finding:
    return table(
        {"clients": "text", "rows": "count", "metric": "text", "model": "number", "one-line rule": "number"},
        [
            [group.title, group.rows, metrics[key].title, value, group.rule[key]]
            for name, group in stage.groups.items()
            for key, value in group.model.items()
            if name != "all"
        ],
        title="With and without a recent outflow",
        detail=True,
    )


def outflow_by_recency(view: View) -> Finding:
    """Repeat senders are easy to foresee, so the others show what the model adds."""
    report = view.reports.cascade
    return _by_recency(report.stages.outflow, report.metrics)


def _amount_by_group(view: View, arguments: ModelPerformance, metrics: dict[str, Metric]) -> Finding:
    split, scope = split_by(arguments.split_by, view.catalog), clients_words(arguments.where, view.catalog)
    rows = held_out(view, OUTFLOW, arguments.where, split, {name: Sql(column) for name, column in AMOUNTS.items()})
    asked = AMOUNT_KEYS.get(arguments.metric, AMOUNT_KEYS[None])
    keys = list(dict.fromkeys([*asked, *AMOUNT_KEYS[None], "mae"]))
    formats = {key: metrics[key].format for key in keys}
    total, parts = _amount_figures(rows), groups(rows, split) if split else [(scope, rows)]
    words = "; ".join(f"{metrics[key].title}: {formatted(total.get(key), formats[key])}" for key in asked)
    columns: dict[str, Format] = {"outflows": "count"} if split else {"clients": "text", "outflows": "count"}
    return table(
        columns | {metrics[key].title: formats[key] for key in keys},
        [[label, *map(_amount_figures(part).get, ["outflows", *keys])] for label, part in parts],
        split,
        title=f"Stage 2: how much{by(split)}",
        summary=f"The amount model on {counted(total['outflows'], 'held-out outflow')} of {scope}, {words}.",
        understood=f"held-out results of the amount model, among {scope}",
        notes=["The rule and the intervals were measured on all clients together.", OUTFLOW.method(view)],
    )


def _amount_figures(rows: pd.DataFrame) -> dict[str, Any]:
    from churn_engine.cascade.measures import amount_figures

    sent = rows[rows["actual"] > 0]
    figures = amount_figures(*sent[["actual", "typical", "average"]].to_numpy(float).T) if len(sent) else {}
    return {"outflows": len(sent), **figures, "expected_ratio": ratio(rows["expected"].sum(), rows["actual"].sum())}

"""The cascade's model card."""

from importlib.resources import files
from typing import Any

from churn_engine.wording import Format, ReportTable, escaped, formatted

FORMATS: dict[str | None, Format] = {"rate": "percent", "money": "count", None: "metric"}
FORMS = {"paper": "the paper's multiclass form", "candidates": "the candidate form"}


def cascade_card(report: dict[str, Any]) -> str:
    split = [[name, *part.values()] for name, part in report["split"].items()]
    drivers = [[driver["title"], driver["gain"]] for driver in report["drivers"]]
    results = [_stage(stage, report["metrics"]) for stage in report["stages"].values()]
    missing = [f"## Not built: the {name} model\n\n{escaped(reason)}" for name, reason in report["not_built"].items()]
    template = files("prompts").joinpath("cascade_card.md").read_text(encoding="utf-8")
    return template.format(
        days=report["horizon_days"],
        features=report["features"],
        threshold=formatted(report["threshold"], "percent"),
        split=ReportTable(
            title="Client-months", columns=["Part", "From", "To", "Rows", "Outflows"], rows=split
        ).markdown(),
        results="\n\n".join([*results, *missing]),
        drivers=ReportTable(
            title="Share of the classifier's gain",
            columns=["Input", "Share"],
            rows=drivers,
            formats=["text", "percent"],
        ).markdown(),
    )


def _stage(stage: dict[str, Any], metrics: dict[str, Any]) -> str:
    groups, details = stage["groups"].values(), stage["details"]
    sides = [(group, side) for group in groups for side in ("model", "rule")]
    rows = [
        [metrics[key]["title"], *(_figure(group[side][key], metrics[key]["unit"]) for group, side in sides)]
        for key in stage["groups"]["all"]["model"]
    ]
    columns = ["Metric", *(f"{side.capitalize()}, {group['title']} ({group['rows']:,})" for group, side in sides)]
    tables = [ReportTable(title="On the test rows", columns=columns, rows=rows, notes=_notes(stage, metrics))]
    if "classes" in details:
        tables.append(
            ReportTable(
                title="By class",
                columns=["Class", "Precision", "Recall", "F1", "Outflows"],
                rows=[list(figures.values()) for figures in details["classes"]],
                formats=["text", "percent", "percent", "metric", "count"],
            )
        )
    return "\n\n".join([f"## {stage['title']}", *(table.markdown() for table in tables)])


def _notes(stage: dict[str, Any], metrics: dict[str, Any]) -> list[str]:
    forms = [
        f"Alone, {FORMS[name]} has accuracy {formatted(form['accuracy'], 'percent')} and macro-F1 "
        f"{form['macro_f1']:.3f}."
        for name, form in stage["details"].get("forms", {}).items()
    ]
    intervals = [
        f"95% interval for {metrics[key]['title']}: {' to '.join(_figure(end, metrics[key]['unit']) for end in ends)}."
        for key, ends in stage["details"].get("intervals", {}).items()
        if key in ("pr_auc", "expected_ratio")
    ]
    return [f"The rule: {stage['rule']}", *intervals, *forms]


def _figure(value: float | None, unit: str | None) -> str:
    return "n/a" if value is None else formatted(value, FORMATS[unit])

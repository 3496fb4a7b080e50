"""The cascade's model card."""

from importlib.resources import files

from churn_engine.reports.cascade import CascadeReport, ClassDetails, Figures, LaterStageReport, Metric, OutflowReport
from churn_engine.wording import ReportTable, escaped, formatted

FORMS = {"paper": "the paper's multiclass form", "candidates": "the candidate form"}


def cascade_card(report: CascadeReport) -> str:
    split = [[name, part.first, part.last, part.rows, part.outflows] for name, part in report.split.items()]
    drivers = [[driver.title, driver.gain] for driver in report.drivers]
    results = [_stage(report.stages.outflow, report.metrics)]
    results += [_stage(stage, report.metrics) for stage in report.stages.later.values()]
    missing = [f"## Not built: the {name} model\n\n{escaped(reason)}" for name, reason in report.not_built.items()]
    template = files("prompts").joinpath("cascade_card.md").read_text(encoding="utf-8")
    return template.format(
        days=report.horizon_days,
        features=report.features,
        threshold=formatted(report.threshold, "percent"),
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


def _stage(stage: OutflowReport | LaterStageReport, metrics: dict[str, Metric]) -> str:
    sides = {
        f"{side}, {group.title} ({group.rows:,})": figures
        for group in stage.groups.values()
        for side, figures in (("Model", group.model), ("Rule", group.rule))
    }
    rows = [
        [metrics[key].title, *(_figure(figures[key], metrics[key]) for figures in sides.values())]
        for key in stage.overall.model
    ]
    intervals = [
        f"95% interval for {metrics[key].title}: {_figure(low, metrics[key])} to {_figure(high, metrics[key])}."
        for key, (low, high) in stage.details.intervals.items()
        if key in ("pr_auc", "expected_ratio")
    ]
    notes, by_class = [f"The rule: {stage.rule}", *intervals], []
    if isinstance(stage, LaterStageReport):
        notes += [_alone(FORMS[name], figures) for name, figures in stage.details.forms.items()]
        by_class = [_by_class(stage.details).markdown()]
    table = ReportTable(title="On the test rows", columns=["Metric", *sides], rows=rows, notes=notes)
    return "\n\n".join([f"## {stage.title}", table.markdown(), *by_class])


def _alone(form: str, figures: Figures) -> str:
    accuracy, f1 = formatted(figures["accuracy"], "percent"), formatted(figures["macro_f1"], "metric")
    return f"Alone, {form} has accuracy {accuracy} and macro-F1 {f1}."


def _by_class(details: ClassDetails) -> ReportTable:
    return ReportTable(
        title="By class",
        columns=["Class", "Precision", "Recall", "F1", "Outflows"],
        rows=[[one.name, one.precision, one.recall, one.f1, one.support] for one in details.classes],
        formats=["text", "percent", "percent", "metric", "count"],
    )


def _figure(value: float | None, metric: Metric) -> str:
    return "n/a" if value is None else formatted(value, metric.format)

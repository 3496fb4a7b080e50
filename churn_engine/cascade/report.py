"""Every metric of the paper (Chopra et al. 2026, section 3.9) on the test rows, each beside a one-line rule."""

from collections.abc import Callable
from importlib.resources import files

import numpy as np
import pandas as pd

from churn_engine.cascade import measures
from churn_engine.cascade.choice import ChoiceModel
from churn_engine.cascade.examples import RECENT_AMOUNT, RECENT_DAYS, Examples, buckets
from churn_engine.cascade.risk import RiskModel
from churn_engine.cascade.training import EarlyFit, Parts
from churn_engine.evaluation.metrics import (
    binary_metrics,
    calibration_bins,
    lift_table,
    metric_intervals,
    ranking_metrics,
    ratio,
)
from churn_engine.features.table import Features
from churn_engine.reports.cascade import (
    CascadeReport,
    ClassDetails,
    Extent,
    Figures,
    Gain,
    GroupFigures,
    LaterStageReport,
    Metric,
    OutflowDetails,
    OutflowReport,
    Stages,
)
from churn_engine.wording import ReportTable, escaped, formatted

DRIVERS = 10
BUCKET_NAMES = np.array(["under 500", "500 to 2,500", "2,500 to 12,500", "12,500 or more"])

FORMS = {"paper": "the paper's multiclass form", "candidates": "the candidate form"}


def cascade_report(
    trial: EarlyFit, parts: Parts, scores: pd.DataFrame, features: Features, threshold: float, days: int
) -> CascadeReport:
    """`scores` are the trial's for the test rows."""
    cascade = trial.cascade
    later = {}
    if cascade.amount:
        later["amount"] = _amount(parts, scores, days)
    if cascade.product:
        later["product"] = _choice(cascade.product, parts.test.knowing("product"), "Stage 3: from which product")
    if cascade.destination:
        later["destination"] = _choice(cascade.destination, parts.test.knowing("destination"), "Stage 4: to whom")
    drivers = cascade.risk.trees.gains().head(DRIVERS)
    return CascadeReport(
        horizon_days=days,
        threshold=threshold,
        features=parts.train.features.shape[1],
        split={name: _extent(part, features) for name, part in vars(parts).items()},
        metrics={key: Metric(title=title, unit=unit) for key, (title, unit) in measures.TITLES.items()},
        not_built=trial.not_built,
        stages=Stages(outflow=_outflow(cascade.risk, parts, scores, threshold), **later),
        parameters={"outflow": trial.risk_parameters, "amount": trial.amount_parameters},
        drivers=[Gain(title=features.described[str(name)].title, gain=gain) for name, gain in drivers.items()],
    )


def _extent(part: Examples, features: Features) -> Extent:
    months = features.keys["month"].take(part.rows)
    first, last = f"{months.min():%Y-%m}", f"{months.max():%Y-%m}"
    return Extent(first=first, last=last, rows=len(part), outflows=int(part.label("outcome").sum()))


def _groups(
    examples: Examples, figures: Callable[[np.ndarray], tuple[Figures, Figures]], counted: np.ndarray | bool = True
) -> dict[str, GroupFigures]:
    """`figures` gives the model's and the rule's for the rows under a mask. A group needs a row that is `counted`."""
    recent = examples.has_recent_outflow()
    groups = {
        "all": ("all clients", np.ones_like(recent)),
        "no_recent_outflow": (f"clients with no outflow in the last {RECENT_DAYS} days", ~recent),
        "recent_outflow": (f"clients with an outflow in the last {RECENT_DAYS} days", recent),
    }
    found = {}
    for name, (title, rows) in groups.items():
        if count := int((rows & counted).sum()):
            model, rule = figures(rows)
            found[name] = GroupFigures(title=title, rows=count, model=model, rule=rule)
    return found


def _outflow(risk: RiskModel, parts: Parts, scores: pd.DataFrame, threshold: float) -> OutflowReport:
    outcome, probability = parts.test.label("outcome").to_numpy(), scores["outflow_probability"].to_numpy()
    days_since = parts.test.values(["outflow_days_since"])["outflow_days_since"]
    # Over 0.5 exactly where the rule flags, and higher the later the last outflow.
    recency = (parts.test.has_recent_outflow() + (1 / (2 + days_since)).fillna(0).to_numpy(float)) / 2

    def figures(rows: np.ndarray) -> tuple[Figures, Figures]:
        rule = measures.event_figures(outcome[rows], recency[rows], 0.5) | {"brier": None, "calibration_error": None}
        return measures.event_figures(outcome[rows], probability[rows], threshold), rule

    def area(part: Examples) -> float | None:
        return ranking_metrics(part.label("outcome"), risk.probabilities(part))["pr_auc"]

    return OutflowReport(
        title="Stage 1: whether money leaves",
        rule=f"The latest senders first; flag those who sent money in the last {RECENT_DAYS} days.",
        groups=_groups(parts.test, figures),
        details=OutflowDetails(
            lift=lift_table(outcome, probability),
            calibration=calibration_bins(outcome, probability),
            confusion=binary_metrics(outcome, probability, threshold)["confusion"],
            intervals=metric_intervals(outcome, probability, threshold, parts.test.label("client_id")),
            pr_auc={name: area(part) for name, part in vars(parts).items()},
        ),
    )


def _amount(parts: Parts, scores: pd.DataFrame, days: int) -> LaterStageReport:
    test = parts.test
    actual, sent = test.label("amount").to_numpy(), test.label("outcome").to_numpy() == 1
    repeated = test.values([RECENT_AMOUNT])[RECENT_AMOUNT].to_numpy(float) * days / RECENT_DAYS
    rule = np.where(repeated > 0, repeated, parts.train.knowing("amount").label("amount").median())

    def figures(rows: np.ndarray) -> tuple[Figures, Figures]:
        left, scored, total = actual[rows & sent], scores[rows & sent], actual[rows].sum()
        model = measures.amount_figures(
            left, scored["_amount_typical"].to_numpy(), scored["predicted_amount"].to_numpy()
        )
        model["range_coverage"] = ratio(
            ((scored["_amount_low"] <= left) & (left <= scored["_amount_high"])).sum(), len(left)
        )
        model["expected_ratio"] = ratio(scores["expected_outflow"][rows].sum(), total)
        baseline = measures.amount_figures(left, rule[rows & sent], rule[rows & sent])
        return model, baseline | {"range_coverage": None, "expected_ratio": ratio(repeated[rows].sum(), total)}

    # The total needs every row of a group; all else is measured on its outflows.
    groups = _groups(test, figures, counted=sent)
    interval = measures.total_interval(scores["expected_outflow"], test.label("amount"), test.label("client_id"))
    sizes = buckets(actual[sent]), buckets(scores["_amount_typical"][sent])
    hits = {
        "bucket_accuracy": sizes[0] == sizes[1],
        "within_one_bucket": np.abs(sizes[0] - sizes[1]) <= 1,
        "range_coverage": ((scores["_amount_low"] <= actual) & (actual <= scores["_amount_high"])).to_numpy()[sent],
    }
    intervals = measures.rate_intervals(hits, test.label("client_id").to_numpy()[sent]) | {"expected_ratio": interval}
    named = BUCKET_NAMES[sizes[0]], BUCKET_NAMES[sizes[1]]
    return LaterStageReport(
        title="Stage 2: how much",
        rule=f"As much as in the last {RECENT_DAYS} days, else the median outflow.",
        groups=groups,
        details=ClassDetails(**measures.class_details(*named, order=BUCKET_NAMES), intervals=intervals),
    )


def _choice(model: ChoiceModel, test: Examples, title: str) -> LaterStageReport:
    values, actual = test.values(model.columns), test.label(model.habit.target).to_numpy()
    (ranked, _), rule = model.ranked(values, 3), model.habit.rule(values)
    names, paper, candidates = model.forms(values)

    def figures(rows: np.ndarray) -> tuple[Figures, Figures]:
        among_three = float((ranked[rows] == actual[rows, None]).any(axis=1).mean())
        return (
            measures.choice_figures(actual[rows], ranked[rows, 0]) | {"top_3_accuracy": among_three},
            measures.choice_figures(actual[rows], rule[rows]) | {"top_3_accuracy": None},
        )

    forms = {
        name: measures.choice_figures(actual, names[np.arange(len(names)), probabilities.argmax(axis=1)])
        for name, probabilities in (("paper", paper), ("candidates", candidates))
    }
    details = measures.class_details(actual, ranked[:, 0], order=np.union1d(actual, ranked[:, 0]))
    hits = {"accuracy": ranked[:, 0] == actual, "top_3_accuracy": (ranked == actual[:, None]).any(axis=1)}
    intervals = measures.rate_intervals(hits, test.label("client_id").to_numpy())
    return LaterStageReport(
        title=title,
        rule=f"The main {model.habit.target} of the last {RECENT_DAYS} days or before, else the most common.",
        groups=_groups(test, figures),
        details=ClassDetails(**details, intervals=intervals, forms=forms, paper_share=model.paper_share),
    )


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

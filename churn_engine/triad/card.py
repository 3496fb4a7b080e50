"""The churn model's card, and its report as tables, which `compare` and the tools show too."""

from collections.abc import Sequence

from churn_engine.reports.base import Metrics
from churn_engine.reports.churn import ChurnReport
from churn_engine.triad.terms import TERM_TITLES
from churn_engine.wording import Format, ReportTable, capitalised, counted, escaped, formatted, listed

FEW_LEAVERS = 50
METHODS = {
    "boosted": (
        "Three agents, each a set of boosted trees on one domain's inputs, are added up in log-odds with their "
        "segment's weights. A fourth, cross-domain term adds what inputs show only in combination. This departs from "
        "the paper, which averages the probabilities of a logistic regression, nearest neighbours and one tree, and "
        "so cannot add up evidence or see across domains."
    ),
    "paper": (
        "The paper's form: the probabilities of a logistic regression (behavioural), nearest neighbours (media) and "
        "a decision tree (strategic) are averaged with their segment's weights. The average is not calibrated."
    ),
}

NO_SKILL = "The churn model does not rank clients measurably better than chance, so do not act on its scores."
METRICS = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1", "roc_auc": "ROC-AUC"}
PAPER_RESULTS = ReportTable(
    title="The paper's own figures, on its unpublished synthetic data (not ours)",
    columns=["Model", *METRICS.values()],
    rows=[
        ["Logistic regression", 0.813, 0.802, 0.765, 0.783, "0.86"],
        ["Decision tree", 0.785, 0.770, 0.781, 0.775, "0.83"],
        ["Support vector machine", 0.823, 0.818, 0.789, 0.803, "0.87"],
        ["Random forest", 0.861, 0.845, 0.825, 0.835, "0.904"],
        ["TRIAD-FinNet++", 0.883, 0.872, 0.859, 0.865, "0.925"],
    ],
    formats=["text", "metric", "metric", "metric", "metric", "text"],
    notes=["Verma et al. (2025), table 2. The same paper's confusion matrix gives an accuracy of 50.6%."],
)


def churn_card(report: ChurnReport, simulated: bool) -> str:
    metrics, horizon = report.metrics, report.horizon_months
    event = f"leaves within the next {counted(horizon, 'month')}" if horizon else "leaves"
    tested = f"{counted(metrics.rows, 'row')} were judged; in {metrics.positives:,} the client left."
    results = [metrics, *report.agents, *report.baselines]
    sections = {
        "What it predicts": [
            f"The churn probability is the chance that a client {event}. The model learned from "
            f"{counted(report.training_rows, 'row')} with a known outcome, whose churn rate is "
            f"{formatted(report.base_rate, 'percent')}.",
        ],
        "Method": [METHODS[report.form]],
        "Threshold": [
            "A client is predicted to leave when the churn probability is over "
            f"{formatted(report.threshold, 'percent')}"
            ", which gave the best F1 in validation. The paper chooses it by ROC-AUC, which no threshold moves."
        ],
        "Inputs": _inputs(report),
        "Segments and weights": [
            escaped(f"Segments come from KMeans on {listed(report.segmented_by)}. {segments_verdict(report)}"),
            weights_table(report).markdown(),
        ],
        "Performance": [
            escaped(report.evaluation.description),
            _verdict(report),
            results_table(f"Held-out results{', simulated data' if simulated else ''}", results, [tested]).markdown(),
            class_table([metrics]).markdown(),
        ],
        "Limits": _limits(report, simulated),
        "The paper's figures": [PAPER_RESULTS.markdown()],
    }
    body = (f"## {title}\n\n" + "\n\n".join(paragraphs) for title, paragraphs in sections.items())
    return "\n\n".join(["# Churn model (TRIAD)", *body]) + "\n"


def _inputs(report: ChurnReport) -> list[str]:
    used = sum(map(len, report.inputs.values()))
    return [
        f"The model uses {used:,} of the {counted(report.inputs_offered, 'input')} offered to it.",
        *(
            escaped(f"{capitalised(TERM_TITLES[domain])}: {'; '.join(titles) or 'no inputs'}.")
            for domain, titles in report.inputs.items()
        ),
    ]


def _verdict(report: ChurnReport) -> str:
    areas = {rival.name: rival.roc_auc or 0.0 for rival in [*report.agents, *report.baselines]}
    fused, best = report.metrics.roc_auc or 0.0, max(areas, key=areas.__getitem__)
    low, high = report.metrics.intervals["roc_auc"]
    standing = "ahead of" if fused > areas[best] else "no better than"
    doubt = "; the gap is within the fused score's 95% interval" if low <= areas[best] <= high else ""
    return (
        f"The fused score has a ROC-AUC of {fused:.3f}, {standing} the best single agent or baseline "
        f"({best}, {areas[best]:.3f}){doubt}."
    )


def _limits(report: ChurnReport, simulated: bool) -> list[str]:
    metrics = report.metrics
    limits = {
        "Scores and their reasons are associations in past data. They do not show what an offer would change.": True,
        "These figures come from simulated data, and say nothing about a real bank.": simulated,
        "The label has no date, so the model cannot say when a client might leave.": not report.horizon_months,
        "Few leavers were available for testing, so every figure is uncertain.": metrics.positives < FEW_LEAVERS,
        NO_SKILL: report.lacks_skill,
    }
    return [*(limit for limit, applies in limits.items() if applies), *report.cautions]


def results_table(title: str, results: Sequence[Metrics], notes: Sequence[str]) -> ReportTable:
    def interval(result: Metrics) -> str:
        return " to ".join(formatted(end, "metric") for end in result.intervals.get("roc_auc", [None]))

    rows = [
        [
            result.name,
            *map(result.figure, METRICS),
            interval(result),
            result.pr_auc,
            result.calibration_error,
        ]
        for result in results
    ]
    columns = ["Model", *METRICS.values(), "ROC-AUC, 95% interval", "PR-AUC", "Calibration error"]
    formats: list[Format] = ["metric"] * len(columns)
    return ReportTable(title=title, columns=columns, rows=rows, formats=formats, notes=list(notes))


def class_table(results: Sequence[Metrics]) -> ReportTable:
    """The confusion matrix, with each class's figures beside its row."""
    rows = []
    for result in results:
        cells, stay, leave = result.confusion, result.classes["negative"], result.classes["positive"]
        rows += [
            [result.name, "stayed", cells.true_negative, cells.false_positive, stay.precision, stay.recall, stay.f1],
            [result.name, "left", cells.false_negative, cells.true_positive, leave.precision, leave.recall, leave.f1],
        ]
    return ReportTable(
        title="Confusion matrix and figures for each class",
        columns=["Model", "Outcome", "Predicted to stay", "Predicted to leave", "Precision", "Recall", "F1"],
        rows=rows,
        formats=["text", "text", "count", "count", "metric", "metric", "metric"],
    )


def weights_table(report: ChurnReport) -> ReportTable:
    first = report.segments[0]
    titles = [f"{TERM_TITLES[term].split()[0]} weight" for term in first.weights]
    titles += [f"{TERM_TITLES[term].split()[0]} influence" for term in first.influence]
    formats: list[Format] = ["percent"] * len(titles)
    empty = [domain for domain, inputs in report.inputs.items() if not inputs]
    return ReportTable(
        title="Each agent's weight and influence, by segment",
        columns=["segment", "description", *titles],
        rows=[
            [segment.name, segment.description, *segment.weights.values(), *segment.influence.values()]
            for segment in report.segments
        ],
        formats=["text", "text", *formats],
        notes=[
            "A weight multiplies an agent's output, so an agent that says much the same of everyone can have a large "
            "weight and little effect. Influence is its share of the differences between the segment's scores.",
            *(f"The {TERM_TITLES[domain]} has no inputs in this data, and so no weight." for domain in empty),
        ],
    )


def segments_verdict(report: ChurnReport) -> str:
    if len(report.segments) == 1:
        return "There is only one segment, so all clients share the same weights."
    if report.segments_differ:
        return "The segments really differ: their own weights predict held-out clients better than shared weights."
    return (
        "The segments' weights do not really differ: on held-out clients they predict no better, beyond chance, "
        "than one shared set."
    )

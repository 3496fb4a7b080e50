"""The churn report as tables, for the card, `compare` and the tools."""

from collections.abc import Mapping, Sequence
from typing import Any

from churn_engine.triad.terms import TERM_TITLES
from churn_engine.wording import Format, ReportTable, formatted

Report = Mapping[str, Any]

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


def lacks_skill(report: Report) -> bool:
    """Whether the 95% interval of the held-out ROC-AUC reaches down to chance."""
    return bool(report["metrics"]["intervals"]["roc_auc"][0] <= 0.5)


def results_table(title: str, results: Sequence[Report], notes: Sequence[str]) -> ReportTable:
    def interval(result: Report) -> str:
        return " to ".join(formatted(end, "metric") for end in result["intervals"].get("roc_auc", [None]))

    rows = [
        [
            result["name"],
            *(result[key] for key in METRICS),
            interval(result),
            result["pr_auc"],
            result["calibration_error"],
        ]
        for result in results
    ]
    columns = ["Model", *METRICS.values(), "ROC-AUC, 95% interval", "PR-AUC", "Calibration error"]
    formats: list[Format] = ["metric"] * len(columns)
    return ReportTable(title=title, columns=columns, rows=rows, formats=formats, notes=list(notes))


def class_table(results: Sequence[Report]) -> ReportTable:
    """The confusion matrix, with each class's figures beside its row."""
    sides = [
        ("stayed", "negative", "true_negative", "false_positive"),
        ("left", "positive", "false_negative", "true_positive"),
    ]
    rows = [
        [
            result["name"],
            outcome,
            *(result["confusion"][cell] for cell in cells),
            *(result["classes"][side][key] for key in ("precision", "recall", "f1")),
        ]
        for result in results
        for outcome, side, *cells in sides
    ]
    return ReportTable(
        title="Confusion matrix and figures for each class",
        columns=["Model", "Outcome", "Predicted to stay", "Predicted to leave", "Precision", "Recall", "F1"],
        rows=rows,
        formats=["text", "text", "count", "count", "metric", "metric", "metric"],
    )


def weights_table(report: Report) -> ReportTable:
    segments = report["segments"]
    cells = [(kind, term) for kind in ("weights", "influence") for term in segments[0][kind]]
    titles = [f"{TERM_TITLES[term].split()[0]} {kind.removesuffix('s')}" for kind, term in cells]
    formats: list[Format] = ["percent"] * len(cells)
    empty = [domain for domain, inputs in report["inputs"].items() if not inputs]
    return ReportTable(
        title="Each agent's weight and influence, by segment",
        columns=["segment", "description", *titles],
        rows=[[own["name"], own["description"], *(own[kind][term] for kind, term in cells)] for own in segments],
        formats=["text", "text", *formats],
        notes=[
            "A weight multiplies an agent's output, so an agent that says much the same of everyone can have a large "
            "weight and little effect. Influence is its share of the differences between the segment's scores.",
            *(f"The {TERM_TITLES[domain]} has no inputs in this data, and so no weight." for domain in empty),
        ],
    )


def segments_verdict(report: Report) -> str:
    if len(report["segments"]) == 1:
        return "There is only one segment, so all clients share the same weights."
    if report["segments_differ"]:
        return "The segments really differ: their own weights predict held-out clients better than shared weights."
    return (
        "The segments' weights do not really differ: on held-out clients they predict no better, beyond chance, "
        "than one shared set."
    )

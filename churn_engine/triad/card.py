"""The churn model's card, written from its report."""

from churn_engine.reports.churn import ChurnReport
from churn_engine.triad.tables import (
    NO_SKILL,
    PAPER_RESULTS,
    class_table,
    results_table,
    segments_verdict,
    weights_table,
)
from churn_engine.triad.terms import TERM_TITLES
from churn_engine.wording import capitalised, counted, escaped, formatted, listed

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

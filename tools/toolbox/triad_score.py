"""One client's agents, their weights, and how they add up to the fused score."""

from typing import TYPE_CHECKING

from churn_engine.reports.churn import ChurnReport, Segment
from churn_engine.triad.terms import CROSS_DOMAIN, TERM_TITLES
from churn_engine.wording import bulleted, formatted, listed, sentences
from tools.evidence import Chart, Finding
from tools.query.labels import segment_names
from tools.query.tables import table
from tools.scores.churn_model import about_client, score_sentences
from tools.tool import has_model, tool
from tools.view import View

if TYPE_CHECKING:
    from churn_engine.triad.estimator import Parts, Triad


@tool("What does each agent say about client {client}?", needs=has_model("churn"))
def triad_score(view: View, client_id: str) -> list[Finding]:
    """One client's three agent scores, their segment's weights and the fused churn probability."""
    report, client, stage = view.reports.churn, view.client(client_id), view.stage("churn")
    features, folds = stage.rows(view.inputs([client["client_id"]]))
    parts = stage.model.parts(features.values, folds)
    segment, terms, probability = report.segments[parts.segment[0]], parts.terms.iloc[0], parts.probability[0]
    agents = {term: client[f"p_{term}"] for term in segment.weights}
    estimates = [
        f"{TERM_TITLES[term]}: {formatted(estimate, 'percent')}, with a weight of "
        f"{formatted(segment.weights[term], 'percent')}"
        for term, estimate in agents.items()
    ]
    rows = [[TERM_TITLES[term], agents.get(term), segment.weights.get(term), terms[term]] for term in terms.index]
    boosted = CROSS_DOMAIN in terms
    start = [["segment's intercept", None, None, parts.start[0]]] if boosted else []
    return [
        table(
            {"agent": "prose", "probability": "percent", "weight": "percent"},
            [*(row[:3] for row in rows[: len(agents)]), ["fused score", probability, 1.0]],
            title=f"The agents' scores for client {client['client_id']}",
            summary=sentences(
                score_sentences(view, client, probability),
                bulleted("Each agent's own estimate:", estimates),
                _agreement(agents, report.base_rate),
            ),
            understood=f"the agents, weights and fused score of client {client['client_id']}",
            chart=Chart(kind="bar", x="agent", y=["probability"], reference=("Usual rate", report.base_rate)),
            notes=[
                f"The weights are those of the client's segment: {segment_names(report.segments)[segment.name]}.",
                *([_cross_domain(stage.model, parts)] if boosted else []),
            ],
            next_questions=about_client(view, client, besides=""),
        ),
        table(
            {"term": "text", f"adds, in {stage.model.scale}": "metric"},
            [*([row[0], row[3]] for row in [*start, *rows]), ["total", parts.start[0] + terms.sum()]],
            title="How the terms add up",
            notes=[_formula(segment, report) if boosted else "Each term is an agent's probability times its weight."],
            detail=True,
        ),
    ]


def _agreement(agents: dict[str, float], base_rate: float) -> str:
    if len(agents) == 1:
        return "The other agents have no inputs in this data."
    above = [TERM_TITLES[term] for term, probability in agents.items() if probability > base_rate]
    usual = f"the usual rate of {formatted(base_rate, 'percent')}"
    if len(above) in (0, len(agents)):
        return f"They agree that the risk is {'above' if above else 'below'} {usual}."
    return f"They disagree: the risk is above {usual} only for the {listed(above, 'and the')}."


def _cross_domain(model: "Triad", parts: "Parts") -> str:
    without = model.link(parts.start + parts.terms.drop(columns=CROSS_DOMAIN).sum(axis=1).to_numpy())[0]
    together, fused = formatted(without, "percent"), formatted(parts.probability[0], "percent")
    move = "leaves it there" if together == fused else f"takes that to {fused}"
    return f"Weighted and added up, the agents give {together}; allowing for inputs in combination {move}."


def _formula(segment: Segment, report: ChurnReport) -> str:
    return (
        f"An agent's term is T × weight × (logit of its probability − logit of the base rate), with "
        f"T = {segment.scale:.6f} and a base rate of {report.base_rate:.6f}. "
        "The fused score is 1 / (1 + exp(−total))."
    )

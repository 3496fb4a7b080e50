"""The segments, with each agent's weight and influence."""

from churn_engine.reports.churn import Segment
from churn_engine.triad.card import segments_verdict, weights_table
from churn_engine.triad.terms import TERM_TITLES
from churn_engine.wording import bulleted, formatted, listed, sentences
from tools.evidence import Chart, Finding
from tools.query.labels import segment_names
from tools.tool import has_model, tool
from tools.view import View


@tool("What are the fusion weights in each segment?", needs=has_model("churn"))
def segment_weights(view: View) -> list[Finding]:
    """The segments, and each agent's fusion weight and influence in each."""
    report = view.reports.churn
    segments, table = report.segments, weights_table(report)
    names = segment_names(segments)
    lines = [f"{names[segment.name]}: {_leaders(segment)}" for segment in segments]
    summary = sentences(bulleted("The agent with the largest weight in each segment:", lines), segments_verdict(report))
    sizes = dict(view.rows("SELECT segment, count(*) FROM clients GROUP BY ALL"))
    return [
        Finding(
            **dict(table),
            summary=sentences(view.churn_source.caveat, summary),
            understood="each agent's weight and influence in each segment",
            chart=Chart(kind="bar", x="segment", y=[name for name in table.columns if name.endswith("weight")]),
            next_questions=["What is the average churn probability by segment?", "What drives churn risk the most?"],
        ),
        Finding(
            title=f"The segments, from {listed(report.segmented_by)}",
            columns=["segment", "clients", "observed churn rate in training", "intercept", "scale T"],
            formats=["text", "count", "percent", "metric", "metric"],
            rows=[
                [segment.name, sizes.get(segment.name, 0), segment.churn_rate, segment.intercept, segment.scale]
                for segment in segments
            ],
            detail=True,
        ),
    ]


def _leaders(segment: Segment) -> str:
    """A weight is not importance, so the most influential term is named too where it is another."""
    heaviest, strongest = (max(shares, key=shares.__getitem__) for shares in (segment.weights, segment.influence))
    weight = f"{TERM_TITLES[heaviest]} ({formatted(segment.weights[heaviest], 'percent')})"
    return weight if heaviest == strongest else f"{weight}, though the {TERM_TITLES[strongest]} moves scores more"

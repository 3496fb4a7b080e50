"""The segments, with each agent's weight and influence."""

from collections.abc import Sequence
from typing import Any

from churn_engine.triad.tables import segments_verdict, weights_table
from churn_engine.triad.terms import TERM_TITLES
from churn_engine.wording import listed, shown
from tools.churn_model import CRM_NOTE, uses_crm
from tools.evidence import Chart, Finding
from tools.tool import tool
from tools.view import View


@tool("What are the fusion weights in each segment?")
def segment_weights(view: View) -> list[Finding]:
    """The segments, and each agent's fusion weight and influence in each."""
    report = view.report("churn")
    segments, table = report["segments"], weights_table(report)
    summary = (
        f"The most influence on scores comes from {_leaders(segments, 'influence')}. "
        f"The largest weight goes to {_leaders(segments, 'weights')}. {segments_verdict(report)}"
    )
    sizes = dict(view.rows("SELECT segment, count(*) FROM clients GROUP BY ALL"))
    return [
        Finding(
            **dict(table),
            summary=f"{CRM_NOTE} {summary}" if uses_crm(view) else summary,
            understood="each agent's weight and influence in each segment",
            chart=Chart(kind="bar", x="segment", y=[name for name in table.columns if name.endswith("influence")]),
        ),
        Finding(
            title=f"The segments, from {listed(report['segmented_by'])}",
            columns=["segment", "clients", "observed churn rate in training", "intercept", "scale T"],
            formats=["text", "count", "percent", "metric", "metric"],
            rows=[
                [own["name"], sizes.get(own["name"], 0), own["churn_rate"], own["intercept"], own["scale"]]
                for own in segments
            ],
            detail=True,
        ),
    ]


def _leaders(segments: Sequence[dict[str, Any]], figure: str) -> str:
    """As in "the media agent in S1 (41.0%) and S2 (39.5%), and the strategic agent in S3 (44.2%)"."""
    led: dict[str, list[str]] = {}
    for segment in segments:
        term = max(segment[figure], key=segment[figure].get)
        led.setdefault(term, []).append(f"{segment['name']} ({shown(segment[figure][term], 'percent')})")
    return ", and ".join(f"the {TERM_TITLES[term]} in {listed(names)}" for term, names in led.items())

"""One client's four stages: whether money will leave, how much, from where and to whom."""

from typing import Any

from churn_engine.cascade.scores import DESTINATIONS, SOURCES
from churn_engine.reports.cascade import CascadeReport
from churn_engine.wording import Format, a_chance, bulleted, formatted, in_words, sentences
from tools.brief.drivers import outflow_reasons
from tools.evidence import Finding
from tools.query.tables import table
from tools.scores.churn_model import about_client, subject
from tools.scores.reasons import reason_sentences, reasons_finding
from tools.tool import has_model, tool
from tools.view import View

Row = dict[str, Any]

# Each score column that is shown, with its name in the evidence and its format.
FIGURES: dict[str, tuple[str, Format]] = {
    "client_id": ("client_id", "text"),
    "outflow_probability": ("outflow_probability", "percent"),
    "predicted_amount": ("predicted_amount", "estimate"),
    "_amount_low": ("range_low", "estimate"),
    "_amount_high": ("range_high", "estimate"),
    "expected_outflow": ("expected_outflow", "estimate"),
    "source_product": ("source_product", "text"),
}


@tool("Where would client {client}'s money go?", needs=has_model("cascade"))
def cascade_prediction(view: View, client_id: str) -> list[Finding]:
    """Whether one client's money will leave for another institution, how much, from which product and to whom."""
    report, client = view.reports.cascade, view.client(client_id)
    flagged = client["outflow_probability"] > report.threshold
    [reasons] = outflow_reasons(view, {client["client_id"]: client}).values()
    columns = {name: figure for name, figure in FIGURES.items() if name in client}
    if flagged and "destination" in client:
        columns["destination"] = ("destination", "text")
    lines = [*_amount(client), *_route(client, flagged)]
    prediction = table(
        dict(columns.values()),
        [[client[name] for name in columns]],
        title=f"Outflow prediction for client {client['client_id']}",
        summary=sentences(
            _risk(view, client, report, flagged), bulleted("If money does leave:", lines) if lines else ""
        ),
        notes=[*_amount_notes(client), *report.not_built.values()],
        next_questions=about_client(view, client, besides="outflow"),
    )
    explanation = reasons_finding(
        "Reasons for the outflow risk", reasons, summary=reason_sentences(reasons, "that chance")
    )
    return [prediction, *_destinations(client, flagged), explanation]


def _risk(view: View, client: Row, report: CascadeReport, flagged: bool) -> str:
    return (
        f"{subject(view, client, 'has', 'had')} {a_chance(client['outflow_probability'])} of "
        f"moving money to another institution within {report.horizon_days} days, "
        f"{'over' if flagged else 'under'} the threshold of {formatted(report.threshold, 'percent')} for a flag."
    )


def _amount(client: Row) -> list[str]:
    if "predicted_amount" not in client:
        return []
    amount, low, high = (
        formatted(client[name], "estimate") for name in ("predicted_amount", "_amount_low", "_amount_high")
    )
    return [f"How much: about {amount} (80% range: {low} to {high})"]


def _amount_notes(client: Row) -> list[str]:
    if "predicted_amount" not in client:
        return []
    notes = [
        f"Chance times amount makes an expected outflow of about {formatted(client['expected_outflow'], 'estimate')}."
    ]
    is_inside = client["_amount_low"] < client["predicted_amount"] < client["_amount_high"]
    return notes if is_inside else [*notes, "The amount is an average, and the range was widened to hold it."]


def _route(client: Row, flagged: bool) -> list[str]:
    """Naming a competitor for a client who is not expected to move would only plant a suspicion."""
    routes = [("From", SOURCES[0]), *([("To", DESTINATIONS[0])] if flagged else [])]
    return [
        f"{way}: most likely {in_words(client[name])} ({formatted(client[probability], 'percent')})"
        for way, (name, probability) in routes
        if name in client
    ]


def _destinations(client: Row, flagged: bool) -> list[Finding]:
    rows = [[client[name], client[probability]] for name, probability in DESTINATIONS if client.get(name)]
    columns: dict[str, Format] = {"destination": "text", "probability": "percent"}
    return [table(columns, rows, title="Likeliest destinations, if money leaves", detail=not flagged)] if rows else []

"""The tool that gathers the facts for a review note. Each fact is the first finding of another tool."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from churn_engine.wording import counted, listed
from tools.arguments.base import Arguments
from tools.arguments.clients import ClientProfile
from tools.arguments.models import CascadePrediction, ExplainScore, RiskTier
from tools.arguments.records import DraftReviewNote
from tools.evidence import Finding
from tools.registry import call_tool
from tools.view import View

REASONS = 3
CARDS = {"churn": "Churn score", "tiers": "Tier", "cascade": "Outflow"}


def draft_review_note(view: View, arguments: DraftReviewNote) -> list[Finding]:
    """The facts, client by client, and last the limits."""
    clients = list(dict.fromkeys(view.client(name)["client_id"] for name in arguments.client_ids))
    facts = [_fact(view, client, topic, call) for client in clients for topic, call in _calls(view, client)]
    limits = Finding(
        title="Limits, from the model cards",
        summary=f"These are the facts for a review note on {counted(len(clients))}; the judgement is the analyst's.",
        understood=f"the facts for a review note on {listed(clients)}",
        columns=["model", "limit"],
        rows=[[name, limit] for card, name in CARDS.items() for limit in _limits(view.cards.get(card, ""))],
        notes=["Nothing is saved here. Notes are written and approved on the Notes page."],
    )
    return [*facts, limits]


def _calls(view: View, client: str) -> Iterator[tuple[str, Arguments]]:
    yield "profile", ClientProfile(client_id=client)
    if "churn" in view.manifest.stages:
        yield "score and reasons", ExplainScore(client_id=client, limit=REASONS)
    if "tiers" in view.manifest.stages:
        yield "tier", RiskTier(client_id=client)
    if "cascade" in view.manifest.stages:
        yield "outflow", CascadePrediction(client_id=client)


def _fact(view: View, client: str, topic: str, call: Arguments) -> Finding:
    found = call_tool(view, call)[0].model_dump(include={"summary", "columns", "rows", "formats"})
    return Finding(title=f"Client {client}: {topic}", detail=True, **found)


def _limits(card: str) -> list[str]:
    """The paragraphs of a card's Limits section, as plain text."""
    section = "\n\n".join(re.findall(r"^## Limits$(.*?)(?=^## |\Z)", card, re.MULTILINE | re.DOTALL))
    paragraphs = [token.children for token in MarkdownIt().parse(section) if token.children]
    return ["".join(" " if part.type == "softbreak" else part.content for part in parts) for parts in paragraphs]

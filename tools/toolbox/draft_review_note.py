"""The tool that gathers the facts for a review note. Each fact is the first finding of another tool."""

import re
from collections.abc import Iterator
from typing import Annotated

from markdown_it import MarkdownIt
from pydantic import Field

from churn_engine.wording import counted, listed
from tools.arguments import Arguments
from tools.evidence import Finding
from tools.registry import call_tool
from tools.scores.churn_model import about_client
from tools.tool import tool
from tools.toolbox.cascade_prediction import cascade_prediction
from tools.toolbox.client_profile import client_profile
from tools.toolbox.explain_score import explain_score
from tools.toolbox.risk_tier import risk_tier
from tools.view import View

REASONS = 3
CARDS = {"churn": "Churn score", "tiers": "Tier", "cascade": "Outflow"}


@tool("Draft a review note on client {client}.")
def draft_review_note(
    view: View, client_ids: Annotated[tuple[str, ...], Field(min_length=1, max_length=50)]
) -> list[Finding]:
    """The facts for a review note on one client or several. Nothing is saved."""
    clients = list(dict.fromkeys(view.client(name)["client_id"] for name in client_ids))
    facts = [_fact(view, client, topic, call) for client in clients for topic, call in _calls(view, client)]
    limits = Finding(
        title="Limits, from the model cards",
        summary=f"These are the facts for a review note on {counted(len(clients))}; the judgement is the analyst's.",
        understood=f"the facts for a review note on {listed(clients)}",
        columns=["model", "limit"],
        rows=[[name, limit] for card, name in CARDS.items() for limit in _limits(view.cards.get(card, ""))],
        notes=["Nothing is saved here. Notes are written and approved on the Notes page."],
        next_questions=about_client(view, view.client(clients[0]), besides="note"),
    )
    return [*facts, limits]


def _calls(view: View, client: str) -> Iterator[tuple[str, Arguments]]:
    yield "profile", client_profile.given(client_id=client)
    if "churn" in view.manifest.stages:
        yield "score and reasons", explain_score.given(client_id=client, limit=REASONS)
    if "tiers" in view.manifest.stages:
        yield "tier", risk_tier.given(client_id=client)
    if "cascade" in view.manifest.stages:
        yield "outflow", cascade_prediction.given(client_id=client)


def _fact(view: View, client: str, topic: str, call: Arguments) -> Finding:
    found = call_tool(view, call)[0].model_dump(include={"summary", "columns", "column_keys", "rows", "formats"})
    return Finding(title=f"Client {client}: {topic}", detail=True, **found)


def _limits(card: str) -> list[str]:
    """The paragraphs of a card's Limits section, as plain text."""
    section = "\n\n".join(re.findall(r"^## Limits$(.*?)(?=^## |\Z)", card, re.MULTILINE | re.DOTALL))
    paragraphs = [token.children for token in MarkdownIt().parse(section) if token.children]
    return ["".join(" " if part.type == "softbreak" else part.content for part in parts) for parts in paragraphs]

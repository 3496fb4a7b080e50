"""The tool that shows one client."""

from typing import Annotated, Any

from pydantic import Field

from churn_engine.wording import format_of, listed, shown
from churn_engine.workspace.manifest import ProfiledColumn
from tools.churn_model import already_left
from tools.evidence import Finding, plain
from tools.filters import value_words
from tools.measures import basis_note
from tools.tool import tool
from tools.view import View

HEADLINE_SCORES = ("churn_probability", "risk_tier", "outflow_probability", "expected_outflow")


@tool("Tell me about client {client}.")
def client_profile(
    view: View,
    client_id: str,
    columns: Annotated[tuple[str, ...], Field(description="The columns that the question asks about, if any")] = (),
) -> list[Finding]:
    """One client's details and scores now."""
    catalog = view.catalog
    client = view.client(client_id)
    asked = [catalog[name] for name in columns]
    headline = [catalog[name] for name in HEADLINE_SCORES if name in catalog]
    headline += [column for column in (catalog.meaning("balance"), catalog.manager) if column]
    facts = listed(f"{column.title} is {_said(column, client)}" for column in asked or headline)
    summary = f"For client {client['client_id']}, {facts}." if facts else f"This is client {client['client_id']}."
    in_order = list(
        dict.fromkeys([catalog["client_id"], *asked, *(column for column in catalog if column.role != "id")])
    )
    return [
        Finding(
            title=f"Client {client['client_id']}",
            summary=f"{summary} {already_left(view, client)}".strip(),
            understood=f"{listed(column.title for column in asked) or 'the profile'} of client {client['client_id']}",
            columns=[column.name for column in in_order],
            formats=[format_of(column) for column in in_order],
            rows=[[client[column.name] for column in in_order]],
            notes=[*basis_note(asked or headline), *_cautions(asked, client)],
            detail=bool(asked),
        )
    ]


def _said(column: ProfiledColumn, client: dict[str, Any]) -> str:
    value = plain(client[column.name])
    return value_words(column, value) if column.kind == "flag" else shown(value, format_of(column))


def _cautions(asked: list[ProfiledColumn], client: dict[str, Any]) -> list[str]:
    if any(column.name == "literacy_score" for column in asked) and client["literacy_score"] is not None:
        return [f"This literacy score was {'surveyed' if client['_literacy_surveyed'] else 'estimated, not surveyed'}."]
    return []

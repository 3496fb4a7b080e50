"""The tool that shows one client."""

from typing import Annotated, Any

from pydantic import Field

from churn_engine.wording import a_chance, bulleted, capitalised, format_of, listed, sentences
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.formulas import Formula
from tools.access.sql import Sql, sql
from tools.evidence import Finding, plain
from tools.query.filters import column_sql
from tools.query.labels import label
from tools.query.measures import basis_note
from tools.scores.churn_model import about_client, chance_of_leaving, has_left, subject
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
    client |= {column.name: _worked_out(view, client, column) for column in asked if isinstance(column, Formula)}
    name, scores = client["client_id"], [catalog[score] for score in HEADLINE_SCORES if score in catalog]
    others = [column for column in catalog if column.role != "id"]
    in_order = list(dict.fromkeys([catalog["client_id"], *asked, *others]))
    return [
        Finding(
            title=f"Client {name}",
            summary=_facts(view, client, asked) if asked else _overview(view, client),
            understood=f"{listed(column.title for column in asked) or 'the profile'} of client {name}",
            columns=[column.name for column in in_order],
            formats=[format_of(column) for column in in_order],
            rows=[[client[column.name] for column in in_order]],
            notes=[*basis_note(asked or scores), *_cautions(asked, client)],
            detail=bool(asked),
            next_questions=about_client(view, client, besides="" if asked else "profile"),
        )
    ]


def _worked_out(view: View, client: dict[str, Any], formula: Formula) -> Any:
    name = client["client_id"]
    query = sql("SELECT {} FROM clients WHERE client_id = {}", column_sql(formula), Sql("?", (name,)))
    return view.rows(*query, client=name)[0][0]


def _overview(view: View, client: dict[str, Any]) -> str:
    catalog = view.catalog
    risks = [chance_of_leaving(view, client)] if "churn" in view.manifest.stages else []
    if "cascade" in view.manifest.stages and not has_left(view, client):
        days = view.reports.cascade.horizon_days
        risks.append(f"{a_chance(client['outflow_probability'])} of moving money out within {days} days")
    tier = ""
    if "tiers" in view.manifest.stages:
        tier = f", and {'were' if has_left(view, client) else 'is'} in the {client['risk_tier']} tier"
    opening = f"{subject(view, client, 'has', 'had')} {listed(risks)}{tier}." if risks else _plain_opening(view, client)
    facts = [column for column in (catalog.meaning("balance"), catalog.manager) if column]
    details = listed(f"their {column.title} is {_value_words(view, column, client)}" for column in facts)
    return sentences(opening, f"{capitalised(details)}." if details else "")


def _plain_opening(view: View, client: dict[str, Any]) -> str:
    return f"Client {client['client_id']} {'has already left' if has_left(view, client) else 'is in the data'}."


def _facts(view: View, client: dict[str, Any], asked: list[ProfiledColumn]) -> str:
    name, facts = client["client_id"], [(column.title, _value_words(view, column, client)) for column in asked]
    if len(facts) == 1 and asked[0].kind != "flag" and not asked[0].title.endswith("s"):
        answer = f"Client {name}'s {facts[0][0]} is {facts[0][1]}."
    elif len(facts) == 1:
        answer = f"{capitalised(facts[0][0])}, for client {name}: {facts[0][1]}."
    else:
        answer = bulleted(f"Client {name}:", (f"{title}: {value}" for title, value in facts))
    return sentences(answer, "This client has already left." if has_left(view, client) else "")


def _value_words(view: View, column: ProfiledColumn, client: dict[str, Any]) -> str:
    value = plain(client[column.name])
    return "unknown" if value is None else label(view, column, value)


def _cautions(asked: list[ProfiledColumn], client: dict[str, Any]) -> list[str]:
    if any(column.name == "literacy_score" for column in asked) and client["literacy_score"] is not None:
        return [f"This literacy score was {'surveyed' if client['_literacy_surveyed'] else 'estimated, not surveyed'}."]
    return []

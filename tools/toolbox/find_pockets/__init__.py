"""The tool that finds groups with unusually high or low churn, risk or outflow."""

from typing import Annotated, Literal

from pydantic import Field

from churn_engine.analysis import pockets
from churn_engine.errors import UserError
from churn_engine.wording import listed
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import Sql
from tools.analyses.selecting import attributes, left_sql, required_label, rows_of, value_column
from tools.arguments import Limit, PeriodText, Where
from tools.evidence import Finding
from tools.query.filters import number_sql
from tools.query.population import Population, before_closing, population
from tools.tool import tool
from tools.toolbox.find_pockets.answer import OUTCOMES, PocketsAnswer
from tools.view import View


@tool("Find the pockets of clients with unusually high churn", "Which kinds of client are most at risk?")
def find_pockets(
    view: View,
    where: Where = (),
    outcome: Annotated[
        Literal["churn", "risk", "outflow"], Field(description="churn is observed; risk and outflow are predicted")
    ] = "churn",
    direction: Literal["high", "low"] = "high",
    columns: Annotated[tuple[str, ...], Field(description="Search only these")] = (),
    period: PeriodText = None,
    limit: Limit = None,
) -> list[Finding]:
    """Groups of up to three conditions with unusually high or low churn: "which segments leave most?"."""
    people = population(view, where, period, churn=outcome == "churn")
    searched = attributes(people.catalog, columns)
    if people.catalog.label in searched:
        raise UserError("Who left cannot define a pocket. Choose other columns.")
    people = before_closing(view, people, searched) if outcome == "churn" else people.current()
    hit, value = _outcome(view, people, outcome)
    result = pockets.find_pockets(
        rows_of(view, people, searched, _hit=hit, _value=number_sql(value) if value else Sql("NULL")),
        "_hit",
        [column.name for column in searched],
        month="month" if people.period else None,
        value="_value",
        low=direction == "low",
        seed=view.manifest.settings.seed,
    )
    if not result.rows:
        raise UserError(f"There are no {people.words.removeprefix('all ')}. Widen the conditions.")
    answer = PocketsAnswer(view, people, OUTCOMES[outcome], result, value)
    among = f", by {listed(column.title for column in searched)}" if columns else ""
    return answer.findings(direction, among, limit)


def _outcome(view: View, people: Population, outcome: str) -> tuple[Sql, ProfiledColumn | None]:
    catalog = people.catalog
    if outcome == "churn":
        required_label(catalog)
        return left_sql(people), value_column(catalog)
    view.require("churn" if outcome == "risk" else "cascade")
    if outcome == "risk":
        return number_sql(catalog["churn_probability"]), value_column(catalog)
    amount = next((column for column in catalog.with_role("score") if column.name == "predicted_amount"), None)
    return number_sql(catalog["outflow_probability"]), amount

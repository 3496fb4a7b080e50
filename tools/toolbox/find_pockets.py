"""The tool that finds groups with unusually high or low churn, risk or outflow."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from churn_engine.analysis import pockets
from churn_engine.analysis.pockets import Pocket, Pockets
from churn_engine.errors import UserError
from churn_engine.wording import Format, bulleted, capitalised, counted, formatted, listed, sentences
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import Sql
from tools.analyses.selecting import attributes, left_sql, required_label, rows_of, value_column
from tools.analyses.words import rule_filter, rule_labels, rule_text, rule_words
from tools.arguments import Limit, PeriodText, Where
from tools.evidence import Chart, Finding
from tools.query.filters import clients_words, number_sql
from tools.query.known import gap_in
from tools.query.population import EMPTIED, Population, before_closing, history, population
from tools.query.tables import Heading, interval_headings, table
from tools.scores.churn_model import chance_warning
from tools.tool import tool
from tools.view import View

POCKET = Heading("pocket", "pocket", "text")
METHOD = (
    "Rules of up to three conditions were sought on half of the clients, and kept only if the other half confirmed "
    "them beyond chance. No client is in two pockets at once. The figures cover both halves."
)
MONTHLY = (
    "A client counts in the months in which they fit the rule, and the rate is leavers over the average number of "
    "clients. Each month is held against its own churn, so a season makes no pocket."
)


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
    people = population(view, where, period, churn=outcome == "churn", reads=columns)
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
        value = value_column(catalog)
        return left_sql(people), None if value and gap_in(catalog, [value], people.period, churn=True) else value
    view.require("churn" if outcome == "risk" else "cascade")
    if outcome == "risk":
        return number_sql(catalog["churn_probability"]), value_column(catalog)
    amount = next((column for column in catalog.with_role("score") if column.name == "predicted_amount"), None)
    return number_sql(catalog["outflow_probability"]), amount


@dataclass(frozen=True)
class Outcome:
    name: str
    rate: str
    hits: str
    hits_form: Format
    money: str  # with a place for the value column's title


OUTCOMES = {
    "churn": Outcome("churn", "churn rate", "leavers", "count", "{} lost"),
    "risk": Outcome("churn risk", "average churn risk", "expected leavers", "about", "{} at risk"),
    "outflow": Outcome(
        "outflow risk", "average chance of an outflow", "expected outflows", "about", "expected outflow"
    ),
}


class PocketsAnswer:
    def __init__(
        self, view: View, people: Population, outcome: Outcome, result: Pockets, value: ProfiledColumn | None
    ) -> None:
        self.view, self.people, self.outcome, self.result, self.value = view, people, outcome, result, value
        self.is_observed = outcome is OUTCOMES["churn"]
        self.is_monthly = self.is_observed and people.period is not None
        self.months = people.months if self.is_monthly else 1
        self.usual = result.rate * self.months

    def findings(self, direction: str, among: str, limit: int | None) -> list[Finding]:
        people, found = self.people, self.result.found[:limit]
        headings = self._headings()
        labels = {"pocket": rule_labels([pocket.rule for pocket in found], people.catalog)}
        everyone = capitalised(clients_words(people.where, people.catalog))
        doubt = "" if self.is_observed else chance_warning(self.view)
        main = table(
            headings,
            [[figures[heading.key] for heading in headings] for figures in map(self._figures, found)],
            title=f"Pockets of {direction} {self.outcome.name}{people.during}",
            summary=sentences(self._lead(found, direction, among), *people.notes, doubt),
            understood=f"groups with unusually {direction} {self.outcome.name} among {people.words}{among}",
            labels=labels,
            row_filters=[rule_filter(pocket.rule, people.catalog) for pocket in found],
            chart=Chart(kind="bar", x="pocket", y=["rate"], reference=(everyone, self.usual)) if found else None,
            notes=[METHOD, *self._notes()],
            next_questions=self._next_questions(found),
        )
        return [main, self._confirmation(found, labels)] if found else [main]

    def _notes(self) -> list[str]:
        if self.is_monthly:
            return [MONTHLY, EMPTIED] if self.people.catalog.meaning("balance") else [MONTHLY]
        return [] if self.is_observed else ["Clients who have already left are not counted."]

    def _headings(self) -> list[Heading]:
        outcome = self.outcome
        headings = [
            POCKET,
            Heading("clients", "average clients" if self.months > 1 else "clients", "count"),
            Heading("hits", outcome.hits, outcome.hits_form),
            Heading("rate", outcome.rate, "percent"),
        ]
        if self.is_monthly and self._a_year != self.months:
            headings.append(Heading("annualised", "annualised", "percent"))
        headings.append(Heading("lift", "times the usual", "number"))
        if self.value:
            headings.append(Heading("money", outcome.money.format(self.value.title), self._money_form))
        return headings

    @property
    def _a_year(self) -> float:
        return 12 / history(self.view).step if self.is_monthly else 1

    @property
    def _money_form(self) -> Format:
        return "money" if self.is_observed else "estimate"

    def _figures(self, pocket: Pocket) -> dict[str, object]:
        return {
            "pocket": rule_text(pocket.rule, self.people.catalog),
            "clients": pocket.rows / self.months if self.months > 1 else pocket.rows,
            "hits": round(pocket.hits) if self.is_observed else pocket.hits,
            "rate": pocket.rate * self.months,
            "annualised": pocket.rate * self._a_year,
            "lift": pocket.lift,
            "money": pocket.value_hit,
        }

    def _lead(self, found: list[Pocket], direction: str, among: str) -> str:
        people, outcome, usual = self.people, self.outcome, formatted(self.usual, "percent")
        everyone = clients_words(people.where, people.catalog)
        if not found:
            return (
                f"No group of {everyone.removeprefix('all ')} has unusually {direction} {outcome.name}{people.during}"
                f"{among}, beyond what chance would give. The {outcome.rate} is {usual}."
            )
        first, *others = found
        who, rate = rule_words(first.rule, people.catalog, people.where), formatted(first.rate * self.months, "percent")
        if self.is_monthly:
            lead = (
                f"{capitalised(who)} left at {first.lift:.1f} times the usual rate{people.during}: "
                f"{self._rate(first.rate, first)} ({self._size(first)}), against {self._rate(self.result.rate, first)}"
            )
        elif self.is_observed:
            lead = f"{rate} of {who} left ({self._size(first)}), against {usual}"
        else:
            lead = f"{capitalised(who)} have an {outcome.rate} of {rate} ({self._size(first)}), against {usual}"
        lead += f" {'of' if self.is_observed and not self.is_monthly else 'for'} {everyone}."
        if self.value and first.value_hit and direction == "high":
            money = outcome.money.format(self.value.title)
            lead += f" That is {formatted(first.value_hit, self._money_form)} of {money}."
        lines = [
            f"{rule_words(pocket.rule, people.catalog)}: {self._rate(pocket.rate, pocket)} ({self._size(pocket)})"
            for pocket in others[:2]
        ]
        return bulleted(f"{lead} Also {direction}:", lines) if lines else lead

    def _size(self, pocket: Pocket) -> str:
        if not self.is_observed:
            return counted(pocket.rows)
        return f"{pocket.hits:,.0f} of {'an average ' if self.months > 1 else ''}{pocket.rows / self.months:,.0f}"

    def _rate(self, rate: float, pocket: Pocket) -> str:
        """Clients pass through a pocket such as "new", which over a long period can lose more than its size."""
        if self.months > 1 and pocket.rate * self.months >= 1:
            return f"{formatted(rate * self._a_year / 12, 'percent')} a month"
        return formatted(rate * self.months, "percent")

    def _confirmation(self, found: list[Pocket], labels: dict[str, dict[str, str]]) -> Finding:
        headings = [POCKET, Heading("confirmed", self.outcome.rate, "percent"), *interval_headings("percent")]
        rows = []
        for pocket in found:
            rates = (rate * self.months for rate in (pocket.confirmed, *pocket.interval))
            rows.append([rule_text(pocket.rule, self.people.catalog), *rates])
        notes = ["These clients had no part in the search, so their rate is free of its optimism."]
        return table(headings, rows, title="In the confirming half", labels=labels, notes=notes, detail=True)

    def _next_questions(self, found: list[Pocket]) -> list[str]:
        if not found:
            return ["What do leavers have in common?", "What drives the churn score?"]
        who = rule_words(found[0].rule, self.people.catalog, self.people.where)
        return [
            f"Who should we call first among {who}?",
            f"How do {who} differ from the rest?",
            f"How many leavers should we expect among {who}?",
        ]

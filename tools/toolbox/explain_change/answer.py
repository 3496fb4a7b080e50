"""A change and its causes, in words and tables."""

from dataclasses import dataclass
from typing import Any

from churn_engine.analysis.chance import p_value
from churn_engine.analysis.change import Change, Part
from churn_engine.analysis.movement import Movement
from churn_engine.wording import Format, capitalised, formatted, sentences
from tools.analyses.words import rest_filter, rule_filter, rule_labels, rule_text, rule_words
from tools.evidence import Chart, Finding
from tools.query.filters import some_clients
from tools.query.periods import Period
from tools.query.population import EMPTIED, Population, history
from tools.query.tables import Heading, interval_headings, table
from tools.toolbox.explain_change.figures import Figure
from tools.view import View

REST = "everyone else"
METHOD = (
    "A change is beyond chance if chance would give it less than 1 time in 100. A group of up to two conditions is "
    "named only if it stands out after allowing for the search. “From size” is what follows from there being more or "
    "fewer of the group (mix), and “from rate” from its own level. The parts add up to the change."
)
PAIRED = "Each client is held against themselves, and grouped by their average over both periods."


@dataclass(frozen=True)
class Span:
    period: Period
    months: int  # on record
    notes: tuple[str, ...]

    @property
    def ends(self) -> tuple[str, str]:
        return f"{self.period.start:%Y-%m}", f"{self.period.end:%Y-%m}"


class ChangeAnswer:
    def __init__(
        self, view: View, people: Population, figure: Figure, before: Span, after: Span, change: Change
    ) -> None:
        self.people, self.figure, self.before, self.after, self.change = people, figure, before, after, change
        self.a_year = 12 / history(view).step
        self.name, self.scale = self._name_and_scale()
        self.change_form: Format = "points" if figure.form == "percent" else figure.form
        if people.where or people.catalog.scope:
            self.name += f" among {some_clients(people.where, people.catalog)}"

    def _name_and_scale(self) -> tuple[str, float]:
        """The engine's figures are a month's. Periods of unequal length are put on one footing."""
        figure, is_even = self.figure, self.before.months == self.after.months
        if figure.is_rate and is_even:
            return figure.name, self.after.months
        if figure.is_rate:
            return figure.name.replace("the ", "the annualised ", 1), self.a_year
        if not figure.total or figure.is_stock:
            return figure.name, 1
        return (figure.name, self.after.period.months) if is_even else (f"{figure.name} a month", 1)

    def findings(self, by: str) -> list[Finding]:
        change, words = self.change, f"{self.before.period.words} to {self.after.period.words}"
        parts = [*change.groups, change.rest] if change.groups else []
        notes = [METHOD, *([] if self.figure.once else [PAIRED]), self.people.method]
        if self.figure.of_leavers and self.people.catalog.meaning("balance"):
            notes.append(EMPTIED)
        main = self._parts(
            parts,
            title=f"Where the change came from, {words}",
            summary=sentences(self._lead(), self._where(by), *dict.fromkeys((*self.before.notes, *self.after.notes))),
            understood=f"why {self.name} moved from {words}{by}",
            notes=list(filter(None, notes)),
            next_questions=self._next_questions(),
        )
        each_value = [self._parts(change.by_value, title=f"The change{by}")] if change.by_value else []
        return [main, self._overall(), *each_value, self._by_month()]

    def _text(self, value: float, form: Format | None = None) -> str:
        is_rough = self.figure.form == "number" and abs(value * self.scale) < 100
        return formatted(round(value * self.scale, 3) if is_rough else value * self.scale, form or self.figure.form)

    def _from_to(self, moved: Movement) -> str:
        return f"from {self._text(moved.before)} to {self._text(moved.after)}"

    def _lead(self) -> str:
        change, moved = self.change, self.change.movement
        before = f"{self._text(moved.before)} in {self.before.period.words}"
        after = f"{self._text(moved.after)} in {self.after.period.words}"
        if moved.change == 0:
            return f"{capitalised(self.name)} was {before}, and {after} too."
        lead = f"{capitalised(self.name)} {'rose' if moved.change > 0 else 'fell'} from {before} to {after}"
        if change.verdict == "season" and change.year_before:
            seems = "looks" if p_value(change.year_before.errors) < 0.05 else "may be"
            return f"{lead}. That {seems} seasonal: a year earlier it went {self._from_to(change.year_before)}."
        if change.verdict == "chance":
            is_near = p_value(moved.errors) < 0.05
            return f"{lead}, {'which may be chance' if is_near else 'no more than chance would give'}."
        if change.year_before and not change.year_before.change * moved.change > 0.5 * moved.change**2:
            return f"{lead}, more than chance or the season would give."
        return f"{lead}, more than chance would give."

    def _where(self, by: str) -> str:
        change = self.change
        if change.groups:
            lines = [self._group(part, is_first=not at) for at, part in enumerate(change.groups)]
            return sentences(*lines, f"For {REST} it went {self._from_to(change.rest.movement)}.")
        if change.by_value:
            top = max(change.by_value, key=lambda part: part.contribution * change.movement.change)
            who = rule_words(top.rule, self.people.catalog) if top.rule else REST
            return f"{capitalised(who)} added most ({self._from_to(top.movement)}), but do not stand out beyond chance."
        return f"No group stands out{by}: the change is spread widely." if change.verdict == "real" else ""

    def _group(self, part: Part, *, is_first: bool) -> str:
        who, moved = rule_words(part.rule, self.people.catalog), self.change.movement
        share = part.contribution / moved.change if self.change.verdict == "real" else 0
        if abs(part.mix) > abs(part.rate) and self.figure.name != "the number of clients":
            before, after = (formatted(share, "percent") for share in part.shares)
            detail = f"they went from {before} to {after} of the clients, which is a change of mix"
        else:
            detail = f"for them it went {self._from_to(part.movement)}"
        is_explained = not is_first and self.change.groups[0].contribution * moved.change >= 0.995 * moved.change**2
        if share <= 0 or is_explained:
            return f"{'But one group' if is_first else 'Another group'} did move, {who}: {detail}."
        is_all, further = share >= 0.995 and is_first, "" if is_first else "A further "
        amount = "All of it" if is_all else f"{further}{min(share, 1):.0%} of it"
        return f"{amount} comes from {who}: {detail}."

    def _parts(self, parts: list[Part], **fields: Any) -> Finding:
        catalog, form = self.people.catalog, self.figure.form
        headings = [
            Heading("group", "group", "text"),
            Heading("before", self.before.period.words, form),
            Heading("after", self.after.period.words, form),
            Heading("mix", "from size", self.change_form),
            Heading("rate", "from rate", self.change_form),
            Heading("contribution", "part of the change", self.change_form),
        ]
        rows, rules = [], [part.rule for part in parts if part.rule]
        for part in parts:
            figures = part.movement.before, part.movement.after, part.mix, part.rate, part.contribution
            rows.append([rule_text(part.rule, catalog) or REST, *(self.scale * figure for figure in figures)])
        labels = {"group": {**rule_labels(rules, catalog), REST: capitalised(REST)}}
        chart = Chart(kind="bar", x="group", y=["contribution"]) if parts else None
        filters = [rule_filter(part.rule, catalog) or rest_filter(rules, catalog) for part in parts]
        return table(headings, rows, labels=labels, chart=chart, row_filters=filters, **fields)

    def _overall(self) -> Finding:
        moved, earlier, form = self.change.movement, self.change.year_before, self.figure.form
        headings = [Heading("when", "when", "text"), Heading("before", "before", form), Heading("after", "after", form)]
        headings += [Heading("change", "change", self.change_form), *interval_headings(self.change_form)]
        is_rate = self.figure.is_rate and self.scale != self.a_year
        rows = [
            [
                f"{self.before.period.shifted(-back).words} to {self.after.period.shifted(-back).words}",
                *(self.scale * x for x in (movement.before, movement.after, movement.change, *movement.interval)),
                *([movement.after * self.a_year] if is_rate else []),
                p_value(movement.errors),
            ]
            for back, movement in ((0, moved), (12, earlier))
            if movement
        ]
        if is_rate:
            headings.append(Heading("annualised", "after, annualised", form))
        notes = [] if earlier else ["These periods were not checked against the year before."]
        return table([*headings, Heading("p_value", "p-value", "metric")], rows, title="The whole change", notes=notes)

    def _by_month(self) -> Finding:
        figure = self.figure
        cells = [[str(month), value] for month, value in self.change.by_month.items()]
        name = figure.name.removeprefix("the ")
        headings = [Heading("month", "month", "text"), Heading("figure", name, figure.form)]
        return table(
            headings, cells, title=f"{capitalised(name)} by month", chart=Chart(kind="line", x="month", y=["figure"])
        )

    def _next_questions(self) -> list[str]:
        during, name = self.after.period.during, self.figure.name
        if not self.change.groups:
            return [f"What is {name} by quarter?", "Where are the pockets of high churn?"]
        who = rule_words(self.change.groups[0].rule, self.people.catalog, self.people.where)
        return [
            f"What is {name} by month for {who}?",
            f"What do leavers have in common among {who} {during}?",
            f"Who should we call first among {who}?",
        ]

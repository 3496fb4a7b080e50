"""The clients to value, and their figures as tables: for all of them, and by group."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd
from pydantic import Field

from churn_engine.analysis.rows import Rows
from churn_engine.analysis.value import Figures
from churn_engine.errors import UserError
from churn_engine.wording import SMALL_GROUP, capitalised, formatted, sentences
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import Sql
from tools.analyses.selecting import is_held, months_covered, rows_of
from tools.arguments import Arguments, Group, PeriodText, Where
from tools.evidence import Chart, Finding
from tools.query.filters import among_words, counted_clients, number_sql, some_clients
from tools.query.groups import Split, group_name, split_for
from tools.query.population import Population
from tools.query.tables import Heading, in_order, table
from tools.view import View

SPAN_NAMES = {1: "month", 3: "quarter", 12: "year"}
NO_VALUE = "No column says what a client is worth."


class ValueAtRisk(Arguments):
    lead: Literal["at_risk", "lost", "leavers", "lifetime_value"] = "at_risk"
    where: Where = ()
    group: Group | None = None
    period: PeriodText = None
    value: str | None = Field(None, description="The column to value by; by default the balance")
    months_ahead: int | None = Field(None, ge=1, le=24, description="By default the model's horizon")
    margin: float | None = Field(None, gt=0, le=1, description="The share of the value that the bank earns (a year)")
    save_rate: float | None = Field(
        None, gt=0, le=1, description="Also say what a cut in churn by this share would keep"
    )


@dataclass(frozen=True)
class Book:
    view: View
    people: Population
    value: ProfiledColumn | None
    arguments: ValueAtRisk

    def rows(self, key: Sql) -> Rows:
        chance = Sql("NULL") if self.arguments.lead == "lost" else number_sql(self.view.catalog["churn_probability"])
        return rows_of(self.view, self.people, v=number_sql(self.value) if self.value else Sql("0"), p=chance, kind=key)

    def split(self, default: str | None) -> Split | None:
        group = self.arguments.group or (Group(column=default) if default and default in self.view.catalog else None)
        if group is None:
            return None
        is_by_time = group.column == "month" or (group.column is None and group.every is not None)
        if is_by_time and self.arguments.lead == "lost" and self.people.period:
            every = group.every or "month"
            split = split_for(Group(column="month", every=every), self.people.catalog)
            return replace(split, heading=str(every), words=str)
        return split_for(group, self.people.catalog)

    def who(self, count: float) -> str:
        words = counted_clients(int(count), self.people.where, self.people.catalog)
        return words if self.arguments.lead == "lost" else words.replace(" ", " current ", 1)

    def assuming(self, leavers: float, money: float) -> Iterator[str]:
        """What follows from the question's margin and cut in churn. Those kept are taken to be worth the average."""
        if (margin := self.arguments.margin) and self.value:
            factor, basis = yearly(self.value, margin)
            yield f"The income on that money is about {formatted(factor * money, 'estimate')} a year. {basis}"
        if share := self.arguments.save_rate:
            worth = f" and {formatted(share * money, 'estimate')} of {self.value.title}" if self.value else ""
            kept = formatted(share * leavers, "about")
            yield f"A {100 * share:g}% cut in churn would keep about {kept} of them{worth}."

    def figures(self, work_out: Callable[[Rows], Figures]) -> tuple[pd.Series, tuple[Split, pd.DataFrame] | None]:
        """For all current clients, and for each group: by default the risk tiers."""
        split = self.split("risk_tier")
        whole, groups = work_out(self.rows(split.key if split else Sql("0")))
        if split and split.overlaps:
            whole = work_out(self.rows(Sql("0"))).whole
        if not whole["clients"]:
            whom = some_clients(self.people.where, self.people.catalog)
            raise UserError(f"There are no current {whom}. Widen the conditions.")
        return whole, (split, groups) if split else None

    def findings(
        self, headings: Sequence[Heading], whole: pd.Series, parts: tuple[Split, pd.DataFrame] | None, **fields: Any
    ) -> list[Finding]:
        """The groups lead if they were asked for. The first heading after the clients is the one that is drawn."""
        keys, leading = [heading.key for heading in headings], headings[min(1, len(headings) - 1)]
        row = [int(whole[key]) if key == "clients" else whole[key] for key in keys]
        total = table(headings, [row], next_questions=self._next_questions(), **fields)
        if parts is None or parts[1].empty:
            return [total]
        split, figures = parts
        figures = figures.iloc[[at for _, at in in_order((key, at) for at, key in enumerate(figures.index))]]
        if not split.is_ordered:
            figures = figures.sort_values(leading.key, ascending=False, kind="stable")
        ends = f"{leading.key}_low", f"{leading.key}_high"
        intervals = {leading.key: ends} if ends[0] in keys else {}
        chart = Chart(kind="bar", x=split.column_key, y=[leading.key], intervals=intervals)
        rows = [[split.cell(key), *row] for key, *row in figures[keys].itertuples()]
        by_group = table(headings, rows, split, title=f"{total.title}, by {split.heading}", chart=chart)
        if self.arguments.group is None:
            return [total, by_group]
        texts = {name: getattr(total, name) for name in ("notes", "next_questions")}
        texts["summary"] = sentences(self._highest(split, figures, leading), total.summary)
        texts["understood"] = f"{total.understood}, by {split.heading}"
        return [by_group.model_copy(update=texts), table(headings, total.rows, title=total.title, detail=True)]

    def _highest(self, split: Split, figures: pd.DataFrame, leading: Heading) -> str:
        """A total may rest on few clients, but a mean may not."""
        is_mean = leading.key in ("mean", "years")
        sized = (figures[figures["clients"] >= SMALL_GROUP] if is_mean else figures)[leading.key].dropna()
        if sized.empty:
            return ""
        subject = f"the number of {leading.words}" if leading.form in ("count", "about") else leading.words
        name = group_name(self.view, split, sized.idxmax())
        return f"{capitalised(subject)} is highest for {name}: {formatted(sized.max(), leading.form)}."

    def _next_questions(self) -> list[str]:
        among = among_words(self.people.where, self.people.catalog)
        if self.arguments.lead == "lost":
            return [f"How many leavers should we expect{among}?", f"What do leavers have in common{among}?"]
        past = f"What did we lose in {self.value.title}{among}?" if self.value else f"What is the churn rate{among}?"
        return [f"Who should we call first{among}?", f"Which kinds of client are most at risk{among}?", past]


def yearly(value: ProfiledColumn | None, margin: float | None) -> tuple[float, str]:
    """What turns the column into a year's earnings (0 if nothing can), and how to say so."""
    if value is None:
        return 0, NO_VALUE
    share = f"{formatted(margin, 'percent')} of " if margin else ""
    if is_held(value):
        if margin:
            return margin, f"That takes the bank to earn {share}{value.title} a year."
        return 0, f"To put that in money, give the yearly margin that the bank earns on {value.title}."
    months = months_covered(value) or 1
    span = SPAN_NAMES.get(months, f"{months} months")
    return (margin or 1) * 12 / months, f"That takes {share}{value.title} as earned each {span}."

"""The tool that puts leavers in money: lost, at risk, or still to come from those who stay."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd
from pydantic import Field

from churn_engine.analysis import value as engine
from churn_engine.analysis.rows import Rows
from churn_engine.analysis.value import Figures
from churn_engine.data.vocabulary import mentions
from churn_engine.errors import Unsupported, UserError
from churn_engine.wording import SMALL_GROUP, Format, capitalised, counted, listed, sentences, shown
from churn_engine.workspace.manifest import ProfiledColumn
from tools.analyses.selecting import before_closing, required_label, revenue_column, rows_of, value_column
from tools.analyses.words import Heading, from_to, group_cell, group_heading, group_name, table
from tools.arguments import Arguments, Group, PeriodText, Where
from tools.churn_model import chance_warning
from tools.evidence import Chart, Finding, plain
from tools.filters import clients_words, counted_clients, number_sql
from tools.groups import Split, natural_order, split_for
from tools.query.population import EMPTIED, Population, population
from tools.sql import Sql
from tools.tool import tool
from tools.view import View

ASSUMED_HORIZON = 12
EXPOSURE = (
    "Each current client counts by their churn probability. This is exposure: what could be kept depends on what is "
    "done about it. The 95% ranges allow for chance and for the number of leavers that the model learned from, but not "
    "for a change in conditions."
)
LIFETIME = (
    "Each client's present risk is taken to continue. Only the next "
    f"{engine.LIFETIME_YEARS} years count, and they are not discounted."
)
CLIENTS = Heading("clients", "clients", "count")


class ValueAtRisk(Arguments):
    lead: Literal["at_risk", "lost", "leavers", "lifetime_value"] = "at_risk"
    where: Where = ()
    group: Group | None = None
    period: PeriodText = None
    value: str | None = Field(None, description="The column to value by; by default the balance")
    months_ahead: int | None = Field(None, ge=1, le=24, description="By default the model's horizon")
    margin: float | None = Field(None, gt=0, le=1, description="The share of the value that the bank earns (a year)")


@tool("How much money is at risk?", "How much balance did we lose?", "How many leavers should we expect?")
def value_at_risk(view: View, arguments: ValueAtRisk) -> list[Finding]:
    """Money lost to leavers, money at risk, leavers to expect or lifetime value, with ranges."""
    lead = arguments.lead
    if arguments.period and lead != "lost":
        raise UserError("A forecast starts from today's clients. Give months_ahead, or ask what was lost in a period.")
    if arguments.months_ahead and lead not in ("at_risk", "leavers"):
        raise UserError("months_ahead goes with at_risk or leavers.")
    if arguments.margin and lead != "lifetime_value":
        raise UserError("margin goes with lifetime_value.")
    value = _value(view, arguments)
    people = population(view, arguments.where, arguments.period, churn=lead == "lost")
    if lead == "lost":
        required_label(view.catalog)
        return _lost(_Book(view, before_closing(view, people, [value] if value else []).leavers(), value, arguments))
    view.require("churn")
    book = _Book(view, people.current(), value, arguments)
    return _lifetime(book) if lead == "lifetime_value" else _forecast(book)


def _value(view: View, arguments: ValueAtRisk) -> ProfiledColumn | None:
    catalog, name = view.catalog, arguments.value
    if name is None:
        wants_revenue = arguments.lead == "lifetime_value" and not (arguments.margin and catalog.meaning("balance"))
        return (revenue_column(catalog) if wants_revenue else None) or value_column(catalog)
    if name.casefold() != "revenue" or name in catalog:
        return catalog[name]
    if found := revenue_column(catalog):
        return found
    amounts = listed((own.title for own in catalog if own.unit == "money" and own.role != "score"), "or")
    raise Unsupported(f"This data has no revenue column. {f'Ask for {amounts}' if amounts else 'Add one'} instead.")


@dataclass(frozen=True)
class _Book:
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

    def figures(self, work_out: Callable[[Rows], Figures]) -> tuple[pd.Series, tuple[Split, pd.DataFrame] | None]:
        """For all current clients, and for each group: by default the risk tiers."""
        split = self.split("risk_tier")
        whole, groups = work_out(self.rows(split.key if split else Sql("0")))
        if split and split.overlaps:
            whole = work_out(self.rows(Sql("0"))).whole
        if not whole["clients"]:
            whom = clients_words(self.people.where, self.people.catalog).removeprefix("all ")
            raise UserError(f"There are no current {whom}. Widen the conditions.")
        return whole, (split, groups) if split else None

    def findings(
        self, headings: Sequence[Heading], whole: pd.Series, parts: tuple[Split, pd.DataFrame] | None, **fields: Any
    ) -> list[Finding]:
        """The groups lead if they were asked for. The first heading after the clients is the one that is drawn."""
        keys, leading = [heading.key for heading in headings], headings[min(1, len(headings) - 1)]
        total = table(
            headings,
            [[int(whole[key]) if key == "clients" else whole[key] for key in keys]],
            next_questions=self._next_questions(),
            **fields,
        )
        if parts is None or parts[1].empty:
            return [total]
        split, figures = parts
        order = sorted(range(len(figures)), key=lambda at: natural_order(plain(figures.index[at])))
        figures = figures.iloc[order]
        if not split.is_ordered:
            figures = figures.sort_values(leading.key, ascending=False, kind="stable")
        group, ends = group_heading(split), (f"{leading.key}_low", f"{leading.key}_high")
        by_group = table(
            [group, *headings],
            [
                [group_cell(split, key), *row]
                for key, row in zip(figures.index, figures[keys].to_numpy(object), strict=True)
            ],
            title=f"{total.title}, by {split.heading}",
            chart=Chart(
                kind="bar", x=group.key, y=[leading.key], intervals={leading.key: ends} if ends[0] in keys else {}
            ),
        )
        if self.arguments.group is None:
            return [total, by_group]
        texts = {name: getattr(total, name) for name in ("notes", "next_questions")}
        texts["summary"] = sentences(self._highest(split, figures, leading), total.summary)
        texts["understood"] = f"{total.understood}, by {split.heading}"
        return [by_group.model_copy(update=texts), table(headings, total.rows, title=total.title, detail=True)]

    def _highest(self, split: Split, figures: pd.DataFrame, leading: Heading) -> str:
        """A total may rest on few clients, but a mean may not."""
        is_mean = leading.key in ("mean", "years")
        sized = figures[figures["clients"] >= SMALL_GROUP] if is_mean else figures
        if sized[leading.key].isna().all():
            return ""
        at = int(sized[leading.key].argmax())
        name, figure = group_name(self.view, split, sized.index[at]), shown(sized[leading.key].iloc[at], leading.form)
        return f"{capitalised(leading.words)} {'are' if leading.words.endswith('s') else 'is'} highest for {name}: {figure}."

    def _next_questions(self) -> list[str]:
        where, catalog = self.people.where, self.people.catalog.unscoped
        among, worth = (
            f" among {clients_words(where, catalog)}" if where else "",
            self.value.title if self.value else "",
        )
        if self.arguments.lead == "lost":
            ahead = f"How much {worth} is at risk{among}?" if worth else f"How many leavers should we expect{among}?"
            return [ahead, f"What do leavers have in common{among}?"]
        past = f"How much {worth} did we lose{among}?" if worth else f"What is the churn rate{among}?"
        return [f"Who should we call first{among}?", f"Which kinds of client are most at risk{among}?", past]


def _lost(book: _Book) -> list[Finding]:
    people, value = book.people, book.value
    sums = "count(*) AS clients, coalesce(sum(v), 0) AS lost, coalesce(median(v), 0) AS median, count(*) - count(v) AS blank"
    whole = book.rows(Sql("0")).get(f"SELECT {sums}").astype(object).iloc[0]
    split = book.split("month" if people.months > 1 else _place(book.view))
    parts = (split, book.rows(split.key).get(f"SELECT kind, {sums} GROUP BY 1").set_index("kind")) if split else None
    headings, who = [Heading("clients", "leavers", "count")], f"{book.who(whole['clients'])} left{people.during}"
    if value:
        headings += [Heading("lost", f"{value.title} lost", "money"), Heading("median", "median leaver's", "money")]
    summary = (
        f"{who}, with {shown(whole['lost'], 'money')} of {value.title} between them." if value else f"{who}. {NO_VALUE}"
    )
    blank = (
        f"{counted(whole['blank'], 'leaver')} with no {value.title} added nothing." if value and whole["blank"] else ""
    )
    return book.findings(
        headings,
        whole,
        parts,
        title=f"Lost to leavers{people.during}",
        summary=sentences(summary, blank, *people.notes),
        understood=f"the {value.title if value else 'number'} of leavers among {people.words}",
        notes=[EMPTIED] if people.period and value and value.meaning == "balance" else [],
    )


NO_VALUE = "No column says what a client is worth."


def _place(view: View) -> str | None:
    return region.name if (region := view.catalog.meaning("region")) else None


def _ranged(key: str, words: str, form: Format) -> list[Heading]:
    return [
        Heading(key, words, form),
        Heading(f"{key}_low", f"{words}, low", form),
        Heading(f"{key}_high", f"{words}, high", form),
    ]


def _forecast(book: _Book) -> list[Finding]:
    view, value, report = book.view, book.value, book.view.report("churn")
    horizon, months = report["horizon_months"], book.arguments.months_ahead
    learned_from = report["base_rate"] * report["training_rows"] / (horizon or 1)
    horizons, level_error = months / horizon if months and horizon else 1, 1 / math.sqrt(max(learned_from, 1))
    whole, parts = book.figures(
        lambda rows: engine.value_at_risk(rows, "p", "v", group="kind", horizons=horizons, level_error=level_error)
    )
    within = f" in the next {counted(months or horizon, 'month').removeprefix('1 ')}" if horizon else ""
    leavers = f"{shown(whole['leavers'], 'about')} leavers"
    counts = _ranged("leavers", "expected leavers", "about")
    if value and book.arguments.lead == "at_risk":
        headings = [
            *_ranged("at_risk", f"{value.title} at risk", "estimate"),
            Heading("value", value.title, "money"),
            counts[0],
        ]
        summary = (
            f"About {shown(whole['at_risk'], 'estimate')} of {value.title} is at risk{within} (likely "
            f"{from_to(whole['at_risk_low'], whole['at_risk_high'], 'estimate')}), out of {shown(whole['value'], 'money')} "
            f"across {book.who(whole['clients'])}. That goes with about {leavers}."
        )
    else:
        headings = [*counts, Heading("at_risk", f"{value.title} at risk", "estimate")] if value else counts
        summary = (
            f"Expect about {leavers}{within} (likely {from_to(whole['leavers_low'], whole['leavers_high'], 'about')}) "
            f"among {book.who(whole['clients'])}. "
        ) + (f"They would take about {shown(whole['at_risk'], 'estimate')} of {value.title}." if value else NO_VALUE)
    return book.findings(
        [CLIENTS, *headings],
        whole,
        parts,
        title=f"{capitalised(headings[0].words)}{within}",
        summary=sentences(summary, _span_note(horizon, months), chance_warning(view)),
        understood=f"{headings[0].words}{within} among current {book.people.words.removeprefix('all ')}",
        notes=[EXPOSURE],
    )


def _span_note(horizon: int | None, months: int | None) -> str:
    if horizon is None:
        asked = f", so not for {counted(months, 'month')}" if months else ""
        return f"The data does not say when clients left: this is for as long a time as its label covers{asked}."
    if months and months != horizon:
        return f"The model looks {counted(horizon, 'month')} ahead, and its risk is taken to be steady."
    return ""


def _lifetime(book: _Book) -> list[Finding]:
    horizon, value = book.view.report("churn")["horizon_months"], book.value
    factor, basis = _yearly(value, book.arguments.margin)

    def work_out(rows: Rows) -> Figures:
        yearly = rows.then("SELECT kind, p, v * ? AS v", [float(factor)])
        return engine.lifetime_value(yearly, "p", "v", horizon_months=horizon or ASSUMED_HORIZON, group="kind")

    whole, parts = book.figures(work_out)
    headings = [Heading("years", "years to come", "about")]
    summary = f"The {book.who(whole['clients'])} can be expected to stay {shown(whole['years'], 'about')} more years"
    if factor:
        headings = [
            Heading("mean", "lifetime value each", "estimate"),
            Heading("total", "in all", "estimate"),
            *headings,
        ]
        summary += (
            f", and to bring about {shown(whole['mean'], 'estimate')} each ({shown(whole['total'], 'estimate')} in all)"
        )
    assumed = "" if horizon else f"The data has no dates, so its label is taken to cover {ASSUMED_HORIZON} months."
    return book.findings(
        [CLIENTS, *headings],
        whole,
        parts,
        title="Lifetime value",
        summary=sentences(f"{summary}, counting the next {engine.LIFETIME_YEARS} years.", basis, assumed),
        understood=f"the lifetime value of current {book.people.words.removeprefix('all ')}",
        notes=[LIFETIME],
    )


def _yearly(value: ProfiledColumn | None, margin: float | None) -> tuple[float, str]:
    """What turns the column into a year's earnings (0 if nothing can), and how to say so."""
    if value is None:
        return 0, NO_VALUE
    share = f"{shown(margin, 'percent')} of " if margin else ""
    if value.meaning == "balance" or mentions(value.name, ["balance", "assets", "aum", "deposit"]):
        if margin:
            return margin, f"That takes the bank to earn {share}{value.title} a year."
        return 0, f"To put that in money, give the yearly margin that the bank earns on {value.title}."
    spans = {"year": ["annual", "yearly", "year", "arr", "12"], "quarter": ["quarterly", "quarter"]}
    span = next((span for span, words in spans.items() if mentions(value.name, words)), "month")
    return (margin or 1) * {"year": 1, "quarter": 4, "month": 12}[
        span
    ], f"That takes {share}{value.title} as earned each {span}."

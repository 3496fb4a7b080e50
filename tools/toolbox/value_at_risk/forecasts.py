"""What current clients are expected to take away, or to bring."""

import math

import pandas as pd

from churn_engine.analysis import value as engine
from churn_engine.analysis.chance import ratio
from churn_engine.analysis.rows import Rows
from churn_engine.analysis.value import Figures
from churn_engine.wording import Format, capitalised, counted, formatted, sentences
from tools.access.sql import sql
from tools.analyses.selecting import tested
from tools.evidence import Finding
from tools.query.known import gap_in
from tools.query.periods import Period
from tools.query.population import history, population
from tools.query.tables import CLIENTS, Heading, span
from tools.scores.churn_model import chance_warning
from tools.toolbox.value_at_risk.book import NO_VALUE, Book, yearly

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
UNDATED = "The data does not say when clients left, so this is for as long a time as its label covers."


def _ranged(key: str, words: str, form: Format) -> list[Heading]:
    return [Heading(key, words, form), *(Heading(f"{key}_{end}", f"{words}, {end}", form) for end in ("low", "high"))]


def forecast(book: Book) -> list[Finding]:
    view, value, report = book.view, book.value, book.view.reports.churn
    horizon, months = report.horizon_months, book.arguments.months_ahead
    learned_from = report.base_rate * report.training_rows / (horizon or 1)
    horizons, level_error = months / horizon if months and horizon else 1, 1 / math.sqrt(max(learned_from, 1))
    whole, parts = book.figures(
        lambda rows: engine.value_at_risk(rows, "p", "v", group="kind", horizons=horizons, level_error=level_error)
    )
    within = f" in the next {counted(months or horizon, 'month').removeprefix('1 ')}" if horizon else ""
    counts, who = _ranged("leavers", "expected leavers", "about"), book.who(whole["clients"])
    leavers, money = formatted(whole["leavers"], "about"), formatted(whole["at_risk"], "estimate")
    if value and book.arguments.lead == "at_risk":
        held = Heading("value", value.title, "money")
        headings = [*_ranged("at_risk", f"{value.title} at risk", "estimate"), held, counts[0]]
        headings.append(Heading("share", "share at risk", "percent"))
        for figures in (whole, parts[1]) if parts else (whole,):
            figures["share"] = ratio(figures["at_risk"], figures["value"])[()]
        summary = (
            f"About {money} of {value.title} is at risk{within} (likely {_likely(whole, headings[0])}): "
            f"{formatted(whole['share'], 'percent')} of the {formatted(whole['value'], 'money')} across {who}. "
            f"About {leavers} of them are expected to leave."
        )
    else:
        headings = [*counts, Heading("at_risk", f"{value.title} at risk", "estimate")] if value else counts
        summary = f"Expect about {leavers} leavers{within} (likely {_likely(whole, headings[0])}) among {who}. "
        summary += f"They would take about {money} of {value.title}." if value else NO_VALUE
    undated = UNDATED if months else ""
    qualifier = chance_warning(view) or (_lately(book, months or horizon, whole) if horizon else undated)
    return book.findings(
        [CLIENTS, *headings],
        whole,
        parts,
        title=f"{capitalised(headings[0].words)}{within}",
        summary=sentences(summary, *book.assuming(whole["leavers"], whole["at_risk"]), qualifier),
        understood=f"{headings[0].words}{within} among current {book.people.words.removeprefix('all ')}",
        notes=[EXPOSURE, *_span_notes(horizon, months)],
    )


def _likely(whole: pd.Series, heading: Heading) -> str:
    return span(whole[[f"{heading.key}_low", f"{heading.key}_high"]], heading.form)


def _span_notes(horizon: int | None, months: int | None) -> list[str]:
    if horizon is None:
        return [] if months else [UNDATED]
    steady = f"The model looks {counted(horizon, 'month')} ahead, and its risk is taken to be steady."
    return [] if months in (None, horizon) else [steady]


def _lately(book: Book, months: int, expected: pd.Series) -> str:
    """The model learned from earlier months, so a reader must know if the latest ones were unlike its forecast."""
    record, catalog = history(book.view), book.view.catalog
    last = record.last_recorded
    recent = Period(last - months + 1, last)
    columns = tested(catalog, book.people.where)
    is_unknown = any(column.role == "score" for column in columns) or gap_in(catalog, columns, recent, churn=True)
    if is_unknown or recent.first < record.months[0]:
        return ""
    leavers = population(book.view, book.people.where, recent, churn=True, as_stored=True).leavers()
    (left,) = catalog.fetch(sql("SELECT count(*) FROM ({})", leavers.rows))
    # That count is a draw too, which widens the range by the root of two.
    if abs(left - expected["leavers"]) <= (expected["leavers_high"] - expected["leavers_low"]) / math.sqrt(2):
        return ""
    return f"That may be too {'low' if left > expected['leavers'] else 'high'}: {left:,} left {recent.during}."


def lifetime(book: Book) -> list[Finding]:
    horizon, value = book.view.reports.churn.horizon_months, book.value
    factor, basis = yearly(value, book.arguments.margin)

    def work_out(rows: Rows) -> Figures:
        earnings = rows.then("SELECT kind, p, v * ? AS v", [float(factor)])
        return engine.lifetime_value(earnings, "p", "v", horizon_months=horizon or ASSUMED_HORIZON, group="kind")

    whole, parts = book.figures(work_out)
    headings = [Heading("years", "years to come", "about")]
    summary = (
        f"The {book.who(whole['clients'])} can be expected to stay {formatted(whole['years'], 'about')} more years"
    )
    if factor:
        headings = [
            Heading("mean", "lifetime value per client", "estimate"),
            Heading("total", "in all", "estimate"),
            *headings,
        ]
        mean, total = formatted(whole["mean"], "estimate"), formatted(whole["total"], "estimate")
        summary += f", and to bring about {mean} each ({total} in all)"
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

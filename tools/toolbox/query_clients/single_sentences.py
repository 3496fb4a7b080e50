"""The sentence for one figure."""

import ast
from dataclasses import replace

from churn_engine.wording import capitalised, counted, format_of, formatted, in_words, listed, sentences
from tools.access.catalog import spellings
from tools.access.formulas import OPERATORS, Formula
from tools.arguments import Condition, Filter, Measure
from tools.query.cells import Figure, measured_cells, overall
from tools.query.filters import RANKS, clients_words, conditions, counted_clients, picks_leavers, some_clients
from tools.query.measures import counted_by, figure_words, is_churn_rate, is_rate, value_text
from tools.query.phrases import predicate
from tools.query.question import Question
from tools.toolbox.query_clients.remarks import OVER_ALL, when
from tools.toolbox.query_clients.table import annualised, everyone, figure_interval

SKEWED = 0.1  # the mean's distance from the median, in interquartile ranges
WEAK = 0.1  # of a correlation
# For each amount of money that moves: its name, and the word before each column that says where.
MOVES = {
    "external_outflow": ("money sent", {"institution": "to"}),
    "net_flow": ("net money received", {"institution": "from"}),
    "expected_outflow": ("expected outflow", {"destination": "to", "source_product": "from"}),
    "predicted_amount": ("total predicted amount", {"destination": "to", "source_product": "from"}),
}


def figure_sentence(question: Question, measure: Measure, figure: Figure) -> str:
    if measure.stat == "count":
        return _count(question, measure, figure)
    if not figure.basis:
        who = some_clients((*question.where, *_narrowing(measure)), question.catalog)
        return f"There are no {who}{when(question, measure)} to go by."
    if figure.value is None:
        return f"Too few clients have different values to give the {figure_words(measure, question.catalog)}."
    if measure.stat == "sum" and (moved := _money_moved(question, measure, figure)):
        return moved
    if is_churn_rate(measure, question.catalog):
        sentence = _churn_rate(question, measure, figure)
    elif is_rate(measure, question.catalog):
        sentence = _rate(question, measure, figure)
    else:
        sentence = _holding(question, measure, figure) if measure.stat == "share" else _plain(question, measure, figure)
    interval = figure_interval(measure, figure, question)
    small = f"The group is small: its 95% interval is {interval}." if interval else ""
    return sentences(sentence, small, _ratio_of_totals(question, measure) if measure.column else "")


def spread(question: Question, name: str | None) -> str:
    """Where a number's values lie, and which way they lean."""
    if name is None or question.catalog[name].kind != "number":
        return ""
    quartiles = [Measure(stat="percentile", column=name, percent=percent) for percent in (25, 50, 75)]
    (cell,) = measured_cells(question.whole(*quartiles, Measure(stat="mean", column=name), where=question.where))
    low, median, high, mean = figures = [figure.value for figure in cell.figures]
    if median is None:
        return ""
    is_even = abs(mean - median) <= SKEWED * (high - low)
    shape = "about even on both sides" if is_even else f"skewed to the {'right' if mean > median else 'left'}"
    low, median, high, mean = (value_text(quartiles[0], value, question.catalog) for value in figures)
    middle = "" if low == high else f", and the middle half lie between {low} and {high}"
    return f"The median {question.catalog[name].title} is {median}{middle}. It is {shape}, with a mean of {mean}."


def _narrowing(measure: Measure) -> Filter:
    """The conditions that narrow whom a figure is about."""
    return () if measure.stat == "share" else measure.where


def _count(question: Question, measure: Measure, figure: Figure) -> str:
    catalog, where, during = question.catalog, (*question.where, *measure.where), when(question, measure)
    total = everyone(question, measure) if where else 0
    share = f"{formatted(figure.value / total, 'percent')} of all {total:,}" if 0 < figure.value < total else ""
    others = tuple(test for test in where if not picks_leavers(test, catalog))
    if others != where and catalog.label and not any(test.op in RANKS for test in conditions(others)):
        theirs = replace(question, where=others, given=question.population)
        rate = overall(theirs, Measure(stat="mean", column=catalog.label.name), filtered=True)
        of_group = (
            f"{formatted(rate.value, 'percent')} of {_base(rate)}" if rate.basis and (others or not share) else ""
        )
        if rate.basis and rate.value > 1:  # clients pass through such a group
            of_group = f"from a group that held {_base(rate)} at a time"
        shares = listed(filter(None, (of_group, share)))
        return f"{counted_clients(figure.value, others, catalog)} left{during}{shares and ', '}{shares}."
    verbs = ("is", "are") if question.period is None else ("was", "were")
    who = counted_clients(figure.value, where, catalog)
    return f"There {verbs[figure.value != 1]} {who}{during}{share and ', '}{share}."


def _base(rate: Figure) -> str:
    return f"{'an average' if rate.months > 1 else 'the'} {rate.clients:,.0f}"


def _churn_rate(question: Question, measure: Measure, figure: Figure) -> str:
    where = (*question.where, *measure.where)
    base = f"{'an average ' if figure.months > 1 else ''}{figure.clients:,.0f}"
    text = (
        f"{formatted(figure.value, 'percent')} of {some_clients(where, question.catalog)} left{when(question, measure)}"
    )
    text += f" ({figure.hits:,} of {base}){_against(question, measure, 'of')}."
    if question.population.period and figure.months * question.step != 12:
        text += f" That is {formatted(annualised(figure, question), 'percent')} a year."
    return sentences(text, OVER_ALL if figure.value > 1 else "")


def _rate(question: Question, measure: Measure, figure: Figure) -> str:
    who = some_clients((*question.where, *_narrowing(measure)), question.catalog)
    are = predicate(counted_by(measure), question.catalog)
    is_pooled = measure.column and question.pools(measure) and question.population.months > 1
    counts = "in an average month" if is_pooled else f"({figure.hits:,} of {figure.basis:,})"
    text = f"{formatted(figure.value, 'percent')} of {who} {are} {counts}{_against(question, measure, 'of')}."
    return f"{capitalised(during.strip())}, {text}" if (during := when(question, measure)) else text


def _holding(question: Question, measure: Measure, figure: Figure) -> str:
    catalog = question.catalog
    total = figure_words(measure.model_copy(update={"stat": "sum"}), catalog) if measure.column else "number"
    whose = f" of {some_clients(question.where, question.catalog)}" if question.where or catalog.scope else ""
    holders = capitalised(clients_words(measure.where, catalog.unscoped))
    return f"{holders} account for {formatted(figure.value, 'percent')} of the {total}{whose}{when(question, measure)}."


def _money_moved(question: Question, measure: Measure, figure: Figure) -> str:
    """Where money goes to or comes from describes the money, not the clients."""
    catalog, where = question.catalog, (*question.where, *measure.where)
    column = catalog[measure.column or ""]
    if column.name not in MOVES:
        return ""
    name, links = MOVES[column.name]
    ends = [t for t in where if isinstance(t, Condition) and t.op in ("=", "in") and catalog[t.column].name in links]
    if not ends:
        return ""
    for end in ends:
        names = (in_words(str(place)) for value in end.values for place in spellings(catalog[end.column], value))
        name += f" {links[catalog[end.column].name]} {listed(names, 'or')}"
    others = tuple(test for test in where if test not in ends)
    whose = f", for {some_clients(others, question.catalog)}," if others or catalog.scope else ""
    during = f"{when(question, measure)} was" if catalog.added else " is"
    return f"The {name}{whose}{during} {formatted(figure.value, format_of(column))}."


def _plain(question: Question, measure: Measure, figure: Figure) -> str:
    catalog, where = question.catalog, (*question.where, *measure.where)
    name, value = figure_words(measure, catalog), value_text(measure, figure.value, catalog)
    link = "among" if " of " in name or catalog.added else "of"
    whose = f" {link} {some_clients(where, question.catalog)}" if where or catalog.scope else ""
    verb = "was" if question.period or question.population.months > 1 else "is"
    basis = "" if question.pools(measure) else f" ({counted(figure.basis)})"
    against = _against(question, measure, "for") if measure.stat in ("mean", "median") else ""
    meaning = f": {_strength(figure.value)}" if measure.stat == "correlation" else ""
    return f"The {name}{whose}{when(question, measure)} {verb} {value}{basis}{against}{meaning}."


def _ratio_of_totals(question: Question, measure: Measure) -> str:
    """A bank's "loans to deposits" is total over total, which can be far from the average client's ratio."""
    column = question.catalog[measure.column or ""]
    if measure.stat != "mean" or not isinstance(column, Formula) or column.template != OPERATORS[ast.Div]:
        return ""
    if any(part.kind != "number" for part in column.parts):
        return ""
    known = tuple(Condition(column=part.name, op="present") for part in column.parts)
    sums = (Measure(stat="sum", column=part.name, where=(*measure.where, *known)) for part in column.parts)
    (cell,) = measured_cells(question.alike(measure).whole(*sums, where=question.where))
    top, bottom = (figure.value for figure in cell.figures)
    return f"The ratio of their totals is {formatted(top / bottom)}." if bottom else ""


def _strength(correlation: float) -> str:
    """Cohen's thresholds."""
    if abs(correlation) < WEAK:
        return "they hardly move together"
    size = "weakly" if abs(correlation) < 0.3 else "moderately" if abs(correlation) < 0.5 else "strongly"
    return f"as one rises, the other {'rises' if correlation > 0 else 'falls'}, {size}"


def _against(question: Question, measure: Measure, link: str) -> str:
    if not (question.where or _narrowing(measure)) or question.catalog.added:
        return ""
    whole = overall(
        question.alike(measure), measure.model_copy(update={"where": () if _narrowing(measure) else measure.where})
    )
    value = value_text(measure, whole.value, question.catalog)
    return f", against {value} {link} {clients_words((), question.catalog)}"

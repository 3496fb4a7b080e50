"""The sentence for one figure."""

from dataclasses import replace

from churn_engine.wording import capitalised, counted, shown
from tools.arguments import Filter, Measure
from tools.filters import clients_words, counted_clients
from tools.measures import counted_by, figure_words, is_churn_rate, is_rate, measure_format
from tools.query.cells import Figure, overall
from tools.query.phrases import predicate
from tools.query.question import Question, picks_leavers
from tools.sql import Sql
from tools.toolbox.query_clients.remarks import when
from tools.toolbox.query_clients.table import COUNT, annualised, figure_interval


def figure_sentence(question: Question, measure: Measure, figure: Figure) -> str:
    if measure.stat == "count":
        return _count(question, measure, figure)
    if not figure.basis:
        return f"There are no {_who(question, (*question.where, *_own(measure)))}{when(question, measure)} to go by."
    if figure.value is None:
        return f"Too few clients have values for the {figure_words(measure, question.catalog)}."
    if is_churn_rate(measure, question.catalog):
        sentence = _churn_rate(question, measure, figure)
    elif is_rate(measure, question.catalog):
        sentence = _rate(question, measure, figure)
    else:
        sentence = _holding(question, measure, figure) if measure.stat == "share" else _plain(question, measure, figure)
    interval = figure_interval(measure, figure, question)
    return sentence + (f" The group is small: its 95% interval is {interval}." if interval else "")


def _own(measure: Measure) -> Filter:
    """The conditions that narrow whom a figure is about."""
    return () if measure.stat == "share" else measure.where


def _who(question: Question, where: Filter) -> str:
    return clients_words(where, question.catalog).removeprefix("all ")


def _count(question: Question, measure: Measure, figure: Figure) -> str:
    catalog, where, during = question.catalog, (*question.where, *measure.where), when(question, measure)
    others = tuple(test for test in where if not picks_leavers(test, catalog))
    is_ranked = any(getattr(test, "op", "") in ("top", "bottom") for test in others)
    if others != where and catalog.label and not is_ranked:
        rate = overall(replace(question, where=others, given=question.population), Measure(stat="mean", column=catalog.label.name), filtered=True)
        of = f", {shown(rate.value, 'percent')} of {_base(rate)}" if rate.basis else ""
        return f"{counted_clients(figure.value, others, catalog)} left{during}{of}."
    verbs = ("is", "are") if question.period is None else ("was", "were")
    there_are = f"There {verbs[figure.value != 1]} {counted_clients(figure.value, where, catalog)}{during}"
    if not where or not (everyone := _everyone(question, measure)):
        return f"{there_are}."
    return f"{there_are}, {shown(figure.value / everyone, 'percent')} of all {everyone:,}."


def _everyone(question: Question, measure: Measure) -> int:
    """The clients whom a count would cover without its conditions."""
    if question.catalog.added or question.names_leavers(measure) or (question.pools(measure) and question.population.months > 1):
        return 0
    return int(overall(_alike(question, measure), COUNT).value)


def _alike(question: Question, measure: Measure) -> Question:
    """Without its conditions a question may no longer speak of risk, but must still cover the same clients."""
    population = question.population
    return replace(question, given=population if question.keeps_leavers(measure) else population.only(Sql("NOT _left")))


def _base(rate: Figure) -> str:
    return f"{'an average' if rate.months > 1 else 'the'} {rate.clients:,.0f}"


def _churn_rate(question: Question, measure: Measure, figure: Figure) -> str:
    where = (*question.where, *measure.where)
    base = f"{'an average ' if figure.months > 1 else ''}{figure.clients:,.0f}"
    text = f"{shown(figure.value, 'percent')} of {_who(question, where)} left{when(question, measure)}"
    text += f" ({figure.hits:,} of {base}){_against(question, measure, 'of')}."
    if question.population.period and figure.months * question.step != 12:
        text += f" That is {shown(annualised(figure, question), 'percent')} a year."
    return text


def _rate(question: Question, measure: Measure, figure: Figure) -> str:
    who, are = _who(question, (*question.where, *_own(measure))), predicate(counted_by(measure), question.catalog)
    is_pooled = measure.column and question.pools(measure) and question.population.months > 1
    counts = "in an average month" if is_pooled else f"({figure.hits:,} of {figure.basis:,})"
    text = f"{shown(figure.value, 'percent')} of {who} {are} {counts}{_against(question, measure, 'of')}."
    return f"{capitalised(during.strip())}, {text}" if (during := when(question, measure)) else text


def _holding(question: Question, measure: Measure, figure: Figure) -> str:
    catalog = question.catalog
    total = figure_words(measure.model_copy(update={"stat": "sum"}), catalog) if measure.column else "number"
    whose = f" of {_who(question, question.where)}" if question.where or catalog.scope else ""
    holders = capitalised(clients_words(measure.where, catalog.unscoped))
    return f"{holders} account for {shown(figure.value, 'percent')} of the {total}{whose}{when(question, measure)}."


def _plain(question: Question, measure: Measure, figure: Figure) -> str:
    catalog, where = question.catalog, (*question.where, *measure.where)
    name, value = figure_words(measure, catalog), shown(figure.value, measure_format(measure, catalog))
    link = "among" if " of " in name or catalog.added else "of"
    whose = f" {link} {_who(question, where)}" if where or catalog.scope else ""
    verb = "was" if question.period or question.population.months > 1 else "is"
    basis = "" if question.pools(measure) else f" ({counted(figure.basis)})"
    against = _against(question, measure, "for") if measure.stat in ("mean", "median") else ""
    return f"The {name}{whose}{when(question, measure)} {verb} {value}{basis}{against}."


def _against(question: Question, measure: Measure, link: str) -> str:
    if not (question.where or _own(measure)) or question.catalog.added:
        return ""
    everyone = overall(_alike(question, measure), measure.model_copy(update={"where": () if _own(measure) else measure.where}))
    value = shown(everyone.value, measure_format(measure, question.catalog))
    return f", against {value} {link} {clients_words((), question.catalog)}"

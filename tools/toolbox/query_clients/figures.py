"""Figures over the clients, whole or by group."""

from dataclasses import replace
from typing import Any

from churn_engine.errors import UserError
from churn_engine.wording import bulleted, capitalised, listed, sentences
from tools.arguments import Filter, Measure
from tools.evidence import Finding
from tools.query.cells import Cell, cell_conditions, measured_cells
from tools.query.filters import clients_words, picks_leavers
from tools.query.groups import Split
from tools.query.measures import is_churn_rate, measure_words
from tools.query.question import Question
from tools.query.totals import with_running_totals, with_shares
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.follow_ups import follow_ups
from tools.toolbox.query_clients.group_sentences import NAMED, group_summary
from tools.toolbox.query_clients.ordering import ordered, passing, top_rows
from tools.toolbox.query_clients.remarks import caveats, method_notes, when
from tools.toolbox.query_clients.scatter import scatter
from tools.toolbox.query_clients.single_sentences import figure_sentence, spread
from tools.toolbox.query_clients.table import COUNT, chart_for, figure_table
from tools.toolbox.query_clients.time_sentences import time_summary
from tools.toolbox.query_clients.verdicts import Verdict, churn_split, other_split
from tools.view import View

GROUPS_SHOWN = 100
ROWS_IN_ANSWER = 36  # a longer table over time is left to its chart and the folded evidence


def client_figures(view: View, arguments: QueryClients) -> list[Finding]:
    question = question_for(view, arguments)
    pairs = [measure for measure in question.measures if measure.stat == "correlation"]
    scatters = [scatter(question, measure).model_copy(update={"detail": True, "summary": ""}) for measure in pairs]
    return [answer(question, arguments, measured_cells(question)), *scatters]


def question_for(view: View, arguments: QueryClients) -> Question:
    if arguments.columns:
        raise UserError("Further columns go with a list of clients, not with figures. Ask for one or the other.")
    if not arguments.group_by and (arguments.sort or arguments.limit or arguments.having or arguments.chart):
        raise UserError("A single figure cannot be sorted or cut, tested or charted. Add a group, or ask for a list.")
    asked = arguments.measures or tuple(test.measure for test in arguments.having[:1]) or (Measure(stat="count"),)
    tested = dict.fromkeys(test.measure for test in arguments.having if test.measure not in asked)
    question = Question(
        view,
        arguments.where,
        arguments.period,
        (*asked, *tested),
        arguments.group_by,
        include_leavers=arguments.include_leavers,
        as_stored=arguments.as_stored,
    )
    return replace(question, measures=tuple(plain_measure(measure, view) for measure in question.measures))


def plain_measure(measure: Measure, view: View) -> Measure:
    """The share of clients who left is the churn rate."""
    is_share = measure.stat == "share" and measure.column is None and len(measure.where) == 1
    if is_share and view.catalog.label and picks_leavers(measure.where[0], view.catalog):
        return Measure(stat="mean", column=view.catalog.label.name)
    return measure


def answer(question: Question, arguments: QueryClients, measured: list[Cell]) -> Finding:
    tests = [(question.measures.index(plain_measure(test.measure, question.view)), test) for test in arguments.having]
    every = with_shares(question, measured)
    cells = with_running_totals(question, ordered(passing(every, tests, question), arguments.sort, question))
    kept = top_rows(cells, arguments, question)
    verdict = _verdict(question, arguments, every)
    is_cut = bool(arguments.limit) or bool(question.timeline)
    rows = kept if is_cut else kept[: max(GROUPS_SHOWN, question.view.row_limit(None))]
    table = figure_table(question, rows, measured, verdict.adjusted)
    by = f", by {listed(map(_split_words, question.splits))}" if question.splits else ""
    names = listed(measure_words(measure, question.catalog) for measure in question.measures)
    during = when(question, question.measures[0])
    lead = _lead(question, arguments, cells, kept, len(every))
    return Finding(
        **table,
        title=capitalised(names + by),
        summary=sentences(bulleted(lead, verdict.lines), *caveats(question)),
        understood=f"{_of_whom(question, names)}{during}{by}",
        total_rows=len(cells),
        row_filters=[_as_json(cell_conditions(cell, question)) for cell in rows] if question.splits else [],
        notes=[*method_notes(question, every), *verdict.notes],
        chart=chart_for(question, table, arguments.chart, every) if len(rows) > 1 or arguments.chart else None,
        detail=not question.splits or (question.timeline is not None and len(rows) > ROWS_IN_ANSWER),
        next_questions=follow_ups(question),
    )


def _verdict(question: Question, arguments: QueryClients, cells: list[Cell]) -> Verdict:
    is_split = bool(question.splits) and not question.timeline
    if is_split and is_churn_rate(question.measures[0], question.catalog):
        return churn_split(question, cells, arguments)
    if arguments.allow_for:
        raise UserError("Other columns can be held equal only in the churn rate, split by something other than time.")
    return other_split(question, cells) if is_split and not (arguments.having or arguments.limit) else Verdict()


def _lead(question: Question, arguments: QueryClients, cells: list[Cell], kept: list[Cell], groups: int) -> str:
    if not question.splits:
        pairs = zip(question.measures, cells[0].figures, strict=True)
        return sentences(*(figure_sentence(question, *pair) for pair in pairs))
    if question.timeline and not (arguments.sort or arguments.having or question.measures[0].running):
        return time_summary(question, kept)
    summary = group_summary(question, arguments, cells, kept, groups)
    is_spread = question.measures == (COUNT,) and len(question.splits) == 1 and len(kept) > NAMED
    return (
        sentences(spread(question, question.groups[0].column), summary) if is_spread and not arguments.sort else summary
    )


def _of_whom(question: Question, names: str) -> str:
    who = clients_words(question.where, question.catalog)
    return f"number of {who}" if question.measures == (COUNT,) and question.where else f"{names}, among {who}"


def _as_json(where: Filter) -> list[dict[str, Any]]:
    return [test.model_dump(mode="json", exclude_defaults=True) for test in where]


def _split_words(split: Split) -> str:
    return f"whether {split.label(False)}" if split.heading == "group" and not split.overlaps else split.heading

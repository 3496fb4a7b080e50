"""Figures over the clients, whole or by group."""

from dataclasses import replace

from churn_engine.cascade.scores import SHARES
from churn_engine.errors import UserError
from churn_engine.wording import bulleted, capitalised, formatted, listed, sentences
from tools.access.sql import sql
from tools.arguments import Measure
from tools.evidence import Finding
from tools.query.cells import Cell, cell_conditions, measured_cells, with_running_totals, with_shares
from tools.query.filters import as_json, clients_words, picks_leavers
from tools.query.groups import Split
from tools.query.measures import is_churn_rate, measure_words
from tools.query.phrases import LIKELIEST_TO
from tools.query.population import Population
from tools.query.question import Question
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.group_sentences import NAMED, further_figures, group_summary
from tools.toolbox.query_clients.ordering import ordered, passing, top_rows
from tools.toolbox.query_clients.remarks import OUTFLOWS, caveats, follow_ups, method_notes, when
from tools.toolbox.query_clients.single_sentences import figure_sentence, spread
from tools.toolbox.query_clients.table import COUNT, chart_for, figure_table, scatter
from tools.toolbox.query_clients.time_sentences import time_summary
from tools.toolbox.query_clients.verdicts import Verdict, churn_split, other_split
from tools.view import View

GROUPS_SHOWN = 100
ROWS_IN_ANSWER = 36  # a longer table over time is left to its chart and the folded evidence
WEIGHTED = "Each client's amount is spread over the products and destinations by their probabilities."
LIKELIEST = (
    "Each client counts wholly under their likeliest product and destination, however unsure that guess is, "
    "which overstates the commonest ones."
)


def client_figures(view: View, arguments: QueryClients) -> list[Finding]:
    question = question_for(view, arguments)
    pairs = [measure for measure in question.measures if measure.stat == "correlation"]
    scatters = [scatter(question, measure).model_copy(update={"detail": True, "summary": ""}) for measure in pairs]
    findings = [answer(question, arguments, measured_cells(question)), *scatters]
    return _with_weighted_outflows(question, arguments, findings)


def question_for(view: View, arguments: QueryClients) -> Question:
    if arguments.columns:
        raise UserError("Further columns go with a list of clients, not with figures. Ask for one or the other.")
    if not arguments.group_by and (arguments.sort or arguments.limit or arguments.having or arguments.chart):
        raise UserError("A single figure cannot be sorted or cut, tested or charted. Add a group, or ask for a list.")
    asked = arguments.measures or tuple(test.measure for test in arguments.having[:1]) or (Measure(stat="count"),)
    tested = dict.fromkeys(test.measure for test in arguments.having if test.measure not in asked)
    measures = tuple(plain_measure(measure, view) for measure in (*asked, *tested))
    return Question(
        view,
        arguments.where,
        arguments.period,
        measures,
        arguments.group_by,
        include_leavers=arguments.include_leavers,
        as_stored=arguments.as_stored,
        per=arguments.sort.per if arguments.sort else None,
    )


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
        summary=sentences(
            bulleted(lead, verdict.lines), *further_figures(question, arguments, kept), *caveats(question)
        ),
        understood=f"{_of_whom(question, names)}{during}{by}",
        total_rows=len(cells),
        row_filters=[as_json(cell_conditions(cell, question)) for cell in rows] if question.splits else [],
        notes=[*method_notes(question, every), *verdict.notes],
        chart=chart_for(question, table["column_keys"], arguments.chart, every)
        if len(rows) > 1 or arguments.chart
        else None,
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
    if (
        question.measures != (COUNT,)
        or len(question.splits) > 1
        or len(kept) <= NAMED
        or arguments.sort
        or arguments.having
    ):
        return summary
    split, values = question.splits[0], sum(None not in cell.keys for cell in cells)
    is_category = split.column and split.column.kind in ("category", "text")
    variety = f"There are {values:,} different values of {split.heading}." if is_category else ""
    return sentences(variety or spread(question, question.groups[0].column), summary)


def _of_whom(question: Question, names: str) -> str:
    who = clients_words(question.where, question.catalog)
    return f"number of {who}" if question.measures == (COUNT,) and question.where else f"{names}, among {who}"


def _split_words(split: Split) -> str:
    return f"whether {split.label(False)}" if split.heading == "group" and not split.overlaps else split.heading


def _with_weighted_outflows(question: Question, arguments: QueryClients, findings: list[Finding]) -> list[Finding]:
    """By destination or product, totals weighted by probability lead. Those that an export would give follow."""
    view = question.view
    ends = [name for name in SHARES if name in view.catalog and name in map(str.casefold, question.names)]
    if not ends:
        return findings
    plain, *rest = findings
    plain = plain.model_copy(update={"notes": [*plain.notes, LIKELIEST]})
    totals = tuple(measure for measure in question.measures if _is_total(measure))
    is_stored = all(SHARES[name] in view.empty("clients") for name in ends)
    if not is_stored or question.measures[0] not in totals or (arguments.having and totals != question.measures):
        return [plain, *rest]
    weighted = _weighted(replace(question, measures=totals, given=_spread(question.population, ends)), arguments, plain)
    folded = {"summary": "", "understood": "", "chart": None, "detail": totals == question.measures}
    return [weighted, plain.model_copy(update={**folded, "title": f"{plain.title}, by each client's likeliest"}), *rest]


def _weighted(question: Question, arguments: QueryClients, plain: Finding) -> Finding:
    finding = _without_clients(answer(question, arguments, measured_cells(question)))
    whole = formatted(plain.rows[0][0], plain.formats[0]) if plain.rows and not question.splits else ""
    other = whole and f"Counting each client wholly under their likeliest one gives {whole}."
    texts = {"summary": sentences(finding.summary, other), "understood": finding.understood}
    texts = {name: text.replace(LIKELIEST_TO, "who may move money") for name, text in texts.items()}
    return finding.model_copy(update={**texts, "notes": [*finding.notes, WEIGHTED]})


def _is_total(measure: Measure) -> bool:
    return measure.stat in ("sum", "share") and (measure.column or "").casefold() in OUTFLOWS


def _spread(population: Population, ends: list[str]) -> Population:
    """A row for each client and class, with that class's part of the amounts."""
    table = population.table
    amounts = ", ".join(f"{amount} * _share.value AS {amount}" for amount in OUTFLOWS)
    for name in ends:
        entries = f"unnest(map_entries({SHARES[name]}::JSON::MAP(VARCHAR, DOUBLE)))"
        rows = sql(f"SELECT *, {entries} AS _share FROM {{}}", table)
        table = sql(f"(SELECT * EXCLUDE (_share) REPLACE (_share.key AS {name}, {amounts}) FROM ({{}}))", rows)
    return population.over(table)


def _without_clients(finding: Finding) -> Finding:
    """Every client has a part in every group, so their number says nothing."""
    kept = [at for at, key in enumerate(finding.stable_keys) if key != "clients"]
    lists = {name: [getattr(finding, name)[at] for at in kept] for name in ("columns", "column_keys", "formats")}
    return finding.model_copy(update={**lists, "rows": [[row[at] for at in kept] for row in finding.rows]})

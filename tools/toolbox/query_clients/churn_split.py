"""What goes with a split of the churn rate: its direction, whether it is beyond chance, and what is left of the gap."""

from dataclasses import dataclass, field
from typing import Any

from churn_engine.analysis.association import Adjusted, adjusted_rates, chance_of_gaps, trend
from churn_engine.errors import UserError
from churn_engine.wording import counted, listed, sentences, shown
from churn_engine.workspace.manifest import ProfiledColumn
from tools.filters import column_sql, filter_sql, number_sql
from tools.query.cells import Cell, keyed_rows
from tools.query.question import Question
from tools.sql import Sql, joined, sql
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.group_sentences import GroupWords

SURE, LIKELY = 0.01, 0.05
STEADY = 0.7  # the part of the gaps that a straight line must explain for churn to "rise with" a column
# With more clients the fit would take several times as long as the figures, so it waits to be asked for.
MOST_CLIENTS_UNASKED = 50_000
SAMPLE = 20_000  # leavers, and as many others
LEAST_LEAVERS = 10
MOST_GROUPS = 12
MOST_INPUTS_READ = 60
ALL_INPUTS = ("all",)


@dataclass(frozen=True)
class ChurnSplit:
    sentences: str = ""
    notes: list[str] = field(default_factory=list)
    adjusted: dict[tuple[Any, ...], float] = field(default_factory=dict)


def chance_words(chance: float) -> str:
    p = "p < 0.001" if chance < 0.001 else f"p = {chance:.{2 if chance >= 0.1 else 3}f}"
    if chance < LIKELY:
        return f"is beyond chance ({p})" if chance < SURE else f"is borderline ({p}): significant at 5% but not at 1%"
    return f"could be chance ({p})"


def churn_split(question: Question, cells: list[Cell], arguments: QueryClients) -> ChurnSplit:
    words = GroupWords(question)
    valued = words.valued(cells)
    if len(valued) < 2 or question.as_stored or question.catalog.label in _splitting(question):
        return ChurnSplit()
    if _shares_clients(question):
        return ChurnSplit("Some clients are in more than one of these groups, so the gap is not tested.")
    hits, trials = zip(*((cell.figures[0].hits, cell.figures[0].basis) for cell in valued), strict=True)
    if sum(hits) in (0, sum(trials)):
        return ChurnSplit()
    chance = chance_of_gaps(hits, trials)
    tested = f"The {'gap' if len(valued) == 2 else 'difference between the groups'} {chance_words(chance)}."
    held = _held_equal(question, words, valued, arguments.allow_for, is_real=chance < LIKELY)
    direction = _direction(question, valued) if chance < LIKELY else ""
    return ChurnSplit(sentences(direction, tested, held.sentences), held.notes, held.adjusted)


def _splitting(question: Question) -> list[ProfiledColumn]:
    return question.catalog.underlying(question.splitting())


def _shares_clients(question: Question) -> bool:
    for group in question.groups:
        if group.groups:
            tests = joined(" + ", (sql("({} IS TRUE)::INT", filter_sql(own, question.catalog)) for own in group.groups))
            if question.view.rows(*sql("SELECT 1 FROM ({}) WHERE {} > 1 LIMIT 1", question.population.rows, tests)):
                return True
    return False


def _direction(question: Question, cells: list[Cell]) -> str:
    split, *others = question.splits
    if others or not split.is_ordered or len(cells) < 3:
        return ""
    errors, explained = trend([cell.figures[0].hits for cell in cells], [cell.figures[0].basis for cell in cells])
    if explained >= STEADY:
        return f"Churn {'rises' if errors > 0 else 'falls'} with {split.heading}."
    if explained >= STEADY / 2:
        return f"On the whole churn {'rises' if errors > 0 else 'falls'} with {split.heading}, but not steadily."
    return f"Churn neither rises nor falls steadily with {split.heading}."


def _held_equal(
    question: Question, words: GroupWords, cells: list[Cell], named: tuple[str, ...], *, is_real: bool
) -> ChurnSplit:
    if not named and question.view.manifest.client_count > MOST_CLIENTS_UNASKED:
        return ChurnSplit(notes=["In a table this large, other inputs are allowed for only when you ask."])
    inputs = _inputs(question, named)
    leavers, rows = (sum(getattr(cell.figures[0], part) for cell in cells) for part in ("hits", "basis"))
    if not inputs or min(leavers, rows - leavers) < LEAST_LEAVERS:
        return ChurnSplit("There is too little here to allow for anything else." if named else "")
    ranked = sorted(words.sizeable(cells), key=lambda cell: cell.figures[0].value)
    high, low = ranked[-1], ranked[0]
    largest = sorted(ranked, key=lambda cell: -cell.clients)[:MOST_GROUPS]
    keys = list(dict.fromkeys(cell.keys for cell in (high, low, *largest)))
    fit, sampled = _fit(question, inputs, keys, leavers, rows)
    if not fit.inputs or not {0, 1} <= set(fit.rates.index):
        return ChurnSplit("Those columns do not vary here, so there is nothing to allow for." if named else "")
    months, titles = high.figures[0].months, [inputs[int(at)].title for at in fit.inputs]
    gap, *ends = (months * value for value in fit.gap(0, 1))
    raw = high.figures[0].value - low.figures[0].value
    what = listed(titles) if named and named != ALL_INPUTS else "the other inputs"
    between = "" if len(cells) == 2 else f" between {words.name(high)} and {words.name(low)}"
    left = f"Allowing for {what}, the gap{between} {_fate(raw, gap, ends, is_real)}"
    method = f"Held equal by logistic regression{sampled}: {listed(titles)}. A gap that remains is no proof of cause."
    return ChurnSplit(
        f"{left} (95% interval {_points(ends[0]).removesuffix(' points')} to {_points(ends[1])}).",
        [method],
        {own: months * float(fit.rates[at]) for at, own in enumerate(keys) if at in fit.rates.index},
    )


def _fate(raw: float, gap: float, ends: list[float], is_real: bool) -> str:
    if not is_real:
        return f"is {_points(gap)}"
    move = f"{_points(gap)} of the {_points(raw).removesuffix(' points')}"
    if ends[0] <= 0 <= ends[1]:
        return f"is no longer clear, at {move}"
    if gap < 0:
        return f"reverses, to {_points(gap)}"
    return f"remains, at {move if gap < raw else _points(gap)}"


def _points(gap: float) -> str:
    return shown(gap, "points").removeprefix("+")


def _inputs(question: Question, named: tuple[str, ...]) -> list[ProfiledColumn]:
    catalog, splitting = question.catalog, _splitting(question)
    if named and named != ALL_INPUTS:
        columns = list(dict.fromkeys(catalog[name] for name in named))
        if own := [c.name for c in columns if c in splitting or c.role == "label" or c.kind == "text"]:
            raise UserError(f"{own[0]} cannot be held equal: it is the split, the label or free text.")
        return columns
    inputs = [column for column in catalog.with_role("input") if column.kind != "text" and column not in splitting]
    return inputs[:MOST_INPUTS_READ]


def _fit(
    question: Question, inputs: list[ProfiledColumn], keys: list[tuple[Any, ...]], leavers: int, rows: int
) -> tuple[Adjusted, str]:
    """Groups are numbered as in `keys`, and the rest count as one. Many rows are sampled, always alike."""
    catalog, width = question.catalog, len(question.splits)
    kept = {True: min(1, SAMPLE / leavers), False: min(1, SAMPLE / (rows - leavers))}
    draw = "md5_number_lower(concat(client_id, _month::DATE)) % 1000000 / 1e6"
    chosen = f"{draw} < if(_left, {kept[True]}, {kept[False]})" if min(kept.values()) < 1 else "TRUE"
    values = [sql(f'{{}} AS "{at}"', _input_sql(column)) for at, column in enumerate(inputs)]
    query = sql(
        f"SELECT {{}} AS _group, _left, {{}} FROM ({{}}) WHERE {{}} IS NOT NULL AND {{}} AND {{}} AND {chosen}",
        _group_number(keys),
        joined(", ", values),
        keyed_rows(question, question.population.rows),
        column_sql(catalog[question.measures[0].column or ""]),
        filter_sql(question.measures[0].where, catalog),
        Sql(" AND ".join(f"_key{at} IS NOT NULL" for at in range(width))),
    )
    frame = question.view.frame(*query)
    left, groups = frame.pop("_left"), frame.pop("_group")
    fit = adjusted_rates(left, groups, frame, 1 / left.map(kept))
    return fit, "" if chosen == "TRUE" else f", on a sample of {counted(len(frame), 'row')}"


def _input_sql(column: ProfiledColumn) -> Sql:
    if column.kind == "date":
        return sql("epoch({})", column_sql(column))
    return sql("{}::VARCHAR", column_sql(column)) if column.kind == "category" else number_sql(column)


def _group_number(keys: list[tuple[Any, ...]]) -> Sql:
    tests = (Sql(" AND ".join(f"_key{at} = ?" for at in range(len(own))), own) for own in keys)
    return sql("CASE {} ELSE -1 END", joined(" ", (sql(f"WHEN {{}} THEN {at}", test) for at, test in enumerate(tests))))

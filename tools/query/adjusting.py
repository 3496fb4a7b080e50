"""Churn rates of a question's groups with other columns held equal: the rows that the fit needs, and its result."""

from dataclasses import dataclass, replace
from typing import Any

from churn_engine.analysis.association import adjusted_rates
from churn_engine.errors import UserError
from churn_engine.wording import counted
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import TRUE, Sql, joined, sql
from tools.query.cells import Cell, keyed_rows
from tools.query.filters import column_sql, filter_sql, number_sql
from tools.query.question import Question

SAMPLE = 20_000  # leavers, and as many others
LEAST_LEAVERS = 10
MOST_INPUTS_READ = 60
DRAW = "md5_number_lower(concat(client_id, _month::DATE)) % 1000000 / 1e6"  # the same in every release


@dataclass(frozen=True)
class HeldEqual:
    rates: dict[tuple[Any, ...], float]
    gap: tuple[float, ...]  # between the first two groups, and its 95% interval
    titles: list[str]
    sampled: str  # words, if the fit did not see every row


def held_equal(question: Question, cells: list[Cell], fitted: list[Cell], named: tuple[str, ...]) -> HeldEqual | None:
    """The `fitted` groups get a rate, and the rest of the `cells` count as one. None where there is too little."""
    inputs = _inputs(question, named)
    leavers, rows = sum(cell.figures[0].hits for cell in cells), sum(cell.figures[0].basis for cell in cells)
    if not inputs or min(leavers, rows - leavers) < LEAST_LEAVERS:
        return None
    kept = {True: min(1, SAMPLE / leavers), False: min(1, SAMPLE / (rows - leavers))}
    chosen = Sql(f"{DRAW} < if(_left, {kept[True]}, {kept[False]})") if min(kept.values()) < 1 else TRUE
    frame = question.view.frame(*_query(question, inputs, fitted, chosen))
    left, groups = frame.pop("_left"), frame.pop("_group")
    fit, months = adjusted_rates(left, groups, frame, 1 / left.map(kept)), fitted[0].figures[0].months
    if not fit.inputs or not {0, 1} <= set(fit.rates.index):
        return None
    return HeldEqual(
        {cell.keys: months * float(fit.rates[at]) for at, cell in enumerate(fitted) if at in fit.rates.index},
        tuple(months * value for value in fit.gap(0, 1)),
        [inputs[int(at)].title for at in fit.inputs],
        "" if chosen == TRUE else f", on a sample of {counted(len(frame), 'row')}",
    )


def _inputs(question: Question, named: tuple[str, ...]) -> list[ProfiledColumn]:
    catalog = question.catalog
    splitting = catalog.underlying(question.splitting())
    if not named:
        inputs = [column for column in catalog.with_role("input") if column.kind != "text" and column not in splitting]
        return inputs[:MOST_INPUTS_READ]
    columns = list(dict.fromkeys(catalog[name] for name in named))
    for column in columns:
        if column in splitting or column.role == "label" or column.kind == "text":
            raise UserError(f"{column.name} cannot be held equal: it is the split, the label or free text.")
    return columns


def _query(question: Question, inputs: list[ProfiledColumn], fitted: list[Cell], chosen: Sql) -> Sql:
    """In a fixed order, since ties between an input's values are settled by which comes first."""
    keys = [f"_key{at}" for at in range(len(question.splits))]
    same = " AND ".join(f"{key} = ?" for key in keys)
    numbers = joined(" ", (Sql(f"WHEN {same} THEN {at}", cell.keys) for at, cell in enumerate(fitted)))
    rate, known = question.measures[0], " AND ".join(f"{key} IS NOT NULL" for key in keys)
    return sql(
        f"""SELECT CASE {{}} ELSE -1 END AS _group, _left, {{}} FROM ({{}})
        WHERE {known} AND {{}} IS NOT NULL AND {{}} AND {{}} ORDER BY client_id, _month""",
        numbers,
        joined(", ", (sql(f'{{}} AS "{at}"', _input_sql(column)) for at, column in enumerate(inputs))),
        keyed_rows(question, replace(question, all_columns=True).population.rows),
        column_sql(question.catalog[rate.column or ""]),
        filter_sql(rate.where, question.catalog),
        chosen,
    )


def _input_sql(column: ProfiledColumn) -> Sql:
    if column.kind == "date":
        return sql("epoch({})", column_sql(column))
    return sql("{}::VARCHAR", column_sql(column)) if column.kind == "category" else number_sql(column)

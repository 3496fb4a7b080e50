"""Churn rates of a question's groups with other columns held equal: the rows that the fit needs, and its result."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from churn_engine.analysis.association import adjusted_rates
from churn_engine.analysis.chance import ratio
from churn_engine.errors import UserError
from churn_engine.wording import counted
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import Sql, joined, sql
from tools.query.cells import Cell, keyed_rows
from tools.query.filters import column_sql, filter_sql, number_sql
from tools.query.known import gap_in
from tools.query.population import DRAW, before_closing
from tools.query.question import Question

SAMPLE = 20_000  # leavers, and as many others
LEAST_LEAVERS = 10
MOST_INPUTS_READ = 60


@dataclass(frozen=True)
class HeldEqual:
    rates: dict[tuple[Any, ...], float]
    gap: tuple[float, ...]  # between the first two groups, and its 95% interval
    titles: list[str]
    sampled: str  # words, if the fit did not see every row


def held_equal(question: Question, cells: list[Cell], fitted: list[Cell], named: tuple[str, ...]) -> HeldEqual | None:
    """The `fitted` groups get a rate, and the rest of the `cells` count as one. None where there is too little."""
    inputs, sizes = _inputs(question, named), _sizes(cells, fitted)
    if not inputs or sizes.sum(axis=0).min() < LEAST_LEAVERS:
        return None
    # A small group is read whole, and the large ones are sampled alike.
    shares = np.where(sizes.sum(axis=0) > SAMPLE, np.minimum(1, ratio(SAMPLE / len(sizes), sizes)), 1)
    frame = question.view.frame(*_query(question, inputs, fitted, shares))
    left, groups = (frame.pop(name).to_numpy(int) for name in ("_left", "_group"))
    drawn = np.bincount(2 * groups + left, minlength=sizes.size).reshape(sizes.shape)
    fit = adjusted_rates(left, groups, frame, ratio(sizes, drawn)[groups, left], insist=bool(named))
    months = fitted[0].figures[0].months
    if not fit.inputs or not {0, 1} <= set(fit.rates.index):
        return None
    return HeldEqual(
        {cell.keys: months * float(fit.rates[at]) for at, cell in enumerate(fitted) if at in fit.rates.index},
        tuple(months * value for value in fit.gap(0, 1)),
        [inputs[int(at)].title for at in fit.inputs],
        "" if shares.min() == 1 else f", on a sample of {counted(len(frame), 'row')}",
    )


def _sizes(cells: list[Cell], fitted: list[Cell]) -> np.ndarray:
    """The rows without and with a leaving, of each fitted group and then of any others together."""
    rest = [cell for cell in cells if cell not in fitted]
    groups = [[cell.figures[0] for cell in group] for group in (*([cell] for cell in fitted), rest) if group]
    return np.array([np.sum([(rate.basis - rate.hits, rate.hits) for rate in rates], axis=0) for rates in groups])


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
    if gap := gap_in(catalog, catalog.underlying(named), question.population.period, churn=True):
        raise UserError(f"{gap.words}, so it cannot be held equal{question.population.during}.")
    return columns


def _query(question: Question, inputs: list[ProfiledColumn], fitted: list[Cell], shares: np.ndarray) -> Sql:
    """In a fixed order, since ties between an input's values are settled by which comes first."""
    keys = [f"_key{at}" for at in range(len(question.splits))]
    same = " AND ".join(f"{key} = ?" for key in keys)
    numbers = joined(" ", (Sql(f"WHEN {same} THEN {at}", cell.keys) for at, cell in enumerate(fitted)))
    rate, known = question.measures[0], " AND ".join(f"{key} IS NOT NULL" for key in keys)
    choosing = question.catalog.underlying(question.names)  # these must pick the same rows as they did for the figures
    free = [column for column in inputs if column not in choosing]
    return sql(
        f"""SELECT CASE {{}} ELSE {len(fitted)} END AS _group, _left, {{}} FROM ({{}})
        WHERE {known} AND {{}} IS NOT NULL AND {{}} AND {DRAW} < {{}}[2 * _group + _left::INTEGER + 1]
        ORDER BY client_id, _month""",
        numbers,
        joined(", ", (sql(f'{{}} AS "{at}"', _input_sql(column)) for at, column in enumerate(inputs))),
        keyed_rows(question, before_closing(question.view, question.population, free).rows),
        column_sql(question.catalog[rate.column or ""]),
        filter_sql(rate.where, question.catalog),
        Sql("(?::DOUBLE[])", (shares.ravel().tolist(),)),
    )


def _input_sql(column: ProfiledColumn) -> Sql:
    if column.kind == "date":
        return sql("epoch({})", column_sql(column))
    return sql("{}::VARCHAR", column_sql(column)) if column.kind == "category" else number_sql(column)

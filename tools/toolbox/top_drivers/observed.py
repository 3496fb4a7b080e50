"""Who leaves most and least, going by one column: what a driver means in the data itself."""

from itertools import pairwise

import numpy as np
import pandas as pd

from churn_engine.wording import SMALL_GROUP, formatted
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import joined, sql
from tools.arguments import Condition, Filter
from tools.query.filters import clients_words, filter_sql, number_sql
from tools.view import View

BANDS = 5
FEW_VALUES = 8
MOST_VALUES = 30


def observed_pattern(view: View, where: Filter, column: ProfiledColumn, sample: pd.Series) -> str:
    """As in "inactive clients leave most (26.9%), active clients least (14.3%)". Nothing if no groups differ."""
    rates = _rates(view, where, _groups(column, sample.dropna()))
    if len(set(rates.values())) < 2:
        return ""
    most, least = (pick(rates, key=rates.__getitem__) for pick in (max, min))
    high, low = (clients_words(group, view.catalog).replace(view.catalog.scope, "") for group in (most, least))
    low = f"those {low.removeprefix('clients ')}" if low.startswith("clients ") else low
    return (
        f"{high} leave most ({formatted(rates[most], 'percent')}), {low} least ({formatted(rates[least], 'percent')})"
    )


def _groups(column: ProfiledColumn, sample: pd.Series) -> list[Filter]:
    def test(op: str, value: object) -> Condition:
        return Condition.model_validate({"column": column.name, "op": op, "values": [value]})

    if column.kind != "number":
        return [(test("=", value),) for value in column.values[:MOST_VALUES]]
    if sample.nunique() <= FEW_VALUES:
        return [(test("=", float(f"{value:.7g}")),) for value in sample.unique()]
    cuts = np.quantile(sample, np.arange(1, BANDS) / BANDS, method="nearest")
    edges = sorted({edge for cut in cuts if (edge := float(f"{cut:.2g}")) > sample.min()})
    if not edges:
        return [(test(op, float(f"{sample.min():.7g}")),) for op in ("<=", ">")]
    inner: list[Filter] = [
        (Condition(column=column.name, op="between", values=(low, high - 1 if column.whole_numbers else high)),)
        for low, high in pairwise(edges)
    ]
    return [(test("<", edges[0]),), *inner, (test(">=", edges[-1]),)]


def _rates(view: View, where: Filter, groups: list[Filter]) -> dict[Filter, float]:
    """Each group's churn rate among all the clients who pass `where`. Tiny groups are left out."""
    catalog = view.catalog
    if catalog.label is None or not groups:
        return {}
    left = number_sql(catalog.label)
    tests = [filter_sql(group, catalog) for group in groups]
    figures = joined(
        ", ", (sql("count({}) FILTER ({}), avg({}) FILTER ({})", left, test, left, test) for test in tests)
    )
    (row,) = view.rows(*sql("SELECT {} FROM clients WHERE {}", figures, filter_sql(where, catalog)))
    return {group: rate for group, size, rate in zip(groups, row[::2], row[1::2], strict=True) if size >= SMALL_GROUP}

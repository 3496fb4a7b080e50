"""Where to cut a number into bands, and what to call them."""

import math
from itertools import pairwise

from churn_engine.errors import UserError
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.access.sql import Sql, sql
from tools.arguments import Group
from tools.query.literal import rounded_cut, value_words
from tools.query.operands import number_sql

ROUND_BANDS = 8
MOST_BANDS = 1000
MOST_STEPS = 12
# A column is skewed where its range is this many times that of its middle half.
SKEW = 8
MONTH_STEPS = (3, 6, 12, 24, 36, 60, 120, 240)


def band_edges(group: Group, column: ProfiledColumn, catalog: Catalog, count: int = ROUND_BANDS) -> list[float]:
    """The start of each band but the first. Where the group does not list them, they come from the catalog's rows."""
    if group.bands:
        return sorted(set(group.bands))
    if group.quantiles:
        cuts = _quantiles(column, catalog, [step / group.quantiles for step in range(1, group.quantiles)])
        return sorted({math.ceil(cut) if column.whole_numbers else cut for cut in cuts})
    low, *middle, high = _quantiles(column, catalog, [0, 0.05, 0.25, 0.75, 0.99, 1])
    if isinstance(group.every, float):
        return _multiples(low, high, group.every)
    is_years_of_months = column.unit == "months" and middle[3] > MONTH_STEPS[4]
    if is_years_of_months or (middle[1] < middle[3] and high - low > SKEW * (middle[2] - middle[1])):
        return _skewed_edges(column, middle, count)
    return _round_edges(low, high, column.whole_numbers, count)


def _quantiles(column: ProfiledColumn, catalog: Catalog, fractions: list[float]) -> list[float]:
    query = sql("SELECT quantile_cont({}, {}) FROM {}", number_sql(column), Sql(str(fractions)), catalog.table)
    return catalog.fetch(query)[0] or [0.0] * len(fractions)


def even_edges(column: ProfiledColumn) -> tuple[float, ...]:
    """Round edges over the column's whole range, the same for any rows. None, where its range is not known."""
    if column.minimum is None or column.maximum is None:
        return ()
    return tuple(_round_edges(column.minimum, column.maximum, column.whole_numbers))


def _round_edges(low: float, high: float, whole: bool, count: int = ROUND_BANDS) -> list[float]:
    if low == high:
        return [low]
    rough = (high - low) / count
    power = 10.0 ** math.floor(math.log10(rough))
    return _multiples(low, high, max(next(size * power for size in (1, 2, 5, 10) if size * power >= rough), whole))


def _multiples(low: float, high: float, step: float) -> list[float]:
    if (high - low) / step > MOST_BANDS:
        raise UserError(f"That would be more than {MOST_BANDS:,} bands. Choose wider ones.")
    first = math.floor(low / step) + 1
    return [round(count * step, 12) for count in range(first, max(first, math.floor(high / step)) + 1)]


def _skewed_edges(column: ProfiledColumn, quantiles: list[float], count: int) -> list[float]:
    """Bands that widen as the values grow. Where there are many negative ones, even bands that leave the tails open."""
    low, lower, upper, high = quantiles
    if low < 0 or high <= 0:
        return _round_edges(low, high, column.whole_numbers, count)
    powers = range(math.floor(math.log10(high)) - MOST_STEPS // 3, math.floor(math.log10(high)) + 1)
    steps = (
        MONTH_STEPS if column.unit == "months" else [round(s * 10.0**power, 12) for power in powers for s in (1, 2, 5)]
    )
    start = 0 if column.unit == "months" else max(low, (upper - lower) / 100)
    edges = [float(step) for step in steps if start <= step <= high and not (column.whole_numbers and step % 1)]
    return edges[-MOST_STEPS:] or [high]


def band_labels(column: ProfiledColumn, edges: list[float], *, rounded: bool = False) -> list[str]:
    def text(edge: float) -> str:
        return value_words(column, rounded_cut(column, edge) if rounded else edge)

    def between(start: float, end: float) -> str:
        if not (column.whole_numbers and start % 1 == end % 1 == 0):
            return f"{text(start)} to under {text(end)}"
        return " to ".join(dict.fromkeys([text(start), text(end - 1)]))

    return [f"under {text(edges[0])}", *(between(*pair) for pair in pairwise(edges)), f"{text(edges[-1])} and over"]

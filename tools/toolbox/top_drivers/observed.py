"""Who leaves most and least, going by one column: what a driver means in the data itself."""

import numpy as np
import pandas as pd

from churn_engine.wording import SMALL_GROUP, formatted
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Filter, Group, Measure
from tools.query.cells import cell_conditions, measured_cells
from tools.query.filters import clients_words
from tools.query.question import Question
from tools.view import View

BANDS = 5
FEW_VALUES = 8


def observed_pattern(view: View, where: Filter, column: ProfiledColumn, sample: pd.Series) -> str:
    """As in "inactive clients leave most (26.9%), active clients least (14.3%)". Nothing if no groups differ."""
    rates = _rates(view, where, Group(column=column.name, bands=_edges(column, sample.dropna())))
    if len(set(rates.values())) < 2:
        return ""
    most, least = (pick(rates, key=rates.__getitem__) for pick in (max, min))
    high, low = (clients_words(group, view.catalog.unscoped) for group in (most, least))
    low = f"those {low.removeprefix('clients ')}" if low.startswith("clients ") else low
    return (
        f"{high} leave most ({formatted(rates[most], 'percent')}), {low} least ({formatted(rates[least], 'percent')})"
    )


def _rates(view: View, where: Filter, group: Group) -> dict[Filter, float]:
    """The churn rate of each group that is not tiny, under the conditions that pick it out."""
    if view.catalog.label is None:
        return {}
    question = Question(view, where, measures=(Measure(stat="mean", column=view.catalog.label.name),), groups=(group,))
    cells = (cell for cell in measured_cells(question) if cell.figures[0].basis >= SMALL_GROUP)
    return {cell_conditions(cell, question): cell.figures[0].value for cell in cells if None not in cell.keys}


def _edges(column: ProfiledColumn, sample: pd.Series) -> tuple[float, ...] | None:
    """Round edges between equal shares of the clients. Few values need none."""
    if column.kind != "number" or sample.nunique() <= FEW_VALUES:
        return None
    cuts = np.quantile(sample, np.arange(1, BANDS) / BANDS, method="nearest")
    edges = {edge for cut in cuts if (edge := float(f"{cut:.2g}")) > sample.min()}
    return tuple(edges) or (float(f"{sample[sample > sample.min()].min():.7g}"),)

"""The sums that a change is worked out from: for two periods, and for the same two a year before."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from churn_engine.analysis.movement import PRODUCTS, SUMS, Figure
from churn_engine.analysis.rows import Rows, month_number
from churn_engine.analysis.rules import Rule, rule_number_sql
from churn_engine.errors import UserError

FIGURES = {"units": "1", **{name: name for name in SUMS}, **PRODUCTS}


class Cells(NamedTuple):
    """`FIGURES` under each rule's number, then under -1 for the rest."""

    now: pd.DataFrame
    year_before: pd.DataFrame | None


class TwoPeriods:
    """`rows` have a client, a month's date, a value `y` and the attributes."""

    def __init__(self, rows: Rows, figure: Figure, attributes: list[str]) -> None:
        self.figure, self.attributes, self._rows = figure, attributes, rows
        self.units = figure.units(rows, attributes)
        self.months = self._by_month([])
        before, after = ((first - 12, last - 12) for first, last in (figure.before, figure.after))
        same_season = all((early - late) % 12 == 0 for early, late in zip(before, after, strict=True))
        is_on_record = self.months["month"].min() <= min(*before, *after)
        self._earlier = replace(figure, before=before, after=after) if is_on_record and not same_season else None
        self.whole = self._cells([], self.months)
        self._known: dict[tuple[Rule, ...], Cells] = {(): self.whole}
        self.overall = self.whole.now.loc[-1]
        if not (self.overall["n0"] and self.overall["n1"]):
            raise UserError("One of the two periods has no such clients. Widen the conditions or choose other periods.")

    def with_longer_past(self) -> "TwoPeriods | None":
        """The same later period, against the earlier one stretched back to a year, if there are such months."""
        (first, last), after = self.figure.before, self.figure.after
        start = max(last - 11, int(self.months["month"].min()))
        if start >= first or after < (first, last):
            return None
        return TwoPeriods(self._rows, replace(self.figure, before=(start, last)), self.attributes)

    def cells(self, rules: list[Rule]) -> Cells:
        if (key := tuple(rules)) not in self._known:
            self._known[key] = self._cells(rules, self._by_month(rules) if self.figure.once else None)
        return self._known[key]

    def _by_month(self, rules: list[Rule]) -> pd.DataFrame:
        number, parameters = rule_number_sql(rules)
        figures = "count(*) AS n, sum(y) AS y, sum(y * y) AS yy, count_if(y != 0) AS events"
        days = self._rows.then(f"SELECT {number} AS rule, month AS day, {figures} GROUP BY 1, 2", parameters)
        totals = "sum(COLUMNS(* EXCLUDE (rule, day)))::DOUBLE"
        return days.get(f"SELECT rule, {month_number('day')} AS month, {totals} GROUP BY 1, 2 ORDER BY 1, 2")

    def _cells(self, rules: list[Rule], months: pd.DataFrame | None) -> Cells:
        """Independent rows add up from their months, so one reading serves both years."""

        def of(figure: Figure) -> pd.DataFrame:
            found = _added(months, figure) if figure.once and months is not None else self._paired(rules, figure)
            return found.reindex([*range(len(rules)), -1], columns=list(FIGURES)).fillna(0).astype(float)

        return Cells(of(self.figure), None if self._earlier is None else of(self._earlier))

    def _paired(self, rules: list[Rule], figure: Figure) -> pd.DataFrame:
        number, parameters = rule_number_sql(rules)
        sums = ", ".join(f"sum({sql})::DOUBLE AS {name}" for name, sql in FIGURES.items())
        units = figure.units(self._rows, self.attributes)
        return units.get(f"SELECT {number} AS rule, {sums} GROUP BY 1", parameters).set_index("rule")

    @property
    def events(self) -> int:
        """The rows of the two periods whose value is not zero."""
        months = self.months["month"]
        return int(
            self.months["events"][months.between(*self.figure.before) | months.between(*self.figure.after)].sum()
        )


def _added(months: pd.DataFrame, figure: Figure) -> pd.DataFrame:
    columns: dict[str, pd.Series] = {}
    for side, period in enumerate((figure.before, figure.after)):
        sums, n, y = months[months["month"].between(*period)].groupby("rule").sum(), f"n{side}", f"y{side}"
        columns |= {n: sums["n"], n + n: sums["n"], y: sums["y"], n + y: sums["y"], y + y: sums["yy"]}
    found = pd.DataFrame(columns).fillna(0)
    return found.assign(units=found["n0"] + found["n1"])

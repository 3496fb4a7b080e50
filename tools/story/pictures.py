"""Which of a chapter's tables is drawn."""

import datetime
from collections.abc import Sequence

from tools.evidence import Chart, Finding

LATEST, EARLIER = "Latest 12 months", "A year earlier"


def first_chart(evidence: Sequence[Finding]) -> Finding:
    """The first table with a chart, else the first with rows."""
    return max(evidence, key=lambda item: (bool(item.rows and item.chart), bool(item.rows)))


def against_last_year(evidence: Sequence[Finding]) -> Finding:
    """The last table, of a rate by month, with each of the year before's months drawn under its successor."""
    monthly = evidence[-1]
    if monthly.chart is None or monthly.stable_keys[0] != "month":
        return first_chart(evidence)
    months = [datetime.date.fromisoformat(row[0]) for row in monthly.rows]
    ages = [12 * (months[-1].year - month.year) + months[-1].month - month.month for month in months]
    if not 12 <= ages[0] < 24:
        return monthly
    rows = [
        [str(month.replace(year=month.year + age // 12)), EARLIER if age >= 12 else LATEST, *row[:2]]
        for month, age, row in zip(months, ages, monthly.rows, strict=True)
    ]
    return monthly.model_copy(
        update={
            "columns": ["month drawn", "year", *monthly.columns[:2]],
            "column_keys": ["drawn", "year", *monthly.stable_keys[:2]],
            "formats": ["text", "text", *monthly.formats[:2]],
            "rows": sorted(rows, key=lambda row: row[1] == EARLIER),
            "row_filters": [],
            "chart": Chart(kind="line", x="drawn", y=[monthly.stable_keys[1]], series="year"),
        }
    )

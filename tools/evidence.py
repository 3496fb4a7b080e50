"""What a tool returns."""

import datetime
import math
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import field_validator

from churn_engine.schema import Strict
from churn_engine.wording import ReportTable

MOST_NEXT_QUESTIONS = 3


class Chart(Strict):
    """How to draw a table. Columns are named by key or by heading.

    A histogram has a row for each band, in order. A box's `y` are its low end, three quartiles and high end.
    A heat map has `x` across, `series` down and its one `y` as the colour.
    """

    kind: Literal["bar", "line", "histogram", "box", "scatter", "heatmap"]
    x: str
    y: list[str]
    series: str | None = None
    intervals: dict[str, tuple[str, str]] = {}  # a column of `y` -> the columns with its low and high end
    reference: tuple[str, float] | None = None  # a level to compare with, and its name: ("All clients", 0.2)
    steps: bool = False  # a line that keeps its level until the next point, as a survival curve does


class Finding(ReportTable):
    """One table of a tool's result. All its text is plain: whoever shows it escapes it.

    Rows hold raw values: unrounded, rates as fractions, categories as the data spells them.
    """

    summary: str = ""  # the sentences that lead the answer
    understood: str = ""  # the question as the tool took it
    total_rows: int | None = None  # set where `rows` are only the first of them
    chart: Chart | None = None
    detail: bool = False  # for the folded evidence, not for the body of the answer
    next_questions: list[str] = []  # two or three whole questions that follow from it, in the table's own words
    row_filters: list[list[dict[str, Any]]] = []  # for each row of groups, the conditions that pick it out, if any do

    @property
    def row_count(self) -> int:
        return len(self.rows) if self.total_rows is None else self.total_rows

    @field_validator("rows", mode="before")
    @classmethod
    def _plain_rows(cls, rows: Sequence[Sequence[Any]]) -> list[list[Any]]:
        return [[plain(value) for value in row] for row in rows]


class ToolCall(Strict):
    tool: str
    arguments: dict[str, Any]


class Evidence(Finding, ToolCall):
    """A finding with the call and the run that gave it. The same call with the same rows has the same id."""

    evidence_id: str
    run: str

    @property
    def call(self) -> ToolCall:
        return ToolCall(tool=self.tool, arguments=self.arguments)


def next_questions(findings: Sequence[Finding]) -> list[str]:
    """What an answer with these findings offers to ask next."""
    return list(dict.fromkeys(text for item in findings for text in item.next_questions))[:MOST_NEXT_QUESTIONS]


def plain(value: Any) -> Any:
    """A NumPy, pandas or DuckDB value as JSON holds it."""
    if hasattr(value, "item"):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, bool | int | str):
        return value
    if str(value) in ("<NA>", "NaT"):
        return None
    return value.isoformat().removesuffix("T00:00:00") if isinstance(value, datetime.date) else value

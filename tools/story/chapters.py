"""A topic is a few tool calls, and a chapter is what they found, with the table that is drawn."""

import datetime
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from churn_engine.errors import UserError
from churn_engine.wording import BULLET
from tools.arguments import Arguments
from tools.evidence import Chart, Finding
from tools.story.remembered import remembered
from tools.view import View

LATEST, EARLIER = "Latest 12 months", "A year earlier"
SENTENCE_END = re.compile(r"(?<=\.)\s+(?=[^a-z])")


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


@dataclass(frozen=True)
class Topic:
    """`clients` and `money` are the keys of the columns whose first row says how much it matters."""

    title: str
    calls: tuple[Arguments, ...]
    clients: str = ""
    money: str = ""
    of_leavers: bool = False  # whether its figures count leavers, not current clients
    title_sentences: int = 1  # of its summary, that make a slide's title
    next_question: str = ""  # where its tools offer none
    draw: Callable[[Sequence[Finding]], Finding] = first_chart


@dataclass(frozen=True)
class Chapter:
    topic: Topic
    evidence: Sequence[Finding]
    problem: str = ""  # why there is no evidence

    @property
    def summary(self) -> str:
        return next((item.summary for item in self.evidence if item.summary), "")

    @property
    def sentences(self) -> list[str]:
        """The summary without its lists, or the words that announce them."""
        lines = [line for line in self.summary.splitlines() if not line.startswith(BULLET)]
        parts = [part for line in lines for part in SENTENCE_END.split(line)]
        return [part for part in parts if not part.endswith(":")] or parts

    @property
    def picture(self) -> Finding:
        return self.topic.draw(self.evidence)

    @property
    def next_question(self) -> str:
        offered = (question for item in self.evidence for question in item.next_questions)
        return next(offered, self.topic.next_question)

    def column(self, key: str) -> list[Any]:
        """Its values, in the first table that has it."""
        tables = (item for item in self.evidence if key in item.stable_keys)
        return next(([row[item.stable_keys.index(key)] for row in item.rows] for item in tables), [])


def chapter(view: View, topic: Topic) -> Chapter:
    """A call that this data cannot answer is left out, and its reason is kept if none can be answered."""
    evidence: list[Finding] = []
    problems = []
    for arguments in topic.calls:
        try:
            evidence += remembered(view, arguments)
        except UserError as error:
            problems.append(str(error))
    return Chapter(topic, evidence, "" if evidence else " ".join(problems[-1:]))

"""A topic is a few tool calls, and a chapter is what they found."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from churn_engine.errors import UserError
from churn_engine.wording import BULLET
from tools.arguments import Arguments
from tools.evidence import Finding
from tools.story.pictures import first_chart
from tools.story.remembered import remembered
from tools.view import View

SENTENCE_END = re.compile(r"(?<=\.)\s+(?=[^a-z])")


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

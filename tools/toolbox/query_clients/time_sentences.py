"""The sentences that lead figures over time."""

import math
from collections import defaultdict
from typing import Any

from churn_engine.analysis.association import chance_of_gaps
from churn_engine.wording import formatted, sentences
from tools.query.cells import Cell
from tools.query.measures import is_churn_rate
from tools.query.question import Question
from tools.query.time_words import change_words, extremes
from tools.toolbox.query_clients.group_sentences import GroupWords
from tools.toolbox.query_clients.remarks import chance_words
from tools.toolbox.query_clients.table import annualised


def time_summary(question: Question, cells: list[Cell]) -> str:
    course = _Course(question, cells)
    if not course.lines:
        return f"No {course.split.heading} has a figure for this group."
    if len(course.lines) > 1:
        return _of_several(course)
    (line,) = course.lines
    series, whose = course.series(line), f" for {course.name(line)}" if len(question.splits) > 1 else ""
    lead = f"The {course.subject}{whose} {change_words(series[-2:], course.words.form)}."
    (start, first), marks = series[0], extremes(series, course.words.form, said=[series[0], *series[-2:]])
    earlier = marks and f"It started at {formatted(first, course.words.form)} {start}, and was {marks}."
    return sentences(lead, _last_step(course, line), earlier)


class _Course:
    """Each group's cells in order of time. Churn rates of periods that differ in length are annualised."""

    def __init__(self, question: Question, cells: list[Cell]) -> None:
        self.words, self.question, self.at = GroupWords(question), question, question.time_at or 0
        self.split, months = question.splits[self.at], question.timeline.months if question.timeline else {}
        self.is_churn = is_churn_rate(question.measures[0], question.catalog)
        self.is_annual = self.is_churn and len({len(period) for period in months.values()}) > 1
        self.subject = ("annualised " if self.is_annual else "") + self.words.subject
        lines = defaultdict(list)
        for cell in sorted(self.words.valued(cells), key=lambda cell: months[cell.keys[self.at]]):
            lines[cell.keys[: self.at] + cell.keys[self.at + 1 :]].append(cell)
        self.lines = list(lines.values())

    def name(self, line: list[Cell]) -> str:
        return self.words.name(line[0], dated=False)

    def value(self, cell: Cell) -> Any:
        value = annualised(cell.figures[0], self.question) if self.is_annual else cell.figures[0].value
        return value if isinstance(value, int | float) else f"{value:%Y-%m-%d}"

    def time(self, cell: Cell) -> str:
        return self.split.words(self.split.label(cell.keys[self.at]))

    def series(self, line: list[Cell]) -> list[tuple[str, Any]]:
        link = "on" if self.split.heading == "day" else "in"
        return [(f"{link} {self.time(cell)}", self.value(cell)) for cell in line]


def _last_step(course: _Course, line: list[Cell]) -> str:
    if not course.is_churn:
        return ""
    if len(line) == 1:
        yearly = annualised(line[0].figures[0], course.question)
        return "" if math.isclose(yearly, course.value(line[0])) else f"That is {formatted(yearly, 'percent')} a year."
    periods = course.question.timeline.months if course.question.timeline else {}
    earlier, later = (set(periods[cell.keys[course.at]]) for cell in line[-2:])
    if earlier & later:
        return ""
    figures = [cell.figures[0] for cell in line[-2:]]
    chance = chance_of_gaps([figure.hits for figure in figures], [figure.basis for figure in figures])
    return f"That change {chance_words(chance)}."


def _of_several(course: _Course) -> str:
    """Names the groups that moved most and least, of those that are there throughout and not tiny."""
    longest = max(map(len, course.lines))
    full = [line for line in course.lines if len(line) == longest]
    full = [line for line in full if not any(map(course.words.is_tiny, (line[0], line[-1])))] or full
    if longest == 1 or course.words.form == "text" or len(full) == 1:
        changes = (
            f"for {course.name(line)} it {change_words(course.series(line), course.words.form)}" for line in full[:8]
        )
        return f"The {course.subject}: {'; '.join(changes)}."

    def change(line: list[Cell]) -> float:
        return float(course.value(line[-1]) - course.value(line[0]))

    def move(line: list[Cell], verb: str) -> str:
        first, last = (formatted(course.value(cell), course.words.form) for cell in (line[0], line[-1]))
        return f"{verb if change(line) else 'did not move'} for {course.name(line)} (from {first} to {last})"

    up, down = max(full, key=change), min(reversed(full), key=change)
    moves = [
        move(up, "rose most" if change(up) > 0 else "fell least"),
        move(down, "fell most" if change(down) < 0 else "rose least"),
    ]
    first, second = moves if change(up) >= -change(down) else reversed(moves)
    return f"From {course.time(up[0])} to {course.time(up[-1])}, the {course.subject} {first} and {second}."

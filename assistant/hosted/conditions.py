"""The conditions that a model applied and the user never named, whether it invented them or had to pick one."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from assistant.hosted.directory import key_words
from assistant.hosted.numerals import numerals_in
from assistant.planner.linking import link
from assistant.planner.mentions import Mention
from churn_engine.errors import UserError
from churn_engine.schema import Scalar
from churn_engine.wording import listed
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Condition
from tools.evidence import ToolCall
from tools.query.filters import filter_words
from tools.view import View

# Questions speak of these columns without their names.
ROLE_WORDS = {
    "label": re.compile(
        r"churn|leav|left|los[est]|stay|still|current|remain|exit|walk|quit|cancel|clos", re.IGNORECASE
    ),
    "score": re.compile(r"risk|score|likel|predict", re.IGNORECASE),
}
# A trend's `period` is its step.
WHOLE_HISTORY = (None, "all", "day", "month", "quarter", "year")


def unasked_note(calls: Sequence[ToolCall], questions: Sequence[str], view: View) -> str:
    conditions = [condition for call in calls for condition in _conditions(call.arguments)]
    periods = [period for call in calls if (period := call.arguments.get("period")) not in WHOLE_HISTORY]
    if not conditions and not periods:
        return ""
    asked, unasked = " ".join(questions), []
    mentions = [mention for question in questions for mention in link(question, view).mentions]
    for condition in conditions:
        with suppress(UserError):  # a column of the transactions, which the catalog lacks
            if not _is_named(condition, view.catalog[condition.column], asked, mentions):
                unasked.append(filter_words((condition,), view.catalog))
    if not _names_a_period(mentions):
        unasked += [f"the period is {period}" for period in periods]
    return f"Chosen by the model, and not in your question: {listed(dict.fromkeys(unasked))}." if unasked else ""


def _names_a_period(mentions: list[Mention]) -> bool:
    return any(mention.kind == "P" for mention in mentions)


def _conditions(given: Any) -> Iterator[Condition]:
    if isinstance(given, dict) and "op" in given:
        with suppress(ValidationError):
            yield Condition.model_validate(given)
    if isinstance(given, dict | list):
        for part in given.values() if isinstance(given, dict) else given:
            yield from _conditions(part)


def _is_named(condition: Condition, column: ProfiledColumn, asked: str, mentions: list[Mention]) -> bool:
    senses = [sense for mention in mentions for sense in mention.senses if sense.column == column.name]
    has_column = bool(senses or (column.role in ROLE_WORDS and ROLE_WORDS[column.role].search(asked)))

    def has_value(value: Scalar) -> bool:
        if column.kind in ("category", "text"):
            meant = {str(spelling).casefold() for sense in senses for spelling in sense.values}
            return str(value).casefold() in meant or set(key_words(str(value))) <= set(key_words(asked))
        if column.kind == "date":
            return has_column or _names_a_period(mentions)
        if column.kind == "flag" or isinstance(value, str) or value == 0:
            return has_column or str(value) in key_words(asked)
        numbers = [mention.number for mention in mentions if mention.kind == "NUMBER"]
        numbers += [numeral.value for numeral in numerals_in(asked, str)]  # also those in a period: "past six months"
        is_single = value == 1 and "single" in key_words(asked)
        return is_single or any(math.isclose(value * scale, number) for number in numbers for scale in (1, 100))

    return all(map(has_value, condition.values)) if condition.values else has_column

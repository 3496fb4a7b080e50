"""The embedded planner: from a question to tool calls, a question back, or a refusal."""

import re
from collections.abc import Sequence
from contextlib import suppress

from pydantic import ValidationError

from assistant.plan import Clarify, Decline, Plan
from assistant.planner.clauses.people import with_clients
from assistant.planner.clauses.remarks import with_corrections, without_asides
from assistant.planner.context import Context
from assistant.planner.examples import example_questions
from assistant.planner.intents import QUERY, Intent
from assistant.planner.language.tagging import Question, tag_question
from assistant.planner.language.tags import Tags, Unclear, first, of_kind
from assistant.planner.language.terms import is_score, likeliest
from assistant.planner.language.tokens import tokenise
from assistant.planner.language.words import word_file
from assistant.planner.parts import combined, parts_of
from assistant.planner.routing import cued_intent, part_plan
from assistant.planner.taught import known_words
from churn_engine.errors import UserError
from tools.arguments import Arguments
from tools.turns import Turn
from tools.view import View

__all__ = ["example_questions", "plan"]

MAX_TOKENS = 150
# Brackets are not read, so "(A and B) or C" would become "A and (B or C)".
BRACKETED_SIDE = re.compile(r"\([^()]* and [^()]*\) or (?!\()|(?<!\)) or \([^()]* and ", re.IGNORECASE)
# A message with none of these kinds is not about the data, unless it has one of the `EDITS` to the last answer.
CONTENT = (
    *("term", "stat", "rate", "rank", "spread", "test", "decade", "likely", "predicted", "stay", "outflow", "mistake"),
    *("client", "clients", "person", "all"),
)
EDITS = (
    *("not", "versus", "except", "only", "drop", "again", "refer", "rest", "leavers"),
    *("number", "ordinal", "term", "degree", "by", "list", "sort"),
)


def plan(question: str, view: View, earlier: Sequence[Turn]) -> Plan | Clarify | Decline:
    """`earlier` is the conversation's logged turns, oldest first."""
    if len(tokenise(question)) > MAX_TOKENS:
        return Clarify(word_file("replies")["too_long"])
    if BRACKETED_SIDE.search(question):
        return Clarify(word_file("replies")["brackets"])
    context = Context.of(view, earlier)
    tagged = tag_question(question, view, context.lexicon, known_words())
    try:
        return _plan_with_retry(tagged, context)
    except Unclear as unclear:
        choices = [tagged.with_words(unclear.tag, choice) for choice in unclear.choices] if unclear.tag else []
        return Clarify(str(unclear), tuple(choices or example_questions(view)[:3]))
    except ValidationError:
        return Clarify(word_file("replies")["too_much"])
    except UserError as error:
        return Decline(str(error))


def _plan_with_retry(question: Question, context: Context) -> Plan | Clarify | Decline:
    """A remark is set aside only if the question cannot be read with it."""
    tags = with_corrections(with_clients(question.tags, context))
    try:
        return _plan(question, tags, context)
    except Unclear:
        shorter, notes = without_asides(tags)
        with suppress(Unclear):
            if notes and isinstance(made := _plan(question, shorter, context), Plan):
                return Plan(made.calls, (*made.assumptions, *notes))
        raise


def _plan(question: Question, tags: Tags, context: Context) -> Plan | Clarify | Decline:
    intent = cued_intent(question, tags, context, tags)
    if reply := _set_reply(tags, intent, context):
        kind = Decline if reply in ("act", "off_topic") else Clarify
        return kind(word_file("replies")[reply], tuple(example_questions(context.view)))
    parts = parts_of(tags, intent, lambda part: cued_intent(question, part, context, tags))
    calls: list[Arguments] = []
    assumptions = [*question.corrections]
    for part in parts:
        made = part_plan(question, part, cued_intent(question, part, context, part) if parts[1:] else intent, context)
        calls += made.calls
        assumptions += made.assumptions
        for call in made.calls:
            context = context.after(call)
    return Plan(combined(calls, context), tuple(dict.fromkeys(assumptions)))


def _set_reply(tags: Tags, intent: Intent, context: Context) -> str | None:
    """The name of the reply to a message that needs no tool."""
    if intent.name != QUERY:
        return intent.name if intent.name in ("act", "help") else None
    about_data = any(not tag.weak or likeliest(tag, is_score) for tag in of_kind(tags, *CONTENT))
    if about_data or (first(tags, "compare") and first(tags, "number")) or (context.last and first(tags, *EDITS)):
        return None
    for trait in ("model", "thanks", "greeting"):
        if any(tag.says(trait) for tag in tags) and (trait == "model" or len(of_kind(tags, "unknown", "absent")) < 2):
            return trait
    return None if any(tag.says("overview") for tag in tags) and not first(tags, "unknown", "absent") else "off_topic"

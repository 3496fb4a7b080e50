"""The embedded planner: from a question to tool calls, a question back, or a refusal."""

from collections.abc import Sequence

from pydantic import ValidationError

from assistant.plan import Clarify, Decline, Plan
from assistant.planner.calls import ONE_CLIENT, Asked, tool_plan
from assistant.planner.context import Context
from assistant.planner.examples import example_questions
from assistant.planner.intents import QUERY, Intent, Symbols, cue_words, intent_of
from assistant.planner.parts import combined, parts_of
from assistant.planner.people import points_at_someone, with_clients
from assistant.planner.query import query_plan
from assistant.planner.reading import clauses_of, prepared
from assistant.planner.tagging import Question, tag_question
from assistant.planner.tags import Tags, Unclear, can_be, first, is_number, is_value, likeliest, of_kind
from assistant.planner.words import word_file
from churn_engine.errors import UserError
from tools.turns import Turn
from tools.view import View

__all__ = ["example_questions", "plan"]

MAX_WORDS = 150
CONTENT = ("term", "stat", "rate", "rank", "client", "likely", "predicted", "stay", "outflow", "mine", "test", "decade")
OWN_QUESTION = ("stat", "rate", "rank", "list", "howmuch", "spread", "sort", "fresh")


def plan(question: str, view: View, earlier: Sequence[Turn]) -> Plan | Clarify | Decline:
    """`earlier` is the conversation's logged turns, oldest first."""
    if len(question.split()) > MAX_WORDS or len(question) > 12 * MAX_WORDS:
        return Clarify(word_file("replies")["too_long"])
    context = Context.of(view, earlier)
    tagged = tag_question(question, view, context.lexicon, cue_words())
    if len(tagged.tokens) > 2 * MAX_WORDS:
        return Clarify(word_file("replies")["too_long"])
    try:
        return _plan(tagged, context)
    except Unclear as unclear:
        tag = unclear.tag
        choices = [" ".join(tagged.with_words(tag, choice).split()) for choice in unclear.choices] if tag else []
        return Clarify(str(unclear), tuple(choices or example_questions(view)[:3]))
    except ValidationError:
        return Clarify(word_file("replies")["too_much"])
    except UserError as error:
        return Decline(str(error))


def _plan(question: Question, context: Context) -> Plan | Clarify | Decline:
    tags = with_clients(question.tags, context)
    intent = _intent(question, tags, context)
    if reply := _reply(question, tags, intent, context):
        suggestions = tuple(example_questions(context.view))
        return (Decline if reply in ("act", "off_topic") else Clarify)(word_file("replies")[reply], suggestions)
    plans = []
    parts = parts_of(tags, intent, lambda part: _intent(question, part, context, whole=tags))
    for part in parts:
        plans.append(
            _part_plan(question, part, intent if len(parts) == 1 else _intent(question, part, context), context)
        )
        for call in plans[-1].calls:
            context = context.after(call)
    assumptions = [*question.corrections, *(note for made in plans for note in made.assumptions)]
    return Plan(combined([call for made in plans for call in made.calls], context), tuple(dict.fromkeys(assumptions)))


def _intent(question: Question, tags: Tags, context: Context, whole: Tags | None = None) -> Intent:
    facts = {
        "SOMEONE": points_at_someone(whole or tags, context),
        "EARLIER": context.last is not None,
        "SETTING": _has_setting(tags),
    }
    return intent_of(Symbols(question, tags, [name for name, holds in facts.items() if holds]))


def _has_setting(tags: Tags) -> bool:
    """Whether the question gives an input a value, as a what-if must."""
    inputs = [
        tag
        for tag in tags
        if likeliest(
            tag,
            lambda sense: (
                sense.column.role not in ("score", "label") or sense.column.name in ("literacy_score", "voice_emotion")
            ),
        )
    ]
    valued = any(likeliest(tag, is_value) or not can_be(tag, is_number) and not tag.weak for tag in inputs)
    aged = any(tag.senses for tag in of_kind(tags, "more", "unit")) and bool(first(tags, "number"))
    return (
        valued
        or aged
        or bool(
            inputs
            and (
                first(tags, "number", "amount", "ordinal", "not", "sign")
                or any(tag.value[0].isdigit() or tag.text == "another" for tag in of_kind(tags, "change"))
            )
        )
    )


def _reply(question: Question, tags: Tags, intent: Intent, context: Context) -> str | None:
    """The name of the set reply, for a question that needs no tool."""
    if intent.name in ("act", "help"):
        return intent.name
    content = [tag for tag in of_kind(tags, *CONTENT) if not tag.weak]
    follows = context.last is not None and first(
        tags,
        "number",
        "again",
        "refer",
        "drop",
        "all",
        "rest",
        "ordinal",
        "by",
        "only",
        "term",
        "leavers",
        "degree",
        "list",
        "person",
        "sort",
    )
    if intent.name != QUERY or content or follows or first(tags, "clients", "person", "all"):
        return None
    if first(tags, "unknown", "absent") and len(question.tokens) > 3:
        return "off_topic"
    return (
        "thanks" if any(token.word in ("thanks", "thank", "cheers", "bye") for token in question.tokens) else "greeting"
    )


def _part_plan(question: Question, tags: Tags, intent: Intent, context: Context) -> Plan:
    someone = points_at_someone(tags, context)
    last = context.last
    repeats = (
        last is not None
        and last.tool() != QUERY
        and not first(tags, *OWN_QUESTION)
        or (
            last is not None
            and last.tool() == "top_drivers"
            and not first(tags, "stat", "rate", "clients", "term", "likely")
        )
    )
    earlier = {}
    if intent.name == QUERY and last is not None and repeats and _is_variation(tags, context, someone=someone):
        intent, earlier = Intent(last.tool()), last.model_dump(exclude_defaults=True)
    elif (
        intent.name == QUERY
        and someone
        and (
            first(tags, "client", "person", "ordinal")
            or not first(tags, "number", "compare", "decade")
            and not any(likeliest(tag, is_value) and tag.senses[0].column.role != "label" for tag in tags)
        )
    ):
        intent = Intent("client_profile")
    elif last is not None and intent.name == last.tool() and (first(tags, "again") or tags[0].kind == "and"):
        earlier = last.model_dump(include={"where", "model"}, exclude_defaults=True)
    if intent.name == QUERY:
        return query_plan(clauses_of(prepared(tags, intent, context), context), context)
    text = question.text[question.tokens[tags[0].start].start : question.tokens[tags[-1].end - 1].end]
    return tool_plan(Asked(text, tags, intent, context, someone, earlier, []))


def _is_variation(tags: Tags, context: Context, *, someone: bool) -> bool:
    """Whether a question with no cue asks the last tool again, for another client, group or value."""
    assert context.last is not None
    tool = context.last.tool()
    opens = (
        first(tags, "again", "only", "drop", "except")
        or tags[0].kind == "and"
        or not first(tags, "which", "who", "verb", "clients")
    )
    if tool == "what_if":
        return bool(opens or first(tags, "if")) and (bool(first(tags, "number", "client")) or _has_setting(tags))
    if tool in ONE_CLIENT or tool == "draft_review_note":
        return someone and bool(first(tags, "client", "ordinal")) and not first(tags, "term", "likely") and bool(opens)
    return (
        bool(opens)
        and not first(tags, "client")
        and tool not in ("search_documents", "audit_lookup", "segment_weights")
    )

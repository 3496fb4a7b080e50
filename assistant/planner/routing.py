"""Sends one question to the builder of its tool's arguments."""

from collections.abc import Callable

from assistant.plan import Plan
from assistant.planner.calls import book, client, what_if
from assistant.planner.calls.asked import Asked, Fields
from assistant.planner.calls.by_name import client_arguments, named_arguments
from assistant.planner.clauses.changes import has_setting
from assistant.planner.clauses.conditions import where_of
from assistant.planner.clauses.logic import columns_of
from assistant.planner.clauses.people import points_at_someone
from assistant.planner.clauses.reading import clauses_of, prepared
from assistant.planner.clauses.remarks import is_statement, without_small_talk
from assistant.planner.context import Context
from assistant.planner.intents import QUERY, Intent, Symbols, intent_of, with_options
from assistant.planner.language.tagging import Question
from assistant.planner.language.tags import Tags, Unclear, cut_after, first, of_kind
from assistant.planner.language.terms import is_label, is_own, is_value, likeliest
from assistant.planner.language.words import word_file
from assistant.planner.queries.query import query_plan
from assistant.planner.taught import is_taught, needs_client, takes, taught_intent
from tools.registry import parse_arguments

# A tool for the whole book would ignore a client whom the question names.
FOR_A_CLIENT = {
    "top_drivers": "explain_score",
    "fairness_report": "explain_score",
    "portfolio_trend": "client_history",
    "segment_weights": "triad_score",
    "model_performance": "client_profile",
    "priority_list": "client_profile",
    "describe_data": "client_profile",
}
NO_VARIATIONS = (QUERY, "search_documents", "audit_lookup", "segment_weights")
OWN_QUESTION = ("stat", "rate", "howmuch", "spread", "sort", "fresh")
BUILDERS: dict[str, Callable[[Asked], Fields]] = {
    "client_profile": client.client_profile,
    "client_history": client.client_history,
    "explain_score": client.explain_score,
    "what_if": what_if.what_if,
    "top_drivers": book.top_drivers,
    "model_performance": book.model_performance,
    "fairness_report": book.report_columns,
    "drift_report": book.report_columns,
    "describe_data": book.report_columns,
    "segment_weights": book.report_columns,
    "priority_list": book.priority_list,
    "portfolio_trend": book.portfolio_trend,
    "audit_lookup": book.audit_lookup,
    "search_documents": lambda asked: {"query": asked.text},
}


def cued_intent(question: Question, tags: Tags, context: Context, whole: Tags) -> Intent:
    """`tags` may be a part of the `whole` message, in which the client is named."""
    someone = points_at_someone(whole, context)
    facts = {
        "SOMEONE": someone,
        "EARLIER": context.last is not None,
        "HISTORY": context.view.manifest.has_history,
        "SETTING": has_setting(tags),
    }

    def ruled(part: Tags) -> Intent:
        return intent_of(Symbols(question, part, [name for name, holds in facts.items() if holds]))

    intent = ruled(tags)
    if taught := taught_intent(tags, context, someone=someone, claimed=intent.name not in (QUERY, "client_profile")):
        return taught
    # Small talk around a plain request for a figure holds no cues: "In training today I wondered, what share...".
    asking = without_small_talk(tags)
    counts = any(tag.value == "count" for tag in asking) and first(asking, "clients")
    plain = counts or (first(asking, "stat", "rate") and any(likeliest(tag, is_own) for tag in asking))
    if plain and not _speaks_of_model(tags) and (intent if asking == tags else ruled(asking)).name == QUERY:
        return Intent(QUERY)
    # A statement that sets the scene yields to the question after it.
    questions = _without_statements(tags)
    later = ruled(questions) if questions != tags and intent.name not in ("what_if", "act") else intent
    return intent if later.name in (intent.name, QUERY, "client_profile") else later


def part_plan(question: Question, tags: Tags, intent: Intent, context: Context) -> Plan:
    someone = points_at_someone(tags if intent.name != QUERY else without_small_talk(tags), context)
    last, earlier = context.last, Fields()
    uncued = intent.name == QUERY or (intent.name == "client_profile" and first(tags, "again"))
    if last and uncued and _is_variation(tags, last.tool(), someone=someone):
        intent, earlier = Intent(last.tool()), last.model_dump(exclude_defaults=True)
        if takes(intent.name, "model"):
            intent = with_options(intent, Symbols(question, tags, ()))  # "and the outflow model?"
    elif last and intent.name == last.tool() != QUERY and (first(tags, "again") or tags[0].kind == "and"):
        earlier = last.model_dump(include={"where", "model"}, exclude_defaults=True)
    elif intent.name == QUERY and someone and _is_about_one(tags):
        intent = Intent("client_profile")
    if first(tags, "client") and intent.name in FOR_A_CLIENT:
        # Another tool's cue must not let a profile pass over the words that it does not know.
        name = FOR_A_CLIENT[intent.name]
        intent = Intent(name, spans=() if name == "client_profile" else intent.spans)
    if intent.name == QUERY:
        return _query_plan(tags, intent, context)
    return _tool_plan(Asked(question.words_of(tags), tags, intent, context, someone, earlier))


def _tool_plan(asked: Asked) -> Plan:
    name = asked.intent.name
    builder = named_arguments if is_taught(name) else BUILDERS.get(name, lambda _: {})
    fields = asked.earlier | asked.intent.arguments | builder(asked)
    calls = [parse_arguments(name, fields | clients) for clients in client_arguments(asked)]
    return Plan(tuple(calls), tuple(asked.notes))


def _is_about_one(tags: Tags) -> bool:
    """After an answer about one client, "and the balance?" still is, but "Germans over 50" is not."""
    picks = first(tags, "compare", "decade", "between") or any(
        likeliest(t, lambda s: is_value(s) and not is_label(s)) for t in tags
    )
    return bool(first(tags, "client", "person", "ordinal") or not picks or first(tags, "refer"))


def _is_variation(tags: Tags, tool: str, *, someone: bool) -> bool:
    """Whether a question with no cue asks the last tool again, for another client, group or value."""
    rank = first(tags, "rank")
    shortens = rank and rank.says("top") and takes(tool, "limit", "capacity") and not first(tags, "by", "likely")
    lists = first(tags, "list") and not first(tags, "again")
    if tool in NO_VARIATIONS or first(tags, *OWN_QUESTION) or lists or (rank and not shortens):
        return False
    edits = first(tags, "again", "only", "drop", "except") or tags[0].kind == "and"
    fragment = bool(edits or not first(tags, "which", "who", "verb"))
    if tool == "what_if":
        return bool((fragment or first(tags, "if")) and (first(tags, "number", "client") or has_setting(tags)))
    if not needs_client(tool):
        return fragment and not someone
    if someone and tool == "client_history" and first(tags, "only"):
        return True  # "just the balance"
    own_subject = any(not tag.weak for tag in of_kind(tags, "term", "likely"))
    another = someone and first(tags, "client", "ordinal") and not own_subject
    return bool(another and (fragment or not first(tags, "which", "who", "list")))


def _speaks_of_model(tags: Tags) -> bool:
    return any(tag.says("model") for tag in tags)


def _query_plan(tags: Tags, intent: Intent, context: Context) -> Plan:
    clauses = clauses_of(prepared(tags, intent, context, lenient=False), context)
    names = columns_of(where_of(clauses)) | {sense.column.name for tag in clauses for sense in tag.senses}
    about_model = _speaks_of_model(without_small_talk(tags))
    if about_model and not any(context.view.catalog[name].role == "score" for name in names):
        raise Unclear(word_file("replies")["model"])
    return query_plan(clauses, context)


def _without_statements(tags: Tags) -> Tags:
    *earlier, last = cut_after(tags, "stop") or [[]]
    return [*(tag for sentence in earlier if not is_statement(sentence) for tag in sentence), *last]

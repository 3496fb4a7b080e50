"""A message may hold several questions. Each is planned in turn, and calls that fit together become one."""

from collections.abc import Callable
from itertools import dropwhile

from assistant.planner.clauses.logic import columns_of, exclusive
from assistant.planner.clauses.people import is_plural
from assistant.planner.clauses.remarks import is_statement
from assistant.planner.context import Context
from assistant.planner.intents import QUERY, Intent
from assistant.planner.language.tags import Tags, beside, cut_after, first, of_kind
from assistant.planner.language.terms import is_number, is_value, likeliest, picks_clients
from assistant.planner.queries.comparison import between
from assistant.planner.taught import needs_client
from tools.arguments import Arguments
from tools.toolbox.query_clients.arguments import QueryClients

MAX_PARTS = 4


def parts_of(tags: Tags, whole: Intent, intent_of: Callable[[Tags], Intent]) -> list[Tags]:
    """A sentence or clause starts a new part if both it and the part so far ask something of their own."""
    if whole.name == "what_if":
        return [tags]  # its change is often told in one sentence and asked about in the next
    parts: list[Tags] = []
    for segment in _segments(tags):
        if parts and not (len(parts) < MAX_PARTS and _are_separate(parts[-1], segment, intent_of)):
            parts[-1] += segment
        else:
            # With its own figure and conditions, "and what is the average age in Spain" is no follow-up.
            whole_question = (
                parts
                and segment[0].kind in ("and", "comma")
                and any(map(picks_clients, segment))
                and any(likeliest(tag, is_number) or tag.kind == "rate" for tag in segment)
            )
            parts.append(
                list(dropwhile(lambda tag: tag.kind in ("and", "comma"), segment)) if whole_question else segment
            )
    return parts if whole.name == QUERY or whole.name in [intent_of(part).name for part in parts] else [tags]


def combined(calls: list[Arguments], context: Context) -> tuple[Arguments, ...]:
    result: list[Arguments] = []
    for call in dict.fromkeys(calls):
        last = result[-1] if result else None
        both = (
            _as_one(last, call, context) if isinstance(last, QueryClients) and isinstance(call, QueryClients) else None
        )
        result[len(result) - bool(both) :] = [both or call]
    return tuple(result)


def _segments(tags: Tags) -> list[Tags]:
    """The sentences, cut again where "and" or a comma leads into another question."""
    segments: list[Tags] = []
    for sentence in cut_after(tags, "stop"):
        segments.append([])
        for tag in sentence:
            following = beside(sentence, tag, 1, ("and", "me", "in", "of"))
            asks = following.kind in ("which", "howmuch", "list") or (
                following.says("asking") and following.kind != "in"
            )
            relative = following.kind == "who" and (
                beside(sentence, following, 1).kind != "verb" or first(segments[-1], "who")
            )
            if tag.kind in ("and", "comma") and asks and not relative and segments[-1]:
                segments.append([])
            segments[-1].append(tag)
    return segments


def _head(tags: Tags, intent: Intent) -> str | None:
    if intent.name != QUERY:
        return intent.name
    if first(tags, "stat", "rate", "howmuch"):
        return "figure"
    return "ranking" if first(tags, "rank") else None


def _are_separate(part: Tags, segment: Tags, intent_of: Callable[[Tags], Intent]) -> bool:
    one, other = _head(part, intent_of(part)), _head(segment, intent_of(segment))
    if one is None or other is None or is_statement(part) or (first(part, "if") and not first(part, "stop")):
        return False
    if one == other:
        return one == "figure" and _are_two_figures(part, segment)
    if {one, other} == {"figure", "ranking"}:
        return not first(segment, "sort") if one == "figure" else bool(first(segment, "refer"))
    if other in ("figure", "ranking"):
        own_subject = is_plural(segment) or any(not tag.weak for tag in of_kind(segment, "term"))
        return is_plural(segment) if needs_client(one) else own_subject and one != "search_documents"
    return not (
        "client_profile" in (one, other)
        and needs_client(one)
        and needs_client(other)
        and "draft_review_note" not in (one, other)
    )


def _are_two_figures(part: Tags, segment: Tags) -> bool:
    if not first(part, "term", "clients", "number", "likely", "refer"):
        return False
    if _has_conditions(segment):
        return _has_conditions(part) or not first(segment, "refer")
    return _has_conditions(part) and bool(first(segment, "term")) and not first(part, "rank", "versus", "by")


def _has_conditions(tags: Tags) -> bool:
    return any(likeliest(tag, is_value) for tag in tags) or bool(
        of_kind(tags, "number", "by", "refer", "all", "decade", "who", "with", "not")
    )


def _as_one(one: QueryClients, other: QueryClients, context: Context) -> QueryClients | None:
    if not (one.measures and other.measures) or one.group_by != other.group_by:
        return None
    if one.where == other.where:
        measures = tuple(dict.fromkeys([*one.measures, *other.measures]))
        return one.model_copy(update={"measures": measures, "sort": one.sort or other.sort})
    shared = tuple(part for part in one.where if part in other.where)
    sides = [tuple(part for part in call.where if part not in shared) for call in (one, other)]
    if one.measures == other.measures and columns_of(sides[0]) == columns_of(sides[1]) and exclusive(*sides):
        comparison = between(sides, context.view.catalog)
        return one.model_copy(
            update={"where": shared + comparison.where, "group_by": (*one.group_by, comparison.group)}
        )
    return None

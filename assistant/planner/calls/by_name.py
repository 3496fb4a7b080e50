"""The arguments that any tool may take, filled by their names."""

from assistant.planner.calls.asked import Asked, Fields, given, limit_in, mentioned
from assistant.planner.clauses.people import client_ids
from assistant.planner.clauses.reading import GLUE, check_all_used
from assistant.planner.language.tags import first, without
from assistant.planner.taught import needs_client, takes


def named_arguments(asked: Asked) -> Fields:
    """`where`, `columns` and `limit`. Whatever else the question holds is asked back."""
    tool, tags = asked.intent.name, asked.prepared(lenient=False)
    tags = [tag for tag in asked.tested(tags) if not asked.is_topic(tag) or tag.notes or tag.says("flagged")]
    fields, used = Fields(), ["cue", "again", "person", "ordinal", "only", "all"]
    if takes(tool, "where"):
        fields["where"], used = asked.where(tags), [*used, "test"]
    if takes(tool, "columns"):
        fields, used = fields | given(columns=mentioned(tags)), [*used, "term", "group"]
    if takes(tool, "limit") and (limit := limit_in(tags)):
        tags = [tag for tag in tags if tag.numbers != (limit,) and not (tag.kind == "rank" and tag.says("top"))]
        fields["limit"] = limit
    if takes(tool, "client_id", "client_ids"):
        used.append("client")
    left = [tag for tag in without(tags, *GLUE, *used) if not (tag.kind == "term" and tag.weak)]
    check_all_used(left, asked.context, *(tag.kind for tag in left))
    return fields


def client_arguments(asked: Asked) -> list[Fields]:
    """The client of each call: a tool for one client is called once for each who is named."""
    tool, context = asked.intent.name, asked.context
    if not (asked.someone or needs_client(tool)):
        return [{}]
    if takes(tool, "client_id"):
        return [{"client_id": one} for one in client_ids(asked.tags, context)]
    if not takes(tool, "client_ids"):
        return [{}]
    if first(asked.tags, "client", "person", "ordinal") or context.is_about_one or not context.discussed:
        return [{"client_ids": client_ids(asked.tags, context)}]
    count = first(asked.tags, "number")
    return [{"client_ids": context.discussed[: int(count.numbers[0]) if count else None]}]

"""Tells small talk from conditions. A word that may restrict the clients and is not understood stops the answer."""

from difflib import get_close_matches

from assistant.planner.context import Context
from assistant.planner.tags import Tag, Tags, Unclear, beside, first, is_value, likeliest, merged, of_kind, rewrite
from churn_engine.wording import listed

STRANGE = ("unknown", "absent")
ASKING = (
    "stat",
    "rate",
    "rank",
    "sort",
    "spread",
    "howmuch",
    "client",
    "test",
    "cue",
    "versus",
    "predicted",
    "leavers",
    "fresh",
)
RESTRICTING = ("only", "except", "among", "by", "not", "drop")


def clauses(tags: Tags) -> list[Tags]:
    """The tags, cut after each comma and full stop."""
    result: list[Tags] = [[]]
    for tag in tags:
        result[-1].append(tag)
        if tag.kind in ("stop", "comma"):
            result.append([])
    return [clause for clause in result if clause]


def without_small_talk(tags: Tags) -> Tags:
    """Leaves out the clauses that speak of the asker and not of the clients, such as "I have a meeting at 3"."""
    parts = clauses(tags)
    kept = [clause for clause in parts if not _is_small_talk(clause)]
    if not any(_has_content(clause) for clause in kept):
        return tags
    return [tag for clause in parts for tag in (clause if clause in kept else of_kind(clause, "stop", "comma"))]


def without_strange_words(tags: Tags, context: Context, *, lenient: bool) -> Tags:
    """`lenient` is for tools that a cue has chosen: there, only a word in the place of a condition stops the answer."""
    tags = rewrite(tags, "(unknown|absent)+", lambda run: [_joined(run)])
    stopping = [
        tag
        for clause in clauses(tags)
        for tag in of_kind(clause, *STRANGE)
        if _may_restrict(clause, tag) or not (lenient or _is_preamble(clause, tag))
    ]
    if stopping:
        raise not_understood(stopping, context)
    return [tag for tag in tags if tag.kind not in STRANGE]


def not_understood(tags: Tags, context: Context) -> Unclear:
    words = listed([f'"{tag.text}"' for tag in tags[:4]], "or")
    columns = [column for column in context.view.catalog if column.role not in ("id", "name", "manager")]
    names = [*(column.title for column in columns), *(str(value) for column in columns for value in column.values)]
    near = get_close_matches(tags[0].text.casefold(), names, n=2, cutoff=0.7)
    text = f"I found nothing in this data for {words}, and I won't answer without it. Reword it, or leave it out."
    return Unclear(text, tags[0], near)


def _joined(run: Tags) -> Tag:
    return merged("absent" if first(run, "absent") else "unknown", run)


def _has_content(clause: Tags) -> bool:
    return any(tag.kind in ASKING or (tag.kind == "term" and not tag.weak) for tag in clause)


def _is_small_talk(clause: Tags) -> bool:
    if first(clause, *ASKING, "again", "only", "except", "among", "drop", "refer", "rest"):
        return False
    personal = any(tag.kind == "me" and tag.text.casefold() not in ("please", "pls", "me") for tag in clause)
    for tag in of_kind(clause, "term"):
        topic = tag.senses[0].column.role in ("label", "score") and not likeliest(tag, is_value)
        if not (tag.weak or (topic and personal)) or likeliest(tag, is_value):
            return False
    strange = of_kind(clause, *STRANGE)
    if any(
        beside(clause, tag, 1).kind == "clients" or beside(clause, tag, -1, ("verb",)).kind == "who" for tag in strange
    ):
        return personal and not first(clause, "list") and not first(strange, "absent")
    if personal:
        wishes = first(clause, "number") and any(tag.text.casefold() in ("need", "want", "only") for tag in clause)
        return not wishes and not (first(clause, "list", "clients") and not strange)
    words = [tag for tag in clause if tag.kind not in ("stop", "comma")]
    conditional = first(clause, "absent", "number", "clients", "term") or clause[0].kind in (
        "in",
        "with",
        "who",
        "by",
        "not",
        "of",
        "and",
    )
    return bool(strange) and len(words) > 2 and not conditional


def _may_restrict(clause: Tags, tag: Tag) -> bool:
    before, after = beside(clause, tag, -1), beside(clause, tag, 1)
    governor = beside(clause, tag, -1, ("verb", "filler"))
    named = tag.text[0].isupper() and not tag.text.isupper() and before.kind in ("in", "of", "with")
    if named or after.kind in ("clients", "own") or governor.kind in ("only", "except", "among", "by"):
        return True
    if governor.kind in ("who", "with", "in") and beside(clause, governor, -1).kind == "clients":
        return True
    bare = (
        before.kind in ("in", "of")
        and after.kind in ("stop", "comma", "which", "stat")
        and not tag.text.endswith("ing")
    )
    return bare or (tag.kind == "absent" and governor.kind in ("in", "of", "with", "who", "not"))


def _is_preamble(clause: Tags, tag: Tag) -> bool:
    """Whether the word comes before the asking starts, as in "For the offsite I need the number of..."."""
    at = clause.index(tag)
    opening = next((place for place, other in enumerate(clause) if other.kind in (*ASKING, "which", "list")), 0)
    lead = clause[:opening]
    return at < opening and tag.kind == "unknown" and bool(first(lead, "me")) and not first(lead, "clients", "term")

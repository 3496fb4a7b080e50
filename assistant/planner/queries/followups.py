"""A follow-up adds, replaces or drops conditions of the call before it."""

from dataclasses import replace

from assistant.planner.clauses.conditions import where_of
from assistant.planner.clauses.logic import any_of, columns_of, exclusive, negated, one_of
from assistant.planner.context import Context
from assistant.planner.language.tags import (
    Tag,
    Tags,
    Unclear,
    beside,
    cut_after,
    first,
    merged,
    of_kind,
    swapped,
    without,
)
from assistant.planner.language.terms import is_yes_no
from tools.arguments import Filter
from tools.filters import conditions, filter_words

HEADS = ("stat", "measure", "rank", "list", "which", "howmuch", "relate", "rate", "cue", "overview")
EDITING = ("and", "or", "only", "except", "by", "sort", "rest", "leavers", "versus")


def refers_back(tags: Tags) -> Tag | None:
    """A "they" or "those" with nothing in the question itself to stand for."""
    for tag in of_kind(tags, "refer", "those", "person"):
        defined = tag.says("those") and beside(tags, tag, 1).kind in ("who", "with", "in", "test", "not")
        if tag.kind == "refer" and beside(tags, tag, 1).kind in ("in", "test"):
            defined = False
        owned = tag.says("possessive") and beside(tags, tag, -1).kind in ("in", "change")
        if not defined and not first(
            tags[: tags.index(tag)], "test", "clients", "group", "all", "term", *["stat"] * owned
        ):
            return tag
    return None


def continues(tags: Tags, context: Context) -> bool:
    """Whether the question builds on the call before it."""
    if (context.last is None and not context.stalled) or first(tags, "fresh"):
        return False
    opener = next(iter(without(tags, "me", "comma", "stop")), None)
    if opener is None or opener.kind in EDITING or opener.value == "except":
        return True
    if opener.value == "who" and any(tag.says("also") for tag in tags):
        return True
    if (
        refers_back(tags)
        or first(tags, "again", "drop", "it")
        or any(t.says("latest") for t in of_kind(tags, "howmuch"))
    ):
        return True
    head = first(tags, *HEADS)
    if head is None:
        return not (first(tags, "group", "versus", "more") and len(of_kind(tags, "term", "test", "group")) > 1)
    if head.value == "share" and (opener.says("as") or not first(tags, "test", "group", "term")):
        return True
    if head.value in ("count", "share") and not first(tags, "clients", "all", "among", "group"):
        # "How many are women?" has no subject of its own, while "how many women" has.
        subject = beside(tags, head, 1)
        bare_verb = subject.kind == "test" and len(of_kind(tags, "test")) == 1 and subject.says("action")
        return subject.kind in ("verb", "in", "not") or bare_verb or not first(tags, "test", "term")
    limit = first(tags, "limit")
    if (head.kind == "list" and first(tags, "only")) or (
        limit and beside(tags, limit, 1).kind in ("with", "who") and not first(tags, "all")
    ):
        return True
    return not first(tags, "test", "clients", "all", "group") and not (first(tags, "limit") and first(tags, "term"))


def widened(tags: Tags, context: Context) -> Tags:
    """ "Also include Spain" adds to the earlier values of its column, and does not replace them."""
    for test in of_kind(tags, "test") if any(tag.value == "widen" for tag in tags) else ():
        earlier = tuple(part for part in context.where if exclusive((part,), test.where))
        if not earlier:
            raise Unclear(f'The last answer did not leave out "{test.text}". Which clients do you want now?')
        tags = swapped(tags, [test], replace(test, where=any_of([earlier, test.where])))
    return tags


def with_earlier_side(tags: Tags, context: Context) -> Tags:
    """ "Versus France?" compares with the value that was asked about before."""
    pivot, new = first(tags, "versus", "contrast"), where_of(tags)
    if pivot is None or len(of_kind(tags, "test")) > 1 or first(tags[: tags.index(pivot)], "test"):
        return tags
    if new:
        earlier = tuple(part for part in context.where if exclusive((part,), new))
    else:
        earlier = context.where if first(tags, "rest", "all") else ()
    side = replace(pivot, kind="test", start=pivot.start - 1, value="", where=earlier)
    return swapped(tags, [pivot], side, replace(pivot, kind="versus")) if earlier else tags


def dropped_columns(tags: Tags, context: Context) -> tuple[Tags, set[str]]:
    """ "Drop the country" lifts an earlier condition, and "drop the Germans" with none to lift leaves them out."""
    drop = first(tags, "drop")
    if drop is None:
        return tags, set()
    phrase = cut_after(tags[tags.index(drop) :], *HEADS, "stop", "comma", "only", "again")[0]
    named, tests = of_kind(phrase, "term", "test", "group"), where_of(phrase)
    if tests and not {*conditions(tests)} & {*context.conditions}:
        return swapped(tags, [drop, *named], merged("test", named, where=negated(tests), value="except")), set()
    columns = columns_of(tests) | {sense.column.name for tag in named for sense in tag.senses}
    return swapped(tags, [drop, *named]) if columns else tags, columns


def inherited(tags: Tags, context: Context, dropped: set[str]) -> Filter:
    """The earlier conditions that still hold."""
    where, new, pointing = context.where, where_of(tags), refers_back(tags)
    if pointing and context.shortlist and not first(tags, "again"):
        return (one_of("client_id", context.shortlist),)
    if first(tags, "all") and not pointing and not new:
        return ()
    flips = first(tags, "rest") or (first(tags, "not") and not first(tags, "term", "measure"))
    if flips and where and not new and not dropped:
        named = {sense.column.name for tag in of_kind(tags, "term") for sense in tag.senses}
        if not named and any(tag.says("without") for tag in tags):
            named = {name for name in columns_of(where) if _is_trait(name, context)}
        flipped = next((part for part in reversed(where) if columns_of((part,)) & named), where[-1])
        return tuple(item for part in where for item in (negated((part,)) if part is flipped else (part,)))
    if first(tags, "drop") and not first(tags, "spread"):
        if not where:
            raise Unclear("There is no condition to drop.")
        return where[:-1]
    if first(tags, "among") and first(tags, "stat") and not new and not pointing:
        return where[:-1]  # "out of how many?"
    if first(tags, "again") and not pointing and not first(tags, "those", "only") and _are_kinds(where, new, context):
        return ()
    narrows = bool(pointing and pointing.kind == "refer") and not first(tags, "again")
    kept = [part for part in where if not columns_of((part,)) & dropped]
    return tuple(part for part in kept if not any(_replaces((test,), (part,), narrows=narrows) for test in new))


def inheritance_note(kept: Filter, context: Context) -> list[str]:
    if not kept or "client_id" in columns_of(kept):
        return []
    return [f"Kept from before: {filter_words(kept, context.view.catalog)}."]


def _replaces(new: Filter, old: Filter, *, narrows: bool) -> bool:
    if columns_of(new) != columns_of(old):
        return False
    negative = all(test.op in ("!=", "not_in") for test in conditions(new))
    return exclusive(new, old) or not (narrows or negative)


def _are_kinds(old: Filter, new: Filter, context: Context) -> bool:
    """Whether each is one yes/no trait, so that "what about those with children" turns from seniors to them."""
    return len(old) == len(new) == 1 and all(_is_trait(name, context) for name in columns_of(old + new))


def _is_trait(name: str, context: Context) -> bool:
    column = context.view.catalog[name]
    return is_yes_no(column) and column.role == "input"

"""A follow-up adds, replaces or drops conditions of the call before it."""

from assistant.planner.conditions import where_of
from assistant.planner.context import Context
from assistant.planner.logic import columns_of, exclusive, negated, one_of
from assistant.planner.tags import Tag, Tags, Unclear, beside, first, of_kind
from tools.arguments.base import Filter
from tools.filters import conditions, filter_words

HEADS = ("stat", "measure", "rank", "list", "which", "howmuch", "relate", "rate", "cue")
OPENING = ("me", "comma", "stop")


def refers_back(tags: Tags) -> Tag | None:
    """A "they" or "those" with nothing in the question itself to stand for."""
    for tag in of_kind(tags, "refer", "those", "person"):
        earlier = tags[: tags.index(tag)]
        defined = beside(tags, tag, 1).kind in ("who", "with", "in", "test", "not") and tag.kind == "those"
        defined = defined or (tag.text.casefold().endswith("those") and beside(tags, tag, 1).kind in ("who", "with"))
        if not defined and not first(earlier, "test", "clients", "group", "all", "limit"):
            return tag
    return None


def continues(tags: Tags, context: Context) -> bool:
    """Whether the question builds on the call before it."""
    if context.last is None or first(tags, "fresh"):
        return False
    opener = next((tag for tag in tags if tag.kind not in OPENING), None)
    if refers_back(tags) or first(tags, "again", "drop", "it") or opener is None:
        return True
    if opener.kind in ("and", "or", "only", "except", "by", "sort", "rest", "leavers") or opener.value == "except":
        return True
    figure = first(tags, *HEADS)
    if figure is None:
        return not (
            first(tags, "group", "versus", "more")
            and first(tags, "term", "test")
            and len(of_kind(tags, "term", "test", "group")) > 1
        )
    subject = beside(tags, figure, 1)
    if figure.kind == "stat" and figure.value in ("count", "share") and not first(tags, "clients", "all", "among"):
        return subject.kind in ("verb", "stop", "in") or (
            subject.kind == "test"
            and len(of_kind(tags, "test")) == 1
            and not subject.text.endswith("s")
            and not first(tags, "group")
        )
    if figure.kind == "list" and first(tags, "only"):
        return True
    return not first(tags, "test", "clients", "all", "group") and not (first(tags, "limit") and first(tags, "term"))


def dropped_columns(tags: Tags) -> tuple[Tags, set[str]]:
    """The tags without "drop the country", and the columns that it names."""
    drop = first(tags, "drop")
    if drop is None:
        return tags, set()
    rest = tags[tags.index(drop) + 1 :]
    end = next((at for at, tag in enumerate(rest) if tag.kind in (*HEADS, "stop", "comma", "only", "again")), len(rest))
    named = of_kind(rest[:end], "term", "test", "group")
    columns = {name for tag in named for name in (*columns_of(tag.where), *(sense.column.name for sense in tag.senses))}
    return [tag for tag in tags if tag is not drop and tag not in named] if columns else tags, columns


def inherited(tags: Tags, context: Context, dropped: set[str], replaced: set[str]) -> Filter:
    """The earlier conditions that still hold."""
    where, new = context.where, where_of(tags)
    pointing = refers_back(tags)
    if (
        pointing
        and getattr(context.last, "limit", None)
        and context.discussed
        and not getattr(context.last, "measures", ())
    ):
        if first(tags, "measure", "stat", "howmuch", "group", "cue"):
            return (one_of("client_id", context.discussed),)
    if first(tags, "all") and not pointing and not new:
        return ()
    if first(tags, "rest") and where and not new:
        named = {sense.column.name for tag in of_kind(tags, "term") for sense in tag.senses}
        flipped = next((part for part in where if columns_of((part,)) & named), where[-1])
        return tuple(item for part in where for item in (negated((part,)) if part is flipped else (part,)))
    if first(tags, "drop") and not dropped:
        if not where:
            raise Unclear("There is no condition to drop.")
        return where[:-1]
    narrows = bool(pointing and pointing.kind == "refer") and not first(tags, "again")
    kept = [part for part in where if not columns_of((part,)) & (dropped | replaced)]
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

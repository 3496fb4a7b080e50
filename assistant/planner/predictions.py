"""Tells what happened from what the model expects: "churned" is the label, "likely to churn" is a score."""

from dataclasses import replace

from assistant.planner.context import Context
from assistant.planner.tags import Sense, Tag, Tags, beside, first, is_label, likeliest, merged, of_kind, swapped

LINKS = ("to", "of", "in", "verb", "refer", "person", "predicted", "who", "clients", "client", "own", "it")


def with_predictions(tags: Tags, context: Context) -> Tags:
    for tag in of_kind(tags, "likely"):
        tags = _likelihood(tags, tag, context) if tag in tags else tags
    for tag in of_kind(tags, "predicted"):
        tags = _prediction(tags, tag, context) if tag in tags else tags
    return [made for tag in tags for made in _outcome(tags, tag, context)]


def _is_outcome(tag: Tag) -> bool:
    return tag.kind in ("stay", "outflow") or likeliest(tag, is_label)


def _stays(tag: Tag) -> bool:
    values = tag.senses[0].values if tag.senses else ()
    return tag.kind == "stay" or any(value not in (True, *tag.senses[0].column.yes) for value in values)


def _likelihood(tags: Tags, tag: Tag, context: Context) -> Tags:
    """The probability, as a term. Its value says whether it is a verdict ("likely") and whether it is of staying."""
    before, after = beside(tags, tag, -1), beside(tags, tag, 1, (*LINKS, "not"))
    topics = [other for other in tags if _is_outcome(other) and not (other.senses and other.senses[0].values)]
    topics = [other for other in topics if other.start > tag.start and beside(tags, other, 1).kind != "rate"]
    if _is_outcome(before) and before.end == tag.start and (before.kind != "term" or not before.senses[0].values):
        topics = [before]
    elif _is_outcome(after) and (topics[:1] == [after] or beside(tags, tag, 1).kind in ("to", "of")):
        topics = [after] if topics[:1] == [after] or beside(tags, after, -1).kind != "who" else topics
    elif not topics and tag.value and beside(tags, tag, 1).kind == "to" and after.kind == "term":
        # "More likely to have a card" compares shares, and is not about churn.
        return swapped(tags, [tag], replace(tag, kind="rate"))
    elif after.kind == "term" and after.senses[0].column.role == "score" and after.start == tag.end:
        return swapped(tags, [tag])
    used = [tag, *topics[:1]]
    inverse = any(map(_stays, topics[:1]))
    if (
        topics
        and (negation := beside(tags, topics[0], -1, ("to", "verb"))).kind == "not"
        and negation.start > tag.start
    ):
        used, inverse = [*used, negation], not inverse
    column = context.column("outflow_probability" if first(used, "outflow") else "churn_probability")
    verdict = "verdict" if tag.value in ("bare", "unlikely") else ""
    unit = "mean" if tag.value == "how" else ""
    value = f"{verdict} {'inverse' if inverse != (tag.value == 'unlikely') else ''}".strip()
    term = merged("term", used, senses=(Sense(column),), value=value, unit=unit)
    return swapped(tags, used, replace(term, start=tag.start, end=tag.end))


def _prediction(tags: Tags, tag: Tag, context: Context) -> Tags:
    after = beside(tags, tag, 1, (*LINKS, "not", "by"))
    if after.kind == "outflow":
        column = context.column("outflow_probability")
        return swapped(tags, [tag, after], merged("term", [tag, after], senses=(Sense(column),), value="verdict"))
    if _is_outcome(after) and beside(tags, after, -1).kind != "who":
        between = tags[tags.index(tag) : tags.index(after) + 1]
        used = [other for other in between if other.kind not in ("client", "clients", "refer", "person")]
        leaves = _stays(after) == bool(first(between, "not"))
        sense = Sense(context.column("churn_predicted"), () if leaves else (False,))
        return swapped(tags, used, merged("term", used, senses=(sense,)))
    near = beside(tags, tag, 1, ("in", "to", "verb"))
    scored = any(other.senses[0].column.role == "score" for other in of_kind(tags, "term"))
    word = tag.text.casefold()
    if (
        scored
        or not word.startswith(("predict", "flag", "classif"))
        or (
            near.kind == "term"
            and word.startswith("flag")
            and near.start == tag.end
            and beside(tags, tag, -1).kind == "verb"
        )
    ):
        return swapped(tags, [tag])
    asks_what = first(tags[: tags.index(tag)], "which") and not word.startswith("flag")
    sense = Sense(context.column("churn_predicted"))
    return swapped(
        tags, [tag], merged("term", [tag], senses=(sense,), weak="filler" if asks_what or word == "predict" else "")
    )


def _outcome(tags: Tags, tag: Tag, context: Context) -> Tags:
    if tag.kind == "outflow":
        return [merged("term", [tag], senses=(Sense(context.column("outflow_probability")),), value="verdict")]
    after = beside(tags, tag, 1)
    describes = after.kind == "clients" or (after.kind == "term" and after.senses[0].values)
    if tag.kind == "stay" or (tag.kind == "current" and describes):
        sense = Sense(context.column("label"), (False,))
        return [merged("term", [tag], senses=(sense,), value="topic" if tag.kind == "stay" else "")]
    return [] if tag.kind == "current" else [tag]

"""The groups of a query: those asked for with "by", and those that its wording implies."""

import math

from assistant.planner.clauses.conditions import where_of
from assistant.planner.clauses.groups import FEW_VALUES
from assistant.planner.clauses.logic import alternatives, columns_of
from assistant.planner.language.tags import Tag, Unclear, beside, cut_after, first, of_kind
from assistant.planner.language.terms import (
    best_columns,
    can_be,
    chosen,
    is_column,
    is_label,
    is_number,
    is_score,
    likeliest,
)
from assistant.planner.queries.comparison import split_by
from assistant.planner.queries.draft import Draft
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import MAX_ROWS, Group


def take_groups(draft: Draft) -> None:
    _take_candidate(draft)
    for tag in of_kind(draft.tags, "group", "term", "more"):
        if column := _grouped_column(draft, tag):
            draft.groups.append(Group(column=column.name, bands=_bands(draft, tag, column)))
            draft.take(tag, *of_kind([beside(draft.tags, tag, -1)] if column.kind == "number" else [], "degree"))
    _take_remarks(draft)
    if not draft.is_split:
        _split_by_test(draft)
    if draft.comparison and draft.comparison.group:
        draft.groups.append(draft.comparison.group)
    draft.groups = list({group.column or group.where: group for group in draft.groups}.values())


def _bands(draft: Draft, tag: Tag, column: ProfiledColumn) -> tuple[float, ...] | None:
    """The edges: none for a row for each value, and an empty list for round ones."""
    if column.kind == "date" and (unit := beside(draft.tags, tag, 1)).kind == "unit":
        raise Unclear(f"I cannot split a date by {unit.text}. Ask about one at a time.")
    low, high = column.minimum or 0, column.maximum or 0
    if tag.numbers:
        steps = range(math.floor(low / tag.numbers[0]) + 1, math.floor(high / tag.numbers[0]) + 1)
        return tuple(round(step * tag.numbers[0], 12) for step in steps[:MAX_ROWS])
    each = column.whole_numbers and (tag.kind == "group" or beside(draft.tags, tag, -1).kind in ("which", "limit"))
    wide = column.kind == "number" and (high - low > FEW_VALUES or not column.whole_numbers)
    return () if tag.value == "bands" or (wide and not each) else None


def _take_remarks(draft: Draft) -> None:
    """In "I hear the South is bad. Risk by region?", the remark does not narrow the split."""
    for sentence in cut_after(draft.tags, "stop")[:-1]:
        tests = of_kind(sentence, "test") if first(sentence, "me") else []
        single = [test for test in tests if len(alternatives(test.where)) == 1]
        draft.take(*(test for test in single if columns_of(test.where) <= draft.split_columns))


def _take_candidate(draft: Draft) -> None:
    """ "Is Germany the worst country" is answered by ranking all countries."""
    for rank in of_kind(draft.tags, "rank"):
        test, kind = beside(draft.tags, rank, -1, ("verb",)), beside(draft.tags, rank, 1)
        if test.kind == "test" and kind.kind == "term" and columns_of(test.where) <= best_columns(kind):
            draft.take(test)


def _grouped_column(draft: Draft, tag: Tag) -> ProfiledColumn | None:
    if tag.kind == "group":
        return tag.senses[0].column
    if tag.kind == "more":
        # "Are older clients more likely to leave" is answered across the ages.
        about = tag.senses and not is_score(tag.senses[0]) and beside(draft.tags, tag, 1).kind == "clients"
        return tag.senses[0].column if about and _is_about_churn(draft) and not draft.comparison else None
    if likeliest(tag, lambda sense: is_column(sense) and sense.column.kind in ("category", "flag")):
        column = chosen(tag, is_column).column
        return column if _is_subject(draft, tag, column) else None
    if can_be(tag, is_number) and _is_split_number(draft, tag):
        return chosen(tag, is_number).column
    return None


def _is_subject(draft: Draft, tag: Tag, column: ProfiledColumn) -> bool:
    """Whether a category is what the question tells apart: "which region", "gender mix", "churn across countries"."""
    common = draft.order is not None and draft.order.direction in ("common", "rare")
    splits = draft.has("spread", "relate", "contrast", "versus") or common
    if column.name in columns_of(where_of(draft.tags)) or (column.name == "churn_predicted" and not splits):
        return False
    before = beside(draft.tags, tag, -1)
    led = (beside(draft.tags, before, -1).kind, before.kind)
    ranked = led == ("which", "verb") and draft.order and beside(draft.tags, tag, 1).kind in ("with", "who")
    if before.kind in ("which", "limit", "rank", "sort") or led == ("spread", "of") or ranked:
        return True
    if (before is draft.topic or before.kind == "measure") and beside(draft.tags, before, -1).kind == "rank":
        return True  # "the lowest churn country"
    if tag.weak and not tag.says("plural"):
        return False
    if draft.has("clients") and (draft.order or draft.has("list")) and not draft.has("measure", "stat"):
        return bool(splits)
    leads = beside(draft.tags, tag, 1).kind in ("measure", "stat", "group", "comma", "stop") and before.kind in (
        "stop",
        "comma",
        "and",
    )
    leads = leads and beside(draft.tags, before, -1).kind != "test"
    if not (tag.says("plural") or leads or draft.order) and draft.has("stat", "measure"):
        return bool(splits)
    return bool(splits or draft.order or draft.topic or draft.has("measure", "stat", "howmuch", "which", "list"))


def _is_about_churn(draft: Draft) -> bool:
    senses = [sense for tag in of_kind(draft.tags, "term", "measure", "more") for sense in tag.senses[:1]]
    return bool(draft.outcomes) or any(is_score(sense) or is_label(sense) for sense in senses)


def _is_split_number(draft: Draft, tag: Tag) -> bool:
    """A number is split when its distribution is asked for, or its bearing on churn."""
    before = beside(draft.tags, tag, -1)
    if before.kind == "which" and draft.order and _is_about_churn(draft) and not is_score(tag.senses[0]):
        return True
    degree = before.kind in ("more", "degree") or beside(draft.tags, tag, 1).kind == "more"
    if draft.comparison or draft.order or (tag.weak and not degree):
        return False
    if spread := first(draft.tags, "spread"):
        return not draft.has("measure") and (spread.says("distribution") or not (draft.has("group") or draft.groups))
    if draft.has("group") or draft.groups or is_score(chosen(tag, is_number)):
        return False
    if degree and _is_about_churn(draft) and draft.has("more", "relate"):
        return True
    alone = len(of_kind(draft.tags, "term", "test", "measure")) == 1
    return draft.has("relate", "contrast", "versus") and (_is_about_churn(draft) or alone)


def _split_by_test(draft: Draft) -> None:
    """ "Does having a card affect churn" and "the breakdown of churn" split by a flag, and do not filter by it."""
    tests = of_kind(draft.tags, "test")
    if draft.has("relate"):
        wanted = [tag for tag in tests if tag not in draft.outcomes]
    else:
        wanted = [tag for tag in tests if tag.value == "named" and draft.has("spread")]
    for test in sorted(wanted, key=lambda tag: tag.value != "named")[:1]:
        named = Group(column=columns_of(test.where).pop())
        draft.groups.append(named if test.value == "named" else split_by(test.where, draft.context.view.catalog))
        draft.take(test)

"""The figures of a query: those that it names, and those that it inherits."""

from assistant.planner.clauses.conditions import where_of
from assistant.planner.clauses.figures import SEVERAL, measure_of
from assistant.planner.clauses.logic import columns_of
from assistant.planner.language.tags import Tag, Tags, Unclear, beside, first, of_kind
from assistant.planner.language.terms import chosen, is_number, likeliest
from assistant.planner.queries.draft import Draft
from assistant.planner.queries.implied import COUNT, GROUP_SHARE, figure_of, rate_of, stat_in, take_further_numbers
from assistant.planner.queries.shares import numerator
from tools.arguments import Measure
from tools.measures import is_rate


def take_measures(draft: Draft) -> None:
    tags = draft.tags
    for tag in of_kind(tags, "measure", "stat", "rate"):
        if tag.kind == "measure":
            draft.measures += [COUNT] * _follows_a_count(tags, tag)
            draft.measures.append(measure_of(tag))
        elif tag.value == "count":
            draft.measures.append(COUNT)
        elif tag.value == "share" or tag.kind == "rate":
            _take_share(draft, tag)
        else:
            _take_bare_stat(draft, tag)
    if draft.measures:
        take_further_numbers(draft)
    # In "do leavers differ? show the churn rate", the outcome is measured and so filters nobody.
    rated = {
        name
        for m in draft.measures
        if is_rate(m, draft.context.view.catalog)
        for name in (m.column, *columns_of(m.where))
    }
    measured = [tag for tag in draft.outcomes if columns_of(tag.where) <= rated]
    draft.take(*measured)
    if counted := where_of([tag for tag in measured if tag.value != "named"]):
        draft.measures = [Measure(stat="count", where=counted) if m == COUNT else m for m in draft.measures]


def edited(draft: Draft, measure: Measure) -> Measure:
    """An earlier figure, for the column or the value that a follow-up names instead."""
    term = next((tag for tag in draft.tags if likeliest(tag, is_number) and not tag.weak), None)
    if term:
        of_a_number = measure.column and draft.column(measure.column).kind == "number"
        stat = measure.stat if of_a_number else stat_in(term) or "mean"
        return figure_of(
            stat, chosen(term, is_number).column, other_column=measure.other_column, percent=measure.percent
        )
    tested = columns_of(measure.where) | {measure.column} if is_rate(measure, draft.context.view.catalog) else set()
    tests = [tag for tag in of_kind(draft.tags, "test") if columns_of(tag.where) <= tested]
    if not tests:
        return measure
    draft.take(*tests)
    new = where_of(tests)
    return rate_of(tuple(part for part in measure.where if not columns_of((part,)) & columns_of(new)) + new)


def _take_bare_stat(draft: Draft, tag: Tag) -> None:
    """ "And the median?" is of the earlier column. "On average" beside a rate adds nothing."""
    earlier = [draft.order.column.name] if draft.order and draft.order.column and draft.groups else []
    earlier += [measure.column for measure in draft.base.measures if measure.column] if draft.base else []
    if draft.base and draft.base.sort and draft.base.sort.column:
        earlier.append(draft.base.sort.column)
    if earlier:
        draft.measures += [
            figure_of(stat, draft.column(earlier[0]), percent=next(iter(tag.numbers), None))
            for stat in SEVERAL.get(tag.value, (tag.value,))
        ]
    elif tag.value == "sum" and not draft.has("measure", "howmuch") and (draft.base or draft.where or draft.groups):
        draft.measures.append(COUNT)
    elif tag.value not in ("mean", "sum") or not (draft.has("measure", "more") or draft.topic):
        raise Unclear(f'The "{tag.text}" of what? Name a column that holds numbers.')


def _take_share(draft: Draft, tag: Tag) -> None:
    catalog = draft.context.view.catalog
    if any(is_rate(m, catalog) for m in [*draft.measures, *map(measure_of, of_kind(draft.tags, "measure"))]):
        return
    tests, whole = numerator(draft.tags, tag, catalog), beside(draft.tags, tag, 1, ("of", "all", "refer"))
    earlier = [measure for measure in draft.base.measures if is_rate(measure, catalog)] if draft.base else []
    if draft.base and _is_earlier_whole(draft, tag, tests):
        draft.measures.append(rate_of(tuple(part for part in draft.base.where if part not in where_of(tests))))
        draft.base = draft.base.model_copy(update={"where": ()})
    elif whole.value == "sum" or likeliest(whole, lambda sense: is_number(sense) and sense.column.unit == "money"):
        tests = tests or ([] if draft.groups else of_kind(draft.tags, "test"))
        where = where_of(tests)
        if draft.base and not (tests or draft.groups):  # "and what share of the balance do they hold?"
            where, draft.base = draft.base.where, draft.base.model_copy(update={"where": ()})
        draft.measures += [figure_of(stat, whole.senses[0].column, where=where) for stat in ("share", "sum")]
        draft.take(whole, *tests)
    elif earlier and columns_of(where_of(tests)) <= columns_of(draft.context.where):
        draft.measures += earlier
    elif tests and not _is_shared_out(draft, tag, tests):
        # "How many left, and what share is that" counts the same clients that the share does.
        draft.measures = [Measure(stat="count", where=where_of(tests)) if m == COUNT else m for m in draft.measures]
        draft.measures.append(rate_of(where_of(tests)))
        draft.take(*tests)
    elif draft.groups or (draft.base and draft.base.group_by):
        draft.measures += [GROUP_SHARE, COUNT]
    else:
        _share_of_earlier(draft)


def _is_shared_out(draft: Draft, share: Tag, tests: Tags) -> bool:
    """In "what share of leavers is in each country", the tests are the whole and the groups its parts."""
    is_whole = tests[-1].start > share.start and beside(draft.tags, tests[0], -1, ("clients",)).kind in ("of", "stat")
    return bool(draft.groups and is_whole and first(draft.tags[draft.tags.index(tests[-1]) :], "verb"))


def _is_earlier_whole(draft: Draft, share: Tag, tests: Tags) -> bool:
    """After "how many Germans left", "as a share of all Germans" names the whole."""
    if not tests or tests != of_kind(draft.tags, "test"):
        return False
    follows = beside(draft.tags, share, 1, ("of", "all", "clients")) is tests[0] and not draft.has("refer")
    said = first(draft.tags[draft.tags.index(tests[0]) :], "verb")
    return follows and not said and {*where_of(tests)} < {*draft.context.where}


def _share_of_earlier(draft: Draft) -> None:
    """ "What is that as a percentage" turns the last condition, or with "of all" every one, into the numerator."""
    if not (draft.base and draft.base.where):
        raise Unclear("The share of which clients? Say what they should have in common.")
    cut = 0 if draft.has("all") else -1
    draft.measures.append(rate_of(draft.base.where[cut:]))
    draft.base = draft.base.model_copy(update={"where": draft.base.where[:cut]})


def _follows_a_count(tags: Tags, measure: Tag) -> bool:
    """In "per region: clients, mean age", the clients are one of the figures."""
    link = beside(tags, measure, -1)
    clients = beside(tags, link, -1)
    return link.kind in ("comma", "and") and clients.value == "many" and beside(tags, clients, -1).kind == "comma"

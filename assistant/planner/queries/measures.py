"""The figures of a query: those that it names, those that it inherits, and those that its wording implies."""

from assistant.planner.clauses.conditions import where_of
from assistant.planner.clauses.figures import SEVERAL, measure_of
from assistant.planner.clauses.logic import columns_of
from assistant.planner.language.tags import Tag, Tags, Unclear, beside, first, of_kind
from assistant.planner.language.terms import chosen, is_number, likeliest
from assistant.planner.queries.draft import Draft
from assistant.planner.queries.listing import wants_list
from assistant.planner.queries.shares import numerator
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Condition, Filter, Measure
from tools.measures import is_rate

COUNT = Measure(stat="count")
GROUP_SHARE = Measure(stat="share")


def take_measures(draft: Draft) -> None:
    for tag in of_kind(draft.tags, "measure", "stat", "rate"):
        if tag.kind == "measure":
            draft.measures.append(measure_of(tag))
        elif tag.value == "count":
            draft.measures.append(COUNT)
        elif tag.value == "share" or tag.kind == "rate":
            _take_share(draft, tag)
        else:
            _take_bare_stat(draft, tag)
    if draft.measures:
        _take_further_numbers(draft)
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
        stat = (
            measure.stat
            if measure.column and draft.column(measure.column).kind == "number"
            else _stat_in(term) or "mean"
        )
        return _of(stat, chosen(term, is_number).column, other_column=measure.other_column)
    tested = columns_of(measure.where) | {measure.column} if is_rate(measure, draft.context.view.catalog) else set()
    tests = [tag for tag in of_kind(draft.tags, "test") if columns_of(tag.where) <= tested]
    if not tests:
        return measure
    draft.take(*tests)
    new = where_of(tests)
    return rate_of(tuple(part for part in measure.where if not columns_of((part,)) & columns_of(new)) + new)


def implied_measures(draft: Draft) -> list[Measure]:
    """A mean for a number, a rate for churn, and a count for groups. None for a list."""
    if draft.has("overview"):
        return _overview(draft)
    numbers = _implied_numbers(draft)
    which = first(draft.tags, "which")
    if (
        which
        and not which.says("what")
        and likeliest(beside(draft.tags, which, 1), is_number)
        and not (draft.order or draft.is_split)
    ):
        raise Unclear("Which figure do you want for each? For example: the number of clients, or their churn rate.")
    if not draft.is_split and (draft.order or draft.has("limit") or wants_list(draft)):
        return _extreme(draft) if draft.order else []
    if (
        len(numbers) == 2
        and (draft.has("relate") or any(tag.says("against") for tag in draft.tags))
        and not draft.is_split
    ):
        return [_of("correlation", numbers[0][0], other_column=numbers[1][0].name)]
    if numbers and draft.is_split and (topic := draft.topic) and draft.has("more"):
        draft.take(topic)
        return [*implied_measures(draft), rate_of(topic.where)]
    if numbers:
        return [
            *(m for column, term in numbers for m in _usual_figures(draft, column, term)),
            *_observed_too(draft, numbers),
        ]
    if any(sense.column.name == "churn_predicted" for tag in of_kind(draft.tags, "term") for sense in tag.senses):
        return [Measure(stat="mean", column=name) for name in ("churn_predicted", "churn_probability")]
    if (
        (howmuch := first(draft.tags, "howmuch"))
        and not draft.is_split
        and beside(draft.tags, howmuch, 1) is not draft.topic
    ):
        raise Unclear("How much of what? Name a column that holds amounts.")
    if outcome := _measured_outcome(draft):
        draft.take(outcome)
        rate, count = rate_of(outcome.where), Measure(stat="count", where=outcome.where)
        counts = (
            draft.order and beside(draft.tags, of_kind(draft.tags, "rank", "sort", "limit")[-1], 1).kind == "clients"
        )
        return [count, rate] if counts else [rate, count] if draft.is_split else [rate]
    label = draft.context.view.catalog.label
    better = any(tag.says("judging") for tag in of_kind(draft.tags, "more"))
    best = draft.order and draft.order.direction in ("best", "worst")
    judges = draft.has("relate") or ((better or best) and not draft.has("test"))
    if draft.is_split and label and judges:
        return [_of("mean", label)]
    return [COUNT, GROUP_SHARE] if draft.has("spread") and draft.groups else [COUNT] if draft.is_split else []


def rate_of(where: Filter) -> Measure:
    match where:
        case (Condition(op="=", values=(True,)) as test,):
            return Measure(stat="mean", column=test.column)
    return Measure(stat="share", where=where)


def _of(stat: str, column: ProfiledColumn, **more: str | None) -> Measure:
    return Measure.model_validate({"stat": stat, "column": column.name, **more})


def _overview(draft: Draft) -> list[Measure]:
    """How many clients there are, and the averages that say most about them."""
    draft.take(*filter(None, [draft.topic]))
    columns = map(draft.context.lexicon.concept, ("label", "churn_probability", "balance", "age", "tenure"))
    fixed = columns_of(where_of(draft.outcomes))
    averaged = [column for column in columns if column and column.kind in ("number", "flag")]
    return [COUNT, *(_of("mean", column) for column in averaged if column.name not in fixed)]


def _take_bare_stat(draft: Draft, tag: Tag) -> None:
    """ "And the median?" is of the earlier column. "On average" beside a rate adds nothing."""
    earlier = [draft.order.column.name] if draft.order and draft.order.column and draft.groups else []
    earlier += [measure.column for measure in draft.base.measures if measure.column] if draft.base else []
    if draft.base and draft.base.sort and draft.base.sort.column:
        earlier.append(draft.base.sort.column)
    if earlier:
        draft.measures += [_of(stat, draft.column(earlier[0])) for stat in SEVERAL.get(tag.value, (tag.value,))]
    elif tag.value == "sum" and not draft.has("measure", "howmuch") and (draft.base or draft.where or draft.groups):
        draft.measures.append(COUNT)
    elif tag.value not in ("mean", "sum") or not (draft.has("measure", "more") or draft.topic):
        raise Unclear(f'The "{tag.text}" of what? Name a column that holds numbers.')


def _take_share(draft: Draft, tag: Tag) -> None:
    catalog = draft.context.view.catalog
    if any(
        is_rate(measure, catalog) for measure in [*draft.measures, *map(measure_of, of_kind(draft.tags, "measure"))]
    ):
        return
    tests, whole = numerator(draft.tags, tag, catalog), beside(draft.tags, tag, 1, ("of", "all", "refer"))
    earlier = [measure for measure in draft.base.measures if is_rate(measure, catalog)] if draft.base else []
    if draft.base and tests and tests == of_kind(draft.tags, "test") and _is_earlier_whole(draft, tag, tests):
        draft.measures.append(rate_of(tuple(part for part in draft.base.where if part not in where_of(tests))))
        draft.base = draft.base.model_copy(update={"where": ()})
    elif whole.value == "sum" or likeliest(whole, lambda sense: is_number(sense) and sense.column.unit == "money"):
        tests = tests or ([] if draft.groups else of_kind(draft.tags, "test"))
        draft.measures.append(Measure(stat="share", column=whole.senses[0].column.name, where=where_of(tests)))
        draft.measures.append(Measure(stat="sum", column=whole.senses[0].column.name, where=where_of(tests)))
        draft.take(whole, *tests)
    elif earlier and columns_of(where_of(tests)) <= columns_of(draft.context.where):
        draft.measures += earlier
    elif tests and not (
        draft.groups
        and first(draft.tags[draft.tags.index(tests[-1]) :], "verb")
        and tests[-1].start > tag.start
        and beside(draft.tags, tests[0], -1, ("clients",)).kind in ("of", "stat")
    ):
        # "How many left, and what share is that" counts the same clients that the share does.
        draft.measures = [Measure(stat="count", where=where_of(tests)) if m == COUNT else m for m in draft.measures]
        draft.measures.append(rate_of(where_of(tests)))
        draft.take(*tests)
    elif draft.groups or (draft.base and draft.base.group_by):
        draft.measures += [GROUP_SHARE, COUNT]
    else:
        _share_of_earlier(draft)


def _is_earlier_whole(draft: Draft, share: Tag, tests: Tags) -> bool:
    """After "how many Germans left", "as a share of all Germans" names the whole."""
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


def _stat_in(term: Tag | None) -> str:
    """The figure that a column's own name opens with, as "total balance" does."""
    return term.unit if term and term.unit in ("sum", "mean") else ""


def _implied_numbers(draft: Draft) -> list[tuple[ProfiledColumn, Tag | None]]:
    """The numeric columns that the question mentions without a figure."""
    used = columns_of(where_of(draft.tags)) | draft.split_columns
    terms = [
        tag for tag in draft.tags if likeliest(tag, is_number) and not any(s.column.name in used for s in tag.senses)
    ]
    counts = any(beside(draft.tags, tag, 1, ("test",)).kind == "clients" for tag in of_kind(draft.tags, "more", "rank"))
    how_long = any(tag.says("asking") for tag in terms)
    asks = (draft.is_split or how_long or draft.has("howmuch", "which")) and not counts
    terms = [tag for tag in terms if not tag.weak] or (
        terms[-1:] if asks and (not draft.topic or len(of_kind(draft.tags, "more")) > 1) else []
    )
    found: list[tuple[ProfiledColumn, Tag | None]] = [(chosen(tag, is_number).column, tag) for tag in terms]
    if draft.order and draft.order.column:
        found.insert(0, (draft.order.column, draft.order.term))
    return found or [
        (tag.senses[0].column, None) for tag in of_kind(draft.tags, "more") if tag.senses and not draft.topic
    ]


def _usual_figures(draft: Draft, column: ProfiledColumn, term: Tag | None) -> list[Measure]:
    """An amount of money may be wanted in all or per client, so it gets both, the likelier first."""
    if stat := _stat_in(term):
        return [_of(stat, column)]
    counted = any(tag.value == "sum" for tag in of_kind(draft.tags, "howmuch"))
    if column.unit != "money" and not counted:
        return [_of("mean", column)]
    in_all = counted or any(tag.says("total") for tag in filter(None, [term, *draft.tags]))
    stats = ("sum", "mean") if in_all or (draft.has("howmuch") and column.meaning == "balance") else ("mean", "sum")
    return [_of(stat, column) for stat in stats]


def _observed_too(draft: Draft, numbers: list[tuple[ProfiledColumn, Tag | None]]) -> list[Measure]:
    """ "More likely to leave" may mean the score or what happened, where the table knows both."""
    view = draft.context.view
    verdict = any(term and term.value == "verdict" and column.name == "churn_probability" for column, term in numbers)
    return [_of("mean", view.catalog.label)] if verdict and view.catalog.label and not view.manifest.has_history else []


def _measured_outcome(draft: Draft) -> Tag | None:
    asks_whether = draft.tags and draft.tags[0].kind in ("verb", "predicted")
    if draft.topic and (
        draft.is_split or asks_whether or beside(draft.tags, draft.topic, -1, ("verb", "who")).kind != "clients"
    ):
        return draft.topic
    compares = (draft.comparison or draft.has("relate", "more")) and not draft.has("spread")
    return next((tag for tag in draft.outcomes if compares and draft.is_split and not tag.says("people")), None)


def _extreme(draft: Draft) -> list[Measure]:
    """ "The highest balance" is a figure, while "who has the highest balance" is a client."""
    order, rank = draft.order, first(reversed(draft.tags), "rank")
    if order is None or rank is None or draft.has("limit", "sort") or (draft.base and not draft.base.measures):
        return []
    earlier = [draft.column(m.column) for m in draft.base.measures if m.column] if draft.base else []
    column = order.column or next(iter(earlier), None)
    if column is None:
        return []
    asked = {chosen(tag, is_number).column.name for tag in draft.tags if likeliest(tag, is_number) and not tag.weak}
    subject = any(tag.value == "who" or tag.kind == "clients" for tag in draft.tags[: draft.tags.index(rank)])
    subject = subject or any(
        not tag.says("what") and beside(draft.tags, tag, 1).kind in ("test", "of")
        for tag in of_kind(draft.tags, "which")
    )
    subject = subject or beside(draft.tags, rank, 1, ("test",)).kind == "clients"
    term = order.term
    several = term is not None and (
        term.kind == "group"
        or "verdict" in term.value
        or term.says("people")
        or (term.says("plural") and not term.says("mass") and term.words[-1] not in column.title)
    )
    figure = column.name in asked or (not (subject or asked or several) and (term is not None or bool(earlier)))
    return [_of("max" if order.descending(column) else "min", column)] if figure else []


def _take_further_numbers(draft: Draft) -> None:
    """ "How many left, and what is their total balance" asks for a second figure without a word for it."""
    for column, term in [pair for pair in _implied_numbers(draft) if pair[1] in draft.tags]:
        asked = term and (
            _stat_in(term) or beside(draft.tags, term, -1, ("verb", "refer")).kind in ("which", "howmuch")
        )
        if asked and term and not term.weak and all(measure.column != column.name for measure in draft.measures):
            draft.measures += _usual_figures(draft, column, term)

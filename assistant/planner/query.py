"""Puts the clauses of a question together as a query of the clients."""

from dataclasses import dataclass, field

from assistant.plan import Plan
from assistant.planner.amounts import as_limit, is_whole
from assistant.planner.comparison import Comparison, take_comparison
from assistant.planner.conditions import where_of
from assistant.planner.context import Context
from assistant.planner.figures import SEVERAL, measure_of
from assistant.planner.followups import continues, dropped_columns, inheritance_note, inherited, refers_back
from assistant.planner.logic import columns_of
from assistant.planner.ranking import Order, take_order
from assistant.planner.reading import check_all_used
from assistant.planner.shares import numerator
from assistant.planner.tags import (
    Tag,
    Tags,
    Unclear,
    beside,
    can_be,
    chosen,
    first,
    is_column,
    is_number,
    likeliest,
    of_kind,
    swapped,
)
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments.base import Condition, Filter, Group, Measure
from tools.arguments.clients import QueryClients, Sort
from tools.filters import conditions

COUNT = Measure(stat="count")
FEW_VALUES = 12
UNPLACED = ("amount", "not", "except", "period", "compare", "missing", "sign", "bound", "client", "named")


@dataclass
class Draft:
    """A query in the making. Each step takes the tags that it uses out of `tags`."""

    tags: Tags
    context: Context
    base: QueryClients | None = None  # the query that a follow-up edits
    measures: list[Measure] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    where: Filter = ()
    comparison: Comparison | None = None
    order: Order | None = None
    notes: list[str] = field(default_factory=list)

    def has(self, *kinds: str) -> bool:
        return first(self.tags, *kinds) is not None

    def take(self, *tags: Tag) -> None:
        self.tags = [tag for tag in self.tags if tag not in tags]

    def column(self, name: str) -> ProfiledColumn:
        return self.context.view.catalog[name]


def query_plan(tags: Tags, context: Context) -> Plan:
    follows = continues(tags, context)
    if (
        not follows
        and (pointing := refers_back(tags))
        and pointing.kind == "refer"
        and not first(tags, "test", "group")
    ):
        raise Unclear(f'Which clients do you mean by "{pointing.text}"?')
    notes = [note for tag in tags for note in tag.notes]
    tags, dropped = dropped_columns(_with_spare_limit(tags, context))
    draft = Draft(
        tags, context, context.last if follows and isinstance(context.last, QueryClients) else None, notes=notes
    )
    draft.tags, draft.comparison = take_comparison(draft.tags, context.view.catalog)
    draft.tags, draft.order = take_order(draft.tags)
    _take_groups(draft)
    _take_measures(draft)
    if follows:
        _inherit(draft, dropped)
    _default_measures(draft)
    draft.where = tuple(dict.fromkeys([*draft.where, *where_of(draft.tags), *(draft.comparison or Comparison()).where]))
    call = _figures(draft) if draft.measures else _listing(draft)
    check_all_used(tags if not draft.comparison else draft.tags, context, *UNPLACED)
    return Plan((call,), tuple(draft.notes))


def _with_spare_limit(tags: Tags, context: Context) -> Tags:
    """A whole number that no column took says how many rows, if the question lists or ranks."""
    spare = next(filter(is_whole, tags), None)
    lists = first(tags, "rank", "sort", "list") or getattr(context.last, "limit", None)
    return swapped(tags, [spare], as_limit(spare)) if spare and lists and not first(tags, "limit") else tags


def _is_category(tag: Tag) -> bool:
    return likeliest(tag, lambda sense: is_column(sense) and sense.column.kind in ("category", "flag"))


def _take_groups(draft: Draft) -> None:
    tested = columns_of(where_of(draft.tags))
    splits = draft.has("spread", "relate", "contrast", "versus") or (
        draft.order and draft.order.direction in ("common", "rare")
    )
    figures = draft.has("measure", "stat", "howmuch")
    for tag in list(draft.tags):
        before = beside(draft.tags, tag, -1, ("limit", "of", "rank", "verb"))
        asked = before.kind in ("which", "spread", "sort") or beside(draft.tags, tag, -1).kind in ("limit", "rank")
        if tag.kind == "group":
            column = tag.senses[0].column
        elif _is_category(tag) and (
            asked or ((splits or figures or draft.order) and (not tag.weak or tag.text.endswith("s")))
        ):
            column = chosen(tag, is_column).column
            if column.name in tested or (draft.order and not asked and not figures and draft.has("clients", "who")):
                continue
        elif can_be(tag, is_number) and (
            (splits and not draft.has("measure") and _is_split_by(draft, tag))
            or (before.kind == "which" and draft.has("measure") and draft.order)
        ):
            column = chosen(tag, is_number).column
        else:
            continue
        wide = (
            column.kind == "number"
            and tag.kind == "term"
            and (column.maximum or 0) - (column.minimum or 0) > FEW_VALUES
        )
        draft.groups.append(Group(column=column.name, bands=() if tag.value == "bands" or wide else None))
        draft.take(tag)
    _split_by_flags(draft)
    if draft.comparison and draft.comparison.group:
        draft.groups.append(draft.comparison.group)
    draft.groups = list({group.column or group.where: group for group in draft.groups}.values())


def _is_split_by(draft: Draft, tag: Tag) -> bool:
    """A number is split when its distribution is asked for, or its bearing on churn."""
    if tag.weak or (draft.comparison and not draft.has("spread")):
        return False
    if draft.has("spread"):
        return not draft.has("group") or "distrib" in (first(draft.tags, "spread") or tag).text.casefold()
    return tag.senses[0].column.role != "score" and (
        draft.has("test")
        or len(of_kind(draft.tags, "term")) == 1
        or any(t.senses[0].column.role == "score" for t in of_kind(draft.tags, "term"))
    )


def _split_by_flags(draft: Draft) -> None:
    """ "Does having a card affect churn" and "the breakdown of churn" split by a flag, and do not filter by it."""
    named = [tag for tag in of_kind(draft.tags, "test") if tag.value == "named"]
    others = [tag for tag in of_kind(draft.tags, "test") if not _is_outcome(draft, tag)]
    if draft.groups or draft.comparison:
        return
    if draft.has("relate") and others:
        test = others[0]
    elif draft.has("spread") and named:
        test = named[0]
    else:
        return
    is_named = (
        test.value == "named"
        or len(columns_of(test.where)) == 1
        and draft.column(columns_of(test.where).pop()).kind == "flag"
    )
    draft.groups.append(Group(column=columns_of(test.where).pop()) if is_named else Group(where=test.where))
    draft.take(test)


def _is_outcome(draft: Draft, test: Tag) -> bool:
    return all(draft.column(name).role == "label" or name == "churn_predicted" for name in columns_of(test.where))


def _share(where: Filter) -> Measure:
    match where:
        case (Condition(op="=", values=(True,)) as test,) if test.values[0] is True:
            return Measure(stat="mean", column=test.column)
    return Measure(stat="share", where=where)


def _take_measures(draft: Draft) -> None:
    for tag in of_kind(draft.tags, "measure", "stat", "rate"):
        if tag.kind == "measure":
            draft.measures.append(measure_of(tag))
        elif tag.value == "count":
            draft.measures.append(COUNT)
        elif tag.value == "share" or tag.kind == "rate":
            _take_share(draft, tag)
        elif draft.base and (columns := [measure.column for measure in draft.base.measures if measure.column]):
            stats = SEVERAL.get(tag.value, (tag.value,))
            draft.measures += [Measure.model_validate({"stat": stat, "column": columns[0]}) for stat in stats]
        elif not (
            draft.has("measure", "test") and tag.value in ("mean", "sum") and (draft.has("measure") or draft.groups)
        ):
            raise Unclear(f'The "{tag.text}" of what? Name a column that holds numbers.')
    rated = {m.column for m in draft.measures if m.stat == "mean"} | {
        c for m in draft.measures for c in columns_of(m.where)
    }
    draft.take(
        *(tag for tag in of_kind(draft.tags, "test") if columns_of(tag.where) <= rated and _is_outcome(draft, tag))
    )


def _take_share(draft: Draft, tag: Tag) -> None:
    if any(
        measure.stat == "share" or (measure.column and draft.column(measure.column).kind == "flag")
        for measure in map(measure_of, of_kind(draft.tags, "measure"))
    ) or any(m.stat == "share" for m in draft.measures):
        return
    tests = numerator(draft.tags, tag, draft.context.view.catalog)
    amount = beside(draft.tags, tag, 1, ("of", "all", "refer"))
    earlier = (
        [m for m in draft.base.measures if m.stat == "share" or (m.column and draft.column(m.column).kind == "flag")]
        if draft.base
        else []
    )
    if amount.kind == "measure" or (likeliest(amount, is_number) and amount.senses[0].column.unit == "money"):
        column = amount.senses[0].column.name
        draft.measures = [
            Measure(stat="share", column=column, where=where_of(of_kind(draft.tags, "test"))),
            *draft.measures,
        ]
        draft.take(amount, *of_kind(draft.tags, "test"))
    elif earlier and columns_of(where_of(tests)) <= columns_of(draft.context.where):
        draft.measures += earlier
    elif tests:
        # "How many left, and what share is that" counts the same clients that the share does.
        draft.measures = [m.model_copy(update={"where": where_of(tests)}) if m == COUNT else m for m in draft.measures]
        draft.measures.append(_share(where_of(tests)))
        draft.take(*tests)
    elif draft.groups or (draft.base and draft.base.group_by):
        draft.measures.append(Measure(stat="share"))
    elif draft.base and draft.base.where:
        whole = draft.has("all") or len(draft.base.where) == 1
        draft.measures.append(_share(draft.base.where if whole else draft.base.where[-1:]))
        draft.base = draft.base.model_copy(update={"where": () if whole else draft.base.where[:-1]})
    else:
        raise Unclear("The share of which clients? Say what they should have in common.")


def _inherit(draft: Draft, dropped: set[str]) -> None:
    base, context = draft.base, draft.context
    split = {group.column for group in draft.groups if group.column} | columns_of(
        (draft.comparison or Comparison()).where
    )
    compared = {name for group in draft.groups for name in columns_of(group.where)}
    kept = inherited(draft.tags, context, dropped, split | compared)
    if base and base.where != context.where:
        kept = base.where
    elif base and refers_back(draft.tags) and (draft.measures or draft.order) and not draft.has("again"):
        # "Those" after "what share have left" may be the leavers; only a count or a share says so plainly.
        kept += tuple(
            part
            for m in base.measures
            if m.stat == "share"
            for part in m.where
            if not draft.has("stat") or draft.measures != list(base.measures)
        )
    draft.where = kept
    draft.notes += inheritance_note(kept, context)
    if base is None:
        return
    lists = (
        draft.has("list", "who")
        and not draft.has("test", "group", "only", "limit")
        or (draft.order and not draft.groups and not base.group_by)
        or (draft.has("list", "which", "who") and refers_back(draft.tags) and not draft.groups and not draft.order)
    )
    if not draft.measures and not lists:
        draft.measures = [_edited(draft, measure) for measure in base.measures]
    if draft.measures and (
        not draft.groups
        or draft.has("and")
        and draft.tags[0].kind != "and"
        or any(t.text.casefold() in ("also", "further") for t in draft.tags)
    ):
        pinned = dropped | {t.column for t in conditions(where_of(draft.tags)) if t.op == "="}
        earlier = [
            group for group in base.group_by if group.column not in pinned and not columns_of(group.where) & pinned
        ]
        draft.groups = [] if draft.has("all") and not draft.groups else list(dict.fromkeys([*earlier, *draft.groups]))


def _edited(draft: Draft, measure: Measure) -> Measure:
    """An earlier figure, for the column or the value that the follow-up names instead."""
    term = next((tag for tag in draft.tags if likeliest(tag, is_number) and not tag.weak), None)
    if term and measure.column:
        draft.take(term)
        stat = term.unit if term.unit in ("sum", "mean") and measure.stat == "count" else measure.stat
        return Measure.model_validate(
            {"stat": stat, "column": chosen(term, is_number).column.name, "other_column": measure.other_column}
        )
    tested = columns_of(measure.where) | (
        {measure.column} if measure.column and draft.column(measure.column).kind == "flag" else set()
    )
    tests = [tag for tag in of_kind(draft.tags, "test") if columns_of(tag.where) <= tested]
    if not tests:
        return measure
    draft.take(*tests)
    kept = tuple(part for part in measure.where if not columns_of((part,)) & columns_of(where_of(tests)))
    return (
        _share(kept + where_of(tests))
        if measure.stat != "count"
        else Measure(stat="count", where=kept + where_of(tests))
    )


def _default_measures(draft: Draft) -> None:
    """The figure that a question implies: a mean for a number, a rate for churn, else a count."""
    split = bool(draft.groups or draft.comparison)
    numbers = _implied_numbers(draft, split=split)
    if draft.measures and not (draft.measures == [COUNT] and draft.base and numbers and not draft.has("stat")):
        return
    draft.measures = []
    if not split and (draft.order or draft.has("limit") or not numbers or _wants_list(draft)):
        _extreme_or_prediction(draft)
        return
    outcome = next((tag for tag in of_kind(draft.tags, "test") if _is_outcome(draft, tag)), None)
    for column, stat in numbers:
        stats = (
            [stat]
            if stat
            else ["mean", "sum"]
            if column.unit == "money" or draft.has("howmuch") and column.role != "score" and column.unit is None
            else ["mean"]
        )
        if (
            draft.has("howmuch", "rank", "more")
            and (column.meaning == "balance" or column.name == "expected_outflow")
            and not stat
        ):
            stats.reverse()
        draft.measures += [Measure.model_validate({"stat": name, "column": column.name}) for name in stats]
    label = draft.context.view.catalog.label
    if (
        [column.name for column, _ in numbers] == ["churn_probability"]
        and draft.has("more")
        and label
        and not draft.context.view.manifest.has_history
    ):
        draft.measures.append(Measure(stat="mean", column=label.name))
    if numbers:
        return
    if (
        outcome
        and (outcome.value == "named" or not draft.has("clients") or draft.has("more") and draft.comparison)
        and not (draft.order and outcome.value != "named")
    ):
        rate, count = _share(outcome.where), Measure(stat="count", where=outcome.where)
        draft.measures = [count, rate] if outcome.text.endswith("ers") else [rate, count]
        draft.take(outcome)
    elif draft.has("relate") and label:
        draft.measures = [Measure(stat="mean", column=label.name)]
    elif draft.order and draft.order.direction in ("best", "worst") and label and not draft.has("test"):
        draft.measures = [Measure(stat="mean", column=label.name)]
    else:
        draft.measures = [COUNT, Measure(stat="share")] if draft.has("spread") else [COUNT]


def _implied_numbers(draft: Draft, *, split: bool) -> list[tuple[ProfiledColumn, str]]:
    """The numeric columns that the question mentions without a figure, each with the figure that its words imply."""
    used = columns_of(where_of(draft.tags)) | {group.column for group in draft.groups}
    terms = [
        tag for tag in draft.tags if likeliest(tag, is_number) and not any(s.column.name in used for s in tag.senses)
    ]
    terms = [tag for tag in terms if not tag.weak] or (terms[-1:] if split or draft.has("howmuch", "which") else [])
    total = "sum" if any(tag.value == "sum" for tag in of_kind(draft.tags, "howmuch")) else ""
    found = [(chosen(tag, is_number).column, tag.unit if tag.unit in ("sum", "mean") else total) for tag in terms]
    if split and draft.order and draft.order.column:
        term = draft.order.term
        found.insert(0, (draft.order.column, term.unit if term and term.unit in ("sum", "mean") else ""))
    found = found or [(tag.senses[0].column, "") for tag in of_kind(draft.tags, "more") if tag.senses]
    if not found and draft.has("howmuch") and (balance := draft.context.lexicon.concept("balance")):
        found = [(balance, "")]
    return list(dict.fromkeys(found))


def _wants_list(draft: Draft) -> bool:
    asks = first(draft.tags, "list", "which", "who", "howmuch", "term")
    if draft.base and not draft.base.measures and not draft.has("which", "howmuch"):
        return True
    if asks is None or asks.kind in ("term", "howmuch"):
        return False
    subject = beside(draft.tags, asks, 1, ("test", "of", "verb", "me", "all"))
    listed = asks.kind == "list" and not (subject.kind == "term" and subject.unit)
    return listed or asks.kind == "who" or subject.kind in ("clients", "refer")


def _extreme_or_prediction(draft: Draft) -> None:
    """ "The highest balance" is a figure, while "who has the highest balance" is a client."""
    order = draft.order
    if (
        order
        and order.column
        and not draft.has("limit", "sort", "list")
        and not (draft.base and not draft.base.measures)
    ):
        rank = of_kind(draft.tags, "rank")[-1]
        asked = [tag for tag in draft.tags if likeliest(tag, is_number) and not tag.weak]
        same = any(chosen(tag, is_number).column is order.column for tag in asked)
        subject = (
            first(draft.tags[: draft.tags.index(rank)], "who", "clients")
            or beside(draft.tags, rank, 1).kind == "clients"
        )
        plural = (
            order.term is not None
            and order.term.text.casefold().endswith(("ers", "ces", "ies"))
            and not draft.has("which")
        )
        if same or (
            order.term
            and not subject
            and not asked
            and not plural
            and order.term.kind == "term"
            and "verdict" not in order.term.value
        ):
            draft.measures = [
                Measure(stat="max" if order.descending(order.column) else "min", column=order.column.name)
            ]
    elif not order and not draft.has("list", "who", "limit"):
        topic = next(
            (tag for tag in of_kind(draft.tags, "test") if tag.value == "named" and _is_outcome(draft, tag)), None
        )
        predicted = any(
            sense.column.name == "churn_predicted" for tag in of_kind(draft.tags, "term") for sense in tag.senses
        )
        if predicted:
            draft.measures = [Measure(stat="mean", column=name) for name in ("churn_predicted", "churn_probability")]
        elif topic and not _wants_list(draft) and beside(draft.tags, topic, -1, ("verb",)).kind != "clients":
            draft.measures = [_share(topic.where)]
            draft.take(topic)


def _limit(draft: Draft) -> int | None:
    limits = {int(tag.numbers[0]) for tag in of_kind(draft.tags, "limit")}
    if len(limits) > 1:
        raise Unclear("How many rows do you want? I found more than one number for that.")
    return limits.pop() if limits else None


def _figures(draft: Draft) -> QueryClients:
    measures = list(dict.fromkeys(draft.measures))
    if draft.comparison and draft.comparison.sides:
        measures = [_for_side(measure, side) for measure in measures for side in draft.comparison.sides]
    _check_terms_used(draft, measures)
    limit, sort = _limit(draft), None
    if draft.groups and (draft.order or limit):
        sorted_by = draft.column(measures[0].column) if measures[0].column else None
        sort = Sort(descending=draft.order.descending(sorted_by) if draft.order else True)
    elif draft.groups and draft.base and draft.base.group_by == tuple(draft.groups):
        sort, limit = draft.base.sort, draft.base.limit
    elif limit or (draft.order and measures[0].stat not in ("min", "max")):
        return _among_the_top(draft, measures)
    return QueryClients(
        where=draft.where, measures=tuple(measures), group_by=tuple(draft.groups), sort=sort, limit=limit
    )


def _among_the_top(draft: Draft, measures: list[Measure]) -> QueryClients:
    rank = first(draft.tags, "rank", "limit", "sort")
    raise Unclear(
        f'I cannot combine "{rank.text if rank else ""}" with that figure. Ask for the list first and then about "them", or say what to group by.'
    )


def _for_side(measure: Measure, side: Filter) -> Measure:
    if measure.stat == "share" and measure.where:
        raise Unclear("Those groups overlap, so I cannot set their shares side by side. Ask about each in turn.")
    return measure.model_copy(update={"where": measure.where + side})


def _check_terms_used(draft: Draft, measures: list[Measure]) -> None:
    used = columns_of(draft.where) | {group.column for group in draft.groups}
    used |= {name for part in (*measures, *draft.groups) for name in columns_of(part.where)}
    used |= {name for measure in measures for name in (measure.column, measure.other_column)}
    for tag in of_kind(draft.tags, "term"):
        topic = tag.senses[0].column.name in ("churn_probability", "churn_predicted") and bool(
            used & {"risk_tier", "churn_predicted", "churn_probability"}
        )
        if not tag.weak and not topic and not any(sense.column.name in used for sense in tag.senses):
            raise Unclear(
                f'What should I do with "{tag.text}"? Give it a value or a threshold, or ask to split by it.',
                tag,
                [f"by {tag.text}"],
            )


def _listing(draft: Draft) -> QueryClients:
    base = draft.base if draft.base and not draft.base.measures else QueryClients()
    limit = _limit(draft)
    shown = [chosen(tag, is_column).column.name for tag in draft.tags if can_be(tag, is_column) and not tag.weak]
    if not (draft.where or draft.order or limit or draft.base or draft.has("clients", "all")):
        raise Unclear(
            "What would you like to know about the clients?"
            if not shown
            else f"What would you like to know about {draft.column(shown[0]).title}?"
        )
    if draft.has("versus", "relate", "spread") or (draft.has("more") and not draft.order):
        raise Unclear(
            "What should I compare, and by which figure? For example: churn rate for one group versus another."
        )
    sort = _sort(draft, base)
    single = (
        any(tag.value == "one" for tag in of_kind(draft.tags, "clients"))
        or any(tag.text.casefold() in ("is", "has", "was") for tag in of_kind(draft.tags[:3], "verb"))
        and "verdict" not in (draft.order.term.value if draft.order and draft.order.term else "")
    )
    if (
        limit is None
        and draft.has("rank")
        and single
        and not any(tag.value == "many" for tag in of_kind(draft.tags, "clients"))
    ):
        limit = 1
    return QueryClients(
        where=draft.where,
        columns=tuple(dict.fromkeys([*base.columns, *shown])),
        sort=sort,
        limit=limit or base.limit,
        include_leavers=draft.has("leavers") or base.include_leavers,
    )


def _sort(draft: Draft, base: QueryClients) -> Sort | None:
    order, context = draft.order, draft.context
    if order is None:
        return base.sort
    column = order.column or (draft.column(base.sort.column) if base.sort and base.sort.column else None)
    if order.column is None and base.sort and all(tag.text.casefold() == "top" for tag in of_kind(draft.tags, "rank")):
        return base.sort
    if column is None:
        topic = next(
            (tag for tag in of_kind(draft.tags, "test") if tag.value == "named" and _is_outcome(draft, tag)), None
        )
        words = {tag.text.casefold() for tag in of_kind(draft.tags, "rank")}
        by_size = not topic and not words <= {"top", "bottom", "worst"}
        column = context.column("balance" if by_size else "churn_probability")
        draft.where = tuple(part for part in draft.where if not topic or part not in topic.where)
        draft.notes.append(f"I ranked by {column.title}.")
    return Sort(column=column.name, descending=order.descending(column))

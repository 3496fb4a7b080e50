"""Puts the clauses of a question together as a query of the clients."""

from assistant.plan import Plan
from assistant.planner.clauses.amounts import as_limit, is_whole
from assistant.planner.clauses.conditions import where_of
from assistant.planner.clauses.logic import alternatives, columns_of, one_of
from assistant.planner.context import Context
from assistant.planner.language.tags import Tags, Unclear, beside, first, of_kind, swapped
from assistant.planner.queries.checks import check_answers, check_readable
from assistant.planner.queries.comparison import between, take_comparison
from assistant.planner.queries.draft import Draft
from assistant.planner.queries.followups import (
    continues,
    dropped_columns,
    inheritance_note,
    inherited,
    refers_back,
    widened,
    with_earlier_side,
)
from assistant.planner.queries.implied import COUNT, implied_measures
from assistant.planner.queries.listing import listing, wants_list
from assistant.planner.queries.measures import edited, take_measures
from assistant.planner.queries.ranking import take_order
from assistant.planner.queries.splits import take_groups
from churn_engine.errors import UserError
from tools.arguments import Filter, Measure
from tools.filters import conditions
from tools.measures import is_rate
from tools.toolbox.query_clients.arguments import QueryClients, Sort
from tools.toolbox.query_clients.listing import client_list


def query_plan(tags: Tags, context: Context) -> Plan:
    follows = continues(tags, context)
    check_readable(tags, context, follows=follows)
    tags = with_earlier_side(widened(tags, context), context) if follows else tags
    tags, dropped = dropped_columns(_with_spare_limit(tags, context), context)
    draft = _draft(tags, context, follows=follows)
    take_groups(draft)
    take_measures(draft)
    if follows:
        _inherit(draft, dropped)
    draft.measures = draft.measures or implied_measures(draft)
    call = _figures(draft) if draft.measures else listing(draft)
    check_answers(call, draft, tags, follows=follows)
    return Plan((*_split_up(call, draft), call), (*(note for tag in tags for note in tag.notes), *draft.notes))


def _draft(tags: Tags, context: Context, *, follows: bool) -> Draft:
    base = context.last if follows and isinstance(context.last, QueryClients) else None
    tags, comparison = take_comparison(tags, context.view.catalog)
    tags, order = take_order(tags, context.view.catalog, follows_a_list=base is not None and not base.measures)
    return Draft(tags, context, base, comparison, order)


def _with_spare_limit(tags: Tags, context: Context) -> Tags:
    """A whole number that no column took says how many rows, if the question lists or ranks."""
    spare = next(filter(is_whole, tags), None)
    lists = first(tags, "rank", "sort", "list") or getattr(context.last, "sort", None)
    return swapped(tags, [spare], as_limit(spare)) if spare and lists and not first(tags, "limit") else tags


def _inherit(draft: Draft, dropped: set[str]) -> None:
    base, context = draft.base, draft.context
    # A share of the earlier clients has moved some of their conditions into its numerator.
    moved = base is not None and base.where != context.where
    # Among leavers, the churn rate would be 100%.
    rated = {m.column for m in draft.measures if m.column and is_rate(m, context.view.catalog)}
    lifted = dropped | draft.split_columns | {name for name in rated if draft.column(name).kind == "flag"}
    draft.kept = base.where if base and moved else inherited(draft.tags, context, lifted)
    draft.notes += inheritance_note(draft.kept, context)
    if not draft.has("test") and draft.kept != context.where:
        draft.take(*of_kind(draft.tags, "not"))  # "and those without?"
    if base:
        _inherit_measures(draft, base)
        _inherit_groups(draft, base, dropped)


def _inherit_measures(draft: Draft, base: QueryClients) -> None:
    rates = [measure for measure in base.measures if is_rate(measure, draft.context.view.catalog)]
    implies_its_own = (draft.has("howmuch") and draft.has("term")) or (draft.topic and draft.groups)
    if draft.measures == [COUNT] and rates and not draft.has("test", "clients", "among"):
        # After a rate, "how many is that" counts its numerator.
        draft.measures = [Measure(stat="count", where=m.where or (one_of(m.column or "", [True]),)) for m in rates]
    elif not (draft.measures or implies_its_own or _turns_to_list(draft, base)):
        draft.measures = [edited(draft, measure) for measure in base.measures]


def _inherit_groups(draft: Draft, base: QueryClients, dropped: set[str]) -> None:
    replaced = draft.groups or (draft.has("all") and not base.where) or (draft.has("drop") and draft.has("spread"))
    if (draft.measures or draft.has("howmuch")) and (not replaced or any(tag.says("also") for tag in draft.tags)):
        pinned = dropped | {test.column for test in conditions(where_of(draft.tags)) if test.op == "="}
        earlier = [group for group in base.group_by if not ({group.column} | columns_of(group.where)) & pinned]
        draft.groups = list(dict.fromkeys([*earlier, *draft.groups]))


def _turns_to_list(draft: Draft, base: QueryClients) -> bool:
    if draft.groups:
        return False
    if draft.order:
        return (
            not base.group_by
            or draft.has("clients")
            or (draft.order.column is not None and any(tag.value == "who" for tag in draft.tags))
        )
    return wants_list(draft) and bool(refers_back(draft.tags) or not draft.has("test", "only", "limit", "term"))


def _figures(draft: Draft) -> QueryClients:
    measures = list(dict.fromkeys(draft.measures))
    if draft.comparison and draft.comparison.sides:
        measures = [_for_side(measure, side) for measure in measures for side in draft.comparison.sides]
    call = QueryClients(where=draft.where, measures=tuple(measures), group_by=tuple(draft.groups))
    if draft.groups and (draft.order or draft.limit):
        column = draft.column(measures[0].column) if measures[0].column else None
        sort = Sort(descending=draft.order.descending(column) if draft.order else True)
        return call.model_copy(update={"sort": sort, "limit": draft.limit})
    if draft.groups and draft.base and draft.base.group_by == call.group_by:
        return call.model_copy(update={"sort": draft.base.sort, "limit": draft.base.limit})
    if draft.limit and draft.order:
        return _of_the_top(call, draft)
    if draft.limit or (draft.order and measures[0].stat not in ("min", "max")):
        rank = of_kind(draft.tags, "rank", "limit", "sort", "list")[0]
        raise Unclear(f'I could not tell what "{rank.text}" applies to. Say what to rank, or what to split by.')
    return call


def _for_side(measure: Measure, side: Filter) -> Measure:
    if measure.stat == "share" and measure.where:
        raise Unclear("Those groups overlap, so I cannot set their shares side by side. Ask about each in turn.")
    return measure.model_copy(update={"where": measure.where + side})


def _split_up(call: QueryClients, draft: Draft) -> list[QueryClients]:
    """ "In France and Spain" may ask for one figure or for one each, so both are given."""
    union = next((tag for tag in of_kind(draft.tags, "test") if tag.value == "and"), None)
    if union is None or not call.measures or call.group_by:
        return []
    group = between(alternatives(union.where), draft.context.view.catalog).group
    return [call.model_copy(update={"group_by": (group,)})] if group else []


def _of_the_top(call: QueryClients, draft: Draft) -> QueryClients:
    """In "how many of the 50 riskiest are women", the ranking picks the clients and the predicate counts among them."""
    rank = of_kind(draft.tags, "rank", "limit")[-1]
    verb = beside(draft.tags, rank, 1, ("clients", "test", "in", "with", "of"))
    outer = of_kind(draft.tags[draft.tags.index(verb) :], "test") if verb.kind == "verb" else []
    draft.take(*outer, *of_kind(draft.tags, "which", "howmuch"))
    top = listing(draft)
    ids = [row[0] for row in client_list(draft.context.view, top).rows]
    if not ids:
        raise UserError("No client matches.")
    draft.notes.append(
        f"The clients are the first {len(ids):,} by {draft.column(top.sort.column or '').title if top.sort else 'id'}."
    )
    return call.model_copy(update={"where": (one_of("client_id", ids), *where_of(outer))})

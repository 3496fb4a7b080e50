"""A list or ranking of clients."""

from assistant.planner.clauses.logic import columns_of
from assistant.planner.clauses.people import is_plural
from assistant.planner.language.tags import Unclear, beside, first, of_kind
from assistant.planner.language.terms import can_be, chosen, is_column, is_score, likeliest
from assistant.planner.queries.draft import Draft
from tools.arguments import Filter
from tools.toolbox.query_clients.arguments import QueryClients, Sort


def wants_list(draft: Draft) -> bool:
    """Whether the question asks for clients, and not for a figure about them."""
    asks = first(draft.tags, "list", "which", "howmuch", "term")
    if draft.base and not draft.base.measures and not draft.has("which", "howmuch"):
        return True
    if asks is None or asks.kind in ("term", "howmuch"):
        return False
    subject = beside(draft.tags, asks, 1, ("test", "of", "me", "all"))
    if asks.kind == "which":
        return subject.kind in ("clients", "refer") or (not asks.says("what") and subject.kind == "verb")
    figure = subject.kind == "term" and (bool(subject.unit) or (bool(subject.weak) and likeliest(subject, is_score)))
    return asks.value == "who" or not (figure or beside(draft.tags, asks, 1) is draft.topic)


def listing(draft: Draft) -> QueryClients:
    base = draft.base if draft.base and not draft.base.measures else QueryClients()
    shown = [chosen(tag, is_column).column for tag in draft.tags if can_be(tag, is_column) and not tag.weak]
    everyone = draft.has("clients", "all") and draft.has("list") and not any(tag.says("model") for tag in draft.tags)
    if not (draft.where or draft.order or draft.limit or draft.base or everyone):
        raise Unclear(f"What would you like to know about {shown[0].title if shown else 'the clients'}?")
    if draft.has("versus", "relate", "spread", "howmuch") or (draft.has("more") and not draft.order):
        raise Unclear(
            "Which figure do you want, and for whom? For example: the churn rate of one group versus another."
        )
    names_clients = draft.has("clients", "list", "those", "all") or any(
        tag.says("people") or tag.says("plural") for tag in draft.tags
    )
    if (draft.has("which") or not names_clients) and not (
        draft.order or draft.limit or draft.base or wants_list(draft)
    ):
        raise Unclear("Do you want a list of those clients, or a figure such as their number or churn rate?")
    _check_clients_are_ranked(draft)
    shown += [draft.column(name) for name in sorted(columns_of(_take_predicate(draft)))]
    sort = _sort(draft, base)
    return QueryClients(
        where=draft.where,
        columns=tuple(dict.fromkeys([*base.columns, *(column.name for column in shown)])),
        sort=sort,
        limit=draft.limit or (1 if _asks_for_one(draft) else base.limit),
        include_leavers=draft.has("leavers") or base.include_leavers,
    )


def _check_clients_are_ranked(draft: Draft) -> None:
    """ "Which product is most at risk" ranks something that no group was found for."""
    for which in of_kind(draft.tags, "which") if draft.order and not draft.has("clients", "refer") else ():
        subject = beside(draft.tags, which, 1)
        if can_be(subject, is_column) and beside(draft.tags, subject, 1).kind in ("verb", "rank"):
            raise Unclear(f'Which column is "{subject.text}"? Name it, as in "average risk by region".')


def _take_predicate(draft: Draft) -> Filter:
    """ "Is the oldest client active" shows whether they are, and does not look for the oldest who is."""
    if [tag.kind for tag in draft.tags[:4]] != ["verb", "rank", "clients", "test"] or is_plural(draft.tags):
        return ()
    test = draft.tags[3]
    draft.take(test)
    return test.where


def _asks_for_one(draft: Draft) -> bool:
    """ "The oldest client" and "who has the most" want one row. "Who is likely to leave" wants several."""
    if not draft.has("rank") or is_plural(draft.tags) or draft.has("sort"):
        return False
    verdict = draft.order and draft.order.term and "verdict" in draft.order.term.value
    described = any(beside(draft.tags, which, 1).kind == "test" for which in of_kind(draft.tags, "which"))
    singular = any(tag.says("singular") for tag in of_kind(draft.tags if described else draft.tags[:3], "verb"))
    return draft.has("clients") or (singular and not verdict)


def _sort(draft: Draft, base: QueryClients) -> Sort | None:
    order, ranks = draft.order, of_kind(draft.tags, "rank")
    if order is None or (order.column is None and base.sort and ranks and all(tag.says("top") for tag in ranks)):
        return base.sort
    column = order.column or (draft.column(base.sort.column) if base.sort and base.sort.column else None)
    if column is None:
        by_size = not draft.topic and any(tag.says("size") for tag in ranks)
        if not (by_size or draft.topic or all(tag.says("end") for tag in ranks)):
            raise Unclear(f'"{ranks[-1].text}" by what? Name a column that holds numbers.')
        column = draft.context.column("balance" if by_size else "churn_probability")
        draft.notes.append(f"I ranked by {column.title}.")
    if column.name == "churn_probability" and draft.topic and draft.topic.value == "named":
        draft.take(draft.topic)
    return Sort(column=column.name, descending=order.descending(column))

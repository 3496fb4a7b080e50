"""The figures that a query's wording implies, where it names none."""

from assistant.planner.clauses.conditions import where_of
from assistant.planner.clauses.logic import columns_of
from assistant.planner.language.tags import Tag, Tags, Unclear, beside, first, of_kind
from assistant.planner.language.terms import chosen, is_number, likeliest
from assistant.planner.queries.draft import Draft
from assistant.planner.queries.listing import wants_list
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Condition, Filter, Measure

COUNT = Measure(stat="count")
GROUP_SHARE = Measure(stat="share")


def implied_measures(draft: Draft) -> list[Measure]:
    """A mean for a number, a rate for churn, and a count for groups. None for a list."""
    if draft.has("overview"):
        return _overview(draft)
    if not draft.is_split and draft.order:
        return _extreme(draft)
    which = first(draft.tags, "which")
    if which and which.says("choosing") and likeliest(beside(draft.tags, which, 1), is_number) and not draft.is_split:
        raise Unclear("Which figure do you want for each? For example: the number of clients, or their churn rate.")
    if not draft.is_split and (draft.has("limit") or wants_list(draft)):
        return []
    return _of_numbers(draft) or _of_predictions(draft) or _of_outcome(draft) or _of_groups(draft)


def _of_numbers(draft: Draft) -> list[Measure]:
    numbers = _implied_numbers(draft)
    related = draft.has("relate") or any(tag.says("against") for tag in draft.tags)
    if len(numbers) == 2 and related and not draft.is_split:
        return [figure_of("correlation", numbers[0][0], other_column=numbers[1][0].name)]
    if numbers and draft.is_split and (topic := draft.topic) and draft.has("more"):
        draft.take(topic)
        return [*implied_measures(draft), rate_of(topic.where)]
    usual = [measure for column, term in numbers for measure in _usual_figures(draft, column, term)]
    return [*usual, *_observed_too(draft, numbers)]


def _of_predictions(draft: Draft) -> list[Measure]:
    if not any(sense.column.name == "churn_predicted" for tag in of_kind(draft.tags, "term") for sense in tag.senses):
        return []
    predicted = [Measure(stat="mean", column=name) for name in ("churn_predicted", "churn_probability")]
    observed = [tag for tag in draft.outcomes if beside(draft.tags, tag, -1).kind in ("and", "versus")]
    draft.take(*observed, *of_kind(draft.tags, "versus"))  # "predicted and actual churn"
    return [*predicted, *(rate_of(tag.where) for tag in observed)]


def _of_outcome(draft: Draft) -> list[Measure]:
    howmuch = first(draft.tags, "howmuch")
    if howmuch and not draft.is_split and beside(draft.tags, howmuch, 1) is not draft.topic:
        raise Unclear("How much of what? Name a column that holds amounts.")
    if (outcome := _measured_outcome(draft)) is None:
        return []
    draft.take(outcome)
    rate, count = rate_of(outcome.where), Measure(stat="count", where=outcome.where)
    rank = first(reversed(draft.tags), "rank", "sort", "limit")
    if draft.order and rank and beside(draft.tags, rank, 1).kind == "clients":
        return [count, rate]  # "loses the most customers"
    return [rate, count] if draft.is_split else [rate]


def _of_groups(draft: Draft) -> list[Measure]:
    """Groups are counted, unless the question judges them: the best is the one that churns least."""
    if not draft.is_split:
        return []
    better = any(tag.says("judging") for tag in of_kind(draft.tags, "more"))
    best = draft.order and draft.order.direction in ("best", "worst")
    judges = draft.has("relate") or ((better or best) and not draft.has("test"))
    if judges and (label := draft.context.view.catalog.label):
        return [figure_of("mean", label)]
    against_rest = any(group.where for group in draft.groups)
    if against_rest and (more := first(draft.tags, "more")) and beside(draft.tags, more, 1).kind != "clients":
        raise Unclear(f'What should I compare in "{more.text}"? Name a figure, such as a share or an average.')
    return [COUNT, GROUP_SHARE] if draft.has("spread") and draft.groups else [COUNT]


def rate_of(where: Filter) -> Measure:
    match where:
        case (Condition(op="=", values=(True,)) as test,):
            return Measure(stat="mean", column=test.column)
    return Measure(stat="share", where=where)


def figure_of(stat: str, column: ProfiledColumn, **more: object) -> Measure:
    return Measure.model_validate({"stat": stat, "column": column.name, **more})


def _overview(draft: Draft) -> list[Measure]:
    """How many clients there are, and the averages that say most about them."""
    draft.take(*filter(None, [draft.topic]))
    columns = map(draft.context.lexicon.concept, ("label", "churn_probability", "balance", "age", "tenure"))
    fixed = columns_of(where_of(draft.outcomes))
    averaged = [column for column in columns if column and column.kind in ("number", "flag")]
    return [COUNT, *(figure_of("mean", column) for column in averaged if column.name not in fixed)]


def stat_in(term: Tag | None) -> str:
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
    if stat := stat_in(term):
        return [figure_of(stat, column)]
    counted = any(tag.value == "sum" for tag in of_kind(draft.tags, "howmuch"))
    if column.unit != "money" and not counted:
        return [figure_of("mean", column)]
    in_all = counted or any(tag.says("total") for tag in filter(None, [term, *draft.tags]))
    stats = ("sum", "mean") if in_all or (draft.has("howmuch") and column.meaning == "balance") else ("mean", "sum")
    return [figure_of(stat, column) for stat in stats]


def _observed_too(draft: Draft, numbers: list[tuple[ProfiledColumn, Tag | None]]) -> list[Measure]:
    """ "More likely to leave" may mean the score or what happened, where the table knows both."""
    view = draft.context.view
    verdict = any(term and term.value == "verdict" and column.name == "churn_probability" for column, term in numbers)
    return (
        [figure_of("mean", view.catalog.label)]
        if verdict and view.catalog.label and not view.manifest.has_history
        else []
    )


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
    if (column := order.column or next(iter(earlier), None)) is None:
        return []
    asked = {chosen(tag, is_number).column.name for tag in draft.tags if likeliest(tag, is_number) and not tag.weak}
    of_clients = _asks_who(draft.tags, rank) or (order.term and _names_several(order.term, column))
    figure = column.name in asked or (not (asked or of_clients) and (order.term or earlier))
    return [figure_of("max" if order.descending(column) else "min", column)] if figure else []


def _asks_who(tags: Tags, rank: Tag) -> bool:
    which = any(not tag.says("what") and beside(tags, tag, 1).kind in ("test", "of") for tag in of_kind(tags, "which"))
    ranked = beside(tags, rank, 1, ("test",))
    clients = first(tags[: tags.index(rank)], "clients") or (ranked.kind == "clients" and not ranked.says("anyone"))
    return bool(which or clients or any(tag.value == "who" for tag in tags))


def _names_several(term: Tag, column: ProfiledColumn) -> bool:
    """As in "the top earners" and "the biggest balances", but not "the highest savings"."""
    plural = term.says("plural") and not term.says("mass") and term.words[-1] not in column.title
    return plural or term.says("people") or term.kind == "group" or "verdict" in term.value


def take_further_numbers(draft: Draft) -> None:
    """ "How many left, and what is their total balance" asks for a second figure without a word for it."""
    for column, term in [pair for pair in _implied_numbers(draft) if pair[1] in draft.tags]:
        asked = term and (stat_in(term) or beside(draft.tags, term, -1, ("verb", "refer")).kind in ("which", "howmuch"))
        if asked and term and not term.weak and all(measure.column != column.name for measure in draft.measures):
            draft.measures += _usual_figures(draft, column, term)

"""A follow-up as the whole request that it means."""

import math
from collections.abc import Collection
from typing import Any

from assistant.planner.conditions import Conditions, negated, number, plain, pooled, without_opposites
from assistant.planner.context import Context
from assistant.planner.grammar import Node, symbols_of
from assistant.planner.mentions import Mention
from assistant.planner.periods import A_YEAR_EARLIER
from assistant.planner.queries import leavers_apart
from assistant.planner.request import Request, Unclear
from assistant.planner.words import reply
from tools.access.catalog import Catalog
from tools.arguments import Condition, Filter, Group
from tools.query.filters import conditions as tests_in
from tools.query.filters import tested_names

OF_THE_HEAD = ("topic", "explained", "group", "against", "of", "settings", "running", "having", "chart")
CUTS = ("top", "top_percent", "nth")
RANKING = ("order", "sort", "per", *CUTS)
STATISTICS = ("mean", "median", "sum", "min", "max", "std", "stats", "percentile")
FIGURES = ("churn", "retention", "count", "share", *STATISTICS)
CLAUSES = {"where": ("where",), "by": ("by", "having", *RANKING), "in": ("periods",), "top": CUTS}


def followed(edit: Request, part: Node, conditions: Conditions) -> Request:
    """`edit` holds what the follow-up states; `part` also has what it swaps or drops."""
    if edit.head != "same" and not conditions.context.steps:
        return edit
    last = conditions.context.last
    for clause in part[1:]:
        match clause:
            case ("drop", _, what):
                last = _dropped(last, what, conditions)
            case ("swap", _, what):
                last = _swapped(last, what, conditions)
            case ("switch", "rest"):
                last = last.changed(where=(*last.where[:-1], *negated(last.where[-1:])))
    edit = _in_view_of(edit, last, conditions.catalog)
    if edit.having and not (last.by or edit.by) and isinstance(limit := edit.having[0][2], float):
        last = _with_number(last, Mention("NUMBER", number=limit), conditions)  # with no groups, it tests clients
        edit = edit.without("having")
    is_reordered = edit.sort and last.head in ("calls", *FIGURES) and not last.by
    if is_reordered or (last.head in ("list", "calls") and edit.by and not edit.top):
        last = Request(head="list", where=conditions.context.those(), periods=last.periods)
    if edit.head != "same":
        last = _under_head(last, edit)
    elif edit.explained:  # "why the jump?"
        last = last.changed(by=tuple(split for split in last.by if split not in last.time_splits), chart=None)
    return _widened(last, edit) if "add" in part[1] else _replaced(last, edit)


def _in_view_of(edit: Request, last: Request, catalog: Catalog) -> Request:
    """The reader does not see the last request, and some edits mean something else after one kind of it."""
    match last, edit:
        case Request(sort=str()), Request(by=(Group(column=str(name)),)) if name in catalog:
            return edit if catalog[name].values else edit.changed(by=(), sort=name)  # "by balance" is another order
        case Request(head="churn", by=(_, *_)), Request(head="count"):  # a churn rate comes with its counts
            return edit.changed(head="same", where=leavers_apart(edit.where, catalog)[1])
        case _, Request(head="share", group=()) if last.head == "share" or last.head not in (*FIGURES, "list"):
            return edit.changed(head="same")  # such answers hold shares
        case Request(head="topics"), Request(head="churn"):
            return edit.changed(head="same")
        case Request(periods=(now, *_)), Request(periods=(then,)) if then in (A_YEAR_EARLIER, "previous year"):
            return edit.changed(periods=(now, A_YEAR_EARLIER))
    return edit


def about_the_figure(part: Node, context: Context) -> Request | None:
    """A bare "why?" or "what should we do about it?" is read as one about a client. After a figure it is about that."""
    head, *rest = symbols_of(part)
    if head not in ("explain", "advice") or rest != ["them"] or not context.steps:
        return None
    if context.last.head not in (*FIGURES, "pockets"):
        return Request(head="advice") if head == "advice" and not any(step.clients for step in context.steps) else None
    if head == "advice":
        return Request(head="advice", where=leavers_apart(context.those(), context.view.catalog)[1])
    figure = Request(head="churn") if context.last.head == "pockets" else context.last
    return figure.without(*CLAUSES["by"], "chart").changed(explained=True, where=context.those())


def of_those(request: Request, last: Request) -> Request:
    """ "Those" are the clients of the last answer's period, and in its groups unless one of them led."""
    if request.head in (*FIGURES, "list", "profile", "pockets", "topics") and not request.periods:
        request = request.changed(periods=last.periods)
    keeps_groups = request.head in FIGURES and last.head in FIGURES and not (request.by or last.order)
    return request.changed(by=last.by) if keeps_groups else request


def _under_head(last: Request, edit: Request) -> Request:
    """What another head keeps of the last request."""
    kept = last.without(*OF_THE_HEAD).changed(head=edit.head)
    if (last.head == "list") != (edit.head == "list"):
        kept = kept.without(*RANKING, "by", "show")
    if last.head == "share" and edit.head in ("count", "list"):
        kept = kept.changed(where=(*last.where, *last.group))
    if edit.head in STATISTICS:
        return kept.changed(columns=last.columns or ((last.sort,) if last.sort else ()))
    if edit.head == "share" and not edit.group and last.head == "sum":
        kept = kept.changed(of=last.columns[0])
    if edit.head == "share" and not edit.group and not last.by:
        group = tuple(part for part in last.where if part not in edit.where) if edit.where else last.where[-1:]
        return kept.changed(group=group, where=tuple(part for part in last.where if part not in group), columns=())
    return kept.without("columns")


def _replaced(last: Request, edit: Request) -> Request:
    """A condition takes the place of those on the same column."""
    if edit.by:
        last = _opened(last.without(*RANKING, "show").changed(head="count") if last.head == "list" else last, edit)
    if last.group and _on_columns(last.group, tested_names(edit.where)):  # "and low risk?" profiles another group
        edit = edit.changed(group=edit.where, where=())
    rivals = _on_columns(last.where, tested_names(edit.where))
    is_exclusion = all(test.op in ("!=", "not_in") for test in tests_in(edit.where))
    kept = without_opposites(tuple(part for part in last.where if is_exclusion or part not in rivals), edit.where)
    over_time = last.time_splits if edit.split_columns else ()
    parts = edit.stated | {"head": last.head, "where": (*kept, *edit.where), "settings": last.settings | edit.settings}
    groups = [split for split in last.by if split.column and not edit.split_columns and last.head in FIGURES]
    # A trend stays a trend, and groups stay apart over time.
    parts |= {"by": (*groups, *edit.by, *over_time)} if edit.by else {}
    return last.without(*CUTS if edit.stated.keys() & CUTS else ()).changed(**parts)


def _opened(last: Request, edit: Request) -> Request:
    """A split takes the place of one value of its own column."""
    singled = [part for part in _on_columns(last.where, edit.split_columns) if getattr(part, "op", "") == "="]
    return last.changed(where=tuple(part for part in last.where if part not in singled))


def _widened(last: Request, edit: Request) -> Request:
    """A value or a period that is set against the last one is seen beside it."""
    rival = next((split.where for split in edit.by if _on_columns(last.where, tested_names(split.where))), ())
    edit = edit.changed(where=rival, by=(Group(column=tested_names(rival)[0]),)) if rival else edit
    last = last if edit.where else _opened(last, edit)
    last = last.changed(periods=("this month",)) if edit.periods and not last.periods else last
    lists = {name: own for name, own in edit.stated.items() if isinstance(own, tuple)}
    wider = last.changed(**{name: tuple(dict.fromkeys(getattr(last, name) + own)) for name, own in lists.items()})
    return wider.changed(where=pooled(wider.where), top=(last.top or 0) + (edit.top or 0) or None)


def _on_columns(where: Filter, names: Collection[str]) -> Filter:
    return tuple(part for part in where if all(test.column in names for test in tests_in((part,))))


def _dropped(last: Request, what: Any, conditions: Conditions) -> Request:
    if what in CLAUSES:
        return last.without(*CLAUSES[what])
    if what == "last":
        gone = last.where[-1:]
    elif _is_number(what):
        gone = tuple(part for part in last.where if any(number(what).number in t.values for t in tests_in((part,))))
    else:
        names = {conditions.name(what), *(["risk_tier"] if what == "risk" else [])}
        by = tuple(split for split in last.by if split.column not in names)
        if not (gone := _on_columns(last.where, names)) and by != last.by:
            return last.changed(by=by) if by else last.without(*CLAUSES["by"])
    if not gone:
        raise Unclear(reply("not_in_last"))
    return last.changed(where=tuple(part for part in last.where if part not in gone))


def _is_number(symbol: Any) -> bool:
    return getattr(symbol, "kind", symbol) in ("NUMBER", "0", "1", "2", "0.5")


def _swapped(last: Request, what: Any, conditions: Conditions) -> Request:
    match what:
        case Mention(kind="I"):
            return last.changed(clients=(what.text,)) if last.clients else Request(head="client", clients=(what.text,))
        case Mention(kind="V"):
            return _replaced(last, Request(head="same", where=conditions.filter(("holds", what))))
        case _ if _is_number(what):
            return _with_number(last, number(what), conditions)
    column = conditions.column(what)
    if column.kind == "number" and last.columns:
        return last.changed(columns=(last.columns[0], column.name) if last.head == "relate" else (column.name,))
    if column.kind == "number" and last.sort:
        return last.changed(sort=column.name)
    match last.where[-1:]:
        case (Condition(op=">" | ">=" | "<" | "<=") as test,) if column.kind == "number" and not last.by:
            return last.changed(where=(*last.where[:-1], test.model_copy(update={"column": column.name})))
    if last.by or last.head in FIGURES:
        return last.changed(by=(*last.by[:-1], Group(column=column.name)))
    return last.changed(show=(column.name,))


def _with_number(last: Request, new: Mention, conditions: Conditions) -> Request:
    """The number takes the place of the last change's or else of the one that is most like it in size."""
    if last.changes:
        change = last.changes[-1]
        unchanged = 1 if change.op == "multiply" else 0
        sign = -1 if change.op != "set" and float(change.value) < unchanged else 1
        value = sign * conditions.amount(new, conditions.catalog[change.column])
        value = 1 + sign * new.number / 100 if change.op == "multiply" else value
        return last.changed(changes=(*last.changes[:-1], change.model_copy(update={"value": value})))
    cut = "top_percent" if last.top_percent else "top"
    options = [(getattr(last, cut), new.number, last.changed(**{cut: plain(new.number)}))] if getattr(last, cut) else []
    size = new.number / 100 if new.unit == "percent" else new.number
    amounts = {name: old for name, old in last.settings.items() if type(old) in (int, float)}
    options += [(old, size, last.changed(settings=last.settings | {name: size})) for name, old in amounts.items()]
    for at, test in enumerate(last.where):
        if isinstance(test, Condition) and test.column in conditions.catalog:
            value = conditions.amount(new, conditions.catalog[test.column])
            for old in (old for old in test.values if type(old) in (int, float)):
                moved = test.model_copy(update={"values": tuple(value if one == old else one for one in test.values)})
                options.append((old, value, last.changed(where=(*last.where[:at], moved, *last.where[at + 1 :]))))
    if not options and last.head in FIGURES:
        raise Unclear(reply("not_in_last"))
    options.sort(key=lambda option: abs(math.asinh(option[0]) - math.asinh(option[1])))
    return options[0][2] if options else last.changed(top=int(new.number))

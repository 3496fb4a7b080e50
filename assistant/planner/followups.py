"""A follow-up as the whole request that it means."""

from dataclasses import replace
from typing import Any

from assistant.planner.conditions import Conditions, either, negated, number
from assistant.planner.context import Context
from assistant.planner.grammar import Node, symbols_of
from assistant.planner.mentions import Mention
from assistant.planner.request import Request, Unclear
from assistant.planner.words import reply
from tools.arguments import Condition, Filter, Group
from tools.filters import conditions as tests_in

HEAD = ("head", "topic", "explained", "group", "against", "of", "settings", "running", "having", "chart")
RANKING = ("order", "sort", "top", "top_percent", "nth", "per")
STATISTICS = ("mean", "median", "sum", "min", "max", "std", "stats", "percentile")
CLAUSES = {
    "where": ("where",),
    "by": ("by", "having", *RANKING),
    "in": ("periods",),
    "top": ("top", "top_percent", "nth"),
}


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
    return _merged(
        last if edit.head == "same" else _under_head(last, edit), edit, add="add" in part[1], conditions=conditions
    )


def asked_why(part: Node, context: Context) -> Request | None:
    """A bare "why?" is read as one about a client. After a figure it is about that figure."""
    if symbols_of(part) != ["explain", "them"] or not context.steps or context.steps[-1].clients:
        return None
    last = context.last
    if last.head not in ("churn", "retention", "count", *STATISTICS):
        return None
    return last.without(*CLAUSES["by"], "chart").changed(explained=True, where=context.those())


def _under_head(last: Request, edit: Request) -> Request:
    """What another head keeps of the last request."""
    kept = last.without(*HEAD[1:]).changed(head=edit.head)
    if edit.head in STATISTICS and not (edit.columns or last.columns):
        return kept.changed(columns=(last.sort,) if last.sort else ())
    if edit.head == "share" and not edit.group and not last.by:
        return kept.changed(group=last.where[-1:], where=last.where[:-1], columns=())
    if "list" in (last.head, edit.head) and last.head != edit.head:
        kept = kept.without(*RANKING, "by", "show")
    if edit.head == "count" and last.head == "churn":
        return kept.changed(head="churn")
    return kept if edit.head in STATISTICS else kept.without("columns")


def _merged(last: Request, edit: Request, *, add: bool, conditions: Conditions) -> Request:
    parts = {name: value for name, value in edit.stated.items() if name != "head"}
    if "where" in parts:
        parts["where"] = _narrowed(last.where, edit.where, add=add)
        if last.head == "whatif" and not last.clients and not last.changes:
            raise Unclear(reply("unable"))
    if add:
        parts |= {
            name: tuple(dict.fromkeys([*getattr(last, name), *parts[name]]))
            for name in parts.keys() & {"by", "columns", "show", "changes"}
        }
    elif (
        edit.by and any(group.every for group in last.by if not group.column) and all(group.column for group in edit.by)
    ):
        parts["by"] = (*edit.by, *(group for group in last.by if not group.column))  # a trend stays a trend
    match parts.get("where", ())[-1:]:
        case (Condition(op="in", column=name),) if add and not last.by and last.head != "list":
            parts["by"] = (Group(column=name),)  # the value that is brought in is seen beside the others
    if edit.by and last.head == "list":
        last = last.without(*RANKING, "show").changed(head="count")
    if edit.by and not add:
        split = {group.column for group in edit.by}
        parts["where"] = tuple(
            p
            for p in parts.get("where", last.where)
            if not (isinstance(p, Condition) and p.op == "=" and p.column in split)
        )
    if edit.settings:
        parts["settings"] = last.settings | edit.settings
    return last.without(*CLAUSES["top"] if edit.top or edit.top_percent or edit.nth else ()).changed(**parts)


def _narrowed(old: Filter, new: Filter, *, add: bool) -> Filter:
    """A condition takes the place of those on the same column or, with `add`, widens them."""
    columns = {test.column for test in tests_in(new)}
    rivals = tuple(part for part in old if {test.column for test in tests_in((part,))} <= columns)
    kept = tuple(part for part in old if part not in rivals)
    if add and rivals and all(test.op in ("=", "in") for test in tests_in((*rivals, *new))):
        return (*kept, *either([rivals, new]))
    is_exclusion = all(test.op in ("!=", "not_in") for test in tests_in(new)) and not any(
        t.op == "=" for t in tests_in(rivals)
    )
    return (*old, *new) if add or is_exclusion else (*kept, *new)


def _dropped(last: Request, what: Any, conditions: Conditions) -> Request:
    if what == "last":
        return last.changed(where=last.where[:-1])
    if what in CLAUSES:
        return last.without(*CLAUSES[what])
    if isinstance(what, Mention) and what.kind == "NUMBER":
        where = tuple(part for part in last.where if not any(what.number in test.values for test in tests_in((part,))))
        return last.changed(where=where)
    names = {conditions.name(what), *([conditions.name("tier")] if what == "risk" else [])}
    where = tuple(part for part in last.where if names.isdisjoint(test.column for test in tests_in((part,))))
    if where != last.where:
        return last.changed(where=where)
    by = tuple(group for group in last.by if group.column not in names)
    shorter = last.changed(by=by, show=tuple(name for name in last.show if name not in names))
    if shorter == last:
        raise Unclear(reply("not_in_last"))
    return shorter if by or not last.by else shorter.without(*CLAUSES["by"])


def _swapped(last: Request, what: Any, conditions: Conditions) -> Request:
    if isinstance(what, Mention) and what.kind == "I":
        return last.changed(clients=(what.text,)) if last.clients else Request(head="client", clients=(what.text,))
    if getattr(what, "kind", what) in ("NUMBER", "0", "1", "2", "0.5"):
        return _with_number(last, number(what), conditions)
    if isinstance(what, Mention) and what.kind == "V":
        return last.changed(where=_narrowed(last.where, conditions.filter(("holds", what)), add=False))
    column = conditions.column(what)
    if column.kind == "number" and (last.columns or last.sort):
        return (
            last.changed(columns=(*last.columns[: last.head == "relate"], column.name))
            if last.columns
            else last.changed(sort=column.name)
        )
    if last.by or last.head in (*STATISTICS, "churn", "retention", "count", "share"):
        return last.changed(by=(*last.by[:-1], Group(column=column.name)))
    return last.changed(show=(column.name,))


def _with_number(last: Request, new: Mention, conditions: Conditions) -> Request:
    """The number takes the place of the one that is most like it in size."""
    if last.changes:
        change = last.changes[-1]
        if change.op == "multiply" and new.unit == "percent":
            value: float = 1 + new.number / (100 if float(change.value) > 1 else -100)
        else:
            sign = -1 if change.op == "add" and float(change.value) < 0 < new.number else 1
            value = conditions.amount(replace(new, number=sign * new.number), conditions.catalog[change.column])
        return last.changed(changes=(*last.changes[:-1], change.model_copy(update={"value": value})))
    options = [(last.top, last.changed(top=int(new.number)))] if last.top and new.number % 1 == 0 else []
    options += [(int(last.top_percent), last.changed(top_percent=new.number))] if last.top_percent else []
    for at, test in enumerate(last.where):
        if (
            isinstance(test, Condition)
            and len(test.values) == 1
            and type(test.values[0]) in (int, float)
            and test.column in conditions.catalog
        ):
            changed = test.model_copy(update={"values": (conditions.amount(new, conditions.catalog[test.column]),)})
            options.append((test.values[0], last.changed(where=(*last.where[:at], changed, *last.where[at + 1 :]))))
    if not options:
        if last.head not in ("list", "calls", "drivers", "movers"):
            raise Unclear(reply("not_in_last"))
        return last.changed(top=int(new.number))
    size = abs(new.number) / (100 if new.unit == "percent" and not last.top_percent else 1) + 0.01
    return min(options, key=lambda option: max(ratio := (abs(float(option[0])) + 0.01) / size, 1 / ratio))[1]

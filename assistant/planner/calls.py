"""The arguments of every tool but the query, from an intent and the tags around its cues."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from assistant.plan import Plan
from assistant.planner.amounts import TIME_UNITS, as_limit, is_whole, with_limit
from assistant.planner.binding import with_bound_amounts
from assistant.planner.changes import take_changes
from assistant.planner.chat import not_understood
from assistant.planner.conditions import where_of, with_tests
from assistant.planner.context import Context
from assistant.planner.figures import measure_of, with_groups
from assistant.planner.followups import dropped_columns, inheritance_note, inherited, refers_back
from assistant.planner.intents import Intent
from assistant.planner.logic import alternatives, columns_of
from assistant.planner.people import client_ids
from assistant.planner.reading import check_all_used, clauses_of, prepared
from assistant.planner.tags import (
    Tags,
    Unclear,
    beside,
    can_be,
    chosen,
    first,
    is_column,
    is_number,
    of_kind,
    rewrite,
    swapped,
    without,
)
from tools.arguments.base import Arguments, Filter, Measure
from tools.arguments.models import Change, WhatIf
from tools.registry import parse_arguments

Fields = dict[str, Any]


@dataclass(frozen=True)
class Asked:
    """`earlier` holds the arguments of the call that a follow-up repeats."""

    text: str
    tags: Tags
    intent: Intent
    context: Context
    someone: bool
    earlier: Fields
    notes: list[str]

    def prepared(self) -> Tags:
        return prepared(self.tags, self.intent, self.context)


def tool_plan(asked: Asked) -> Plan:
    name = asked.intent.name
    given = {key: value for key, value in asked.intent.arguments.items() if key != "search"}
    fields = asked.earlier | given | _BUILDERS.get(name, lambda _: {})(asked)
    calls: list[Arguments] = []
    if name in ONE_CLIENT or (name == "what_if" and asked.someone):
        calls = [parse_arguments(name, fields | {"client_id": one}) for one in client_ids(asked.tags, asked.context)]
    return Plan(tuple(calls or [parse_arguments(name, fields)]), tuple(asked.notes))


def _mentioned(tags: Tags, *, inputs: bool = False) -> list[str]:
    """The columns that the question names, itself or through one of their values."""
    names = []
    for tag in of_kind(tags, "term", "test", "group"):
        usable = [sense for sense in tag.senses if not sense.plain]
        best = [sense for sense in usable if sense.score >= max(other.score for other in usable)]
        wanted = [sense.column for sense in best if not inputs or sense.column.role not in ("score", "label")]
        names += [
            column.name for column in wanted if not tag.weak or column.meaning in ("region", "balance") or not inputs
        ]
    return list(dict.fromkeys(names))


def _is_topic(tag: Any, context: Context) -> bool:
    """ "Churn" and "likely to leave" are what a model's tools are about, and pick no clients."""
    columns = [context.view.catalog[name] for name in columns_of(tag.where)]
    outcome = all(column.role == "label" or column.name == "churn_predicted" for column in columns)
    return outcome and (tag.value in ("named", "topic") or columns[0].role == "score" and "flag" not in tag.text)


def _where(asked: Asked, tags: Tags) -> Filter:
    tags, dropped = dropped_columns([tag for tag in tags if tag.kind != "test" or not _is_topic(tag, asked.context)])
    check_all_used(without(tags, "degree"), asked.context, "except")
    if vague := [tag for tag in of_kind(tags, "degree") if beside(tags, tag, 1).kind == "clients"]:
        check_all_used(vague, asked.context)
    kept: Filter = ()
    if asked.context.last and not first(tags, "fresh") and (asked.earlier or refers_back(tags)):
        kept = inherited(tags, asked.context, dropped, set())
    asked.notes.extend(
        [*(note for tag in of_kind(tags, "test") for note in tag.notes), *inheritance_note(kept, asked.context)]
    )
    return (*kept, *where_of(tags))


def _filtered(asked: Asked, tags: Tags) -> Tags:
    return with_tests(with_groups(with_bound_amounts(with_limit(tags), asked.context)), asked.context)


def _limit(tags: Tags) -> Fields:
    tag = first(tags, "limit") or next(filter(is_whole, tags), None)
    return {"limit": int(as_limit(tag).numbers[0])} if tag else {}


def _months(tags: Tags) -> Fields:
    lengths = [tag.numbers[0] for tag in of_kind(tags, "period") if tag.numbers and tag.value == "past"]
    lengths += [tag.numbers[0] * TIME_UNITS[tag.unit] for tag in of_kind(tags, "amount") if tag.unit in TIME_UNITS]
    return {"months": max(1, round(lengths[0] / TIME_UNITS["months"]))} if lengths else {}


def _profile(asked: Asked) -> Fields:
    owned = [tag for tag in of_kind(asked.tags, "unknown") if beside(asked.tags, tag, -1).kind in ("own", "person")]
    strange = of_kind(asked.tags, "absent") + owned
    if not asked.intent.spans and not first(asked.tags, "term", "likely", "predicted"):
        strange += [
            tag
            for tag in of_kind(asked.tags, "unknown")
            if first(asked.tags, "which", "verb") and not first(asked.tags, "me")
        ]
    if strange:
        raise not_understood(strange, asked.context)
    scores = ["churn_probability"] if first(asked.tags, "likely", "predicted", "stay") else []
    columns = [*scores, *_mentioned(asked.tags)]
    return {"columns": list(dict.fromkeys(columns))} if columns else {}


def _history(asked: Asked) -> Fields:
    from assistant.planner.amounts import with_amounts

    columns = [name for name in _mentioned(asked.tags) if asked.context.view.catalog[name].role != "label"]
    return ({"columns": columns} if columns else {}) | _months(with_amounts(without(asked.tags, "filler")))


def _explanation(asked: Asked) -> Fields:
    counts = [tag for tag in of_kind(asked.tags, "number") if beside(asked.tags, tag, -1).kind == "rank"]
    return {"limit": int(counts[0].numbers[0])} if counts else {}


def _what_if(asked: Asked) -> Fields:
    context = asked.context
    if asked.intent.arguments.get("search"):
        return {"changes": ()}
    earlier = context.last.changes if isinstance(context.last, WhatIf) else ()
    tags = asked.prepared()
    amounts = of_kind(tags, "amount")
    if earlier and len(amounts) == 1 and not any(can_be(tag, is_number) and not tag.weak for tag in tags):
        last = earlier[-1]
        number = amounts[0].numbers[0]
        value = (
            number
            if last.op == "set"
            else 1 + number / 100 * (1 if float(last.value) > 1 else -1)
            if last.op == "multiply"
            else number * (1 if float(last.value) > 0 else -1)
        )
        return {"changes": (*earlier[:-1], Change(column=last.column, op=last.op, value=value))}
    tags, changes = take_changes(tags, context, one_client=asked.someone)
    if any(tag.text.casefold() in ("also", "as well", "too", "on top") for tag in asked.tags) or (
        asked.earlier and not changes
    ):
        changes = list({change.column: change for change in (*earlier, *changes)}.values())
    if not changes:
        raise Unclear("What should change, and to what? For example: what if their balance were 50,000?")
    if asked.someone:
        check_all_used(of_kind(tags, "amount"), context, "amount")
        return {"changes": changes, "where": ()}
    return {"changes": changes, "client_id": None, "where": _where(asked, _filtered(asked, tags))}


def _drivers(asked: Asked) -> Fields:
    tags = asked.prepared()
    tags = rewrite(tags, "amount (?=cue)", lambda run: [as_limit(run[0])] if is_whole(run[0]) else None)
    # "How important is being active" asks about a flag, and "for active members" filters by it.
    about = [tag for tag in of_kind(tags, "term") if can_be(tag, is_column) and beside(tags, tag, 1).kind != "clients"]
    about = [
        tag
        for tag in about
        if beside(tags, tag, -1, ("verb", "not")).kind not in ("with", "who", "among")
        and not (beside(tags, tag, -1).text == "for" and tag.senses[0].column.kind == "flag")
    ]
    tags = with_bound_amounts(with_limit(tags), asked.context)
    about = [tag for tag in about if tag in tags]
    tags = with_tests([tag for tag in tags if tag not in about], asked.context)
    where = _where(asked, tags)
    columns = [name for name in _mentioned(about, inputs=True) if name not in columns_of(where)]
    return {"where": where} | ({"columns": columns} if columns else {}) | _limit(tags)


def _performance(asked: Asked) -> Fields:
    tags, fields = asked.prepared(), {}
    if asked.intent.arguments.get("show") in ("lift", "calibration"):
        shares = [tag for tag in of_kind(tags, "amount") if tag.unit == "percent" or tag.numbers[0] < 1]
        if shares and asked.intent.arguments["show"] == "lift":
            fields["top_share"] = shares[0].numbers[0] / (100 if shares[0].unit else 1)
        tags = [tag for tag in tags if tag not in shares]
    tags = _filtered(asked, tags)
    tags = [
        tag
        for tag in tags
        if tag.kind != "test"
        or not all(
            asked.context.view.catalog[name].role == "label" or name == "churn_predicted"
            for name in columns_of(tag.where)
        )
    ]
    tests = of_kind(tags, "test")
    rivals = [
        name
        for at, tag in enumerate(tests)
        for name in columns_of(tag.where)
        if name in columns_of(where_of(tests[:at]))
        and tag.where != tests[0].where
        and len(asked.context.view.catalog[name].values)
        or (len(alternatives(tag.where)) > 1 and first(tags, "versus", "contrast", "more"))
    ]
    splits = [
        *rivals,
        *_mentioned(of_kind(tags, "group")),
        *_mentioned([tag for tag in of_kind(tags, "term") if not tag.weak], inputs=True),
    ]
    splits = [name for name in splits if name in rivals or name not in columns_of(where_of(tags))]
    if splits:
        fields["split_by"] = splits[0]
        tags = [tag for tag in tags if splits[0] not in columns_of(tag.where)]
    return fields | {"where": _where(asked, tags)}


def _report_columns(asked: Asked) -> Fields:
    if strange := of_kind(asked.tags, "absent"):
        raise not_understood(strange, asked.context)
    columns = _mentioned(asked.tags, inputs=asked.intent.name != "describe_data")
    ages = [sense.column.name for tag in of_kind(asked.tags, "more", "rank", "compare") for sense in tag.senses]
    return {"columns": list(dict.fromkeys([*columns, *ages]))} if columns or ages else {}


def _priorities(asked: Asked) -> Fields:
    tags = asked.prepared()
    sizes = [
        tag
        for tag in of_kind(tags, "amount")
        if not tag.unit
        and tag.value in ("", "=", "<=")
        and not can_be(beside(tags, tag, -1, ("verb", "of")), is_number)
        and not can_be(beside(tags, tag, 1), lambda sense: is_number(sense) and sense.column.meaning is not None)
    ]
    size = {"capacity": int(as_limit(sizes[0]).numbers[0])} if sizes else {}
    tags = [tag for tag in swapped(tags, sizes[:1]) if not (tag.kind == "term" and tag.weak)] if sizes else tags
    return size | {"where": _where(asked, _filtered(asked, tags))}


def _trend(asked: Asked) -> Fields:
    tags, context = asked.prepared(), asked.context
    fields = _months(of_kind(tags, "period"))
    tags = clauses_of(without(tags, "period"), context)
    tests = of_kind(tags, "test")
    numbers = [chosen(tag, is_number).column for tag in tags if can_be(tag, is_number) and not tag.weak]
    stat = next((tag.value for tag in of_kind(tags, "stat") if tag.value in ("count", "share")), None)
    churn = [
        tag
        for tag in tests
        if _is_topic(tag, context) and context.view.catalog[columns_of(tag.where).pop()].role == "label"
    ]
    if asked.intent.arguments.get("show") == "migration":
        tags = [tag for tag in tags if "risk_tier" not in columns_of(tag.where)]
    elif measure := first(tags, "measure"):
        fields["measure"] = measure_of(measure)
    elif stat == "share" and tests:
        fields["measure"], tags = Measure(stat="share", where=tests[-1].where), swapped(tags, tests[-1:])
    elif stat:
        fields["measure"] = Measure(stat="count")
    elif numbers:
        fields["measure"] = Measure(stat="sum" if numbers[0].unit == "money" else "mean", column=numbers[0].name)
    elif churn and "show" not in asked.intent.arguments:
        fields["measure"] = Measure(stat="mean", column=columns_of(churn[0].where).pop())
    if group := first(tags, "group"):
        fields["split_by"] = group.senses[0].column.name
    return fields | _limit(tags) | {"where": _where(asked, tags)}


def _note(asked: Asked) -> Fields:
    several = not first(asked.tags, "client", "person", "ordinal") and not asked.context.is_about_one
    ids = asked.context.discussed if several and asked.context.discussed else client_ids(asked.tags, asked.context)
    counts = [int(tag.numbers[0]) for tag in of_kind(asked.tags, "number") if several]
    return {"client_ids": ids[: min(counts, default=None)]}


def _audit(asked: Asked) -> Fields:
    words = [word.strip("?.,!") for word in asked.text.split()]
    logged = next(
        (word for word in words if len(word) == 12 and word[0] == "A" and set(word[1:]) <= set("0123456789abcdef")),
        None,
    )
    if logged:
        return {"answer_id": logged}
    if client := first(asked.tags, "client"):
        return {"client_id": client.value}
    days = {"today": 0, "yesterday": 1}
    if named := [days[word] for word in map(str.casefold, words) if word in days]:
        day = (asked.context.view.key.asked_on - datetime.timedelta(days=named[0])).isoformat()
        return {"since": day, "until": day}
    counts = of_kind(asked.tags, "number")
    sample = (
        {"sample_seed": int(counts[-1].numbers[0]) if "seed" in words else 0}
        if {"random", "sample", "seed"} & {*words}
        else {}
    )
    latest = {"that", "this", "last", "previous", "it"} & {*map(str.casefold, words)} and not counts
    if latest and asked.context.answer_id:
        return {"answer_id": asked.context.answer_id}
    return sample | ({"limit": int(counts[0].numbers[0])} if counts else {})


ONE_CLIENT = ("client_profile", "client_history", "explain_score", "triad_score", "cascade_prediction", "risk_tier")
_BUILDERS: dict[str, Callable[[Asked], Fields]] = {
    "client_profile": _profile,
    "client_history": _history,
    "explain_score": _explanation,
    "what_if": _what_if,
    "top_drivers": _drivers,
    "model_performance": _performance,
    "fairness_report": _report_columns,
    "drift_report": _report_columns,
    "describe_data": _report_columns,
    "priority_list": _priorities,
    "portfolio_trend": _trend,
    "draft_review_note": _note,
    "audit_lookup": _audit,
    "search_documents": lambda asked: {"query": asked.text},
}

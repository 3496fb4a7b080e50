"""Arguments of the tools that speak of the whole book, the models and the records."""

import datetime
from itertools import combinations

from assistant.planner.calls.asked import Asked, Fields, days_in, given, limit_in, mentioned, months_in
from assistant.planner.clauses.amounts import TIME_UNITS, as_limit, is_whole, with_limit
from assistant.planner.clauses.binding import with_bound_amounts
from assistant.planner.clauses.conditions import is_outcome, where_of, with_tests
from assistant.planner.clauses.dates import back_to_month
from assistant.planner.clauses.figures import measure_of
from assistant.planner.clauses.logic import alternatives, columns_of, exclusive
from assistant.planner.clauses.reading import check_all_used, clauses_of
from assistant.planner.clauses.remarks import without_small_talk
from assistant.planner.clauses.strange import not_understood
from assistant.planner.language.neighbours import is_category
from assistant.planner.language.tags import (
    Tag,
    Tags,
    Unclear,
    beside,
    first,
    merged,
    of_kind,
    rewrite,
    swapped,
    without,
)
from assistant.planner.language.terms import chosen, is_column, is_number, likeliest
from assistant.planner.taught import takes
from tools.arguments import Measure
from tools.toolbox.query_clients.arguments import QueryClients


def top_drivers(asked: Asked) -> Fields:
    tags = rewrite(asked.prepared(), "amount (?=cue)", lambda run: [as_limit(run[0])] if is_whole(run[0]) else None)
    tags = with_bound_amounts(with_limit(tags), asked.context)
    inputs = [tag for tag in tags if _is_asked_about(tags, tag)]
    tags = with_tests([tag for tag in tags if tag not in inputs], asked.context)
    if any(exclusive(one.where, other.where) for one, other in combinations(of_kind(tags, "test"), 2)):
        raise Unclear("I give the drivers of one group at a time. Which do you want first?")
    # A bare "why?" is about the clients of the answer before.
    where = asked.where(tags, inherits=len(without(tags, "stop", "me", "verb", "it", "who")) == 1)
    columns = [name for name in mentioned(inputs, inputs=True) if name not in columns_of(where)]
    return {"where": where} | given(columns=columns, limit=limit_in(tags))


def model_performance(asked: Asked) -> Fields:
    tags, show = asked.prepared(), asked.intent.arguments.get("show")
    tags = [tag for tag in tags if not (show == "matured" and tag.unit in TIME_UNITS)]
    shares = [tag for tag in of_kind(tags, "amount") if tag.unit == "percent" or tag.numbers[0] < 1]
    shares = shares if show in ("lift", "calibration") else []
    top_share = shares[0].numbers[0] / (100 if shares[0].unit else 1) if shares and show == "lift" else None
    tags = asked.tested([tag for tag in tags if tag not in shares and tag.kind != "rank"])
    # The outcome is what a model is judged against, so it picks no clients.
    tags = [tag for tag in tags if not is_outcome(tag, asked.context.view.catalog)]
    split = _performance_split(tags, asked)
    where = asked.where([tag for tag in tags if split not in columns_of(tag.where)])
    return {"where": where} | given(top_share=top_share, split_by=split)


def report_columns(asked: Asked) -> Fields:
    """For the reports, which cover all clients and may be narrowed to some columns."""
    tool, tags = asked.intent.name, [tag for tag in without_small_talk(asked.tags) if not asked.intent.covers(tag)]
    strange = [
        tag for tag in tags if tag.kind == "absent" or (tag.kind == "unknown" and _names_a_group(asked.tags, tag))
    ]
    if strange:
        raise not_understood(strange, asked.context)
    if tool != "describe_data":
        check_all_used(of_kind(tags, "except"), asked.context, "except")
    age = asked.context.lexicon.concept("age")
    ages = [age.name] if age and any(tag.says("age") for tag in asked.tags) else []
    columns = dict.fromkeys([*mentioned(asked.tags, inputs=tool != "describe_data"), *ages])
    return given(columns=takes(tool, "columns") and [*columns])


def priority_list(asked: Asked) -> Fields:
    opening = without(asked.tags, "filler", "verb", "me", "clients")[:3]
    denied = [tag.kind for tag in opening[:2]] in (["who", "not"], ["which", "not"])
    if denied and not any(tag.kind == "term" and not tag.says("call") for tag in opening):
        raise Unclear("I rank whom to contact first, not whom to leave. Do you want the clients with the lowest risk?")
    tags = asked.prepared()
    if past := next((tag for tag in of_kind(tags, "period") if tag.value == "past" and tag.numbers), None):
        check_all_used([past, *of_kind(tags, "term")], asked.context, "period")
    sizes = [tag for tag in of_kind(tags, "amount") if _is_capacity(tags, tag)]
    size = next((tag for tag in sizes if beside(tags, tag, 1).kind == "clients"), sizes[0] if sizes else None)
    tags = asked.tested([tag for tag in tags if tag not in sizes and not (sizes and tag.weak)])
    # A call list never holds leavers, so "cancelled" in its question is about something else.
    where = asked.where([tag for tag in tags if not is_outcome(tag, asked.context.view.catalog) or tag.says("flagged")])
    return {"where": where} | given(capacity=size and int(as_limit(size).numbers[0]))


def portfolio_trend(asked: Asked) -> Fields:
    arguments, last = asked.intent.arguments, asked.context.last
    tags = rewrite(asked.prepared(), "(?<!verb|with|who) amount (?!term|of)", _looking_back)
    if "show" not in arguments:
        tags = rewrite(tags, "(in|of|compare) (date|month)", lambda run: back_to_month(run, asked.context))
    days = days_in(tags)
    span = given(limit=days and round(days)) if arguments.get("period") == "day" else given(months=months_in(tags))
    tags = clauses_of(without(tags, "period"), asked.context)
    has_subject = first(tags, "term", "test", "measure", "stat", "clients", "all")
    if isinstance(last, QueryClients) and last.measures and not has_subject:  # "And over time?"
        split = next((group.column for group in last.group_by), None)
        return {"where": asked.where(tags, inherits=True), "measure": last.measures[0]} | given(split_by=split) | span
    if arguments.get("show") == "migration":
        tags, measure = [tag for tag in tags if "risk_tier" not in columns_of(tag.where)], None
    else:
        tags, measure = _trend_measure(tags, asked)
    kinds = [tag for tag in tags if likeliest(tag, is_category) and "show" not in arguments]
    compared = _compared_columns(tags)
    split = next(iter(mentioned([*of_kind(tags, "group"), *kinds]) or compared), None)
    sides = [tag for tag in tags if split in columns_of(tag.where) and len(alternatives(tag.where)) == 1]
    where = asked.where([tag for tag in tags if not (split in compared and tag in sides)])
    return {"where": where} | given(measure=measure, split_by=split, limit=limit_in(tags)) | span | arguments


def audit_lookup(asked: Asked) -> Fields:
    tags, counts = asked.tags, [int(tag.numbers[0]) for tag in of_kind(asked.tags, "number")]
    if named := first(tags, "answer", "client"):
        return {f"{named.kind}_id": named.value}
    for trait, days_ago in (("today", 0), ("yesterday", 1)):
        if any(tag.says(trait) for tag in tags):
            day = (asked.context.view.key.asked_on - datetime.timedelta(days=days_ago)).isoformat()
            return {"since": day, "until": day}
    if any(tag.says("random") for tag in tags):
        seeds = [int(tag.numbers[0]) for tag in of_kind(tags, "number") if beside(tags, tag, -1).says("seed")]
        return {"sample_seed": seeds[0] if seeds else 0} | given(limit=counts[0] if len(counts) > len(seeds) else None)
    latest = not counts and any(tag.says("latest") for tag in tags) and not any(tag.says("answers") for tag in tags)
    return given(answer_id=latest and asked.context.answer_id, limit=counts and counts[0])


def _names_a_group(tags: Tags, tag: Tag) -> bool:
    """As in "fair to immigrants" and "against disabled people"."""
    closes = beside(tags, tag, 1).kind in ("stop", "clients") and not tag.says("ongoing")
    return closes and beside(tags, tag, -1).kind in ("to", "versus", "among", "by") and not tag.says("age")


def _looking_back(run: Tags) -> Tags | None:
    """In a trend, "three months ago" says how far back, and is no tenure."""
    amount = run[0]
    if not (amount.says("over") if amount.value else amount.says("ago")) or amount.unit not in TIME_UNITS:
        return None
    return [merged("period", run, value="past", numbers=(amount.numbers[0] * TIME_UNITS[amount.unit],))]


def _is_asked_about(tags: Tags, tag: Tag) -> bool:
    """ "How important is being active" asks about an input, and "for active members" filters by it."""
    if not likeliest(tag, is_column) or beside(tags, tag, 1).kind == "clients":
        return False
    before = beside(tags, tag, -1, ("verb", "not"))
    scoped = tag.senses[0].column.kind != "number" and (
        before.says("for") or before.kind in ("only", "except", "again")
    )
    return before.kind not in ("with", "who", "among") and not scoped and not tag.says("group_noun")


def _compared_columns(tags: Tags) -> list[str]:
    tests = of_kind(tags, "test")
    rivals = [one for one, other in combinations(tests, 2) if exclusive(one.where, other.where)]
    unions = [test for test in tests if test.value == "and" or (test.value == "or" and first(tags, "contrast", "more"))]
    return sorted(columns_of(where_of([*rivals, *unions])))


def _performance_split(tags: Tags, asked: Asked) -> str | None:
    tested = columns_of(where_of(tags))
    loose = mentioned([tag for tag in of_kind(tags, "term") if not tag.weak] + of_kind(tags, "more"), inputs=True)
    against_rest = sorted(tested) if first(tags, "rest") else []
    splits = [
        *_compared_columns(tags),
        *mentioned(of_kind(tags, "group")),
        *against_rest,
        *(name for name in loose if name not in tested),
    ]
    return splits[0] if splits else None


def _is_capacity(tags: Tags, amount: Tag) -> bool:
    before, after = beside(tags, amount, -1, ("verb", "of")), beside(tags, amount, 1)
    measures = (likeliest(before, is_number) and not before.weak) or (
        likeliest(after, is_number) and not after.says("call")
    )
    return not amount.unit and amount.value in ("", "=", "<=") and not measures and amount.numbers[0] >= 1


def _trend_measure(tags: Tags, asked: Asked) -> tuple[Tags, Measure | None]:
    tests, stats = of_kind(tags, "test"), {tag.value for tag in of_kind(tags, "stat")}
    numbers = [chosen(tag, is_number).column for tag in tags if likeliest(tag, is_number) and tag.weak != "verb"]
    label = asked.context.view.catalog.label
    if measure := first(tags, "measure"):
        return tags, measure_of(measure)
    if "count" in stats and any(tag.senses for tag in of_kind(tags, "more")):
        raise Unclear("I cannot count the clients who moved. Ask whose risk rose most, or how many changed tier.")
    if "share" in stats and tests:
        return swapped(tags, tests[-1:]), Measure(stat="share", where=tests[-1].where)
    is_trend = "show" not in asked.intent.arguments
    if "count" in stats or (is_trend and not numbers and "risk_tier" in columns_of(where_of(tests))):
        return tags, Measure(stat="count")
    if numbers:
        return tags, Measure(stat="sum" if numbers[0].unit == "money" else "mean", column=numbers[0].name)
    topics = columns_of(where_of([tag for tag in tests if asked.is_topic(tag)]))
    return tags, Measure(stat="mean", column=label.name) if is_trend and label and label.name in topics else None

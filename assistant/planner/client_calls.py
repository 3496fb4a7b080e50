"""Arguments of the tools that speak of named clients, and of what-ifs."""

from assistant.planner.asked import Asked, Fields, given, mentioned, months_in
from assistant.planner.clauses.amounts import with_amounts
from assistant.planner.clauses.changes import has_setting, take_changes
from assistant.planner.clauses.chat import not_understood, without_small_talk
from assistant.planner.clauses.people import client_ids, is_plural
from assistant.planner.clauses.reading import check_all_used
from assistant.planner.language.tags import Sense, Tag, Tags, Unclear, beside, cut_after, first, of_kind, without
from assistant.planner.language.terms import best_columns, can_be, is_label, is_number, is_score, is_value, likeliest
from assistant.planner.queries.followups import refers_back
from tools.toolbox.what_if.arguments import Change, WhatIf

ASKING = ("which", "stat", "howmuch", "likely", "predicted", "term")
PICKED = ("clients", "test")
LINKS = ("verb", "filler", "person", "not")


def client_profile(asked: Asked) -> Fields:
    """With no cue, anything but the client's own columns may be another question, which a profile would not answer."""
    tags, cued = without_small_talk(asked.tags), bool(asked.intent.spans)
    asking = [tag for clause in cut_after(tags, "stop", "comma") if first(clause, *ASKING) for tag in clause]
    owned = [tag for tag in of_kind(tags, "unknown") if beside(tags, tag, -1, ("filler",)).kind in ("own", "person")]
    had = [tag for tag in of_kind(tags, "unknown") if _is_had(tags, tag)]
    if strange := [*of_kind(tags, "absent"), *(owned if cued else [*owned, *had, *of_kind(asking, "unknown")])]:
        raise not_understood(list(dict.fromkeys(strange)), asked.context)
    check_all_used(of_kind(asking, "month", "date"), asked.context)
    if not cued:
        _check_about_one(tags)
        check_all_used(of_kind(tags, "period") + of_kind(tags, "term"), asked.context, "period")
    scored = first(tags, "likely", "predicted")
    if not cued and (
        first(tags, "if") or (has_setting(tags) and (first(tags, "change") or (scored and first(tags, "number"))))
    ):
        raise Unclear('Do you want to try a change? Ask "what if ..." with the input and its new value.')
    return given(columns=list(dict.fromkeys([*(["churn_probability"] if scored else []), *mentioned(tags)])))


def _is_had(tags: Tags, tag: Tag) -> bool:
    """As in "does patient 7 have diabetes"."""
    verb = beside(tags, tag, -1, ("filler",))
    return verb.kind == "verb" and beside(tags, verb, -1).kind in ("client", "person")


def _check_about_one(tags: Tags) -> None:
    """In "how many are older than 15634602", the client is only a yardstick for others."""
    for clause in cut_after(tags, "stop", "comma"):
        client = first(clause, "client")
        lead = clause[: clause.index(client)] if client else []
        counts = any(tag.value == "count" and beside(lead, tag, 1).kind == "verb" for tag in lead)
        if counts or (is_plural(lead) and lead[-1].kind != "verb"):
            raise Unclear('I cannot pick clients by comparing them with another. Give the value, as in "age over 50".')


def client_history(asked: Asked) -> Fields:
    catalog = asked.context.view.catalog
    columns = [name for name in mentioned(asked.tags) if catalog[name].role != "label"]
    fields = given(columns=columns, months=months_in(with_amounts(without(asked.tags, "filler"))))
    return fields | asked.intent.arguments


def explain_score(asked: Asked) -> Fields:
    counts = [tag for tag in of_kind(asked.tags, "number") if beside(asked.tags, tag, -1).kind == "rank"]
    return given(limit=counts and int(counts[0].numbers[0]))


def what_if(asked: Asked) -> Fields:
    if "changes" in asked.intent.arguments:
        return {"client_id": client_ids(asked.tags, asked.context)[0]}  # the least change that would help
    context, tags = asked.context, asked.prepared()
    earlier = context.last.changes if isinstance(context.last, WhatIf) else ()
    amounts = [tag for tag in of_kind(tags, "amount") if not tag.value and not tag.senses]
    if earlier and len(amounts) == 1 and not any(can_be(tag, is_number) and not tag.weak for tag in tags):
        return {"where": context.where, "changes": (*earlier[:-1], _retried(earlier[-1], amounts[0].numbers[0]))}
    _check_whole_group(asked.tags)
    tags, changes = take_changes(tags, context, one_client=asked.someone)
    if any(tag.says("also") for tag in asked.tags) or (asked.earlier and not changes):
        changes = list({change.column: change for change in (*earlier, *changes)}.values())
    if not changes:
        raise Unclear("What should change, and to what? Name an input and its new value.")
    _check_changes_used(asked, tags, changes)
    if not asked.someone and context.last is None and (pointing := refers_back(tags)) and pointing.kind != "those":
        raise Unclear(f'Which clients do you mean by "{pointing.text}"?')
    if asked.someone:
        check_all_used(of_kind(tags, "amount"), context, "amount")
        return {"changes": changes, "where": ()}
    tags = asked.tested(tags)
    counts = [tag for tag in of_kind(tags, "limit", "amount") if beside(tags, tag, 1, ("of",)).kind in PICKED]
    if (count := next(iter(counts), None)) and not refers_back(tags) and not first(tags, "rank"):
        raise Unclear(f'I can change all the clients of a group, but not "{count.text}" of them. Which should change?')
    return {"changes": changes, "client_id": None, "where": asked.where(tags)}


def _check_whole_group(tags: Tags) -> None:
    """ "Half the inactive clients" does not say which of them change."""
    for portion in (tag for tag in tags if tag.says("portion") and tag.kind not in ("term", "rank", "stat")):
        whole = beside(tags, portion, 1, ("filler", "of"))
        if portion.kind == "ordinal" and beside(tags, portion, 1).kind != "of":
            continue
        owns = likeliest(beside(tags, whole, 1), is_number)
        if (
            whole.kind in ("clients", "all", "those")
            or likeliest(whole, _picks)
            or (whole.kind == "refer" and not owns)
        ):
            raise Unclear(f'I can change all the clients of a group, but not "{portion.text}". Which should change?')


def _picks(sense: Sense) -> bool:
    return is_value(sense) or sense.column.kind == "flag"


def _check_changes_used(asked: Asked, left: Tags, changes: list[Change]) -> None:
    """One change that is not understood stops the others: "younger and married", "a higher salary and two products"."""
    if strange := [tag for tag in of_kind(asked.tags, "absent") if beside(asked.tags, tag, -1, LINKS).kind == "and"]:
        raise not_understood(strange, asked.context)
    supposed = cut_after(cut_after(asked.tags, "if")[-1] if first(asked.tags, "if") else [], "stop", "comma")
    _check_no_event([tag for clause in supposed for tag in clause])
    for clause in supposed[:1]:
        _check_each_names_input(clause)
        if len(changes) > 1 and (choice := first(left, "or")) and choice in clause:
            raise Unclear(f'Should I try those changes together? For "{choice.text}", ask about each in turn.')
    for more in of_kind(left, "more", "degree"):
        term = beside(left, more, 1)
        vague = likeliest(term, is_number) and not (term.weak or likeliest(term, is_score))
        if vague and best_columns(term).isdisjoint(change.column for change in changes):
            raise Unclear(f'By how much should "{term.text}" change? Give a step or its new value.')


def _check_no_event(clause: Tags) -> None:
    """ "Closed her account" and "lost her job" end something that is no input."""
    for event in clause:
        ends = likeliest(event, lambda sense: is_label(sense) and sense.values == (True,))
        ended = beside(clause, event, 1, ("filler", "person", "refer", "of", "verb", "all"))
        if (
            ends
            and beside(clause, event, -1).kind in ("and", "comma", "client", "person")
            and ended.kind not in ("term", "number")
        ):
            raise Unclear(f'Which input does "{event.text}" change? Name it and its new value.')


def _check_each_names_input(clause: Tags) -> None:
    """In "became active and moved abroad", the second change would be dropped."""
    for part in cut_after(clause, "and")[1:]:
        acts = part[0].kind in ("verb", "change", "unknown") and first(part, "change", "more", "unknown", "absent")
        if acts and not first(part, "term", "number", "amount", "ordinal", "which", "likely", "predicted"):
            words = " ".join(tag.text for tag in without(part, "and", "stop", "comma"))
            raise Unclear(f'Which input does "{words}" change? Name it and its new value.')


def _retried(change: Change, number: float) -> Change:
    """The same kind of change, by another number: "try 20"."""
    if change.op == "multiply":
        number = 1 + number / 100 * (1 if float(change.value) > 1 else -1)
    elif change.op == "add":
        number = abs(number) * (1 if float(change.value) > 0 else -1)
    return change.model_copy(update={"value": number})

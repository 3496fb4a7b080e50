"""Arguments of a what-if. Every change that the question speaks of must be made, or none is."""

from assistant.planner.calls.asked import Asked, Fields
from assistant.planner.clauses.changes import STEPS, is_input, take_changes
from assistant.planner.clauses.conditions import where_of
from assistant.planner.clauses.logic import columns_of
from assistant.planner.clauses.people import client_ids
from assistant.planner.clauses.reading import check_all_used
from assistant.planner.language.tags import Tags, Unclear, beside, cut_after, first, of_kind, without
from assistant.planner.language.terms import best_columns, can_be, is_label, is_number, likeliest, picks_clients
from assistant.planner.queries.followups import refers_back
from tools.toolbox.what_if.arguments import Change, WhatIf

# A part of a supposition that has none of these kinds gives no input a value.
SETTING = ("term", "number", "amount", "ordinal", "which", "likely", "predicted", "howmuch", "list", "stat")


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
    _check_supposition(asked.tags, tags, changes)
    if asked.someone:
        check_all_used(of_kind(tags, "amount"), context, "amount")
        _check_inputs_used(tags, changes)
        return {"changes": changes, "where": ()}
    return {"changes": changes, "client_id": None} | _group(asked, asked.tested(tags), changes)


def _group(asked: Asked, tags: Tags, changes: list[Change]) -> Fields:
    pointing = refers_back(tags)
    if pointing and asked.context.last is None and pointing.kind != "those":
        raise Unclear(f'Which clients do you mean by "{pointing.text}"?')
    for count in of_kind(tags, "limit", "amount") if not (pointing and asked.context.shortlist) else ():
        if count.kind == "limit" or beside(tags, count, 1, ("of",)).kind in ("clients", "test"):
            raise Unclear(
                f'I can change all the clients of a group, but not "{count.text}" of them. Which should change?'
            )
    check_all_used(of_kind(tags, "amount"), asked.context, "amount")
    _check_inputs_used(tags, changes)
    return {"where": asked.where(tags)}


def _check_whole_group(tags: Tags) -> None:
    """ "Half the inactive clients" does not say which of them change."""
    for portion in (tag for tag in tags if tag.says("portion") and (tag.weak or tag.kind not in ("term", "stat"))):
        after = beside(tags, portion, 1)
        if after.says("for") or (portion.kind == "ordinal" and after.kind != "of"):
            continue
        whole = beside(tags, portion, 1, ("filler", "of"))
        them = whole.kind == "refer" and not likeliest(beside(tags, whole, 1), is_number)
        if whole.kind in ("clients", "all", "those") or picks_clients(whole) or them:
            raise Unclear(f'I can change all the clients of a group, but not "{portion.text}". Which should change?')


def _check_inputs_used(left: Tags, changes: list[Change]) -> None:
    """An input that is named, but neither changed nor tested, has a change that was not understood: "richer"."""
    used = {change.column for change in changes} | columns_of(where_of(left))
    for tag in of_kind(left, "term", "more", "degree"):
        named = not tag.weak and any(is_input(sense.column) and not sense.plain for sense in tag.senses[:1])
        describes = tag.kind == "more" and beside(left, tag, 1, ("test",)).kind == "clients"
        if named and best_columns(tag).isdisjoint(used):
            ask = "Which clients are" if describes else "What is the new value for"
            raise Unclear(f'{ask} "{tag.text}"? Give a number, or leave it out.')


def _check_supposition(tags: Tags, left: Tags, changes: list[Change]) -> None:
    """In "became active and moved abroad", the second change would be dropped."""
    supposed = cut_after(cut_after(tags, "if")[-1] if first(tags, "if") else tags, "stop", "comma")
    _check_no_event([tag for clause in supposed for tag in clause])
    parts = cut_after(supposed[0], "and") if supposed else []
    for part in parts if parts[1:] else ():
        vague = first(part, "change", "more", "unknown") and not first(part, *SETTING)
        # The first part may only tell how the change comes about: "if I talked her round and...".
        steps = any(tag.value in STEPS for tag in of_kind(part, "change"))
        if first(part, "absent") or (vague and (steps or part is not parts[0])):
            words = " ".join(tag.text for tag in without(part, "and", "stop", "comma"))
            raise Unclear(f'Which input does "{words}" change? Name it and its new value.')
    if len(changes) > 1 and (choice := first(left, "or")) and choice in supposed[0]:
        raise Unclear(f'Should I try those changes together? For "{choice.text}", ask about each in turn.')


def _check_no_event(clause: Tags) -> None:
    """ "Closed her account" and "lost her job" end something that is no input."""
    for event in clause:
        ends = likeliest(event, lambda sense: is_label(sense) and sense.values == (True,))
        acts = beside(clause, event, -1).kind in ("and", "comma", "client", "person")
        ended = beside(clause, event, 1, ("filler", "person", "refer", "of", "verb", "all"))
        if ends and acts and ended.kind not in ("term", "number"):
            raise Unclear(f'Which input does "{event.text}" change? Name it and its new value.')


def _retried(change: Change, number: float) -> Change:
    """The same kind of change, by another number: "try 20"."""
    if change.op == "multiply":
        number = 1 + number / 100 * (1 if float(change.value) > 1 else -1)
    elif change.op == "add":
        number = abs(number) * (1 if float(change.value) > 0 else -1)
    return change.model_copy(update={"value": number})

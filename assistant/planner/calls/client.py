"""Arguments of the tools that speak of named clients."""

from assistant.planner.calls.asked import Asked, Fields, given, mentioned, months_in
from assistant.planner.clauses.amounts import with_amounts
from assistant.planner.clauses.changes import has_setting
from assistant.planner.clauses.people import is_plural
from assistant.planner.clauses.predictions import with_moving_money
from assistant.planner.clauses.reading import check_all_used
from assistant.planner.clauses.remarks import without_small_talk
from assistant.planner.clauses.strange import is_unknown_choice, not_understood
from assistant.planner.language.tags import Tag, Tags, Unclear, beside, cut_after, first, of_kind, without
from churn_engine.workspace.manifest import ProfiledColumn

ASKING = ("who", "which", "stat", "howmuch", "likely", "predicted", "term")


def client_profile(asked: Asked) -> Fields:
    """With no cue, anything but the client's own columns may be another question, which a profile would not answer."""
    tags, cued = with_moving_money(without_small_talk(asked.tags), asked.context), bool(asked.intent.spans)
    asking = [tag for clause in cut_after(tags, "stop", "comma") if first(clause, *ASKING) for tag in clause]
    # A plain word that has a value names a concept that the table lacks: "her manager".
    nouns = [tag for tag in tags if tag.kind == "unknown" or (tag.kind in ("filler", "verb") and tag.value)]
    owned = [tag for tag in nouns if beside(tags, tag, -1, ("filler",)).kind in ("own", "person")]
    had = [tag for tag in of_kind(tags, "unknown") if _is_had(tags, tag)]
    commands = [tag for tag in of_kind(tags[:1], "unknown") if beside(tags, tag, 1).kind in ("client", "filler")]
    wanted = [tag for tag in asking if is_unknown_choice(tags, tag) and not tag.says("sorts")]
    doubtful = [*owned, *wanted] if cued else [*owned, *wanted, *had, *commands, *of_kind(asking, "unknown")]
    *told, last = cut_after(tags, "stop") or [[]]
    absent = of_kind([*last, *(tag for sentence in told if sentence[-1].words == ("?",) for tag in sentence)], "absent")
    if strange := [*(absent if cued else of_kind(tags, "absent")), *doubtful]:
        raise not_understood(list(dict.fromkeys(strange)), asked.context)
    check_all_used(of_kind(asking, "month", "date"), asked.context)
    if not cued:
        _check_about_one(tags)
        check_all_used(of_kind(tags, "period") + of_kind(tags, "term"), asked.context, "period")
    scored = first(tags, "likely", "predicted")
    valued = [tag for tag in of_kind(tags, "change", "number") if not tag.says("one")]
    sets = has_setting(tags) and valued and not tags[0].says("auxiliary")
    if not cued and (first(tags, "if") or sets):
        raise Unclear('Do you want to try a change? Ask "what if ..." with the input and its new value.')
    columns = list(dict.fromkeys([*(["churn_probability"] if scored else []), *mentioned(tags)]))
    if not cued:
        _check_kind_of_answer(asking, [asked.context.view.catalog[name] for name in columns])
    return given(columns=columns)


def _is_had(tags: Tags, tag: Tag) -> bool:
    """As in "does patient 7 have diabetes"."""
    verb = beside(tags, tag, -1, ("filler",))
    return verb.kind == "verb" and beside(tags, verb, -1).kind in ("client", "person")


def _check_kind_of_answer(asking: Tags, columns: list[ProfiledColumn]) -> None:
    """ "When" wants a date, and "where" and "how much" want some column."""
    if asking and asking[0].says("when") and all(column.kind != "date" for column in columns):
        raise Unclear("I cannot tell when. If a column holds that date, please name it.")
    if not columns and any(tag.kind == "howmuch" or tag.value == "count" or tag.says("where") for tag in asking):
        raise Unclear("I found no column for that. Name one, or ask for the client's profile.")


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

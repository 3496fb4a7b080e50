"""Tells what happened from what the model expects: "churned" is the label, "likely to churn" is a score."""

from dataclasses import replace

from assistant.planner.clauses.conditions import is_testable
from assistant.planner.context import Context
from assistant.planner.language.tags import (
    Sense,
    Tag,
    Tags,
    Unclear,
    beside,
    cut_after,
    first,
    merged,
    of_kind,
    rewrite,
    swapped,
    without,
)
from assistant.planner.language.terms import is_label, is_score, is_value, likeliest
from assistant.planner.language.words import word_file

SUBJECTS = ("client", "clients", "refer", "person")
LINKS = ("with", "change", "to", "of", "in", "verb", "predicted", "who", "own", "it", "not", *SUBJECTS)
CHURN_SCORES = ("churn_probability", "churn_predicted", "risk_tier")


def with_predictions(tags: Tags, context: Context) -> Tags:
    for tag in of_kind(tags, "likely"):
        tags = _likelihood(tags, tag, context) if tag in tags else tags
    for tag in of_kind(tags, "predicted"):
        tags = _prediction(tags, tag, context) if tag in tags else tags
    tags = rewrite(tags, "term and verb not (?=stop|comma|$)", lambda run: _not_come_true(run, context))
    return [made for tag in tags for made in _outcome(tags, tag, context)]


def with_moving_money(tags: Tags, context: Context) -> Tags:
    """Money that leaves, or goes to a competitor, is an outflow and no balance."""
    outflow, keeps = context.lexicon.concept("expected_outflow"), any(tag.says("keeping") for tag in tags)
    money = [tag for tag in of_kind(tags, "term") if tag.weak and tag.says("money")]
    rival = any(likeliest(tag, lambda sense: sense.column.name == "destination") for tag in tags)
    if rival and (money or first(tags, "howmuch")) and any(tag.says("moved") for tag in tags):
        raise Unclear(word_file("replies")["past_transfers"])
    if outflow is None or keeps or not money:
        return tags
    if rival:
        return swapped(tags, [*money, *of_kind(tags, "predicted")], merged("term", money[:1], senses=(Sense(outflow),)))
    if any(tag.says("moving") or tag.says("moved") for tag in tags) and not first(tags, "clients", "likely"):
        raise Unclear(word_file("replies")["outflows"])
    return tags


def _not_come_true(run: Tags, context: Context) -> Tags | None:
    """ "Predicted to leave but haven't" denies the event that it has just named."""
    if not likeliest(run[0], lambda sense: sense.column.name in CHURN_SCORES[:2]):
        return None
    stays = run[0].senses[0].values == (False,) or "inverse" in run[0].value
    return [*run[:3], merged("term", run[3:], senses=(Sense(context.column("label"), (stays,)),))]


def _is_event(tag: Tag) -> bool:
    return tag.kind in ("stay", "outflow") or likeliest(tag, is_label)


def _is_topic(tag: Tag) -> bool:
    """ "Churn" or "stay", which name the event, as against "churned", which says that it happened."""
    return _is_event(tag) and not likeliest(tag, is_value)


def _stays(tag: Tag) -> bool:
    sense = tag.senses[0] if likeliest(tag, is_value) else None
    return tag.kind == "stay" or (sense is not None and sense.values[0] not in (True, *sense.column.yes))


def _is_churn_score(tag: Tag) -> bool:
    return bool(tag.senses) and tag.senses[0].column.name in CHURN_SCORES and not tag.senses[0].plain


def _event_for(tags: Tags, likely: Tag) -> Tag | None:
    """What a "risk" or "likely" is of."""
    before, after = beside(tags, likely, -1), beside(tags, likely, 1, LINKS)
    if _is_topic(before) and before.end == likely.start:
        return before
    if _is_event(after) and beside(tags, likely, 1).kind == "to":
        return after
    if likely.value == "how":
        # "How likely are women to have left" has its subject in between.
        for event in filter(_is_event, tags[tags.index(likely) :]):
            if beside(tags, event, -1, ("verb", "not")).kind == "to":
                return event
    later = [tag for tag in tags[tags.index(likely) :] if _is_topic(tag) and beside(tags, tag, 1).kind != "rate"]
    # In "a score over 0.6 that did not churn", the event is a condition of its own.
    apart = later and first(tags[tags.index(likely) : tags.index(later[0])], "who", "and")
    linked = later and beside(tags, later[0], -1, ("not", "verb", "with")).kind in ("to", "of", "predicted")
    return later[0] if later and (linked or not apart or beside(tags, likely, 1).kind == "who") else None


def _is_of_a_statement(tags: Tags, likely: Tag) -> bool:
    """ "The odds that a woman has a card" are a share of women, and not their churn risk."""
    opens = beside(tags, likely, -1).kind in ("stop", "comma", "which", "verb", "me", "list", "and")
    subject = beside(tags, likely, 1, ("verb",) if likely.value == "how" else ("who",))
    if not (opens and likely.says("odds") and likely.value in ("", "how")) or first(tags, "stat", "rank"):
        return False
    if subject.kind == "of":
        return beside(tags, subject, 1, ("clients", "term")).says("state")
    if subject.kind != "clients" and not (subject.kind == "term" and not likeliest(subject, is_score)):
        return False
    clause = cut_after(tags[tags.index(subject) :], "stop", "comma", "who", "if")[0]
    verb = first(clause, "verb")
    return verb is not None and first(clause[clause.index(verb) :], "term", "number") is not None


def _likelihood(tags: Tags, tag: Tag, context: Context) -> Tags:
    """The probability, as a term. Its value says whether it is a verdict ("likely") and whether it is of staying."""
    event, after = _event_for(tags, tag), beside(tags, tag, 1, LINKS)
    flagged = beside(tags, tag, 1, ("to", "verb")).value == "flag"
    if event is None and tag.value and beside(tags, tag, 1).kind == "to" and (after.kind == "term" or flagged):
        # "More likely to have a card" compares shares, and is not about churn.
        return swapped(tags, [tag], replace(tag, kind="rate"))
    if event is None and _is_of_a_statement(tags, tag):
        opening = of_kind([beside(tags, tag, 1)], "verb")  # the "is" of "how likely is"
        return swapped(tags, [tag, *opening], replace(tag, kind="stat", value="share"))
    if event is None and after.start == tag.end and likeliest(after, is_score):
        return swapped(tags, [tag])
    used, inverse = [tag], tag.value == "unlikely"
    if event:
        negation = beside(tags, event, -1, ("to", "verb", "with"))
        denied = negation.kind == "not" and negation.start > tag.start
        used, inverse = [tag, event, *[negation] * denied], inverse ^ denied ^ _stays(event)
    column = context.column("outflow_probability" if first(used, "outflow") else "churn_probability")
    value = " ".join(["verdict"] * (tag.value in ("bare", "unlikely")) + ["inverse"] * inverse)
    note = "The figures are the probability of leaving; that of staying is the rest." * (value == "inverse")
    term = merged("term", used, note, senses=(Sense(column),), value=value, unit="mean" * (tag.value == "how"))
    return swapped(tags, used, replace(term, start=tag.start, end=tag.end))


def _prediction(tags: Tags, tag: Tag, context: Context) -> Tags:
    following = beside(tags, tag, 1)
    if tag.value == "flag" and (following.kind == "clients" or (following.says("action") and _is_event(following))):
        return _bare_prediction(tags, tag, context)  # "did those we flagged leave" says two things
    relative = beside(tags, tag, 1).kind == "who" and beside(tags, tag, 1, ("who",)).kind in ("verb", "not", "term")
    after = beside(tags, tag, 1, () if relative else (*LINKS, "by"))
    if after.kind == "outflow":
        return swapped(tags, [tag])
    if _is_event(after) and (
        _is_topic(after) or not first(tags[tags.index(tag) : tags.index(after)], "clients", "who")
    ):
        between = tags[tags.index(tag) : tags.index(after) + 1]
        used, leaves = without(between, *SUBJECTS), _stays(after) == bool(first(between, "not"))
    elif tag.value == "expect" and (events := [other for other in tags if _is_event(other)]):
        used, leaves = [events[0], tag], not _stays(events[0])
    else:
        return _bare_prediction(tags, tag, context)
    sense = Sense(context.column("churn_predicted"), () if leaves else (False,))
    return swapped(tags, used, merged("term", used, senses=(sense,)))


def _bare_prediction(tags: Tags, tag: Tag, context: Context) -> Tags:
    """ "Flagged" alone is a condition, "what do you predict" a topic, and "flagged active" only a link."""
    near = beside(tags, tag, 1, ("to", "verb"))
    links = (near.kind == "term" and near.start == tag.end and beside(tags, tag, -1).kind == "verb") or _is_churn_score(
        beside(tags, tag, 1, ("to", "verb", "in", "with"))
    )
    if tag.value == "flag" and not links:
        return swapped(tags, [tag], merged("term", [tag], senses=(Sense(context.column("churn_predicted")),)))
    if tag.value != "verb" or links or any(likeliest(other, is_score) for other in tags):
        return swapped(tags, [tag])
    return swapped(
        tags, [tag], merged("term", [tag], senses=(Sense(context.column("churn_predicted")),), weak="filler")
    )


def _outcome(tags: Tags, tag: Tag, context: Context) -> Tags:
    if tag.kind == "outflow":
        return [merged("term", [tag], senses=(Sense(context.column("outflow_probability")),), value="verdict")]
    if tag.kind == "mistake":
        flagged = tag.value == "flagged"
        sides = (("churn_predicted", flagged), ("label", not flagged))
        return [merged("term", [tag], senses=(Sense(context.column(name), (value,)),)) for name, value in sides]
    if _is_said_already(tags, tag):
        return []
    if _is_event(tag) and tag.says("lasting") and _is_duration(tags, tag):
        return [merged("term", [tag], senses=(Sense(context.column("tenure")),), weak="verb")]
    after = beside(tags, tag, 1)
    describes = (
        after.kind == "clients"
        or likeliest(after, is_testable)
        or after.says("people")
        or (after.kind in ("stop", "comma", "and") and beside(tags, tag, -1).says("being"))
        or any(_is_paired_with_label(tags, tag, step) for step in (-1, 1))
    )
    if tag.kind == "stay" or (tag.kind == "current" and describes):
        sense = Sense(context.column("label"), (False,))
        return [merged("term", [tag], senses=(sense,), value="topic" if tag.kind == "stay" else "")]
    return [] if tag.kind == "current" else [tag]


def _is_paired_with_label(tags: Tags, tag: Tag, step: int) -> bool:
    """As in "open and closed"."""
    joiner = beside(tags, tag, step)
    return joiner.kind in ("and", "or", "versus") and likeliest(beside(tags, joiner, step), is_label)


def _is_said_already(tags: Tags, tag: Tag) -> bool:
    """Whether "churn" only says what a score is of: "churn tier", "at high risk of leaving"."""
    if tag.kind != "term" or not _is_topic(tag):
        return False
    after, before = beside(tags, tag, 1), beside(tags, tag, -1, ("of", "to"))
    if after.kind == "rate":
        return False
    qualifies = _is_churn_score(after) and after.kind == "term" and after.start == tag.end
    return qualifies or (_is_churn_score(before) and before.end < tag.start and before.kind != "more")


def _is_duration(tags: Tags, tag: Tag) -> bool:
    """Whether "stay" is about how long: "stayed over two years", "how long do they stay"."""
    number = beside(tags, tag, 1, ("of", "compare"))
    lasts = number.kind == "per" or (number.kind == "number" and beside(tags, number, 1).kind in ("unit", "bound"))
    earlier = tags[: tags.index(tag)]
    is_main_verb = beside(tags, tag, -1, ("verb",)).kind not in ("who", "of", "versus", "and") and not tag.says(
        "people"
    )
    asks_how_long = is_main_verb and any(other.says("long") or other.kind == "unit" for other in earlier)
    return lasts or asks_how_long or beside(tags, tag, 1).says("long")

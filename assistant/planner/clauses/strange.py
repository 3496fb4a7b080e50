"""Words that the planner does not know. One that may restrict the clients stops the answer."""

from dataclasses import replace
from difflib import get_close_matches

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
    without,
)
from assistant.planner.language.terms import is_label, is_value, likeliest, picks_clients
from assistant.planner.language.words import english, trait_words
from churn_engine.wording import listed

STRANGE = ("unknown", "absent")
HEADS = ("stat", "rate", "rank", "sort", "spread", "howmuch", "client", "cue")
ASKING = (*HEADS, "test", "versus", "predicted", "leavers", "fresh")
RESTRICTING = ("only", "except", "among", "drop", "rest")


def without_strange_words(tags: Tags, context: Context, *, lenient: bool) -> Tags:
    """`lenient` is for tools chosen by a rule, where only a word in the place of a condition stops the answer."""
    tags = [replace(tag, kind="unknown") if not lenient and _carries_meaning(tags, tag) else tag for tag in tags]
    tags = rewrite(tags, "(unknown|absent)+", lambda run: [merged((first(run, "absent") or run[0]).kind, run)])
    tags = [tag for tag in tags if not (tag.kind in STRANGE and (_is_purpose(tags, tag) or _is_request(tags, tag)))]
    strange = [(sentence, tag) for sentence in cut_after(tags, "stop") for tag in of_kind(sentence, *STRANGE)]
    linking = [tag for sentence, tag in strange if _is_linking(sentence, tag)]
    stopping = [
        tag
        for sentence, tag in strange
        if tag not in linking and (may_restrict(sentence, tag) or not (lenient or _is_framing(sentence, tag, tags)))
    ]
    if stopping:
        raise not_understood(stopping, context)
    links = {tag.start: merged("verb", [tag], f'I took "{tag.text}" to add no condition.') for tag in linking}
    return [links.get(tag.start, tag) for tag in tags if tag.kind not in STRANGE or tag.start in links]


def not_understood(tags: Tags, context: Context) -> Unclear:
    words = listed([f'"{tag.text}"' for tag in tags[:4]], "or")
    columns = [column for column in context.view.catalog if column.role not in ("id", "name", "manager")]
    names = [*(column.title for column in columns), *(str(value) for column in columns for value in column.values)]
    near = get_close_matches(tags[0].text.casefold(), names, n=2, cutoff=0.7)
    text = f"I found nothing in this data for {words}, and I won't answer without it. Reword it, or leave it out."
    return Unclear(text, tags[0], near)


def describes_clients(tags: Tags, tag: Tag) -> bool:
    """As in "married clients" and "clients who are married"."""
    governor = beside(tags, tag, -1, ("verb", "filler", "not"))
    subject = beside(tags, governor, -1)
    relative = governor.kind in ("who", "with", "in") and subject.kind in ("clients", "those")
    of_a_group = governor.says("who") and subject.kind == "term"
    return relative or of_a_group or "clients" in (beside(tags, tag, 1).kind, governor.kind)


def may_be_the_subject(tags: Tags, tag: Tag) -> bool:
    """In "Look at the expats. How many left?", the question has no other."""
    later = tags[tags.index(tag) :]
    named = first(later, "clients", "all", "client", "group", "by") or any(
        picks_clients(other) and not likeliest(other, is_label) for other in later
    )
    pointed = first(later, "refer") and not any(map(picks_clients, tags))
    # "How many have fibre?" does not say how many of whom.
    pointed = pointed or any(
        beside(tags, stat, 1).says("auxiliary") and not first(later, "clients") for stat in of_kind(later, "stat")
    )
    group = tag.says("plural") or (tag.kind == "absent" and tag.text.istitle())
    return tag.kind in STRANGE and group and bool(first(later, "stat", "rate")) and bool(pointed or not named)


def may_restrict(tags: Tags, tag: Tag) -> bool:
    before, after = beside(tags, tag, -1), beside(tags, tag, 1)
    governor = beside(tags, tag, -1, ("verb", "filler"))
    if describes_clients(tags, tag) or after.kind == "own" or governor.kind in (*RESTRICTING, "by"):
        return True
    named = before.kind in ("in", "of", "with") and tag.text.istitle()
    bare = before.kind in ("in", "of") and after.kind in ("stop", "comma", "which", "stat") and not tag.says("ongoing")
    return named or bare or (tag.kind == "absent" and governor.kind in ("in", "of", "with", "who", "not"))


def is_unknown_choice(tags: Tags, tag: Tag) -> bool:
    """As in "which shop", where no column holds shops."""
    after = beside(tags, tag, 1)
    plain = tag.kind in ("filler", "verb", *STRANGE) and len(tag.words) == 1 and not tag.says("auxiliary")
    closes = after.kind not in ("of", "term", "clients") or likeliest(after, is_label)
    return plain and closes and beside(tags, tag, -1).says("choosing")


def _carries_meaning(tags: Tags, tag: Tag) -> bool:
    """Whether an everyday word stands where it cannot be passed over."""
    if tag.kind not in ("filler", "verb"):
        return False
    before, after = beside(tags, tag, -1), beside(tags, tag, 1)
    if tag.says("intending") and likeliest(beside(tags, tag, 1, ("to",)), is_label) and after.words != ("churn",):
        return _is_within_question(tags, tag)  # "want to leave" is not "left"
    if tag.says("kinds") and before.kind == "which" and beside(tags, tag, 1, ("of",)).kind == "clients":
        return True
    if len(tag.words) > 1:
        return False
    if before.says("choosing") and not tag.says("auxiliary") and not tag.says("sorts_of"):
        return is_unknown_choice(tags, tag)
    if tag.says("harmless"):
        return False
    if not english().is_empty(tag.words[0]) and _is_within_question(tags, tag):
        return True
    if tag.says("manner"):
        return False
    if after.kind in ("clients", "those"):  # "business clients"
        adjective = tag.kind == "filler" and not tag.says("speech") and before.kind not in ("stop", "me", "to", "comma")
        return (adjective and not tag.says("ongoing")) or before.value == "count"
    return (after.kind in ("stop", "comma", "and") or likeliest(after, is_label)) and _is_predicate(tags, tag)


def _is_within_question(tags: Tags, tag: Tag) -> bool:
    """Whether its clause has begun to ask, and has not turned to the asker: "... for my report"."""
    lead = cut_after(tags[: tags.index(tag) + 1], "stop", "comma")[-1][:-1]
    subjects = [
        other for other in lead if other.kind in (*HEADS, "which", "list") or (other.kind == "term" and not other.weak)
    ]
    subjects = subjects or of_kind(lead[:1], "who")
    return bool(subjects) and not any(other.says("my") for other in lead[lead.index(subjects[-1]) :])


def _is_predicate(tags: Tags, tag: Tag) -> bool:
    """Whether the word is all that a clause says of the clients: "who work", "are happy", "with a problem"."""
    before = beside(tags, tag, -1)
    link = beside(tags, before, -1) if before.says("indefinite") else before
    if link.says("as") and link.kind == "in":
        return True
    if tag.kind == "verb":
        subject = beside(tags, tag, -1, ("filler",) if not before.says("being") else ("verb",))
        of_clients = subject.says("who") or subject.kind == "clients" or subject.value == "count"
        return of_clients and not first(tags, "term", "number")
    subject = beside(tags, link, -1, ("verb", "not", "term"))
    has_one = link.kind in ("verb", "in", "not") and before.says("indefinite")
    links = link.says("being") or has_one or link.kind == "with"
    return links and (subject.kind in ("clients", "who") or subject.value == "count")


def _is_linking(tags: Tags, tag: Tag) -> bool:
    """A word that only leads to the condition, as in "clients sporting a gold card"."""
    if tag.kind != "unknown" or len(tag.words) > 1:
        return False
    if tag.says("manner"):
        loose = not _is_within_question(tags, tag) and beside(tags, tag, 1).kind not in ("clients", "term")
        return loose and not tag.says("frequency")
    subject, after = beside(tags, tag, -1, ("verb", "filler")), beside(tags, tag, 1, ("filler",))
    if _follows_a_sort(tags, tag):
        return True
    if likeliest(
        beside(tags, tag, 1, ("filler", "by", "in", "to", "with")), lambda sense: _is_value_of(sense, "routes")
    ):
        return subject.kind in ("clients", "who", "those", "me", "term")  # the verb in "sold by phone"
    takes_object = after.kind == "compare" or (picks_clients(after) and not likeliest(after, is_label))
    return subject.kind in ("clients", "who") and takes_object and tag.says("ongoing")


def _follows_a_sort(tags: Tags, tag: Tag) -> bool:
    """The noun in "motor insurance"."""
    noun = not (tag.says("ongoing") or tag.says("past") or tag.says("people"))
    return noun and likeliest(beside(tags, tag, -1), lambda s: s.column.role == "input" and _is_value_of(s, "sorts"))


def _is_value_of(sense: Sense, trait: str) -> bool:
    return is_value(sense) and not trait_words(trait)[0].isdisjoint(sense.column.title.split())


def _is_framing(sentence: Tags, tag: Tag, tags: Tags) -> bool:
    """Whether the word stands apart from the asking, as in "Finance wants to know..." or "Is Spain a problem?"."""
    opening = first(sentence, *ASKING, "which", "list")
    if opening is None:
        return (
            first(tags, *HEADS) is not None
            and not may_be_the_subject(tags, tag)
            and _is_in_a_remark(sentence, tag, is_last=sentence[-1] is tags[-1])
        )
    lead, after = sentence[: sentence.index(opening)], beside(sentence, tag, 1)
    if tag not in lead or first(lead[: lead.index(tag)], "clients"):
        return False
    spoken = first(lead, "me") or any(other.says("speech") for other in lead) or after.kind == "filler"
    apart = not any(picks_clients(beside(sentence, tag, step, ("filler",))) for step in (-1, 1))
    return after.says("speech") or (tag.kind == "unknown" and bool(spoken) and apart and not tag.says("plural"))


def _is_in_a_remark(sentence: Tags, tag: Tag, *, is_last: bool) -> bool:
    spoken = first(sentence, "verb", "me") or (len(without(sentence, "stop", "comma")) > 2 and not is_last)
    restricts = first(sentence, "refer", "clients", "those") or (tag.kind == "absent" and first(sentence, "term"))
    measured = any(beside(sentence, tag, step, ("in", "of", "compare")).kind == "number" for step in (-1, 1))
    return bool(spoken) and not restricts and not measured


def _is_purpose(tags: Tags, tag: Tag) -> bool:
    """ "For a mailing" and "for my talk" say why the answer is wanted, unlike "applied for a loan"."""
    link = beside(tags, tag, -1, ("filler", "me", "own"))
    if not link.says("for") or not any(other.says("purpose") for other in tags[tags.index(link) : tags.index(tag)]):
        return False
    governed = beside(tags, link, -1).kind in ("verb", "term", *STRANGE)
    return not governed and beside(tags, tag, 1).kind not in ("clients", "term")


def _is_request(tags: Tags, tag: Tag) -> bool:
    """Whether the word only names the asking: "Disaggregate the...", "a tabulation of...", "For control testing,"."""
    before, after = beside(tags, tag, -1), beside(tags, tag, 1)
    if tag.kind != "unknown" or not first(tags, *HEADS):
        return False
    if before.says("for") and beside(tags, before, -1).kind == "stop" and after.kind in ("comma", "me"):
        is_name = all(len(word) > 1 and word.istitle() for word in tag.text.split())
        return (len(tag.words) > 1 or tag.says("ongoing")) and not tag.says("plural") and not is_name
    if before.says("indefinite") and after.says("of"):
        return not first(tags[: tags.index(tag)], "clients", "term", "stat")
    opens = beside(tags, tag, -1, ("me", "filler")).kind == "stop" and after.says("definite")
    return opens and len(tag.words) == 1 and not tag.says("ongoing") and bool(first(tags, "stat", "rate"))

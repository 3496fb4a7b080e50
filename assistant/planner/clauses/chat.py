"""Tells small talk from conditions. A word that may restrict the clients and is not understood stops the answer."""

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
    swapped,
    without,
)
from assistant.planner.language.terms import best_columns, is_column, is_label, is_number, is_value, likeliest
from assistant.planner.language.words import trait_words
from churn_engine.wording import listed

STRANGE = ("unknown", "absent")
HEADS = ("stat", "rate", "rank", "sort", "spread", "howmuch", "client", "cue")
ASKING = (*HEADS, "test", "versus", "predicted", "leavers", "fresh")
RESTRICTING = ("only", "except", "among", "drop", "rest")
CONTINUING = ("in", "with", "who", "by", "of", "and", "or", "to")


def without_small_talk(tags: Tags) -> Tags:
    """Leaves out the clauses that speak of the asker and not of the clients, such as "I have a meeting at 3"."""
    tags = rewrite(tags, "(?<=.) reason ((?!stop|comma).)*", _without_reason)
    tags = [replace(tag, kind="me") if tag.kind == "reason" else tag for tag in tags]
    clauses = cut_after(tags, "stop", "comma")
    rest = _without(
        tags, [clause if _is_small_talk(clause) else _chatter(clause) * (len(clauses) > 1) for clause in clauses]
    )
    return rest if first(rest, *ASKING, "term", "number", "person") else tags


def without_asides(tags: Tags) -> tuple[Tags, list[str]]:
    """Leaves out remarks that add no condition, such as "all six cells", and says so."""
    sentences = [part for part in cut_after(tags, "stop") if _is_anecdote(part, tags)]
    clauses = [part for part in cut_after(_without(tags, sentences), "stop", "comma") if _is_aside(part)]
    rest = _without(tags, [*sentences, *clauses])
    said = [
        " ".join(dict.fromkeys(tag.text for tag in without(part, "stop", "comma"))) for part in (*sentences, *clauses)
    ]
    return (rest, [f'I set aside "{words}".' for words in said]) if first(rest, *HEADS, "list", "which") else (tags, [])


def without_strange_words(tags: Tags, context: Context, *, lenient: bool) -> Tags:
    """`lenient` is for tools that a cue has chosen: there, only a word in the place of a condition stops the answer."""
    tags = [replace(tag, kind="unknown") if not lenient and _is_no_filler_here(tags, tag) else tag for tag in tags]
    tags = rewrite(
        tags, "(unknown|absent)+", lambda run: [merged("absent" if first(run, "absent") else "unknown", run)]
    )
    tags = [tag for tag in tags if not (tag.kind in STRANGE and (_is_purpose(tags, tag) or _is_request(tags, tag)))]
    strange = [(sentence, tag) for sentence in cut_after(tags, "stop") for tag in of_kind(sentence, *STRANGE)]
    linking = [tag for sentence, tag in strange if _is_linking(sentence, tag)]
    stopping = [
        tag
        for sentence, tag in strange
        if tag not in linking and (_may_restrict(sentence, tag) or not (lenient or _is_framing(sentence, tag, tags)))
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


def _without(tags: Tags, parts: list[Tags]) -> Tags:
    dropped = {tag.start for part in parts for tag in without(part, "stop", "comma")}
    return [tag for tag in tags if tag.start not in dropped]


def _is_personal(clause: Tags) -> bool:
    return any(tag.kind == "me" and not tag.says("polite") for tag in clause)


def _values(tags: Tags) -> Tags:
    """The terms that pick clients out on their own."""
    return [tag for tag in tags if likeliest(tag, lambda sense: is_value(sense) or _is_own_flag(sense))]


def _is_own_flag(sense: Sense) -> bool:
    return sense.column.kind == "flag" and sense.column.role not in ("label", "score")


def _is_small_talk(clause: Tags) -> bool:
    if [tag.kind for tag in clause[:3]] == ["refer", "verb", "not"] and not first(clause, "term", "number", *STRANGE):
        return True  # "they are not my patch"
    if first(clause, *ASKING, *RESTRICTING, "again", "refer") or _values(clause):
        return False
    if clause[-1].words == ("!",) and len(clause) < 4 and not first(clause, "term", "absent", "number"):
        return True
    if clause[0].kind == "compare" and not without(clause[1:], "filler", "verb", "me", "comma"):
        return True  # "before the meeting starts,"
    personal, strange = _is_personal(clause), of_kind(clause, *STRANGE)
    for term in of_kind(clause, "term"):
        if not (term.weak or (personal and term.senses[0].column.role in ("label", "score"))):
            return False
    if any(_describes_clients(clause, tag) for tag in strange):
        return False
    if personal:
        wishes = first(clause, "number") and any(tag.says("wish") for tag in clause)
        return not wishes and not (first(clause, "list", "clients") and not strange)
    spoken = first(clause[1:], "verb") and (clause[-1].kind == "stop" or any(tag.says("speech") for tag in clause))
    conditional = first(clause, "number", "clients", "term") or (
        first(clause, "absent", "degree", "not") and not spoken
    )
    return (
        bool(strange or spoken)
        and clause[0].kind not in CONTINUING
        and len(without(clause, "stop", "comma")) > 2
        and not conditional
    )


def _is_aside(clause: Tags) -> bool:
    words = without(clause, "stop", "comma")
    if (
        not words
        or first(
            words, *HEADS, *RESTRICTING, *STRANGE, "which", "list", "refer", "by", "degree", "period", "date", "month"
        )
        or _values(words)
    ):
        return False
    if first(words, "compare", "between", "bound", "decade", "change", "missing", "sign", "clients", "likely"):
        return False
    numbered = first(words, "number", "amount")
    if numbered:
        return not first(words, "term", "unit") and len(words) > 2 and not numbered.unit and numbered.numbers[0] < 16
    return words[0].kind == "not" or not first(words, "not", "with")


def _is_anecdote(sentence: Tags, tags: Tags) -> bool:
    """A statement about the asker's day, whose groups the question itself names again."""
    if not _is_personal(sentence) or first(sentence, *HEADS, *RESTRICTING, "absent", "which", "list"):
        return False
    rest = _without(tags, [sentence])
    if first(rest, "refer", "it") or not (_values(rest) or first(rest, "by", "compare", "versus", "all")):
        return False
    again = {sense.column.name for tag in rest for sense in tag.senses}
    needed = {tag.senses[0].column.name for tag in _values(sentence) if tag.senses[0].column.role != "label"}
    return needed <= again and not first(sentence, "compare", "between")


def _describes_clients(tags: Tags, tag: Tag) -> bool:
    governor = beside(tags, tag, -1, ("verb", "filler", "not"))
    described = beside(tags, governor, -1).kind in ("clients", "those")
    relative = (governor.kind in ("who", "with", "in") and described) or (
        governor.says("who") and beside(tags, governor, -1).kind == "term"
    )
    return relative or "clients" in (beside(tags, tag, 1).kind, governor.kind)


def _may_restrict(tags: Tags, tag: Tag) -> bool:
    before, after = beside(tags, tag, -1), beside(tags, tag, 1)
    governor = beside(tags, tag, -1, ("verb", "filler"))
    if _describes_clients(tags, tag) or after.kind == "own" or governor.kind in (*RESTRICTING, "by"):
        return True
    if before.kind in ("in", "of", "with") and tag.text.istitle():
        return True
    bare = before.kind in ("in", "of") and after.kind in ("stop", "comma", "which", "stat") and not tag.says("ongoing")
    return bare or (tag.kind == "absent" and governor.kind in ("in", "of", "with", "who", "not"))


def _is_linking(tags: Tags, tag: Tag) -> bool:
    """An adverb, or a verb whose object is the condition, as in "clients sporting a gold card"."""
    if tag.kind != "unknown" or len(tag.words) > 1:
        return False
    if tag.says("manner"):
        return not tag.says("frequency") and beside(tags, tag, 1).kind not in ("clients", "term")
    if likeliest(beside(tags, tag, -1), _is_a_sort) and not (
        tag.says("ongoing") or tag.says("past") or tag.says("people")
    ):
        return True  # the noun in "motor insurance"
    route = beside(tags, tag, 1, ("filler", "by", "in", "to", "with"))
    if likeliest(route, _is_a_route) and beside(tags, tag, -1, ("verb", "filler")).kind in (
        "clients",
        "who",
        "those",
        "me",
        "term",
    ):
        return True  # the verb in "sold by phone"
    subject, after = beside(tags, tag, -1, ("verb", "filler")), beside(tags, tag, 1, ("filler",))
    takes_object = after.kind == "compare" or (bool(_values([after])) and after.senses[0].column.role != "label")
    return subject.kind in ("clients", "who") and takes_object and tag.says("ongoing")


def _is_framing(sentence: Tags, tag: Tag, tags: Tags) -> bool:
    """Whether the word stands apart from the asking, as in "Finance wants to know..." or "Is Spain a problem?"."""
    at, opening = sentence.index(tag), first(sentence, *ASKING, "which", "list")
    if opening is None:
        near = [beside(sentence, tag, step, ("in", "of", "compare")).kind for step in (-1, 1)]
        spoken = first(sentence, "verb", "me") or (
            len(without(sentence, "stop", "comma")) > 2 and sentence[-1] is not tags[-1]
        )
        restricts = first(sentence, "refer", "clients", "those") or (tag.kind == "absent" and first(sentence, "term"))
        return bool(spoken and first(tags, *HEADS)) and not restricts and "number" not in near
    if at > sentence.index(opening) or first(sentence[:at], "clients"):
        return False
    lead = sentence[: sentence.index(opening)]
    spoken = (
        first(lead, "me") or any(other.says("speech") for other in lead) or beside(sentence, tag, 1).kind == "filler"
    )
    apart = not _values([beside(sentence, tag, step, ("filler",)) for step in (-1, 1)])
    return beside(sentence, tag, 1).says("speech") or (
        tag.kind == "unknown" and bool(spoken) and apart and not tag.says("plural")
    )


def _is_purpose(tags: Tags, tag: Tag) -> bool:
    """ "For a mailing" and "for my talk" say why the answer is wanted, unlike "applied for a loan"."""
    owner, link = beside(tags, tag, -1), beside(tags, tag, -1, ("filler", "me", "own"))
    governed = beside(tags, link, -1).kind in ("verb", "term", *STRANGE) if link in tags else True
    described = beside(tags, tag, 1).kind in ("clients", "term")
    return (
        link.says("for")
        and owner is not link
        and not governed
        and not described
        and any(t.says("purpose") for t in tags[tags.index(link) : tags.index(tag)])
    )


def _chatter(clause: Tags) -> Tags:
    """The words that add nothing to a remark that names clients: "I am covering for Dev while he is off"."""
    if not _is_personal(clause) or first(clause, *ASKING, "only", "among", "again", "list", "which", "if"):
        return []
    content = of_kind(clause, "term", "number", "degree", "clients", "decade")
    after = [
        tag
        for tag in of_kind(clause, "not", "yes", "change", "period", *["except"] * _is_personal(clause[1:3]))
        if not content or tag.start > content[-1].end
    ]
    return [*after, *(tag for tag in of_kind(clause, "unknown") if not _may_restrict(clause, tag))]


def with_corrections(tags: Tags) -> Tags:
    """In "the east, no sorry, the south", what follows takes the place of the like thing before."""
    for marker in [tag for tag in of_kind(tags, "again") if tag.value == "correction"]:
        at = tags.index(marker)
        new = first(tags[at:], "term", "number", "stat", "rank", "client")
        old = next((tag for tag in reversed(tags[:at]) if new and _is_like(tag, new)), None)
        if old and new:
            moved = swapped(swapped(tags, [marker, new]), [old], replace(new, start=old.start, end=old.end))
            tags = (
                moved
                if beside(tags, new, -1).kind != "compare"
                else swapped(tags, [marker, old, *of_kind([beside(tags, old, -1)], "compare")])
            )
    return tags


def _is_like(one: Tag, other: Tag) -> bool:
    if one.kind != other.kind or one.kind != "term":
        return one.kind == other.kind
    if likeliest(other, is_value):
        return likeliest(one, is_value) and best_columns(one) == best_columns(other)
    return likeliest(one, is_column) and likeliest(one, is_number) == likeliest(other, is_number)


def _is_request(tags: Tags, tag: Tag) -> bool:
    """Whether the word only names the asking: "Disaggregate the...", "a tabulation of...", "For control testing,"."""
    before, after = beside(tags, tag, -1), beside(tags, tag, 1)
    opens = beside(tags, tag, -1, ("me", "filler")).kind == "stop"
    if tag.kind != "unknown" or not first(tags, *HEADS):
        return False
    if before.says("for") and beside(tags, before, -1).kind == "stop" and after.kind in ("comma", "me"):
        return (
            (len(tag.words) > 1 or tag.says("ongoing"))
            and not tag.says("plural")
            and not all(len(w) > 1 and w.istitle() for w in tag.text.split())
        )
    container = (
        before.says("indefinite") and after.says("of") and not first(tags[: tags.index(tag)], "clients", "term", "stat")
    )
    return container or (
        opens
        and after.says("definite")
        and len(tag.words) == 1
        and not tag.says("ongoing")
        and bool(first(tags, "stat", "rate"))
    )


def _is_a_sort(sense: Sense) -> bool:
    return is_value(sense) and sense.column.role == "input" and _is_named(sense, "sorts")


def _is_a_route(sense: Sense) -> bool:
    return is_value(sense) and _is_named(sense, "routes")


def _is_named(sense: Sense, trait: str) -> bool:
    return not trait_words(trait)[0].isdisjoint(sense.column.title.split())


def _is_no_filler_here(tags: Tags, tag: Tag) -> bool:
    """An everyday word matters where a condition would stand: "which shop", "business clients", "have a job"."""
    if tag.kind not in ("filler", "verb") or len(tag.words) > 1 or tag.says("harmless") or tag.says("manner"):
        return False
    before, after = beside(tags, tag, -1), beside(tags, tag, 1)
    if after.kind in ("clients", "those"):
        adjective = tag.kind == "filler" and not tag.says("speech") and before.kind not in ("stop", "me", "to", "comma")
        return (adjective and not tag.says("ongoing")) or before.value == "count"
    if tag.kind == "filler" and before.kind == "which" and not before.says("what"):
        return after.kind not in ("of", "term") or likeliest(after, is_label)
    closes = after.kind in ("stop", "comma", "and") or likeliest(after, is_label)
    return closes and _is_predicate(tags, tag)


def _is_predicate(tags: Tags, tag: Tag) -> bool:
    """Whether the word is all that a clause says of the clients: "who work", "are happy", "with a problem"."""
    before = beside(tags, tag, -1)
    link = beside(tags, before, -1) if before.says("indefinite") else before
    if link.says("as") and link.kind == "in":
        return True
    if tag.kind == "verb":
        subject = beside(tags, before, -1) if before.says("being") else before
        return (subject.says("who") or subject.kind == "clients" or subject.value == "count") and not first(
            tags, "term", "number"
        )
    place = beside(tags, before, -1) if before.says("definite") else before
    if place.says("inside") and not tag.says("container") and first(tags[: tags.index(tag)], "stat", "rate"):
        return True  # "in the campaign"
    subject = beside(tags, link, -1, ("verb", "not", "term"))
    links = (
        link.says("being")
        or (link.kind in ("with", "verb", "in", "not") and before.says("indefinite"))
        or link.kind == "with"
    )
    return links and (subject.kind in ("clients", "who") or subject.value == "count")


def _without_reason(run: Tags) -> Tags | None:
    """ "... because I have a meeting" says why the answer is wanted."""
    return None if first(run, *ASKING, *RESTRICTING, "compare", "list", "by", "month", "date") or _values(run) else []

"""The passes from a question's tags to its clauses, in order."""

from dataclasses import replace

from assistant.planner.amounts import with_amounts, with_limit
from assistant.planner.binding import with_bound_amounts
from assistant.planner.chat import without_small_talk, without_strange_words
from assistant.planner.conditions import with_plain_values, with_tests
from assistant.planner.context import Context
from assistant.planner.dates import with_dates
from assistant.planner.figures import with_groups, with_measures
from assistant.planner.intents import QUERY, Intent
from assistant.planner.lexicon import is_yes_no, value_spelled
from assistant.planner.predictions import with_predictions
from assistant.planner.tags import (
    Sense,
    Tag,
    Tags,
    Unclear,
    beside,
    best_columns,
    first,
    is_column,
    is_label,
    is_number,
    is_score,
    is_value,
    likeliest,
    of_kind,
    rewrite,
    without,
)
from tools.filters import conditions

# A cue's words are set aside, except for these kinds, which the other passes need.
KEPT_IN_CUES = (
    "again",
    "of",
    "client",
    "number",
    "person",
    "stop",
    "comma",
    "period",
    "if",
    "change",
    "to",
    "by",
    "clients",
    "who",
    "verb",
)
RANGES = ("<", "<=", ">", ">=", "between")


def prepared(tags: Tags, intent: Intent, context: Context) -> Tags:
    """The tags that carry meaning, with each number and its comparison as one amount."""
    cued = {at for start, end in intent.spans for at in range(start, end)}
    tags = [_as_cue(tag) if cued.issuperset(range(tag.start, tag.end)) else tag for tag in tags]
    tags = with_plain_values(without_small_talk(_with_asides_first(tags)), context)
    tags = [made for tag in tags for made in _with_length(tags, tag)]
    tags = without_strange_words(tags, context, lenient=intent.name != QUERY)
    tags = without([_in_place(tags, tag) for tag in tags], "filler")
    tags = [made for tag in tags for made in _question_word(tags, tag, context)]
    tags = rewrite(
        tags, "(not|again (of|versus)) (stat|unit|rate) (?=comma|stop|of|$)", lambda _: [] if tags[1:] else None
    )
    return with_amounts(with_dates(with_predictions(tags, context), context))


def clauses_of(tags: Tags, context: Context) -> Tags:
    """Prepared tags with their limits, groups, measures and tests."""
    tags = with_bound_amounts(with_limit([_without_change(tags, tag) for tag in tags]), context)
    return with_tests(with_measures(with_groups(tags)), context)


def check_all_used(tags: Tags, context: Context, *kinds: str) -> None:
    """Raises if a comparison, a date, a vague word, or a tag of one of these kinds has found no place."""
    for tag in tags:
        if tag.kind == "degree" and not _is_made_exact(tags, tag):
            text = f'What counts as "{tag.text}"? Give a threshold, as in "under 30" or "over 100k".'
            ranks = likeliest(beside(tags, tag, 1), is_number) and not first(tags, "stat", "measure")
            raise Unclear(text, tag, ["the highest", "the lowest"] if ranks else [])
        if tag.kind == "amount" and (tag.value or "amount" in kinds):
            raise Unclear(f'What does "{tag.text}" refer to? Name the column, as in "age over 50".')
        dated = tag.kind == "period" and "period" in kinds and not _is_implied(tags, tag, context)
        if dated or tag.kind in ("date", "month"):
            raise Unclear(f'I cannot narrow this to "{tag.text}": it is about the clients as they are now.', tag, [""])
        if tag.kind in kinds and tag.kind != "period":
            raise Unclear(f'I could not tell what "{tag.text}" applies to. Please reword that part.')


def _as_cue(tag: Tag) -> Tag:
    return tag if tag.kind in KEPT_IN_CUES else replace(tag, kind="cue", senses=())


def _in_place(tags: Tags, tag: Tag) -> Tag:
    """Words whose job shows only beside others: "one" as a pronoun, and "number" with no "of"."""
    before, after = beside(tags, tag, -1), beside(tags, tag, 1)
    described = likeliest(before, is_value) or before.kind in ("rank", "degree", "ordinal")
    if (
        tag.kind == "number"
        and tag.says("one")
        and described
        and not likeliest(after, is_number)
        and after.kind != "unit"
    ):
        return replace(tag, kind="clients", value="one", numbers=())
    if tag.says("gone") and likeliest(after, lambda sense: not is_label(sense) and not is_number(sense)):
        return replace(tag, kind="verb", senses=())
    if tag.kind == "present" and (
        after.says("as")
        or (likeliest(before, is_number) and first(tags, "stat", "rank") and not first(tags, "not", "with"))
    ):
        return replace(tag, kind="verb")
    column = beside(tags, tag, 1, ("filler",))
    if (
        tag.kind == "except"
        and likeliest(column, lambda sense: is_column(sense) and not is_yes_no(sense.column))
        and beside(tags, column, 1, ("filler",)).kind in ("stop", "comma", "and")
    ):
        return replace(tag, kind="drop")
    if _is_noun_for_clients(tags, tag):
        return replace(tag, kind="clients", value="many" if tag.says("plural") else "one", senses=())
    if tag.kind == "howmuch" and beside(tags, tag, 1, ("term",)).kind == "clients" and not likeliest(after, is_number):
        return replace(tag, kind="stat", value="count")
    if (
        tag.kind == "not"
        and tag.says("no")
        and before.kind in ("stop", "not")
        and after.kind in ("comma", "me", "not", "again")
    ):
        return replace(tag, kind="filler")
    if (
        tag.kind == "stat"
        and tag.says("share")
        and before.kind in ("me", "filler", "stop")
        and after.kind != "of"
        and len(of_kind(tags, "stat")) > 1
        and not first(tags[: tags.index(tag)], "which", "stat")
    ):
        return replace(tag, kind="filler")
    if (
        tag.says("any")
        and likeliest(after, is_column)
        and not is_yes_no(after.senses[0].column)
        and before.kind in ("stop", "comma", "and", "in", "again")
        and beside(tags, after, 1, ("filler", "me", "verb")).kind in ("stop", "comma")
    ):
        return replace(tag, kind="drop")
    if tag.kind == "id":
        return replace(tag, kind="clients", value="one")
    if tag.kind == "number" and likeliest(after, _is_kind) and tag.numbers == (len(after.senses[0].column.values),):
        return replace(tag, kind="filler")  # "the four regions"
    if likeliest(tag, is_column) and _is_echo(tags, tag):
        return replace(tag, kind="verb", senses=())
    counts = tag.kind == "filler" and tag.says("count") and before.kind != "term"
    return (
        replace(tag, kind="stat", value="count")
        if counts and not first(tags, "stat", "rate", "rank", "howmuch", "cue")
        else tag
    )


def _question_word(tags: Tags, tag: Tag, context: Context) -> Tags:
    """ "Who", "where" and "which" open either a question or a relative clause."""
    before, after = beside(tags, tag, -1, ("me", "and", "verb", "only")), beside(tags, tag, 1)
    asked_already = before.kind == "comma" and first(tags[: tags.index(tag)], "stat", "list")
    opens = tag.kind == "who" and before.kind in ("stop", "comma", "list", "again", "refer") and not asked_already
    if opens and tag.says("who"):
        return [replace(tag, kind="list", value="who")]
    if opens and tag.says("where") and first(tags, "rank") and after.kind == "verb" and not first(tags, "cue"):
        place = context.column(
            "destination" if any(t.says("total") for t in tags) and first(tags, "change", "outflow") else "region"
        )
        return [replace(tag, kind="group", senses=(Sense(place),))]
    relative = tag.kind == "which" and beside(tags, tag, -1).kind == "clients" and after.kind in ("verb", "not", "term")
    return [replace(tag, kind="who") if relative and not tag.says("what") else tag]


def _without_change(tags: Tags, tag: Tag) -> Tag:
    """Outside a what-if, "reduces churn" relates two things and "raised a ticket" only links."""
    if tag.kind != "change":
        return tag
    after, before = beside(tags, tag, 1, ("verb",)), beside(tags, tag, -1, ("rate",))
    varies = after.kind in ("with", "in", "by") and (likeliest(before, is_label) or likeliest(before, is_score))
    if varies or (tag.value in ("up", "down", "set") and (likeliest(after, is_label) or likeliest(after, is_score))):
        return replace(tag, kind="relate")
    has = tag.says("acquire") and (after.kind in ("term", "amount") or beside(tags, tag, -1, ("verb",)).kind == "term")
    lies = tag.says("falling") and after.kind in ("in", "except", "amount", "among")
    return replace(tag, kind="verb") if tag.value == "be" or has or lies else tag


def _is_made_exact(tags: Tags, tag: Tag) -> bool:
    """Whether a vague word has its threshold beside it, as in "young clients, under 30"."""
    after = beside(tags, tag, 1, ("clients", "comma", "term", "if"))
    return after.kind == "test" and all(test.op in RANGES for test in conditions(after.where))


def _is_implied(tags: Tags, period: Tag, context: Context) -> bool:
    """A horizon goes with any prediction, and a past period with a column that names one, such as "visits 30d"."""
    names = {sense.column.name for tag in tags for sense in tag.senses}
    names |= {test.column for tag in of_kind(tags, "test") for test in conditions(tag.where)}
    return period.value == "future" or any(context.lexicon.names_period(context.view.catalog[name]) for name in names)


def _is_echo(tags: Tags, term: Tag) -> bool:
    """Whether a word fits several columns, and others say which: "stream TV or movies"."""
    others = {
        name
        for tag in of_kind(tags, "term")
        if tag is not term and len(names := best_columns(tag)) == 1
        for name in names
    }
    return (
        len(best_columns(term)) > 1
        and bool(best_columns(term) & others)
        and beside(tags, term, -1).kind not in ("stat", "rank", "by")
    )


def _is_noun_for_clients(tags: Tags, term: Tag) -> bool:
    """Whether a category stands for those who have one: "card holders", "lapsed policies"."""
    if len(term.words) > 1 or not likeliest(term, _is_kind):
        return False
    before, after = beside(tags, term, -1), beside(tags, term, 1)
    governor = beside(tags, term, -1, ("filler", "of"))
    if (
        term.says("holding")
        and (term.senses[0].score < 1 or before.kind in ("refer", "person") and beside(tags, before, -1).kind == "term")
        and governor.kind not in ("by", "which", "spread", "not", "drop")
    ):
        return governor.value not in ("common", "rare", "distinct") and after.kind not in ("spread", "bands")
    if (
        after.kind == "clients"
        and before.kind not in ("not", "by", "which")
        and value_spelled(term.senses[0].column, "no", "none") is None
    ):
        return True
    described = any(tag.start > term.start and (likeliest(tag, is_value) or tag.kind == "compare") for tag in tags)
    counted = before.value == "count" and described and term.senses[0].column.meaning is None
    return term.says("plural") and (counted or (likeliest(before, is_value) and not first(tags, "spread")))


def _is_kind(sense: Sense) -> bool:
    column = sense.column
    return is_column(sense) and column.kind == "category" and column.role == "input" and not is_yes_no(column)


def _with_asides_first(tags: Tags) -> Tags:
    """ "Leaving England aside" and "take gender out" are "except England" and "except gender"."""

    def excepted(run: Tags) -> Tags | None:
        verb = run[0] if run[0].says("removing") else None
        if verb is None and (run[-1].kind != "aside" or run[0].kind != "term"):
            return None
        closes = run[-1].kind == "aside" or run[-1].says("out")
        return [replace(run[-1], kind="except", start=run[0].start - 1), *run[bool(verb) : -1]] if closes else None

    tags = rewrite(tags, "(term|verb|change|filler) filler? term+ (clients|filler)? aside", excepted)
    return rewrite(tags, "(term|verb|change) filler? term+ clients? filler | term+ clients? aside", excepted)


def _with_length(tags: Tags, tag: Tag) -> Tags:
    """ "An annual contract" is twelve months of it, where a column counts its months."""
    term = tag if tag.kind == "term" and len(tag.words) > 1 else beside(tags, tag, 1)
    if not likeliest(term, lambda sense: is_number(sense) and sense.column.unit == "months") or not (
        tag.says("yearly") or tag.says("monthly")
    ):
        return [tag]
    length = replace(
        tag, kind="number", end=tag.start + 1, value="", senses=(), numbers=(12 if tag.says("yearly") else 1,), weak=""
    )
    return [length, tag] if tag is term else [length]

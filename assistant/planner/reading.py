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
from assistant.planner.predictions import with_predictions
from assistant.planner.tags import Tag, Tags, Unclear, beside, first, is_number, likeliest, of_kind, without
from tools.filters import conditions


def prepared(tags: Tags, intent: Intent, context: Context) -> Tags:
    """The tags that carry meaning, with each number and its comparison as one amount."""
    cued = {at for start, end in intent.spans for at in range(start, end)}
    tags = [replace(tag, kind="cue", senses=()) if _is_cue(tag, cued) else tag for tag in tags]
    tags = with_plain_values(without_small_talk(tags), context)
    tags = without_strange_words(tags, context, lenient=intent.name != QUERY)
    tags = with_predictions(without(tags, "filler"), context)
    return with_amounts(with_dates(tags, context))


def clauses_of(tags: Tags, context: Context) -> Tags:
    """Prepared tags with their limits, groups, measures and tests."""
    tags = with_bound_amounts(with_limit(tags), context)
    return with_tests(with_measures(with_groups(tags), context), context)


def check_all_used(tags: Tags, context: Context, *kinds: str) -> None:
    """Raises if a comparison, a vague word, or a tag of one of these kinds has found no place."""
    for tag in tags:
        if tag.kind == "degree" and not _repeats(tags, tag):
            raise _vague(tags, tag)
        if tag.kind == "amount" and (tag.value or "amount" in kinds):
            raise Unclear(f'What does "{tag.text}" refer to? Name the column, as in "age over 50".')
        if tag.kind in ("date", "month") or (
            tag.kind == "period" and "period" in kinds and not _is_implied(tags, tag, context)
        ):
            raise Unclear(
                f'I cannot narrow this answer to "{tag.text}": it is about the clients as they are now.', tag, [""]
            )
        if tag.kind in kinds and tag.kind != "period":
            raise Unclear(f'I could not tell what "{tag.text}" applies to. Please reword that part.')


def _repeats(tags: Tags, tag: Tag) -> bool:
    """Whether a vague word is made exact beside it, as in "young clients, under 30" or "how big is the balance"."""
    after = beside(tags, tag, 1, ("clients", "comma", "of", "with", "verb", "who"))
    ranges = after.kind == "test" and all(
        test.op in ("<", "<=", ">", ">=", "between") for test in conditions(after.where)
    )
    return (ranges and beside(tags, tag, 1, ("clients",)).kind in ("comma", "test")) or beside(
        tags, tag, -1
    ).end < tag.start - 1 < 1


def _vague(tags: Tags, tag: Tag) -> Unclear:
    text = f'What counts as "{tag.text}"? Give a threshold, as in "under 30" or "over 100k".'
    after = beside(tags, tag, 1)
    return Unclear(text, tag, ["highest", "lowest"] if likeliest(after, is_number) and not first(tags, "stat") else [])


def _is_implied(tags: Tags, period: Tag, context: Context) -> bool:
    """A horizon goes with any prediction, and a past period with a column that names one, such as "visits 30d"."""
    if period.value == "future":
        return True
    names = {sense.column.name for tag in tags for sense in tag.senses}
    names |= {test.column for tag in of_kind(tags, "test") for test in conditions(tag.where)}
    keys = {key for name in names for key in context.lexicon.keys(context.view.catalog[name])}
    return any(
        key[0].isdigit() or key in ("last", "recent", "past", "ytd", "current", "previou", "previous") for key in keys
    )


def _is_cue(tag: Tag, cued: set[int]) -> bool:
    keeps = ("client", "number", "person", "stop", "comma", "period", "if", "change", "to", "by", "clients", "who")
    return tag.kind not in keeps and cued.issuperset(range(tag.start, tag.end))

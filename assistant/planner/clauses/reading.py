"""The passes from a question's tags to its clauses, in order."""

from dataclasses import replace

from assistant.planner.clauses.amounts import with_amounts, with_lengths, with_limit
from assistant.planner.clauses.binding import with_bound_amounts
from assistant.planner.clauses.conditions import with_plain_values, with_tests
from assistant.planner.clauses.dates import with_dates
from assistant.planner.clauses.figures import with_measures, with_percentiles
from assistant.planner.clauses.groups import with_band_widths, with_groups
from assistant.planner.clauses.predictions import with_moving_money, with_predictions
from assistant.planner.clauses.remarks import without_small_talk
from assistant.planner.clauses.strange import without_strange_words
from assistant.planner.clauses.subjects import check_no_group_condition, with_subjects
from assistant.planner.context import Context
from assistant.planner.intents import Intent
from assistant.planner.language.neighbours import is_category, retagged
from assistant.planner.language.tags import Tag, Tags, Unclear, beside, first, of_kind, rewrite, without
from assistant.planner.language.terms import best_columns, is_column, is_number, likeliest
from tools.arguments import MAX_ROWS
from tools.filters import conditions

# A cue's words are set aside, except for these kinds, which the other passes need.
KEPT_IN_CUES = (
    *("again", "of", "client", "number", "person", "stop", "comma"),
    *("period", "if", "change", "to", "by", "clients", "who", "verb"),
)
# These kinds hold a sentence together, and ask for nothing.
GLUE = (
    *("verb", "of", "in", "with", "to", "own", "and", "either", "among", "stop", "comma"),
    *("which", "who", "list", "me", "it", "clients", "those", "refer"),
)
RANGES = ("<", "<=", ">", ">=", "between")


def prepared(tags: Tags, intent: Intent, context: Context, *, lenient: bool) -> Tags:
    """The tags that carry meaning, with each number and its comparison as one amount."""
    tags = [_as_cue(tag) if intent.covers(tag) else tag for tag in tags]
    tags = with_plain_values(without_small_talk(_with_exceptions_first(tags)), context)
    tags = with_moving_money(tags, context)
    tags = without_strange_words(retagged(with_lengths(tags), "doubts"), context, lenient=lenient)
    tags = without(retagged(_without_echoes(tags, context), "words"), "filler")
    tags = retagged(with_subjects(tags, context), "questions")
    tags = rewrite(tags, "(not|again (of|versus)) (stat|unit|rate) (?=comma|stop|of|$)", _unwanted_figure)
    tags = rewrite(
        tags, "again (of|versus) (in|of)? (term|number)+", lambda run: run[:1] if run[0].says("instead") else None
    )
    return with_amounts(with_dates(with_predictions(with_percentiles(tags), context), context))


def clauses_of(tags: Tags, context: Context) -> Tags:
    """Prepared tags with their limits, groups, measures and tests."""
    check_no_group_condition(tags)
    tags = with_band_widths(tags, context)
    tags = with_bound_amounts(with_limit(retagged(tags, "changes")), context)
    return with_tests(with_measures(with_groups(tags)), context)


def check_all_used(tags: Tags, context: Context, *kinds: str) -> None:
    """Raises if a comparison, a date, a vague word, or a tag of one of these kinds has found no place."""
    for tag in tags:
        if tag.kind == "degree" and not _is_made_exact(tags, tag):
            text = f'What counts as "{tag.text}"? Give a threshold, as in "under 30" or "over 100k".'
            ranks = likeliest(beside(tags, tag, 1), is_number) and not first(tags, "stat", "measure")
            raise Unclear(text, tag, ["the highest", "the lowest"] if ranks else [])
        if (tag.kind == "amount" and (tag.value or "amount" in kinds)) or _is_exact_probability(tag):
            raise Unclear(f'What does "{tag.text}" refer to? Name the column, as in "age over 50".')
        dated = tag.kind == "period" and "period" in kinds and not _is_implied(tags, tag, context)
        if dated or tag.kind in ("date", "month"):
            raise Unclear(f'I cannot narrow this to "{tag.text}": it is about the clients as they are now.', tag, [""])
        if tag.kind in kinds and tag.kind != "period":
            raise Unclear(f'I could not tell what "{tag.text}" applies to. Please reword that part.')


def _unwanted_figure(run: Tags) -> Tags | None:
    """ "Not the mean" can go, but "without outliers" is a condition."""
    return None if run[-1].value == "unsupported" else []


def _as_cue(tag: Tag) -> Tag:
    return tag if tag.kind in KEPT_IN_CUES or tag.says("lower") else replace(tag, kind="cue", senses=())


def _is_exact_probability(tag: Tag) -> bool:
    """Hardly anyone has a risk of exactly 20%, so the number was meant as something else."""
    return any(
        test.column == "churn_probability" and test.op == "=" and 0 < float(test.values[0]) < 1
        for test in conditions(tag.where)
    )


def _is_made_exact(tags: Tags, tag: Tag) -> bool:
    """Whether a vague word has its threshold beside it, as in "young clients, under 30"."""
    after = beside(tags, tag, 1, ("clients", "comma", "term", "if"))
    return after.kind == "test" and all(test.op in RANGES for test in conditions(after.where))


def _is_implied(tags: Tags, period: Tag, context: Context) -> bool:
    """A horizon goes with any prediction, and a past period with a column that names one, such as "visits 30d"."""
    names = {sense.column.name for tag in tags for sense in tag.senses}
    names |= {test.column for tag in of_kind(tags, "test") for test in conditions(tag.where)}
    columns = [context.view.catalog[name] for name in names]
    if period.value == "future" and period.numbers:
        return any(column.role == "score" for column in columns) or bool(first(tags, "rank", "cue"))
    if period.value == "future":
        return beside(tags, period, 1).kind not in ("amount", "limit")
    return any(
        context.lexicon.names_period(column) for column in columns if column is not context.lexicon.concept("tenure")
    )


def _without_echoes(tags: Tags, context: Context) -> Tags:
    """Drops what other words say better: the "stream" of "stream TV or movies", the "four" of "the four regions"."""
    certain = {name for tag in of_kind(tags, "term") if len(names := best_columns(tag)) == 1 for name in names}

    def is_echo(tag: Tag) -> bool:
        after, names = beside(tags, tag, 1), best_columns(tag)
        if tag.kind == "number" and after.kind == "clients" and beside(tags, tag, -1).kind in ("filler", "all"):
            return tag.numbers[0] > MAX_ROWS and context.view.rows("SELECT count(*) FROM clients")[0] == tag.numbers
        if tag.kind == "number":
            return likeliest(after, lambda sense: is_category(sense) and tag.numbers == (len(sense.column.values),))
        free = (before := beside(tags, tag, -1)).kind not in ("stat", "rank", "by") or before.value == "count"
        return likeliest(tag, is_column) and len(names) > 1 and bool(names & certain) and free

    return [replace(tag, kind="verb", senses=()) if is_echo(tag) else tag for tag in tags]


def _with_exceptions_first(tags: Tags) -> Tags:
    """ "Leaving England aside" and "take gender out" are "except England" and "except gender"."""

    def excepted(run: Tags) -> Tags | None:
        has_verb, last = run[0].says("removing"), run[-1]
        fits = (
            (last.kind == "aside" or last.says("out")) if has_verb else last.kind == "aside" and run[0].kind == "term"
        )
        return [replace(last, kind="except", start=run[0].start - 1), *run[has_verb:-1]] if fits else None

    tags = rewrite(tags, "(term|verb|change|filler) filler? term+ (clients|filler)? aside", excepted)
    return rewrite(
        tags, "(term|verb|change) filler? term+ (clients|filler)? (filler|yes) | term+ clients? aside", excepted
    )

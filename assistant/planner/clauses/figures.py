"""What to work out, as `measure` tags."""

from dataclasses import replace

from assistant.planner.clauses.conditions import is_testable, value_test, where_of
from assistant.planner.clauses.logic import columns_of
from assistant.planner.language.tags import Sense, Tag, Tags, Unclear, beside, first, merged, of_kind, rewrite, swapped
from assistant.planner.language.terms import (
    best_columns,
    can_be,
    chosen,
    is_column,
    is_label,
    is_number,
    is_score,
    is_value,
    is_yes_no,
    likeliest,
)
from assistant.planner.language.words import word_file
from tools.arguments import Measure

SEVERAL = {"range": ("min", "max"), "summary": ("mean", "median", "std", "min", "max")}
OF_NUMBERS = ("mean", "median", "sum", "min", "max", "std", "percentile", *SEVERAL)


def with_measures(tags: Tags) -> Tags:
    rewrite(tags, "term to term rate | rate term to term", _check_no_quotient)
    for rate in of_kind(tags, "rate"):
        tags = _rate(tags, rate)
    for stat in of_kind(tags, "stat"):
        if stat.value == "unsupported":
            raise Unclear(f'I cannot work out "{stat.text}". {word_file("replies")["figures"]}', stat, ["median"])
        tags = _correlation(tags, stat) if stat.value == "correlation" else _counted(tags, stat)
    stats = [tag for tag in of_kind(tags, "stat") if tag.value in OF_NUMBERS]
    targets = {stat.start: _targets(tags, stat) for stat in stats}
    for stat in stats:
        tags = swapped(tags, [stat], *_measures(stat, targets[stat.start], tags))
    return [tag for tag in tags if not any(tag in terms for terms in targets.values())]


def with_percentiles(tags: Tags) -> Tags:
    """ "The 90th percentile" is a figure, but "in the 90th percentile" picks clients, which no tool can."""

    def figure(run: Tags) -> Tags | None:
        number, stat = run
        if stat.says("percentile") and beside(tags, number, -1).kind in ("in", "compare", "rank"):
            raise Unclear("I cannot pick clients by a percentile. Ask for its value, and then use that as a threshold.")
        fits = stat.says("percentile") and 0 < number.numbers[0] < 100
        return [merged("stat", run, value="percentile", numbers=number.numbers)] if fits else None

    return rewrite(tags, "number stat", figure)


def measure_of(tag: Tag) -> Measure:
    names = dict(zip(("column", "other_column"), (sense.column.name for sense in tag.senses), strict=False))
    return Measure.model_validate(
        {"stat": tag.value, "where": tag.where, "percent": next(iter(tag.numbers), None), **names}
    )


def _check_no_quotient(run: Tags) -> None:
    if all(likeliest(term, is_number) for term in of_kind(run, "term")):
        raise Unclear(word_file("replies")["quotient"])


def _rate(tags: Tags, rate: Tag) -> Tags:
    """ "Churn rate", "rate of retention", "at what rate do they leave"."""
    before, after = beside(tags, rate, -1), beside(tags, rate, 1, ("of", "to", "verb", "in"))
    if before.kind == "test" or (likeliest(before, is_number) and not can_be(before, is_testable)):
        return tags if before.kind == "test" else swapped(tags, [rate])
    if before.kind == "group" and is_yes_no(before.senses[0].column):
        return _rate(swapped(tags, [before], merged("by", [before]), replace(before, kind="term")), rate)
    labels = [tag for tag in tags if likeliest(tag, is_label)]
    term = next((tag for tag in (before, *([] if labels else [after]), *labels) if can_be(tag, is_testable)), None)
    if term is None or (term is not before and rate.value):
        return tags
    condition, note = value_test(sense := chosen(term, is_testable))
    if condition.values == (True,):
        made = merged("measure", [term, rate], value="mean", senses=(Sense(sense.column),))
    else:
        made = merged("measure", [term, rate], note, value="share", where=(condition,))
    # "Average churn rate" and "churn rate in percent" add nothing to the rate.
    around = [beside(tags, term, -1), beside(tags, rate, 1)]
    needless = [tag for tag in around if tag.kind == "stat" and tag.value in ("mean", "sum", "share")]
    return swapped(tags, [term, rate, *needless], made)


def _correlation(tags: Tags, stat: Tag) -> Tags:
    def fits(sense: Sense) -> bool:
        return is_number(sense) or (sense.column.kind == "flag" and (is_column(sense) or is_label(sense)))

    terms = [tag for tag in tags if likeliest(tag, fits)]
    terms = sorted(terms, key=lambda tag: (bool(tag.weak), abs(tag.start - stat.start)))[:2]
    if len(terms) < 2:
        return swapped(tags, [stat], replace(stat, kind="relate"))
    senses = tuple(Sense(chosen(term, fits).column) for term in sorted(terms, key=lambda tag: tag.start))
    return swapped(tags, [stat, *terms], merged("measure", [stat, *terms], value="correlation", senses=senses))


def _counted(tags: Tags, stat: Tag) -> Tags:
    """ "How many products" and "how many regions" count something other than clients."""
    after = beside(tags, stat, 1, ("of",))
    others = [tag for tag in of_kind(tags, "stat") if tag.value in OF_NUMBERS]
    if stat.says("often") and any(likeliest(tag, is_number) and not likeliest(tag, is_score) for tag in tags):
        return swapped(tags, [stat], *([] if others else [merged("howmuch", [stat])]))
    if stat.value == "distinct" and not can_be(after, is_column):
        return swapped(tags, [stat], replace(stat, value="count"))
    if stat.value not in ("count", "distinct"):
        return tags
    if stat.value == "count" and (after.kind == "unit" or likeliest(after, is_number)):
        if best_columns(after) & columns_of(where_of(tags)):
            return tags  # "how many failed at least two courses"
        if after.kind == "term" and (after.weak or after.says("action")) and not others:
            return tags
        if after.says("plural") and likeliest(after, lambda sense: sense.column.unit == "money" and sense.score < 0.95):
            raise Unclear(f'This data has the amount of "{after.text}", but not their number.')
        return swapped(
            tags, [stat], *([] if others else [merged("howmuch", [stat], value="" if after.kind == "unit" else "sum")])
        )
    kinds = likeliest(after, lambda sense: is_column(sense) and not is_yes_no(sense.column))
    if kinds and (stat.value == "distinct" or after.says("plural")) and not first(tags, "group"):
        senses = (chosen(after, is_column),)
        if not any(likeliest(tag, lambda sense: is_value(sense) and sense.column is senses[0].column) for tag in tags):
            return swapped(tags, [stat, after], merged("measure", [stat, after], value="distinct", senses=senses))
    return tags


def _targets(tags: Tags, stat: Tag) -> Tags:
    """The terms that a figure is of: the nearest number, and those listed with it."""
    before, after = beside(tags, stat, -1), beside(tags, stat, 1, ("of", "own", "refer", "unit"))

    def fits(tag: Tag) -> bool:
        dated = stat.value in ("min", "max", "median") and can_be(tag, lambda sense: sense.column.kind == "date")
        near = tag in (before, after) or likeliest(tag, is_number)
        negative = beside(tags, tag, -1).kind in ("not", "missing", "sign", "degree")
        return dated or (
            can_be(tag, is_number) and near and not negative and ("verdict" not in tag.value or tag is after)
        )

    def distance(tag: Tag) -> float:
        having = beside(tags, tag, -1).kind == "with"
        return (
            0
            if tag is after and not tag.weak
            else abs(tag.start - stat.start) + 4 * (tag.start < stat.start) + 20 * (bool(tag.weak) + having)
        )

    nearest = min(filter(fits, tags), key=distance, default=None)
    if nearest is None or (nearest.weak and stat.value == "mean" and likeliest(after, _is_flag)):
        return [after] if stat.value == "mean" and likeliest(after, _is_flag) else []
    targets = [nearest]
    while beside(tags, targets[-1], 1).kind in ("and", "comma"):
        following = beside(tags, targets[-1], 1, ("and", "comma"))
        if not likeliest(following, is_number) or following.unit:
            break
        targets.append(following)
    return targets


def _is_flag(sense: Sense) -> bool:
    return is_column(sense) and sense.column.kind == "flag"


def _measures(stat: Tag, terms: Tags, tags: Tags) -> Tags:
    def fits(sense: Sense) -> bool:
        return is_column(sense) and sense.column.kind in ("number", "date")

    if not terms and stat.value == "range" and first(tags, "test"):
        return []  # "in the 25 to 34 range"
    if not terms:
        # "How many in total" and "the total number" only count.
        counts = first(tags, "measure") or any(tag.value in ("count", "share") for tag in of_kind(tags, "stat"))
        return (
            []
            if stat.value == "sum" and counts
            else [replace(stat, value="count") if stat.value == "sum" and first(tags, "clients") else stat]
        )
    columns = [chosen(term, fits if can_be(term, fits) else _is_flag).column for term in terms]
    stats = SEVERAL.get(stat.value, (stat.value,))
    return [
        merged("measure", [stat, *terms], value=name, senses=(Sense(column),), numbers=stat.numbers)
        for column in columns
        for name in stats
    ]

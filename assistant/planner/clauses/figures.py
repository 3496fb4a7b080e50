"""What to work out and how to split it, as `measure` and `group` tags."""

from dataclasses import replace

from assistant.planner.clauses.conditions import is_testable, value_test, where_of
from assistant.planner.clauses.logic import columns_of
from assistant.planner.language.lexicon import is_yes_no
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
    likeliest,
)
from assistant.planner.language.words import word_file
from tools.arguments import Condition, Measure

# A number with a wider range is banded, unless the question asks for each value.
FEW_VALUES = 12
SEVERAL = {"range": ("min", "max"), "summary": ("mean", "median", "std", "min", "max")}
OF_NUMBERS = ("mean", "median", "sum", "min", "max", "std", *SEVERAL)


def with_groups(tags: Tags) -> Tags:
    tags = rewrite(tags, "(with|verb) (and|or|versus) (who|those|clients|verb|with)* not (verb|with)? term", _both_ways)
    tags = rewrite(tags, "term (or|and) not (?=stop|comma|$)", _both_ways)
    tags = rewrite(tags, "(?<=by) term clients? (and|or|versus) not term", _both_ways)
    tags = rewrite(tags, "(rank|sort) (limit|verb)? (term|test)? term bands? by term (?!rate)", _ranked_by_churn)
    tags = rewrite(tags, "term by", _before_by)
    tags = rewrite(tags, "rank stat? term", _by_frequency)
    tags = rewrite(tags, "rate or term (?=stop|$)", lambda run: [run[0], replace(run[1], kind="by"), run[2]])
    tags = rewrite(
        tags, "by (contrast|refer|clients|verb|unit|of|stat)* term bands? ((and|comma|by|in)+ term bands?)*", _by
    )
    tags = rewrite(tags, "term bands | bands of term", _banded)
    return rewrite(tags, "group comma? except missing (?!term)", _without_blanks)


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


def measure_of(tag: Tag) -> Measure:
    names = dict(zip(("column", "other_column"), (sense.column.name for sense in tag.senses), strict=False))
    return Measure.model_validate({"stat": tag.value, "where": tag.where, **names})


def _group(run: Tags, term: Tag, *, banded: bool = False) -> Tag:
    # Of two columns that fit "by how they paid" alike, the one with categories is meant.
    fitting = [sense for sense in term.senses if sense.column.name in best_columns(term) or first(run, "refer")]
    kinds = [sense for sense in fitting if sense.column.kind == "category"]
    term = replace(term, senses=tuple(kinds)) if kinds and not banded else term
    sense = chosen(term, is_column) if can_be(term, is_column) else Sense(chosen(term, is_value).column)
    banded = banded or term.says("band")
    return merged(
        "group", run, senses=(sense,), value="bands" if banded and sense.column.kind == "number" else "", unit=term.unit
    )


def _both_ways(run: Tags) -> Tags | None:
    """ "With and without a card" splits by the card."""
    term = of_kind(run, "term")[0]
    return [_group(run, term)] if likeliest(term, lambda sense: is_yes_no(sense.column)) else None


def _by(run: Tags) -> Tags | None:
    """ "By" before a column splits or sorts. Before a value, as in "pay by check", it is only a link."""
    if any(tag.kind == "stat" and tag.value != "count" for tag in run) or (
        first(run, "clients") and "verdict" in of_kind(run, "term")[0].value
    ):
        return None
    groups: Tags = []
    for term in of_kind(run, "term"):
        after = beside(run, term, 1)
        pair = not groups and first(run, "contrast")
        if not (likeliest(term, is_column) or pair) or "verdict" in term.value:
            return [*groups, *run[run.index(term) :]] if groups else None
        if run[0].says("per") and not term.says("plural") and likeliest(term, _is_a_quantity):
            raise Unclear(f"I cannot divide one column by another. {word_file('replies')['figures']}")
        groups.append(
            replace(
                _group([*of_kind(run, "refer"), term], term, banded=after.kind == "bands"),
                weak="" if run[0].value else "sort",
            )
        )
    return groups


def _is_a_quantity(sense: Sense) -> bool:
    """ "Revenue per seat" divides, while "churn per age" splits."""
    column = sense.column
    return (
        is_number(sense)
        and column.meaning is None
        and column.unit is None
        and len(column.title.split()) == 1
        and (column.maximum or 0) > FEW_VALUES
    )


def _ranked_by_churn(run: Tags) -> Tags | None:
    """ "The top countries by churn" are ranked by its rate, and not split into leavers and stayers."""
    *_, subject, churn = of_kind(run, "term")
    if not (likeliest(churn, is_label) and likeliest(subject, is_column)):
        return None
    return [*run[:-2], churn, merged("rate", run[-2:-1])]


def _by_frequency(run: Tags) -> Tags | None:
    """ "The most common age" counts the clients of each age, and is not the highest."""
    rank, term = run[0], run[-1]
    return [rank, _group([term], term)] if rank.value in ("common", "rare") and likeliest(term, is_number) else None


def _banded(run: Tags) -> Tags | None:
    term = of_kind(run, "term")[0]
    return [_group(run, term, banded=True)] if likeliest(term, is_column) else [term]


def _check_no_quotient(run: Tags) -> None:
    if all(likeliest(term, is_number) for term in of_kind(run, "term")):
        raise Unclear(f"I cannot divide one column by another. {word_file('replies')['figures']}")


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
        if after.weak and after.kind == "term" and not others:
            return tags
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
        merged("measure", [stat, *terms], value=name, senses=(Sense(column),)) for column in columns for name in stats
    ]


def _before_by(run: Tags) -> Tags | None:
    """ "Region-wise" and "plan x gender" split by the column before the word too."""
    term, by = run
    if not likeliest(term, is_column) or not (by.says("wise") or by.says("crossed")):
        return None
    return [_group([term], term), *([by] if by.says("crossed") else [])]


def _without_blanks(run: Tags) -> Tags:
    present = Condition(column=run[0].senses[0].column.name, op="present")
    return [run[0], merged("test", run[-2:], where=(present,))]

"""Numbers with their comparisons and units, as `amount` tags, and the counts of rows as `limit` tags."""

import math
from dataclasses import replace

from assistant.planner.language.tags import (
    Tag,
    Tags,
    Unclear,
    beside,
    first,
    merged,
    of_kind,
    rewrite,
    swapped,
    without,
)
from assistant.planner.language.terms import is_label, is_number, is_score, likeliest
from tools.arguments import MAX_ROWS

TIME_UNITS = {"days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}


def with_amounts(tags: Tags) -> Tags:
    tags = rewrite(
        tags,
        "compare decade",
        lambda run: [run[0], merged("number", run[1:], numbers=(float(run[1].value),), unit="s")],
    )
    tags = rewrite(tags, "bound (?=number)", lambda run: _another_comparison(run) if run[0].says("within") else None)
    tags = rewrite(
        tags,
        "(?<!number|amount|date)(?<!(number|amount) (unit|term|per))(?<!per) bound (?=term|in|stat)",
        _another_comparison,
    )
    tags = rewrite(
        tags, "(compare|period|of) per bound? | (?<!number|unit)(?<!number term) per (bound|more)", _one_period
    )
    tags = rewrite(tags, "number unit", _with_unit)
    tags = rewrite(tags, "period (number|unit)? period? | number period", _period)
    tags = rewrite(tags, "ordinal (number|unit)", _first_stretch)
    tags = rewrite(tags, "between number (and|to) number | number to number", _range)
    tags = rewrite(tags, "compare+ (of|to)? (number|amount) bound?", _comparison)
    tags = rewrite(tags, "number ((of|in)? term)? per? bound unit? | amount bound", _bounded)
    tags = rewrite(tags, "number (comma number)* (comma? or number)+", _options)
    tags = [made for tag in tags for made in _alone(tags, tag)]
    return rewrite(tags, "amount (and|or) not? amount", _shared_unit)


def with_lengths(tags: Tags) -> Tags:
    """ "An annual contract" is twelve months of it, where a column counts its months."""

    def spelled_out(tag: Tag) -> Tags:
        term = tag if tag.kind == "term" and len(tag.words) > 1 else beside(tags, tag, 1)
        months = 12 if tag.says("yearly") else 1 if tag.says("monthly") else 0
        if not months or not likeliest(term, lambda sense: is_number(sense) and sense.column.unit == "months"):
            return [tag]
        return [merged("number", [tag], numbers=(months,)), *[term] * (tag is term)]

    return [made for tag in tags for made in spelled_out(tag)]


def with_limit(tags: Tags) -> Tags:
    tags = rewrite(tags, "ordinal (?=rank)", _down_to)
    for tag in of_kind(tags, "amount"):
        if _counts_rows(tags, tag):
            tags = swapped(tags, [tag], as_limit(tag))
    return tags


def is_whole(tag: Tag) -> bool:
    """Whether an amount is a bare whole number."""
    return tag.kind == "amount" and not tag.value and not tag.unit and tag.numbers[0] >= 1 and tag.numbers[0] % 1 == 0


def as_limit(tag: Tag) -> Tag:
    if tag.numbers[0] > MAX_ROWS:
        raise Unclear(f"I can list up to {MAX_ROWS:,} rows. Download the list to get them all.", tag, [str(MAX_ROWS)])
    return replace(tag, kind="limit")


def _counts_rows(tags: Tags, tag: Tag) -> bool:
    before, after = beside(tags, tag, -1), beside(tags, tag, 1)
    if tag.unit == "percent" and before.kind == "rank":
        raise Unclear("I rank by a number of clients, not by a share of them. How many do you want?", tag, ["100"])
    if not is_whole(tag):
        return False
    if before.kind in ("rank", "ordinal") or after.kind == "rank":
        return not (likeliest(before, is_number) and before.end == tag.start)
    if (
        likeliest(before, is_number)
        or (likeliest(after, is_number) and not is_score(after.senses[0]))
        or before.kind in ("with", "compare")
    ):
        return False
    noun = beside(tags, tag, 1, ("term",))
    counted = noun.kind == "clients" and noun.value == "many"
    return counted or before.kind in ("list", "which") or (after.kind == "term" and before.kind in ("me", "stop"))


def _one_period(run: Tags) -> Tags:
    """ "Over a year" is an amount, while "50k a year" only hints at its column."""
    period = next(tag for tag in run if tag.kind == "per")
    return swapped(run, [period], merged("number", [period], numbers=(1,), unit=period.value))


def _with_unit(run: Tags) -> Tags:
    number, unit = run
    return [merged("number", run, numbers=number.numbers, unit=unit.value, senses=unit.senses)]


def _period(run: Tags) -> Tags | None:
    number, unit, period = first(run, "number"), first(run, "unit"), of_kind(run, "period")[0]
    if run[0] is number:
        return [replace(number, words=number.words + period.words)] if period.says("ago") else None
    if number and number.unit not in TIME_UNITS:
        return None
    length = (number.numbers[0] * TIME_UNITS[number.unit]) if number else TIME_UNITS.get(unit.value, 0) if unit else 0
    return [merged("period", run, value=period.value, numbers=(length,) if length else ())]


def _amount(run: Tags, op: str, *numbers: float) -> Tag:
    units = [tag.unit or (tag.value if tag.kind == "unit" else "") for tag in run]
    hints = tuple(sense for tag in run if tag.kind != "term" for sense in tag.senses if not sense.values)
    return merged("amount", run, value=op, numbers=numbers, unit=next(filter(None, units), ""), senses=hints)


def _range(run: Tags) -> Tags:
    low, high = of_kind(run, "number")
    start, end = low.numbers[0], high.numbers[0]
    if high.text[-1:].isalpha() and 0 < start < 1000 <= end and not low.text[-1].isalpha():
        # The scale of "50-100k" is on both numbers.
        scaled = start * 1000 ** int(math.log10(end) // 3)
        start = scaled if scaled < end else start
    if low.unit in TIME_UNITS and high.unit in TIME_UNITS:
        end *= TIME_UNITS[high.unit] / TIME_UNITS[low.unit]
    return [_amount(run, "between", start, end + 9 * (high.unit == "s"))]


def _comparison(run: Tags) -> Tags:
    number = of_kind(run, "number", "amount")[0]
    op = (first(run, "bound") or of_kind(run, "compare")[-1]).value
    return [_amount(run, op, *number.numbers)]


def _bounded(run: Tags) -> Tags:
    bound = of_kind(run, "bound")[0]
    return [_amount(without(run, "term", "per"), bound.value, *run[0].numbers), *of_kind(run, "term", "per")]


def _options(run: Tags) -> Tags | None:
    numbers = of_kind(run, "number")
    if numbers[0].unit == "s":
        return None
    return [_amount(run, "in", *(tag.numbers[0] for tag in numbers))]


def _alone(tags: Tags, tag: Tag) -> Tags:
    """What is left of numbers and comparisons that have found no partner."""
    after = beside(tags, tag, 1, ("refer",))
    if tag.kind == "per":
        return [tag] if beside(tags, tag, -1, ("term",)).kind in ("amount", "number", "unit") else []
    if tag.kind == "decade" or (tag.kind == "number" and tag.unit == "s"):
        start = tag.numbers[0] if tag.numbers else float(tag.value)
        return [merged("amount", [tag], value="between", numbers=(start, start // 10 * 10 + 9), unit="s")]
    if tag.kind == "number":
        # "The 90-day outflow" names a horizon, which every prediction has.
        horizon = tag.unit in TIME_UNITS and not tag.says("plural") and likeliest(after, is_score)
        return [] if horizon else [replace(tag, kind="amount")]
    if tag.kind != "compare" or (
        after.kind == "stat" and after.value in ("mean", "median") and _is_threshold(tags, tag)
    ):
        return [tag]
    if tag.says("than"):
        more = replace(tag, kind="more", value="desc" if ">" in tag.value else "asc")
        return [more, replace(tag, kind="versus", senses=())]
    links = (
        tag.value in ("=", "after")
        or (tag.value == "since" and beside(tags, tag, -1).kind == "unit")
        or (tag.value == "since" and likeliest(after, is_label))
        or (tag.value == "before" and likeliest(after, is_label))
    )
    return [replace(tag, kind="in")] if links or (tag.says("within") and after.kind in ("term", "all", "in")) else [tag]


def _is_threshold(tags: Tags, comparison: Tag) -> bool:
    """ "Clients who earn more than average" are picked out, but "do women earn more than average" compares."""
    return not comparison.says("than") or bool(first(tags[: tags.index(comparison)], "stat", "list", "who", "with"))


def _first_stretch(run: Tags) -> Tags | None:
    """ "In their first six months" is a tenure of at most that."""
    ordinal, length = run
    unit = length.unit or length.value
    if ordinal.value != "1" or unit not in TIME_UNITS:
        return None
    return [merged("amount", run, value="<=", numbers=length.numbers or (1,), unit=unit)]


def _another_comparison(run: Tags) -> Tags | None:
    """In "over 60 or under 25", "or under" opens a comparison and does not close the one before."""
    bound = run[0]
    if bound.words[0] not in ("and", "or"):
        return (
            [replace(bound, kind="and", value="")] if bound.says("plus") and run[0].start and not bound.senses else None
        )
    joiner = replace(bound, kind=bound.words[0], end=bound.start + 1, value="", senses=())
    if bound.says("within"):
        return [joiner, replace(bound, kind="compare", start=bound.start + 1, value=bound.value[0])]
    return [joiner, replace(bound, kind="more", start=bound.start + 1, value="desc" if ">" in bound.value else "asc")]


def _shared_unit(run: Tags) -> Tags | None:
    """ "At least two years but under five" says its unit once."""
    one, other = run[0], run[-1]
    unit, low, high = one.unit or other.unit, min(*one.numbers, *other.numbers), max(*one.numbers, *other.numbers)
    age_beside_tenure = unit == "years" and low < 18 <= high
    if unit not in (*TIME_UNITS, "percent") or not (one.value and other.value) or high > 10 * low or age_beside_tenure:
        return None
    return [replace(one, unit=one.unit or unit), *run[1:-1], replace(other, unit=other.unit or unit)]


def _down_to(run: Tags) -> Tags | None:
    """ "The second highest" is the last of the top two."""
    place = int(run[0].value)
    note = f"The one you asked for is number {place} in the list."
    return [merged("limit", run, note, numbers=(place,))] if place > 1 else None

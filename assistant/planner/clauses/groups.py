"""How to split the clients, as `group` tags."""

from dataclasses import replace

from assistant.planner.clauses.units import in_column_units
from assistant.planner.context import Context
from assistant.planner.language.tags import Sense, Tag, Tags, Unclear, beside, first, merged, of_kind, rewrite
from assistant.planner.language.terms import (
    best_columns,
    can_be,
    chosen,
    is_column,
    is_label,
    is_number,
    is_value,
    is_yes_no,
    likeliest,
)
from assistant.planner.language.words import word_file
from tools.arguments import Condition

# A number with a wider range is banded, unless the question asks for each value.
FEW_VALUES = 12


def with_band_widths(tags: Tags, context: Context) -> Tags:
    """ "In 10-year age bands" and "by score in bands of 100" split, with the width as the term's number."""

    def banded(run: Tags) -> Tags | None:
        term, width, bands = (of_kind(run, kind)[0] for kind in ("term", "amount", "bands"))
        if width.value or width.numbers[0] <= 0 or not likeliest(term, is_number):
            return None
        widths, _ = in_column_units(width, chosen(term, is_number).column, context)
        return [replace(term, numbers=tuple(widths)), bands]

    return rewrite(tags, "amount term bands | term (comma|in)* (bands of amount|amount bands)", banded)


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
    tags = rewrite(tags, "test bands", lambda run: run[:1] if getattr(run[0].where[0], "op", "") == "in" else None)
    return rewrite(tags, "group comma? except missing (?!term)", _without_blanks)


def _group(run: Tags, term: Tag, *, banded: bool = False) -> Tag:
    # Of two columns that fit "by how they paid" alike, the one with categories is meant.
    fitting = [sense for sense in term.senses if sense.column.name in best_columns(term) or first(run, "refer")]
    kinds = [sense for sense in fitting if sense.column.kind == "category"]
    term = replace(term, senses=tuple(kinds)) if kinds and not banded else term
    sense = chosen(term, is_column) if can_be(term, is_column) else Sense(chosen(term, is_value).column)
    banded = banded or term.says("band")
    value = "bands" if banded and sense.column.kind == "number" else ""
    return merged("group", run, senses=(sense,), value=value, unit=term.unit, numbers=term.numbers)


def _both_ways(run: Tags) -> Tags | None:
    """ "With and without a card" splits by the card."""
    term = of_kind(run, "term")[0]
    return [_group(run, term)] if likeliest(term, lambda sense: is_yes_no(sense.column)) else None


def _by(run: Tags) -> Tags | None:
    """ "By" before a column splits or sorts. Before a value, as in "pay by check", it is only a link."""
    by, groups = run[0], Tags()
    if any(tag.value != "count" for tag in of_kind(run, "stat")):
        return None
    for term in of_kind(run, "term"):
        compared = not groups and first(run, "contrast")
        if not (likeliest(term, is_column) or compared) or "verdict" in term.value:
            return [*groups, *run[run.index(term) :]] if groups else None
        if by.says("per") and not term.says("plural") and likeliest(term, _is_a_quantity):
            raise Unclear(word_file("replies")["quotient"])
        group = _group([*of_kind(run, "refer"), term], term, banded=beside(run, term, 1).kind == "bands")
        groups.append(replace(group, weak="" if by.value else "sort"))
    return [replace(by, kind="and"), *groups] if by.says("adding") else groups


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


def _before_by(run: Tags) -> Tags | None:
    """ "Region-wise" and "plan x gender" split by the column before the word too."""
    term, by = run
    if not likeliest(term, is_column) or not (by.says("wise") or by.says("crossed")):
        return None
    return [_group([term], term), *([by] if by.says("crossed") else [])]


def _without_blanks(run: Tags) -> Tags:
    present = Condition(column=run[0].senses[0].column.name, op="present")
    return [run[0], merged("test", run[-2:], where=(present,))]

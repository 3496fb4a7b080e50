"""Comparisons between groups of clients: "men vs women", "over 50 against everyone else"."""

from dataclasses import dataclass
from itertools import combinations

from assistant.planner.clauses.conditions import is_outcome, where_of
from assistant.planner.clauses.logic import alternatives, any_of, columns_of, exclusive
from assistant.planner.language.tags import Tag, Tags, Unclear, beside, first, of_kind, swapped
from assistant.planner.language.terms import is_number, likeliest
from tools.arguments import Condition, Filter, Group
from tools.catalog import Catalog

LINKS = ("verb", "of", "in", "with", "who", "clients", "those", "refer", "to", "own", "measure", "stat", "it")
# For each comparison, its values that start a band (0) or end one (1).
EDGES = {
    "<": [(0, 0)],
    ">=": [(0, 0)],
    "<=": [(0, 1)],
    ">": [(0, 1)],
    "=": [(0, 0), (0, 1)],
    "between": [(0, 0), (1, 1)],
}


@dataclass(frozen=True)
class Comparison:
    """Either a `group` within `where`, or `sides` that each get their own figure."""

    where: Filter = ()
    group: Group | None = None
    sides: tuple[Filter, ...] = ()


def take_comparison(tags: Tags, catalog: Catalog) -> tuple[Tags, Comparison | None]:
    """The tags without the tests that are set against each other, and those tests as a comparison."""
    tests = of_kind(tags, "test")
    pairs = [pair for pair in combinations(tests, 2) if _are_rivals(*pair)]
    if rivals := [test for test in tests if any(test in pair for pair in pairs)]:
        return swapped(tags, rivals), between(_sides(rivals), catalog)
    for union in tests:
        if union.value in ("and", "or") and len(alternatives(union.where)) > 1 and _is_split(tags, union, catalog):
            return swapped(tags, [union]), between(alternatives(union.where), catalog)
    compares = any(tag.value != "each" for tag in of_kind(tags, "versus", "contrast", "more", "rest"))
    return _against_the_rest(tags, catalog) if compares else (tags, None)


def between(sides: list[Filter], catalog: Catalog) -> Comparison:
    sides = list(dict.fromkeys(sides))
    union = any_of(sides)
    simple = [side[0] for side in sides if len(side) == 1 and isinstance(side[0], Condition)]
    apart = all(exclusive(*pair) for pair in combinations(sides, 2))
    if len(simple) == len(sides) and len(columns_of(union)) == 1 and apart:
        column = catalog[simple[0].column]
        if all(test.op == "=" for test in simple):
            return Comparison(() if _covers(union, catalog) else union, Group(column=column.name))
        if column.whole_numbers and all(test.op in EDGES for test in simple):
            edges = {float(test.values[at]) + step for test in simple for at, step in EDGES[test.op]}
            return Comparison(union, Group(column=column.name, bands=tuple(sorted(edges))))
    return Comparison(union, Group(where=sides[0])) if len(sides) == 2 and apart else Comparison(sides=tuple(sides))


def split_by(where: Filter, catalog: Catalog) -> Group:
    """Those who pass, and the rest."""
    match where:
        case (Condition(op="=") as test,) if len(catalog[test.column].values) == 2:
            return Group(column=test.column)
    return Group(where=where)


def _are_rivals(one: Tag, other: Tag) -> bool:
    return columns_of(one.where) == columns_of(other.where) and exclusive(one.where, other.where)


def _covers(where: Filter, catalog: Catalog) -> bool:
    match where:
        case (Condition(op="in") as test,):
            column = catalog[test.column]
            return len(test.values) == (2 if column.kind == "flag" else len(column.values))
    return False


def _sides(rivals: Tags) -> list[Filter]:
    """ "German women against French men": a side ends where a column comes up again."""
    sides: list[Filter] = [()]
    for test in rivals:
        if columns_of(test.where) & columns_of(sides[-1]):
            sides.append(())
        sides[-1] += test.where
    if len({frozenset(columns_of(side)) for side in sides}) > 1:
        raise Unclear('I could not tell which groups to compare. Describe each in full, with "versus" between them.')
    return sides


def _is_split(tags: Tags, union: Tag, catalog: Catalog) -> bool:
    """Whether a list of values names groups to set side by side, and not clients to count together."""
    if any(tag.says("together") for tag in tags) and not first(tags, "versus", "contrast"):
        return False
    if union.value == "or" and first(tags, "rank") and not first(tags, "limit", "clients", "list", "which", "group"):
        return True
    asks_which = union.value == "or" and first(tags, "rank") and beside(tags, union, -1, LINKS).kind == "comma"
    splits = first(tags, "versus", "contrast", "more") or (first(tags, "spread") and not first(tags, "group", "term"))
    grouped = {tag.senses[0].column.name for tag in of_kind(tags, "group") if tag.senses[0].column.kind == "number"}
    by = beside(tags, union, -1, LINKS).kind in ("by", "between") or columns_of(union.where) <= grouped
    return bool(asks_which or by or (splits and not first(tags, "rest")) or _covers(union.where, catalog))


def _against_the_rest(tags: Tags, catalog: Catalog) -> tuple[Tags, Comparison | None]:
    tests = of_kind(tags, "test")
    pivot = first(tags, "versus") or first(tags, "rest") or first(tags, "and")
    other = beside(tags, pivot, 1, LINKS) if pivot and pivot.kind != "rest" else pivot
    against = other.kind if other else ""
    subjects = [test for test in tests if not is_outcome(test, catalog)] or [t for t in tests if t.value != "named"]
    left = [test for test in subjects if pivot is None or test.start < pivot.start]
    if not left or (first(tags, "group", "rank", "relate") and against not in ("rest", "not")):
        return tags, None
    if other in subjects and first(tags, "versus"):
        right = [test for test in subjects if test.start >= other.start]
        left, right = (left, right) if len(left) == len(right) else (left[-1:], right[:1])
        return swapped(tags, [*left, *right]), between([where_of(left), where_of(right)], catalog)
    if against == "all":
        return swapped(tags, left), Comparison(sides=(where_of(left), ()))
    if other and against == "not":
        subject, used = ([test for test in left if test.value == "named"] or left)[-1:], [other]
    else:
        # In "are seniors more likely to have a card", the first test is the subject and the second is measured.
        subject = left[:1] if first(tags, "rate") else _one_group(left, tags)
        used = [
            tag
            for tag in tags
            if likeliest(tag, lambda sense: sense.column.name in columns_of(where_of(subject)) and not is_number(sense))
        ]
    return swapped(tags, [*subject, *used]), Comparison(group=split_by(where_of(subject), catalog))


def _one_group(tests: Tags, tags: Tags) -> Tags:
    """The last tests that describe one group, without any that "among" or a comma sets apart."""
    breaks = [tag.start for tag in of_kind(tags, "comma", "stop", "contrast") if tag.start < tests[-1].start]
    near = [test for test in tests if test.start > max(breaks, default=-1)]
    return [test for test in near if beside(tags, test, -1, LINKS).kind != "among"] or tests[-1:]

"""Comparisons between groups of clients: "men vs women", "over 50 against everyone else"."""

from dataclasses import dataclass
from itertools import combinations

from assistant.planner.logic import alternatives, any_of, columns_of, exclusive
from assistant.planner.tags import Tag, Tags, Unclear, beside, first, of_kind, swapped
from tools.arguments.base import Condition, Filter, Group
from tools.catalog import Catalog

LINKS = ("verb", "of", "in", "with", "who", "clients", "those", "refer", "to", "own", "measure", "stat", "among", "it")


@dataclass(frozen=True)
class Comparison:
    """Either a `group` within `where`, or `sides` that each get their own figure."""

    where: Filter = ()
    group: Group | None = None
    sides: tuple[Filter, ...] = ()


def take_comparison(tags: Tags, catalog: Catalog) -> tuple[Tags, Comparison | None]:
    """The tags without the tests that are set against each other, and those tests as a comparison."""
    tests = of_kind(tags, "test")
    rivals = [
        (a, b)
        for a, b in combinations(tests, 2)
        if columns_of(a.where) == columns_of(b.where) and exclusive(a.where, b.where)
    ]
    involved = [test for test in tests if any(test in pair for pair in rivals)]
    if len({frozenset(columns_of(test.where)) for test in involved}) == 1:
        options = [test.where for test in involved]
        return swapped(tags, involved), between(
            [side for option in options for side in (alternatives(option) if len(options) > 2 else [option])], catalog
        )
    if involved:
        return _sides(tags, involved, catalog)
    comparing = first(tags, "versus", "contrast", "more", "rest")
    unions = [test for test in tests if test.value in ("and", "or") and len(alternatives(test.where)) > 1]
    for union in unions:
        asks_which = union.value == "or" and first(tags, "rank") and not first(tags, "limit", "clients")
        by = beside(tags, union, -1, LINKS).kind in ("by", "between")
        if (
            comparing
            or by
            or asks_which
            or first(tags, "spread")
            or (union.value == "and" and _covers(union.where, catalog))
        ):
            return swapped(tags, [union]), between(alternatives(union.where), catalog)
    return _against_the_rest(tags, tests, catalog) if comparing and tests else (tags, None)


def between(sides: list[Filter], catalog: Catalog) -> Comparison:
    sides = list(dict.fromkeys(sides))
    union = any_of(sides)
    if (
        all(len(side) == 1 and isinstance(side[0], Condition) and side[0].op == "=" for side in sides)
        and len(columns_of(union)) == 1
    ):
        return Comparison(() if _covers(union, catalog) else union, Group(column=columns_of(union).pop()))
    if len(sides) == 2 and exclusive(*sides):
        return Comparison(union, Group(where=sides[0]))
    return Comparison(sides=tuple(sides))


def _covers(where: Filter, catalog: Catalog) -> bool:
    match where:
        case (Condition(op="in") as test,):
            column = catalog[test.column]
            return len(test.values) == (2 if column.kind == "flag" else len(column.values))
    return False


def _sides(tags: Tags, involved: Tags, catalog: Catalog) -> tuple[Tags, Comparison]:
    """ "German women against French men": a side ends where a column comes up again."""
    sides: list[Filter] = [()]
    for test in involved:
        if columns_of(test.where) & columns_of(sides[-1]):
            sides.append(())
        sides[-1] += test.where
    if len({frozenset(columns_of(side)) for side in sides}) > 1:
        raise Unclear('I could not tell which groups to compare. Describe each in full, with "versus" between them.')
    return swapped(tags, involved), between(sides, catalog)


def _against_the_rest(tags: Tags, tests: Tags, catalog: Catalog) -> tuple[Tags, Comparison | None]:
    pivot = first(tags, "versus") or first(tags, "rest") or first(tags, "and")
    other = beside(tags, pivot, 1, LINKS) if pivot and pivot.kind != "rest" else pivot
    subjects = [test for test in tests if not _is_outcome(test, catalog)] or (
        tests if first(tags, "measure", "term") else []
    )
    left = [test for test in subjects if pivot is None or test.start < pivot.start]
    if not left:
        return tags, None
    if other and other.kind == "test" and first(tags, "versus") and other in subjects:
        return swapped(tags, [left[-1], other]), between([left[-1].where, other.where], catalog)
    if other and other.kind == "all":
        return swapped(tags, left), Comparison(sides=(tuple(part for test in left for part in test.where), ()))
    if first(tags, "group", "rank") and not (other and other.kind in ("rest", "not")):
        return tags, None
    if other and other.kind == "not":
        yes_no = [test for test in left if test.value == "named"] or left
        return swapped(tags, [yes_no[-1], other]), _split(yes_no[-1:], catalog)
    # In "are seniors more likely to have a card", the first test is the subject and the second is measured.
    subject = left[:1] if first(tags, "rate") else _adjoining(left, tags)
    return swapped(tags, subject), _split(subject, catalog)


def _adjoining(tests: Tags, tags: Tags) -> Tags:
    """The last tests that describe one group, without any that "among" or a comma sets apart."""
    start = max(
        (tag.start for tag in of_kind(tags, "comma", "stop", "contrast") if tag.start < tests[-1].start), default=-1
    )
    return [
        test for test in tests if test.start > start and beside(tags, test, -1, LINKS[:-2]).kind != "among"
    ] or tests[-1:]


def _is_outcome(test: Tag, catalog: Catalog) -> bool:
    return all(catalog[name].role == "label" or name == "churn_predicted" for name in columns_of(test.where))


def _split(tests: Tags, catalog: Catalog) -> Comparison:
    where = tuple(part for test in tests for part in test.where)
    match where:
        case (Condition(op="=") as test,) if (
            catalog[test.column].kind == "flag" or len(catalog[test.column].values) == 2
        ):
            return Comparison(group=Group(column=test.column))
    return Comparison(group=Group(where=where))

"""Filters as values: their negation, union and overlap."""

from collections.abc import Sequence
from itertools import product

from churn_engine.schema import Scalar
from tools.arguments import AnyOf, Condition, Filter, Operator
from tools.filters import conditions

_PAIRS: dict[Operator, Operator] = {
    "=": "!=",
    "<": ">=",
    ">": "<=",
    "between": "not_between",
    "in": "not_in",
    "missing": "present",
}
OPPOSITE = _PAIRS | {second: first for first, second in _PAIRS.items()}


def one_of(column: str, values: Sequence[Scalar]) -> Condition:
    distinct = tuple(dict.fromkeys(values))
    return Condition(column=column, op="=" if len(distinct) == 1 else "in", values=distinct)


def columns_of(where: Filter) -> set[str]:
    return {condition.column for condition in conditions(where)}


def negated(where: Filter) -> Filter:
    if len(where) > 1:
        return any_of([negated((part,)) for part in where])
    part = where[0]
    if isinstance(part, AnyOf):
        return tuple(item for branch in part.any_of for item in negated(branch))
    if part.op == "=" and isinstance(part.values[0], bool):
        return (one_of(part.column, [not part.values[0]]),)
    return (part.model_copy(update={"op": OPPOSITE[part.op]}),)


def any_of(options: Sequence[Filter]) -> Filter:
    branches = list(dict.fromkeys(branch for option in options for branch in _branches(option)))
    tests = [test for branch in branches for test in branch]
    if len(tests) == len(branches) and len(columns_of(tuple(tests))) == 1 and {t.op for t in tests} <= {"=", "in"}:
        return (one_of(tests[0].column, [value for test in tests for value in test.values]),)
    return branches[0] if len(branches) == 1 else (AnyOf(any_of=tuple(branches)),)


def alternatives(where: Filter) -> list[Filter]:
    """The filters that a union was made of."""
    match where:
        case (AnyOf(any_of=branches),):
            return list(branches)
        case (Condition(op="in") as test,):
            return [(one_of(test.column, [value]),) for value in test.values]
    return [where]


def exclusive(one: Filter, other: Filter) -> bool:
    """Whether nobody can pass both."""
    pairs = product(_branches(one), _branches(other))
    return all(any(_disjoint(a, b) for a, b in product(left, right)) for left, right in pairs)


def _branches(where: Filter) -> list[tuple[Condition, ...]]:
    choices = [part.any_of if isinstance(part, AnyOf) else [(part,)] for part in where]
    return [tuple(test for branch in picked for test in branch) for picked in product(*choices)]


def _disjoint(one: Condition, other: Condition) -> bool:
    if one.column != other.column or one.other_column or other.other_column:
        return False
    values = [*one.values, *other.values]
    # Two ranges that meet do so at, or just beside, one of their ends.
    nearby = [
        value + step
        for value in values
        if isinstance(value, int | float) and not isinstance(value, bool)
        for step in (-1e-6, 1e-6)
    ]
    others: list[Scalar | None] = [None] if nearby else [None, "", "~"]
    return not any(_passes(one, value) and _passes(other, value) for value in [*values, *nearby, *others])


def _passes(test: Condition, value: Scalar | None) -> bool:
    if value is None or test.op in ("missing", "present"):
        return (value is None) == (test.op == "missing")
    if test.op not in _PAIRS:
        return not _passes(test.model_copy(update={"op": OPPOSITE[test.op]}), value)
    if test.op in ("=", "in"):
        return value in test.values
    low, point, high = (_ordered(item) for item in (test.values[0], value, test.values[-1]))
    return point < low if test.op == "<" else point > low if test.op == ">" else low <= point <= high


def _ordered(value: Scalar) -> tuple[float, str]:
    return (0, value) if isinstance(value, str) else (value, "")

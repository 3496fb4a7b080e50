"""The engine's rules as conditions and as words."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from churn_engine.analysis import rules
from churn_engine.wording import capitalised
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.arguments import Condition, Filter
from tools.query.filters import as_json, clients_words

OPPOSITES = {"=": "!=", "in": "not_in", "between": "not_between", "missing": "present"}
OPPOSITES |= {">": "<=", "<=": ">", ">=": "<", "<": ">="}


def as_conditions(rule: rules.Rule, catalog: Catalog) -> tuple[Condition, ...]:
    """What selects the same rows in any tool."""
    return tuple(test for part in rule for test in _conditions(part, catalog[part.column]))


def rule_filter(rule: rules.Rule, catalog: Catalog) -> list[dict[str, Any]]:
    return as_json(as_conditions(rule, catalog))


def rest_filter(found: Sequence[rules.Rule], catalog: Catalog) -> list[dict[str, Any]]:
    """Those who fit none of the rules. A blank fails a test, and its opposite too."""

    def failing(test: dict[str, Any]) -> list[dict[str, Any]]:
        blank = [] if test["op"] == "missing" else [{"column": test["column"], "op": "missing"}]
        return [test | {"op": OPPOSITES[test["op"]]}, *blank]

    return [{"any_of": [[way] for test in rule_filter(rule, catalog) for way in failing(test)]} for rule in found]


def _conditions(part: rules.Condition, column: ProfiledColumn) -> Iterator[Condition]:
    name = column.name
    if part.among:
        yield Condition(column=name, op="=" if len(part.among) == 1 else "in", values=part.among)
    elif not part.ends:
        yield Condition(column=name, op="missing")
    elif column.whole_numbers and all(end % 1 == 0 for end in part.ends):
        yield _whole_range(name, part.above + 1, part.at_most, column.meaning == "age")
    else:
        if math.isfinite(part.above):
            yield Condition(column=name, op=">", values=(part.above,))
        if math.isfinite(part.at_most):
            yield Condition(column=name, op="<=", values=(part.at_most,))


def _whole_range(name: str, first: float, last: float, is_age: bool) -> Condition:
    if math.isinf(last):
        return Condition(column=name, op=">=", values=(int(first),))
    if math.isinf(first):
        is_round = is_age or last % 10 == 9
        return Condition(column=name, op="<" if is_round else "<=", values=(int(last) + 1 if is_round else int(last),))
    ends = tuple(sorted({int(first), int(last)}))
    return Condition(column=name, op="=" if len(ends) == 1 else "between", values=ends)


def rule_text(rule: rules.Rule, catalog: Catalog) -> str:
    """A rule as evidence holds it, in the data's own names and values: "Age >= 45 and IsActiveMember = 0"."""

    def text(test: Condition) -> str:
        column = catalog[test.column]
        is_flag = column.kind == "flag" and bool(test.values)
        spelled = [value for value in column.values if (value in column.yes) in test.values] if is_flag else test.values
        values = (f"{value:.12g}" if isinstance(value, float) else str(value) for value in spelled or test.values)
        return f"{test.column} {test.op} {(' to ' if test.op == 'between' else ', ').join(values)}".strip()

    return " and ".join(map(text, as_conditions(rule, catalog)))


def rule_words(rule: rules.Rule, catalog: Catalog, where: Filter = ()) -> str:
    """As in "inactive clients aged 45 or over"."""
    for part in rule:
        catalog = catalog.with_values(catalog[part.column], part.among)
    return clients_words((*where, *as_conditions(rule, catalog)), catalog.unscoped)


def rule_labels(found: Sequence[rules.Rule], catalog: Catalog) -> dict[str, str]:
    return {rule_text(rule, catalog): capitalised(rule_words(rule, catalog)) for rule in found}

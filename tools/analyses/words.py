"""The engine's rules as conditions and as words, and tables whose columns keep their keys."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from churn_engine.analysis import rules
from churn_engine.wording import Format, capitalised, formatted
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.arguments import Condition, Filter
from tools.evidence import Finding
from tools.query.filters import clients_words
from tools.query.groups import Split

OPPOSITES = {"=": "!=", "in": "not_in", "between": "not_between", "missing": "present"}
OPPOSITES |= {">": "<=", "<=": ">", ">=": "<", "<": ">="}


class Heading(NamedTuple):
    key: str
    words: str
    form: Format


def table(headings: Sequence[Heading], rows: Sequence[Sequence[Any]], **fields: Any) -> Finding:
    keys, words, forms = map(list, zip(*headings, strict=True))
    return Finding(column_keys=keys, columns=words, formats=forms, rows=rows, **fields)


def as_conditions(rule: rules.Rule, catalog: Catalog) -> tuple[Condition, ...]:
    """What selects the same rows in any tool."""
    return tuple(test for part in rule for test in _conditions(part, catalog[part.column]))


def rule_filter(rule: rules.Rule, catalog: Catalog) -> list[dict[str, Any]]:
    return [test.model_dump(mode="json", exclude_defaults=True) for test in as_conditions(rule, catalog)]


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


def group_heading(split: Split) -> Heading:
    """Under the column's own name, its values get their labels."""
    return Heading(split.column.name if split.column else "group", split.heading, "text")


def among_words(where: Filter, catalog: Catalog) -> str:
    """As in " among clients in Germany", for a next question; nothing for all clients."""
    return f" among {clients_words(where, catalog.unscoped)}" if where else ""


def from_to(low: float, high: float, form: Format) -> str:
    return f"{formatted(low, form)} to {formatted(high, form)}"

"""A plan's columns and conditions, bound to the table."""

import math
import re
from collections.abc import Mapping
from datetime import date
from itertools import product
from typing import Any

from assistant.planner.columns import MONTHS_IN, in_own_unit, levels_of, no_value, ranges_of, time_unit, yes_values
from assistant.planner.context import Context, end_of
from assistant.planner.grammar import Node
from assistant.planner.mentions import Mention, Sense
from assistant.planner.request import Request, Unclear
from assistant.planner.words import reply, word_file
from churn_engine.errors import UserError
from churn_engine.schema import Scalar
from churn_engine.wording import listed
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import sql
from tools.analyses.selecting import value_column
from tools.arguments import AnyOf, Condition, Filter, Operator
from tools.query.filters import filter_sql, tested_names
from tools.query.periods import parse_period

SIGNS = {"ratio": " / ", "minus": " - ", "times": " * ", "plus": " + "}
ENDS = {"min": "p0", "max": "p100"}
_TESTS = (("=", "!="), ("<", ">="), (">", "<="), ("between", "not_between"), ("in", "not_in"), ("missing", "present"))
OPPOSITES = {one: other for pair in _TESTS for one, other in (pair, pair[::-1])}
LEVELS: dict[str, tuple[Operator, tuple[Scalar, ...]]] = {
    "high": (">=", ("p75",)),
    "low": ("<=", ("p25",)),
    "mid": ("between", ("p25", "p75")),
    "positive": (">", (0,)),
    "negative": ("<", (0,)),
}


class Lacking(Unclear):
    """The table has no such column, so no rewording will help."""


class Rivals(Exception):
    def __init__(self, mention: Mention) -> None:
        self.mention = mention


def number(symbol: str | Mention) -> Mention:
    return symbol if isinstance(symbol, Mention) else Mention("NUMBER", number=float(symbol))


def plain(value: float) -> int | float:
    return int(value) if value % 1 == 0 else value


class Conditions:
    """`chosen` settles the mentions that have rival senses."""

    def __init__(self, context: Context, chosen: Mapping[Mention, Sense]) -> None:
        self.context, self.catalog, self.chosen = context, context.view.catalog, chosen
        self._units: dict[str, str] = {}

    def sense(self, mention: Mention) -> Sense:
        if len(mention.senses) > 1 and mention not in self.chosen:
            raise Rivals(mention)
        return self.chosen.get(mention, mention.senses[0])

    def name(self, operand: Any) -> str:
        """A column's name, or arithmetic on columns as the tools write it."""
        match operand:
            case Mention():
                return self.sense(operand).column
            case ("formula", "ratio", _, _, _, _, _, *_):
                raise Unclear(reply("unable"))
            case ("formula", sign, "(", *operands, ")"):
                names = (f"({self.name(one)})" if isinstance(one, tuple) else self.name(one) for one in operands)
                return SIGNS[sign].join(names)
            case "it":
                return self.context.column()
            case "sent" if self.context.view.has_table("transactions"):
                return "external_outflow"
        meant, title = word_file("heads")["built_in"][operand]
        for column in self.catalog:
            if meant in (column.meaning, column.role) or (column.role, column.name) == ("score", meant):
                return column.name
        if operand == "money" and (worth := value_column(self.catalog)):
            return worth.name
        raise Lacking(reply("no_column", title=title))

    def column(self, operand: Any) -> ProfiledColumn:
        if (name := self.name(operand)) in self.catalog:
            return self.catalog[name]
        return ProfiledColumn(name=name, kind="number", role="input", title=name)

    def amount(self, symbol: str | Mention, column: ProfiledColumn) -> int | float:
        """In "at least two years but less than five", the second number takes the first's unit."""
        unit = self._units[column.name] = number(symbol).unit or self._units.get(column.name, "")
        if unit in MONTHS_IN and not time_unit(column) and column.title.startswith("number "):
            raise UserError(reply("no_time", title=column.title, unit=unit))
        return plain(in_own_unit(number(symbol).number, unit, column))

    def filter(self, test: Node) -> Filter:
        match test:
            case ("all_of", *tests):
                earlier = self.context.those() if ("holds", "those") in tests else ()
                own = tuple(part for test in tests[::2] if test != ("holds", "those") for part in self.filter(test))
                return pooled((*without_opposites(earlier, own), *own))
            case ("any_of", *tests):
                return either([self.filter(test) for test in tests[::2]])
            case ("negated", _, ("compared", "voice", level)) if level != "blank":
                return either([self.filter(("compared", "voice", "blank")), negated(self.filter(test[2]))])
            case ("negated", _, ("holds", Mention(kind="F") as flag)) if no := no_value(self.column(flag)):
                return (among(self.name(flag), (no,)),)
            case ("negated", _, inner):
                return tuple(map(self._with_blanks, negated(self.filter(inner))))
            case ("bracketed", _, inner, _):
                return self.filter(inner)
            case ("holds", "those"):
                return self.context.those()
            case ("holds", Mention(kind="V") as value):
                return (among(self.name(value), self.sense(value).values),)
            case ("holds", flag):
                return (among(self.name(flag), yes_values(self.column(flag)) or (True,)),)
        return (self._compared(test[1], test[2:]),)

    def _with_blanks(self, test: Condition | AnyOf) -> Condition | AnyOf:
        """To leave out the deceased is not to leave out all who have no reason for closing."""
        if isinstance(test, Condition) and test.op in ("!=", "not_in") and str in map(type, test.values):
            blank = Condition(column=test.column, op="missing")
            if self.context.view.rows(
                *sql("SELECT 1 FROM clients WHERE {} LIMIT 1", filter_sql((blank,), self.catalog))
            ):
                return AnyOf(any_of=((test,), (blank,)))
        return test

    def _compared(self, operand: Any, test: tuple[Any, ...]) -> Condition:
        operand = "tier" if operand == "risk" and test[0] in ("high", "mid", "low") else operand
        column = self._spoken_of(operand, test[-1]) or self.column(operand)
        match test:
            case ("blank",):
                return Condition(column=column.name, op="missing")
            case (level,):
                return _at_level(column, level)
            case ("top" | "bottom" as end, size):
                return end_of(
                    column.name, number(size).number, percent=number(size).unit == "percent", top=end == "top"
                )
            case ("between", low, high):
                return _numeric(column, "between", self._range(number(low), number(high), column))
            case (op, ("statistic", *words)):
                value = f"p{number(words[1]).number:g}" if words[0] == "percentile" else ENDS.get(words[0], words[0])
                per = self.name(words[-1]) if "per" in words else None
                return Condition(column=column.name, op=op, values=(value,), per=per)
            case (op, Mention(kind="P") as period):
                return _in_period(column, op, period.text, self.context.view.manifest.as_of)
            case ("=", Mention(kind="NUMBER", unit="decade", number=start)):
                return _numeric(column, "between", [int(start), int(start) + 9])
            case (op, Mention(kind="NUMBER") | "0" | "1" | "2" | "0.5" as value):
                return _numeric(column, op, [self.amount(value, column)])
        return Condition(column=column.name, op=test[0], other_column=self.name(test[1]))

    def _spoken_of(self, operand: Any, limit: Any) -> ProfiledColumn | None:
        """The column that a number fits better than the built-in one: a score of 850 is no probability.

        After a figure, "how many are below 400?" is about its column, unless that could be an age.
        """
        if operand == "risk" and isinstance(limit, Mention) and limit.number > 100:
            return next((c for c in self.catalog if "score" in c.title and _spans(c, limit.number)), None)
        if operand not in ("age", "money") or not isinstance(limit, Mention):
            return None
        last = self.context.steps[-1].request if self.context.steps else Request(head="")
        names = (*reversed(tested_names(last.where)), *last.columns, last.sort)
        spoken = [self.catalog[name] for name in names if name and name in self.catalog]
        sums = [] if self.catalog.meaning("balance") else [value_column(self.catalog), self.catalog.meaning("income")]
        options = [self.catalog.meaning("age"), *spoken] if operand == "age" else [*spoken, *sums]
        return next((column for column in options if _spans(column, limit.number)), None)

    def _range(self, low: Mention, high: Mention, column: ProfiledColumn) -> list[int | float]:
        """In "50 to 100k" and "1 to 2 years", the first number takes the second's scale and unit."""
        scale = high.scale if low.scale == 1 and low.number * high.scale <= high.number else 1
        ends = in_own_unit(low.number * scale, low.unit or high.unit, column), self.amount(high, column)
        return [plain(ends[0]), ends[1] + 9 if high.unit == "decade" else ends[1]]


def _spans(column: ProfiledColumn | None, value: float) -> bool:
    if column is None:
        return False
    ranges = ranges_of(column).values() or [(column.minimum or 0, column.maximum or 0)]
    return any(low <= value <= high for low, high in ranges)


def among(column: str, values: tuple[Scalar, ...]) -> Condition:
    values = tuple(dict.fromkeys(values))
    return Condition(column=column, op="in" if len(values) > 1 else "=", values=values)


def _at_level(column: ProfiledColumn, level: str) -> Condition:
    if column.kind == "number":
        return Condition(column=column.name, op=LEVELS[level][0], values=LEVELS[level][1])
    if column.role == "score":
        return among(column.name, (level,))
    bands = sorted(ranges_of(column), key=ranges_of(column).__getitem__)
    named = levels_of(column) or ({"low": bands[0], "high": bands[-1]} if bands else {})
    if level not in named:
        raise Unclear(reply("which_values", title=column.title, values=listed(map(str, column.values[:12]))))
    return among(column.name, (named[level],))


def _numeric(column: ProfiledColumn, op: Any, values: list[int | float]) -> Condition:
    """A column of bands passes whole bands, and none may be cut."""
    if column.kind == "date" and min(values) < 1000:
        raise Unclear(reply("which_date", title=column.title))
    if not (bands := ranges_of(column)):
        return Condition(column=column.name, op=op, values=tuple(map(str, values) if column.kind == "date" else values))
    if op == "!=":
        return _opposite(_numeric(column, "=", values))
    low, high = -math.inf if "<" in op else values[0], math.inf if ">" in op else values[-1]
    edge = values[0] if op in ("<", ">") else None
    inside = [band for band, (start, end) in bands.items() if low <= start <= end <= high and {start, end} != {edge}]
    if not inside or any(start < high and low < end and band not in inside for band, (start, end) in bands.items()):
        raise Unclear(reply("which_values", title=column.title, values=listed(map(str, bands))))
    return among(column.name, tuple(inside))


def _in_period(column: ProfiledColumn, op: Operator, period: str, today: date | None) -> Condition:
    if column.kind == "date":
        return Condition(column=column.name, op=op, values=(period,))
    # When clients joined can be read from a tenure.
    if today and op == "=" and time_unit(column) == "months":
        now, then = parse_period("this month", today), parse_period(period, today)
        return _numeric(column, "between", [max(now.last - then.last, 0), now.last - then.first])
    recent = re.fullmatch(r"last (\d+ )?(day|week|month|year)s?", period)
    if not recent or op != "=" or time_unit(column) is None:
        raise Unclear(reply("no_dates", title=column.title))
    return _numeric(column, "<=", [plain(in_own_unit(float(recent[1] or 1), f"{recent[2]}s", column))])


def without_opposites(where: Filter, new: Filter) -> Filter:
    """After "how many left?", "and how many stayed?" is no question about those who did both."""
    opposed = [_opposite(test) for test in new if isinstance(test, Condition) and test.op in OPPOSITES]
    return tuple(part for part in where if part not in opposed)


def pooled(where: Filter) -> Filter:
    """No client has two values of one column, so "French and German clients" are either."""
    merged: dict[object, Any] = {}
    for part in where:
        key = _choice_of(part) or part
        if key in merged and isinstance(part, Condition) and not {*part.values} <= {*merged[key].values}:
            part = among(part.column, merged[key].values + part.values)
        merged[key] = part
    return tuple(merged.values())


def _choice_of(part: Condition | AnyOf) -> str | None:
    """The column, if the condition picks some of its values."""
    match part:
        case Condition(op="=" | "in", values=(first, *_)) if not isinstance(first, bool):
            return part.column
    return None


def either(filters: list[Filter]) -> Filter:
    branches = [branch for where in filters for branch in _branches(where)]
    columns = {None if branch[1:] else _choice_of(branch[0]) for branch in branches}
    if len(columns) == 1 and (column := columns.pop()):
        return (among(column, tuple(value for (only,) in branches for value in only.values)),)
    return branches[0] if len(branches) == 1 else (AnyOf(any_of=tuple(branches)),)


def _branches(where: Filter) -> list[tuple[Condition, ...]]:
    options = [part.any_of if isinstance(part, AnyOf) else ((part,),) for part in where]
    return [tuple(test for branch in chosen for test in branch) for chosen in product(*options)]


def negated(where: Filter) -> Filter:
    if not where:
        raise Unclear(reply("no_rest"))
    return tuple(part for branch in _branches(where) for part in either([(_opposite(test),) for test in branch]))


def _opposite(test: Condition) -> Condition:
    if test.op not in OPPOSITES:
        raise Unclear(reply("unable"))
    if test.op == "=" and test.values and isinstance(test.values[0], bool):
        return test.model_copy(update={"values": (not test.values[0],)})
    return test.model_copy(update={"op": OPPOSITES[test.op]})

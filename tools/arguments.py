"""What the tools' arguments share.

A docstring or description here goes to a language model once for every tool that takes it, so these types have
comments instead, and `query_clients` describes them for all.
"""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic.alias_generators import to_snake
from pydantic.json_schema import SkipJsonSchema

from churn_engine.schema import Scalar, Strict

MAX_ROWS = 1000

Operator = Literal[
    "=", "!=", "<", "<=", ">", ">=", "between", "not_between", "in", "not_in", "missing", "present", "top", "bottom"
]
VALUES_TAKEN = {"missing": 0, "present": 0, "between": 2, "not_between": 2}  # the other operators take one
Calendar = Literal["day", "month", "quarter", "year"]


class Arguments(Strict):
    """The base of every tool's arguments."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    @classmethod
    def tool(cls) -> str:
        return to_snake(cls.__name__)


# A test of one column. A blank passes only `missing`.
class Condition(Strict):
    model_config = ConfigDict(allow_inf_nan=False)

    column: str
    op: Operator
    values: tuple[Scalar, ...] = Field((), max_length=MAX_ROWS)
    other_column: str | None = None
    per: str | None = None

    @model_validator(mode="after")
    def _has_its_values(self) -> Self:
        if self.other_column is not None and self.op not in ("=", "!=", "<", "<=", ">", ">="):
            raise ValueError("other_column goes with =, !=, <, <=, > or >=")
        needed = 0 if self.other_column else VALUES_TAKEN.get(self.op, 1)
        if len(self.values) != needed and not (self.op in ("in", "not_in") and self.values):
            raise ValueError(f"{self.op} takes {needed} value(s), not {len(self.values)}")
        return self


# Passes where all the conditions of at least one inner list hold.
class AnyOf(Strict):
    any_of: tuple[Annotated[tuple[Condition, ...], Field(min_length=1)], ...] = Field(min_length=1)


Filter = tuple[Condition | AnyOf, ...]
Where = Annotated[Filter, Field(description="All must hold")]
PeriodText = Annotated[str | None, Field(description="As in query_clients")]
# For replay: the rows exactly as the run holds them, with no rule about leavers, as release 0.1.0 took them.
AsStored = SkipJsonSchema[bool]
Limit = Annotated[int | None, Field(ge=1, le=MAX_ROWS, description="How many rows, if the question says")]


# A figure. Its `where` holds for it alone.
class Measure(Strict):
    stat: Literal[
        "count", "share", "sum", "mean", "median", "percentile", "min", "max", "std", "distinct", "correlation"
    ]
    column: str | None = None
    other_column: str | None = None  # the second of a correlation
    percent: float | None = Field(None, gt=0, lt=100)
    where: Filter = ()
    running: bool = False  # added up down the groups

    @model_validator(mode="after")
    def _has_its_parts(self) -> Self:
        if self.stat != "share" and (self.column is None) != (self.stat == "count"):
            raise ValueError("count takes no column, share may take one, and every other stat needs one")
        if (self.other_column is not None) != (self.stat == "correlation"):
            raise ValueError("other_column goes with correlation")
        if (self.percent is not None) != (self.stat == "percentile"):
            raise ValueError("percent goes with percentile")
        if self.running and self.stat not in ("count", "share", "sum"):
            raise ValueError("running goes with count, share or sum")
        return self


# A split: by a column's values or bands, by time, into those who pass `where` and the rest, or as listed.
class Group(Strict):
    model_config = ConfigDict(allow_inf_nan=False)

    column: str | None = None
    bands: tuple[float, ...] | None = Field(None, max_length=100)
    quantiles: int | None = Field(None, ge=2, le=100)
    every: Calendar | Annotated[float, Field(gt=0)] | None = None
    where: Filter = ()
    groups: tuple[Annotated[Filter, Field(min_length=1)], ...] = Field((), max_length=20)
    periods: tuple[str, ...] = Field((), max_length=24)

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        cuts = [cut for cut in (self.bands, self.quantiles, self.every) if cut is not None]
        is_history = self.column is None and isinstance(self.every, str)
        if sum(map(bool, (self.column is not None, is_history, self.where, self.groups, self.periods))) != 1:
            raise ValueError("give one of column, where, groups, periods, or every month, quarter or year")
        if len(cuts) > 1 or (cuts and self.column is None and not is_history):
            raise ValueError("a column takes at most one of bands, quantiles and every")
        return self

"""The arguments of `what_if`."""

from typing import Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from churn_engine.schema import Scalar, Strict
from tools.arguments import Arguments, Where
from tools.scores.churn_model import IncludeLeavers


class Change(Strict):
    column: str
    op: Literal["set", "add", "multiply"] = "set"
    value: Scalar


class WhatIf(Arguments):
    client_id: str | None = None
    where: Where = ()
    changes: tuple[Change, ...] = ()
    uptake: float = Field(1, gt=0, le=1, description="The share of the group that changes")
    include_leavers: IncludeLeavers = False
    any_size: SkipJsonSchema[bool] = False  # for replay: release 0.1.0 tried steps of any size

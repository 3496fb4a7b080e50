"""A what-if's change as people type it: "50,000", "50k", "$1.2m" or "-10%"."""

import re
from typing import Literal

from assistant.figures import FIGURE, as_figure
from churn_engine.errors import UserError
from churn_engine.schema import Column
from tools.toolbox.what_if.arguments import Change

Operation = Literal["set", "add", "multiply"]


def typed_change(column: Column, op: Operation, text: str) -> Change:
    text = text.strip()
    if column.kind != "number":
        return Change(column=column.name, op=op, value=text)
    match = FIGURE.fullmatch(re.sub(r"\s", "", text))
    if match is None:
        raise UserError(f"“{text}” is not a number. Write it like 50000, 50,000, 50k or -10%.")
    value, is_share = as_figure(match).value, (match["scale"] or "").lower() in ("%", "percent")
    if is_share and (match["sign"] or op == "add"):
        return Change(column=column.name, op="multiply", value=round(1 + value, 12))
    if is_share and column.unit != "rate":
        return Change(column=column.name, op="multiply", value=round(value, 12))
    return Change(column=column.name, op=op, value=round(value, 12))

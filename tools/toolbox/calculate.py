"""Arithmetic on figures, so that a language model need do none."""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from churn_engine.errors import UserError
from churn_engine.wording import formatted
from tools.evidence import Finding
from tools.query.tables import table
from tools.tool import tool
from tools.view import View

OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
NUMBER = re.compile(r"[0-9]*\.?[0-9]+(?:e[-+]?[0-9]+)?", re.IGNORECASE)
ONLY_ARITHMETIC = "Write the expression with numbers, brackets and + - * / alone."


@tool()
def calculate(
    view: View,
    expression: Annotated[str, Field(max_length=500)],
    show_as: Literal["number", "count", "percent", "points", "money", "estimate"] = "number",
) -> list[Finding]:
    """Arithmetic (+ - * /) on figures that other tools gave. Rates are fractions. Predicted money is an estimate."""
    if not re.fullmatch(r"[-+*/().0-9eE\s]+", expression):  # Python would also read True, 0x10 and 1_000
        raise UserError(ONLY_ARITHMETIC)
    try:
        result = _value(ast.parse(expression.strip(), mode="eval").body)
    except (SyntaxError, ValueError) as error:
        raise UserError(ONLY_ARITHMETIC) from error
    except ArithmeticError:
        result = math.nan
    if not math.isfinite(result):
        raise UserError("That has no result: it divides by zero, or is too large.")
    working = NUMBER.sub(_operand, " ".join(expression.split())).replace("*", "×")
    summary = f"{working} = {formatted(result, show_as)}."
    return [table({"result": show_as}, [[result]], title=working, summary=summary)]


def _operand(match: re.Match[str]) -> str:
    """Rounded as other figures are, unless that would make the working look wrong, as in "1 × 1,000 = 1,004"."""
    number = float(match[0])
    is_short = number == float(f"{number:.6g}")
    return np.format_float_positional(number, trim="-") if is_short and abs(number) < 1000 else formatted(number)


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
            return OPERATORS[type(op)](_value(left), _value(right))
    raise UserError(ONLY_ARITHMETIC)

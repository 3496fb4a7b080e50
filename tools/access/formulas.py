"""Arithmetic on columns, as in "balance / salary" or "has_card + is_active". Only the parsed tree reaches SQL."""

import ast
import math
import re
from collections.abc import Mapping

from churn_engine.errors import UserError
from churn_engine.schema import Scalar, Unit
from churn_engine.workspace.manifest import ProfiledColumn

MAX_LENGTH = 500
MOST_NAMED = 3  # of the yes/no columns in a count of them
# Each operator's SQL. Dividing by zero gives a blank.
OPERATORS: dict[type[ast.operator], str] = {
    ast.Add: "({} + {})",
    ast.Sub: "({} - {})",
    ast.Mult: "({} * {})",
    ast.Div: "({} / nullif({}, 0))",
}


class Formula(ProfiledColumn):
    """A computed column. `template` is SQL with a `{}` for each of `parts`, where a flag counts 1 and a date days."""

    template: str
    parts: tuple[ProfiledColumn, ...]


def yes_values(column: ProfiledColumn) -> list[Scalar]:
    """The "Yes" of a category such as Yes, No and "No internet service", which counts as a flag does."""
    return [value for value in column.values if column.kind == "category" and str(value).casefold() == "yes"]


def parse_formula(text: str, columns: Mapping[str, ProfiledColumn]) -> Formula | None:
    """None where the text is no arithmetic on `columns`, which are keyed by their folded names."""
    names = "|".join(map(re.escape, sorted(columns, key=len, reverse=True)))
    pieces = re.split(rf"(?<![\w.])({names})(?!\w)", text.casefold())
    between, parts = pieces[::2], tuple(columns[name] for name in pieces[1::2])
    if len(text) > MAX_LENGTH or not parts or not re.fullmatch(r"[-+*/(). 0-9]+", "".join(between)):
        return None
    try:
        tree = ast.parse(" column ".join(between).strip(), mode="eval").body
        template = _template(tree)
    except SyntaxError:
        return None
    if words := [part.name for part in parts if part.kind in ("category", "text") and not yes_values(part)]:
        raise UserError(f"{words[0]} holds no numbers, so it cannot be part of {text}.")
    title = "".join(gap + part for gap, part in zip(between, [*(part.title for part in parts), ""], strict=True))
    counts_flags = all(part.kind == "flag" or yes_values(part) for part in parts) and set("".join(between)) <= set("+ ")
    if counts_flags and len(parts) > MOST_NAMED and all(part.actionable for part in parts):
        title = "number of services"
    return Formula(
        name=text,
        kind="number",
        role="ignored",
        title=" ".join(re.sub(r"\s*\*\s*", " × ", title).split()),
        unit=_unit(parts, "".join(between)),
        whole_numbers=counts_flags,
        minimum=0 if counts_flags else None,
        maximum=len(parts) if counts_flags else None,
        template=template,
        parts=parts,
    )


def _template(node: ast.expr) -> str:
    match node:
        case ast.Name():
            return "{}"
        case ast.Constant(value=int() | float() as number) if number < math.inf:
            return f"'{number}'::DOUBLE"
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return f"(- {_template(operand)})"
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in OPERATORS:
            return OPERATORS[type(operator)].format(_template(left), _template(right))
    raise SyntaxError


def _unit(parts: tuple[ProfiledColumn, ...], signs: str) -> Unit | None:
    if "/" in signs:
        return None
    if all(part.kind == "date" for part in parts):
        return "days"
    return "money" if any(part.unit == "money" for part in parts) else None

"""What a column can be asked: as a yes or no, in order, or in units."""

import math
from functools import lru_cache

from assistant.planner.mentions import Kind
from assistant.planner.tokens import Token, tokenise
from assistant.planner.words import word_file, word_set
from churn_engine.schema import Scalar
from churn_engine.workspace.manifest import ProfiledColumn

MONTHS_IN = {"hours": 1 / 720, "days": 1 / 30, "weeks": 7 / 30, "months": 1, "quarters": 3, "years": 12}
# With no unit in its name, a tenure that never passes this is in years.
LONGEST_YEARS = 15


def kind_of(column: ProfiledColumn) -> Kind:
    """How the reader sees a column. Bands and levels are asked about as numbers are."""
    if column.kind == "number" or ranges_of(column) or levels_of(column):
        return "N"
    if column.kind == "date":
        return "D"
    return "F" if yes_values(column) else "C"


def yes_values(column: ProfiledColumn) -> tuple[Scalar, ...]:
    """What passes "has it", for a flag or a category with "No" among its values."""
    if column.kind == "flag":
        return (True,)
    spelled = {str(value).casefold(): value for value in column.values}
    if "yes" in spelled:
        return (spelled["yes"],)
    others = tuple(value for text, value in spelled.items() if text not in word_set("none"))
    return others if len(others) < len(spelled) <= 6 else ()


def no_value(column: ProfiledColumn) -> Scalar:
    """What a category calls having none of it. A flag takes false."""
    values = column.values if column.kind == "category" else ()
    return next((value for value in values if str(value).casefold() in word_set("none")), False)


def levels_of(column: ProfiledColumn) -> dict[str, Scalar]:
    """A category's values for low, mid and high, if it has no others."""
    words = {word: level for level, text in word_file("words")["levels"].items() for word in text.split()}
    levels = {words.get(str(value).casefold(), ""): value for value in column.values}
    return {} if "" in levels else levels


@lru_cache(maxsize=1024)
def ranges_of(column: ProfiledColumn) -> dict[Scalar, tuple[float, float]]:
    """The values of a category that are numbers or ranges, such as "$40K - $60K", if most are."""
    values = column.values[:30] if column.kind == "category" else ()
    found = {value: bounds for value in values if (bounds := _range(tokenise(str(value))))}
    return found if 2 * len(found) > len(column.values) else {}


def _range(tokens: list[Token]) -> tuple[float, float] | None:
    numbers = [token.number for token in tokens if token.number is not None and not token.word.isalpha()]
    words = {token.word for token in tokens}
    if len(numbers) == 2 and words & {"-", "to"}:
        return min(numbers), max(numbers)
    if len(numbers) != 1:
        return None
    if words & {"less", "under", "below", "<", "<=", "up"}:
        return -math.inf, numbers[0]
    if words & {"more", "over", "above", ">", ">=", "+", "plus"}:
        return numbers[0], math.inf
    return (numbers[0], numbers[0]) if len(tokens) == 1 else None


def time_unit(column: ProfiledColumn) -> str | None:
    if column.unit is not None:
        return column.unit if column.unit in MONTHS_IN else None
    if column.meaning == "tenure":
        return "years" if (column.maximum or 0) <= LONGEST_YEARS else "months"
    return next(
        (unit for unit in MONTHS_IN if column.title.startswith(unit) or column.title.endswith(f" {unit}")), None
    )


def in_own_unit(number: float, unit: str, column: ProfiledColumn) -> float:
    """A number as the column holds it: 70% as 0.7, or two years as 24 months."""
    fractions = column.maximum is not None and column.maximum <= 1 and not column.whole_numbers
    is_ratio = " / " in column.name
    if (unit == "percent" and (fractions or is_ratio)) or (fractions and column.unit == "rate" and number > 1):
        return round(number / 100, 12)
    if is_ratio and unit == "ordinal":  # "under a tenth of their salary"
        return 1 / number
    own = time_unit(column)
    if unit not in MONTHS_IN or own is None:
        return number
    return round(number * (365 if (unit, own) == ("years", "days") else MONTHS_IN[unit] / MONTHS_IN[own]), 9)


def names_a_period(column: ProfiledColumn) -> bool:
    """Whether a column's name says that it covers a stretch of time, as "visits last month" does."""
    return any(token.number is not None or token.word in word_set("recent") for token in tokenise(column.title))

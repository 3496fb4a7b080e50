"""The list from which a page picks one group of clients, such as a region's."""

from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Condition, Filter

MAX_CHOICES = 30
SEPARATOR = "\x1f"  # between a column and a value. No header holds it.


def offers_choices(column: ProfiledColumn) -> bool:
    return column.kind == "category" and 1 < len(column.values) <= MAX_CHOICES


def chosen_group(picked: str) -> Filter:
    column, _, value = picked.partition(SEPARATOR)
    return (Condition(column=column, op="=", values=(value,)),) if column else ()

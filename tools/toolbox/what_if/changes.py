"""A what-if's changes: checked, applied to the clients' values, and put into words."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from churn_engine.errors import UserError
from churn_engine.stage import Inputs
from churn_engine.wording import counted, formatted
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import spellings
from tools.access.formulas import Formula
from tools.evidence import plain
from tools.query.filters import value_words
from tools.scores.reasons import as_noun
from tools.toolbox.what_if.arguments import Change
from tools.view import View

CHANGEABLE_SCORES = ("literacy_score", "voice_emotion")
LARGEST_VALUE = 1e18


@dataclass(frozen=True)
class Changed:
    column: ProfiledColumn
    words: str
    before: pd.Series
    after: pd.Series

    @property
    def differs(self) -> pd.Series:
        return self.before.ne(self.after) & self.after.notna()

    @property
    def before_words(self) -> str:
        """The first client's value."""
        value = plain(self.before.iloc[0])
        return "blank" if value is None else value_words(self.column, value)


def apply_changes(view: View, stored: Inputs, changes: tuple[Change, ...]) -> list[Changed]:
    """One result for each column. Several changes to a column apply in order."""
    applied: dict[str, Changed] = {}
    for change in changes:
        column = view.catalog[change.column]
        is_fixed = column.role in ("id", "month", "score") and column.name not in CHANGEABLE_SCORES
        if is_fixed or isinstance(column, Formula):
            raise UserError(f"A what-if changes inputs, and {column.title} is not one. Name an input column.")
        before = (stored.scores if column.role == "score" else stored.clients)[column.name]
        earlier = applied.get(column.name)
        after, words = _applied(change, column, earlier.after if earlier else before)
        if column.kind == "number" and (after.abs() > LARGEST_VALUE).any():
            raise UserError(f"That makes {column.title} too large to score. Try a smaller change.")
        words = f"{earlier.words}, then {words}" if earlier else f"{_name(column)} {words}"
        applied[column.name] = Changed(column, words, before, after)
    return list(applied.values())


def _name(column: ProfiledColumn) -> str:
    """A title such as "is active member" stands in quotes."""
    return column.title if as_noun(column.title) == column.title else f"“{column.title}”"


def _applied(change: Change, column: ProfiledColumn, values: pd.Series) -> tuple[pd.Series, str]:
    if change.op == "set":
        value = _value(change, column)
        return pd.Series(value, values.index), f"set to {value_words(column, plain(value))}"
    if column.kind != "number":
        raise UserError(f"{column.name} holds no numbers, so it can only be set to a value.")
    amount = _value(change, column)
    if change.op == "add":
        return values.astype(float) + amount, f"{'up' if amount >= 0 else 'down'} by {abs(amount):,.12g}"
    by_percent = f"{'up' if amount > 1 else 'down'} by {100 * abs(amount - 1):.10g}%"
    return values.astype(float) * amount, by_percent if 0 < amount < 2 else f"multiplied by {amount:,.12g}"


def _value(change: Change, column: ProfiledColumn) -> Any:
    if column.kind == "date":
        value = pd.to_datetime(str(change.value), format="%Y-%m-%d", errors="coerce")
    else:
        value = next(iter(spellings(column, change.value)), None)
    is_unknown_emotion = column.name == "voice_emotion" and value not in ("positive", "negative")
    if plain(value) is None or is_unknown_emotion:
        raise UserError(f"{change.value!r} is not a value that {column.title} can take. Ask what the column holds.")
    return value


def range_warning(title: str, new: pd.Series, low: float, high: float, *, in_group: bool, in_book: bool) -> str:
    lowest, highest = pd.Series([low, high], dtype="float32")  # the models' precision
    outside = int((~new.dropna().astype("float32").between(lowest, highest)).sum())
    ends = "" if in_book else f" ({formatted(low)} to {formatted(high)})"  # each is some client's own value
    warning = (
        f"Warning: the new value of {title} is outside the training range{ends}"
        f"{' for ' + counted(outside) if in_group else ''}, so {'their' if in_group else 'the'} result is not reliable."
    )
    return warning if outside else ""


def no_change_note(changed: Changed) -> str:
    title, blank = as_noun(changed.column.title), int(changed.after.isna().sum())
    if blank:
        return f"A blank {title} stays blank{' (' + counted(blank) + ')' if len(changed.after) > 1 else ''}."
    return "" if changed.differs.any() else f"For {title}, that is no change from today."

"""Figures over time in words, with what a reader must know to compare them."""

import datetime
from collections.abc import Sequence
from typing import Any

from churn_engine.wording import Format, formatted, listed
from churn_engine.workspace.manifest import ProfiledColumn
from tools.query.measures import basis_note
from tools.query.time_series import is_undated
from tools.view import View


def month_words(month: datetime.date) -> str:
    return f"{month:%B %Y}"


def change_words(series: Sequence[tuple[str, Any]], form: Format) -> str:
    """As in "rose from 3 in May 2025 to 5 in June 2025", from pairs of a time in words and a value."""
    (start, first), (end, last) = series[0], series[-1]
    if len(series) == 1:
        return f"was {formatted(last, form)} {end}"
    if formatted(first, form) == formatted(last, form):
        return f"was {formatted(last, form)} both {start} and {end}"
    return (
        f"{'rose' if last > first else 'fell'} from {formatted(first, form)} {start} to {formatted(last, form)} {end}"
    )


def extremes(series: Sequence[tuple[str, Any]], form: Format, said: Sequence[tuple[str, Any]] = ()) -> str:
    """As in "highest in May 2025 (5) and lowest in June 2025". Figures that were `said` are not repeated."""
    if len(series) < 3 or len({value for _, value in series}) == 1:
        return ""
    high, low = (pick(series, key=lambda point: point[1]) for pick in (max, min))
    return listed(
        f"{word} {point[0]}" + ("" if point in said else f" ({formatted(point[1], form)})")
        for word, point in (("highest", high), ("lowest", low))
    )


def time_notes(view: View, columns: list[ProfiledColumn]) -> list[str]:
    """What a reader must know before comparing these columns across months."""
    notes = basis_note(columns)
    fixed = [column for column in view.catalog if column in columns and is_undated(view, column)]
    if any(column.role == "score" and column not in fixed and column.name != "voice_emotion" for column in columns):
        notes.append(
            "Earlier months were scored by models that had not seen their outcomes, so part of a change can come "
            "from a newer model."
        )
    if fixed:
        titles = listed(column.title for column in fixed)
        notes.append(f"The clients table has no months, so each client has one value throughout for {titles}.")
    return notes


def unfinished_month(view: View) -> list[str]:
    last = view.manifest.as_of
    if last is None or (last + datetime.timedelta(days=1)).day == 1:
        return []
    return [f"{month_words(last)} is incomplete: the data ends on {last}."]

"""How a run's own values are shown: flags as Yes and No, codes as words, segments by who is in them, money's sign."""

import re
from collections.abc import Sequence
from statistics import mean
from typing import Any

from churn_engine.reports.churn import Segment
from churn_engine.schema import Column
from churn_engine.wording import capitalised, value_label
from tools.evidence import Finding
from tools.view import View

NAMED_TRAITS = 2
GRADES = ("Low", "Medium", "High")
_TRAIT = re.compile(r"(?P<title>[^;\s][^;]*?) mostly (?P<usual>[^;]+)")
_RANGE = re.compile(r"(-?[\d,.]+)(?: to (-?[\d,.]+))?")


def label(view: View, column: Column, value: Any) -> str:
    """What an answer calls one of a column's values."""
    if column.name == "segment" and column.role == "score" and value is not None:
        return segment_names(view.reports.churn.segments).get(value, str(value))
    return value_label(column, value)


def with_labels(finding: Finding, view: View) -> Finding:
    """Adds labels for each column whose key is a flag or category of the data. The tool's own labels win."""
    labels = dict(finding.labels)
    for at, key in enumerate(finding.stable_keys):
        is_figure = bool(finding.formats) and finding.formats[at] in ("percent", "points", "count")
        if key in view.catalog and (column := view.catalog[key]).kind in ("flag", "category") and not is_figure:
            values = {row[at] for row in finding.rows} & set(column.values)
            if texts := {str(value): text for value in values if (text := label(view, column, value)) != str(value)}:
                labels[key] = texts | labels.get(key, {})
    return finding.model_copy(update={"labels": labels})


def segment_names(segments: Sequence[Segment]) -> dict[str, str]:
    """For each segment of the churn report, what sets it apart, as in "Older, lower salary (S1)"."""
    usual = [dict(_TRAIT.findall(segment.description)) for segment in segments]
    names = {}
    for segment, values in zip(segments, usual, strict=True):
        by_name = sorted(values.items(), key=lambda trait: trait[0] != "age")
        traits = [_trait(title, value, [other.get(title) for other in usual]) for title, value in by_name]
        words = ", ".join([trait for trait in traits if trait][:NAMED_TRAITS])
        names[segment.name] = f"{capitalised(words)} ({segment.name})" if words else segment.name
    return names


def _trait(title: str, usual: str, of_all: list[str | None]) -> str:
    """Nothing for a trait that does not set the segment apart."""
    if len(set(of_all)) == 1 or " or " in usual:
        return ""
    if not (ends := _ends(usual)):
        return (
            f"{title}: {usual}" if usual in ("yes", "no") else f"{usual.lower() if usual in GRADES else usual} {title}"
        )
    centre = mean(mean(other) for text in of_all if text and (other := _ends(text)))
    if abs(mean(ends) - centre) <= (ends[-1] - ends[0]) / 4:
        return ""
    lower, higher = ("younger", "older") if title == "age" else (f"lower {title}", f"higher {title}")
    return higher if mean(ends) > centre else lower


def _ends(usual: str) -> list[float]:
    match = _RANGE.fullmatch(usual)
    try:
        return [float(end.replace(",", "")) for end in match.groups() if end] if match else []
    except ValueError:  # a category such as 1.2.3
        return []


def currency_of(view: View) -> str:
    """The one currency that the money columns name. Where they differ, a sum has none."""
    named = {column.currency for column in view.catalog if column.currency}
    return named.pop() if len(named) == 1 else ""

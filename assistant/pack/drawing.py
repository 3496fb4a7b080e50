"""A finding's chart as plain series, which both a slide and a printed page can draw."""

import datetime
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from assistant.rendering import headings
from churn_engine.wording import Format, formatted, in_currency
from churn_engine.workspace.manifest import Manifest
from tools.evidence import Finding

COLOURS = ("14998A", "E9A23B", "5B7FE0", "D8608F", "8A6BD1", "6AA84F", "4BB3D6", "97A0AD")
MOST_BARS = 24
MONTH = re.compile(r"\d{4}-(0[1-9]|1[0-2])(-01)?")

Point = tuple[float, float]


@dataclass(frozen=True)
class Drawing:
    """A point's x is its place among `labels`, or a number on a scale where there are none."""

    kind: Literal["bar", "line", "scatter"]
    labels: list[str]
    series: dict[str, list[Point]]
    x_title: str
    y_title: str
    form: Format
    currency: str
    caption: str

    def text(self, value: float) -> str:
        with in_currency(self.currency):
            return formatted(value, self.form)


def drawing(found: Finding, manifest: Manifest) -> Drawing | None:
    """None where a table says it better: for a box plot, a heat map, or more series than colours."""
    chart = found.chart
    if chart is None or chart.kind in ("box", "heatmap") or not found.rows:
        return None
    place = {name: at for names in (found.columns, found.stable_keys) for at, name in enumerate(names)}
    titles, texts, x, first = headings(found, manifest), found.formatted_rows(), place[chart.x], place[chart.y[0]]
    kind: Any = "bar" if chart.kind == "histogram" else chart.kind
    labels, xs = _places(kind, [row[x] for row in found.rows], [row[x] for row in texts])
    is_cut = kind == "bar" and len(labels) > MOST_BARS
    series: dict[str, list[Point]] = {}
    for at, row, words in zip(xs, found.rows, texts, strict=True):
        for y in map(place.__getitem__, chart.y):
            parts = [titles[y]] if chart.y[1:] or not chart.series else []
            name = " ".join([*parts, words[place[chart.series]]] if chart.series else parts)
            if isinstance(row[y], int | float) and at is not None and not (is_cut and at >= MOST_BARS):
                series.setdefault(name, []).append((at, row[y]))
    if not 0 < len(series) <= len(COLOURS):
        return None
    form = found.formats[first] if found.formats else "number"
    caption = found.title + (f" (the first {MOST_BARS} of {len(labels):,})" if is_cut else "")
    if chart.reference:
        with in_currency(found.currency):
            caption += f". {chart.reference[0]}: {formatted(chart.reference[1], form)}"
    series = {
        name: _stepped(points) if chart.steps and not labels else sorted(points) for name, points in series.items()
    }
    unit = f" ({found.currency})" if found.currency and form in ("money", "estimate") else ""
    y_title = "" if chart.y[1:] else titles[first] + unit
    labels = labels[: MOST_BARS if is_cut else None]
    return Drawing(kind, labels, series, titles[x], y_title, form, found.currency, caption)


def _places(kind: str, values: list[Any], texts: list[str]) -> tuple[list[str], list[Any]]:
    """The labels along the axis, and each row's x."""
    if kind != "bar" and all(value is None or type(value) in (int, float) for value in values):
        return [], values
    order = texts
    if all(isinstance(value, str) and MONTH.fullmatch(value) for value in values):
        names = {value: f"{datetime.date.fromisoformat(f'{value[:7]}-01'):%b %Y}" for value in sorted(values)}
        texts, order = [names[value] for value in values], [*names.values()]
    places = {label: at for at, label in enumerate(dict.fromkeys(order))}
    return [*places], [places[text] for text in texts]


def _stepped(points: list[Point]) -> list[Point]:
    """Each level lasts until the next point."""
    corners = (((x, before), (x, y)) for (_, before), (x, y) in pairwise(points))
    return [points[0], *(point for pair in corners for point in pair)]

"""A finding's chart as a Plotly figure. The page's script adds the colours of its theme."""

import html
import json
import re
from typing import Any

from assistant.rendering import readable
from churn_engine.wording import Format, capitalised, shown
from churn_engine.workspace.manifest import Manifest
from tools.evidence import Chart, Finding

Json = dict[str, Any]
HEIGHT = 280
BAR_HEIGHT = 26
MAX_BARS = 30
MAX_FLOWS = 15
SHORT_LABELS = 48  # characters of all labels together that fit under upright bars
TICKS: dict[Format, str] = {"percent": ".1~%", "points": "+.1~%", "money": "~s", "estimate": "~s"}


def figure(finding: Finding, manifest: Manifest, flows: bool = False) -> str:
    """`flows` draws a table of (from, to, amount) as a Sankey diagram, in place of its own chart."""
    if flows:
        return json.dumps(_flows(finding))
    assert finding.chart is not None
    return json.dumps(_Plot(finding, finding.chart, manifest).figure())


def headings(finding: Finding, manifest: Manifest) -> list[str]:
    return [capitalised(text) for text in readable(finding.model_copy(update={"rows": []}), manifest).columns]


def _label(value: Any, form: Format = "text") -> str:
    """Plotly reads tags and links in any text."""
    return html.escape(shown(value, form), quote=False)


class _Plot:
    def __init__(self, finding: Finding, chart: Chart, manifest: Manifest) -> None:
        self.chart = chart
        self.rows = [dict(zip(finding.columns, row, strict=True)) for row in finding.rows]
        self.formats: dict[str, Format] = dict.fromkeys(finding.columns, "number")
        self.formats |= zip(finding.columns, finding.formats, strict=False)
        self.titles = dict(zip(finding.columns, map(_label, headings(finding, manifest)), strict=True))
        places = [row[chart.x] for row in self.rows]
        self.is_dated = all(isinstance(place, str) and re.fullmatch(r"\d{4}-\d\d(-\d\d)?", place) for place in places)
        self.is_scale = chart.kind != "bar" and all(type(place) in (int, float) for place in places)
        self.labels = list(dict.fromkeys(map(self._place, self.rows)))
        self.lies = chart.kind == "bar" and not self.is_dated and len("".join(self.labels)) > SHORT_LABELS
        if self.lies:
            self.labels = self.labels[:MAX_BARS]

    def _place(self, row: Json) -> Any:
        value = row[self.chart.x]
        return value if self.is_scale else _label(value, self.formats[self.chart.x])

    def figure(self) -> Json:
        chart, kept = self.chart, set(self.labels)
        groups: dict[str, list[Json]] = {}
        for row in self.rows:
            if self._place(row) in kept:
                groups.setdefault(_label(row[chart.series]) if chart.series else "", []).append(row)
        traces = [self._trace(group, y, rows) for group, rows in groups.items() for y in chart.y]
        places: Json = {"type": "date" if self.is_dated else "linear" if self.is_scale else "category"}
        places |= self._axis(chart.x) if self.is_scale else {"showgrid": False}
        values = self._axis(chart.y[0]) | {"rangemode": "tozero"}
        if len(chart.y) > 1:
            del values["title"]
        if not (self.is_scale or self.is_dated):
            places |= {"categoryorder": "array", "categoryarray": self.labels}
        layout: Json = {"xaxis": places, "yaxis": values, "height": HEIGHT, "showlegend": len(traces) > 1}
        if self.lies:
            height = 80 + BAR_HEIGHT * len(kept) * (1 + min(len(traces) - 1, 3) / 3)
            layout |= {"xaxis": values, "yaxis": places | {"autorange": "reversed", "dtick": 1}, "height": height}
        is_cut = sum(map(len, groups.values())) < len(self.rows)
        return {"data": traces, "layout": layout, "part": f"The first {len(kept)}" if is_cut else ""}

    def _axis(self, column: str) -> Json:
        return {"title": {"text": self.titles[column]}, "tickformat": TICKS.get(self.formats[column], "")}

    def _trace(self, group: str, y: str, rows: list[Json]) -> Json:
        places, values = [self._place(row) for row in rows], [row[y] for row in rows]
        name = group if group and len(self.chart.y) == 1 else f"{self.titles[y]} {group}".strip()
        hints = [
            f"{_label(row[self.chart.x], self.formats[self.chart.x])}<br>{name}: {_label(row[y], self.formats[y])}"
            for row in rows
        ]
        trace = {"name": name, "x": places, "y": values, "hovertext": hints, "hoverinfo": "text"}
        if self.chart.kind != "bar":
            return trace | {"type": "scatter", "mode": "lines+markers" if self.chart.kind == "line" else "markers"}
        return trace | {"type": "bar"} | ({"x": values, "y": places, "orientation": "h"} if self.lies else {})


def _flows(finding: Finding) -> Json:
    rows = [row for row in finding.rows if row[2]][:MAX_FLOWS]
    nodes = list(dict.fromkeys((side, row[side]) for side in (0, 1) for row in rows))
    trace = {
        "type": "sankey",
        "valueformat": ".2s",
        "node": {"label": [_label(name).replace("_", " ") for _, name in nodes], "pad": 10, "thickness": 12},
        "link": {
            "source": [nodes.index((0, row[0])) for row in rows],
            "target": [nodes.index((1, row[1])) for row in rows],
            "value": [row[2] for row in rows],
        },
    }
    return {"data": [trace], "layout": {"height": 380}, "part": f"The {len(rows)} largest flows"}

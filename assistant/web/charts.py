"""A finding's chart as a Plotly figure. The page's script adds the colours of its theme."""

import html
import json
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from assistant.rendering import headings
from churn_engine.wording import Format, formatted, in_currency, in_words
from churn_engine.workspace.manifest import Manifest
from tools.evidence import Chart, Finding

Json = dict[str, Any]
Rows = list[int]
HEIGHT = 280
BAR_HEIGHT = 26
MAX_BARS = 30
NAMED_DESTINATIONS = 8
MARKED_POINTS = 40  # a line with more has no markers
LABELLED_COLUMNS = 13  # a wider heat map has no room for figures
SHORT_LABELS = 48  # characters of all labels together that fit under upright bars
TICKS: dict[Format, str] = {"percent": ".1~%", "points": "+.1~%", "money": "~s", "estimate": "~s", "count": ",~r"}
BRIEF_BANDS = {r",000,000(?![,.])": "M", r",000(?![,.])": "k", " to (under )?": "–", "under ": "&lt;", " and over": "+"}
BOX_PARTS = ("lowerfence", "q1", "median", "q3", "upperfence")


def figure(finding: Finding, manifest: Manifest, flows: bool = False) -> str:
    """`flows` draws a table of (from, to, amount) as a Sankey diagram, in place of its own chart."""
    if flows:
        return json.dumps(_flows(finding))
    assert finding.chart is not None
    plot = _Plot(_columns(finding, manifest), finding.chart)
    with in_currency(finding.currency):
        return json.dumps(plot.heatmap() if finding.chart.kind == "heatmap" else plot.figure())


def _escaped(text: str) -> str:
    """Plotly reads tags and links in any text."""
    return html.escape(text, quote=False)


@dataclass(frozen=True)
class _Column:
    title: str
    form: Format
    values: list[Any]
    texts: list[str]

    @property
    def axis(self) -> Json:
        return {"title": {"text": self.title}, "tickformat": TICKS.get(self.form, "")}

    def at(self, rows: Rows) -> list[Any]:
        return [self.values[row] for row in rows]


def _columns(finding: Finding, manifest: Manifest) -> dict[str, _Column]:
    """Each column under its heading and under its key."""
    texts = finding.formatted_rows()
    columns = [
        _Column(
            _escaped(title),
            finding.formats[at] if finding.formats else "number",
            [row[at] for row in finding.rows],
            [_escaped(row[at]) for row in texts],
        )
        for at, title in enumerate(headings(finding, manifest))
    ]
    return dict(zip([*finding.columns, *finding.stable_keys], columns * 2, strict=True))


class _Plot:
    def __init__(self, columns: dict[str, _Column], chart: Chart) -> None:
        self.columns, self.chart, self.x = columns, chart, columns[chart.x]
        known = [value for value in self.x.values if value is not None]
        self.is_dated = chart.kind in ("bar", "line", "scatter") and all(map(_is_date, self.x.values))
        self.is_scale = chart.kind in ("line", "scatter") and all(type(value) in (int, float) for value in known)
        self.places = self.x.values if self.is_scale or self.is_dated else self.x.texts
        self.labels = list(dict.fromkeys(self.places))
        self.lies = chart.kind in ("bar", "box") and not self.is_dated and len("".join(self.labels)) > SHORT_LABELS
        if self.lies:
            self.labels = self.labels[:MAX_BARS]
        self.across, self.up = "yx" if self.lies else "xy"

    def figure(self) -> Json:
        groups = self._groups()
        traces = [trace for group, rows in groups.items() for trace in self._traces(group, rows)]
        count = sum(trace.get("showlegend", True) for trace in traces)
        layout: Json = {f"{self.across}axis": self._place_axis(), f"{self.up}axis": self._value_axis()}
        layout |= {"height": HEIGHT, "showlegend": count > 1, "boxmode": "group", "shapes": self._reference()}
        if self.chart.kind == "histogram":
            layout["bargap"] = 0.04
        if self.lies:
            layout["height"] = 80 + BAR_HEIGHT * len(self.labels) * (1 + min(count - 1, 3) / 3)
        is_cut = sum(map(len, groups.values())) < len(self.places)
        return {"data": traces, "layout": layout, "part": f"The first {len(self.labels)}" if is_cut else ""}

    def heatmap(self) -> Json:
        assert self.chart.series is not None
        value, down, groups = self.columns[self.chart.y[0]], self.columns[self.chart.series], self._groups()
        grid = [{self.places[row]: row for row in rows if value.values[row] is not None} for rows in groups.values()]

        def cells(of: list[Any], empty: str | None) -> list[list[Any]]:
            return [[of[line[label]] if label in line else empty for label in self.labels] for line in grid]

        trace = {"type": "heatmap", "x": self.labels, "y": list(groups), "xgap": 2, "ygap": 2, "hoverongaps": False}
        trace |= {"z": cells(value.values, None), "text": cells(value.texts, "")}
        trace["hovertemplate"] = "%{y}, %{x}: %{text}<extra></extra>"
        trace["texttemplate"] = "%{text}" if len(self.labels) <= LABELLED_COLUMNS else ""
        trace["colorbar"] = value.axis | {"title": {"text": value.title, "side": "right"}, "thickness": 10}
        if any(cell is not None and cell < 0 for cell in value.values):
            trace["zmid"] = 0
        axis = {"type": "category", "showgrid": False, "ticks": ""}
        layout = {
            "xaxis": axis | self._upright_labels(),
            "yaxis": axis | {"title": {"text": down.title}, "autorange": "reversed"},
            "height": max(HEIGHT, 100 + BAR_HEIGHT * min(len(groups), MAX_BARS)),
        }
        return {"data": [trace], "layout": layout, "part": ""}

    def _groups(self) -> dict[str, Rows]:
        kept, series = set(self.labels), self.chart.series
        groups: dict[str, Rows] = {}
        for row, place in enumerate(self.places):
            if place in kept:
                groups.setdefault(self.columns[series].texts[row] if series else "", []).append(row)
        return groups

    def _place_axis(self) -> Json:
        if self.is_scale:
            return self.x.axis | {"type": "linear"}
        if self.is_dated:
            # Left alone, Plotly marks days between a few months.
            few_months = len(self.labels) <= 6 and all(label[7:] in ("", "-01") for label in self.labels)
            ticks = {"tickvals": self.labels, "tickformat": "%b %Y"} if few_months else {}
            return {"type": "date", "showgrid": False, **ticks}
        axis = {"type": "category", "showgrid": False, "categoryorder": "array", "categoryarray": self.labels}
        return axis | ({"autorange": "reversed", "dtick": 1} if self.lies else self._upright_labels())

    def _upright_labels(self) -> Json:
        return {"title": {"text": self.x.title}, "labelalias": {label: _brief(label) for label in self.labels}}

    def _value_axis(self) -> Json:
        axis = self.columns[self.chart.y[0]].axis
        if len(self.chart.y) > 1:
            del axis["title"]
        return axis | {"rangemode": "normal" if self.chart.kind in ("box", "scatter") else "tozero"}

    def _reference(self) -> list[Json]:
        if self.chart.reference is None:
            return []
        name, level = self.chart.reference
        text = _escaped(f"{name}: {formatted(level, self.columns[self.chart.y[0]].form)}")
        span = {f"{self.across}ref": "paper", f"{self.across}0": 0, f"{self.across}1": 1}
        return [{"type": "line", **span, f"{self.up}0": level, f"{self.up}1": level, "name": text}]

    def _traces(self, group: str, rows: Rows) -> list[Json]:
        placed = {self.across: [self.places[row] for row in rows], "orientation": "h" if self.lies else "v"}
        if self.chart.kind == "box":
            parts = {part: self.columns[y].at(rows) for part, y in zip(BOX_PARTS, self.chart.y, strict=True)}
            return [{"type": "box", "name": group, **placed, **parts}]
        return [placed | trace for y in self.chart.y for trace in self._drawn(group, y, rows)]

    def _drawn(self, group: str, y: str, rows: Rows) -> list[Json]:
        """One column's bars, line or points, with its interval as whiskers or, for a line, as a band."""
        chart, column = self.chart, self.columns[y]
        ends = [self.columns[end] for end in chart.intervals.get(y, ())]
        name = group if group and len(chart.y) == 1 else f"{column.title} {group}".strip()
        spans = [f" ({ends[0].texts[row]} to {ends[1].texts[row]})" if ends else "" for row in rows]
        hints = [f"{self.x.texts[r]}<br>{name}: {column.texts[r]}{span}" for r, span in zip(rows, spans, strict=True)]
        trace: Json = {"name": name, self.up: column.at(rows), "hovertext": hints, "hoverinfo": "text"}
        trace |= {"customdata": rows, "meta": chart.y.index(y)}  # by which a click finds its link
        if chart.kind != "line":
            trace |= {"type": "scatter", "mode": "markers"} if chart.kind == "scatter" else {"type": "bar"}
            return [trace | ({f"error_{self.up}": _whiskers(rows, column, *ends)} if ends else {})]
        line = {"type": "scatter", "legendgroup": name, "name": name, "line": {"shape": "hv" if chart.steps else None}}
        edge = line | {"mode": "lines", "showlegend": False, "hoverinfo": "skip"}
        band = [edge | {"y": end.at(rows), "fill": fill} for end, fill in zip(ends, ("none", "tonexty"), strict=False)]
        is_marked = len(rows) <= MARKED_POINTS and not chart.steps
        return [*band, line | trace | {"mode": "lines+markers" if is_marked else "lines"}]


def _is_date(value: Any) -> bool:
    return isinstance(value, str) and re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])(-\d\d)?", value) is not None


def _brief(label: str) -> str:
    """A band in the room under one bar: "20,000 to under 40,000" as "20k–40k". Any other label stays."""
    if not re.fullmatch(r"(under )?[\d.,%-]+( to (under )?[\d.,%-]+| and over)?", label) or " " not in label:
        return label
    for pattern, brief in BRIEF_BANDS.items():
        label = re.sub(pattern, brief, label)
    return label


def _whiskers(rows: Rows, column: _Column, low: _Column, high: _Column) -> Json:
    def gaps(end: _Column) -> list[float | None]:
        return [
            None if None in pair else abs(pair[0] - pair[1]) for pair in zip(column.at(rows), end.at(rows), strict=True)
        ]

    return {"type": "data", "symmetric": False, "array": gaps(high), "arrayminus": gaps(low)}


def flow_mark(side: int, name: Any) -> str:
    """By which a click on a source, or on a destination, finds its link."""
    return quote(f"{side} {name}")


def _flows(finding: Finding) -> Json:
    """All the money is drawn: the smaller destinations go together."""
    totals: Counter[str] = Counter()
    flows: Counter[tuple[str, str]] = Counter()
    for _, destination, amount, *_ in finding.rows:
        totals[destination] += amount or 0
    named = dict(totals.most_common(NAMED_DESTINATIONS))
    for source, destination, amount, *_ in finding.rows:
        flows[source, destination if destination in named else "Other institutions"] += amount or 0
    rows = [(*ends, amount) for ends, amount in flows.items() if amount]
    nodes = list(dict.fromkeys((side, row[side]) for side in (0, 1) for row in rows))
    is_cut = finding.row_count > len(finding.rows)
    trace = {
        "type": "sankey",
        "valueformat": ".2s",
        "arrangement": "fixed",  # a node that can be dragged cannot be clicked
        "node": {
            "label": [_escaped(in_words(formatted(name, "text"))) for _, name in nodes],
            "customdata": [flow_mark(*node) for node in nodes],
            "pad": 10,
            "thickness": 12,
        },
        "link": {
            "source": [nodes.index((0, row[0])) for row in rows],
            "target": [nodes.index((1, row[1])) for row in rows],
            "value": [row[2] for row in rows],
            "customdata": [flow_mark(1, to) if to in named else flow_mark(0, source) for source, to, _ in rows],
        },
    }
    return {
        "data": [trace],
        "layout": {"height": 380},
        "part": f"The {len(finding.rows)} largest flows" if is_cut else "",
    }

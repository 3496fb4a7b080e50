"""A drawing as a native PowerPoint chart, with its figures in the workbook behind it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import xlsxwriter
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.util import Pt

from assistant.pack.drawing import COLOURS, Drawing
from assistant.rendering import printable

MUTED, LINES = RGBColor.from_string("5A6775"), RGBColor.from_string("E0E5EA")
NUMBER_FORMATS = {
    "percent": "0.0%",
    "points": '+0.0" points";-0.0" points";0',
    "metric": "0.000",
    "number": "#,##0.00",
    "money": '[>=1000000]#,##0.00,,"M";#,##0',
    "estimate": '[>=1000000]#,##0.0,,"M";[>=10000]#,##0,"k";#,##0',
}
SHORT_LABEL = 9  # characters that fit under an upright bar
LABELLED_BARS = 16


def add_chart(slide: Any, drawing: Drawing, box: list[Any]) -> None:
    kind = _kind(drawing)
    frame = slide.shapes.add_chart(kind, *box, _data(drawing))
    frame._element.xpath(".//p:cNvPr")[0].set("descr", printable(drawing.caption))  # python-pptx has no alt text
    chart = frame.chart
    chart.font.size, chart.font.color.rgb = Pt(12), MUTED
    chart.has_title, chart.has_legend = False, len(drawing.series) > 1
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    _axes(chart, drawing)
    chart.category_axis.reverse_order = kind == XL_CHART_TYPE.BAR_CLUSTERED
    for series, colour in zip(chart.series, COLOURS, strict=False):
        _paint(series, drawing, RGBColor.from_string(colour))
    if drawing.kind == "bar":
        _bars(chart, drawing)


def _kind(drawing: Drawing) -> XL_CHART_TYPE:
    if not drawing.labels:
        return XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS if drawing.kind == "line" else XL_CHART_TYPE.XY_SCATTER
    if drawing.kind != "bar":
        return XL_CHART_TYPE.LINE
    return (
        XL_CHART_TYPE.BAR_CLUSTERED if max(map(len, drawing.labels)) > SHORT_LABEL else XL_CHART_TYPE.COLUMN_CLUSTERED
    )


def _data(drawing: Drawing) -> Any:
    data: Any = CategoryChartData() if drawing.labels else XyChartData()
    data._workbook_writer._open_worksheet = _text_only_sheet
    if drawing.labels:
        data.categories = [printable(label) or " " for label in drawing.labels]
    for name, line in drawing.series.items():
        points = [(x, 100 * y) for x, y in line] if drawing.form == "points" else line
        values = [[*map(dict(points).get, range(len(drawing.labels)))]] if drawing.labels else []
        series = data.add_series(printable(name), *values, number_format=_number_format(drawing))
        for point in () if drawing.labels else points:
            series.add_data_point(*point)
    return data


@contextmanager
def _text_only_sheet(file: Any) -> Iterator[tuple[Any, Any]]:
    """python-pptx's own workbook would take a category such as "=1+1" for a formula."""
    with xlsxwriter.Workbook(file, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}) as book:
        yield book, book.add_worksheet()


def _number_format(drawing: Drawing) -> str:
    return NUMBER_FORMATS.get(drawing.form, "#,##0")


def _axes(chart: Any, drawing: Drawing) -> None:
    across, up = chart.category_axis, chart.value_axis
    up.tick_labels.number_format, up.tick_labels.number_format_is_linked = _number_format(drawing), False
    up.has_major_gridlines, across.has_major_gridlines = True, False
    up.major_gridlines.format.line.color.rgb = across.format.line.color.rgb = LINES
    up.format.line.fill.background()
    up.major_tick_mark = across.major_tick_mark = XL_TICK_MARK.NONE
    across.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    values = [y for points in drawing.series.values() for _, y in points]
    if drawing.kind != "scatter" and min(values) >= 0:
        up.minimum_scale = 0
    if drawing.kind == "line" and drawing.form == "percent" and 0.8 < max(values) <= 1:
        up.maximum_scale = 1
    if not drawing.labels:
        across.tick_labels.number_format, across.tick_labels.number_format_is_linked = "General", False
    for axis, title in ((up, drawing.y_title), (across, "" if drawing.labels else drawing.x_title)):
        if title:
            axis.axis_title.text_frame.text = printable(title)
            font = axis.axis_title.text_frame.paragraphs[0].runs[0].font
            font.size, font.bold = Pt(12), False


def _paint(series: Any, drawing: Drawing, colour: RGBColor) -> None:
    if drawing.kind == "line":
        series.format.line.color.rgb, series.format.line.width, series.smooth = colour, Pt(2.25), False
        return
    fill = (series.marker if drawing.kind == "scatter" else series).format.fill
    fill.solid()
    fill.fore_color.rgb = colour


def _bars(chart: Any, drawing: Drawing) -> None:
    plot = chart.plots[0]
    plot.gap_width, plot.vary_by_categories = 60, False
    for series in plot.series:
        series.invert_if_negative = False
    if len(drawing.labels) * len(drawing.series) <= LABELLED_BARS:
        plot.has_data_labels, chart.value_axis.has_major_gridlines = True, False
        chart.value_axis.tick_label_position = XL_TICK_LABEL_POSITION.NONE
        labels = plot.data_labels
        labels.show_value, labels.number_format, labels.number_format_is_linked = True, _number_format(drawing), False

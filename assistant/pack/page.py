"""The pack as one HTML page, with no script and nothing to fetch."""

import math
from dataclasses import dataclass

import jinja2

from assistant.pack.contents import Pack
from assistant.pack.drawing import COLOURS, Drawing

STEPS = 4  # between an axis's marks, roughly
MOST_LABELS = 4  # along a line, so that they fit on a phone


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    marks: list[float]

    def percent(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low or 1), 2)


def _round_scale(values: list[float]) -> Scale:
    rough = (max(values) - min(values)) / STEPS or 1
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(size * unit for size in (1, 2, 5, 10) if size * unit >= rough * 0.999)
    marks = [round(at * step, 12) for at in range(math.floor(min(values) / step), math.ceil(max(values) / step) + 1)]
    return Scale(marks[0], marks[-1], marks)


def scales(drawing: Drawing) -> tuple[Scale, Scale]:
    """Across and up. Only a scatter may leave out zero."""
    xs, ys = map(list, zip(*(point for points in drawing.series.values() for point in points), strict=True))
    count = len(drawing.labels)
    across = Scale(0, count - 1, [*range(0, count, math.ceil(count / MOST_LABELS))]) if count else _round_scale(xs)
    up = ys if drawing.kind == "scatter" else [0, *ys]
    return across, Scale(min(up), max(up), []) if drawing.kind == "bar" else _round_scale(up)


def page(pack: Pack) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("prompts", "."), autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    return templates.get_template("pack.html").render(pack=pack, scales=scales, COLOURS=COLOURS).encode()

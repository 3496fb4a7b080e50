"""The figures in a text, and whether one is a fair rounding of a value."""

import re
from dataclasses import dataclass

SCALES = {"%": 0.01, "percent": 0.01, "points": 0.01, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}
SCALES |= {"bn": 1e9, "billion": 1e9, "tn": 1e12, "trillion": 1e12}
FEWEST_DIGITS = 2
# Digits inside an id or a date are no figure.
FIGURE = re.compile(
    r"(?<![\w.,-])(?P<sign>[-−+]?)(?:[A-Z]{0,2}[$€£¥₹₽₩₺₪₫₦₱฿])?(?P<digits>\d{1,18}(?:,\d{3}){0,6}(?:\.\d{1,18})?|\.\d{1,18})(?![.,]?\d|-\d\d-\d)"
    rf"(?: ?(?P<scale>{'|'.join(SCALES)}))?(?!\w)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class WrittenFigure:
    """`value` is a fraction for a percentage. `margin` is how far its last digit lets the truth lie."""

    text: str
    value: float
    margin: float

    def rounds(self, value: float) -> bool:
        return abs(self.value - value) <= self.margin * (1 + 1e-9)


def as_figure(match: re.Match[str]) -> WrittenFigure:
    digits, scale = match["digits"].replace(",", ""), SCALES.get((match["scale"] or "").lower(), 1)
    whole, _, decimals = digits.partition(".")
    # "120,000" may stand for 120,946, but "100" does not stand for 149.
    zeros = min(len(whole) - len(whole.rstrip("0")), max(len(whole) - FEWEST_DIGITS, 0))
    step = 10.0 ** (-len(decimals) if decimals else zeros)
    sign = -1 if match["sign"] in ("-", "−") else 1
    return WrittenFigure(match[0], sign * float(digits) * scale, step * scale / 2)


def figures_in(text: str) -> list[WrittenFigure]:
    return [as_figure(match) for match in FIGURE.finditer(text)]

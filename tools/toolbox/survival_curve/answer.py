"""Survival curves in words and tables."""

import math
from typing import Any

import numpy as np
import pandas as pd

from churn_engine.analysis import survival as engine
from churn_engine.analysis.chance import FALSE_FIND_RATE
from churn_engine.analysis.survival import Curve, Survival
from churn_engine.wording import SMALL_GROUP, bulleted, capitalised, counted, formatted, sentences
from tools.evidence import Chart, Finding
from tools.query.filters import among_words
from tools.query.groups import Split, group_name
from tools.query.tables import CLIENTS, LEAVERS, Heading, in_order, interval_headings, span, table
from tools.toolbox.survival_curve.lives import MONTHS_IN, Lives
from tools.view import View

MOST_POINTS = 120
MOST_CURVES = 8
MILESTONES = {"months": (3, 6, 12, 24, 36, 60), "years": (1, 2, 3, 5, 10), "days": (30, 90, 180, 365, 730, 1825)}
METHOD = "Kaplan-Meier: a client who is still here counts for as long as they have been seen. Intervals are 95%."
INTERVAL = interval_headings("percent")


class SurvivalAnswer:
    def __init__(self, view: View, found: Lives, result: Survival, who: str, at: float | None) -> None:
        self.view, self.lives, self.result, self.who, self.asked = view, found, result, who, at
        self.curve, self.unit = result.overall, found.unit
        self.marks = self._marks()
        usual = next((mark for mark in self.marks if mark * MONTHS_IN.get(self.unit or "", 0) >= 11.9), None)
        self.at = at or usual or self.marks[len(self.marks) // 2]

    def _marks(self) -> list[float]:
        """Round tenures within the curve."""
        start, end = self.curve.start, self.curve.end
        usual = MILESTONES[self.unit or ("years" if end <= 15 else "months" if end <= 500 else "days")]
        doubled = (usual[-1] * 2**times for times in range(1, 4))
        marks = [float(mark) for mark in (*usual, *doubled) if start <= mark <= end]
        return marks[:6] or [end]

    def _tenure(self, tenure: float) -> str:
        if self.unit is None:
            return f"a tenure of {formatted(tenure)}"
        return f"{formatted(tenure)} {self.unit.removesuffix('s') if tenure == 1 else self.unit}"

    def _fields(self, lead: str, by: str = "") -> dict[str, Any]:
        notes = [METHOD, *self.lives.notes]
        if self.result.left_out:
            notes.append(f"Left out for want of a usable tenure or outcome: {counted(self.result.left_out)}.")
        unit = "The data does not give tenure's unit." if self.unit is None else ""
        return {
            "summary": sentences(lead, unit, *self.lives.people.notes),
            "understood": f"how long {self.who} stay{by}",
            "notes": notes,
            "next_questions": self._next_questions(by),
        }

    def _next_questions(self, by: str) -> list[str]:
        among, region = among_words(self.lives.people.where, self.view.catalog), self.view.catalog.meaning("region")
        questions = [f"When do clients leave{among}?"] if by else []
        if region and region.title not in by + among:
            questions.append(f"How does retention differ by {region.title}{among}?")
        if self.lives.is_dated and "joined" not in by:
            questions.append(f"What is retention by opening-year cohort{among}?")
        return [*questions, f"What do leavers have in common{among}?"][:3]

    def whole(self) -> list[Finding]:
        bands = self.curve.hazard(self._edges())
        peak, retention, lifetime = self._peak(bands), self._retention(), self._lifetime()
        if self.asked:
            lead = retention
        elif peak:
            lead = bulleted(peak, [line.removesuffix(".") for line in (retention, *lifetime)])
        else:
            lead = bulleted(retention, [*lifetime, "no tenure stands out as a time of leaving"])
        chart = Chart(kind="line", x="tenure", y=["survival"], intervals={"survival": ("low", "high")}, steps=True)
        rows, fields = self._points(self.curve), self._fields(lead)
        curve = table(self._curve_headings(), rows, title="Clients who are still here", chart=chart, **fields)
        return [curve, self._hazard(bands), self._overview()]

    def _overview(self) -> Finding:
        curve = self.curve
        headings = [
            CLIENTS,
            LEAVERS,
            Heading("median", "median lifetime", "number"),
            Heading("mean", "mean lifetime", "number"),
            Heading("until", "counting up to", "number"),
        ]
        until = curve.steps.index[-1]
        lifetimes = [curve.median, curve.mean_lifetime(until)] if self._is_whole(curve) else [None, None]
        return table(headings, [[curve.clients, curve.leavers, *lifetimes, until]], title="Lifetime", detail=True)

    def _curve_headings(self) -> list[Heading]:
        tenure = Heading("tenure", f"tenure in {self.unit}" if self.unit else "tenure", "number")
        seen, here = Heading("at_risk", "clients seen", "count"), Heading("survival", "still here", "percent")
        return [tenure, seen, here, *INTERVAL]

    def _points(self, curve: Curve) -> list[list[Any]]:
        """Every step, or where there are too many, evenly spaced ones and those that the answer speaks of."""
        tenures = curve.steps.index.to_numpy()
        if len(tenures) > MOST_POINTS:
            step = math.ceil(tenures[-1] / MOST_POINTS) if tenures[-1] > MOST_POINTS else tenures[-1] / MOST_POINTS
            tenures = np.arange(0, tenures[-1], step)
        tenures = np.union1d(tenures, [*self.marks, self.at])
        tenures = tenures[(tenures >= curve.start) & (tenures <= curve.steps.index[-1])]
        return [[at, seen, *(curve.at(at) or ())] for at, seen in zip(tenures, curve.at_risk(tenures), strict=True)]

    def _is_whole(self, curve: Curve) -> bool:
        """Whether anyone was followed from the start, without which survival since joining is unknown."""
        return curve.start <= min(self.lives.first_seen_by, self.curve.start)

    def _retention(self) -> str:
        curve, found = self.curve, self.curve.at(self.at)
        reached = "" if self._is_whole(curve) else f" who reached {self._tenure(curve.start)}"
        if found is None or self.at < curve.start:
            seen = f"from {self._tenure(curve.start)} to {self._tenure(curve.steps.index[-1])}"
            return f"The data follows {self.who} only {seen}, so the share after {self._tenure(self.at)} is unknown."
        return (
            f"{formatted(found[0], 'percent')} of {self.who}{reached} are still here after {self._tenure(self.at)} "
            f"({span(found[1:])})."
        )

    def _lifetime(self) -> list[str]:
        """A mean that is cut short well before most have left would say little."""
        curve = self.curve
        if not self._is_whole(curve):
            return []
        if curve.median is None:
            return [f"more than half outlast {self._tenure(curve.end)}"]
        mean, is_nearly_all = curve.mean_lifetime(curve.steps.index[-1]), curve.steps["survival"].iloc[-1] < 0.2
        average = f", and the average stay is at least {self._tenure(round(mean, mean < 20))}" if is_nearly_all else ""
        return [f"half have left by {self._tenure(curve.median)}{average}"]

    def _edges(self) -> list[float]:
        last = self.curve.steps.index[-1]
        if last <= 15 and self.unit != "months":
            return [*range(math.floor(last) + 2)]
        doubled = (self.marks[-1] * 2**times for times in range(1, 6))
        return [0.0, *(mark for mark in (*self.marks, *doubled) if 0 < mark < 0.9 * last), last + 1]

    def _band(self, band: Any) -> str:
        return " to ".join(dict.fromkeys(formatted(end) for end in (band["from"], max(band["from"], band["to"] - 1))))

    def _each(self) -> str:
        return f"a {self.unit.removesuffix('s')}" if self.unit else "per step of tenure"

    def _peak(self, bands: pd.DataFrame) -> str:
        top = engine.peak(bands)
        if top is None:
            return ""
        others = (bands["leavers"].sum() - top["leavers"]) / (bands["exposure"].sum() - top["exposure"])
        when = f"{self._band(top)} {self.unit}" if self.unit else f"a tenure of {self._band(top)}"
        return (
            f"{capitalised(self.who)} are likeliest to leave at {when}: {formatted(top['hazard'], 'percent')} "
            f"{self._each()}, against {formatted(others, 'percent')} at other times."
        )

    def _hazard(self, bands: pd.DataFrame) -> Finding:
        tenure = self._curve_headings()[0]._replace(form="text")
        headings = [tenure, LEAVERS, Heading("hazard", f"leaving {self._each()}", "percent"), *INTERVAL]
        rows = [
            [self._band(band), int(band["leavers"]), band["hazard"], band["low"], band["high"]]
            for band in bands.to_dict("records")
        ]
        chart = Chart(kind="bar", x="tenure", y=["hazard"], intervals={"hazard": ("low", "high")})
        return table(headings, rows, title="Leaving by tenure", chart=chart if rows else None)

    def _share(self, curve: Curve, tenure: float) -> float | None:
        found = curve.at(tenure) if self._is_whole(curve) and tenure <= curve.end else None
        return found and found[0]

    def by_group(self, split: Split) -> list[Finding]:
        groups, marks = dict(in_order(self.result.groups.items())), sorted({*self.marks, self.at})
        headings = [Heading(f"after_{mark:g}", f"here after {self._tenure(mark)}", "percent") for mark in marks]
        rows = [
            [split.cell(key), curve.clients, curve.leavers, *(self._share(curve, mark) for mark in marks)]
            for key, curve in groups.items()
        ]
        fields = self._fields(self._contrast(split, groups), f", by {split.heading}")
        fields["notes"].append("A share is unknown where a group was not followed from joining to that tenure.")
        drawn = [key for key in groups if self._is_whole(groups[key])] or list(groups)
        drawn = sorted(drawn, key=lambda key: -groups[key].clients)[:MOST_CURVES]
        points = [[split.cell(key), *point] for key in groups if key in drawn for point in self._points(groups[key])]
        chart = Chart(kind="line", x="tenure", y=["survival"], series=split.column_key, steps=True)
        return [
            table([CLIENTS, LEAVERS, *headings], rows, split, title=f"Retention by {split.heading}", **fields),
            table(self._curve_headings(), points, split, title="Clients who are still here", chart=chart),
        ]

    def _contrast(self, split: Split, groups: dict[Any, Curve]) -> str:
        sized = {key: self._share(curve, self.at) for key, curve in groups.items() if curve.clients >= SMALL_GROUP}
        shares = sorted(
            ((share, group_name(self.view, split, key)) for key, share in sized.items() if share is not None)
        )
        chance = engine.log_rank(self.result)
        verdict = "Over all tenures, the groups differ " + (
            "beyond chance." if chance < FALSE_FIND_RATE else "by no more than chance would give."
        )
        if len(shares) < 2:
            only = (
                f"For {name}, the only group followed that long, it is {formatted(share, 'percent')}."
                for share, name in shares
            )
            return sentences(self._retention(), *only, verdict) if len(groups) > 1 else self._retention()
        (low, worst), (high, best) = shares[0], shares[-1]
        whose = "" if self.who == "clients" else f" of {self.who}"
        return (
            f"After {self._tenure(self.at)}, retention{whose} is lowest for {worst} ({formatted(low, 'percent')}) "
            f"and highest for {best} ({formatted(high, 'percent')}). {verdict}"
        )

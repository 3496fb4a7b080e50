"""The tool that says when clients leave."""

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from churn_engine.analysis import survival as engine
from churn_engine.analysis.chance import FALSE_FIND_RATE
from churn_engine.analysis.survival import Curve, Survival
from churn_engine.errors import Unsupported, UserError
from churn_engine.wording import SMALL_GROUP, capitalised, counted, sentences, shown
from tools.analyses.selecting import required_label, rows_of
from tools.analyses.words import Heading, from_to, group_cell, group_heading, group_name, table
from tools.arguments import Arguments, Calendar, Group, PeriodText, Where
from tools.evidence import Chart, Finding, plain
from tools.filters import clients_words
from tools.groups import Split, natural_order, split_for
from tools.query.periods import LENGTHS, Period, parse_period
from tools.sql import Sql, sql
from tools.tool import tool
from tools.toolbox.survival_curve.lives import MONTHS_IN, Lives, lives
from tools.view import View

MOST_POINTS = 120
MOST_CURVES = 8
MOST_GROUPS = 100
GROUP_BANDS = 4
MILESTONES = {"months": (3, 6, 12, 24, 36, 60), "years": (1, 2, 3, 5, 10), "days": (30, 90, 180, 365, 730, 1825)}
METHOD = "Kaplan-Meier: a client who is still here counts for as long as they have been seen. Intervals are 95%."
INTERVAL = (Heading("low", "low", "percent"), Heading("high", "high", "percent"))


class SurvivalCurve(Arguments):
    where: Where = ()
    group: Group | None = None
    cohort: Calendar | None = Field(None, description="Group by when clients joined")
    joined: PeriodText = None
    at: float | None = Field(None, gt=0, description="The tenure at which to give the share who are still here")
    unit: Literal["months", "years"] | None = Field(None, description="Of `at`; by default the tenure's own")


@tool("When do clients leave?", "Show retention by opening-year cohort")
def survival_curve(view: View, arguments: SurvivalCurve) -> list[Finding]:
    """When in their tenure clients leave: the retention curve, by group or cohort, and the lifetime to expect."""
    required_label(view.catalog)
    found = lives(view, arguments.where)
    if (arguments.cohort or arguments.joined) and not found.is_dated:
        raise Unsupported("This data does not say when clients joined. Cohorts need an opening date or monthly rows.")
    people, who = found.people, clients_words(arguments.where, found.people.catalog).removeprefix("all ")
    if arguments.joined:
        (latest,) = people.catalog.fetch(sql("SELECT max(_joined)::INTEGER FROM {}", people.table))
        period = parse_period(arguments.joined, view.manifest.as_of or Period(latest, latest).end)
        people = replace(
            people, table=sql(f"(FROM {{}} WHERE _joined BETWEEN {period.first} AND {period.last})", people.table)
        )
        who += f" who joined {period.during}"
    split = _split(arguments, found)
    own = {name: Sql(name) for name in ("_entry", "_exit", "_gone")}
    rows = rows_of(view, people, **own, _group=split.key if split else Sql("0"))
    result = engine.survival_curve(rows, "_exit", "_gone", entry="_entry", group="_group" if split else None)
    if len(result.groups) > MOST_GROUPS:
        raise UserError(f"That makes {len(result.groups):,} groups. Choose a split with at most {MOST_GROUPS}.")
    answer = _Answer(view, found, result, who, _at(arguments, found.unit))
    return answer.by_group(split) if split else answer.whole()


def _split(arguments: SurvivalCurve, found: Lives) -> Split | None:
    if arguments.cohort is None:
        return split_for(arguments.group, found.people.catalog, GROUP_BANDS) if arguments.group else None
    if arguments.group:
        raise UserError("Give a group or a cohort, not both. A condition under where narrows either.")
    length = LENGTHS[arguments.cohort]
    # Those who joined before the data starts were never seen whole, so they make one group.
    earlier = -1 if found.starts is None else found.starts // length - 1

    def code(at: int) -> str:
        return f"before {code(earlier + 1)}" if at == earlier else Period.around(int(at) * length, length).code

    key = Sql(f"CASE WHEN _joined IS NOT NULL THEN greatest(_joined::INTEGER // {length}, {earlier}) END")
    return Split(
        f"{arguments.cohort} joined",
        key,
        code,
        lambda own: f"those who joined {own if own.startswith('before') else f'in {own}'}",
        is_ordered=True,
    )


def _at(arguments: SurvivalCurve, unit: str | None) -> float | None:
    if arguments.at is None or arguments.unit is None or unit is None:
        return arguments.at
    return round(arguments.at * MONTHS_IN[arguments.unit] / MONTHS_IN[unit], 6)


class _Answer:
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
            return f"a tenure of {shown(tenure)}"
        return f"{shown(tenure)} {self.unit.removesuffix('s') if tenure == 1 else self.unit}"

    def _fields(self, lead: str, by: str = "") -> dict[str, Any]:
        left_out = self.result.left_out
        unknown = [f"{capitalised(counted(left_out))} with no usable tenure or outcome are left out."] * bool(left_out)
        unit = "The data does not give tenure's unit." if self.asked and self.unit is None else ""
        among = "" if self.who == "clients" else f" among {self.who}"
        region = self.view.catalog.meaning("region")
        other = f"Plot a survival curve by {region.title}" if region and not by else "When do clients leave?"
        return {
            "summary": sentences(lead, unit, *self.lives.people.notes),
            "understood": f"how long {self.who} stay{by}",
            "notes": [METHOD, *self.lives.notes, *unknown],
            "next_questions": [
                *([other] if region or by else []),
                *(["Show retention by opening-year cohort"] if self.lives.is_dated and "joined" not in by else []),
                "What do leavers have in common?" if "joined" in among else f"What do leavers have in common{among}?",
            ],
        }

    def whole(self) -> list[Finding]:
        bands = self.curve.hazard(self._edges())
        parts = [self._peak(bands), self._retention(), self._lifetime()]
        lead = sentences(parts[1], parts[2]) if self.asked else sentences(*parts)
        chart = Chart(kind="line", x="tenure", y=["survival"], intervals={"survival": ("low", "high")}, steps=True)
        rows = self._points(self.curve, MOST_POINTS)
        curve = table(
            self._curve_headings(), rows, title="Clients who are still here", chart=chart, **self._fields(lead)
        )
        return [curve, self._hazard(bands)]

    def _curve_headings(self) -> list[Heading]:
        tenure = Heading("tenure", f"tenure in {self.unit}" if self.unit else "tenure", "number")
        return [
            tenure,
            Heading("at_risk", "clients seen", "count"),
            Heading("survival", "still here", "percent"),
            *INTERVAL,
        ]

    def _points(self, curve: Curve, most: int) -> list[list[Any]]:
        """Every step, or where there are too many, evenly spaced ones and those that the answer speaks of."""
        tenures = curve.steps.index.to_numpy()
        if len(tenures) > most:
            step = math.ceil(tenures[-1] / most) if tenures[-1] > most else tenures[-1] / most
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
            span = f"from {self._tenure(curve.start)} to {self._tenure(curve.steps.index[-1])}"
            return f"The data follows {self.who} only {span}, so it cannot say how many are here after {self._tenure(self.at)}."
        return (
            f"{shown(found[0], 'percent')} of {self.who}{reached} are still here after {self._tenure(self.at)} "
            f"({from_to(*found[1:], 'percent')})."
        )

    def _lifetime(self) -> str:
        curve = self.curve
        if not self._is_whole(curve):
            return ""
        mean = f"{shown(round(curve.mean_lifetime(curve.end), 1))} of the first {shown(curve.end)} {self.unit or ''}".strip()
        if curve.median is None:
            return f"More than half outlast {self._tenure(curve.end)}, and on average a client stays {mean}."
        return f"Half have left by {self._tenure(curve.median)}, and on average a client stays {mean}."

    def _edges(self) -> list[float]:
        last = self.curve.steps.index[-1]
        if last <= 15 and self.unit != "months":
            return [*range(math.floor(last) + 2)]
        doubled = (self.marks[-1] * 2**times for times in range(1, 6))
        return [0.0, *(mark for mark in (*self.marks, *doubled) if 0 < mark < 0.9 * last), last + 1]

    def _band(self, band: pd.Series) -> str:
        return " to ".join(dict.fromkeys(shown(end) for end in (band["from"], max(band["from"], band["to"] - 1))))

    def _each(self) -> str:
        return f"a {self.unit.removesuffix('s')}" if self.unit else "for each unit of tenure"

    def _peak(self, bands: pd.DataFrame) -> str:
        top = engine.peak(bands)
        if top is None:
            return f"No tenure stands out as the time when {self.who} leave."
        others = (bands["leavers"].sum() - top["leavers"]) / (bands["exposure"].sum() - top["exposure"])
        when = f"{self._band(top)} {self.unit}" if self.unit else f"a tenure of {self._band(top)}"
        return (
            f"{capitalised(self.who)} are likeliest to leave at {when}: {shown(top['hazard'], 'percent')} "
            f"{self._each()}, against {shown(others, 'percent')} at other times."
        )

    def _hazard(self, bands: pd.DataFrame) -> Finding:
        headings = [
            self._curve_headings()[0]._replace(form="text"),
            Heading("leavers", "leavers", "count"),
            Heading("hazard", f"leaving {self._each()}", "percent"),
            *INTERVAL,
        ]
        rows = [[self._band(own), int(own["leavers"]), *own[["hazard", "low", "high"]]] for _, own in bands.iterrows()]
        chart = Chart(kind="bar", x="tenure", y=["hazard"], intervals={"hazard": ("low", "high")})
        return table(headings, rows, title="Leaving by tenure", chart=chart if rows else None)

    def _share(self, curve: Curve, tenure: float) -> float | None:
        found = curve.at(tenure) if self._is_whole(curve) and tenure <= curve.end else None
        return found and found[0]

    def by_group(self, split: Split) -> list[Finding]:
        groups = {
            key: self.result.groups[key] for key in sorted(self.result.groups, key=lambda k: natural_order(plain(k)))
        }
        marks, group = sorted({*self.marks, self.at}), group_heading(split)
        headings = [group, Heading("clients", "clients", "count"), Heading("leavers", "leavers", "count")]
        headings += [Heading(f"after_{mark:g}", f"here after {self._tenure(mark)}", "percent") for mark in marks]
        rows = [
            [group_cell(split, key), own.clients, own.leavers, *(self._share(own, mark) for mark in marks)]
            for key, own in groups.items()
        ]
        fields = self._fields(self._contrast(split, groups), f", by {split.heading}")
        fields["notes"].append("A share is unknown where a group was not followed from joining to that tenure.")
        drawn = [key for key in groups if self._is_whole(groups[key])] or list(groups)
        drawn = sorted(drawn, key=lambda key: -groups[key].clients)[:MOST_CURVES]
        points = [
            [group_cell(split, key), *point]
            for key in groups
            if key in drawn
            for point in self._points(groups[key], MOST_POINTS)
        ]
        chart = Chart(kind="line", x="tenure", y=["survival"], series=group.key, steps=True)
        return [
            table(headings, rows, title=f"Retention by {split.heading}", **fields),
            table([group, *self._curve_headings()], points, title="Clients who are still here", chart=chart),
        ]

    def _contrast(self, split: Split, groups: dict[Any, Curve]) -> str:
        sized = {key: self._share(own, self.at) for key, own in groups.items() if own.clients >= SMALL_GROUP}
        shares = sorted(
            ((share, group_name(self.view, split, key)) for key, share in sized.items() if share is not None)
        )
        chance = engine.log_rank(self.result)
        verdict = "Over all tenures, the groups differ " + (
            "beyond chance." if chance < FALSE_FIND_RATE else "by no more than chance would give."
        )
        if len(shares) < 2:
            return sentences(self._retention(), verdict if len(groups) > 1 else "")
        (low, worst), (high, best) = shares[0], shares[-1]
        return (
            f"After {self._tenure(self.at)}, retention{'' if self.who == 'clients' else f' of {self.who}'} is lowest for {worst} ({shown(low, 'percent')}) "
            f"and highest for {best} ({shown(high, 'percent')}). {verdict}"
        )

"""The tool for flag rates, errors and calibration by group."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field

from churn_engine.errors import UserError
from churn_engine.evaluation import fairness
from churn_engine.evaluation.drift import model_inputs
from churn_engine.evaluation.fairness import GAP, NO_GAP, PARTLY_TESTED, UNTESTED, GroupRates
from churn_engine.schema import Meaning
from churn_engine.wording import Format, capitalised, formatted, listed
from churn_engine.workspace.manifest import ProfiledColumn
from tools.evidence import Chart, Finding
from tools.query.filters import clients_words
from tools.query.groups import Split
from tools.query.tables import MOST_GROUPS, group_words, groups, span, split_by, table
from tools.scores.held_out import EVENTS, Event, held_out, scope
from tools.tool import tool
from tools.toolbox.fairness_report.proxies import age_proxies
from tools.view import View

DEFAULTS: tuple[Meaning, ...] = ("gender", "age", "region", "income")
LIMITS = [
    f"A gap is found where a group's rate of misses or false alarms differs from everyone else's, or its observed rate "
    f"from its predicted one, by {100 * fairness.SMALLEST_GAP:.0f} points or more and beyond chance. A group is "
    f"cleared only if it and the rest each have {fairness.FEWEST_CLIENTS} clients of either outcome; otherwise it "
    "could not be tested, which is not a pass. A client with several monthly rows counts once towards that.",
    "Flag rates do not decide the status: a calibrated model flags groups that truly differ in risk at different "
    "rates, and then cannot have equal error rates either. A gap is a reason for review, not a legal finding. "
    "Attributes are tested one at a time, and one that is no input can still reach the model through others.",
]


@dataclass(frozen=True)
class Attribute:
    split: Split
    is_input: bool
    rows: pd.DataFrame
    groups: list[tuple[Any, GroupRates]]

    @property
    def status(self) -> str:
        return fairness.overall_status(rates.status for _, rates in self.groups)


@tool("Is the model biased?")
def fairness_report(
    view: View,
    columns: Annotated[
        tuple[str, ...], Field(description="Default: gender, age, region and income, where present")
    ] = (),
    model: Literal["churn", "outflow"] = "churn",
) -> list[Finding]:
    """Flag rates, errors and calibration by group."""
    event = EVENTS[model]
    everyone, used = held_out(view, event), _columns_in_use(view, event)
    tested, lacking = _chosen(view, columns)
    attributes = [_attribute(view, event, column, used) for column in tested]
    overview = table(
        {
            "attribute": "text",
            "status": "text",
            "model input": "text",
            "lowest flag rate over highest": "metric",
            f"widest gap in missed {event.cases}": "percent",
            "widest gap in false alarms": "percent",
        },
        [[one.split.heading, one.status, one.is_input, *fairness.disparities(one.rows)] for one in attributes]
        + [[name, UNTESTED, None, None, None, None] for name in lacking],
        title=f"Fairness of the {event.name} model",
        summary=" ".join([f"On {scope(view, everyone, ())}:", *_sentences(event, attributes, lacking)]),
        understood=f"fairness of the {event.name} model's flags, among {clients_words((), view.catalog)}",
        notes=[*LIMITS, event.method(view)],
    )
    by_group = [_groups(event, attribute, detail=len(attributes) > 1) for attribute in attributes]
    about_age = not columns or any(column.meaning == "age" for column in tested)
    return [overview, *by_group, *(age_proxies(view) if about_age else [])]


def _chosen(view: View, columns: tuple[str, ...]) -> tuple[list[ProfiledColumn], dict[str, str]]:
    """The columns to test, and the usual attributes that cannot be, each with the reason."""
    catalog = view.catalog
    if columns:
        named = list(dict.fromkeys(catalog[name] for name in columns))
        if label := next((column for column in named if column.role == "label"), None):
            raise UserError(f"{label.name} is the outcome, not a group of clients. Name an attribute, such as age.")
        return named, {}
    found = {meaning: catalog.meaning(meaning) for meaning in DEFAULTS}
    found["age"] = found["age"] or catalog.meaning("age_group")
    usual = dict.fromkeys([*filter(None, found.values()), *catalog.with_role("sensitive")])
    lacking = {str(meaning): "the data has no such column" for meaning, column in found.items() if not column}
    lacking |= {column.title: "it has too many values" for column in usual if not makes_groups(column)}
    return [column for column in usual if column.title not in lacking], lacking


def makes_groups(column: ProfiledColumn) -> bool:
    """Whether the report can compare clients by this column."""
    return column.role not in ("label", "score") and column.kind != "text" and len(column.values) <= MOST_GROUPS


def _columns_in_use(view: View, event: Event) -> set[str | None]:
    names = ("churn", view.churn_source.stage) if event.stage == "churn" else ("cascade",)
    used = model_inputs({name: view.stage(name) for name in names if name in view.manifest.stages})[event.name]
    described = view.inputs([]).features.described
    return {described[name].column if name in described else name for name in used}


def _attribute(view: View, event: Event, column: ProfiledColumn, used: set[str | None]) -> Attribute:
    is_input = any(part.name in used for part in view.catalog.underlying([column.name]))
    split = split_by(column.name, view.catalog)
    assert split is not None
    rows = held_out(view, event, split=split)
    members = {label: pd.Series(rows.index.isin(part.index), rows.index) for label, part in groups(rows, split)}
    rates = [(label, fairness.group_rates(rows, inside, len(members))) for label, inside in members.items()]
    return Attribute(split, is_input, rows, rates)


def _sentences(event: Event, attributes: list[Attribute], lacking: dict[str, str]) -> list[str]:
    def having(status: str) -> str:
        return listed(one.split.heading for one in attributes if one.status == status)

    verdicts = {
        GAP: "a gap was found by {}",
        NO_GAP: "there is no clear gap by {}",
        PARTLY_TESTED: "by {}, the larger groups show no clear gap and the others could not be tested",
        UNTESTED: f"{{}} could not be tested, as the groups hold too few {event.cases}",
    }
    parts = [words.format(having(status)) for status, words in verdicts.items() if having(status)]
    for why in dict.fromkeys(lacking.values()):
        parts.append(f"{listed(name for name in lacking if lacking[name] == why)} could not be tested, as {why}")
    inputs = {side: listed(one.split.heading for one in attributes if one.is_input == side) for side in (True, False)}
    return [
        "; ".join(parts) + ".",
        *(_widest_gap(event, one) for one in attributes if one.status == GAP),
        *(_flag_rates(one) for one in attributes if len(attributes) == 1),
        *([f"Used by the model: {inputs[True]}."] if inputs[True] else []),
        *([f"Not used by the model: {inputs[False]}."] if inputs[False] else []),
    ]


def _flag_rates(attribute: Attribute) -> str:
    ordered = sorted(attribute.groups, key=lambda group: group[1].flagged.value or 0)
    low, high = (
        f"{formatted(rates.flagged.value, 'percent')} for {group_words(attribute.split, label)}"
        for label, rates in (ordered[0], ordered[-1])
    )
    return f"The share of clients flagged runs from {low} to {high}."


def _widest_gap(event: Event, attribute: Attribute) -> str:
    """The group that is furthest from the whole, on a rate where its gap is clear."""
    whole = fairness.group_rates(attribute.rows, pd.Series(True, attribute.rows.index), n_groups=1)
    templates = {
        "missed": f"the model misses {{}} of the {event.cases}, against {{}} overall",
        "false_alarms": f"the model flags {{}} of those who {event.did_not}, against {{}} overall",
        "calibration": f"{{}} {event.happened}, against {{}} predicted",
    }

    def pair(rates: GroupRates, gap: str) -> tuple[float, float]:
        if gap == "calibration":
            return rates.observed.value or 0, rates.predicted
        return getattr(rates, gap).value, getattr(whole, gap).value

    gaps = [(label, gap, *pair(rates, gap)) for label, rates in attribute.groups for gap in rates.gaps]
    label, gap, value, usual = max(gaps, key=lambda found: abs(found[2] - found[3]))
    words = templates[gap].format(formatted(value, "percent"), formatted(usual, "percent"))
    return f"Where {attribute.split.heading} is {'blank' if label is None else label}, {words}."


def _groups(event: Event, attribute: Attribute, *, detail: bool) -> Finding:
    split, missed = attribute.split, f"missed {event.cases}"
    columns: dict[str, Format] = {"status": "text", "rows": "count", event.cases: "count"}
    for name in ("flag rate", missed, "false alarms", "observed"):
        columns |= {name: "percent", f"{name}, 95% interval": "text"}

    def cells(one: GroupRates) -> list[Any]:
        rates = (one.flagged, one.missed, one.false_alarms, one.observed)
        figures = (cell for rate in rates for cell in (rate.value, span(rate.interval)))
        return [one.flagged.rows, one.missed.rows, *figures, one.predicted]

    return table(
        columns | {"predicted": "percent"},
        [[label, one.status, *cells(one)] for label, one in attribute.groups],
        split,
        title=capitalised(f"{event.name} flags, errors and calibration by {split.heading}"),
        chart=Chart(kind="bar", x=split.column_key, y=["flag rate", missed, "false alarms"]),
        detail=detail,
    )

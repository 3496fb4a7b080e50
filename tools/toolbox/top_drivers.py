"""What moves the churn scores of the book, or of a group."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from churn_engine.triad.terms import NEIGHBOURS
from churn_engine.wording import capitalised, listed, shown
from tools.arguments import Arguments, Limit, Where
from tools.churn_model import CRM_NOTE, Explained, chance_warning, group_sample, uses_crm, why_not_an_input
from tools.evidence import Chart, Finding, plain
from tools.filters import clients_words
from tools.reasons import (
    ASSOCIATION,
    FAINTEST_SHARE,
    SPOKEN_REASONS,
    Source,
    as_noun,
    column_source,
    source_of,
    value_words,
)
from tools.tool import tool
from tools.view import View

SAMPLE = 3_000
INTERACTION_SAMPLE = 300
SHOWN_DRIVERS = 10
SHOWN_PAIRS = 5
BANDS = 5
FEW_VALUES = 8
NOTABLE = 0.005  # an average effect worth a mention


@dataclass(frozen=True)
class Driver:
    """`bands` has the clients and the mean effect for each value or range of the source's strongest input."""

    source: Source
    rank: int
    importance: float
    mean_effect: float
    strongest: str
    bands: pd.DataFrame

    @property
    def pattern(self) -> str:
        if self.strongest == NEIGHBOURS:
            return "risk highest where clients with similar engagement often left"
        effects = self.bands["mean"]
        if len(effects) < 2 or effects.max() == effects.min():
            return "no difference by value in this group"
        subject = "" if self.strongest == self.source.title else f"{self.strongest}: "
        return f"{subject}risk highest at {effects.idxmax()}, lowest at {effects.idxmin()}"


class TopDrivers(Arguments):
    where: Where = ()
    columns: tuple[str, ...] = Field((), description="Inputs whose rank and effect the question asks about")
    least: bool = Field(False, description="Start from the inputs that matter least")
    limit: Limit = None


@tool("What drives churn risk the most?")
def top_drivers(view: View, arguments: TopDrivers) -> list[Finding]:
    """Which inputs matter most to the churn score for the book or a group, and the strongest interactions."""
    view.require("churn")
    client_ids, who = group_sample(view, arguments.where, SAMPLE)
    explained = Explained.of(view, client_ids)
    drivers = _drivers(view, explained)
    ordered = drivers[::-1] if arguments.least else drivers
    asked, unused = _asked(view, arguments, explained, drivers)
    pairs = _pairs(view, explained)
    if arguments.columns:
        sentences = [*(_standing(driver, len(drivers)) for driver in asked), *unused]
    else:
        sentences = [_leading(ordered, arguments, who), *_leaning(drivers, arguments), *_strongest_pair(pairs)]
    total = sum(driver.importance for driver in drivers) or 1
    table = Finding(
        title=f"What moves the churn scores of {who}",
        summary=" ".join([*[CRM_NOTE] * uses_crm(view), *sentences, chance_warning(view)]).strip(),
        understood=f"the inputs that matter {'least' if arguments.least else 'most'} to the churn scores of "
        + clients_words(arguments.where, view.catalog),
        columns=["rank", "input", "share of importance", "average effect", "pattern", "with the client"],
        formats=["count", "text", "percent", "points", "text", "text"],
        rows=[
            [own.rank, own.source.title, own.importance / total, own.mean_effect, own.pattern, own.source.kind]
            for own in ordered[: arguments.limit or SHOWN_DRIVERS]
        ],
        total_rows=len(drivers),
        chart=Chart(kind="bar", x="input", y=["share of importance"]),
        notes=["Importance is how far an input moves a predicted probability, up or down, on average.", ASSOCIATION],
    )
    return [table, *map(_by_value, asked), *([_pair_table(pairs)] if len(pairs) else [])]


def _drivers(view: View, explained: Explained) -> list[Driver]:
    """Most important first."""
    effects, features = explained.effects, explained.features
    by_source: dict[Source, list[str]] = {}
    for name in effects:
        by_source.setdefault(source_of(name, features.described, view.catalog), []).append(name)
    totals = {source: effects[names].sum(axis=1) for source, names in by_source.items()}
    drivers = []
    for rank, source in enumerate(sorted(totals, key=lambda source: -totals[source].abs().mean()), start=1):
        strongest, total = effects[by_source[source]].abs().mean().idxmax(), totals[source]
        if strongest == NEIGHBOURS:
            title, bands = NEIGHBOURS, pd.Series("all", total.index)
        else:
            title, bands = as_noun(features.described[strongest].title), _bands(explained, strongest)
        by_band = total.groupby(bands, observed=True).agg(["size", "mean"])
        drivers.append(Driver(source, rank, total.abs().mean(), total.mean(), title, by_band))
    return drivers


def _bands(explained: Explained, name: str) -> pd.Series:
    """Each client's value in words, or for a number with many values its range, as ordered categories."""
    values, feature = explained.features.values[name], explained.features.described[name]
    if isinstance(values.dtype, pd.CategoricalDtype) or values.nunique() <= FEW_VALUES:
        band = pd.Series(pd.factorize(values, sort=True)[0], values.index)
    else:
        band = np.ceil(values.rank(pct=True) * BANDS).fillna(-1)

    def words(own: pd.Series) -> str:
        ends = (plain(end) for end in own.sort_values().iloc[[0, -1]])
        spelled = (value_words(bool(end) if feature.flag and end is not None else end, feature) for end in ends)
        return " to ".join(dict.fromkeys(spelled))

    labels = {number: words(own) for number, own in values.groupby(band)}
    return band.map(labels).astype(pd.CategoricalDtype(list(dict.fromkeys(labels.values()))))


def _asked(
    view: View, arguments: TopDrivers, explained: Explained, drivers: list[Driver]
) -> tuple[list[Driver], list[str]]:
    """The drivers that the question names, and a sentence for each named column that is not one."""
    by_source = {driver.source: driver for driver in drivers}
    asked, unused = [], []
    for column in dict.fromkeys(view.catalog[name] for name in arguments.columns):
        if (source := column_source(column, explained.features.described)) in by_source:
            asked.append(by_source[source])
        else:
            reason = why_not_an_input(view, column, explained.features.described, explained.stage.model.inputs_used_)
            unused.append(reason or f"The churn model uses {column.title}, but its effect cannot be told on its own.")
    return asked, unused


def _standing(driver: Driver, count: int) -> str:
    return (
        f"{capitalised(driver.source.title)} ranks {driver.rank} of {count} inputs, and moves a score by "
        f"{shown(driver.importance, 'points').lstrip('+')} on average ({driver.pattern})."
    )


def _leading(ordered: list[Driver], arguments: TopDrivers, who: str) -> str:
    faintest = 0 if arguments.limit else FAINTEST_SHARE * sum(driver.importance for driver in ordered)
    named = [
        driver.source.title if arguments.least else f"{driver.source.title} ({driver.pattern})"
        for driver in ordered[: min(arguments.limit or SPOKEN_REASONS, SHOWN_PAIRS)]
        if arguments.least or (driver.importance > faintest)
    ]
    if not named:
        return f"For {who}, no one input stands out in the churn score."
    return f"For {who}, what matters {'least' if arguments.least else 'most'} to the churn score is {listed(named)}."


def _leaning(drivers: list[Driver], arguments: TopDrivers) -> list[str]:
    """What sets a group apart. Over the whole book, effects mostly cancel out."""
    if not arguments.where or arguments.least:
        return []
    sentences = []
    for verb, sign in (("raises", 1), ("lowers", -1)):
        driver = max(drivers, key=lambda driver: sign * driver.mean_effect)
        if sign * driver.mean_effect >= NOTABLE:
            size = shown(driver.mean_effect, "points")
            sentences.append(f"On average, {driver.source.title} {verb} this group's scores most ({size}).")
    return sentences


def _pairs(view: View, explained: Explained) -> pd.Series:
    """The strength of each pair of sources, strongest first. The paper's form has no term for pairs."""
    model: Any = explained.stage.model
    if explained.stage.facts.form == "paper":
        return pd.Series()
    step = -(-len(explained.folds) // INTERACTION_SAMPLE)
    joint = model.interactions(explained.features.values.iloc[::step], explained.folds[::step])
    titles = {name: source_of(name, explained.features.described, view.catalog).title for name in joint}
    pairs = joint.stack().rename(titles).groupby(level=[0, 1]).sum()
    distinct = pairs[[first < second for first, second in pairs.index]]
    return distinct[distinct > 0].sort_values(ascending=False, kind="stable")


def _strongest_pair(pairs: pd.Series) -> list[str]:
    return [f"The strongest interaction is between {first} and {second}." for first, second in pairs.index[:1]]


def _pair_table(pairs: pd.Series) -> Finding:
    return Finding(
        title="Strongest interactions",
        columns=["input", "together with", "share of all interaction"],
        formats=["text", "text", "percent"],
        rows=[[*names, strength / pairs.sum()] for names, strength in pairs[:SHOWN_PAIRS].items()],
        notes=[
            f"Two inputs interact when the effect of one depends on the other. From up to {INTERACTION_SAMPLE} clients."
        ],
    )


def _by_value(driver: Driver) -> Finding:
    by = "value" if driver.strongest == driver.source.title else driver.strongest
    return Finding(
        title=f"Effect of {driver.source.title}, by {by}",
        columns=["value", "clients", "average effect"],
        formats=["text", "count", "points"],
        rows=list(driver.bands.itertuples()),
        chart=Chart(kind="bar", x="value", y=["average effect"]),
    )

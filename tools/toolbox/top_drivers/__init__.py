"""What moves the churn scores of the book, or of a group."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from churn_engine.triad.terms import NEIGHBOURS
from churn_engine.wording import SMALL_GROUP, Format, bulleted, capitalised, formatted, listed, sentences
from tools.arguments import Arguments, Filter, Limit, Where
from tools.evidence import Chart, Finding, plain
from tools.query.filters import clients_words
from tools.query.tables import CLIENTS, Heading, table
from tools.scores.churn_model import (
    WITH_LEAVERS,
    Explained,
    IncludeLeavers,
    chance_warning,
    group_sample,
    why_not_an_input,
)
from tools.scores.reasons import (
    ASSOCIATION,
    FAINTEST_SHARE,
    SPOKEN_REASONS,
    Factor,
    as_noun,
    column_source,
    source_of,
    value_words,
)
from tools.tool import has_model, tool
from tools.toolbox.top_drivers.observed import BANDS, FEW_VALUES, observed_pattern
from tools.view import View

SAMPLE = 3_000
INTERACTION_SAMPLE = 300
SHOWN_DRIVERS = 10
SHOWN_PAIRS = 5
MOST_SPOKEN = 5
COLUMNS: dict[str, Format] = {"rank": "count", "input": "prose", "share of importance": "percent"}
COLUMNS |= {"average effect": "points", "pattern": "prose", "with the client": "text"}
IMPORTANCE = "Importance is how far an input moves a predicted probability, up or down, on average."
NOTABLE = 0.005  # an average effect worth a mention


@dataclass(frozen=True)
class Driver:
    """`bands` has the clients, mean effect and mean risk for each value or range of the source's strongest input."""

    source: Factor
    rank: int
    importance: float
    mean_effect: float
    feature: str  # the strongest input's name
    strongest: str  # and its title
    bands: pd.DataFrame

    def row(self, total: float) -> list[Any]:
        return [self.rank, self.source.title, self.importance / total, self.mean_effect, self.pattern, self.source.kind]

    @property
    def pattern(self) -> str:
        if self.strongest == NEIGHBOURS:
            return "risk highest where clients with similar engagement often left"
        risks = self.bands["risk"][self.bands["size"] >= SMALL_GROUP]
        if risks.nunique() < 2:
            return "no clear difference by value in this group"
        part = "" if self.strongest == self.source.title else f"mostly through {self.strongest}, where "
        return (
            f"{part}risk is highest at {risks.idxmax()} ({formatted(risks.max(), 'percent')}), "
            f"lowest at {risks.idxmin()} ({formatted(risks.min(), 'percent')})"
        )


class TopDrivers(Arguments):
    where: Where = ()
    columns: tuple[str, ...] = Field((), description="Inputs whose rank and effect the question asks about")
    least: bool = Field(False, description="Start from the inputs that matter least")
    limit: Limit = None
    include_leavers: IncludeLeavers = False


@tool("What drives churn risk the most?", upgrades=[WITH_LEAVERS], needs=has_model("churn"))
def top_drivers(view: View, arguments: TopDrivers) -> list[Finding]:
    """Which inputs matter most to the churn score for the book or a group, and the strongest interactions."""
    view.require("churn")
    # In a single table, leavers are half of the story. With months, their last row shows only the closing.
    with_leavers = arguments.include_leavers or not view.catalog.is_monthly
    most = min(SAMPLE, view.stage("churn").model.explainable_rows())
    sample = group_sample(view, arguments.where, most, include_leavers=with_leavers)
    explained, who = Explained.of(view, sample.client_ids), sample.who
    drivers = _drivers(view, explained)
    ordered = drivers[::-1] if arguments.least else drivers
    asked, unused = _asked(view, arguments, explained, drivers)
    pairs = _pairs(view, explained)
    spoken = asked if arguments.columns else _spoken(ordered, arguments)
    patterns = {driver.source.title: _pattern(view, arguments.where, explained, driver) for driver in spoken}
    if arguments.columns:
        lines = [*(_standing(driver, len(drivers), patterns[driver.source.title]) for driver in asked), *unused]
        parts = ["\n".join(lines)]
    else:
        parts = [_leading(patterns, who, least=arguments.least), _leaning(drivers, arguments)]
    total = sum(driver.importance for driver in drivers) or 1
    main = table(
        COLUMNS,
        [driver.row(total) for driver in ordered[: arguments.limit or SHOWN_DRIVERS]],
        title=f"What moves the churn scores of {who}",
        summary=sentences(view.churn_source.caveat, *parts, chance_warning(view)),
        understood=f"the inputs that matter {'least' if arguments.least else 'most'} to the churn scores of "
        + clients_words(arguments.where, view.catalog),
        total_rows=len(drivers),
        chart=Chart(kind="bar", x="input", y=["share of importance"]),
        notes=[IMPORTANCE, *sample.notes, ASSOCIATION],
        next_questions=_next_questions(view, explained, drivers),
    )
    return [main, *map(_by_value, asked), *([_pair_table(pairs, _pair_sample(explained))] if len(pairs) else [])]


def _drivers(view: View, explained: Explained) -> list[Driver]:
    """Most important first."""
    effects, features = explained.effects, explained.features
    by_source: dict[Factor, list[str]] = {}
    for name, source in explained.sources(view.catalog).items():
        by_source.setdefault(source, []).append(name)
    totals = {source: effects[names].sum(axis=1) for source, names in by_source.items()}
    drivers, probability = [], pd.Series(explained.probability, effects.index)
    for rank, source in enumerate(sorted(totals, key=lambda source: -totals[source].abs().mean()), start=1):
        strongest, total = effects[by_source[source]].abs().mean().idxmax(), totals[source]
        if strongest == NEIGHBOURS:
            title, bands = NEIGHBOURS, pd.Series("all", total.index)
        else:
            title, bands = as_noun(features.described[strongest].title), _bands(explained, strongest)
        by_band = total.groupby(bands, observed=True).agg(["size", "mean"])
        by_band["risk"] = probability.groupby(bands, observed=True).mean()
        drivers.append(Driver(source, rank, total.abs().mean(), total.mean(), strongest, title, by_band))
    return drivers


def _bands(explained: Explained, name: str) -> pd.Series:
    """Each client's value in words, or for a number with many values its range, as ordered categories."""
    values, feature = explained.features.values[name], explained.features.described[name]
    if isinstance(values.dtype, pd.CategoricalDtype) or values.nunique() <= FEW_VALUES:
        band = pd.Series(pd.factorize(values, sort=True)[0], values.index)
    else:
        band = np.ceil(values.rank(pct=True) * BANDS).fillna(-1)

    def words(members: pd.Series) -> str:
        ends = (plain(end) for end in members.sort_values().iloc[[0, -1]])
        spelled = (value_words(bool(end) if feature.flag and end is not None else end, feature) for end in ends)
        return " to ".join(dict.fromkeys(spelled))

    labels = {number: words(members) for number, members in values.groupby(band)}
    return band.map(labels).astype(pd.CategoricalDtype(list(dict.fromkeys(labels.values()))))


def _asked(
    view: View, arguments: TopDrivers, explained: Explained, drivers: list[Driver]
) -> tuple[list[Driver], list[str]]:
    """The drivers that the question names, and a sentence for each named column that is not one."""
    by_source = {driver.source: driver for driver in drivers}
    asked, unused = [], []
    for column in view.catalog.underlying(arguments.columns):
        if (source := column_source(column, explained.features.described)) in by_source:
            asked.append(by_source[source])
        else:
            reason = why_not_an_input(view, column, explained.features.described, explained.stage.inputs_used)
            unused.append(reason or f"The churn model uses {column.title}, but its effect cannot be told on its own.")
    return asked, unused


def _spoken(ordered: list[Driver], arguments: TopDrivers) -> list[Driver]:
    faintest = 0 if arguments.limit else FAINTEST_SHARE * sum(driver.importance for driver in ordered)
    # An input that the whole group shares tells none of its clients apart.
    varying = [driver for driver in ordered if len(driver.bands) > 1 or driver.feature == NEIGHBOURS]
    candidates = ordered if arguments.least or arguments.limit else varying
    first = candidates[: min(arguments.limit or SPOKEN_REASONS, MOST_SPOKEN)]
    return [driver for driver in first if arguments.least or driver.importance > faintest]


def _pattern(view: View, where: Filter, explained: Explained, driver: Driver) -> str:
    """Who left, where one table says so. Otherwise, the predicted risk."""
    feature = explained.features.described.get(driver.feature)
    if feature is None or feature.column != driver.feature or view.catalog.is_monthly:
        return driver.pattern
    column, values = view.catalog[driver.feature], explained.features.values[driver.feature]
    return (column.kind != "date" and observed_pattern(view, where, column, values)) or driver.pattern


def _standing(driver: Driver, count: int, pattern: str) -> str:
    return (
        f"{capitalised(driver.source.title)} ranks {driver.rank} of {count} inputs, and moves a score by "
        f"{formatted(driver.importance, 'points').lstrip('+')} on average. {capitalised(pattern)}."
    )


def _leading(patterns: dict[str, str], who: str, *, least: bool) -> str:
    if not patterns:
        return f"No one input stands out in the churn scores of {who}."
    opening = f"{capitalised(listed(patterns))} {'matter' if len(patterns) > 1 else 'matters'}"
    if least:
        return f"{opening} least to the churn scores of {who}."
    return bulleted(f"{opening} most to the churn scores of {who}.", map(": ".join, patterns.items()))


def _leaning(drivers: list[Driver], arguments: TopDrivers) -> str:
    """What sets a group apart. Over the whole book, effects mostly cancel out."""
    driver = max(drivers, key=lambda driver: abs(driver.mean_effect))
    if not arguments.where or arguments.least or abs(driver.mean_effect) < NOTABLE:
        return ""
    verb, size = "raises" if driver.mean_effect > 0 else "lowers", formatted(driver.mean_effect, "points")
    return f"On average, {driver.source.title} {verb} this group's scores most ({size})."


def _next_questions(view: View, explained: Explained, drivers: list[Driver]) -> list[str]:
    features = (explained.features.described.get(driver.feature) for driver in drivers)
    titles = [view.catalog[feature.column].title for feature in features if feature and feature.column]
    by_column = [f"What is the churn rate by {title}?" for title in titles[:1]]
    return [*by_column, "Where are the pockets of high churn?", "Who should I call first?"]


def _pair_sample(explained: Explained) -> int:
    return min(INTERACTION_SAMPLE, explained.stage.model.explainable_rows(in_pairs=True))


def _pairs(view: View, explained: Explained) -> pd.Series:
    """The strength of each pair of sources, strongest first. The paper's form has no term for pairs."""
    model: Any = explained.stage.model
    if explained.stage.facts.form == "paper":
        return pd.Series()
    step = math.ceil(len(explained.folds) / _pair_sample(explained))
    joint = model.interactions(explained.features.values.iloc[::step], explained.folds[::step])
    titles = {name: source_of(name, explained.features.described, view.catalog).title for name in joint}
    pairs = joint.stack().rename(titles).groupby(level=[0, 1]).sum()
    distinct = pairs[[first < second for first, second in pairs.index]]
    return distinct[distinct > 0].sort_values(ascending=False, kind="stable")


def _pair_table(pairs: pd.Series, clients: int) -> Finding:
    return table(
        {"input": "prose", "together with": "prose", "share of all interaction": "percent"},
        [[*names, strength / pairs.sum()] for names, strength in pairs[:SHOWN_PAIRS].items()],
        title="Strongest interactions",
        notes=[f"Two inputs interact when the effect of one depends on the other. From up to {clients} clients."],
    )


def _by_value(driver: Driver) -> Finding:
    by = "value" if driver.strongest == driver.source.title else driver.strongest
    headings = [
        Heading("value", driver.strongest, "prose"),
        CLIENTS,
        Heading("average effect", "average effect", "points"),
    ]
    rows, chart = driver.bands[["size", "mean"]].itertuples(), Chart(kind="bar", x="value", y=["average effect"])
    return table(headings, rows, title=f"Effect of {driver.source.title}, by {by}", chart=chart)

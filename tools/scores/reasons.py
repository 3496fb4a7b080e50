"""Contributions to a score as reasons: in the client's own values, one for each source."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from churn_engine.data.mapping.describe import is_settled
from churn_engine.features.table import Feature, Features
from churn_engine.schema import Column
from churn_engine.triad.terms import NEIGHBOURS
from churn_engine.wording import Format, bulleted, counted, formatted, in_words, sentences
from tools.access.catalog import Catalog
from tools.evidence import Chart, Finding, plain
from tools.query.tables import table

DISCUSSABLE, FIXED, PRIVATE = "can be discussed", "cannot be changed", "not to be quoted"
ASSOCIATION = "Reasons are associations that the model found in past data. They do not show why a client acts."
SIMILAR_CLIENTS = "how often clients with similar engagement left"
SPOKEN_REASONS = 3
SHOWN_REASONS = 8
FAINTEST_SHARE = 0.03  # of all of a client's effects: anything less is not worth saying

_WORDS = tomllib.loads(files("prompts").joinpath("reasons.toml").read_text(encoding="utf-8"))
_CHANGE = re.compile(r"(?:relative )?change in (?P<what>.+?)(?P<when>(?: over |, )\d.*)")


@dataclass(frozen=True)
class Factor:
    """What one or more inputs are about, and whether it can be raised with a client."""

    title: str
    kind: str


@dataclass(frozen=True)
class Reason:
    """`effect` is the whole source's, in probability. `words` quote the `leading` input, which gave most of it."""

    source: Factor
    words: str
    effect: float
    leading: str
    value: Any  # of that input, as the models read it


def source_of(name: str, described: Mapping[str, Feature], catalog: Catalog) -> Factor:
    if name == NEIGHBOURS:
        return Factor("engagement as a whole", DISCUSSABLE)
    feature = described[name]
    if feature.column is not None:
        return column_source(catalog[feature.column], described)
    for source in _WORDS["sources"]:
        if re.search(source["pattern"], name):
            column = catalog.meaning(source["meaning"]) if "meaning" in source else None
            factor = Factor(source["title"], source.get("kind", DISCUSSABLE))
            return column_source(column, described) if column else factor
    title = re.sub(_WORDS["statistic"], "", name).replace("_", " ")
    return Factor(title, PRIVATE if re.search(_WORDS["private"], title) else DISCUSSABLE)


def column_source(column: Column, described: Mapping[str, Feature]) -> Factor:
    """Engagement, and conduct that moves from month to month, can be discussed even where nobody can simply set it."""
    moves = any(feature.history and feature.column == column.name for feature in described.values())
    is_conduct = column.meaning is None and (moves or column.domain == "media") and not is_settled(column.name)
    is_private = column.role == "score" or re.search(_WORDS["private"], column.title)
    kind = PRIVATE if is_private else DISCUSSABLE if column.actionable or is_conduct else FIXED
    return Factor(as_noun(column.title), kind)


def as_noun(title: str) -> str:
    """A title that can stand in a sentence: "has credit card" becomes "having a credit card"."""
    if not (match := re.fullmatch("(is|has) (.+)", title)):
        return title
    article = ("an " if match[2][0] in "aeio" else "a ") if re.fullmatch(_WORDS["countable"], match[2]) else ""
    return f"{'being' if match[1] == 'is' else 'having'} {article}{match[2]}"


def in_probability(contributions: pd.DataFrame, start: Any, end: Any) -> pd.DataFrame:
    """Each row's contributions, scaled alike so that they add up to the move from one probability to the other."""
    total = contributions.sum(axis=1).to_numpy()
    # Where the contributions cancel out, the scale is the slope of the logistic curve.
    scale = np.divide(end - start, total, out=np.full(len(total), end * (1 - end)), where=np.abs(total) > 1e-9)
    return contributions.mul(scale, axis=0)


def client_reasons(effects: pd.Series, features: Features, client: Mapping[str, Any], catalog: Catalog) -> list[Reason]:
    """Strongest first. `effects` are one row of `in_probability`, and `features` are that client's alone."""
    by_source: dict[Factor, dict[str, float]] = {}
    for name, effect in effects[effects != 0].items():
        by_source.setdefault(source_of(name, features.described, catalog), {})[name] = effect
    reasons = []
    for source, inputs in by_source.items():
        total = sum(inputs.values())
        leading = (pd.Series(inputs) * np.sign(total)).idxmax()
        value = plain(features.values[leading].iloc[0]) if leading in features.values else None
        reasons.append(Reason(source, input_words(leading, features, client), total, leading, value))
    return sorted(reasons, key=lambda reason: -abs(reason.effect))


def input_value(name: str, features: Features, client: Mapping[str, Any]) -> Any:
    """One client's value. The clients table's is preferred, since the models' copy is rounded to single precision."""
    feature, value = features.described[name], plain(features.values[name].iloc[0])
    if value is not None and feature.flag:
        return bool(value)
    return client[name] if feature.column == name and isinstance(client.get(name), int | float) else value


def value_words(value: Any, feature: Feature) -> str:
    if value is None:
        return "none" if feature.history else "blank"
    form: Format = "percent" if feature.history and feature.unit == "rate" else "number"
    if isinstance(value, str):
        return in_words(value)
    return formatted(value, "money" if feature.unit == "money" else form)


def input_words(name: str, features: Features, client: Mapping[str, Any]) -> str:
    """As in "age (52)", "not having a credit card" or "balance in savings down 1,200 over 3 months"."""
    if name == NEIGHBOURS:
        return SIMILAR_CLIENTS
    return stated(features.described[name], input_value(name, features, client))


def stated(feature: Feature, value: Any) -> str:
    if isinstance(value, bool) and as_noun(feature.title) != feature.title:
        return f"{'' if value else 'not '}{as_noun(feature.title)}"
    if feature.history and (event := feature.title.removeprefix("days since the last ")) != feature.title:
        return f"no {event} so far" if value is None else f"the last {event} {counted(round(value), 'day')} ago"
    if feature.history and value is not None and (change := _CHANGE.fullmatch(feature.title)):
        move = f"{'up' if value > 0 else 'down'} {value_words(abs(value), feature)}" if value else "unchanged"
        return f"{change['what']} {move}{change['when']}"
    if value is not None and feature.unit in ("days", "months", "years") and feature.title.endswith(f" {feature.unit}"):
        unit = feature.unit.removesuffix("s") if value == 1 else feature.unit
        return f"{re.sub(f'( in)? {feature.unit}$', '', feature.title)} ({value_words(value, feature)} {unit})"
    return f"{feature.title} ({value_words(value, feature)})"


def notable(reasons: Sequence[Reason], sign: int = 1) -> list[Reason]:
    """Those worth saying that raise the score or, with a `sign` of -1, lower it."""
    faintest = FAINTEST_SHARE * sum(abs(reason.effect) for reason in reasons)
    return [reason for reason in reasons if sign * reason.effect > faintest]


def reason_sentences(reasons: Sequence[Reason], score: str = "it") -> str:
    """A short line for each of the strongest reasons on the side that leads, and a sentence for the other side."""
    sign = -1 if reasons and reasons[0].effect < 0 else 1
    leading, opposing = notable(reasons, sign), notable(reasons, -sign)
    if not leading:
        return f"No one input moves {score} much."
    verb, other_verb = ("raises", "lowers")[::sign]
    lines = bulleted(f"What {verb} {score} most:", map(_reason_line, leading[:SPOKEN_REASONS]))
    return sentences(lines, *(f"What {other_verb} it most: {_reason_line(reason)}." for reason in opposing[:1]))


def _reason_line(reason: Reason) -> str:
    warning = f" ({PRIVATE})" if reason.source.kind == PRIVATE else ""
    return f"{reason.words}, {formatted(reason.effect, 'points')}{warning}"


def reasons_finding(title: str, reasons: Sequence[Reason], limit: int | None = None, **more: Any) -> Finding:
    """`more` are further fields of the Finding."""
    return table(
        {"reason": "prose", "effect on the probability": "points", "with the client": "prose"},
        [[reason.words, reason.effect, reason.source.kind] for reason in reasons[: limit or SHOWN_REASONS]],
        title=title,
        total_rows=len(reasons),
        chart=Chart(kind="bar", x="reason", y=["effect on the probability"]) if reasons else None,
        **{"notes": [ASSOCIATION], **more},
    )

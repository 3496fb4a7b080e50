"""The reasons behind either model's score, for several clients at once."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from churn_engine.evaluation.metrics import logit, sigmoid
from churn_engine.features.table import Features
from tools.scores.churn_model import Explained
from tools.scores.reasons import Reason, client_reasons, in_probability
from tools.view import View

Row = dict[str, Any]
UNNAMED = "one institution"


def churn_reasons(view: View, clients: Mapping[str, Row]) -> dict[str, list[Reason]]:
    explained = Explained.of(view, [*clients])
    return dict(_by_client(view, explained.effects, explained.features, clients))


def outflow_reasons(view: View, clients: Mapping[str, Row]) -> dict[str, list[Reason]]:
    """Naming a competitor for a client who is not expected to move would only plant a suspicion."""
    features, threshold = view.inputs(clients).features, view.reports.cascade.threshold
    probability = pd.Series([clients[name]["outflow_probability"] for name in features.keys["client_id"]]).to_numpy()
    contributions = view.stage("cascade").cascade.risk.contributions(features.values)
    start = sigmoid(logit(probability) - contributions.to_numpy().sum(axis=1))
    return {
        name: reasons if clients[name]["outflow_probability"] > threshold else _unnamed(reasons, features)
        for name, reasons in _by_client(view, in_probability(contributions, start, probability), features, clients)
    }


def _by_client(
    view: View, effects: pd.DataFrame, features: Features, clients: Mapping[str, Row]
) -> Iterator[tuple[str, list[Reason]]]:
    for at, (label, name) in enumerate(features.keys["client_id"].items()):
        yield name, client_reasons(effects.iloc[at], features.rows([label]), clients[name], view.catalog)


def _unnamed(reasons: list[Reason], features: Features) -> list[Reason]:
    names = sorted(features.values["last_destination"].cat.categories, key=len, reverse=True)
    competitor = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
    return [replace(reason, words=competitor.sub(UNNAMED, reason.words)) for reason in reasons]

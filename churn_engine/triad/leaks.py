"""Ways in which a label that has no date is given away, though no column of the clients table does it."""

import pandas as pd

from churn_engine.evaluation.rates import Rate
from churn_engine.stage import Inputs

SURVEY_GAP_ERRORS = 3

SURVEY_CAUTION = (
    "Literacy is not an input of the churn model: leavers and stayers were not surveyed alike, so a survey result "
    "would give away who left. It still counts towards the risk tier."
)


def find(inputs: Inputs, outcome: pd.Series) -> tuple[set[str], list[str]]:
    """The signals that the churn model must not read, and what the user should be told."""
    barred, cautions = {"voice_emotion"}, []  # those who left long ago have made no recent call
    if _survey_betrays(inputs, outcome):
        barred.add("literacy_score")
        cautions.append(SURVEY_CAUTION)
    return barred, cautions


def _survey_betrays(inputs: Inputs, outcome: pd.Series) -> bool:
    """As where only those who stayed could be asked. A model can tell an answer from an estimate by its value."""
    if inputs.bank.literacy is None or "literacy_score" not in inputs.scores:
        return False
    client_ids = inputs.features.keys["client_id"]
    surveyed = client_ids.isin(inputs.bank.literacy.dropna(subset="score")["client_id"])
    left, stayed = (Rate.of(surveyed[outcome == side], client_ids[outcome == side]) for side in (1, 0))
    return abs(left.errors_above(stayed)) > SURVEY_GAP_ERRORS

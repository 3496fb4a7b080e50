"""Which rows each fit sees: a test on later months, folds of clients for past scores, and all for today's."""

import logging
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from churn_engine.boosting import side_by_side
from churn_engine.cascade.amount import AmountModel, choose_amount_parameters
from churn_engine.cascade.choice import ChoiceModel, Target
from churn_engine.cascade.examples import Examples
from churn_engine.cascade.model import Cascade
from churn_engine.cascade.risk import RiskModel, search_risk_parameters
from churn_engine.cascade.trees import Parameters, Trees
from churn_engine.errors import Unsupported
from churn_engine.evaluation.splits import TimeSplit, hash_folds

log = logging.getLogger(__name__)

FOLDS = 2
TARGETS: tuple[Target, ...] = ("destination", "product")
STOPPING_SHARE = 0.2
# The fewest clients with an outflow in the training months, and in each of validation and test.
FEWEST_FOR_RISK = (15, 3)
FEWEST_FOR_LATER_STAGES = (30, 5)


@dataclass(frozen=True)
class Parts:
    train: Examples
    validation: Examples
    test: Examples

    @classmethod
    def of(cls, examples: Examples, split: TimeSplit) -> Self:
        return cls(examples.where(split.train), examples.where(split.validation), examples.where(split.test))

    def knowing(self, label: str) -> Self:
        """The outflows that have this label."""
        return type(self)(*(part.knowing(label) for part in (self.train, self.validation, self.test)))

    def require(self, fewest: tuple[int, int], what: str, outcome: int = 1) -> None:
        train, validation, test = (
            part.where(part.label("outcome") == outcome).label("client_id").nunique()
            for part in (self.train, self.validation, self.test)
        )
        if train < fewest[0] or min(validation, test) < fewest[1]:
            raise Unsupported(
                f"{what} in the training months (there are {train}) and {fewest[1]} each in validation and test "
                f"({validation} and {test}). Add clients or months."
            )


@dataclass(frozen=True)
class EarlyFit:
    """The cascade as trained on the early months, and the choices made on validation that every later fit keeps."""

    cascade: Cascade
    risk_parameters: Parameters
    amount_parameters: Parameters | None
    not_built: dict[str, str] = field(default_factory=dict)


def run_trial(parts: Parts, search_trials: int) -> EarlyFit:
    for outcome, words in ((1, "with"), (0, "without")):
        what = f"The outflow classifier (stage 1) needs {FEWEST_FOR_RISK[0]} clients {words} an outflow"
        parts.require(FEWEST_FOR_RISK, what, outcome)
    log.info("Fitting the outflow cascade on the early months")
    risk_parameters = search_risk_parameters(parts.train, parts.validation, search_trials)
    not_built = {label: reason for label in ("amount", "product", "destination") if (reason := _obstacle(parts, label))}

    def amount() -> tuple[Parameters | None, AmountModel | None]:
        known = parts.knowing("amount")
        parameters = None if "amount" in not_built else choose_amount_parameters(known.train, known.validation)
        return parameters, _amount(parts.train, parameters)

    def choice(target: Target) -> ChoiceModel | None:
        known = parts.knowing(target)
        return None if target in not_built else ChoiceModel.fit(known.train, known.validation, target)

    with side_by_side() as pool:
        risk = pool.submit(RiskModel.fit, parts.train, parts.validation, risk_parameters)
        choices = pool.map(choice, TARGETS)
        amount_parameters, amount_model = pool.submit(amount).result()
        destination, product = choices
        cascade = Cascade(risk=risk.result(), amount=amount_model, product=product, destination=destination)
    return EarlyFit(cascade, risk_parameters, amount_parameters, not_built)


def refit(examples: Examples, trial: EarlyFit, past: pd.Series) -> tuple[Cascade, pd.DataFrame]:
    """Today's cascade from all labelled rows, and the `past` rows' scores from models that never saw their clients."""
    mature = examples.where(examples.label("outcome").notna())
    folds = hash_folds(examples.label("client_id"), FOLDS, examples.seed)

    def without(fold: int) -> tuple[Trees, pd.DataFrame]:
        others = mature.where(folds[mature.rows] != fold)
        risk = RiskModel.fit(*others.divided(STOPPING_SHARE, "stopping"), trial.risk_parameters)
        cascade = Cascade(risk=risk, amount=_amount(others, trial.amount_parameters))
        return risk.trees, cascade.predict(examples.features, np.flatnonzero(past & (folds == fold)))

    def choice(target: Target) -> ChoiceModel | None:
        if target in trial.not_built:
            return None
        return ChoiceModel.fit(*mature.knowing(target).divided(STOPPING_SHARE, "stopping"), target)

    log.info("Scoring past outflow risk, and refitting the cascade on all complete months")
    with side_by_side() as pool:
        fitted, choices = pool.map(without, range(FOLDS)), pool.map(choice, TARGETS)
        trees, scores = zip(*fitted, strict=True)
        unseen = [(fitted, mature.where(folds[mature.rows] == fold)) for fold, fitted in enumerate(trees)]
        risk = pool.submit(RiskModel.refit, mature, trial.risk_parameters, unseen)
        amount = pool.submit(_amount, mature, trial.amount_parameters)
        destination, product = choices
        today = Cascade(risk=risk.result(), amount=amount.result(), product=product, destination=destination)
    return today, pd.concat(scores)


def _amount(examples: Examples, parameters: Parameters | None) -> AmountModel | None:
    return None if parameters is None else AmountModel.fit(examples.knowing("amount"), parameters)


def _obstacle(parts: Parts, label: str) -> str | None:
    """Why a later stage cannot be built, if it cannot."""
    known, model = parts.knowing(label), f"The {label} model"
    distinct = known.train.label(label).unique()
    if len(distinct) == 0:
        return f"{model} needs a {label} column in the transactions."
    if len(distinct) == 1 and label != "amount":
        remedy = " Group the products under [cascade.products]." if distinct[0] == "other" else ""
        return f"{model} has nothing to choose: every outflow in the training months has {distinct[0]}.{remedy}"
    try:
        known.require(FEWEST_FOR_LATER_STAGES, f"{model} needs {FEWEST_FOR_LATER_STAGES[0]} clients with an outflow")
    except Unsupported as reason:
        return str(reason)
    return None

"""The four stages together, and the scores that they give."""

import json
from collections.abc import Mapping

import numpy as np
import pandas as pd

from churn_engine.cascade.amount import AmountModel
from churn_engine.cascade.choice import ChoiceModel
from churn_engine.cascade.examples import has_recent_outflow
from churn_engine.cascade.risk import RiskModel
from churn_engine.cascade.scores import DESTINATIONS, SHARES, SOURCES
from churn_engine.evaluation.metrics import Floats
from churn_engine.evaluation.splits import batches
from churn_engine.schema import Strict

SHARE_UNITS = 10**6


class Cascade(Strict):
    """A stage that the data cannot support is None, and its columns are left out."""

    risk: RiskModel
    amount: AmountModel | None = None
    product: ChoiceModel | None = None
    destination: ChoiceModel | None = None

    def without_choices(self) -> "Cascade":
        return Cascade(risk=self.risk, amount=self.amount)

    def predict(self, features: pd.DataFrame, rows: np.ndarray, spellings: Mapping[str, str] = {}) -> pd.DataFrame:
        """The scores of the rows at these positions. `spellings` are those to show for destinations."""
        later = (self.amount and self.amount.log_amount, self.product, self.destination)
        columns = [name for model in (self.risk.trees, *later) if model for name in model.columns]
        values = features.filter(columns)
        return pd.concat(self._predict(values.take(batch), spellings) for batch in batches(rows) or [rows])

    def _predict(self, values: pd.DataFrame, spellings: Mapping[str, str]) -> pd.DataFrame:
        scores = pd.DataFrame(
            {"outflow_probability": self.risk.probability(values), "_outflow_recent": has_recent_outflow(values)},
            index=values.index,
        )
        if self.amount:
            # What a call list is compared with.
            scores["_outflow_balance"] = values.get(self.amount.log_amount.line.balance, float("nan"))
            scores = scores.join(self.amount.predict(values))
            scores["expected_outflow"] = scores["outflow_probability"] * scores["predicted_amount"]
        for model, columns in ((self.product, SOURCES), (self.destination, DESTINATIONS)):
            if model:
                names, probabilities = model.ranked(values)
                if model is self.destination:
                    names = np.frompyfunc(lambda name: spellings.get(name, name), 1, 1)(names)
                for place, (name, probability) in enumerate(columns):
                    scores[name] = pd.Series(names[:, place], values.index, dtype="str")
                    scores[probability] = probabilities[:, place]
                scores[SHARES[columns[0][0]]] = pd.Series(_shares(names, probabilities), values.index, dtype="str")
        return scores


def _shares(names: np.ndarray, probabilities: Floats) -> list[str]:
    """Rounding the running total keeps each client's shares adding up to 1."""
    running = np.nancumsum(probabilities, axis=1)
    shares = np.diff(np.round(SHARE_UNITS * running / running[:, -1:]), prepend=0) / SHARE_UNITS
    return [
        json.dumps({name: share for name, share in zip(*row, strict=True) if share}, separators=(",", ":"))
        for row in zip(names.tolist(), shares.tolist(), strict=True)
    ]

"""The four stages together, and the scores that they give."""

import numpy as np
import pandas as pd

from churn_engine.cascade.amount import AmountModel
from churn_engine.cascade.choice import ChoiceModel
from churn_engine.cascade.examples import has_recent_outflow
from churn_engine.cascade.risk import RiskModel
from churn_engine.cascade.scores import DESTINATIONS, SOURCES
from churn_engine.evaluation.splits import batches
from churn_engine.schema import Strict


class Cascade(Strict):
    """A stage that the data cannot support is None, and its columns are left out."""

    risk: RiskModel
    amount: AmountModel | None = None
    product: ChoiceModel | None = None
    destination: ChoiceModel | None = None

    def without_choices(self) -> "Cascade":
        return Cascade(risk=self.risk, amount=self.amount)

    def predict(self, features: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
        """The scores of the rows at these positions."""
        later = (self.amount and self.amount.log_amount, self.product, self.destination)
        columns = [name for model in (self.risk.trees, *later) if model for name in model.columns]
        values = features.filter(columns)
        return pd.concat(self._predict(values.take(batch)) for batch in batches(rows) or [rows])

    def _predict(self, values: pd.DataFrame) -> pd.DataFrame:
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
                names, probabilities = model.ranked(values, len(columns))
                for place, (name, probability) in enumerate(columns):
                    scores[name] = pd.Series(names[:, place], values.index, dtype="str")
                    scores[probability] = probabilities[:, place]
        return scores

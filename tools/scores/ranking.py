"""What a call list is ranked by: a probability, times the money at stake where the data shows any."""

from dataclasses import dataclass
from typing import Self

from churn_engine.errors import Unsupported
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.database import quoted
from tools.view import View


@dataclass(frozen=True)
class Ranking:
    """The properties are SQL over `clients` or `history`, or words for the answer."""

    probability: ProfiledColumn
    size: ProfiledColumn | None
    balance: str | None

    @classmethod
    def of(cls, view: View) -> Self:
        catalog, balance = view.catalog, view.catalog.meaning("balance")
        scores = {column.name: column for column in catalog.with_role("score")}
        held = f"{quoted(balance.name)}::DOUBLE" if balance else None
        if "expected_outflow" in scores:
            return cls(scores["outflow_probability"], scores["predicted_amount"], held or "_outflow_balance")
        probability = scores.get("churn_probability") or scores.get("outflow_probability")
        if probability is None:
            raise Unsupported("A call list needs a churn or outflow model. Add a column of who left, or transactions.")
        return cls(probability, balance, held)

    @property
    def by_outflow(self) -> bool:
        return self.probability.name == "outflow_probability"

    @property
    def by_expected_outflow(self) -> bool:
        return self.size is not None and self.size.role == "score"

    @property
    def exposure_name(self) -> str:
        return "expected_outflow" if self.by_expected_outflow else "balance_at_risk"

    @property
    def words(self) -> str:
        if self.size is None:
            return self.probability.title
        return f"{self.exposure_name.replace('_', ' ')} ({self.probability.title} × {self.size.title})"

    @property
    def exposure(self) -> str:
        if self.size is None:
            return "NULL::DOUBLE"
        return "expected_outflow" if self.by_expected_outflow else f"{self.probability.name} * {self._funds}"

    @property
    def order(self) -> str:
        """An unknown balance comes last, and the probability orders those."""
        probability = self.probability.name
        return f"{self.exposure} DESC NULLS LAST, CASE WHEN {self.exposure} IS NULL THEN {probability} END DESC"

    @property
    def outcome(self) -> str:
        return "_outflow_outcome" if self.by_outflow else "_churn_outcome"

    @property
    def held_out(self) -> str:
        return "_outflow_held_out" if self.by_outflow else "_churn_held_out"

    @property
    def lost(self) -> str:
        """The money that then left."""
        return "_outflow_amount" if self.by_outflow else f"_churn_outcome * {self._funds}"

    @property
    def _funds(self) -> str:
        """An overdraft puts no money at risk."""
        return f"(CASE WHEN {self.balance} < 0 THEN 0 ELSE {self.balance} END)" if self.balance else "NULL::DOUBLE"

"""The two models that can give the churn probability, behind one interface. Nothing here loads either."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from churn_engine.evaluation.metrics import Floats
from churn_engine.stage import Stage

if TYPE_CHECKING:
    from churn_engine.triad.problem import Problem, Trial


class ChurnModel(Stage, Protocol):
    """A stage whose scores include `churn_probability` and `churn_predicted`."""

    @property
    def inputs_used(self) -> list[str]: ...

    @staticmethod
    def trial_probability(problem: "Problem", trial: "Trial") -> Floats:
        """From a model fitted for the trial alone. Its tuning and test rows are held out."""


@dataclass(frozen=True)
class ChurnSource:
    """Reasons, agents and segments are always TRIAD's. `caveat` goes with them if the probability is not."""

    stage: str
    name: str
    in_a_sentence: str
    caveat: str = ""

    @property
    def gives_reasons(self) -> bool:
        return not self.caveat


TRIAD = ChurnSource("churn", "TRIAD", "TRIAD")
CRM = ChurnSource(
    "crm",
    "CRM network",
    "the CRM network",
    "The churn probability in use comes from the CRM network, which has no agents and gives no reasons. "
    "What follows describes TRIAD's separate estimate, not that probability.",
)
SOURCES = {"triad": TRIAD, "crm": CRM}  # by the `churn_source` setting


def source_among(stages: Collection[str]) -> ChurnSource:
    """The one in use. The setting does not tell: data may support TRIAD and not the network."""
    return CRM if CRM.stage in stages else TRIAD

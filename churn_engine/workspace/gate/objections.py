"""Why a delivery stops, and what lets it through."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from churn_engine.errors import UserError
from churn_engine.schema import Strict

Waiver = Literal["replace", "accept"]

MOST_CAUSES = 8
ACCEPT = "Correct the files, or pass --accept if the change is real."


class Consent(Strict):
    """What the user has asked for. `replace` lets data go, and `accept` lets unlikely values in."""

    replace: bool = False
    accept: bool = False


NO_CONSENT = Consent()


@dataclass(frozen=True)
class Objection:
    cause: str
    way_on: str = ACCEPT
    waiver: Waiver = "accept"


class Stopped(UserError):
    def __init__(self, objections: Iterable[Objection]) -> None:
        found = list(objections)
        self.causes = [objection.cause for objection in found[:MOST_CAUSES]]
        if len(found) > MOST_CAUSES:
            self.causes.append(f"Other findings: {len(found) - MOST_CAUSES}.")
        self.ways_on = list(dict.fromkeys(objection.way_on for objection in found))
        super().__init__(" ".join([*self.causes, *self.ways_on]))

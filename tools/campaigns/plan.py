"""A campaign's list: who could be contacted, in what order, and how far down it goes."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import pandas as pd
from pydantic import Field

from churn_engine.campaigns.planning import Design, returns_by_size
from churn_engine.errors import UserError
from tools.access.sql import sql
from tools.arguments import Where
from tools.campaigns.learning import Targeting, targeting
from tools.campaigns.running import Running
from tools.campaigns.worth import ASSUMED_COST, LARGEST, Economics, Worth
from tools.query.filters import current_sql
from tools.query.operands import among_ids
from tools.view import View

ASSUMED_SAVE_RATE = 0.15


class CampaignPlan(Economics):
    where: Where = ()
    budget: Annotated[float | None, Field(gt=0, le=LARGEST)] = None
    capacity: Annotated[int | None, Field(ge=1, description="How many to contact")] = None
    save_rate: Annotated[float | None, Field(gt=0, le=1, description="The share of would-be leavers kept")] = None
    holdout: Annotated[float | None, Field(ge=0, le=LARGEST, description="A share of the list; over 1, a count")] = None


@dataclass(frozen=True)
class Plan:
    """`clients` are in order, best first, with `client_id`, `risk`, `worth` and `effect`.

    The list is the first `contacts + held_out` of them. Who is held out is drawn only at the launch.
    """

    given: CampaignPlan
    clients: pd.DataFrame
    worth: Worth
    learned: Targeting | None  # where the effects are the uplift of an earlier campaign
    busy: int  # left out, as in a running campaign, snoozed or lately reached

    @classmethod
    def of(cls, view: View, given: CampaignPlan) -> Self:
        view.require("churn")
        if given.holdout == 1:
            raise UserError("A holdout of 100% leaves no one to contact. Give a smaller share.")
        catalog, running, worth = view.catalog, Running.of(view), Worth.of(view.catalog, given)
        busy = among_ids({*view.resting_clients(), *running.held_out, *running.treated})
        rows = view.frame(
            *sql(
                "SELECT client_id, churn_probability::DOUBLE AS risk, {} AS worth, {} AS busy FROM clients "
                "WHERE {} AND churn_probability IS NOT NULL",
                *(worth.amount, busy, current_sql(given.where, catalog)),
            )
        )
        clients = rows[~rows["busy"]].assign(worth=lambda free: free["worth"] * worth.factor)
        if clients.empty:
            raise UserError("No current client who passes these conditions is free to be contacted. Widen them.")
        learned = None if given.save_rate else targeting(view)
        by_risk = clients["risk"] * (given.save_rate or ASSUMED_SAVE_RATE)
        clients["effect"] = clients["client_id"].map(learned.today(view)) if learned else by_risk
        clients["gain"] = clients["effect"] * clients["worth"]
        clients = clients.sort_values(["gain", "effect", "client_id"], ascending=[False, False, True])
        return cls(given, clients.reset_index(drop=True), worth, learned, int(rows["busy"].sum()))

    @property
    def cost(self) -> float:
        return ASSUMED_COST if self.given.cost_per_contact is None else self.given.cost_per_contact

    @cached_property
    def returns(self) -> pd.DataFrame:
        return returns_by_size(self.clients["effect"], self.clients["worth"], self.cost)

    @cached_property
    def paying(self) -> int:
        """How many are each expected to bring more than they cost."""
        return int((self.clients["gain"] > self.cost).sum())

    @property
    def affordable(self) -> int | None:
        budget = self.given.budget
        return int(min(budget / self.cost + 1e-9, LARGEST)) if budget and self.cost else None

    @cached_property
    def sizes(self) -> tuple[int, int]:
        """The contacts and the holdout. A capacity is used in full; a budget only as far as contacts pay."""
        holdout, pool = self.given.holdout or 0, len(self.clients) if self.given.capacity else self.paying
        if holdout <= 1:
            if pool and round(pool * holdout) == pool:
                raise UserError(f"That holdout takes all {pool:,} on the list, and leaves no one to contact. Lower it.")
            contacts = self._within_limits(pool - round(pool * holdout))
            return contacts, min(math.floor(contacts * holdout / (1 - holdout) + 0.5), pool - contacts)
        if holdout >= len(self.clients):
            raise UserError(f"Only {len(self.clients):,} clients could be on the list. Hold out fewer.")
        contacts = self._within_limits(min(pool, len(self.clients) - round(holdout)))
        return contacts, round(holdout) if contacts else 0

    def _within_limits(self, contacts: int) -> int:
        return min(limit for limit in (contacts, self.given.capacity, self.affordable) if limit is not None)

    @property
    def listed(self) -> pd.DataFrame:
        return self.clients.head(sum(self.sizes))

    @property
    def expected(self) -> pd.Series:
        """A holdout forgoes its share of the whole list's return."""
        return self.returns.loc[sum(self.sizes)] * self.sizes[0] / max(sum(self.sizes), 1)

    @property
    def design(self) -> Design:
        risk, effect = self.listed[["risk", "effect"]].mean()
        return Design(risk, max(risk - effect, 0))

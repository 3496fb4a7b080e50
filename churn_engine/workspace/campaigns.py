"""A launched campaign, as the log holds it. Its list never changes afterwards."""

import datetime
from collections.abc import Iterable
from typing import Any

from churn_engine.errors import UserError
from churn_engine.schema import Strict
from churn_engine.workspace.records import Records

KIND = "campaign"
MAX_NAME_LENGTH = 60


class Launch(Strict):
    run: str
    plan: dict[str, Any]  # the arguments of `campaign_plan`
    seed: int
    strata: list[str]
    start: datetime.date | None  # the contact month's first day, where the data says when clients leave
    horizon_months: int
    treated: str  # the hashes of two lists of ids, which the records keep
    control: str


def keep_ids(records: Records, client_ids: Iterable[str]) -> str:
    return records.keep("".join(f"{client}\n" for client in sorted(client_ids)).encode())


def record_launch(records: Records, user: str, name: str, launch: Launch) -> None:
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise UserError(f"Give the campaign a name of up to {MAX_NAME_LENGTH} characters.")
    records.append(KIND, name, user, {"action": "launch", **launch.model_dump(mode="json")})


def record_stop(records: Records, user: str, name: str) -> None:
    """The clients return to the usual call lists. The campaign is still measured by assignment."""
    with records.transaction():
        if [entry.data["action"] for entry in records.entries(KIND, subject=name)] != ["launch"]:
            raise UserError(f"No campaign named {name!r} is running.")
        records.append(KIND, name, user, {"action": "stop"})

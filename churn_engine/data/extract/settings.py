"""The `[extract]` section of the settings."""

import datetime
from typing import Literal

from pydantic import Field

from churn_engine.schema import Strict

Definition = Literal["closing date", "accounts", "silence"]


class ExtractSettings(Strict):
    inactive_months: int | None = Field(
        None, ge=1, description="A client has left after this many months without activity. It is also the horizon."
    )
    left_by: Literal["closing date", "accounts"] | None = Field(
        None, description="What says who left, where the clients' closing date and their accounts disagree."
    )
    closing_column: str | None = Field(None, description="The clients table's closing date. Unset: found by name.")
    history_months: int = Field(60, ge=2, description="The most months of history that are built from an extract.")
    derived_by: Definition | None = Field(None, description="Set by a build: the definition, which `refresh` follows.")
    first_month: datetime.date | None = Field(None, description="Set by a build: where the derived history starts.")

"""The `[triad]` section of the settings."""

from pydantic import Field

from churn_engine.schema import Strict


class TriadSettings(Strict):
    horizon_months: int = Field(6, ge=1, description="With monthly data, churn means leaving within this many months.")

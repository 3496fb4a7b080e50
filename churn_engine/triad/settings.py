"""The `[triad]` section of the settings."""

from typing import Literal

from pydantic import Field

from churn_engine.schema import Strict


class TriadSettings(Strict):
    form: Literal["boosted", "paper"] = Field(
        "boosted", description="Boosted agents fused in log-odds, or the paper's three simple agents and soft vote."
    )
    horizon_months: int = Field(6, ge=1, description="With monthly data, churn means leaving within this many months.")
    segments: int = Field(4, ge=1, le=20, description="The most client segments; each has its own agent weights.")
    use_age: bool = Field(True, description="Whether age is an input of the churn model and of its segments.")

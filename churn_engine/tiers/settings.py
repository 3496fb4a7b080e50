"""The `[tiers]` section of the settings."""

from pydantic import Field

from churn_engine.schema import Strict


class TierSettings(Strict):
    hybrid_fusion: bool = Field(True, description="Literacy and voice are also inputs of the churn model.")
    call_days: int = Field(90, ge=1, description="How long a call counts.")

"""The `[tiers]` section of the settings."""

from typing import Literal

from pydantic import Field

from churn_engine.schema import Strict


class TierSettings(Strict):
    churn_source: Literal["triad", "crm"] = Field(
        "triad", description="The model behind the churn probability: TRIAD, or the ensemble of CRM networks."
    )
    hybrid_fusion: bool = Field(True, description="Literacy and voice are also inputs of the churn model.")
    literacy_threshold: float | None = Field(
        None, ge=0, le=1, description="Literacy under this is low. Unset: the surveyed clients' lower tercile."
    )
    call_days: int = Field(90, ge=1, description="How long a call counts.")

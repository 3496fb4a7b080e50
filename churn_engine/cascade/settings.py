"""The `[cascade]` section of the settings."""

from pydantic import Field

from churn_engine.schema import Strict


class CascadeSettings(Strict):
    horizon_days: int = Field(90, ge=1, description="How far ahead an outflow counts.")
    own_bank: tuple[str, ...] = Field((), description="Names of this bank, which are no outside destination.")

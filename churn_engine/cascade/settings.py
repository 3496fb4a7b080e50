"""The `[cascade]` section of the settings."""

from typing import Literal

from pydantic import Field

from churn_engine.schema import Strict

Product = Literal["chequing", "savings", "mutual_funds", "wealth_management", "gic", "other"]


class CascadeSettings(Strict):
    horizon_days: int = Field(90, ge=1, description="How far ahead an outflow counts.")
    own_bank: tuple[str, ...] = Field((), description="Names of this bank, which are no outside destination.")
    institutions: dict[str, str] = Field(
        {}, description='Other names of one institution, beyond case, punctuation and legal form: "NB" = "Northbridge".'
    )
    products: dict[str, Product] = Field(
        {}, description='The group of a product whose name does not show it: "Premier Plus" = "savings".'
    )
    search_trials: int = Field(
        0, ge=0, description="Trials of random search for the outflow classifier. The paper uses 40; 0 skips it."
    )

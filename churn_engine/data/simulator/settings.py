"""What fixes a simulated bank. The marker file among its tables holds the same three numbers."""

from pydantic import Field

from churn_engine.schema import Strict

MARKER = "SIMULATED.json"


class Simulation(Strict):
    clients: int = Field(3000, ge=1, description="How many clients the simulated bank has had, leavers included.")
    months: int = Field(24, ge=1, description="How many months it covers.")
    seed: int = Field(0, ge=0, description="The seed that it was drawn from.")

"""What a run says of itself."""

import datetime

from churn_engine.schema import Column, Scalar, Strict
from churn_engine.settings import Settings

FORMAT_VERSION = 2
MAX_LISTED_VALUES = 500


class ProfiledColumn(Column):
    """A column with what the run saw in it. `values` lists a flag's or category's values, commonest first."""

    values: tuple[Scalar, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    whole_numbers: bool = False


class Manifest(Strict):
    format_version: int = FORMAT_VERSION
    run_id: str
    created: datetime.datetime
    trained_in: str  # the run that fitted the models; a refresh carries them over
    as_of: datetime.date | None  # the data's latest date; a table with no dates has none
    has_history: bool
    client_count: int
    data_hash: str
    settings: Settings
    columns: tuple[ProfiledColumn, ...]
    stages: tuple[str, ...]
    unsupported: dict[str, str]  # stage -> what it would need
    versions: dict[str, str]
    files: dict[str, str]  # path in the run -> SHA-256
    part_starts: tuple[str, ...] = ()  # where client tables are folders of parts: each part's least id, read loosely
    patched_from: str | None = None  # the later run whose tables this one's patches apply to

    @property
    def provenance(self) -> dict[str, str]:
        """What every export says of where it came from."""
        return {
            "data": "simulated bank" if self.settings.simulation else "the bank's own",
            "as of": str(self.as_of or self.created.date()),
            "run": self.run_id,
            "models": self.trained_in,
            "data hash": self.data_hash[:12],
        }

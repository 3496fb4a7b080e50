"""The `[tables.*]` and `[columns.*]` sections of the settings."""

import hashlib
from typing import Literal, Self

from pydantic import Field, model_validator

from churn_engine.schema import Domain, Kind, Meaning, Role, Scalar, Strict, Unit

PayeeRole = Literal["institution", "other"]


class TableSettings(Strict):
    file: str | None = Field(
        None, description="The table's file, inside the folder given or as an absolute path. Its date may differ."
    )
    sheet: str | None = Field(None, description="The sheet to read, in a workbook with several.")
    url: str | None = Field(None, description="A SQLAlchemy URL without the password, to read from a database.")
    query: str | None = Field(None, description="The SELECT statement that gives the table.")
    password_variable: str | None = Field(None, description="The environment variable with the database password.")
    encoding: str | None = Field(None, description="A text file's encoding, such as `cp1250`. Unset: detected.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark. Unset: told from the values.")
    date_format: str | None = Field(None, description="How dates are written, such as `%d/%m/%Y` or `%y%m%d`.")
    usual_decimal: Literal[".", ","] | None = Field(
        None, description="Set by a build: the mark it saw, for `score` and `refresh` files whose values cannot tell."
    )
    usual_day_first: bool | None = Field(None, description="Set by a build: likewise, whether the day came first.")
    columns: dict[str, str] = Field(
        {}, description='The source\'s name for a column of ours: `client_id = "acct"`. `""` says that it has none.'
    )
    codes: dict[str, dict[str, str]] = Field(
        {}, description='For a column, its codes and what to read them as: `kind = { TRF = "transfer" }`.'
    )
    keep: dict[str, tuple[str, ...]] = Field(
        {}, description='Read only the rows with these values: `type = ["OWNER"]`.'
    )
    outgoing: dict[str, tuple[str, ...]] = Field(
        {}, description='Where amounts have no sign, the values that mark money going out: `type = ["DEBIT"]`.'
    )
    payees: dict[str, PayeeRole] = Field(
        {}, description='Names in descriptions, each an `"institution"` or `"other"`. A build adds those that it finds.'
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.url is None) != (self.query is None) or (self.url and self.file):
            raise ValueError("give either file, or both url and query")
        return self


class ColumnSettings(Strict):
    role: Role | None = Field(None, description="What the column is for. Only `input` columns reach the models.")
    kind: Kind | None = Field(None, description="How its values are read.")
    title: str | None = Field(None, description="Its name in answers, in plain lower-case words.")
    domain: Domain | None = Field(None, description="The agent that reads this input.")
    meaning: Meaning | None = Field(None, description="What it is to the engine. One column has each meaning.")
    unit: Unit | None = Field(None, description="How its figures are shown. A `rate` is a fraction.")
    yes: tuple[Scalar, ...] = Field(
        (), description="A flag's values that mean yes; for the label, that the client left."
    )
    actionable: bool | None = Field(None, description="Whether the bank or the client can change it.")
    aliases: tuple[str, ...] = Field((), description="Other words for this column in questions.")
    date_format: str | None = Field(None, description="How this column's dates are written, if unlike its table's.")
    proposal: str | None = Field(
        None, description="A checksum of the entry as proposed. While it matches, each build decides the entry anew."
    )

    @property
    def checksum(self) -> str:
        content = self.model_dump_json(exclude={"proposal"}, exclude_defaults=True)
        return hashlib.sha256(content.encode()).hexdigest()[:8]

    @property
    def edited(self) -> bool:
        return self.proposal != self.checksum

"""The `[tables.*]` and `[columns.*]` sections of the settings."""

from pydantic import Field

from churn_engine.schema import Strict


class TableSettings(Strict):
    sheet: str | None = Field(None, description="The sheet to read, in a workbook with several.")


class ColumnSettings(Strict):
    aliases: tuple[str, ...] = Field((), description="Other words for this column in questions.")

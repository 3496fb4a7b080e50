"""What a contact costs and what a kept client is worth, and which of those figures are only assumed."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field

from churn_engine.data.tables.campaigns import says
from churn_engine.errors import UserError
from churn_engine.wording import formatted
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.access.sql import Sql, sql
from tools.analyses.selecting import is_held, months_covered, value_column
from tools.arguments import Arguments
from tools.query.filters import number_sql

ASSUMED_COST, ASSUMED_WORTH, ASSUMED_MARGIN = 10.0, 500.0, 0.02
LARGEST = 1e15


class Economics(Arguments):
    cost_per_contact: Annotated[float | None, Field(ge=0, le=LARGEST)] = None
    value_per_client: Annotated[float | None, Field(gt=0, le=LARGEST, description="What keeping one is worth")] = None
    value: Annotated[str | None, Field(description="Or a column to value clients by")] = None
    margin: Annotated[float | None, Field(gt=0, le=1, description="The share of it that the bank earns")] = None


@dataclass(frozen=True)
class Worth:
    """`factor` times the column, or `factor` for every client where there is none."""

    column: ProfiledColumn | None
    factor: float
    words: str
    is_assumed: bool

    @classmethod
    def of(cls, catalog: Catalog, given: Economics) -> Self:
        if given.value_per_client and (given.value or given.margin):
            raise UserError("Give one value for every client, or a column and a margin, not both.")
        usual = value_column(Catalog(candidate for candidate in catalog if not says(candidate.name, "outcomes")))
        column = None if given.value_per_client else catalog[given.value] if given.value else usual
        if column is None:
            if given.margin:
                raise UserError("This data has no amount for a margin to apply to. Give a value per client.")
            amount = given.value_per_client or ASSUMED_WORTH
            return cls(None, amount, formatted(amount, "money"), not given.value_per_client)
        if column.kind != "number":
            raise UserError(f"{column.name} holds no amounts. Name a column that does, or give a value per client.")
        held = is_held(column)
        times = 1 if held else 12 / (months_covered(column) or 12)
        margin = given.margin or (ASSUMED_MARGIN if held else 1)
        share = "" if margin == 1 else f"{100 * margin:g}% of "
        words = f"{share}their {column.title}" if times == 1 else f"{share}12 months of their {column.title}"
        return cls(column, margin * times, words, not given.margin and (held or not given.value))

    @property
    def amount(self) -> Sql:
        """The column, in which a blank or an overdraft counts as nothing."""
        return (
            sql("greatest(coalesce({}, 0), 0)::DOUBLE", number_sql(self.column)) if self.column else Sql("1.0::DOUBLE")
        )

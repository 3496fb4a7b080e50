"""The rows that an analysis reads. They stay in DuckDB, and only sums and samples come back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import duckdb
import pandas as pd
import pyarrow as pa

from churn_engine.errors import UserError

PRIME = 1_999_999_973  # far from any power of two, or bytes at different places would cancel
ONCE = "OFFSET 0"  # keeps a later filter from working out this query's columns again for each use


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@dataclass(frozen=True)
class Rows:
    """A query, and the function that runs it."""

    run: Callable[[str, Sequence[Any]], pd.DataFrame]
    sql: str
    parameters: tuple[Any, ...] = ()

    def then(self, clauses: str, parameters: Sequence[Any] = ()) -> "Rows":
        """A query on these rows, written from SELECT on and without its FROM."""
        return Rows(self.run, f"FROM ({self.sql}) {clauses}", (*self.parameters, *parameters))

    def frame(self) -> pd.DataFrame:
        return self.run(self.sql, self.parameters)

    def get(self, clauses: str, parameters: Sequence[Any] = ()) -> pd.DataFrame:
        return self.then(clauses, parameters).frame()

    @cached_property
    def types(self) -> pd.Series:
        return self.get("LIMIT 0").dtypes

    def column(self, name: str | None, default: str = "NULL") -> str:
        """A column as SQL, or the default where none is named."""
        if name is not None and name not in self.types:
            raise UserError(f"There is no column {name!r}. The columns are {', '.join(self.types.index)}.")
        return default if name is None else quoted(name)

    def is_number(self, name: str) -> bool:
        return self.types[name].kind in "iuf"

    def attributes(self, columns: Sequence[str] | None, *others: str | None) -> dict[str, str]:
        """The columns named, or else all but dates and `others`, each under an alias that can clash with nothing."""
        if columns is None:
            columns = [str(name) for name, own in self.types.items() if name not in others and own.kind not in "Mm"]
        return {f"x{number}": name for number, name in enumerate(dict.fromkeys(columns))}

    def select(self, attributes: Mapping[str, str], **expressions: str) -> "Rows":
        named = {**{alias: self.column(name) for alias, name in attributes.items()}, **expressions}
        return self.then("SELECT " + ", ".join(f"{sql} AS {quoted(alias)}" for alias, sql in named.items()))


Table: TypeAlias = pd.DataFrame | Rows


def as_rows(table: Table) -> Rows:
    if isinstance(table, Rows):
        return table
    db = duckdb.connect()
    mixed = {name: "str" for name, own in table.dtypes.items() if isinstance(own, pd.CategoricalDtype)}
    db.register("given", pa.Table.from_pandas(table.astype(mixed), preserve_index=False))
    return Rows(lambda sql, parameters: db.execute(sql, parameters).df(), "FROM given")


def draw(client: str, seed: int) -> str:
    """SQL for a number in [0, 1) that depends on the id and the seed alone.

    DuckDB's `hash` changes between its releases, which would change logged answers. MD5 is several times slower than
    reading a short id's bytes as a number, and squaring that modulo a prime scatters consecutive ids.
    """
    head, tail = (f"(encode({client})[{part}]::BIT::UBIGINT % {PRIME})" for part in ("1:8", "-8:"))
    number = f"""CASE WHEN strlen({client}) BETWEEN 1 AND 8 THEN encode({client})::BIT::UBIGINT % {PRIME}
        WHEN strlen({client}) BETWEEN 9 AND 16 THEN ({head} * 48271 + {tail}) % {PRIME}
        ELSE md5_number_lower({client}) % {PRIME} END"""
    spread = f"((({number})::BIGINT * 1583458089 + {(seed + 1) * 784588716 % PRIME}) % {PRIME})"
    return f"(({spread} * {spread} % {PRIME}) * 950706376 % {PRIME} / {PRIME})"


def row_draw(client_draw: str, month_number: str) -> str:
    """A second draw, which differs between a client's months, so that a sample of rows spreads over the clients."""
    return f"(({client_draw} * 4096 + {month_number} * 0.6180339887::DOUBLE) % 1)"


def month_number(month: str) -> str:
    return f"(year({month}::DATE) * 12 + month({month}::DATE) - 1)"

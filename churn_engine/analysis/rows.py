"""The rows that an analysis reads. They stay in DuckDB, and only sums and samples come back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import duckdb
import pandas as pd
import pyarrow as pa

from churn_engine.errors import UserError
from churn_engine.schema import Kind

PRIME = 1_999_999_973  # far from any power of two, or bytes at different places would cancel
ONCE = "OFFSET 0"  # keeps a later filter from working out this query's columns again for each use
KINDS: dict[str, Kind] = {"i": "number", "u": "number", "f": "number", "b": "flag", "M": "date", "m": "date"}
UNSTATED: Kind = "text"  # of a column that an analysis reads by name, and casts


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@dataclass(frozen=True)
class Rows:
    """A query, the kind of each of its columns, and the function that runs it."""

    run: Callable[[str, Sequence[Any]], pd.DataFrame]
    kinds: Mapping[str, Kind]
    sql: str
    parameters: tuple[Any, ...] = ()

    def then(self, clauses: str, parameters: Sequence[Any] = ()) -> "Rows":
        """A query on these rows, written from SELECT on and without its FROM. A column keeps its name's kind."""
        return replace(self, sql=f"FROM ({self.sql}) {clauses}", parameters=(*self.parameters, *parameters))

    def frame(self) -> pd.DataFrame:
        return self.run(self.sql, self.parameters)

    def get(self, clauses: str, parameters: Sequence[Any] = ()) -> pd.DataFrame:
        return self.then(clauses, parameters).frame()

    def column(self, name: str | None, default: str = "NULL") -> str:
        """A column as SQL, or the default where none is named."""
        if name is not None and name not in self.kinds:
            raise UserError(f"There is no column {name!r}. The columns are {', '.join(self.kinds)}.")
        return default if name is None else quoted(name)

    def is_number(self, name: str) -> bool:
        return self.kinds[name] == "number"

    def attributes(self, columns: Sequence[str] | None, *others: str | None) -> dict[str, str]:
        """The columns named, or else all but dates and `others`, each under an alias that can clash with nothing."""
        if columns is None:
            columns = [name for name, kind in self.kinds.items() if name not in others and kind != "date"]
        return {f"x{number}": name for number, name in enumerate(dict.fromkeys(columns))}

    def select(self, attributes: Mapping[str, str], **expressions: str) -> "Rows":
        named = {**{alias: self.column(name) for alias, name in attributes.items()}, **expressions}
        kinds = dict.fromkeys(named, UNSTATED) | {alias: self.kinds[name] for alias, name in attributes.items()}
        parts = ", ".join(f"{sql} AS {quoted(alias)}" for alias, sql in named.items())
        return replace(self.then(f"SELECT {parts}"), kinds=kinds)


Table: TypeAlias = pd.DataFrame | Rows


def as_rows(table: Table) -> Rows:
    if isinstance(table, Rows):
        return table
    db = duckdb.connect()
    mixed = {name: "str" for name, dtype in table.dtypes.items() if isinstance(dtype, pd.CategoricalDtype)}
    db.register("given", pa.Table.from_pandas(table.astype(mixed), preserve_index=False))
    types = db.execute("FROM given LIMIT 0").df().dtypes
    kinds = {str(name): KINDS.get(dtype.kind, "category") for name, dtype in types.items()}
    return Rows(lambda sql, parameters: db.execute(sql, parameters).df(), kinds, "FROM given")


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
    return f"date_diff('month', DATE '0000-01-01', {month}::DATE)"

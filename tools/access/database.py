"""A run's Parquet files as DuckDB views that hold only the rows a caller may see."""

import glob
import re
import threading
import uuid
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

import duckdb
import pyarrow as pa

from churn_engine.errors import UserError
from churn_engine.workspace.run import HISTORY, LATEST, Run

FILES = {
    "clients": LATEST,
    "history": HISTORY,
    "transactions": "inputs/transactions.parquet",
    "activity": "inputs/activity.parquet",
    "campaigns": "inputs/campaigns.parquet",
    "complaints": "inputs/complaints.parquet",
}
TABLE_NAMES = re.compile(rf"\b(?:all_)?({'|'.join(FILES)})\b")
Cursor = duckdb.DuckDBPyConnection


def quoted(name: str) -> str:
    """A column's name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


class Database:
    """A table is opened, and its files are checked, by the first query that names it.

    Each part of a large run has a schema of its own, so that a query about one client reads no other part.
    """

    def __init__(self, run: Run, book: str | None) -> None:
        self._run, self._book = run, book
        # By default, rows that outgrow the memory would go to the working folder, outside the private workspace.
        spill = run.folder.parents[1] / f"spill-{uuid.uuid4().hex}"
        self._db = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": str(spill)})
        # Each query has a cursor of its own, which sees only global settings.
        self._db.execute("SET GLOBAL parquet_metadata_cache = true")
        self._db.execute("SET GLOBAL late_materialization_max_rows = 0")  # few columns are read faster in one pass
        self._book_table = [] if book is None else ["history" if run.manifest.has_history else "clients"]
        self._opened: set[tuple[str, str]] = set()
        self._opening = threading.Lock()

    def execute(self, sql: str, parameters: Sequence[Any] = (), clients: Collection[str] | None = None) -> Cursor:
        """`clients` are all those whom the query is about."""
        cursor, parts, schema = self._db.cursor(), self._run.parts_of(clients), "main"
        if len(parts) > 1:
            parts = self._run.parts_of(None)
        elif len(self._run.starts) > 1:
            schema = f"part_{parts[0]}"
        with self._opening:
            if schema != "main":
                cursor.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}; USE {schema}")
            for name in dict.fromkeys([*self._book_table, *TABLE_NAMES.findall(sql)]):
                if (schema, name) not in self._opened and self._run.has(FILES[name]):
                    self._open(cursor, name, schema, parts)
                    self._opened.add((schema, name))
        return cursor.execute(sql, parameters)

    def _open(self, cursor: Cursor, name: str, schema: str, parts: Sequence[int]) -> None:
        """`all_NAME` has every row, and `NAME` the caller's."""
        _read(cursor, name, self._run, self._run.table_files(FILES[name], parts))
        if name in self._book_table:
            cursor.execute(f"CREATE TABLE book AS {_book_sql(self._run)}", [self._book])
        scope = "" if self._book is None else f"WHERE client_id IN (FROM {schema}.book)"
        cursor.execute(f"CREATE VIEW {name} AS FROM {schema}.all_{name} {scope}")


_few, _many = lru_cache(maxsize=2)(Database), lru_cache(maxsize=64)(Database)


def database(run: Run, book: str | None) -> Database:
    """A patched run is held in memory, so only few large ones stay open."""
    return (_few if run.manifest.patched_from and len(run.starts) > 1 else _many)(run, book)


def _read(cursor: Cursor, name: str, run: Run, files: list[str]) -> None:
    """A column may be whole numbers in one part and fractions in another."""
    is_sampled = name in ("clients", "history")  # by `_row`, which costs nothing to read
    if any(map(run.is_patched, files)):
        parts = map(run.whole, files)
        numbered = (part.append_column("_row", pa.arange(0, len(part))) if is_sampled else part for part in parts)
        cursor.register("patched", pa.concat_tables(numbered, promote_options="permissive"))
        cursor.execute(f"CREATE OR REPLACE TABLE all_{name} AS FROM patched").unregister("patched")
    else:
        paths = [glob.escape(str(run.path(file))) for file in files]
        rows = cursor.read_parquet(paths, hive_partitioning=False, union_by_name=True)
        rows.project("*, file_row_number AS _row" if is_sampled else "*").create_view(f"all_{name}")


def _book_sql(run: Run) -> str:
    """A client belongs to the manager in their last row, so a book keeps its leavers."""
    manager = next((quoted(column.name) for column in run.manifest.columns if column.role == "manager"), None)
    if manager is None:
        raise UserError("This data names no relationship manager, so it has no books. Add that column and build again.")
    if run.manifest.has_history:
        return f"SELECT client_id FROM all_history GROUP BY 1 HAVING lower(arg_max_null({manager}, month)) = lower(?)"
    return f"SELECT client_id FROM all_clients WHERE lower({manager}) = lower(?)"

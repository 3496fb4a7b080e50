"""A run's Parquet files as DuckDB views that hold only the rows a caller may see."""

import glob
import uuid
from functools import lru_cache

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


def quoted(name: str) -> str:
    """A column's name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def connect(run: Run, book: str | None, parts: tuple[int, ...]) -> duckdb.DuckDBPyConnection:
    """A patched run is held in memory, so only few large ones stay open."""
    return (_few if run.manifest.patched_from and len(run.starts) > 1 else _many)(run, book, parts)


def _connect(run: Run, book: str | None, parts: tuple[int, ...]) -> duckdb.DuckDBPyConnection:
    # By default, rows that outgrow the memory would go to the working folder, outside the private workspace.
    spill = run.folder.parents[1] / f"spill-{uuid.uuid4().hex}"
    db = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": str(spill)})
    # Each query has a cursor of its own, which sees only global settings.
    db.execute("SET GLOBAL parquet_metadata_cache = true")
    db.execute("SET GLOBAL late_materialization_max_rows = 0")  # a list's few columns are read faster in one pass
    tables = [name for name, file in FILES.items() if run.has(file)]
    for name in tables:
        _create_table(db, name, run, run.table_files(FILES[name], parts))
    if book is not None:
        _create_book(db, run, book)
    scope = "" if book is None else "WHERE client_id IN (FROM book)"
    for name in tables:
        db.execute(f"CREATE VIEW {name} AS FROM all_{name} {scope}")
    return db


_few, _many = lru_cache(maxsize=2)(_connect), lru_cache(maxsize=64)(_connect)


def _create_table(db: duckdb.DuckDBPyConnection, name: str, run: Run, files: list[str]) -> None:
    """A column may be whole numbers in one part and fractions in another."""
    is_sampled = name in ("clients", "history")  # by `_row`, which costs nothing to read
    if any(map(run.is_patched, files)):
        parts = map(run.whole, files)
        numbered = (part.append_column("_row", pa.arange(0, len(part))) if is_sampled else part for part in parts)
        db.from_arrow(pa.concat_tables(numbered, promote_options="permissive")).create(f"all_{name}")
    else:
        paths = [glob.escape(str(run.path(file))) for file in files]
        rows = db.read_parquet(paths, hive_partitioning=False, union_by_name=True)
        rows.project("*, file_row_number AS _row" if is_sampled else "*").create_view(f"all_{name}")


def _create_book(db: duckdb.DuckDBPyConnection, run: Run, book: str) -> None:
    """A client belongs to the manager in their last row, so a book keeps its leavers."""
    manager = next((quoted(column.name) for column in run.manifest.columns if column.role == "manager"), None)
    if manager is None:
        raise UserError("This data names no relationship manager, so it has no books. Add that column and build again.")
    if run.manifest.has_history:
        sql = f"SELECT client_id FROM all_history GROUP BY 1 HAVING lower(arg_max_null({manager}, month)) = lower(?)"
    else:
        sql = f"SELECT client_id FROM all_clients WHERE lower({manager}) = lower(?)"
    db.execute(f"CREATE TABLE book AS {sql}", [book])

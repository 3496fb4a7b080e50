"""A file as a `Sheet`, by its suffix."""

import csv
import uuid
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError

from churn_engine.data.report import TableReport
from churn_engine.data.sheet import BINARY, Sheet, release_memory
from churn_engine.data.sources.delimited import read_delimited
from churn_engine.data.sources.limits import MAX_BYTES, MAX_CELLS, check_size
from churn_engine.data.sources.names import WORKBOOKS
from churn_engine.data.sources.workbooks import read_workbook
from churn_engine.errors import UserError
from churn_engine.settings import TableSettings

UUID_BYTES = 16
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile, CalamineError, pa.ArrowException, csv.Error)


def read_file(path: Path, name: str, spec: TableSettings) -> Sheet:
    sheet = Sheet(pd.DataFrame(), spec, TableReport(name=name, source=path.name), folder=path.parent)
    suffix = path.suffix.lower()
    read = read_workbook if suffix in WORKBOOKS else _read_parquet if suffix == ".parquet" else read_delimited
    try:
        check_size(path, path.stat().st_size, MAX_BYTES)
        sheet.cells = read(path, sheet)
    except DAMAGE as error:
        raise unreadable(sheet, error) from error
    release_memory()
    return sheet


def unreadable(sheet: Sheet, error: Exception) -> UserError:
    cause = " ".join(str(error).split())[:200]
    return sheet.error(f"it cannot be read ({cause})", "Save it again as .csv, .xlsx or .parquet")


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """Typed columns as numbers or times, and all others as text."""
    columns = [_from_arrow_column(column) for column in table.columns]
    return pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(table.column_names, axis=1)


def _from_arrow_column(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if "binary" in str(kind) and not pa.types.is_nested(kind):
        return _from_bytes(column)
    if pa.types.is_integer(kind) and column.null_count:  # floats would round long ids
        return column.cast(pa.string()).to_pandas()
    if pa.types.is_decimal(kind):
        return column.cast(pa.string()).cast(pa.float64() if kind.scale else pa.string()).to_pandas()
    if isinstance(kind, pa.UuidType):
        return _from_bytes(column.cast(kind.storage_type))
    values = column.to_pandas(date_as_object=False)
    return values if values.dtype.kind in "iufM" else values.astype("str")


def _from_bytes(column: pa.ChunkedArray) -> pd.Series:
    """Some writers store text as bytes, and UUIDs too. Any other bytes are of no use."""
    with suppress(pa.ArrowException):
        if not (text := column.cast(pa.large_string()).to_pandas()).str.contains(r"[\x00-\x08]").any():
            return text
    values = column.to_pandas()
    if values.dropna().map(len).eq(UUID_BYTES).all():
        return values.map(lambda value: str(uuid.UUID(bytes=value)), na_action="ignore").astype("str")
    return pd.Series(BINARY, values.index, dtype="str").where(values.notna())


def _read_parquet(path: Path, sheet: Sheet) -> pd.DataFrame:
    # In nanoseconds, the default, a date such as 9999-12-31 would wrap round.
    with pyarrow.parquet.ParquetFile(path, coerce_int96_timestamp_unit="us") as file:
        if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
            raise sheet.error(f"it has over {MAX_CELLS:,} cells, the limit for a table", "Export less")
        return from_arrow(file.read(columns=[name for name in file.schema_arrow.names if "__index_level_" not in name]))

"""A file as a `Sheet`, by its suffix."""

import csv
import zipfile
import zlib
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError

from churn_engine.data.report import TableReport
from churn_engine.data.settings import TableSettings
from churn_engine.data.sheet import Sheet, release_memory
from churn_engine.data.sources.delimited import read_delimited
from churn_engine.data.sources.limits import MAX_BYTES, MAX_CELLS, check_size
from churn_engine.data.sources.workbooks import WORKBOOKS, read_workbook

SUFFIXES = (".csv", ".tsv", ".txt", ".asc", ".gz", ".parquet", *WORKBOOKS)
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile, CalamineError, pa.ArrowException, csv.Error)


def read_file(path: Path, name: str, spec: TableSettings) -> Sheet:
    sheet = Sheet(pd.DataFrame(), spec, TableReport(name=name, source=path.name), folder=path.parent)
    suffix = path.suffix.lower()
    read = read_workbook if suffix in WORKBOOKS else _read_parquet if suffix == ".parquet" else read_delimited
    try:
        check_size(path, path.stat().st_size, MAX_BYTES)
        sheet.cells = read(path, sheet)
    except DAMAGE as error:
        cause = " ".join(str(error).split())[:200]
        raise sheet.error(f"it cannot be read ({cause})", "Save it again as .csv, .xlsx or .parquet") from error
    release_memory()
    return sheet


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """Typed columns as numbers or times, and all others as text."""
    columns = [_from_arrow_column(column) for column in table.columns]
    return pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(table.column_names, axis=1)


def _from_arrow_column(column: pa.ChunkedArray) -> pd.Series:
    kind = column.type
    if pa.types.is_integer(kind) and column.null_count:  # floats would round long ids
        return column.cast(pa.string()).to_pandas()
    if pa.types.is_decimal(kind):
        return column.cast(pa.string()).cast(pa.float64() if kind.scale else pa.string()).to_pandas()
    values = column.to_pandas(date_as_object=False)
    return values if values.dtype.kind in "iufM" else values.astype("str")


def _read_parquet(path: Path, sheet: Sheet) -> pd.DataFrame:
    with pyarrow.parquet.ParquetFile(path) as file:
        if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
            raise sheet.error(f"it has over {MAX_CELLS:,} cells, the limit for a table", "Export less")
        return from_arrow(file.read(columns=[name for name in file.schema_arrow.names if "__index_level_" not in name]))

"""Reading delimited text, workbooks and Parquet, within stated limits."""

import csv
import datetime
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from itertools import islice
from pathlib import Path

import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from churn_engine.data.report import TableReport, examples
from churn_engine.data.settings import TableSettings
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.layout import HEAD_ROWS, header_row
from churn_engine.data.vocabulary import key
from churn_engine.errors import UserError

MAX_BYTES = 2 * 2**30
MAX_WORKBOOK_BYTES = 2**30
MAX_WORKBOOK_PARTS = 10_000
MAX_WORKBOOK_CELLS = 50_000_000
MAX_CELLS = 500_000_000
HEAD_CHARACTERS = 2**20
HEADER_CHARACTERS = 16
# Given a free choice, the detector takes a few accented names for Chinese.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
DELIMITERS = ",;\t|"
WORKBOOKS = (".xlsx", ".xlsm")
SUFFIXES = (".csv", ".tsv", ".txt", ".asc", ".gz", ".parquet", *WORKBOOKS)
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile, CalamineError, pa.ArrowException, csv.Error)


def read_file(path: Path, name: str, spec: TableSettings) -> Sheet:
    sheet = Sheet(pd.DataFrame(), spec, TableReport(name=name, source=path.name), folder=path.parent)
    suffix = path.suffix.lower()
    read = _read_workbook if suffix in WORKBOOKS else _read_parquet if suffix == ".parquet" else _read_text
    try:
        _check_size(path, path.stat().st_size, MAX_BYTES)
        sheet.cells = read(path, sheet)
    except DAMAGE as error:
        cause = " ".join(str(error).split())[:200]
        raise sheet.error(f"it cannot be read ({cause})", "Save it again as .csv, .xlsx or .parquet") from error
    return sheet


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """Typed columns as numbers, booleans or times, and all others as text."""
    columns = [_from_arrow_column(column) for column in table.columns]
    return pd.DataFrame(dict(enumerate(columns))).set_axis(table.column_names, axis=1)


def _from_arrow_column(column: pa.ChunkedArray) -> pd.Series:
    kind = column.type
    if pa.types.is_integer(kind) and column.null_count:  # floats would round long ids
        return column.cast(pa.string()).to_pandas()
    if pa.types.is_decimal(kind):
        return column.cast(pa.string()).cast(pa.float64() if kind.scale else pa.string()).to_pandas()
    values = column.to_pandas(date_as_object=False)
    return values if values.dtype.kind in "iufM" else values.astype("str")


def _check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(f"{path.name} holds over {limit / 2**20:,.0f} MB, the limit for such a file. Export less.")


def _read_parquet(path: Path, sheet: Sheet) -> pd.DataFrame:
    with pyarrow.parquet.ParquetFile(path) as file:
        if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
            raise sheet.error(f"it has over {MAX_CELLS:,} cells, the limit for a table", "Export less")
        return from_arrow(file.read(columns=[name for name in file.schema_arrow.names if "__index_level_" not in name]))


def _read_workbook(path: Path, sheet: Sheet) -> pd.DataFrame:
    _check_archive(path, sheet)
    with CalamineWorkbook.from_path(path) as book:
        rows = [[_cell_text(cell) for cell in row] for row in _grid(book, _tab(book, sheet)).to_python()]
    header = header_row(rows, path.name)
    return pd.DataFrame(rows[header + 1 :], columns=rows[header], dtype="str")


def _check_archive(path: Path, sheet: Sheet) -> None:
    """A workbook is a zip archive, and a small one can unpack to more than the memory holds."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        if len(parts) > MAX_WORKBOOK_PARTS:
            raise sheet.error(f"it has over {MAX_WORKBOOK_PARTS:,} parts, the limit for a workbook", "Save it as .csv")
        _check_size(path, sum(part.file_size for part in parts), MAX_WORKBOOK_BYTES)
        if damaged := archive.testzip():  # also catches a part that is larger than it declares
            raise zipfile.BadZipFile(f"{damaged} is damaged")
        for part in parts:
            with archive.open(part) as content:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', content.read(4096))
            if corner and _column_number(corner[1]) * int(corner[2]) > MAX_WORKBOOK_CELLS:
                cause = f"a sheet reaches cell {(corner[1] + corner[2]).decode()}, over {MAX_WORKBOOK_CELLS:,} cells"
                raise sheet.error(cause, "Delete what lies outside the table, or save it as .csv")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _tab(book: CalamineWorkbook, sheet: Sheet) -> str:
    """The sheet in the settings, the one named after the table, or the only one that holds a table."""
    wanted = key(sheet.spec.sheet or sheet.report.name)
    tabs = [tab for tab in book.sheet_names if key(tab) == wanted]
    if not tabs and not sheet.spec.sheet:
        visible = [tab.name for tab in book.sheets_metadata if tab.visible == SheetVisibleEnum.Visible]
        tabs = [tab for tab in visible if min((grid := _grid(book, tab)).height, grid.width) > 1] or visible
    if len(tabs) != 1:
        raise sheet.error(f"its sheets are {examples(book.sheet_names, 10)}", f"Set sheet under {sheet.section}")
    return tabs[0]


def _grid(book: CalamineWorkbook, tab: str) -> CalamineSheet:
    return book.get_sheet_by_name(tab, load_merged_cells=False)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps a true number such as 1.234 from looking like thousands.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def _read_text(path: Path, sheet: Sheet) -> pd.DataFrame:
    text = _decode(path, sheet)
    if "\0" in text[:HEADER_CHARACTERS]:
        raise sheet.error("it is not a text table", "Save it as .csv, .xlsx or .parquet")
    text = text.replace("\0", "")  # fixed-width exports pad with these
    lines = list(islice(io.StringIO(text[:HEAD_CHARACTERS], newline=""), 4 * HEAD_ROWS))
    delimiter = sheet.delimiter = max(DELIMITERS, key=lambda candidate: _regularity(lines, candidate))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = [(row, reader.line_num) for row in reader]
    names, last_line = rows[header_row([row for row, _ in rows], path.name)]
    body = text[sum(map(len, lines[:last_line])) :].encode()
    del text
    return _parse(body, len(names), sheet).set_axis(names, axis=1)


def _decode(path: Path, sheet: Sheet) -> str:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    _check_size(path, len(data), MAX_BYTES)
    encoding = sheet.spec.encoding or _encoding(data)
    if encoding == "Windows-1252":
        sheet.report.warn(f"It was read as Windows-1252. If letters look wrong, set encoding under {sheet.section}.")
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff").rstrip("\x1a")
    except (UnicodeError, LookupError) as error:
        remedy = f"Save it as UTF-8 .csv, .xlsx or .parquet, or set encoding under {sheet.section}"
        raise sheet.error(f"it is not {encoding or 'plain'} text", remedy) from error


def _encoding(data: bytes) -> str | None:
    if data.isascii() and b"\0" not in data:  # UTF-16 has zeros
        return "ascii"
    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]


def _regularity(lines: list[str], delimiter: str) -> int:
    """How many cells this delimiter gives in rows of one same width."""
    widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1)
    return max((count * width for width, count in widths.items()), default=0)


def _parse(body: bytes, width: int, sheet: Sheet) -> pd.DataFrame:
    uneven: dict[int, str] = {}

    def hold_back(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    cells = pyarrow.csv.read_csv(
        pa.BufferReader(body or b"\n"),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),  # threads lose row numbers
        pyarrow.csv.ParseOptions(delimiter=sheet.delimiter, newlines_in_values=True, invalid_row_handler=hold_back),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    ).to_pandas()
    if uneven:
        cells.index = pd.RangeIndex(len(cells) + len(uneven)).difference(list(uneven))
        rows = [_even_out(number, text, width, sheet) for number, text in uneven.items()]
        cells = pd.concat([cells, pd.DataFrame(rows, list(uneven), names, dtype="str")]).sort_index()
    if len(cells) and any("\n" in cell for cell in cells.iloc[-1]) and body.count(b'"') % 2:
        raise sheet.error(f"a quotation mark in data row {len(cells):,} is never closed", "Close or remove it")
    return cells


def _even_out(number: int, text: str, width: int, sheet: Sheet) -> list[str]:
    row = next(csv.reader([text], delimiter=sheet.delimiter or ",", skipinitialspace=True), [])
    if any(cell.strip() for cell in row[width:]):
        cause = f"data row {number + 1:,} has {len(row)} cells under {width} headers ({text[:60]!r})"
        raise sheet.error(cause, f"Put quotation marks around values that hold {sheet.delimiter!r}")
    if 1 < len(row) < width:
        sheet.report.warn("Some rows have fewer cells than the header; their last columns were read as blank.")
    return (row + [""] * width)[:width]

"""Delimited text as cells. Nothing is converted here, so `007` and `1.234` reach the parsers as written."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.layout import HEAD_ROWS, header_row
from churn_engine.data.sources.limits import MAX_BYTES, check_size
from churn_engine.data.vocabulary import fold, lists

# Given a free choice, the detector takes a few accented names for Chinese.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
DELIMITERS = ",;\t|"
SAMPLE_LINES = 1_000
REPETITIVE = 0.6  # a column with at most this share of distinct values is held as codes
BLOCK_BYTES = 2**20  # Arrow reads dozens ahead, and keeps their memory
CHUNK_BLOCKS = 32
DETECTED_BYTES = 2**24


@dataclass(frozen=True)
class Layout:
    """What a file's first lines say of the rest. The schema's columns go by their places, since names may repeat."""

    names: list[str]
    schema: pa.Schema
    encoding: str
    header_lines: int
    has_rows: bool


def read_delimited(path: Path, sheet: Sheet) -> pd.DataFrame:
    _check_unpacked_size(path)
    layout = find_layout(path, sheet)
    if not layout.has_rows:
        return pd.DataFrame(columns=layout.names, dtype="str")
    uneven: list[pyarrow.csv.InvalidRow] = []
    with _explaining(layout.encoding, sheet), _open(path) as file:
        table = pyarrow.csv.read_csv(file, *_options(layout, sheet, uneven))
        if uneven:  # they go back in their places
            places = [row.number - layout.header_lines - 1 for row in uneven]
            even_places = np.delete(np.arange(len(table) + len(uneven)), places)
            table = pa.concat_tables([table, _evened(uneven, layout, sheet)])
            table = table.take(np.argsort(np.append(even_places, places)))
    _check_quotes(path, table, len(table), sheet)
    return table.to_pandas().set_axis(layout.names, axis=1)


def stream_delimited(path: Path, layout: Layout, sheet: Sheet) -> Iterator[pa.Table]:
    """The file's rows, some at a time. Those with too few or too many cells come last."""
    uneven: list[pyarrow.csv.InvalidRow] = []
    with _explaining(layout.encoding, sheet), _open(path) as file:
        blocks, rows, count = pyarrow.csv.open_csv(file, *_options(layout, sheet, uneven)), None, 0
        while batches := list(islice(blocks, CHUNK_BLOCKS)):
            rows = pa.Table.from_batches(batches)
            count += len(rows)
            yield rows.rename_columns(layout.names)
        if uneven:
            yield (rows := _evened(uneven, layout, sheet)).rename_columns(layout.names)
    if rows is not None:
        _check_quotes(path, rows, count, sheet)


@contextmanager
def _explaining(encoding: str, sheet: Sheet) -> Iterator[None]:
    try:
        yield
    except (UnicodeError, LookupError, csv.Error, pa.ArrowInvalid) as error:
        if "field limit" in str(error) or "straddl" in str(error):  # each parser's words for a cell with no end
            raise sheet.error("a quotation mark is never closed", "Close or remove it") from error
        if isinstance(error, UnicodeError | LookupError) or "UTF8" in str(error):
            raise sheet.error(f"it is not {encoding} text throughout", _remedy(sheet)) from error
        raise


def _open(path: Path) -> pa.NativeFile:
    return pa.input_stream(path, "gzip" if path.suffix.lower() == ".gz" else None)


def _check_unpacked_size(path: Path) -> None:
    size = 0
    with _open(path) as file:
        while not file.seekable() and (block := file.read(BLOCK_BYTES)):
            check_size(path, size := size + len(block), MAX_BYTES)


def _encoding(path: Path, sheet: Sheet) -> str:
    with _open(path) as file:
        head = file.read(DETECTED_BYTES + 1)
    encoding = (
        sheet.spec.encoding or chardet.detect(head, max_bytes=DETECTED_BYTES, include_encodings=ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise sheet.error("it is not a text table", _remedy(sheet))
    if encoding == "Windows-1252" != sheet.spec.encoding:
        sheet.report.warn(f"It was read as Windows-1252. If letters look wrong, set encoding under {sheet.section}.")
    return "utf-8" if encoding == "ascii" else encoding  # Arrow reads only UTF-8 without help from Python


def _remedy(sheet: Sheet) -> str:
    return f"Save it as UTF-8 .csv, .xlsx or .parquet, or set encoding under {sheet.section}"


def find_layout(path: Path, sheet: Sheet) -> Layout:
    """It also sets the sheet's delimiter and titles."""
    encoding = _encoding(path, sheet)
    with _explaining(encoding, sheet), io.TextIOWrapper(_open(path), encoding, newline="") as text:
        lines = [line.removeprefix("\ufeff") for line in islice(text, SAMPLE_LINES)]
        sheet.delimiter = max(DELIMITERS, key=lambda candidate: _regularity(lines[: 4 * HEAD_ROWS], candidate))
        reader = csv.reader(lines, delimiter=sheet.delimiter, skipinitialspace=True)
        numbered = [(row, reader.line_num) for row in reader]
    rows = [row for row, _ in numbered]
    header = header_row(rows, path.name)
    names, header_lines = numbered[header]
    sheet.titles = [" ".join(row) for row in rows[:header]]
    types = [_column_type(sample) for sample in islice(zip_longest(*rows), len(names))]
    schema = pa.schema((str(place), kind) for place, kind in enumerate(types))
    return Layout(names, schema, encoding, header_lines, has_rows=header_lines < len(lines))


def _regularity(lines: list[str], delimiter: str) -> int:
    """How many cells this delimiter gives in rows of one same width."""
    widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1)
    return max((count * width for width, count in widths.items()), default=0)


def _column_type(sample: tuple[str | None, ...]) -> pa.DataType:
    repetitive = len(sample) >= SAMPLE_LINES / 2 and len(set(sample)) <= REPETITIVE * len(sample)
    return pa.dictionary(pa.int32(), pa.string()) if repetitive else pa.large_string()


def _options(layout: Layout, sheet: Sheet, uneven: list[pyarrow.csv.InvalidRow]) -> tuple[object, ...]:
    """Arrow will hand `uneven` the rows with too few or too many cells."""

    def hold_back(row: pyarrow.csv.InvalidRow) -> str:
        uneven.append(row)
        return "skip"

    return (
        pyarrow.csv.ReadOptions(
            use_threads=False,  # they would lose the rows' numbers, and never give their memory back
            column_names=layout.schema.names,
            skip_rows=layout.header_lines,
            encoding=layout.encoding,
            block_size=BLOCK_BYTES,
        ),
        pyarrow.csv.ParseOptions(delimiter=sheet.delimiter, newlines_in_values=True, invalid_row_handler=hold_back),
        pyarrow.csv.ConvertOptions(column_types=layout.schema, null_values=[""], strings_can_be_null=True),
    )


def _evened(uneven: list[pyarrow.csv.InvalidRow], layout: Layout, sheet: Sheet) -> pa.Table:
    rows = [_even_out(row.number - layout.header_lines - 1, row.text, len(layout.names), sheet) for row in uneven]
    return pa.table(list(map(list, zip(*rows, strict=True))), schema=layout.schema)


def _even_out(place: int, text: str, width: int, sheet: Sheet) -> list[str | None]:
    row = next(csv.reader([text], delimiter=sheet.delimiter or ",", skipinitialspace=True), [])
    if any(cell.strip() for cell in row[width:]):
        cause = f"data row {place + 1:,} has {len(row)} cells under {width} headers ({text[:60]!r})"
        raise sheet.error(cause, f"Put quotation marks around values that hold {sheet.delimiter!r}")
    if 1 < len(row) < width and fold(row[0]) not in lists("values")["totals"]:
        sheet.report.warn("Some rows have fewer cells than the header; their last columns were read as blank.")
    return [cell or None for cell in (row + [""] * width)[:width]]


def _check_quotes(path: Path, last_rows: pa.Table, count: int, sheet: Sheet) -> None:
    """A quotation mark that is never closed swallows every later row into one cell."""
    if len(last_rows) and any("\n" in (column[-1].as_py() or "") for column in last_rows.columns):
        with _open(path) as file:
            if file.read().count(b'"') % 2:
                raise sheet.error(f"a quotation mark in data row {count:,} is never closed", "Close or remove it")

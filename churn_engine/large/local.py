"""On one machine: a large bank's rows are sorted into files by part, and then read one part at a time."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa

from churn_engine import partitions
from churn_engine.data.load import Loaded
from churn_engine.data.mapping.id_and_month import is_month_name
from churn_engine.data.sheet import Sheet, release_memory
from churn_engine.data.sources.names import data_files
from churn_engine.errors import UserError
from churn_engine.large.reading import Reader
from churn_engine.large.sources import LargeTable, Piece, Rows, find_pieces, sheets_of
from churn_engine.settings import Settings
from churn_engine.workspace.erasure.erased import Erased
from churn_engine.workspace.training import Stored

log = logging.getLogger(__name__)

LARGE_BYTES = 200 * 2**20  # of files, which take about five times as much when they are read whole
PARQUET_SHRINKS = 4
SAMPLE = "sample"


@dataclass(frozen=True)
class Split:
    """`folder` has each table's rows as they were written: a file for each part, and one for the sampled clients."""

    folder: Path
    tables: list[LargeTable]
    starts: list[str]
    share: float
    erased: Erased

    def sample(self) -> dict[str, Sheet]:
        return sheets_of(self._rows(SAMPLE))

    def store(self, reader: Reader, sample: Loaded) -> Stored:
        log.info("Reading every client's rows, in %d parts", len(self.starts))
        with _without_warnings():  # the report gathers them
            parts = [reader.store((number, self._rows(number))) for number in range(len(self.starts))]
        release_memory()
        return reader.stored(parts, sample, self.share, "Read in parts.")

    def _rows(self, part: int | str) -> Iterator[Rows]:
        for table in self.tables:
            if (file := self.folder / f"{table.name}-{part}").exists():
                yield table, file.read_bytes()
                file.unlink()

    def write(self, table: LargeTable, pieces: list[Piece], seed: int) -> None:
        log.info("Sorting the rows of %s into parts", table.path.name)
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        with ExitStack() as stack:
            writers: dict[int | str, pa.RecordBatchWriter] = {}
            for part, rows in self._routed(table, pieces, seed):
                if part not in writers:
                    file = stack.enter_context(pa.OSFile(str(self.folder / f"{table.name}-{part}"), "wb"))
                    writers[part] = stack.enter_context(pa.ipc.new_stream(file, table.schema, options=options))
                writers[part].write_table(rows)
        release_memory()

    def _routed(self, table: LargeTable, pieces: list[Piece], seed: int) -> Iterator[tuple[int | str, pa.Table]]:
        for rows in _chunks(table, pieces):
            ids = table.client_ids(rows)
            yield SAMPLE, rows.filter(table.is_sampled(ids, self.share, seed, self.erased))
            if table.name != "context":
                yield from partitions.rows_by_part(rows, ids, self.starts)


@contextmanager
def split_if_large(
    path: Path | None,
    settings: Settings,
    id_column: str | None,
    erased: Erased,
    *,
    sample_rows: int | None = None,
    scratch: Path | None = None,
) -> Iterator[Split | None]:
    """None for what is to be read whole: small files, or an extract, in which all clients' rows decide who left."""
    pieces = _tidy_pieces(path, settings, id_column)
    tables = list({table.name: table for table, _ in pieces}.values())
    ids, rows = _clients(tables[0], pieces) if pieces else (pd.Series(), 0)
    has_months = any(is_month_name(header) for table in tables[:1] for header in table.schema.names)
    sample_rows = sample_rows or settings.most_training_rows(has_history=has_months)
    if rows <= sample_rows:
        yield None
        return
    ids = ids[~ids.isin(erased.ids_among(ids))]  # a part is known by its least id
    if scratch:
        scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch) as folder:
        starts = partitions.part_starts(ids, rows / partitions.PART_ROWS)
        split = Split(Path(folder), tables, starts, sample_rows / rows, erased)
        for table in tables:
            split.write(table, pieces, settings.seed)
        yield split


def _tidy_pieces(path: Path | None, settings: Settings, id_column: str | None) -> list[Piece]:
    if path is None or not path.exists():
        return []
    files = data_files(path) if path.is_dir() else [path]
    if sum(f.stat().st_size * (PARQUET_SHRINKS if f.suffix == ".parquet" else 1) for f in files) < LARGE_BYTES:
        return []
    try:
        with _without_warnings():
            pieces, _ = find_pieces(path, settings, id_column, on_one_machine=True)
    except UserError as reason:  # if it is a fault of the files, reading them whole will say so
        log.debug("Reading the files whole. %s", reason)
        return []
    read = {table.path for table, _ in pieces}
    return pieces if all(read & {file, *file.parents} for file in files) else []


def _clients(table: LargeTable, pieces: list[Piece]) -> tuple[pd.Series, int]:
    """The distinct ids, and the number of rows."""
    found, count = [], 0
    for rows in _chunks(table, pieces):
        found.append(table.client_ids(rows).dropna().drop_duplicates().astype("str"))
        count += len(rows)
    return pd.concat(found).drop_duplicates(), count


def _chunks(table: LargeTable, pieces: list[Piece]) -> Iterator[pa.Table]:
    return (rows for source, fragment in pieces if source.name == table.name for rows in source.chunks(fragment))


@contextmanager
def _without_warnings() -> Iterator[None]:
    reports = logging.getLogger("churn_engine.data.report")
    level = reports.level
    reports.setLevel(logging.ERROR)
    try:
        yield
    finally:
        reports.setLevel(level)

"""Large tables as pieces that one task can read, through the same reader as any other file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import dataset

from churn_engine.data.bank import TABLES
from churn_engine.data.extract.columns import date_headers, ending_headers
from churn_engine.data.extract.leaving import plain_label
from churn_engine.data.mapping.id_and_month import find_id, is_month_name
from churn_engine.data.parsing.text import by_distinct, ids
from churn_engine.data.report import TableReport, examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.delimited import REPETITIVE, SAMPLE_LINES, Layout, find_layout, stream_delimited
from churn_engine.data.sources.discovery import prepared, table_files
from churn_engine.data.sources.files import DAMAGE, from_arrow, unreadable
from churn_engine.data.sources.names import SUFFIXES, WORKBOOKS, names_table, undated
from churn_engine.data.tables.clients import owners_entries
from churn_engine.data.tables.headers import client_header, find_header
from churn_engine.data.vocabulary import key, mentions
from churn_engine.errors import UserError
from churn_engine.partitions import sample_draws
from churn_engine.settings import Settings, TableSettings
from churn_engine.workspace.erasure.erased import Erased

# Old timestamps in nanoseconds cannot hold a date such as 9999-12-31.
PARQUET = dataset.ParquetFileFormat(dataset.ParquetReadOptions(coerce_int96_timestamp_unit="us"))
BY_PARTS = [name for name in TABLES if name != "complaints"]  # topics are found among all the texts
NO_EXTRACTS = (
    "Spark takes only tidy tables, whose clients table says who left. Run `churn-assistant build` on the same folder, "
    "which derives that on one machine."
)
TRANSACTION_LOGS = ("_delta_log", ".hoodie", "_spark_metadata")


@dataclass(frozen=True)
class LargeTable:
    """`id_header` is the files' name for the client's id, in a table that has one."""

    name: str
    path: Path
    spec: TableSettings
    schema: pa.Schema
    id_header: str | None = None
    layout: Layout | None = None  # of delimited text
    delimiter: str | None = None

    def chunks(self, piece: dataset.Fragment | None) -> Iterator[pa.Table]:
        if self.layout is None:
            yield self.read(piece)
            return
        sheet = self._unprepared(self.schema.empty_table())
        try:
            yield from stream_delimited(self.path, self.layout, sheet)
        except DAMAGE as error:
            raise unreadable(sheet, error) from error

    def read(self, piece: dataset.Fragment) -> pa.Table:
        try:
            return piece.to_table(schema=self.schema, use_threads=False)
        except DAMAGE as error:
            raise _unreadable(piece.path, error) from error

    def sheet(self, tables: Sequence[pa.Table]) -> Sheet:
        return prepared(self._unprepared(pa.concat_tables(tables)))

    def client_ids(self, table: pa.Table) -> pd.Series:
        if self.id_header is None:
            return pd.Series(index=range(len(table)), dtype="str")
        return ids(self._unprepared(table.select([self.id_header])), self.id_header, "category")

    def is_sampled(self, client_ids: pd.Series, share: float, seed: int, erased: Erased) -> np.ndarray:
        """With the sampled clients' rows go the market's figures, and the clips that belong to no client.

        So do erased clients' own rows, which tell every part what names to leave out.
        """
        draws = by_distinct(client_ids, lambda distinct: sample_draws(distinct, seed))
        if erased and self.name == "clients":
            draws = draws.mask(client_ids.isin(erased.ids_among(client_ids.dropna().unique())), 0)
        return np.asarray((draws <= share) | (client_ids.isna() & (self.name in ("calls", "context"))))

    def with_id(self, sheet: Sheet, header: str | None) -> Self:
        """`header` is the id's name in a sheet, after the mapping."""
        if header is None:
            return self
        original = self.spec.columns.get(header, header)
        if {key(header), key(original)} & set(map(key, self.spec.codes)):
            raise sheet.error("Spark cannot recode client ids", f"Remove their codes under {sheet.section}")
        return replace(self, id_header=self._unprepared(self.schema.empty_table()).require(original, "Name the id"))

    def _unprepared(self, table: pa.Table) -> Sheet:
        report = TableReport(name=self.name, source=self.path.name)
        cells = from_arrow(table) if self.layout is None else _as_cells(table)
        return Sheet(cells, self.spec, report, folder=self.path.parent, delimiter=self.delimiter)


def _as_cells(text: pa.Table) -> pd.DataFrame:
    """As the reader of delimited text gives them: in codes where the values repeat."""
    head = text.slice(0, SAMPLE_LINES)
    repeats = [len(column.unique()) <= REPETITIVE * len(head) > 0 for column in head.columns]
    columns = [
        cells.dictionary_encode() if is_coded else cells for cells, is_coded in zip(text.columns, repeats, strict=True)
    ]
    return pa.table(columns, names=list(map(str, range(len(columns))))).to_pandas().set_axis(text.column_names, axis=1)


Piece = tuple[LargeTable, dataset.Fragment | None]  # one row group, or a whole file of text
Rows = tuple[LargeTable, bytes]


def find_pieces(
    path: Path, settings: Settings, id_column: str | None, *, on_one_machine: bool = False
) -> tuple[list[Piece], list[str]]:
    """Every table's pieces, those of the clients first, and the names of the files and folders that are no table's."""
    visible = sorted(p for p in path.iterdir() if not p.name.startswith((".", "_"))) if path.is_dir() else []
    listed = [entry for entry in visible if entry.is_dir() or entry.suffix.lower() in SUFFIXES]
    if settings.extract.derived_by or settings.extract.inactive_months:
        raise UserError(f"This workspace derives who left from an extract. {NO_EXTRACTS}")
    files = table_files(path, listed, settings.tables)
    paths = {name: files[name] for name in BY_PARTS if name in files}
    if queried := [name for name, spec in settings.tables.items() if spec.url]:
        raise UserError(f"Spark reads only Parquet, and workspace.toml queries {examples(queried)}. Export it.")
    opened = {}
    for name, own_path in paths.items():
        more = [entry.name for entry in listed if entry != own_path and undated(entry.name) == undated(own_path.name)]
        if more and (name != "clients" or not names_table(own_path, name, exactly=True)):
            raise UserError(f"{own_path.name} and {examples(more)} are one table. Put them in a folder named {name}.")
        is_text = on_one_machine and own_path.is_file() and own_path.suffix.lower() not in (".parquet", *WORKBOOKS)
        opened[name] = (_open_text if is_text else _open)(name, own_path, settings.tables.get(name, TableSettings()))
    if not opened.get("clients"):
        raise UserError(f"{path} has no clients. Add clients.parquet, as a file or a folder of them. {NO_EXTRACTS}")
    heads = {name: _first_sheet(opening) for name, opening in opened.items() if opening}
    unread = [entry.name for entry in listed if entry not in paths.values()]
    client_id = _client_id(heads["clients"], settings, id_column)
    _refuse_extracts(heads["clients"], unread, settings)
    if on_one_machine:
        _refuse_what_needs_all_rows(heads)
    pieces: list[Piece] = []
    for name, sheet in heads.items():
        header = client_id if name == "clients" else client_header(sheet, client_id)
        if header is None and name not in ("calls", "context"):
            raise sheet.error("no column is plainly the client's id", f"Set columns.client_id under {sheet.section}")
        source = opened[name][0][0].with_id(sheet, header)
        pieces += [(source, fragment) for _, fragment in opened[name]]
    return pieces, unread


def _refuse_extracts(clients: Sheet, unread: list[str], settings: Settings) -> None:
    accounts = [name for name in unread if mentions(name, ["account"])]
    is_named = any(entry.role == "label" for entry in owners_entries(clients, settings.columns).values())
    is_tidy = is_named or any(map(is_month_name, clients.cells)) or plain_label(clients) is not None
    if not is_tidy and (signs := [*ending_headers(clients), *accounts]):
        raise UserError(f"With {examples(signs)} and no label, this is a warehouse extract. {NO_EXTRACTS}")


def _refuse_what_needs_all_rows(heads: dict[str, Sheet]) -> None:
    """`build` gives more than Spark does, and must give the same whatever the files' size."""
    has_months, ledger = any(map(is_month_name, heads["clients"].cells)), heads.get("transactions")
    if not has_months and (ledger or date_headers(heads["clients"])):
        raise UserError("The months, or the day from which dates count, come from all clients' rows.")
    if ledger and not (find_header(ledger, "institution") and find_header(ledger, "kind")):
        raise UserError("Payees and salaries come from all clients' rows.")


def _open_text(name: str, path: Path, spec: TableSettings) -> list[Piece]:
    sheet = Sheet(pd.DataFrame(), spec, TableReport(name=name, source=path.name))
    try:
        layout = find_layout(path, sheet)
    except DAMAGE as error:
        raise unreadable(sheet, error) from error
    layout = replace(layout, schema=pa.schema((place, pa.string()) for place in layout.schema.names))
    schema = pa.schema((header, pa.string()) for header in layout.names)
    table = LargeTable(name, path, spec, schema, layout=layout, delimiter=sheet.delimiter)
    return [(table, None)] if layout.has_rows else []


def _open(name: str, path: Path, spec: TableSettings) -> list[Piece]:
    if any((path / log).exists() for log in TRANSACTION_LOGS):
        raise UserError(f"{path} has a transaction log, so its files may hold deleted rows. Export plain Parquet.")
    try:
        data = dataset.dataset(path, format=PARQUET, partitioning="hive" if path.is_dir() else None)
        files = list(data.get_fragments())
        schemas = [file.physical_schema for file in files]
        schema = pa.unify_schemas([data.schema, *schemas], promote_options="permissive")
        groups = [group for file in files for group in file.split_by_row_group() if group.row_groups[0].num_rows]
    except DAMAGE as error:
        raise _unreadable(path, error) from error
    if len({frozenset(each.names) for each in schemas}) > 1:
        raise UserError(f"The files of {path} do not all have the same columns. Write the table again in one go.")
    source = LargeTable(name, path, spec, pa.schema(field for field in schema if "__index_level_" not in field.name))
    return [(source, group) for group in groups]


def _unreadable(path: Path | str, error: Exception) -> UserError:
    return UserError(f"{path} cannot be read ({' '.join(str(error).split())[:200]}). Give it as Parquet.")


def _first_sheet(pieces: list[Piece]) -> Sheet:
    source, fragment = pieces[0]
    return source.sheet([next(source.chunks(fragment))])


def _client_id(sheet: Sheet, settings: Settings, id_column: str | None) -> str | None:
    if id_column:
        return sheet.require(id_column, "Give one of them to --id")
    named = (header for header, entry in owners_entries(sheet, settings.columns).items() if entry.role == "id")
    return next(named, None) or find_id(sheet, alone=False)[0]


def packed(table: pa.Table) -> bytes:
    """Compressed Arrow, since rows on their way between processes sit in Java's small heap."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as stream:
        stream.write_table(table)
    return bytes(sink.getvalue())


def sheets_of(found: Iterable[Rows]) -> dict[str, Sheet]:
    sources, tables = {}, defaultdict(list)
    for source, rows in found:
        sources[source.name] = source
        tables[source.name].append(pa.ipc.open_stream(rows).read_all())
    return {name: source.sheet(tables[name]) for name, source in sources.items()}

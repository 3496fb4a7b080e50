"""Parquet tables as pieces that one task can read, through the same reader as any other file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa
from pyarrow import dataset

from churn_engine.data.bank import TABLES
from churn_engine.data.mapping.id_and_month import find_id
from churn_engine.data.parsing.text import ids
from churn_engine.data.report import TableReport, examples
from churn_engine.data.settings import TableSettings
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.discovery import prepared, table_files
from churn_engine.data.sources.files import DAMAGE, from_arrow
from churn_engine.data.sources.names import SUFFIXES, undated
from churn_engine.data.tables.clients import owners_entries
from churn_engine.data.tables.headers import client_header
from churn_engine.data.vocabulary import key
from churn_engine.errors import UserError
from churn_engine.settings import Settings

# Old timestamps in nanoseconds cannot hold a date such as 9999-12-31.
PARQUET = dataset.ParquetFileFormat(dataset.ParquetReadOptions(coerce_int96_timestamp_unit="us"))
ON_SPARK = {*TABLES} - {"complaints"}  # topics are found on one machine
NO_EXTRACTS = (
    "Spark takes only tidy tables, whose clients table says who left. Run `churn-assistant build` on the same folder, "
    "which derives that on one machine."
)
TRANSACTION_LOGS = ("_delta_log", ".hoodie", "_spark_metadata")


@dataclass(frozen=True)
class ParquetTable:
    """`id_header` is the files' name for the client's id, in a table that has one."""

    name: str
    path: Path
    spec: TableSettings
    schema: pa.Schema
    id_header: str | None = None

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
        return ids(self._unprepared(table.select([self.id_header])), self.id_header)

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
        return Sheet(from_arrow(table), self.spec, report, folder=self.path.parent)


Piece = tuple[ParquetTable, dataset.Fragment]  # one row group


def find_pieces(folder: Path, settings: Settings, id_column: str | None) -> tuple[list[Piece], list[str]]:
    """Every table's row groups, and the names of the files and folders that are no table's."""
    visible = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "_")))
    listed = [path for path in visible if path.is_dir() or path.suffix.lower() in SUFFIXES]
    if settings.extract.derived_by or settings.extract.inactive_months:
        raise UserError(f"This workspace derives who left from an extract. {NO_EXTRACTS}")
    paths = {name: path for name, path in table_files(folder, listed, settings.tables).items() if name in ON_SPARK}
    if queried := [name for name, spec in settings.tables.items() if spec.url]:
        raise UserError(f"Spark reads only Parquet, and workspace.toml queries {examples(queried)}. Export it.")
    for name, path in paths.items():
        if name != "clients" and (more := [p.name for p in listed if undated(p.name) == undated(path.name)][1:]):
            raise UserError(f"{path.name} and {examples(more)} are one table. Put them in a folder named {name}.")
    opened = {name: _open(name, path, settings.tables.get(name, TableSettings())) for name, path in paths.items()}
    if not opened.get("clients"):
        raise UserError(f"{folder} has no clients. Add clients.parquet, as a file or a folder of them.")
    client_id = _client_id(_first_sheet(opened["clients"]), settings, id_column)
    pieces: list[Piece] = []
    for name, own in opened.items():
        if own:
            sheet = _first_sheet(own)
            header = client_id if name == "clients" else client_header(sheet, client_id)
            source = own[0][0].with_id(sheet, header)
            pieces += [(source, fragment) for _, fragment in own]
    return pieces, [path.name for path in listed if path not in paths.values()]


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
    source = ParquetTable(name, path, spec, pa.schema(field for field in schema if "__index_level_" not in field.name))
    return [(source, group) for group in groups]


def _unreadable(path: Path | str, error: Exception) -> UserError:
    return UserError(f"{path} cannot be read ({' '.join(str(error).split())[:200]}). Give it as Parquet.")


def _first_sheet(pieces: list[Piece]) -> Sheet:
    source, fragment = pieces[0]
    return source.sheet([source.read(fragment)])


def _client_id(sheet: Sheet, settings: Settings, id_column: str | None) -> str | None:
    if id_column:
        return sheet.require(id_column, "Give one of them to --id")
    named = (header for header, entry in owners_entries(sheet, settings.columns).items() if entry.role == "id")
    return next(named, None) or find_id(sheet, alone=False)[0]

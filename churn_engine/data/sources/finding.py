"""Finding each table's file or query, and applying the owner's names and codes to it."""

import logging
from pathlib import Path

from churn_engine.data.bank import TABLES
from churn_engine.data.parsing.text import matches, recode
from churn_engine.data.report import examples
from churn_engine.data.settings import TableSettings
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.files import SUFFIXES, read_file
from churn_engine.data.sources.layout import tidy
from churn_engine.data.vocabulary import mentions, table_named
from churn_engine.errors import UserError

REFUSED_SUFFIXES = (
    ".xls",
    ".xlsb",
    ".ods",
)  # found in a folder all the same, so that no table is passed over in silence


def read_sheets(path: Path | None, specs: dict[str, TableSettings]) -> tuple[dict[str, Sheet], list[str]]:
    """Each table that has a source, and the names of the folder's data files and sheets that are no table's."""
    if path and not path.exists():
        raise UserError(f"{path} does not exist. Give a data file, or a folder of them.")
    listed = _data_files(path) if path and path.is_dir() else []
    files = table_files(path, listed, specs)
    names = [name for name in TABLES if name in files or (name in specs and specs[name].url)]
    if not names:
        among = f" ({examples((file.name for file in listed), 8)})" if listed else ""
        found = f"No table was found in {path}{among}" if path else "No data was given"
        raise UserError(f"{found}. Give a file, name a folder's files {', '.join(TABLES)}, or set [tables.clients].")
    sheets = {name: _read(name, files.get(name), specs.get(name, TableSettings())) for name in names}
    unread = [file.name for file in listed if file not in files.values()]
    for tab in sheets["clients"].other_tabs if "clients" in sheets else ():
        if (name := table_named(tab, exactly=False)) and name not in sheets:
            sheets[name] = _read(name, files["clients"], specs.get(name, TableSettings()))
        elif not any(sheet.tab == tab for sheet in sheets.values()):
            unread.append(f"The sheet {tab!r} of {files['clients'].name}")
    return {name: sheets[name] for name in TABLES if name in sheets}, unread


def _data_files(folder: Path) -> list[Path]:
    visible = (file for file in folder.iterdir() if file.is_file() and not file.name.startswith((".", "~$")))
    return sorted(file for file in visible if file.suffix.lower() in (*SUFFIXES, *REFUSED_SUFFIXES))


def table_files(path: Path | None, listed: list[Path], specs: dict[str, TableSettings]) -> dict[str, Path]:
    if unknown := set(specs) - set(TABLES):
        raise UserError(f"workspace.toml has settings for the table {examples(unknown)}. Use {', '.join(TABLES)}.")
    named = {name: Path(spec.file).expanduser() for name, spec in specs.items() if spec.file}
    if path and not path.is_dir():
        return {name: file for name, file in named.items() if file.is_absolute()} | {_table_of(path): path}
    files = {name: (path or Path()) / file for name, file in named.items()}
    for name, file in files.items():
        if not file.exists():
            raise UserError(f"{file} does not exist. Correct file under [tables.{name}] in workspace.toml.")
    free = [file for file in listed if file not in files.values()]
    for name in [name for name in TABLES if name not in files]:
        found = _named(free, name, exactly=True) or _named(free, name, exactly=False)
        if len(found) > 1:
            cause = f"{examples(file.name for file in found)} could each be the {name} table"
            raise UserError(f"{cause}. Keep one, or join them into one file.")
        if found:
            files[name] = found[0]
    if len(listed) == 1 and not named and not _named(listed, next(iter(files), ""), exactly=True):
        return {_table_of(listed[0]): listed[0]}
    return files


def _named(files: list[Path], table: str, *, exactly: bool) -> list[Path]:
    return [file for file in files if table_named(file.name.partition(".")[0], exactly=exactly) == table]


def _table_of(file: Path) -> str:
    """A file by itself holds clients, unless it is plainly a table that teaches without a label."""
    if _named([file], "transactions", exactly=mentions(file.stem, ["client", "customer"])):
        return "transactions"
    return "calls" if _named([file], "calls", exactly=True) else "clients"


def _read(name: str, file: Path | None, spec: TableSettings) -> Sheet:
    logging.getLogger(__name__).info("Reading %s from %s", name, file.name if file else "the database")
    if file:
        sheet = read_file(file, name, spec)
    else:
        from churn_engine.data.sources.database import read_query  # SQLAlchemy is slow to import

        sheet = read_query(name, spec)
    return prepared(sheet)


def prepared(sheet: Sheet) -> Sheet:
    """The sheet with only its rows of data, under the owner's names and codes."""
    tidy(sheet)
    _apply_mapping(sheet)
    return sheet


def _apply_mapping(sheet: Sheet) -> None:
    spec, remedy = sheet.spec, f"Correct the names under {sheet.section}"
    for name, values in spec.keep.items():
        kept = matches(sheet.cells[sheet.require(name, remedy)], values)
        sheet.set_aside(~kept, f"{name} is not one of the values to keep")
    ours = {name: sheet.cells[sheet.require(theirs, remedy)] for name, theirs in spec.columns.items()}
    replaced = [header for name in ours if (header := sheet.find(name))]
    sheet.cells = sheet.cells.drop(columns=replaced).assign(**ours)
    for name, codes in spec.codes.items():
        header = sheet.require(name, remedy)
        sheet.cells[header] = recode(sheet.cells[header], codes)

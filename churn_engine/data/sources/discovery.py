"""Finding each table's file or query, and applying the owner's names and codes to it."""

import logging
import re
from collections.abc import Collection
from itertools import chain, count
from pathlib import Path

from churn_engine.data.bank import TABLES
from churn_engine.data.parsing.dates import MONTHS
from churn_engine.data.parsing.text import matches, recode
from churn_engine.data.report import examples
from churn_engine.data.settings import TableSettings
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.files import SUFFIXES, read_file
from churn_engine.data.sources.layout import tidy
from churn_engine.data.sources.secrets import holds_secret
from churn_engine.data.tables.headers import EXTRACT, header_of
from churn_engine.data.vocabulary import is_only, key, lists, mentions, table_named, unaccented
from churn_engine.errors import UserError

REFUSED_SUFFIXES = (".xlsb", ".ods")  # found in a folder all the same, so that no table is passed over in silence
HABITS = {"usual_decimal", "usual_day_first"}


def read_sheets(
    path: Path | None, specs: dict[str, TableSettings], *, delivery: bool = False
) -> tuple[dict[str, Sheet], dict[str, str]]:
    """Each table that has a source, every other file and sheet under its own name, and why the rest cannot be read.

    A `delivery` need not hold every file that the settings name.
    """
    if path and not path.exists():
        raise UserError(f"{path} does not exist. Give a data file, or a folder of them.")
    listed = _data_files(path) if path and path.is_dir() else []
    files = table_files(path, listed, specs, delivery=delivery)
    names = [name for name in dict.fromkeys([*TABLES, *specs]) if name in files or (name in specs and specs[name].url)]
    sheets = {name: _read(name, files.get(name), specs.get(name, TableSettings())) for name in names}
    for tab in sheets["clients"].other_tabs if "clients" in sheets else ():
        if (name := table_named(tab, exactly=False)) and name not in sheets:
            files[name] = files["clients"]
            sheets[name] = _read(name, files[name], specs.get(name, TableSettings()))
    for sheet in sheets.values():
        if not delivery and sheet.spec.file and Path(sheet.spec.file).name != sheet.report.source:
            sheet.report.warn(f"{sheet.report.source} was read in place of {sheet.spec.file}, which the settings name.")
    tabs = {(files[name], tab) for name, sheet in sheets.items() for tab in sheet.other_tabs}
    tabs -= {(file, sheets[name].tab) for name, file in files.items()}
    unread = _read_others(
        sheets, [*((file, None) for file in listed if file not in files.values()), *sorted(tabs)], specs
    )
    stated = {name for name, spec in specs.items() if spec.model_dump(exclude_defaults=True).keys() - HABITS}
    if not delivery and (unknown := stated - {*TABLES, "accounts", *sheets}):
        raise UserError(f"workspace.toml has settings for the table {examples(unknown)}. Use {', '.join(TABLES)}.")
    if not sheets:
        raise no_table(path, unread)
    return sheets, unread


def no_table(path: Path | None, unread: dict[str, str]) -> UserError:
    among = f" ({examples(unread, 8)})" if unread else ""
    found = f"No table was found in {path}{among}" if path else "No data was given"
    return UserError(f"{found}. Give a file, name a folder's files {', '.join(TABLES)}, or set [tables.clients].")


def _read_others(
    sheets: dict[str, Sheet], sources: list[tuple[Path, str | None]], specs: dict[str, TableSettings]
) -> dict[str, str]:
    """Adds these files and sheets to `sheets`. One that is no table, such as a read-me, does not stop the rest."""
    unread = {}
    for file, tab in sources:
        name = _own_name(tab or file.name, sheets)
        spec = specs.get(name, TableSettings())
        try:
            sheets[name] = _read(name, file, spec.model_copy(update={"sheet": tab}) if tab else spec)
        except UserError as error:
            if name in EXTRACT["tables"] and file.suffix.lower() != ".txt":
                raise
            unread[f"The sheet {tab!r} of {file.name}" if tab else file.name] = str(error).removesuffix(".")
        else:
            sheets[name].spec = spec
            sources += [] if tab else [(file, other) for other in sheets[name].other_tabs]
    return unread


def _own_name(source: str, taken: Collection[str]) -> str:
    """The same for next month's file."""
    fillers, undated = lists("roles")["table_fillers"], " ".join(_undated(Path(source)))
    known = (
        name
        for name, phrases in EXTRACT["tables"].items()
        if is_only(undated, phrases, [*fillers, *phrases, *(f"{p}s" for p in phrases)])
    )
    plain = "_".join(word for word in undated.split() if not is_only(word, fillers, [])) or "table"
    options = chain(known, [plain], (f"{plain}_{number}" for number in count(2)))
    return next(name for name in options if name not in taken and (name not in TABLES or name == "complaints"))


def renamed(sheet: Sheet, name: str, spec: TableSettings | None) -> Sheet:
    """The sheet as another table, under that table's settings if it has any."""
    sheet.report.name = name
    if spec:
        sheet.spec = spec
        _apply_mapping(sheet)
    return sheet


def _data_files(folder: Path) -> list[Path]:
    visible = (file for file in folder.iterdir() if file.is_file() and not file.name.startswith((".", "~$")))
    return sorted(file for file in visible if file.suffix.lower() in (*SUFFIXES, *REFUSED_SUFFIXES))


def table_files(
    path: Path | None, listed: list[Path], specs: dict[str, TableSettings], *, delivery: bool = False
) -> dict[str, Path]:
    if exposed := [name for name, spec in specs.items() if holds_secret(spec.url or "")]:
        raise UserError(
            f"Under [tables.{exposed[0]}] in workspace.toml, the URL holds a password or a key, which would be stored "
            "with every run. Put it in an environment variable, and name that as password_variable."
        )
    named = {name: Path(spec.file).expanduser() for name, spec in specs.items() if spec.file}
    whole = {name for name in named if not specs[name].sheet}  # the others leave their workbook's other sheets free
    elsewhere = {name: file for name, file in named.items() if file.is_absolute()}
    if path and not path.is_dir():
        own = {name: path for name, file in named.items() if _undated(file) == _undated(path)}
        return elsewhere | own | ({} if whole & own.keys() else {_table_of(path): path})
    named = {name: (path or Path()) / file for name, file in named.items()}
    there = {name: file for name, file in named.items() if file.exists()}
    settled = {name: file for name, file in there.items() if not (delivery and name in elsewhere)}
    files = there | _found(listed, named, settled, whole)
    if (absent := [name for name in named if name not in files]) and not (delivery and path):
        problems = (f"{named[name]} does not exist. Correct file under [tables.{name}]" for name in absent)
        raise UserError(" ".join(f"{problem} in workspace.toml." for problem in problems))
    if len(listed) == 1 and not named and not _named(listed, next(iter(files), ""), exactly=True):
        return {_table_of(listed[0]): listed[0]}
    return files


def _found(listed: list[Path], named: dict[str, Path], settled: dict[str, Path], whole: set[str]) -> dict[str, Path]:
    """Each unsettled table's file: the one in the settings under another date, or else one named after the table."""
    free = [file for file in listed if file not in map(settled.get, whole)]
    redated = {name: [file for file in free if _undated(file) == _undated(named[name])] for name in named}
    free = [file for file in free if not any(file in redated[name] for name in whole)]
    files = {}
    for name in [name for name in dict.fromkeys([*TABLES, *named]) if name not in settled]:
        found = redated.get(name) or _named(free, name, exactly=True) or _named(free, name, exactly=False)
        if len(found) > 1:
            cause = f"{examples(file.name for file in found)} could each be the {name} table"
            raise UserError(f"{cause}. Keep one, or join them into one file.")
        if found:
            files[name] = found[0]
    return files


def _undated(file: Path) -> list[str]:
    """The words of a file's name, without its date and format: next month's file has the same."""
    parts = re.findall(r"[^\W\d_]+", unaccented(re.sub("(?<=[a-z])(?=[A-Z])", " ", file.name)))
    return [word for word in parts if word not in MONTHS and f".{word}" not in SUFFIXES]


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
        kept = matches(
            sheet.cells[header_of(sheet, name if sheet.find(name) else spec.columns.get(name, name), remedy)], values
        )
        sheet.set_aside(~kept, f"{name} is not one of the values to keep")
    ours = {name: sheet.cells[sheet.require(theirs, remedy)] for name, theirs in spec.columns.items() if theirs}
    replaced = [header for name in ours if (header := sheet.find(name))]
    sheet.cells = sheet.cells.drop(columns=replaced).assign(**ours)
    for name, codes in spec.codes.items():
        copies = [own for own, theirs in spec.columns.items() if key(theirs) == key(name) and name not in ours]
        for header in {header_of(sheet, name, remedy), *copies}:
            sheet.cells[header] = recode(sheet.cells[header], codes)

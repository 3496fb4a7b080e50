"""Finding each table's file or query, and applying the owner's names and codes to it."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

from churn_engine.data.bank import TABLES
from churn_engine.data.parsing.text import matches, recode
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.files import read_file
from churn_engine.data.sources.layout import tidy
from churn_engine.data.sources.names import data_files, full_name, names_table, passed_over, undated
from churn_engine.data.sources.secrets import holds_secret
from churn_engine.data.sources.series import check_alike, stack
from churn_engine.data.sources.workbooks import linked_tabs
from churn_engine.data.tables.headers import EXTRACT, header_of
from churn_engine.data.vocabulary import is_only, key, lists, mentions, table_named
from churn_engine.errors import UserError
from churn_engine.settings import TableSettings

Place = tuple[Path, str]  # a workbook and one of its sheets
Words = tuple[tuple[str, ...], tuple[str, ...] | None]  # of the names of a file and its sheet, without their dates
HABITS = {"usual_decimal", "usual_day_first"}


def read_sheets(
    path: Path | None, specs: dict[str, TableSettings], *, delivery: bool = False
) -> tuple[dict[str, Sheet], dict[str, str]]:
    """Each table that has a source, every other file and sheet under its own name, and why the rest cannot be read.

    A `delivery` need not hold every file that the settings name.
    """
    if path and not path.exists():
        raise UserError(f"{path} does not exist. Give a data file, or a folder of them.")
    listed = data_files(path) if path and path.is_dir() else []
    files = table_files(path, listed, specs, delivery=delivery)
    if "clients" in files and not specs.get("clients", TableSettings()).sheet:
        tabs = linked_tabs(files["clients"])
        if tabs and not any(table_named(tab, exactly=False) == "clients" for tab in tabs):
            listed = sorted({files.pop("clients"), *listed})  # the columns will tell which sheet holds them
    found = Found(specs)
    for name in dict.fromkeys([*TABLES, *specs]):
        if name in files or (name in specs and specs[name].url):
            sheet = found.read_table(name, files.get(name))
            if not delivery and sheet.spec.file and Path(sheet.spec.file).name != sheet.report.source:
                sheet.report.warn(
                    f"{sheet.report.source} was read in place of {sheet.spec.file}, which the settings name."
                )
    found.read_rest([file for file in listed if file not in files.values()])
    sheets, unread = {name: stack(series) for name, series in found.series.items()}, found.unread
    if path and path.is_dir():
        unread |= dict.fromkeys(passed_over(path, [*listed, *files.values()]), "its files are not named after it")
    stated = {name for name, spec in specs.items() if spec.model_dump(exclude_defaults=True).keys() - HABITS}
    if not delivery and (unknown := stated - {*TABLES, "accounts", "holders", *sheets}):
        raise UserError(f"workspace.toml has settings for the table {examples(unknown)}. Use {', '.join(TABLES)}.")
    if not sheets:
        raise no_table(path, unread)
    return sheets, unread


def no_table(path: Path | None, unread: dict[str, str]) -> UserError:
    among = f" ({examples(unread, 8)})" if unread else ""
    found = f"No table was found in {path}{among}" if path else "No data was given"
    return UserError(f"{found}. Give a file, name a folder's files {', '.join(TABLES)}, or set [tables.clients].")


@dataclass
class Found:
    """Each table's files or sheets, and why the rest cannot be read."""

    specs: dict[str, TableSettings]
    series: dict[str, list[Sheet]] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    tables_by_words: dict[Words, str] = field(default_factory=dict)
    is_read: dict[Place, bool] = field(default_factory=dict)  # the sheets of the workbooks that were opened

    def read_table(self, name: str, file: Path | None, tab: str | None = None) -> Sheet:
        sheet = self._read(name, file, tab)
        self.series[name] = [sheet]
        if file and not (name == "clients" and sheet.spec.file):
            self.tables_by_words.setdefault(_words(file, tab), name)
        if file and sheet.tab and name != "clients":
            self.tables_by_words.setdefault(_words(file, sheet.tab), name)
        return sheet

    def read_rest(self, files: list[Path]) -> None:
        for file in files:
            tabs: Sequence[str | None] = linked_tabs(file) or (None,)
            for tab in tabs:
                self._read_other(file, tab)
        for file, tab in sorted(place for place, is_read in self.is_read.items() if not is_read):
            self._read_other(file, tab)

    def _read_other(self, file: Path, tab: str | None) -> None:
        """One that is no table, such as a read-me, does not stop the rest."""
        earlier = self.tables_by_words.get(_words(file, tab))
        if earlier and self._continues(earlier, file, tab):
            return
        name = _own_name(tab if tab and undated(tab) else full_name(file), self.series)
        if tab and (table := table_named(tab, exactly=False)) and table not in self.series:
            name = table
        try:
            self.read_table(name, file, tab)
        except UserError as error:
            if name in (*TABLES, "accounts") and file.suffix.lower() != ".txt":
                raise
            self.unread[f"The sheet {tab!r} of {file.name}" if tab else file.name] = str(error).removesuffix(".")

    def _continues(self, name: str, file: Path, tab: str | None) -> bool:
        """Whether this is more of that table, in which case it joins it."""
        first = self.series[name][0]
        is_outranked = first.report.source != file.name and names_table(Path(first.report.source), name, exactly=True)
        if name == "clients" and is_outranked:  # clients.csv is today's, whatever older files lie beside it
            return False
        try:
            check_alike(first, sheet := self._read(name, file, tab))
        except UserError:
            if name in TABLES and (tab is None or undated(tab)):  # a sheet that is only numbered may hold anything
                raise
            return False
        self.series[name].append(sheet)
        return True

    def _read(self, name: str, file: Path | None, tab: str | None) -> Sheet:
        logging.getLogger(__name__).info("Reading %s from %s", name, file.name if file else "the database")
        spec = self.specs.get(name, TableSettings())
        if file is None:
            from churn_engine.data.sources.database import read_query  # SQLAlchemy is slow to import

            return prepared(read_query(name, spec))
        if tab:
            self.is_read[file, tab] = True
        sheet = read_file(file, name, spec.model_copy(update={"sheet": tab}) if tab else spec)
        sheet.spec = spec
        if sheet.tab:
            self.is_read = {(file, other): False for other in sheet.other_tabs} | self.is_read
            self.is_read[file, sheet.tab] = True
        return prepared(sheet)


def _words(file: Path, tab: str | None) -> Words:
    return undated(full_name(file)), undated(tab) if tab else None


def _own_name(source: str, taken: Collection[str]) -> str:
    """The same for next month's file."""
    fillers, words = lists("roles")["table_fillers"], undated(source)
    known = (
        name
        for name, phrases in EXTRACT["tables"].items()
        if is_only(" ".join(words), phrases, [*fillers, *phrases, *(f"{p}s" for p in phrases)])
    )
    plain = "_".join(word for word in words if not is_only(word, fillers, [])) or "table"
    options = chain(known, [plain], (f"{plain}_{number}" for number in count(2)))
    return next(name for name in options if name not in taken and (name not in TABLES or name == "complaints"))


def renamed(sheet: Sheet, name: str, spec: TableSettings | None) -> Sheet:
    """The sheet as another table, under that table's settings if it has any."""
    sheet.report.name = name
    if spec:
        sheet.spec = spec
        _apply_mapping(sheet)
    return sheet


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
        own = {name: path for name, file in named.items() if undated(file.name) == undated(path.name)}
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
    """Each unsettled table's first file: the one in the settings under another date, or else one named after it."""
    free = [file for file in listed if file not in map(settled.get, whole)]
    redated = {name: [file for file in free if undated(file.name) == undated(named[name].name)] for name in named}
    free = [file for file in free if not any(file in redated[name] for name in whole)]
    files = {}
    for name in [name for name in dict.fromkeys([*TABLES, *named]) if name not in settled]:
        found = redated.get(name) or _named(free, name, exactly=True) or _named(free, name, exactly=False)
        if len({_words(file, None) for file in found}) > 1:
            cause = f"{examples(file.name for file in found)} could each be the {name} table"
            raise UserError(f"{cause}. Keep one, or join them into one file.")
        if found:
            files[name] = found[0]
    return files


def _named(files: list[Path], table: str, *, exactly: bool) -> list[Path]:
    return [file for file in files if names_table(file, table, exactly=exactly)]


def _table_of(file: Path) -> str:
    """A file by itself holds clients, unless it is plainly a table that teaches without a label."""
    if _named([file], "transactions", exactly=mentions(file.stem, ["client", "customer"])):
        return "transactions"
    return "calls" if _named([file], "calls", exactly=True) else "clients"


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

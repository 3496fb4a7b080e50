"""What the name of a file, a folder or a sheet says, apart from its date and format."""

import os
import re
from pathlib import Path

from churn_engine.data.parsing.dates import MONTHS
from churn_engine.data.vocabulary import table_named, unaccented

WORKBOOKS = (".xlsx", ".xlsm", ".xls")
SUFFIXES = (".csv", ".tsv", ".txt", ".asc", ".dat", ".psv", ".gz", ".parquet", *WORKBOOKS)
REFUSED_SUFFIXES = (".xlsb", ".ods")  # found in a folder all the same, so that no table is passed over in silence
NUMBERING = re.compile(
    r"(?i)^part-\d[^.]*|^data_\d+(?=\.parquet)|[0-9a-f-]{32,}"  # as Spark, DuckDB and Arrow name their files
    r"|(?<![a-z])(?:[qhmw]|fy|part|sheet|tabelle|feuil|hoja)(?=[_ -]?\d)"
)


def undated(name: str) -> tuple[str, ...]:
    """The words of a name: next month's file has the same."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", NUMBERING.sub("", name))
    words = re.findall(r"[^\W\d_]+", unaccented(spaced))
    return tuple(word for word in words if word not in MONTHS and f".{word}" not in SUFFIXES)


def full_name(file: Path) -> str:
    """A file that is only numbered, as `part-0001.parquet` and `2025-03.csv` are, goes by the name of its folder."""
    if undated(file.name.partition(".")[0]):
        return file.name
    return next((folder.name for folder in file.parents if not _is_period(folder)), file.name)


def names_table(file: Path, table: str, *, exactly: bool) -> bool:
    return table_named(NUMBERING.sub("", full_name(file)).partition(".")[0], exactly=exactly) == table


def data_files(folder: Path, *, nested: bool = False) -> list[Path]:
    """With those of a folder that stands for a period, as `2025` does, or holds the files of one table."""
    found = []
    for path in sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$"))):
        if path.is_file():
            found += [path] if path.suffix.lower() in (*SUFFIXES, *REFUSED_SUFFIXES) else []
        elif path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK | os.X_OK):
            if _is_period(path):
                found += data_files(path, nested=nested)
            elif not nested:
                found += [f for f in data_files(path, nested=True) if undated(full_name(f)) == undated(path.name)]
    return found


def passed_over(folder: Path, listed: list[Path]) -> list[str]:
    """The folders within this one whose data files are not among those listed."""
    inner = [path for path in sorted(folder.iterdir()) if path.is_dir() and not path.name.startswith(".")]
    files = {path.name: [file for file in path.glob("*.*") if file.suffix.lower() in SUFFIXES] for path in inner}
    return [f"The folder {name}" for name in files if set(files[name]) - set(listed)]


def _is_period(folder: Path) -> bool:
    return not undated(folder.name.rpartition("=")[2])

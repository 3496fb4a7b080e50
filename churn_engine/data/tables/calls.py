"""Calls: a clip or an emotion for each row, and clips only from the table's own folder."""

from pathlib import Path

import pandas as pd

from churn_engine.data.parsing.text import by_distinct
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.rows import drop_rows


def complete_calls(sheet: Sheet, table: pd.DataFrame) -> pd.DataFrame:
    blanks = {"client_id": "str", "date": "datetime64[us]"}
    table = table.assign(**{n: pd.Series(index=table.index, dtype=t) for n, t in blanks.items() if n not in table})
    if "audio" in table:
        table["audio"] = _audio_paths(sheet, table["audio"])
    content = table[[name for name in ("audio", "emotion") if name in table]]
    table = drop_rows(sheet, table, content.isna().all(axis=1), "neither audio nor emotion")
    return drop_rows(sheet, table, table["client_id"].notna() & table["date"].isna(), "no date")


def _audio_paths(sheet: Sheet, names: pd.Series) -> pd.Series:
    """Absolute paths. A table must not be able to point the engine at files outside its own folder."""
    folder = (sheet.folder or Path()).resolve()

    def resolve(distinct: pd.Series) -> pd.Series:
        paths = {name: (folder / name.replace("\\", "/")).resolve() for name in distinct}
        if outside := [name for name, path in paths.items() if not path.is_relative_to(folder)]:
            raise sheet.error(f"the audio {examples(outside)} lies outside this table's folder", "Move it there")
        if missing := [name for name, path in paths.items() if not path.is_file()]:
            sheet.report.warn(f"{len(missing):,} audio files do not exist ({examples(missing)}).")
        return pd.Series(map(str, paths.values()), dtype="str")

    return by_distinct(names, resolve)

"""Reading the tables beside `clients`, whose columns are fixed."""

from collections.abc import Collection, Iterable
from pathlib import Path

import pandas as pd

from churn_engine.data.parsing.dates import dates
from churn_engine.data.parsing.kinds import checked, infer_figures
from churn_engine.data.parsing.numbers import numbers
from churn_engine.data.parsing.text import TextType, by_distinct, categories, ids, texts
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.campaigns import complete_campaigns
from churn_engine.data.tables.headers import SHAPES, Headers, require_headers
from churn_engine.data.tables.payees import with_payees
from churn_engine.data.tables.rows import drop_rows, link_clients, one_row_each, sort_rows
from churn_engine.data.tables.transactions import complete_transactions, join_debits_and_credits
from churn_engine.data.vocabulary import key, lists, words
from churn_engine.wording import listed

NUMBERS = ("amount", "balance", "score", "cost")


def find_columns(sheets: dict[str, Sheet], id_header: str | None) -> dict[str, Headers]:
    """The headers of each table but `clients`, whose name for the id is `id_header`."""
    if "transactions" in sheets:
        join_debits_and_credits(sheets["transactions"])
    return require_headers([sheet for name, sheet in sheets.items() if name != "clients"], id_header)


def read_tables(
    sheets: dict[str, Sheet], id_header: str | None, spellings: dict[str, list[str]] | None = None
) -> dict[str, pd.DataFrame]:
    """Every table but `clients`. Products are named in two of them, which must spell them alike."""
    tables: dict[str, pd.DataFrame] = {}
    for name, headers in find_columns(sheets, id_header).items():
        tables[name] = read_table(sheets[name], headers, spellings or {"product": distinct(tables.values(), "product")})
    return tables


def distinct(tables: Iterable[pd.DataFrame], column: str) -> list[str]:
    return [value for table in tables if column in table for value in table[column].dropna().unique().tolist()]


def read_table(sheet: Sheet, headers: Headers, spellings: dict[str, list[str]]) -> pd.DataFrame:
    """`spellings` are those to prefer, by column."""
    name = sheet.report.name
    shape = SHAPES[name]
    unused = set(sheet.cells) - {*headers.values(), *map(sheet.find, sheet.spec.columns.values())}
    columns = {
        ours: _read(sheet, ours, header, spellings.get(ours, []), shape.text) for ours, header in headers.items()
    }
    table = pd.DataFrame(columns | (_signals(sheet, unused) if shape.signals else {}), copy=False)
    if name == "transactions":
        table, unused = complete_transactions(sheet, table, unused)
    if name == "calls":
        table = complete_calls(sheet, table)
    if name == "campaigns":
        table = complete_campaigns(sheet, table, headers["group"])
    if not shape.signals:
        _report_unread(
            sheet, unused - {*map(sheet.find, sheet.spec.keep)}, [n for n in shape.optional if n not in headers]
        )
    sheet.release()
    for column in shape.filled:
        table = drop_rows(sheet, table, table[column].isna(), f"no {column}")
    return with_payees(sheet, table) if name == "transactions" else table


def settle_table(
    sheet: Sheet, table: pd.DataFrame, client_ids: pd.Series | None, expected: Collection[str]
) -> pd.DataFrame:
    """The table tied to its clients and sorted, under the names that a run has for its columns, if there is one."""
    names = {key(name): name for name in expected}
    table = table.rename(columns=lambda name: names.get(key(name), name))
    if (
        len(table)
        and sheet.report.name not in ("calls", "literacy", "complaints")
        and (missing := set(expected) - set(table))
    ):
        raise sheet.error(f"the models need figures or values for {examples(missing, 20)}", "Add them, or build anew")
    if expected and sheet.report.name == "transactions" and (added := sorted(set(table) - set(expected))):
        # Beside rows that have a kind, the run's own would have a blank one, and stop being outflows.
        sheet.report.warn(f"The run was built without {examples(added)}, which only a new build will read.")
        table = table.drop(columns=added)
    if client_ids is not None and "client_id" in table:
        table = link_clients(sheet, table, client_ids)
    table = sort_rows(table)
    keys = [column for column in SHAPES[sheet.report.name].unique if column in table]
    return one_row_each(sheet, table, keys, f"Keep one row per {' and '.join(keys)}") if keys else table


def _report_unread(sheet: Sheet, headers: set[str], lacking: list[str]) -> None:
    if headers:
        settings = listed((f'columns.{name} = "..."' for name in lacking), "or")
        remedy = f" To use one, set {settings} under {sheet.section}." if lacking else ""
        sheet.report.warn(f"These columns were not read: {examples(headers, 30)}.{remedy}")


def _read(sheet: Sheet, name: str, header: str, known: list[str], text: TextType) -> pd.Series:
    if name in ("client_id", "speaker"):
        return ids(sheet, header, text)
    if name in ("date", "month"):
        return checked(sheet, header, dates(sheet, header, monthly=name == "month"), "dates")
    if name in NUMBERS:
        return checked(sheet, header, numbers(sheet, header), "numbers")
    if name == "description":
        return sheet.cells[header]
    if name in ("audio", "text"):
        return texts(sheet.cells[header])
    values = categories(sheet.cells[header], known, text)
    if name == "kind":
        return by_distinct(values, lambda kinds: kinds.map(_our_kind).astype("str").astype(text))
    return values.str.lower() if name == "emotion" else values


def _our_kind(kind: str) -> str:
    """`TRANSFER` and `Virement` are both "transfer". Any kind that is not ours stays as it is spelled."""
    english = " ".join(words(kind))
    return english if english in lists("values")["transaction_kinds"] else kind


def _signals(sheet: Sheet, headers: set[str]) -> dict[str, pd.Series]:
    """The other columns as numbers, under lower-case names so that a header's case changes nothing."""
    signals = {}
    for header in sorted(headers, key=key):
        kind, values = infer_figures(sheet, header)
        if kind in ("number", "flag") or not values.count():
            signals["_".join(header.lower().split())] = values.astype(float)
        else:
            sheet.report.warn(f"Column {header!r} holds no figures and was not used.")
    return signals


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

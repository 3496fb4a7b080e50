"""Reading the tables beside `clients`, whose columns are fixed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from churn_engine.data.mapping.id_and_month import id_rank, one_row_each
from churn_engine.data.ordering import order_by
from churn_engine.data.parsing.dates import dates
from churn_engine.data.parsing.kinds import checked, infer
from churn_engine.data.parsing.numbers import numbers
from churn_engine.data.parsing.text import by_distinct, categories, ids, matches, texts, truth
from churn_engine.data.report import DUPLICATE, examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import is_only, key, lists, words

NUMBERS = ("amount", "balance", "score")
TRANSACTION_ID = "transaction_id"


@dataclass(frozen=True)
class Shape:
    filled: tuple[str, ...]  # a row without one of these is set aside
    present: tuple[str, ...] = ()  # must be there, and may be blank
    optional: tuple[str, ...] = ()
    unique: tuple[str, ...] = ()
    signals: bool = False  # every other numeric column is kept


SHAPES = {
    "transactions": Shape(("client_id", "date", "amount"), ("institution",), ("kind", "product", "balance")),
    "activity": Shape(("client_id", "date"), signals=True),
    "balances": Shape(("client_id", "month", "product", "balance")),
    "context": Shape(("month",), unique=("month",), signals=True),
    "literacy": Shape(("client_id", "score"), optional=("date",), unique=("client_id", "date")),
    "calls": Shape((), optional=("client_id", "date", "audio", "emotion", "speaker")),
}


def read_table(sheet: Sheet, id_header: str | None, known: dict[str, list[str]]) -> pd.DataFrame:
    """`id_header` is the clients table's name for the id; `known` holds the spellings to prefer, by column."""
    name = sheet.report.name
    shape = SHAPES[name]
    if name == "transactions":
        _join_debits_and_credits(sheet)
    headers = _headers(sheet, shape, id_header)
    table = pd.DataFrame({ours: _read(sheet, ours, header, known.get(ours, [])) for ours, header in headers.items()})
    used = {*headers.values(), *map(sheet.find, sheet.spec.columns.values())}
    if shape.signals:
        table = table.assign(**_signals(sheet, used))
    if name == "transactions":
        _warn_without_kind(sheet, headers, set(sheet.cells) - used)
        table = _drop_redelivered(sheet, _sign_amounts(sheet, table))
    if name == "calls":
        table = _complete_calls(sheet, table)
    for column in shape.filled:
        table = drop_rows(sheet, table, table[column].isna(), f"no {column}")
    if keys := [column for column in shape.unique if column in table]:
        table = one_row_each(sheet, table, keys, f"Keep one row per {' and '.join(keys)}")
    return table


def drop_rows(sheet: Sheet, table: pd.DataFrame, rows: pd.Series, reason: str) -> pd.DataFrame:
    sheet.report.put_aside(reason, int(rows.sum()))
    return table[~rows] if rows.any() else table


def sort_rows(table: pd.DataFrame) -> pd.DataFrame:
    """By client and time, then by content, so that the source's order leaves no trace."""
    leading = [name for name in ("client_id", "date", "month") if name in table]
    position = np.zeros(len(table), dtype=np.int64)
    for name in leading:
        codes, distinct = pd.factorize(table[name], sort=True, use_na_sentinel=False)
        position = position * len(distinct) + codes
    rest = table[sorted(set(table) - set(leading))]

    def content(rows: np.ndarray) -> list[np.ndarray]:
        return [pd.util.hash_pandas_object(rest.take(rows), index=False).to_numpy()] if rest.shape[1] else []

    return table.take(order_by(position, content)).reset_index(drop=True)


def _headers(sheet: Sheet, shape: Shape, id_header: str | None) -> dict[str, str]:
    found = {}
    for name in (*shape.filled, *shape.present, *shape.optional):
        header = client_header(sheet, id_header) if name == "client_id" else _header(sheet, name)
        # A "type" of debit or credit says nothing of the kind.
        if header and not (name == "kind" != key(header) and _is_direction(sheet.cells[header])):
            found[name] = header
        elif name not in shape.optional:
            sheet.require(name, f'Name the one to use as columns.{name} = "..." under {sheet.section}')
    return found


def client_header(sheet: Sheet, id_header: str | None) -> str | None:
    named = [header for header in sheet.cells if id_rank(header) > 2]
    return sheet.find("client_id", *filter(None, [id_header]), *(named if len(named) == 1 else []))


def _header(sheet: Sheet, name: str) -> str | None:
    """The one header that says our name or another for it, also abbreviated or with a currency: `Txn Amt (GBP)`."""
    currencies = {*lists("values")["currency_codes"], *lists("values")["currency_signs"]}
    for phrase in (name, *lists("roles")["table_columns"].get(name, [])):
        worded = [header for header in sheet.cells if is_only(header, [phrase], currencies)]
        if header := sheet.find(phrase, *(worded if len(worded) == 1 else [])):
            return header
    return None


def _join_debits_and_credits(sheet: Sheet) -> None:
    """A statement's two columns become one signed amount."""
    debit, credit = _header(sheet, "debit"), _header(sheet, "credit")
    if debit and credit and not _header(sheet, "amount"):
        out, into = (_read(sheet, "amount", header, []) for header in (debit, credit))
        # Where debits are positive, a negative one is a reversal.
        out = -out if (out > 0).sum() >= (out < 0).sum() else out
        sheet.cells = sheet.cells.drop(columns=[debit, credit]).assign(amount=out.add(into, fill_value=0))


def _read(sheet: Sheet, name: str, header: str, known: list[str]) -> pd.Series:
    if name in ("client_id", "speaker"):
        return ids(sheet, header)
    if name in ("date", "month"):
        return checked(sheet, header, dates(sheet, header, monthly=name == "month"), "dates")
    if name in NUMBERS:
        return checked(sheet, header, numbers(sheet, header), "numbers")
    if name == "audio":
        return texts(sheet.cells[header])
    values = categories(
        sheet.cells[header], [*lists("values")["transaction_kinds"], *known] if name == "kind" else known
    )
    return values.str.lower() if name == "emotion" else values


def _signals(sheet: Sheet, used: set[str | None]) -> dict[str, pd.Series]:
    """The other columns as numbers, under lower-case names so that a header's case changes nothing."""
    signals = {}
    for header in sorted(set(sheet.cells) - used, key=key):
        kind, values = infer(sheet, header)
        if kind == "flag" and values.dtype == "str":
            values = values.map(truth, na_action="ignore")
        if kind in ("number", "flag") or not values.count():
            signals["_".join(header.lower().split())] = values.astype(float)
        else:
            sheet.report.warn(f"Column {header!r} holds no figures and was not used.")
    return signals


def _warn_without_kind(sheet: Sheet, headers: dict[str, str], unused: set[str]) -> None:
    if unused and "kind" not in headers:
        sheet.report.warn(
            "There is no kind column, so every debit that names an institution counts as a transfer. If one of "
            f'{examples(unused, 8)} tells transfers from other debits, set columns.kind = "..." under {sheet.section}.'
        )


def _sign_amounts(sheet: Sheet, table: pd.DataFrame) -> pd.DataFrame:
    outgoing = sheet.spec.outgoing
    if not outgoing and len(table) and not (table["amount"] < 0).any():
        outgoing = _direction_column(sheet)
        if not outgoing:
            sheet.report.warn(
                f"No amount is negative, so no money leaves. If some does, set outgoing under {sheet.section}."
            )
    if not outgoing:
        return table
    remedy = f"Correct outgoing under {sheet.section}"
    out = np.any([matches(sheet.cells[sheet.require(name, remedy)], codes) for name, codes in outgoing.items()], axis=0)
    return table.assign(amount=table["amount"].mask(out, -table["amount"].abs()))


def _direction_column(sheet: Sheet) -> dict[str, tuple[str, ...]]:
    for header in sorted(sheet.cells):
        if _is_direction(sheet.cells[header]):
            sheet.report.warn(f"Amounts have no sign, so column {header!r} was used to tell which go out.")
            return {header: tuple(lists("values")["outgoing"])}
    return {}


def _is_direction(cells: pd.Series) -> bool:
    """Whether a column holds nothing but debit and credit, in one of their spellings."""
    outgoing, incoming, values = lists("values")["outgoing"], lists("values")["incoming"], cells.drop_duplicates()
    return bool(len(values) < 10 and matches(values, outgoing).any() and matches(values, outgoing + incoming).all())


def _drop_redelivered(sheet: Sheet, table: pd.DataFrame) -> pd.DataFrame:
    """Two equal payments on one day can both be real, so a repeat is dropped only if its transaction id repeats."""
    marks = lists("roles")["id"]["marks"]
    named = [h for h in sorted(sheet.cells) if is_only(h, ["transaction"], marks) and words(h)[-1] in marks]
    if not named:
        return table
    reference = texts(sheet.cells[named[0]])
    shared = reference.duplicated(keep=False) & reference.notna()
    repeats = table[shared].assign(**{TRANSACTION_ID: reference}).duplicated() if shared.any() else shared
    return drop_rows(sheet, table, repeats.reindex(table.index, fill_value=False), DUPLICATE)


def _complete_calls(sheet: Sheet, table: pd.DataFrame) -> pd.DataFrame:
    if "audio" not in table and "emotion" not in table:
        sheet.require("audio", f"Add audio or emotion, or name them as columns under {sheet.section}")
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

"""A client in tables: their own rows, their names, and where other clients' rows mention them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import permutations

import pyarrow as pa
import pyarrow.compute as pc

from churn_engine.schema import Column
from churn_engine.workspace.erasure.person import Person

LONGEST_NAME = 5  # in words. A longer value is an address or a remark, whose single words name nobody.
COMMON = 3  # a word in the rows of this many other clients is also an institution's, a place's or a thing's


def own_rows(table: pa.Table, ids: Collection[str]) -> pa.ChunkedArray:
    return pc.is_in(table["client_id"].cast(pa.large_string()), pa.array(list(ids), pa.large_string()))


def names_in(table: pa.Table, ids: Collection[str], columns: Iterable[Column]) -> set[str]:
    """The client's names, addresses and numbers, each word of a name, and a first name beside a surname."""
    named = {column.name for column in columns if column.role == "name" and column.kind != "date"}
    rows = table.filter(own_rows(table, ids))
    cells = (cell for name in named.intersection(rows.column_names) for cell in rows[name].unique().to_pylist())
    values = {" ".join(str(cell).split()) for cell in cells if cell is not None} - {""}
    names = [value for value in values if len(value.split()) <= LONGEST_NAME and not re.search(r"[\d@]", value)]
    words = {word for name in names for word in re.findall(r"[^\W\d_]{3,}", name)}
    return {*values, *words, *map(" ".join, permutations(names, 2))}


def shared_names(
    names: Collection[str], ids: Collection[str], tables: Iterable[pa.Table], columns: Iterable[Column]
) -> set[str]:
    """Those that another client or a manager has too, or that are common words in this data."""
    naming = {column.name for column in columns if column.role in ("name", "manager")}
    shared, users = set[str](), defaultdict[str, set[str]](set)
    for table in tables if names else ():
        others = table.filter(pc.invert(own_rows(table, ids)))
        for heading in _text_columns(others):
            for name, cells in _holding(others[heading].unique(), names):
                if heading in naming and any(_is_namesake(cell, name) for cell in cells.to_pylist()):
                    shared.add(name)
                elif name.isalpha():
                    users[name].update(
                        others["client_id"].filter(pc.is_in(others[heading], cells)).unique().to_pylist()
                    )
    return shared | {name for name, clients in users.items() if len(clients) >= COMMON}


def _is_namesake(cell: str, name: str) -> bool:
    """A longer cell is a remark, which mentions the client."""
    return len(cell.split()) <= max(LONGEST_NAME, len(name.split()))


def _holding(cells: pa.Array, names: Iterable[str]) -> Iterator[tuple[str, pa.Array]]:
    for name in names:
        pattern = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
        near = cells.filter(pc.match_substring(cells, name, ignore_case=True)).to_pylist()
        if found := list(filter(pattern.search, near)):
            yield name, pa.array(found, cells.type)


def without(table: pa.Table, person: Person, columns: Sequence[Column]) -> tuple[pa.Table, Counter[str]]:
    """The table without the client's `rows`, or the `mentions` of them in other rows, and the count of both."""
    removed = Counter[str]()
    if "client_id" in table.column_names and (count := pc.sum(own := own_rows(table, person.ids)).as_py()):
        table, removed["rows"] = table.filter(pc.invert(own)), count
    ids = {column.name for column in columns if column.role == "id"}
    for name in set(_text_columns(table)) - ids if person.hint else ():
        cells = table[name].unique()
        near = cells.filter(pc.match_substring_regex(cells, person.hint, ignore_case=True)).to_pylist()
        if blanked := {cell: new for cell in near if (new := person.blanked(cell)) != cell}:
            places = pc.index_in(table[name], pa.array(list(blanked), cells.type))
            column = pc.coalesce(pc.take(pa.array(list(blanked.values()), cells.type), places), table[name])
            table = table.set_column(table.column_names.index(name), table.field(name), column)
            removed["mentions"] += pc.count(places).as_py()
    return table, removed


def _text_columns(table: pa.Table) -> list[str]:
    texts = (pa.string(), pa.large_string())
    return [field.name for field in table.schema if field.type in texts and field.name != "client_id"]

"""A run's tables on disk: whole, or as a patch that holds only the cells in which one differs from a later table.

A patch finds a row by its client and its place among their rows. So a client can be taken out of a table and of its
patches alike, and the rest still apply.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

SUFFIX = ".patch.zst"
# Rows are sorted by client, so small row groups let one client be read without the rest.
ROW_GROUP = 16_384
CELLS_A_GROUP = 2**19  # a table of hundreds of features has shorter groups
# A patch's own columns, after the table's. In those, a null stands for the later table's cell.
PLACE, ABSENT, BLANK = "_patch_place", "_patch_absent", "_patch_blank_"


def read(path: Path) -> pa.Table:
    if not path.name.endswith(SUFFIX):
        with pq.ParquetFile(path) as file:
            return file.read()
    with pa.input_stream(path, compression="zstd") as stream:
        return pq.ParquetFile(pa.BufferReader(stream.read())).read()


def write(table: pa.Table, path: Path) -> None:
    repeating = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    if not path.name.endswith(SUFFIX):
        pq.write_table(
            table, path, row_group_size=min(ROW_GROUP, CELLS_A_GROUP // table.num_columns), use_dictionary=repeating
        )
        return
    # Compressed as a whole, since most of a small patch is its footer.
    fractions = [name for name in table.column_names if name not in repeating]
    with pa.output_stream(path, compression="zstd") as stream:
        options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
        pq.write_table(table, stream, use_byte_stream_split=fractions, **options)


def patch_of(table: pa.Table, later: pa.Table) -> pa.Table:
    """What `applied` needs to make `table` from `later`. Both are in order of client."""
    clients, later_clients = _client_numbers(table, later)
    own, theirs = _keys(clients), _keys(later_clients)
    counterparts, is_changed = _rows_at(later, theirs, own), ~np.isin(own, theirs)
    cells, marks = {}, {PLACE: pa.array(own % 2**32), ABSENT: pa.array(np.zeros(len(own), bool))}
    for field in table.schema:
        column, base = table[field.name], _column(counterparts, field)
        is_same = pc.or_(pc.equal(column, base).fill_null(False), pc.and_(column.is_null(), base.is_null()))
        is_changed |= ~is_same.to_numpy()
        cells[field.name] = pc.if_else(is_same, pa.scalar(None, field.type), column)
        if pc.any(blank := pc.and_(column.is_null(), base.is_valid())).as_py():
            marks[BLANK + field.name] = blank
    changed = pa.table(cells | {"client_id": table["client_id"]} | marks).filter(is_changed)
    is_absent = ~np.isin(theirs, own)
    absent = {"client_id": later["client_id"], PLACE: theirs % 2**32, ABSENT: is_absent}
    both = pa.concat_tables([changed, pa.table(absent).filter(is_absent)], promote_options="permissive")
    return both.replace_schema_metadata(table.schema.metadata)


def applied(patch: pa.Table, later: pa.Table) -> pa.Table:
    clients, later_clients = _client_numbers(patch, later)
    own, theirs = clients * 2**32 + patch[PLACE].to_numpy(), _keys(later_clients)
    is_absent = patch[ABSENT].to_numpy()
    keys = np.setdiff1d(np.union1d(own, theirs), own[is_absent], assume_unique=True)
    changes, counterparts = _rows_at(patch, own, keys), _rows_at(later, theirs, keys)
    fields, columns = list(patch.schema)[: patch.column_names.index(PLACE)], []
    for field in fields:
        base = _column(counterparts, field)
        if BLANK + field.name in patch.column_names:
            base = pc.if_else(changes[BLANK + field.name].fill_null(False), pa.scalar(None, field.type), base)
        columns.append(pc.coalesce(changes[field.name], base))
    return pa.table(columns, schema=pa.schema(fields, patch.schema.metadata))


def _client_numbers(first: pa.Table, second: pa.Table) -> list[np.ndarray]:
    """Each row's client in both tables, as numbers in the order of their ids."""
    ids = pd.concat([table["client_id"].to_pandas().astype("str") for table in (first, second)])
    return np.split(pd.factorize(ids, sort=True, use_na_sentinel=False)[0].astype(np.int64), [len(first)])


def _keys(clients: np.ndarray) -> np.ndarray:
    """A row's client and its place among their rows, as one number."""
    return np.asarray(clients * 2**32 + pd.Series(clients).groupby(clients).cumcount().to_numpy())


def _rows_at(table: pa.Table, own: np.ndarray, wanted: np.ndarray) -> pa.Table:
    """A row of nulls stands for each key that the table lacks."""
    places = pd.Index(own).get_indexer(wanted)
    return table.take(pa.array(places, mask=places < 0))


def _column(table: pa.Table, field: pa.Field) -> pa.ChunkedArray:
    """A column that was dropped, or changed its type, has nothing in common with the earlier one."""
    if field.name in table.column_names and table[field.name].type == field.type:
        return table[field.name]
    return pa.chunked_array([pa.nulls(len(table), field.type)])

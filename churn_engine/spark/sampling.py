"""The seeded sample of clients that decides the mapping, trains the models and sets the parts' bounds."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
from pyspark import RDD

from churn_engine.data.sheet import Sheet
from churn_engine.errors import UserError
from churn_engine.spark.sources import ParquetTable, Piece
from churn_engine.spark.tasks import results, returning_mistakes
from churn_engine.workspace.sample import sample_draws

Rows = tuple[ParquetTable, bytes]


def highest_draw(pieces: "RDD[Piece]", size: int, seed: int) -> float:
    """The draw up to which `size` clients lie, which is also about their share of all."""

    def lowest(*draws: pd.Series | UserError) -> pd.Series | UserError:
        mistake = next((each for each in draws if isinstance(each, UserError)), None)
        return mistake or pd.concat(draws).drop_duplicates().nsmallest(size + 1)

    def of_piece(piece: Piece) -> pd.Series | UserError:
        source, fragment = piece
        return lowest(sample_draws(source.client_ids(source.read(fragment)).dropna(), seed))

    draws = pieces.filter(lambda piece: piece[0].name == "clients").map(returning_mistakes(of_piece)).treeReduce(lowest)
    if isinstance(draws, UserError):
        raise draws
    return float(draws.iloc[size - 1]) if len(draws) > size else 1.0


def sample_sheets(pieces: "RDD[Piece]", highest: float, seed: int) -> dict[str, Sheet]:
    """The sampled clients' rows, with the market's figures and the clips that belong to no client."""

    def of_piece(piece: Piece) -> Rows:
        source, fragment = piece
        table = source.read(fragment)
        ids = source.client_ids(table)
        kept = (sample_draws(ids.fillna(""), seed) <= highest).where(ids.notna(), source.name in ("calls", "context"))
        return source, packed(table.filter(kept.to_numpy(bool)))

    return sheets_of(results(pieces, of_piece))


def packed(table: pa.Table) -> bytes:
    """Compressed Arrow, since rows on their way between processes sit in Java's small heap."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as stream:
        stream.write_table(table)
    return bytes(sink.getvalue())


def sheets_of(found: Iterable[Rows]) -> dict[str, Sheet]:
    sources, tables = {}, defaultdict(list)
    for source, rows in found:
        sources[source.name] = source
        tables[source.name].append(pa.ipc.open_stream(rows).read_all())
    return {name: source.sheet(tables[name]) for name, source in sources.items()}

"""The seeded sample of clients that decides the mapping, trains the models and sets the parts' bounds."""

import pandas as pd
from pyspark import RDD

from churn_engine.data.sheet import Sheet
from churn_engine.errors import UserError
from churn_engine.large.sources import Piece, Rows, packed, sheets_of
from churn_engine.spark.tasks import results, returning_mistakes
from churn_engine.workspace.erasure.erased import Erased
from churn_engine.workspace.sample import sample_draws


def highest_draw(pieces: "RDD[Piece]", size: int, seed: int) -> float:
    """The draw up to which `size` clients lie, which is also about their share of all."""

    def lowest(*draws: pd.Series | UserError) -> pd.Series | UserError:
        mistake = next((each for each in draws if isinstance(each, UserError)), None)
        return mistake or pd.concat(draws).drop_duplicates().nsmallest(size + 1)

    def of_piece(piece: Piece) -> pd.Series | UserError:
        source, fragment = piece
        return lowest(sample_draws(source.client_ids(source.read(fragment)).dropna().astype("str"), seed))

    draws = pieces.filter(lambda piece: piece[0].name == "clients").map(returning_mistakes(of_piece)).treeReduce(lowest)
    if isinstance(draws, UserError):
        raise draws
    return float(draws.iloc[size - 1]) if len(draws) > size else 1.0


def sample_sheets(pieces: "RDD[Piece]", highest: float, seed: int, erased: Erased) -> dict[str, Sheet]:
    """The sampled clients' rows, with the market's figures and the clips that belong to no client."""

    def of_piece(piece: Piece) -> Rows:
        source, fragment = piece
        table = source.read(fragment)
        return source, packed(table.filter(source.is_sampled(source.client_ids(table), highest, seed, erased)))

    return sheets_of(results(pieces, of_piece))

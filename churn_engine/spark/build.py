"""From a folder of Parquet tables to a published run: trained on a sample here, scored on Spark's executors."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import pandas as pd
from pyspark import RDD, SparkContext

from churn_engine.data.load import Loaded, load_sheets
from churn_engine.data.sheet import Sheet
from churn_engine.errors import UserError
from churn_engine.large.reading import Reader
from churn_engine.large.sources import Piece, Rows, find_pieces, packed, sheets_of
from churn_engine.partitions import part_starts, sample_draws
from churn_engine.workspace.build import with_simulation
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.erasure.erased import Erased
from churn_engine.workspace.gate.gate import Gate
from churn_engine.workspace.gate.objections import NO_CONSENT, Consent
from churn_engine.workspace.run import Run
from churn_engine.workspace.tallies import ScoreTally
from churn_engine.workspace.training import Part, Stored, train_and_publish
from churn_engine.workspace.workspace import Workspace

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")


def build_on_spark(
    spark: SparkContext,
    workspace: Workspace,
    path: Path,
    *,
    sample_clients: int,
    part_clients: int,
    target: str | None = None,
    id_column: str | None = None,
    consent: Consent = NO_CONSENT,
) -> Run:
    """The executors must see `path` and the workspace under the same names as the driver."""
    with workspace.building() as folder:
        written = workspace.settings()
        settings = with_simulation(written, path)
        found, unread = find_pieces(path.absolute(), settings, id_column)
        pieces = spark.parallelize(found, min(len(found), 4 * spark.defaultParallelism))
        log.info("Drawing a sample of at most %s clients", f"{sample_clients:,}")
        share = _highest_draw(pieces, sample_clients, settings.seed)
        sheets = _sample_sheets(pieces, share, settings.seed, erased := workspace.erased())
        sample = load_sheets(sheets, unread, settings, target, id_column)
        ids = sample.bank.clients["client_id"]
        ids = ids[~ids.isin(erased.ids_among(ids.unique()))]  # a part is known by its least id
        draft = Draft(folder, part_starts(ids, ids.nunique() / share / part_clients))

        def on_executors(store: Callable[[Part], ScoreTally], parts: list[Part]) -> list[ScoreTally]:
            return _results(spark.parallelize(parts, len(parts)), store)

        gate = Gate.before_build(workspace, consent, settings)
        run = train_and_publish(workspace, _store(draft, pieces, sample, share, erased), gate, "operator", on_executors)
        workspace.save_settings(run.manifest.settings, written)
        return run


def _store(draft: Draft, pieces: "RDD[Piece]", sample: Loaded, share: float, erased: Erased) -> Stored:
    log.info("Reading every client's rows, in %d parts", len(draft.starts))
    reader = Reader.of(sample, draft, erased)
    routed = pieces.filter(lambda piece: piece[0].name != "context").flatMap(reader.route)
    parts = _results(routed.groupByKey(len(draft.starts), int), reader.store)
    return reader.stored(parts, sample, share, "Built on Spark.")


def _highest_draw(pieces: "RDD[Piece]", size: int, seed: int) -> float:
    """The draw up to which `size` clients lie, which is also about their share of all."""

    def lowest(*draws: pd.Series | UserError) -> pd.Series | UserError:
        mistake = next((each for each in draws if isinstance(each, UserError)), None)
        return mistake or pd.concat(draws).drop_duplicates().nsmallest(size + 1)

    def of_piece(piece: Piece) -> pd.Series | UserError:
        source, fragment = piece
        return lowest(sample_draws(source.client_ids(source.read(fragment)).dropna().astype("str"), seed))

    draws = (
        pieces.filter(lambda piece: piece[0].name == "clients").map(_returning_mistakes(of_piece)).treeReduce(lowest)
    )
    if isinstance(draws, UserError):
        raise draws
    return float(draws.iloc[size - 1]) if len(draws) > size else 1.0


def _sample_sheets(pieces: "RDD[Piece]", highest: float, seed: int, erased: Erased) -> dict[str, Sheet]:
    """The sampled clients' rows, with the market's figures and the clips that belong to no client."""

    def of_piece(piece: Piece) -> Rows:
        source, fragment = piece
        table = source.read(fragment)
        return source, packed(table.filter(source.is_sampled(source.client_ids(table), highest, seed, erased)))

    return sheets_of(_results(pieces, of_piece))


def _returning_mistakes(work: Callable[[Item], Result]) -> Callable[[Item], Result | UserError]:
    """If a user's mistake were raised, Spark would try the task again and then bury the message in a Java trace."""

    def guarded(item: Item) -> Result | UserError:
        try:
            return work(item)
        except UserError as error:
            return error

    return guarded


def _results(items: "RDD[Item]", work: Callable[[Item], Result]) -> list[Result]:
    found = []
    for result in items.map(_returning_mistakes(work)).collect():
        if isinstance(result, UserError):
            raise result
        found.append(result)
    return found

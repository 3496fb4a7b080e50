"""From a folder of Parquet tables to a published run: trained on a sample here, scored on Spark's executors."""

import logging
from collections.abc import Callable
from pathlib import Path

from pyspark import RDD, SparkContext

from churn_engine.data.load import Loaded, load_sheets
from churn_engine.large.reading import Reader
from churn_engine.large.sources import Piece, find_pieces
from churn_engine.partitions import part_starts
from churn_engine.spark import sampling
from churn_engine.spark.tasks import results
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
        share = sampling.highest_draw(pieces, sample_clients, settings.seed)
        sheets = sampling.sample_sheets(pieces, share, settings.seed, erased := workspace.erased())
        sample = load_sheets(sheets, unread, settings, target, id_column)
        ids = sample.bank.clients["client_id"]
        ids = ids[~ids.isin(erased.ids_among(ids.unique()))]  # a part is known by its least id
        draft = Draft(folder, part_starts(ids, ids.nunique() / share / part_clients))

        def on_executors(store: Callable[[Part], ScoreTally], parts: list[Part]) -> list[ScoreTally]:
            return results(spark.parallelize(parts, len(parts)), store)

        gate = Gate.before_build(workspace, consent, settings)
        run = train_and_publish(workspace, _store(draft, pieces, sample, share, erased), gate, "operator", on_executors)
        workspace.save_settings(run.manifest.settings, written)
        return run


def _store(draft: Draft, pieces: "RDD[Piece]", sample: Loaded, share: float, erased: Erased) -> Stored:
    log.info("Reading every client's rows, in %d parts", len(draft.starts))
    reader = Reader.of(sample, draft, erased)
    routed = pieces.filter(lambda piece: piece[0].name != "context").flatMap(reader.route)
    parts = results(routed.groupByKey(len(draft.starts), int), reader.store)
    return reader.stored(parts, sample, share, "Built on Spark.")

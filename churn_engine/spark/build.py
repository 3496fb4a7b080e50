"""From a folder of Parquet tables to a published run: trained on a sample here, scored on Spark's executors."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pyspark import RDD, SparkContext

from churn_engine import pipeline
from churn_engine.data.load import Loaded, load_sheets
from churn_engine.spark import sampling
from churn_engine.spark.reading import Reader, whole_frontier, whole_report
from churn_engine.spark.sources import Piece, find_pieces
from churn_engine.spark.tasks import results
from churn_engine.workspace.build import add_reports, simulation_in
from churn_engine.workspace.parts import Part, add_note, finish_run, note_sample, part_starts
from churn_engine.workspace.run import Run
from churn_engine.workspace.workspace import Workspace
from churn_engine.workspace.writing import Tally

log = logging.getLogger(__name__)

DATA_NOTE = (
    "Built on Spark. Row counts, blanks and totals cover all {clients:,} clients. What each column is, and whether it "
    "leaks the outcome, was decided on a sample of {sampled:,}, drawn with seed {seed}."
)


def build_on_spark(
    spark: SparkContext,
    workspace: Workspace,
    path: Path,
    *,
    sample_clients: int,
    part_clients: int,
    target: str | None = None,
    id_column: str | None = None,
) -> Run:
    """The executors must see `path` and the workspace under the same names as the driver."""
    with workspace.building():
        settings = workspace.settings()
        found, unread = find_pieces(path.absolute(), settings, id_column)
        pieces = spark.parallelize(found, min(len(found), 4 * spark.defaultParallelism))
        log.info("Drawing a sample of at most %s clients", f"{sample_clients:,}")
        share = sampling.highest_draw(pieces, sample_clients, settings.seed)
        sample = load_sheets(sampling.sample_sheets(pieces, share, settings.seed), unread, settings, target, id_column)
        sample = replace(sample, settings=sample.settings.model_copy(update={"simulation": simulation_in(path)}))
        starts = part_starts(sample.bank.clients["client_id"], share, part_clients)
        run = workspace.publish(lambda folder, run_id: _write_run(folder, run_id, pieces, sample, starts), "operator")
        workspace.save_settings(sample.settings)
        return run


def _write_run(folder: Path, run_id: str, pieces: "RDD[Piece]", sample: Loaded, starts: list[str]) -> None:
    log.info("Reading every client's rows, in %d parts", len(starts))
    reader = Reader.of(sample, folder, starts)
    routed = pieces.filter(lambda piece: piece[0].name != "context").flatMap(reader.route)
    parts = results(routed.groupByKey(len(starts), int), reader.store)
    front, report = whole_frontier(sample.bank, parts), whole_report(sample.report, parts)

    def on_executors(store: Callable[[Part], Tally], trained: list[Part]) -> list[Tally]:
        return results(pieces.context.parallelize(trained, len(starts)), store)

    clients, seed = sum(part.clients for part in parts), sample.settings.seed
    scored = pipeline.train(replace(sample.bank, through=front.last_date), sample.settings)
    add_reports(scored, report)
    note_sample(scored, clients, seed, "Built on Spark.")
    add_note(scored, "data", DATA_NOTE.format(sampled=len(reader.sampled_ids), clients=clients, seed=seed))
    finish_run(folder, run_id, scored, sample.settings, front, starts, on_executors)

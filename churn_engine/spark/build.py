"""From a folder of Parquet tables to a published run: trained on a sample here, scored on Spark's executors."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
from pyspark import RDD, SparkContext

from churn_engine import pipeline
from churn_engine.data.load import Loaded, load_sheets
from churn_engine.pipeline import Scored
from churn_engine.spark import sampling
from churn_engine.spark.reading import Reader, whole_frontier, whole_report
from churn_engine.spark.scoring import Scorer
from churn_engine.spark.sources import Piece, find_pieces
from churn_engine.spark.tasks import ATTEMPTS, results
from churn_engine.stage import Inputs
from churn_engine.workspace import writing
from churn_engine.workspace.build import add_reports, simulation_in
from churn_engine.workspace.run import Run, part_numbers
from churn_engine.workspace.workspace import Workspace

log = logging.getLogger(__name__)

MODEL_NOTE = (
    "Built on Spark. The models were trained and tested on a sample of {sampled:,} of the {clients:,} clients, drawn "
    "by a hash of their ids with seed {seed}. Every count and figure below is the sample's. The other clients were "
    "scored, in every month, by the finished models, which saw none of their outcomes."
)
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
        starts = sampling.part_starts(sample.bank.clients["client_id"], share, part_clients)
        run = workspace.publish(lambda folder, run_id: _write_run(folder, run_id, pieces, sample, starts), "operator")
        workspace.save_settings(sample.settings)
        return run


def _write_run(folder: Path, run_id: str, pieces: "RDD[Piece]", sample: Loaded, starts: list[str]) -> None:
    log.info("Reading every client's rows, in %d parts", len(starts))
    reader = Reader.of(sample, folder, starts)
    routed = pieces.filter(lambda piece: piece[0].name != "context").flatMap(reader.route)
    parts = results(routed.groupByKey(len(starts), int), reader.store)
    front, report = whole_frontier(sample.bank, parts), whole_report(sample.report, parts)

    scored = pipeline.train(replace(sample.bank, through=front.last_date), sample.settings)
    add_reports(scored, report)
    _note_sample(scored, len(reader.sampled_ids), sum(part.clients for part in parts), sample.settings.seed)
    writing.write_models(scored, folder)
    if front.context is not None:
        writing.write_table(front.context, folder / "inputs/context.parquet")

    log.info("Scoring every client")
    scorer = Scorer(folder, front, list(scored.stages), writing.export_columns(scored))
    tallies = results(pieces.context.parallelize(_trained_by_part(scored.inputs, starts), len(starts)), scorer.store)
    log.info("Publishing the run")
    shutil.rmtree(folder / ATTEMPTS)
    writing.write_manifest(folder, run_id, scored, sample.settings, tallies, part_starts=starts)


def _note_sample(scored: Scored, sampled: int, clients: int, seed: int) -> None:
    for name, card in scored.cards.items():
        title, _, body = card.partition("\n")
        note = (DATA_NOTE if name == "data" else MODEL_NOTE).format(sampled=sampled, clients=clients, seed=seed)
        scored.cards[name] = f"{title}\n\n{note}\n{body}"


def _trained_by_part(inputs: Inputs, starts: Sequence[str]) -> list[tuple[int, pd.DataFrame]]:
    ids = inputs.clients["client_id"]
    return list(inputs.scores.set_axis(ids).groupby(part_numbers(ids, starts)))

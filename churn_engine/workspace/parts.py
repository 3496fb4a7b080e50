"""A run of a large bank: trained on a sample of its clients, then scored and stored by parts, here or on Spark."""

import logging
import shutil
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from churn_engine import pipeline
from churn_engine.data.bank import Bank
from churn_engine.data.tables.linking import loose_ids
from churn_engine.evaluation.splits import id_draws
from churn_engine.features.builder import FeatureBuilder
from churn_engine.partitions import client_tables, score_part
from churn_engine.pipeline import Scored
from churn_engine.schema import Column
from churn_engine.settings import Settings
from churn_engine.stage import Inputs
from churn_engine.workspace import writing
from churn_engine.workspace.run import part_file, part_numbers
from churn_engine.workspace.writing import Tables, Tally, input_tables, stored_tables, tally, write_table

log = logging.getLogger(__name__)

ATTEMPTS = "attempts"
MODEL_NOTE = (
    "The models were trained and tested on a sample of {sampled:,} of the {clients:,} clients, drawn by a hash of "
    "their ids with seed {seed}. Every count and figure below is the sample's. The other clients were scored, in every "
    "month, by the finished models, which saw none of their outcomes."
)

Part = tuple[int, pd.DataFrame]  # its number, and the scores that training gave its sampled clients, by id


def sample_draws(client_ids: pd.Series, seed: int) -> pd.Series:
    return pd.Series(id_draws(loose_ids(client_ids), seed, "sample"))


def sample_of(bank: Bank, share: float, seed: int) -> Bank:
    """About this share of the clients, with the clips that belong to no client."""
    ids = bank.clients["client_id"].drop_duplicates(ignore_index=True)
    sample = bank.only(ids[sample_draws(ids, seed) <= share])
    if bank.calls is None:
        return sample
    return replace(
        sample, calls=pd.concat([sample.calls, bank.calls[bank.calls["client_id"].isna()]], ignore_index=True)
    )


def part_starts(sampled_ids: pd.Series, share: float, part_clients: int) -> list[str]:
    """Bounds that cut the whole bank into ranges of about `part_clients` ids."""
    step = max(1, round(part_clients * share))
    return ["", *sorted(loose_ids(sampled_ids).unique())[step::step]]


def write_part(folder: Path, number: int, tables: Tables) -> None:
    """Each file appears whole under its part's one name, so a second attempt replaces the first and adds nothing."""
    for name, table in tables.items():
        attempt, final = folder / ATTEMPTS / uuid.uuid4().hex, folder / part_file(name, number)
        write_table(table, attempt)
        final.parent.mkdir(parents=True, exist_ok=True)
        attempt.replace(final)


def write_inputs(folder: Path, bank: Bank, starts: Sequence[str]) -> None:
    for name, table in input_tables(client_tables(bank)).items():
        rows = table.groupby(part_numbers(table["client_id"], starts)).indices
        for number in range(len(starts)):
            write_part(folder, number, {name: table.take(rows.get(number, []))})


def note_sample(scored: Scored, clients: int, seed: int, opening: str) -> None:
    note = MODEL_NOTE.format(sampled=scored.inputs.clients["client_id"].nunique(), clients=clients, seed=seed)
    for name in scored.stages:
        add_note(scored, name, f"{opening} {note}")


def add_note(scored: Scored, card: str, note: str) -> None:
    title, _, body = scored.cards[card].partition("\n")
    scored.cards[card] = f"{title}\n\n{note}\n{body}"


def finish_run(
    folder: Path,
    run_id: str,
    scored: Scored,
    settings: Settings,
    front: Bank,
    starts: Sequence[str],
    each: Callable[[Callable[[Part], Tally], list[Part]], Iterable[Tally]] = map,
) -> None:
    """Scores the parts whose inputs are in `folder`, with the models of the sample. `each` does what `map` does."""
    writing.write_models(scored, folder)
    if front.context is not None:
        write_table(front.context, folder / "inputs/context.parquet")
    log.info("Scoring every client")
    scorer = Scorer(folder, front, list(scored.stages), writing.export_columns(scored))
    ids = scored.inputs.clients["client_id"]
    tallies = list(each(scorer.store, list(scored.inputs.scores.set_axis(ids).groupby(part_numbers(ids, starts)))))
    log.info("Publishing the run")
    shutil.rmtree(folder / ATTEMPTS)
    writing.write_manifest(folder, run_id, scored, settings, tallies, part_starts=starts)


@dataclass(frozen=True)
class Scorer:
    folder: Path
    front: Bank
    stages: list[str]
    columns: list[Column]

    def store(self, part: Part) -> Tally:
        """Writes a part's scored rows."""
        number, trained = part
        builder = FeatureBuilder.load(self.folder / "models/features")
        stages = [pipeline.stage_class(name).load(self.folder / "models" / name) for name in self.stages]
        tables = client_tables(self.front)
        files = zip(tables, input_tables(tables), strict=True)
        bank = replace(self.front, **{name: pd.read_parquet(self.folder / part_file(f, number)) for name, f in files})
        stored = stored_tables(_with_trained(score_part(bank, self.front, builder, stages, history=True), trained))
        write_part(self.folder, number, stored)
        # Every part holds the market's figures, which count once.
        given = {n: t if n in tables or number == 0 else t.head(0) for n, t in bank.tables.items()}
        return tally(given, stored, self.columns)


def _with_trained(inputs: Inputs, trained: pd.DataFrame) -> Inputs:
    """Today's models saw the sampled clients' outcomes, so those clients keep their held-out scores from training.

    Only they have outcomes and held-out marks, as the reports' figures are theirs.
    """
    sampled = inputs.clients["client_id"].isin(trained.index.unique())
    marks = dict.fromkeys(trained.select_dtypes(bool).columns.difference(inputs.scores.columns), False)
    scores = pd.concat([trained.set_axis(sampled.index[sampled]), inputs.scores[~sampled].assign(**marks)])
    return replace(inputs, scores=scores.sort_index())

"""From stored inputs to a published run, here or on Spark: train on all clients or a sample, then score every part."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import pandas as pd

from churn_engine import pipeline
from churn_engine.data.bank import Bank
from churn_engine.data.load import Loaded
from churn_engine.data.sheet import release_memory
from churn_engine.evaluation.drift import drift_at_build
from churn_engine.features.builder import FeatureBuilder
from churn_engine.features.family import positions
from churn_engine.partitions import part_numbers, score_part
from churn_engine.pipeline import Scored
from churn_engine.schema import SCORE_COLUMNS, Column
from churn_engine.stage import Inputs
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.gate.gate import Gate
from churn_engine.workspace.manifest import Manifest
from churn_engine.workspace.run import Run
from churn_engine.workspace.tallies import InputTally, ScoreTally
from churn_engine.workspace.workspace import Workspace

log = logging.getLogger(__name__)

SAMPLE_NOTE = (
    "The models were trained and tested on a sample of {sampled:,} of the {clients:,} clients, drawn by a hash of "
    "their ids with seed {seed}. Every count and figure below is the sample's. The other clients were scored, in every "
    "month, by the finished models, which saw none of their outcomes."
)

Part = tuple[int, pd.DataFrame]  # its number, and the scores that training gave its sampled clients, by id
Each = Callable[[Callable[[Part], ScoreTally], list[Part]], Iterable[ScoreTally]]


@dataclass(frozen=True)
class Stored:
    """A bank whose tables are in a draft. `sample` holds the `share` of its clients that the models learn from."""

    draft: Draft
    tally: InputTally
    sample: Loaded
    share: float
    data_note: str = ""


def train_and_publish(workspace: Workspace, stored: Stored, gate: Gate, user: str, each: Each = map) -> Run:
    """`each` scores the parts, as `map` does."""
    draft, settings = stored.draft, stored.sample.settings
    gate.check_inputs(draft, stored.tally, stored.sample.bank)
    scored = pipeline.train(stored.sample.bank, settings)
    draft.store_models(scored)
    _store_reports(stored, scored)
    columns, stages, unsupported = _export_columns(scored), list(scored.stages), scored.unsupported
    if stored.share == 1 and len(draft.starts) == 1:
        tallies = [draft.store_scores(0, scored.inputs, scored.inputs.rows, columns)]
    else:
        log.info("Scoring every client")
        ids = scored.inputs.clients["client_id"]
        parts = list(scored.inputs.scores.set_axis(ids).groupby(part_numbers(ids, draft.starts)))
        del scored  # the sample's features take as much memory as a part's
        tallies = list(each(Scorer(draft, stored.tally.front, stages, columns).store, parts))
    run_id = workspace.next_run_id()
    manifest = Manifest(
        run_id=run_id,
        trained_in=run_id,
        settings=settings,
        stages=tuple(stages),
        unsupported=unsupported,
        **draft.finish(stored.tally, tallies, columns),
    )
    gate.check_scores(draft, manifest)
    log.info("Publishing the run")
    return workspace.publish(manifest, user, gate.record)


def _store_reports(stored: Stored, scored: Scored) -> None:
    data, cards = stored.sample.report, scored.cards
    reports = {"data": data.model_dump(mode="json"), "drift": drift_at_build(scored).model_dump(mode="json")}
    if stored.share < 1:
        sampled, seed = scored.inputs.clients["client_id"].nunique(), stored.sample.settings.seed
        facts = {"share": stored.share, "sampled": sampled, "clients": stored.tally.clients, "seed": seed}
        reports["sample"] = facts
        cards = {name: _with_note(card, SAMPLE_NOTE.format(**facts)) for name, card in cards.items()}
    data_card = _with_note(data.markdown(), stored.data_note) if stored.data_note else data.markdown()
    reports |= {name: report.as_json() for name, report in scored.reports.items()}
    stored.draft.store_reports(reports, cards | {"data": data_card})


def _with_note(card: str, note: str) -> str:
    title, _, body = card.partition("\n")
    return f"{title}\n\n{note}\n{body}"


def _export_columns(scored: Scored) -> list[Column]:
    """The id first, then the bank's own columns, then the scores that its data supports."""
    scores = {column.name: column for stage in scored.stages.values() for column in stage.columns}
    of_bank = sorted(scored.inputs.bank.columns, key=lambda column: column.name != "client_id")
    return [*of_bank, *(scores[name] for name in SCORE_COLUMNS if name in scored.inputs.scores)]


@dataclass(frozen=True)
class Scorer:
    """It reads the models from the draft, so that they reach Spark's executors as files and are never pickled."""

    draft: Draft
    front: Bank
    stages: list[str]
    columns: list[Column]

    def store(self, part: Part) -> ScoreTally:
        (number, trained), models = part, self.draft.folder / "models"
        release_memory()
        builder = FeatureBuilder.load(models / "features")
        stages = [pipeline.stage_class(name).load(models / name) for name in self.stages]
        inputs = _with_trained(score_part(self.draft.inputs(number, self.front), self.front, builder, stages), trained)
        return self.draft.store_scores(number, inputs, inputs.rows, self.columns)


def _with_trained(inputs: Inputs, trained: pd.DataFrame) -> Inputs:
    """Today's models saw the sampled clients' outcomes, so those clients keep their held-out scores from training.

    Only they have outcomes and held-out marks, as the reports' figures are theirs.
    """
    sampled = positions(inputs.clients["client_id"], trained.index.unique()) >= 0
    marks = dict.fromkeys(trained.select_dtypes(bool).columns.difference(inputs.scores.columns), False)
    scores = pd.concat([trained.set_axis(inputs.scores.index[sampled]), inputs.scores[~sampled].assign(**marks)])
    return replace(inputs, scores=scores.sort_index())

"""The paper's comparisons on this bank's data: the CRM network beside TRIAD, and none, late and hybrid fusion."""

import logging
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from churn_engine.data.simulator.lives import hidden_truth
from churn_engine.evaluation.metrics import Floats
from churn_engine.pipeline import stage_class
from churn_engine.reports.base import Metrics
from churn_engine.settings import Settings
from churn_engine.stage import SOURCES, ChurnModel, Inputs
from churn_engine.tiers import judging, rule
from churn_engine.tiers.judging import Verdicts
from churn_engine.tiers.literacy.survey import literacy_threshold
from churn_engine.triad.card import results_table
from churn_engine.triad.judging import judged
from churn_engine.triad.problem import Problem
from churn_engine.triad.stage import decided
from churn_engine.wording import ReportTable, listed

log = logging.getLogger(__name__)

SIGNALS = {"literacy_score": "literacy", "voice_emotion": "voice"}
Signals = tuple[str, ...]


@dataclass(frozen=True)
class Fusion:
    """The signals that the churn model takes as inputs (None: no churn model), and those that the rule counts."""

    early: Signals | None
    late: Signals
    bands: bool = False


class Trials:
    """Churn models on one split, each fitted once, when it is first needed."""

    def __init__(self, inputs: Inputs, settings: Settings) -> None:
        self.inputs, self.settings = inputs, settings.changed("tiers", hybrid_fusion=True)
        self.problem = Problem.of(inputs, self.settings)
        self.trial = self.problem.trial()
        self.signals = tuple(self.tested.filter(list(SIGNALS)).dropna(axis=1, how="all"))
        survey = inputs.bank.literacy if "literacy_score" in inputs.scores else None
        self.threshold = None if survey is None else literacy_threshold(survey, settings.tiers)
        self._fitted: dict[tuple[str, Signals], tuple[Floats, Metrics]] = {}

    @property
    def tested(self) -> pd.DataFrame:
        return pd.concat([self.inputs.features.keys, self.inputs.scores], axis=1)[self.trial.test]

    def fitted(self, source: str, signals: Signals) -> tuple[Floats, Metrics]:
        """Each row's probability, and the metrics of the test rows."""
        if (source, signals) not in self._fitted:
            name, model = SOURCES[source].name, cast(type[ChurnModel], stage_class(SOURCES[source].stage))
            log.info("Fitting %s on %s", name, listed(["CRM data", *(SIGNALS[signal] for signal in signals)]))
            problem = Problem.of(replace(self.inputs, scores=self.inputs.scores[list(signals)]), self.settings)
            probability = model.trial_probability(problem, self.trial)
            (metrics,) = judged({name: probability}, problem, self.trial)
            self._fitted[source, signals] = probability, metrics
        return self._fitted[source, signals]

    def fused(self, fusion: Fusion) -> pd.DataFrame:
        """The test rows' `tier`, and their `points` with the churn probability in place of its yes or no."""
        scores, threshold = self.tested[list(fusion.late)].assign(churn_probability=0.0), 1.0
        if fusion.early is not None:
            probability, metrics = self.fitted(self.settings.tiers.churn_source, fusion.early)
            scores["churn_probability"], threshold = probability[self.trial.test], metrics.threshold
        scores = decided(scores, threshold)
        points = rule.signal_points(scores, self.threshold)
        expected = points.assign(_tier_churn=rule.CHURN_POINTS * scores["churn_probability"]).sum(axis=1)
        tier = rule.tier_by_bands(scores) if fusion.bands else rule.tier_by_rule(points)
        return pd.DataFrame({"tier": tier, "points": expected})


def compare(inputs: Inputs, settings: Settings) -> list[ReportTable]:
    trials = Trials(inputs, settings)
    data = "simulated data" if settings.simulation else "this data"
    fused_in = trials.signals if settings.tiers.hybrid_fusion else ()
    results = [trials.fitted(source, fused_in)[1] for source in SOURCES]
    models = results_table(f"The CRM network beside TRIAD, on {data}", results, [trials.trial.description])
    fused = {name: trials.fused(fusion) for name, fusion in fusions(trials.signals).items()}
    outcome = trials.problem.outcome[trials.trial.test]
    counts = judging.counts_table(data, {name: rows["tier"] for name, rows in fused.items()}, outcome)
    if not trials.signals:
        return [models, counts.model_copy(update={"notes": [judging.NO_SIGNALS]})]

    targets = {
        "observed churn": {name: Verdicts.on_churn(outcome, rows.tier, rows.points) for name, rows in fused.items()}
    }
    hidden = None if settings.simulation is None else hidden_truth(settings.simulation)
    # An earlier release's simulator drew other clients.
    if hidden is not None and len(trials.tested.merge(hidden, on=["client_id", "month"])) == len(trials.tested):
        truth = true_tiers(trials.tested.assign(churn_predicted=outcome), hidden, trials.threshold)
        targets["the true tier"] = {
            name: Verdicts.on_tiers(truth, rows.tier, rows.points) for name, rows in fused.items()
        }
    client_ids = trials.tested["client_id"]
    return [
        models,
        *(judging.measures_table(data, target, found, client_ids, settings.seed) for target, found in targets.items()),
        judging.roc_table(data, list(targets.values())),
        counts,
        judging.correlation_table(data, _correlated(trials, fused["hybrid"]["tier"])),
        judging.PAPER_RESULTS,
    ]


def fusions(signals: Signals) -> dict[str, Fusion]:
    """The paper's three, then each signal left out in turn. With one signal, leaving it out is no fusion."""
    found = {"none, as bands": Fusion((), (), bands=True)}
    if signals:
        found |= {"none": Fusion((), ()), "late": Fusion((), signals), "hybrid": Fusion(signals, signals)}
    if len(signals) > 1:
        rest = {SIGNALS[name]: tuple(other for other in signals if other != name) for name in signals}
        found |= {f"late, without {name}": Fusion((), kept) for name, kept in rest.items()}
        found |= {f"hybrid, without {name}": Fusion(kept, kept) for name, kept in rest.items()}
        found["without the churn model"] = Fusion(None, signals)
    return found


def true_tiers(rows: pd.DataFrame, truth: pd.DataFrame, threshold: float | None) -> pd.Series:
    """The rule applied to the true outcome, which `rows` has as `churn_predicted`, and the true literacy and mood."""
    hidden = rows[["client_id", "month"]].merge(truth, how="left").set_axis(rows.index)
    emotion = np.where(hidden["negative"], "negative", "positive")
    points = rule.signal_points(rows.assign(literacy_score=hidden["literacy"], voice_emotion=emotion), threshold)
    return rule.tier_by_rule(points)


def _correlated(trials: Trials, tiers: pd.Series) -> pd.DataFrame:
    """The churn probability here is that of CRM data alone, since a hybrid one has the other signals in it."""
    probability, _ = trials.fitted(trials.settings.tiers.churn_source, ())
    tested, tenure = trials.tested, trials.inputs.bank.meaning("tenure")
    columns = {
        "churn probability": probability[trials.trial.test],
        "literacy": tested.get("literacy_score"),
        "negative call": rule.signal_points(tested, None)["_tier_voice"],
        "tenure": trials.inputs.clients[tenure.name][trials.trial.test] if tenure and tenure.kind == "number" else None,
        "hybrid tier": tiers.map(rule.TIERS.index),
        "left": trials.problem.outcome[trials.trial.test],
    }
    return pd.DataFrame(columns, tested.index, dtype=float).dropna(axis=1, how="all")

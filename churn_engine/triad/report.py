"""What a run says of its churn model."""

import logging

import numpy as np
import pandas as pd

from churn_engine.evaluation.metrics import Z_95, Floats, ratio
from churn_engine.evaluation.splits import id_draws
from churn_engine.features.table import Feature
from churn_engine.reports.churn import ChurnReport, Evaluation, Segment
from churn_engine.schema import DOMAINS
from churn_engine.triad.estimator import Parts, Triad
from churn_engine.triad.fusion import segment_name
from churn_engine.triad.judging import QUICK_BASELINES, curves, held_out_probability, judged
from churn_engine.triad.problem import Problem, Trial
from churn_engine.triad.terms import TERM_TITLES
from churn_engine.wording import capitalised, formatted, listed

log = logging.getLogger(__name__)

USUAL_SHARE = 0.8  # a segment is described by the values that cover this much of it


def churn_report(problem: Problem, trial: Trial, model: Triad, parts: Parts, tried: pd.DataFrame) -> ChurnReport:
    """`parts` are the final model's, out of fold; `tried` are the scores from the trial's model."""
    log.info("Checking the churn model against baselines")
    described, probability = problem.features.described, tried["churn_probability"].to_numpy()
    agents = [term for term in model.fitted_.terms if term in DOMAINS]
    alone = {capitalised(TERM_TITLES[agent]): tried[f"p_{agent}"].to_numpy() for agent in agents}
    baselines = {name: held_out_probability(learner, problem, trial) for name, learner in QUICK_BASELINES.items()}
    metrics, *rivals = judged({"TRIAD": probability, **alone, **baselines}, problem, trial)
    return ChurnReport(
        form=problem.settings.triad.form,
        horizon_months=problem.horizon_months,
        threshold=metrics.threshold,
        base_rate=model.fitted_.base_rate,
        training_rows=int(problem.outcome.count()),
        inputs_offered=len(described),
        inputs={
            domain: [described[name].title for name in model.inputs_used_ if described[name].domain == domain]
            for domain in DOMAINS
        },
        segmented_by=[described[name].title for name in problem.segment_by],
        segments=_segments(problem, model, parts),
        influence=_influence(parts.terms - parts.terms.groupby(parts.segment).transform("mean")),
        segments_differ=_segments_differ(problem, model, parts.outputs[agents].to_numpy(), parts),
        evaluation=Evaluation(by_time=trial.by_time, description=trial.description),
        cautions=problem.cautions,
        metrics=metrics,
        agents=rivals[: len(agents)],
        baselines=rivals[len(agents) :],
        **curves(probability, problem, trial),
    )


def _segments(problem: Problem, model: Triad, parts: Parts) -> list[Segment]:
    fitted, features, segments = model.fitted_, problem.features, []
    for number, row in enumerate(fitted.fusion.coefficients):
        members = parts.segment == number
        coefficients = {term: value for term, value in zip(fitted.terms, row, strict=True) if term in DOMAINS}
        scale = sum(coefficients.values())
        traits = [_usual(features.values[name][members], features.described[name]) for name in problem.segment_by]
        segments.append(
            Segment(
                name=segment_name(number),
                description="; ".join(traits) if len(fitted.fusion.intercepts) > 1 else "all clients",
                rows=int(members.sum()),
                churn_rate=ratio(problem.outcome[members].sum(), problem.outcome[members].count()),
                intercept=fitted.fusion.intercepts[number],
                scale=scale,
                weights={term: value / scale for term, value in coefficients.items()},
                influence=_influence(parts.terms[members] - parts.terms[members].mean()),
            )
        )
    return segments


def _usual(values: pd.Series, feature: Feature) -> str:
    """As in "age mostly 25 to 38"."""
    if values.isna().all():
        return f"{feature.title} blank"
    if feature.flag or isinstance(values.dtype, pd.CategoricalDtype):
        shares = (values.map({0: "no", 1: "yes"}) if feature.flag else values).value_counts(normalize=True)
        usual = shares.index[shares.cumsum() - shares < USUAL_SHARE]
        return f"{feature.title} mostly {listed(usual, 'or')}" if len(usual) <= 2 else f"{feature.title} mixed"
    ends = values.quantile([(1 - USUAL_SHARE) / 2, (1 + USUAL_SHARE) / 2], interpolation="nearest")
    return f"{feature.title} mostly {' to '.join(dict.fromkeys(formatted(float(f'{end:.3g}')) for end in ends))}"


def _influence(centred_terms: pd.DataFrame) -> dict[str, float]:
    """Each term's share of how far scores lie from their segment's mean. A weight alone does not tell this."""
    spread = centred_terms.abs().mean().fillna(0.0)
    return {str(term): ratio(value, spread.sum()) or 0.0 for term, value in spread.items()}


def _segments_differ(problem: Problem, model: Triad, outputs: Floats, parts: Parts) -> bool:
    """Whether weights fitted per segment on half of the clients beat shared weights on the other half."""
    labelled = problem.outcome.notna().to_numpy()
    outcome, client_ids = problem.outcome.to_numpy()[labelled], problem.client_ids[labelled]
    outputs, segment, n_segments = outputs[labelled], parts.segment[labelled], len(model.fitted_.fusion.intercepts)
    first_half = id_draws(client_ids, problem.settings.seed, "segments") < 0.5

    def log_likelihood(shared: bool) -> Floats:
        probability = np.empty(len(outcome))
        for half in (first_half, ~first_half):
            fusion = model.fit_fusion(outputs[half], outcome[half], segment[half], n_segments, shared=shared)
            probability[~half] = model.link(fusion.score(outputs[~half], segment[~half]))
        return np.asarray(np.log(np.abs(1 - outcome - probability).clip(1e-4)))

    gains = pd.Series(log_likelihood(shared=False) - log_likelihood(shared=True)).groupby(client_ids.to_numpy()).sum()
    return bool(n_segments > 1 and gains.mean() > Z_95 * gains.sem())

"""How well the risk tiers, the literacy estimates and the voice model did."""

import pandas as pd

from churn_engine.errors import Unsupported
from churn_engine.evaluation.metrics import Rate, rate_interval
from churn_engine.tiers.literacy.card import FEWEST_ANSWERS, learners_table
from churn_engine.tiers.rule import TIERS
from churn_engine.tiers.voice.card import confusion_table, results_table
from churn_engine.wording import Format, bulleted, counted, formatted, listed
from tools.access.sql import Sql
from tools.evidence import Chart, Finding
from tools.query.filters import clients_words
from tools.query.tables import Rows, by, figures_by_group, span, split_by, table
from tools.scores.held_out import CHURN, held_out, scope
from tools.toolbox.model_performance import events
from tools.toolbox.model_performance.arguments import ModelPerformance
from tools.toolbox.model_performance.curves import INTERVAL
from tools.view import View

RATES: dict[str, Format] = dict.fromkeys(["churn rate", *INTERVAL], "percent")


def tier_results(view: View, arguments: ModelPerformance) -> list[Finding]:
    report, split = view.reports.tiers, split_by(arguments.split_by, view.catalog)
    rows = held_out(view, CHURN, arguments.where, split, {"tier": Sql("risk_tier")})
    series = split.column_key if split else None
    observed = table(
        {"tier": "text", "rows": "count", "left": "count", **RATES},
        figures_by_group(rows, split, _tier_rates),
        split,
        title=f"Observed churn rate per risk tier{by(split)}",
        summary=_tier_summary(scope(view, rows, arguments.where), _tier_rates(rows)),
        understood=f"held-out churn per risk tier, among {clients_words(arguments.where, view.catalog)}",
        chart=Chart(kind="bar", x="tier", y=["churn rate"], series=series, intervals={"churn rate": INTERVAL}),
        labels={"tier": {tier: tier.capitalize() for tier in TIERS}},
        notes=[report.rule, "Each held-out row counts in the tier that it had then."],
    )
    as_forecast = _as_forecast(view, rows, arguments)
    if arguments.metric:
        return [*as_forecast, observed.model_copy(update={"detail": True})]
    return [observed, *(finding.model_copy(update={"summary": "", "detail": True}) for finding in as_forecast)]


def _tier_rates(rows: pd.DataFrame) -> Rows:
    parts = {tier: rows[rows["tier"] == tier] for tier in TIERS}
    rates = {tier: Rate.of(part["outcome"], part["client_id"]) for tier, part in parts.items()}
    return [
        [tier, rate.rows, int(parts[tier]["outcome"].sum()), rate.value, *(rate.interval or (None, None))]
        for tier, rate in rates.items()
    ]


def _tier_summary(tested: str, rates: Rows) -> str:
    filled = [(tier, count, rate) for tier, count, _, rate, *_ in rates if count]
    lines = (f"{tier} tier: {formatted(rate, 'percent')} of {count:,} left" for tier, count, rate in reversed(filled))
    values = [rate for *_, rate in filled]
    verdict = "Each higher tier lost more" if values == sorted(values) else "A higher tier did not always lose more"
    return bulleted(f"{verdict} of its clients, among {tested}." if filled[1:] else f"Among {tested}:", lines)


def _as_forecast(view: View, rows: pd.DataFrame, arguments: ModelPerformance) -> list[Finding]:
    """The tiers as a ranking in three steps that flags mid and high, beside the probability that they are made from."""
    seed, split = view.manifest.settings.seed, split_by(arguments.split_by, view.catalog)
    tested = scope(view, rows, arguments.where)
    steps = rows.assign(probability=rows["tier"].map({tier: step / 2 for step, tier in enumerate(TIERS)}))
    result, event = events.measured("mid or high tier", steps, 0.25, seed), events.TIERED
    if split:
        first, *rest = events.by_group(event, steps, split, arguments.metric, result, tested, seed)
    else:
        alone = events.measured("the churn probability alone", rows, CHURN.threshold(view), seed)
        first, *rest = events.overall(event, result, [alone], arguments.metric, tested)
    about = {
        "notes": ["A mid or high tier counts as a forecast of leaving.", events.INTERVALS],
        "understood": f"held-out results of the risk tiers, among {clients_words(arguments.where, view.catalog)}",
    }
    return [first.model_copy(update=about), *rest]


def literacy_results(view: View, arguments: ModelPerformance) -> list[Finding]:
    validation = view.reports.literacy.validation
    if validation is None:
        raise Unsupported(f"No literacy estimates were made. They need at least {FEWEST_ANSWERS} surveyed clients.")
    chosen, low = validation.chosen, validation.low
    found = rate_interval(round((low.recall or 0) * low.support), low.support)
    errors = (
        f"Cross-validated on {counted(validation.answers, 'surveyed client')}, literacy estimates are off by "
        f"{formatted(chosen.mean_error, 'metric')} on average, on a scale of 0 to 1 (R² "
        f"{formatted(chosen.r2, 'metric')})"
        f". Nine in ten are within {validation.margin_90:.2f}; giving everyone the mean would be within "
        f"{validation.margin_90_of_mean:.2f}."
    )
    if (chosen.r2 or 0) <= 0:
        errors += " No learner beats the mean, so the estimates say nothing about a client."
    figures = {
        "recall": f"recall is {formatted(low.recall, 'percent')} (95% interval {span(found)})",
        "precision": f"precision is {formatted(low.precision, 'percent')}",
        "f1": f"F1 is {formatted(low.f1, 'metric')}",
    }
    asked_first = sorted(figures, key=lambda key: key != arguments.metric)
    finding_low = f"For finding clients under the literacy threshold, {listed(map(figures.__getitem__, asked_first))}."
    sentences = [finding_low, errors] if arguments.metric in figures else [errors, finding_low]
    row = [low.support, low.recall, low.precision, low.f1, validation.margin_90, validation.margin_90_of_mean]
    columns: dict[str, Format] = {"clients under the threshold": "count", "recall": "percent", "precision": "percent"}
    columns |= {"F1": "metric", "90% margin": "metric", "90% margin of the mean": "metric"}
    return [
        Finding(
            **dict(learners_table(validation)), summary=" ".join(sentences), understood="the literacy model's test"
        ),
        table(columns, [row], title="Finding low literacy", detail=True),
    ]


def voice_results(view: View, arguments: ModelPerformance) -> list[Finding]:
    report = view.reports.voice
    head = report.head
    if head is None:
        raise Unsupported(f"No voice model was trained: the emotions came with the calls. {report.no_head}")
    recorded, phone, baseline = head.model["recorded"], head.model["telephone"], head.baseline["recorded"]
    verdict = "does not beat" if baseline.balanced_accuracy >= recorded.balanced_accuracy else "beats"
    accuracy = (
        "On speakers left out of training, the voice model tells negative from positive calls with a balanced accuracy "
        f"of {formatted(recorded.balanced_accuracy, 'percent')} (95% interval {span(recorded.interval)}), which "
        f"{verdict} "
        f"{formatted(baseline.balanced_accuracy, 'percent')} for the MFCC baseline. Over a simulated telephone line "
        f"it is {formatted(phone.balanced_accuracy, 'percent')}."
    )
    recall = (
        f"The voice model's recall is {formatted(recorded.negative_recall, 'percent')} for negative calls and "
        f"{formatted(recorded.positive_recall, 'percent')} for positive ones."
    )
    tables = [results_table(head), confusion_table(head)]
    first, second = reversed(tables) if arguments.metric == "confusion" or arguments.show == "mistakes" else tables
    summary = f"{accuracy} {recall}" if first is tables[0] and arguments.metric != "recall" else f"{recall} {accuracy}"
    return [
        Finding(**dict(first), summary=summary, understood="the voice model's test"),
        Finding(**dict(second), detail=True),
    ]

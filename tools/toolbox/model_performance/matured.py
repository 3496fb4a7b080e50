"""How the predictions made since training turned out."""

from typing import Any

import pandas as pd

from churn_engine.evaluation.metrics import Rate, binary_metrics
from churn_engine.wording import Format, counted, formatted, listed
from tools.access.sql import TRUE, Sql, sql
from tools.evidence import Chart, Finding
from tools.query.filters import clients_words, filter_sql, not_left_sql
from tools.query.tables import span, split_by, table
from tools.scores.held_out import CHURN, OUTFLOW, Event, extent, judged_rows, scope
from tools.toolbox.model_performance import events
from tools.toolbox.model_performance.arguments import ModelPerformance
from tools.view import View

MATURED, IMMATURE, UNKNOWN = "matured", "not yet mature", "outcome unknown"
COLUMNS: dict[str, Format] = {
    "status": "text",
    "clients": "count",
    "flagged": "count",
    "predicted": "percent",
    "outcomes known": "count",
    "observed": "percent",
    "95% interval": "text",
    "ROC-AUC": "metric",
    "precision": "percent",
    "recall": "percent",
}
NOT_REFRESHED = "No prediction has matured: the models have scored only the data they were built on."


def predictions_since_training(view: View, event: Event, arguments: ModelPerformance) -> pd.DataFrame:
    """Each prediction with its `cohort` and, once that is known, its outcome."""
    view.require(event.stage)
    return _monthly_rows(view, event, arguments) if _is_dated(view, event) else _delivered_rows(view, arguments)


def _is_dated(view: View, event: Event) -> bool:
    return event is OUTFLOW or view.reports.churn.horizon_months is not None


def matured(view: View, event: Event, arguments: ModelPerformance) -> list[Finding]:
    rows, is_dated = predictions_since_training(view, event, arguments), _is_dated(view, event)
    known = rows.dropna(subset="outcome")
    threshold, heading = event.threshold(view), "month" if is_dated else "clients scored"
    cohorts = [
        [name, *_figures(part, threshold, IMMATURE if is_dated else UNKNOWN)] for name, part in rows.groupby("cohort")
    ]
    waiting = [str(row[0]) for row in cohorts if row[1] == IMMATURE]
    sentences = [_outcome(view, event, known, waiting), _money(known), _waiting(view, event, waiting)]
    finding = table(
        {heading: "text", **COLUMNS},
        cohorts,
        title=f"How the {event.name} predictions turned out",
        summary=" ".join(filter(None, sentences)),
        understood=f"{event.name} predictions since training, among {clients_words(arguments.where, view.catalog)}",
        chart=Chart(kind="bar", x=heading, y=["predicted", "observed"]) if len(known) else None,
        notes=[
            "Each prediction is the one given at the time, for a client who had not yet left."
            if is_dated
            else "The label has no date, so the time that a client had to leave may differ from that in training.",
            "A client who was contacted because of a score may have stayed because of it.",
        ],
    )
    return [finding, *_pooled(view, event, known, arguments)] if len(known) else [finding]


def _monthly_rows(view: View, event: Event, arguments: ModelPerformance) -> pd.DataFrame:
    """From the last month of the training data, whose scores were the first real forecasts."""
    since = Sql("month >= date_trunc('month', ?)", (view.at_training.manifest.as_of,))
    has_leaving_dates = "month" in view.catalog
    stays = not_left_sql(view.catalog) if has_leaving_dates else TRUE
    scored = Sql(f"{event.name}_probability IS NOT NULL")
    test = sql("{} AND {} AND {} AND {}", since, stays, scored, filter_sql(arguments.where, view.catalog))
    more = {"cohort": Sql("strftime(month, '%Y-%m')")}
    if event is OUTFLOW and "expected_outflow" in view.catalog:
        more |= {"expected": Sql("expected_outflow"), "amount": Sql("_outflow_amount")}
    return judged_rows(view, event, test, split_by(arguments.split_by, view.catalog), more)


def _delivered_rows(view: View, arguments: ModelPerformance) -> pd.DataFrame:
    """Where the label has no date, a refresh keeps each client's earlier forecast beside their new label."""
    split, test = split_by(arguments.split_by, view.catalog), filter_sql(arguments.where, view.catalog)
    if not view.is_refreshed:
        return judged_rows(view, CHURN, sql("FALSE AND {}", test), split, {"cohort": Sql("''")})
    more = {
        "probability": Sql("_churn_forecast"),
        "flagged": Sql("_churn_forecast > _churn_threshold"),
        "cohort": Sql("_churn_cohort"),
    }
    return judged_rows(view, CHURN, sql("_churn_forecast IS NOT NULL AND {}", test), split, more)


def _figures(rows: pd.DataFrame, threshold: float, otherwise: str) -> list[Any]:
    known = rows.dropna(subset="outcome")
    if known.empty:
        return [otherwise, len(rows), rows["flagged"].sum(), rows["probability"].mean(), 0, None, "", None, None, None]
    rate = Rate.of(known["outcome"], known["client_id"])
    metrics = binary_metrics(known["outcome"], known["probability"], threshold)
    predicted = [len(rows), rows["flagged"].sum(), known["probability"].mean(), len(known)]
    return [MATURED, *predicted, rate.value, span(rate.interval), *map(metrics.get, ("roc_auc", "precision", "recall"))]


def _outcome(view: View, event: Event, known: pd.DataFrame, waiting: list[str]) -> str:
    if known.empty:
        if not view.is_refreshed:
            return f"{NOT_REFRESHED} A refresh takes in later data."
        return f"No {event.name} prediction has matured yet." if waiting else "The new data holds no outcome to check."
    rate = Rate.of(known["outcome"], known["client_id"])
    return (
        f"Of {extent(known, 'matured')}, {formatted(rate.value, 'percent')} {event.happened} (95% interval "
        f"{span(rate.interval)}), where the {event.name} model had predicted "
        f"{formatted(known['probability'].mean(), 'percent')}."
    )


def _money(known: pd.DataFrame) -> str:
    if known.empty or "expected" not in known:
        return ""
    month = known["cohort"].max()
    expected, left = known.loc[known["cohort"] == month, ["expected", "amount"]].sum()
    return f"After {month} it expected {formatted(expected, 'estimate')} to leave, and {formatted(left, 'money')} did."


def _waiting(view: View, event: Event, waiting: list[str]) -> str:
    if not waiting:
        return ""
    if event is CHURN:
        horizon = counted(view.reports.churn.horizon_months or 0, "month")
    else:
        horizon = counted(view.reports.cascade.horizon_days, "day")
    named = listed(waiting) if len(waiting) < 3 else f"{waiting[0]} to {waiting[-1]}"
    return f"The predictions of {named} are not yet mature: each needs {horizon} of later data."


def _pooled(view: View, event: Event, known: pd.DataFrame, arguments: ModelPerformance) -> list[Finding]:
    """All matured rows together, beside the figure that the model had when it was tested."""
    seed = view.manifest.settings.seed
    rows = scope(view, known, arguments.where, "matured")
    result = events.measured("since training", known, event.threshold(view), seed)
    if split := split_by(arguments.split_by, view.catalog):
        return events.by_group(event, known, split, arguments.metric, result, rows, seed)
    first, *rest = events.overall(event, result, [], arguments.metric, rows)
    key = arguments.metric if arguments.metric in events.METRICS else "roc_auc"
    if event is CHURN:
        tested = view.reports.in_use.metrics.figure(key)
    else:
        tested = view.reports.cascade.stages.outflow.overall.model.get(key)
    name, form = events.METRICS[key]
    then = (
        f" In its test before use, on all clients, {name} was {formatted(tested, form)}." if tested is not None else ""
    )
    return [first.model_copy(update={"summary": first.summary + then, "detail": not arguments.metric}), *rest]

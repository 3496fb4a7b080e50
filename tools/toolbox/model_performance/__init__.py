"""The tool for how well each model did on rows that it never saw."""

from churn_engine.errors import UserError
from churn_engine.triad.card import PAPER_RESULTS
from churn_engine.wording import listed
from tools.evidence import MOST_NEXT_QUESTIONS, Finding
from tools.scores.held_out import CHURN, EVENTS, Event, is_whole
from tools.tool import Upgrade, tool
from tools.toolbox.model_performance import cascade, tiers
from tools.toolbox.model_performance.arguments import ModelPerformance
from tools.toolbox.model_performance.curves import calibration, lift
from tools.toolbox.model_performance.events import METRICS, event_metrics
from tools.toolbox.model_performance.matured import matured
from tools.toolbox.model_performance.mistakes import mistakes
from tools.view import View

OTHER_MODELS = {
    "amount": cascade.stage_results,
    "product": cascade.stage_results,
    "destination": cascade.stage_results,
    "tiers": tiers.tier_results,
    "literacy": tiers.literacy_results,
    "voice": tiers.voice_results,
}
SHOWS = {"metrics": event_metrics, "calibration": calibration, "lift": lift, "mistakes": mistakes, "matured": matured}
# Only a probability has calibration, lift and matured predictions, and only stored test rows can be grouped.
WITH_MISTAKES = ("amount", "product", "destination", "voice")
WITH_GROUPS = ("amount", "tiers")
CHOICE_METRICS = ("accuracy", "precision", "recall", "f1", "confusion")
HAS_METRICS = {
    "amount": ("accuracy", "precision", "recall", "confusion"),
    "product": CHOICE_METRICS,
    "destination": CHOICE_METRICS,
    "tiers": (*METRICS, "confusion"),
    "literacy": ("accuracy", "precision", "recall", "f1"),
    "voice": ("accuracy", "recall", "confusion"),
}
NEXT_QUESTIONS = {
    "metrics": "How accurate is the model?",
    "lift": "What is the model's lift in the top 10%?",
    "mistakes": "Where is the model most often wrong?",
    "calibration": "Is the model well calibrated?",
}


@tool("How accurate is the model?", upgrades=[Upgrade("0.1.0", retired=("95% interval",))])
def model_performance(view: View, arguments: ModelPerformance) -> list[Finding]:
    """Held-out metrics, baselines, lift and calibration, overall or for a group, and where a model is often wrong."""
    first, *rest = _findings(view, arguments)
    offers = [question for show, question in NEXT_QUESTIONS.items() if show != arguments.show]
    return [first.model_copy(update={"next_questions": first.next_questions or offers[:MOST_NEXT_QUESTIONS]}), *rest]


def _findings(view: View, arguments: ModelPerformance) -> list[Finding]:
    if arguments.top_share is not None and arguments.show == "metrics":
        arguments = arguments.model_copy(update={"show": "lift"})
    if arguments.top_share is not None and arguments.show != "lift":
        raise UserError("A top share of the list goes with lift. Ask for lift, or leave the share out.")
    if arguments.model in EVENTS:
        return _event_findings(view, EVENTS[arguments.model], arguments)
    _refuse_what_it_lacks(arguments)
    first, *rest = OTHER_MODELS[arguments.model](view, arguments)
    if view.caller.book is not None and arguments.model not in WITH_GROUPS:
        first = first.model_copy(update={"notes": [*first.notes, "These are the model card's figures, for all books."]})
    return [first, *rest]


def _event_findings(view: View, event: Event, arguments: ModelPerformance) -> list[Finding]:
    findings = SHOWS[arguments.show](view, event, arguments)
    in_lift = arguments.show == "lift" and arguments.metric in ("precision", "recall")
    if arguments.metric and arguments.show not in ("metrics", "matured") and not in_lift:
        findings += event_metrics(view, event, arguments)
    if arguments.show != "metrics" or arguments.split_by or not is_whole(view, arguments.where):
        return findings
    if event is CHURN:
        return [*findings, Finding(**dict(PAPER_RESULTS), detail=True)]
    return [*findings, cascade.outflow_by_recency(view)]


def _refuse_what_it_lacks(arguments: ModelPerformance) -> None:
    model, show, metric = arguments.model, arguments.show, arguments.metric
    if show != "metrics" and not (show == "mistakes" and model in WITH_MISTAKES):
        raise UserError(f"The {model} model has no {show} report. Ask for its metrics, or for the churn model's.")
    if metric and metric not in HAS_METRICS[model]:
        known = listed(map(_metric_name, HAS_METRICS[model]), "or")
        raise UserError(f"The {model} model has no {_metric_name(metric)}. Ask for {known}.")
    is_grouped = bool(arguments.where or arguments.split_by)
    is_whole_only = model == "amount" and (show != "metrics" or metric == "confusion")
    if is_grouped and (model not in WITH_GROUPS or is_whole_only):
        raise UserError(f"This result of the {model} model is kept only for its whole test. Leave out the group.")


def _metric_name(key: str) -> str:
    return METRICS[key][0] if key in METRICS else key

"""The pages about the models: cards, performance, fairness and drift."""

from typing import Literal, get_args

from fastapi import APIRouter
from starlette.responses import Response

from assistant.web.visit import Visiting, needs
from tools.toolbox.drift_report import drift_report
from tools.toolbox.fairness_report import fairness_report, makes_groups
from tools.toolbox.model_performance.arguments import ModelPerformance

router = APIRouter(prefix="/governance", dependencies=[needs("review models")])

MODELS = get_args(ModelPerformance.model_fields["model"].annotation)


@router.get("")
def cards_page(visit: Visiting, card: str = "churn") -> Response:
    cards = visit.view.cards
    return visit.page("cards", cards=cards, chosen=card if card in cards else next(iter(cards), ""))


@router.get("/performance")
def performance_page(visit: Visiting, model: str = "churn") -> Response:
    shows = ("metrics", "calibration", "lift", "mistakes", "matured") if model in ("churn", "outflow") else ("metrics",)
    panels = {show: visit.show(ModelPerformance.model_validate({"model": model, "show": show})) for show in shows}
    return visit.page("performance", models=MODELS, chosen=model, panels=panels)


@router.get("/fairness")
def fairness_page(visit: Visiting, model: Literal["churn", "outflow"] = "churn", column: str = "") -> Response:
    report = visit.show(fairness_report.given(model=model, columns=(column,) if column else ()))
    columns = list(filter(makes_groups, visit.view.catalog))
    return visit.page("fairness", chosen=model, column=column, columns=columns, fairness=report)


@router.get("/drift")
def drift_page(visit: Visiting) -> Response:
    return visit.page("drift", drift=visit.show(drift_report.given()))

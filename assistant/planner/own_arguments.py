"""The arguments that only one tool takes. `covers`, in heads.yaml, names the parts of a request that they use up."""

from typing import Any

from assistant.planner.context import end_of
from assistant.planner.queries import leavers_apart, measures_of
from assistant.planner.request import Request
from assistant.planner.words import word_file
from tools.arguments import Measure
from tools.query.filters import tested_names
from tools.query.periods import parse_period
from tools.query.population import history
from tools.view import View


def own_arguments(request: Request, view: View) -> dict[str, Any]:
    is_lowest, first = request.order == "lowest", next(iter(request.columns), "")
    match "change" if request.explained else request.head:
        case "change":
            return _change(request, view)
        case "movers" | "migration":
            direction, measure = "down" if is_lowest else "up", Measure(stat="mean", column=first) if first else None
            return {"months": _months_back(request, view), "direction": direction, "measure": measure}
        case "history":
            return {"months": _months_back(request, view)}
        case "pockets":
            outcome = "outflow" if "outflow" in first else "risk" if first.startswith(("churn_", "risk_")) else None
            return {"outcome": outcome, "direction": "low" if is_lowest else None, "columns": request.split_columns}
        case "drivers":
            return {"least": is_lowest}
        case "survival":
            return _survival(request)
        case "value":
            return {"lead": word_file("heads")["values"][request.topic][0]}
        case "model":
            return _model(request)
        case "fairness" | "drift":
            columns = tuple(dict.fromkeys([*request.split_columns, *tested_names(request.where)]))
            return {"columns": columns, "model": "outflow" if "outflow" in (request.of or "") else None}
        case "campaign" if request.top_percent:
            return {"where": (*request.where, end_of("churn_probability", request.top_percent, percent=True, top=True))}
        case "log" if request.periods:
            period = parse_period(request.periods[0], view.key.asked_on)
            return {"since": period.start, "until": period.end}
    return {}


def _change(request: Request, view: View) -> dict[str, Any]:
    figure = request.changed(head="churn") if request.head in ("retention", "list") else request
    measure, (leavers, where) = measures_of(figure, view.catalog)[0], leavers_apart(request.where, view.catalog)
    today = view.manifest.as_of or view.key.asked_on
    ends = request.periods[0].split("..") if len(request.periods) == 1 else request.periods  # "from Q3 to Q4"
    periods = sorted(ends, key=lambda text: parse_period(text, today), reverse=True)
    if periods == ["last year"] and (parse_period("last year", today).first <= history(view).span.first):
        periods = ["this year", "last year"]  # "up on last year", where there is none before it
    measure = measure.model_copy(update={"where": (*measure.where, *leavers)})
    compared = dict(zip(("period", "against"), periods, strict=False))
    return {"measure": measure, "where": where, "columns": request.split_columns} | compared


def _months_back(request: Request, view: View) -> int | None:
    if not request.periods or view.manifest.as_of is None:
        return None
    if request.periods[-1].endswith(("last month", "this month")):
        return 1
    last = request.periods[-1].replace("last year", "last 12 months")
    now, asked = (parse_period(text, view.manifest.as_of) for text in ("this month", last))
    counts_its_first = len(request.periods) == 1 and not request.periods[0].startswith("since")
    return max(1, now.last - asked.first + counts_its_first)


def _survival(request: Request) -> dict[str, Any]:
    cohorts = [split for split in request.by if split.column == "cohort" or isinstance(split.every, str)]
    groups = [split for split in request.by if split not in cohorts]
    # Two groups are passed on as they are, for the tool to refuse.
    own = {"group": groups[0] if len(groups) == 1 else groups or None, "joined": next(iter(request.periods), None)}
    return own | {"cohort": (cohorts[-1].every or "year") if cohorts else None}


def _model(request: Request) -> dict[str, Any]:
    names, share = word_file("heads"), request.top_percent and request.top_percent / 100
    metric = names["metrics"].get(request.topic)
    show = request.topic if request.topic and not metric else "lift" if share else None
    return {"model": names["models"].get(request.of), "show": show, "metric": metric, "top_share": share}

"""The rows on which a model is judged, as far as the caller may see them."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from churn_engine.errors import UserError
from churn_engine.wording import counted
from tools.access.sql import Sql, joined, sql
from tools.arguments import Filter
from tools.query.filters import clients_words, filter_sql, qualifier
from tools.query.groups import Split
from tools.view import View


@dataclass(frozen=True)
class Event:
    """A yes-or-no outcome that a model forecasts. Its score columns are named after `name`."""

    name: str
    stage: str
    cases: str
    happened: str
    did_not: str

    def threshold(self, view: View) -> float:
        return view.reports.in_use.threshold if self.stage == "churn" else view.reports.cascade.threshold

    def method(self, view: View) -> str:
        if self.stage == "churn":
            return view.reports.in_use.evaluation.description
        report = view.reports.cascade
        train, test = (f"{report.split[part].first} to {report.split[part].last}" for part in ("train", "test"))
        return (
            f"On later months: trained on {train}, then a buffer of {report.horizon_days} days, then {test}, where "
            "half of the clients chose the threshold and the other half gave these figures."
        )


CHURN = Event("churn", "churn", "leavers", "left", "stayed")
OUTFLOW = Event("outflow", "cascade", "outflows", "sent money out", "sent nothing")
EVENTS = {event.name: event for event in (CHURN, OUTFLOW)}


def judged_rows(
    view: View, event: Event, test: Sql, split: Split | None = None, more: Mapping[str, Sql] | None = None
) -> pd.DataFrame:
    """`client_id`, `outcome`, `probability`, `flagged`, the split's `group`, and `more`, for the rows that pass."""
    name = event.name
    columns = {
        "client_id": Sql("client_id"),
        "outcome": Sql(f"_{name}_outcome"),
        "probability": Sql(f"{name}_probability"),
        "flagged": Sql(f"{name}_probability > _{name}_threshold"),
        "group": split.key if split else Sql("0"),
        **(more or {}),
    }
    order = "client_id, month" if view.manifest.has_history else "client_id"
    query = sql(f"SELECT {{}} FROM {view.all_rows} WHERE {{}} ORDER BY {order}", joined(", ", columns.values()), test)
    return view.frame(*query).set_axis(list(columns), axis=1)


def held_out(
    view: View, event: Event, where: Filter = (), split: Split | None = None, more: Mapping[str, Sql] | None = None
) -> pd.DataFrame:
    """The test rows. They are read from the run that trained the models, since a refresh may have replaced them."""
    view.require(event.stage)
    test = sql(f"_{event.name}_held_out AND {{}}", filter_sql(where, view.catalog))
    rows = judged_rows(view.at_training, event, test, split, more)
    if view.caller.book is not None:
        rows = rows[rows["client_id"].isin(view.frame(f"SELECT DISTINCT client_id FROM {view.all_rows}")["client_id"])]
    if rows.empty:
        who = clients_words(where, view.catalog)
        raise UserError(f"No held-out rows belong to {who}, so nothing can be measured. Widen the group.")
    return rows


def is_whole(view: View, where: Filter) -> bool:
    return not where and view.caller.book is None


def scope(view: View, rows: pd.DataFrame, where: Filter, kind: str = "held-out") -> str:
    """As in "310 held-out clients where age is over 50"."""
    return extent(rows, kind) + qualifier(where, view.catalog)


def extent(rows: pd.DataFrame, kind: str = "held-out") -> str:
    """As in "900 held-out monthly rows of 310 clients"."""
    clients = rows["client_id"].nunique()
    if clients == len(rows):
        return counted(clients, f"{kind} client")
    return f"{len(rows):,} {kind} monthly rows of {counted(clients)}"

"""The few figures at the top of a page about many clients."""

from assistant.web.visit import Panel, Visit
from tools.arguments import AnyOf, Condition, Filter, Measure
from tools.toolbox.query_clients.arguments import QueryClients

HIGH_TIER = Condition(column="risk_tier", op="=", values=("high",))


def current(visit: Visit) -> Filter:
    """The clients who are not known to have left."""
    label = visit.view.catalog.label
    if label is None:
        return ()
    stayed, unknown = Condition(column=label.name, op="=", values=(False,)), Condition(column=label.name, op="missing")
    return (AnyOf(any_of=((stayed,), (unknown,))),)


def headline(visit: Visit, where: Filter, who: str = "Current clients") -> tuple[list[str], Panel]:
    """The figures' labels, and the one row that holds them. Leavers have nothing left to lose, so none counts."""
    catalog = visit.view.catalog
    where = (*where, *(part for part in current(visit) if part not in where))
    balance = catalog.meaning("balance")
    wanted = {who: ("client_id", Measure(stat="count"))}
    if balance:
        wanted["Balance"] = (balance.name, Measure(stat="sum", column=balance.name))
    wanted |= {
        "In the high tier": ("risk_tier", Measure(stat="count", where=(HIGH_TIER,))),
        "Mean churn probability": ("churn_probability", Measure(stat="mean", column="churn_probability")),
        "Expected outflow": ("expected_outflow", Measure(stat="sum", column="expected_outflow")),
    }
    measures = {label: measure for label, (column, measure) in wanted.items() if column in catalog}
    return list(measures), visit.show_remembered(QueryClients(where=where, measures=tuple(measures.values())))

"""Where figures over time come from: the monthly rows, the daily activity or the transactions."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from churn_engine.cascade.outflows import destinations, qualifying_outflows, usual_spellings
from churn_engine.errors import Unsupported
from churn_engine.features.signals import signal_columns
from churn_engine.wording import listed
from churn_engine.workspace.manifest import MAX_LISTED_VALUES, ProfiledColumn
from tools.access.catalog import CHURN_SCORES, Catalog
from tools.access.sql import Sql, joined, sql
from tools.query.filters import column_sql
from tools.view import View

FLOWS = tuple(
    ProfiledColumn(name=name, title=title, kind="number", role="input", unit="money")
    for name, title in (("external_outflow", "money sent to other institutions"), ("net_flow", "net money received"))
)
INSTITUTION = ProfiledColumn(name="institution", title="institution", kind="category", role="ignored")


@dataclass(frozen=True)
class TimeSeries:
    """Rows that have a `_period` and every column of `catalog`. They come from the run's `table`."""

    rows: Sql
    catalog: Catalog
    note: str = ""
    table: str = "history"


def main_score(view: View) -> ProfiledColumn:
    """What "risk" over time means in this run."""
    moves = "churn_probability" in view.catalog and not is_undated(view, view.catalog["churn_probability"])
    if not (moves or view.deliveries) and "outflow_probability" in view.catalog:
        return view.catalog["outflow_probability"]
    view.require("churn")
    return view.catalog["churn_probability"]


def require_dated(view: View, column: ProfiledColumn) -> None:
    """A score that is the same in every month would move only as clients join, which is no change in risk."""
    if column.role == "score" and is_undated(view, column):
        raise Unsupported(
            f"The clients table has no months, so each client has one {column.title} and no history of it. "
            "Add a row for each client and month."
        )


def signals(view: View) -> list[ProfiledColumn]:
    """The activity table's columns. One that the clients table shares keeps its title and unit."""
    found = signal_columns(view.empty("activity")) if view.has_table("activity") else ()
    return [
        view.catalog[column.name].model_copy(update={"name": column.name, "yes": (1,), "values": (0, 1)})
        if column.name in view.catalog and view.catalog[column.name].kind == "flag"
        else ProfiledColumn(**column.model_dump())
        for column in found
    ]


def flows(view: View) -> list[ProfiledColumn]:
    return list(FLOWS) if view.has_table("transactions") else []


def record_columns(view: View) -> list[ProfiledColumn]:
    """The columns that only the transactions or the daily activity hold."""
    found = [*flows(view), *([INSTITUTION] if view.has_table("transactions") else []), *signals(view)]
    return [column for column in found if column.name not in view.catalog]


def full_catalog(view: View) -> Catalog:
    """With the columns of the transactions and the daily activity."""
    return view.catalog.of(view.catalog.table, record_columns(view))


def source_for(
    view: View, period: str, measured: Collection[str], tested: Collection[str] = (), *, join: str = "JOIN"
) -> TimeSeries:
    """The finest table that the period and the columns call for. A LEFT `join` keeps months with no client row."""
    source = _records(view, period, measured, tested)
    return source if source.table == "history" else _with_clients(view, source, join)


def _records(view: View, period: str, measured: Collection[str], tested: Collection[str]) -> TimeSeries:
    is_monthly = view.catalog.is_monthly
    names = {name.casefold() for name in measured}
    dated = names if period == "day" or not is_monthly else {name for name in names if name not in view.catalog}
    dated = dated | {name.casefold() for name in tested if name not in view.catalog}
    if INSTITUTION.name in dated and INSTITUTION.name not in view.catalog:
        return _by_institution(view, period)
    if dated & {column.name.casefold() for column in signals(view)}:
        return _activity(view, period)
    if dated & {column.name for column in flows(view)}:
        return _transactions(view, period)
    if period == "day":
        return _without_daily_column(view, names)
    view.require_history()
    return TimeSeries(Sql("SELECT month::DATE AS _period, * FROM history"), view.catalog)


def _without_daily_column(view: View, names: set[str]) -> TimeSeries:
    """Only a count of the clients who were active can be daily."""
    daily = [column.name for column in (*signals(view), *flows(view))]
    if not daily:
        raise Unsupported("This data has no daily records. A trend by day needs an activity or transactions table.")
    if names:
        asked = listed(view.catalog[name].title for name in sorted(names))
        raise Unsupported(f"There is no daily record of {asked}. Ask by month, or by day for {listed(daily, 'or')}.")
    return _activity(view, "day") if view.has_table("activity") else _transactions(view, "day")


def _activity(view: View, period: str) -> TimeSeries:
    columns = signals(view)
    records = sql(
        f"SELECT {{}} FROM (SELECT date_trunc('{period}', date)::DATE AS _period, * FROM activity)",
        joined(", ", [Sql("client_id, _period"), *map(column_sql, columns)]),
    )
    return TimeSeries(
        records, Catalog(columns), "Figures are over the activity records, so idle clients do not count.", "activity"
    )


def _flows_sql(view: View, period: str, key: str, rows: Sql) -> Sql:
    return sql(
        f"""SELECT {key}, date_trunc('{period}', date)::DATE AS _period, fsum(amount) AS net_flow,
        fsum(CASE WHEN amount < 0 AND {{}} THEN -amount ELSE 0 END) AS external_outflow FROM {{}} GROUP BY ALL""",
        *(_is_external(view), rows),
    )


def _transactions(view: View, period: str) -> TimeSeries:
    records = _flows_sql(view, period, "client_id", Sql("transactions"))
    note = f"Figures are over each client's total for the {period}, for clients with a transaction in it."
    return TimeSeries(records, Catalog(FLOWS), note, "transactions")


def institutions(view: View) -> dict[str, str]:
    """Each spelling of another institution in the caller's transactions, commonest first, with the name it goes by."""
    if not view.has_table("transactions") or "institution" not in view.empty("transactions"):
        return {}
    counts = "SELECT institution, count(*) AS n FROM transactions WHERE institution IS NOT NULL GROUP BY 1"
    (found,) = view.catalog.fetch(Sql(f"SELECT list(institution ORDER BY n DESC, institution) FROM ({counts})"))
    spelled, settings = pd.Series(found or [], found or [], dtype=str), view.manifest.settings.cascade
    names = destinations(spelled, settings).dropna()
    return dict(names.replace(usual_spellings(spelled, settings))) if len(names) else {}


def _by_institution(view: View, period: str) -> TimeSeries:
    """Dealings with other institutions, each under one name however it is spelled."""
    names = institutions(view)
    if not names:
        raise Unsupported("The transactions name no other institutions. Add that column and build again.")
    named = Sql(
        """transactions JOIN (SELECT unnest(?::VARCHAR[]) AS _spelled, unnest(?::VARCHAR[]) AS _name)
        ON institution = _spelled""",
        (list(names), list(names.values())),
    )
    records = _flows_sql(view, period, "client_id, _name AS institution", named)
    institution = INSTITUTION.model_copy(update={"values": tuple(dict.fromkeys(names.values()))[:MAX_LISTED_VALUES]})
    note = f"Figures are over each client's total with each other institution for the {period}."
    return TimeSeries(records, Catalog([*FLOWS, institution]), note, "transactions")


def _is_external(view: View) -> Sql:
    """The cascade's own rule, applied to each spelling of institution and kind."""
    distinct = "SELECT DISTINCT COLUMNS('^(institution|kind)$') FROM transactions"
    (found,) = view.catalog.fetch(Sql(f"SELECT list(spelling) FROM ({distinct}) AS spelling"))
    spellings = pd.DataFrame(found, columns=view.empty("transactions").columns.intersection(["institution", "kind"]))
    debits = spellings.assign(client_id="", date=None, amount=-1.0)
    external = spellings.loc[qualifying_outflows(debits, view.manifest.settings.cascade).index]
    tests = (Sql(f"{name} IN (SELECT unnest(?::VARCHAR[]))", (list(external[name].unique()),)) for name in external)
    return joined(" AND ", tests)


def _with_clients(view: View, records: TimeSeries, join: str) -> TimeSeries:
    """Each record beside its client's row for that month."""
    columns = records.catalog
    others = [column for column in view.catalog if column.name not in columns and column.name != "client_id"]
    same_month = "AND c.month = date_trunc('month', r._period)" if view.manifest.has_history else ""
    rows = sql(
        f"SELECT {{}} FROM ({{}}) r {join} {view.all_rows} c ON c.client_id = r.client_id {same_month}",
        joined(", ", [Sql("r.*"), *(sql("c.{}", column_sql(column)) for column in others)]),
        records.rows,
    )
    return replace(records, rows=rows, catalog=view.catalog.of(sql("({})", rows), list(columns)))


def is_undated(view: View, column: ProfiledColumn) -> bool:
    """Whether the column comes from a clients table without months, and so is the same in every month."""
    if view.catalog.is_monthly or column.name not in view.catalog:
        return False
    if column.name == "risk_tier":
        return view.reports.tiers.method == "bands"
    return column.role not in ("score", "id") or column.name in (*CHURN_SCORES, "churn_predicted", "segment")

"""In a table without months, the closing date can still say who left in a period."""

from churn_engine.data.tables.dating import AS_OF, is_closing
from tools.access.sql import sql
from tools.arguments import Condition
from tools.query.operands import not_left_sql, ordered_sql
from tools.query.periods import parse_period
from tools.view import View


def left_during(view: View, period: str | None) -> Condition | None:
    """None unless every leaver has the date, and it covers the period: earlier leavers may have been purged."""
    catalog = view.catalog
    dates = [column for column in catalog if column.kind == "date" and is_closing(column.name)]
    if period is None or period == "all" or view.manifest.as_of or len(dates) != 1:
        return None
    day, now = ordered_sql(dates[0]), ordered_sql(catalog[AS_OF] if AS_OF in catalog else dates[0])
    query = "SELECT count(*) - count({}), min({}), max({}) FROM all_clients WHERE NOT {}"
    undated, first, today = catalog.fetch(sql(query, day, day, now, not_left_sql(catalog)))
    if undated or first is None:
        return None
    asked = parse_period(period, today)
    is_covered = first.replace(day=1) <= asked.start <= today
    return Condition(column=dates[0].name, op="=", values=(asked.code,)) if is_covered else None

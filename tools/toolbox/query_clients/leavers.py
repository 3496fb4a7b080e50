"""What a reader must be told about clients who have left, since figures cover all rows of the latest month alone."""

from churn_engine.wording import counted, listed, shown
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Condition
from tools.catalog import CHURN_SCORES
from tools.filters import conditions, filter_sql, not_left_sql, number_sql, qualifier
from tools.measures import measure_columns, measure_format, measure_sql, measure_words
from tools.sql import joined, sql
from tools.time_words import month_words
from tools.toolbox.query_clients.arguments import QueryClients
from tools.view import View

RISK_SCORES = (*CHURN_SCORES, "churn_predicted", "risk_tier")


def columns_used(view: View, arguments: QueryClients) -> list[ProfiledColumn]:
    catalog = view.catalog
    tests = (*arguments.where, *(test for group in arguments.group_by for test in group.where))
    return [
        *(column for measure in arguments.measures for column in measure_columns(measure, catalog)),
        *(catalog[condition.column] for condition in conditions(tests)),
        *(catalog[group.column] for group in arguments.group_by if group.column),
    ]


def about_leavers(view: View, arguments: QueryClients) -> str:
    label = view.catalog.label
    if label is None:
        return ""
    if label in columns_used(view, arguments):
        return _of_earlier_months(view, arguments, label)
    is_at_risk = any(view.catalog[test.column].name in RISK_SCORES for test in conditions(arguments.where))
    return _already_left(view, arguments) if is_at_risk and arguments.measures else ""


def _of_earlier_months(view: View, arguments: QueryClients, label: ProfiledColumn) -> str:
    """A monthly label marks only the month of leaving, so the latest month shows few of the leavers."""
    catalog = view.catalog
    if not catalog.with_role("month") or view.manifest.as_of is None:
        return ""
    where = tuple(test for test in arguments.where if not isinstance(test, Condition) or catalog[test.column] != label)
    ((months,),) = view.rows("SELECT count(DISTINCT month) FROM history")
    if months == 1:
        return ""
    # In the month of leaving, a client's balance is already gone.
    matches, leaves = sql("{} IS TRUE", filter_sql(where, catalog)), sql("{} = 1", number_sql(label))
    query = sql(
        """SELECT count(DISTINCT client_id) FROM (
            SELECT client_id FROM history WHERE client_id IN (SELECT client_id FROM history WHERE {})
            QUALIFY {} AND lag({}, 1, {}) OVER (PARTITION BY client_id ORDER BY month))""",
        *(leaves, leaves, matches, matches),
    )
    ((left,),) = view.rows(*query)
    return (
        f"That is for {month_words(view.manifest.as_of)} alone. Over all {months} months, "
        f"{counted(left)}{qualifier(where, catalog)} left{', going by their month before leaving' if where else ''}. "
        "Ask for the churn rate by month to see when."
    )


def _already_left(view: View, arguments: QueryClients) -> str:
    """Leavers have high scores, but can no longer be kept."""
    catalog, measures = view.catalog, () if arguments.group_by else arguments.measures
    stays, matches = not_left_sql(catalog), filter_sql(arguments.where, catalog)
    ((total, left),) = view.rows(
        *sql("SELECT count(*), count(*) FILTER (NOT {}) FROM clients WHERE {}", stays, matches)
    )
    if not left:
        return ""
    who = counted(total) + qualifier(arguments.where, catalog)
    included = f"Of the {who}, {left:,} {'has' if left == 1 else 'have'} already left."
    if not measures:
        return included
    figures = joined(", ", (measure_sql(measure, catalog) for measure in measures))
    (values,) = view.rows(*sql("SELECT {} FROM clients WHERE {} AND {}", figures, matches, stays))
    without = (
        f"the {measure_words(measure, catalog)} is {shown(value, measure_format(measure, catalog))}"
        for measure, value in zip(measures, values, strict=True)
    )
    return f"{included} Without them, {listed(without)}."

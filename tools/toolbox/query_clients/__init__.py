"""The tool for counts, figures, groups and lists."""

from tools.evidence import Finding
from tools.query.filters import picks_leavers
from tools.query.leaving_dates import left_during
from tools.tool import tool
from tools.toolbox.query_clients.arguments import UPGRADES, QueryClients
from tools.toolbox.query_clients.correlations import correlations
from tools.toolbox.query_clients.distributions import DISTRIBUTIONS
from tools.toolbox.query_clients.figures import client_figures
from tools.toolbox.query_clients.listing import client_list
from tools.view import View


@tool("How many clients are there?", "Which 10 clients are most likely to leave?", upgrades=UPGRADES)
def query_clients(view: View, arguments: QueryClients) -> list[Finding]:
    """Count, sum, average, group or chart clients, in any period; with no measures, list or rank them.

    In every tool:
    A column may be arithmetic (a / b; flag + flag). Transactions add external_outflow, net_flow and institution.
    A condition's values: true or false for yes/no; two for between (inclusive); none for missing, present or with
    other_column; a number of clients for top, bottom; a period for a date; or mean, median, p90 (`per`: of the
    row's own group). High is >= p75, low <= p25. any_of: all the conditions of some inner list hold.
    A measure: a yes/no column's mean is its rate, and the label's the churn rate, which by group is tested for
    chance. share: of clients, or of a column's total, that pass its `where` or, with none, are in each group.
    A group: a column (bands: starts, [] for round; quantiles: how many; every: a width, or a date's unit);
    `every` alone splits the history; `where` against the rest; or listed `groups` or `periods`.
    An ungrouped heatmap correlates `columns`; one or none: all inputs.
    """
    of_leavers = any(picks_leavers(test, view.catalog) for test in arguments.where)
    if of_leavers and (during := left_during(view, arguments.period)):
        arguments = arguments.model_copy(update={"where": (*arguments.where, during), "period": None})
    if arguments.chart == "heatmap" and not arguments.group_by:
        return correlations(view, arguments)
    if arguments.chart in DISTRIBUTIONS:
        return DISTRIBUTIONS[arguments.chart](view, arguments)
    if arguments.measures or arguments.group_by or arguments.having:
        return client_figures(view, arguments)
    return [client_list(view, arguments)]

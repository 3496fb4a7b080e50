"""The tool for counts, figures, groups and lists."""

from tools.evidence import Finding
from tools.tool import tool
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.distributions import DISTRIBUTIONS
from tools.toolbox.query_clients.figures import client_figures
from tools.toolbox.query_clients.listing import client_list
from tools.toolbox.query_clients.outflows import with_weighted_outflows
from tools.toolbox.query_clients.upgrades import UPGRADES
from tools.view import View


@tool("How many clients are there?", "Which 10 clients are most likely to leave?", upgrades=UPGRADES)
def query_clients(view: View, arguments: QueryClients) -> list[Finding]:
    """Count, sum, average, group or chart clients, in any period; with no measures, list or rank them.

    The churn rate is the label's mean; grouped, it is tested against chance and adjusted for the other inputs.
    In every tool, a column may be arithmetic (a / b; flag + flag), and a condition's values are:
    true or false for yes/no; two for between (inclusive); none for missing, present or with other_column;
    a number of clients for top, bottom; a period for a date; or mean, median, p90, of each group with `per`.
    High is >= p75, low <= p25. Transactions add external_outflow (sent to others), net_flow and institution.
    """
    if arguments.chart in DISTRIBUTIONS:
        return DISTRIBUTIONS[arguments.chart](view, arguments)
    if arguments.measures or arguments.group_by or arguments.having:
        return with_weighted_outflows(view, arguments, client_figures(view, arguments))
    return [client_list(view, arguments)]

"""The tool for counts, figures, groups and lists."""

from churn_engine.errors import UserError
from tools.arguments import Measure
from tools.evidence import Finding
from tools.tool import tool
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.figures import client_figures
from tools.toolbox.query_clients.listing import client_list
from tools.view import View


@tool("How many clients are there?", "Which 10 clients are most likely to leave?")
def query_clients(view: View, arguments: QueryClients) -> list[Finding]:
    """Count, sum, average, compare or group the clients of the latest month; with no measures, list or rank them."""
    if not arguments.measures and not arguments.group_by:
        return [client_list(view, arguments)]
    if arguments.columns:
        raise UserError("`columns` belongs to a list of clients. Leave it out, or leave out the measures and groups.")
    if not arguments.group_by and (arguments.sort or arguments.limit):
        raise UserError("A single figure cannot be sorted or cut to the top rows. Add a group, or ask for a list.")
    measures = arguments.measures or (Measure(stat="count"),)
    return client_figures(view, arguments.model_copy(update={"measures": measures}))

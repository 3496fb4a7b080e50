"""The tool for counts, figures, groups and lists."""

from churn_engine.errors import UserError
from tools.arguments import Measure
from tools.evidence import Finding
from tools.tool import tool
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.figures import client_figures
from tools.toolbox.query_clients.leavers import about_leavers
from tools.toolbox.query_clients.listing import client_list
from tools.view import View


@tool("How many clients are there?", "Which 10 clients are most likely to leave?")
def query_clients(view: View, arguments: QueryClients) -> list[Finding]:
    """Count, sum, average, compare or group the clients of the latest month; with no measures, list or rank them."""
    view.catalog = view.catalog.over(view.rows, view.manifest.as_of)
    first, *rest = (
        _figures(view, arguments) if arguments.measures or arguments.group_by else [client_list(view, arguments)]
    )
    return [first.model_copy(update={"summary": f"{first.summary} {about_leavers(view, arguments)}".strip()}), *rest]


def _figures(view: View, arguments: QueryClients) -> list[Finding]:
    if arguments.columns:
        raise UserError("`columns` belongs to a list of clients. Leave it out, or leave out the measures and groups.")
    if not arguments.group_by and (arguments.sort or arguments.limit):
        raise UserError("A single figure cannot be sorted or cut to the top rows. Add a group, or ask for a list.")
    measures = arguments.measures or (Measure(stat="count"),)
    return client_figures(view, arguments.model_copy(update={"measures": measures}))

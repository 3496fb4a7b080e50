import pytest

from tools.access.caller import OPERATOR
from tools.registry import call_tool, parse_arguments
from tools.view import View


@pytest.fixture(scope="session")
def call():
    def call_by_name(workspace, tool, caller=OPERATOR, **arguments):
        return call_tool(View.now(workspace, caller, whole=True), parse_arguments(tool, arguments))

    return call_by_name


@pytest.fixture(scope="session")
def records():
    """A finding's rows as dictionaries, by their first cell."""
    return lambda finding: {row[0]: dict(zip(finding.columns, row, strict=True)) for row in finding.rows}

import pytest


@pytest.fixture(scope="session")
def records():
    """A finding's rows as dictionaries, by their first cell."""
    return lambda finding: {row[0]: dict(zip(finding.columns, row, strict=True)) for row in finding.rows}

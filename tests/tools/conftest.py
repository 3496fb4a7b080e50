import pytest

from tests.small_bank import small_table


@pytest.fixture(scope="package")
def table():
    return small_table()


@pytest.fixture(scope="package")
def workspace(built, small_file):
    return built("small", "build", small_file)

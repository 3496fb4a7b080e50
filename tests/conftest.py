import logging
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock
from hypothesis import settings

from assistant.cli.main import main
from churn_engine.workspace.workspace import Workspace
from tests.small_bank import small_table
from tools.access.caller import OPERATOR
from tools.registry import call_tool, parse_arguments
from tools.view import View

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

BANK = "data/churn/Churn_Modelling.csv"
TELCO = "data/churn/WA_Fn-UseC_-Telco-Customer-Churn.csv"


def run_command(*words, fails=False):
    """Runs the command line in this process, and checks that it ends as expected and with no traceback."""
    loggers = [logging.getLogger(name) for name in ("assistant", "churn_engine", "tools")]
    try:
        result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    finally:
        for logger in loggers:
            logger.handlers, logger.propagate = [], True
    assert bool(result.exit_code) == fails, result.output
    return result


@pytest.fixture(scope="session")
def cli():
    return run_command


@pytest.fixture(scope="session")
def call():
    """Calls a tool by name, with its lists whole."""

    def call_by_name(workspace, tool, caller=OPERATOR, **arguments):
        return call_tool(View.now(workspace, caller, whole=True), parse_arguments(tool, arguments))

    return call_by_name


@pytest.fixture(scope="session")
def needs():
    """Skips a test for want of something outside the project. In CI, that is a failure."""

    def check(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")

    return check


@pytest.fixture(scope="session")
def shared(needs):
    folder = Path(os.environ.get("CHURN_ASSISTANT_SHARED", Path(__file__).parents[2] / "shared"))
    needs((folder / "data").is_dir(), "the public data: set CHURN_ASSISTANT_SHARED")
    return folder.resolve()


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Builds a workspace once for all test processes, and returns a fresh copy of it."""
    base = tmp_path_factory.getbasetemp()
    common = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base

    def copy_of(name, *command):
        original = common / f"built-{name}"
        with FileLock(common / f"built-{name}.lock"):
            if not Workspace(original).has_run:
                run_command(*command, "--workspace", original)
            return Workspace(shutil.copytree(original, tmp_path_factory.mktemp(name) / "workspace"))

    return copy_of


@pytest.fixture(scope="module")
def bank_workspace(built, shared):
    return built("bank", "build", shared / BANK)


@pytest.fixture(scope="module")
def telco_workspace(built, shared):
    return built("telco", "build", shared / TELCO)


@pytest.fixture(scope="module")
def demo_workspace(built):
    return built("demo", "demo", "--clients", 800, "--months", 20)


@pytest.fixture(scope="session")
def small_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "clients.csv"
    small_table().to_csv(path, index=False)
    return path


@pytest.fixture
def small_workspace(built, small_file):
    """A workspace of the test's own, which it may change."""
    return built("small", "build", small_file)

"""The question sets, judged by the public script through the command line. A drop in any fails."""

from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

# The least share of right answers, and the greatest of wrong ones: just short of the results in docs/questions.md.
FLOORS = {
    "open": (0.95, 0.01),
    "round15 round16 round17 round18 round19": (0.95, 0.02),
    "roles_a": (0.95, 0.02),
    "roles_b": (0.93, 0.04),
    "roles_c": (0.9, 0.05),
    "roles_d": (0.83, 0.1),
}


@pytest.fixture(scope="module")
def workspaces(tmp_path_factory):
    return tmp_path_factory.mktemp("questions")


@pytest.mark.heavy
@pytest.mark.parametrize("names", FLOORS)
def test_a_set_keeps_its_score(names, shared, workspaces, monkeypatch):
    monkeypatch.setenv("CHURN_ASSISTANT_SHARED", str(shared))
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks/questions")
    counts = sum((import_module("run").score(name, workspaces) for name in names.split()), Counter())
    least_right, most_wrong = FLOORS[names]
    assert counts["right"] >= least_right * counts.total(), counts
    assert counts["wrong"] <= most_wrong * counts.total(), counts

"""The public question set, judged by its own script through the command line."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


def check(shared, table, workspace):
    script, questions = (shared / "questions" / name for name in ("check.py", "open.jsonl"))
    limits = ["--min-correct", "0.95", "--max-wrong", "0.01", "--show"]
    done = subprocess.run(
        [sys.executable, script, questions, "--data", table, "--workspace", workspace.folder, *limits],
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.heavy
def test_questions_on_the_public_bank(shared, bank_workspace):
    check(shared, "bank", bank_workspace)


@pytest.mark.heavy
def test_questions_on_the_simulated_bank(shared, built):
    check(shared, "demo", built("whole-demo", "demo"))

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]


def run(*command, cwd):
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.heavy
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_works_outside_the_checkout(source, small_file, tmp_path):
    uv = (sys.executable, "-m", "uv")
    if source == "wheel":
        run(*uv, "build", "--wheel", "--out-dir", tmp_path, PROJECT, cwd=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    else:
        package = f"git+{PROJECT.as_uri()}"
    run(*uv, "venv", "--python", sys.executable, "environment", cwd=tmp_path)
    programs = tmp_path / "environment" / ("Scripts" if os.name == "nt" else "bin")
    locked = ("--constraint", PROJECT / "requirements.lock")
    run(*uv, "pip", "install", "--python", programs / "python", *locked, package, cwd=tmp_path)

    command = programs / "churn-assistant"
    run(command, "build", small_file, cwd=tmp_path)
    questions = ["How many clients are there?", "May these scores be used for lending decisions?"]
    (tmp_path / "batch").write_text("\n".join(json.dumps({"turns": [question]}) for question in questions))
    count, policy = map(json.loads, run(command, "ask", "--batch", "batch", cwd=tmp_path).splitlines())
    assert count["evidence"][0]["rows"] == [[600]]
    assert "must not be used for lending" in policy["text"]
    run(programs / "python", "-c", "import assistant.web.server, assistant.hosted.reply", cwd=tmp_path)

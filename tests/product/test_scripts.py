"""Each benchmark and example runs to its last line on a tiny input. Their figures mean nothing at this size."""

import runpy
import shutil
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest

PROJECT = Path(__file__).parents[2]
# Each command, and words from the end of what it prints.
RUNS = {
    "benchmarks/analyses_truth.py --seeds 1 planted_mix": "mix",
    "benchmarks/cascade.py --clients 800": "top_3_accuracy",
    "benchmarks/chat.py . 34 300 400": "were 50000? Page",
    "benchmarks/crowd.py 300 2": "2 people: ",
    "benchmarks/extract.py --clients 1000": "test rows",
    "benchmarks/features.py 100": "DuckDB, with a range join",
    "benchmarks/paper_size.py 300": "features; PR-AUC",
    "benchmarks/reading.py 300 100": "transactions.csv, ",
    "benchmarks/scale.py . 0.1": "compare (load",
    "benchmarks/shapes/run.py development 0 tiny": "Lead over the better XGBoost",
    "benchmarks/simulated_bank.py 100": "with no earlier outflow",
    "benchmarks/spark.py 200 300 200": "an estimate for ten million",
    "benchmarks/startup.py 1 200": "The simulated bank",
    "benchmarks/triad_accuracy.py 1": "telco: ROC-AUC",
    "benchmarks/voice_accuracy.py": "One MP3 call",
    "examples/emodb.py": "The new speaker's calls",
    "examples/literacy_survey.py": "RidgeCV",
}
NEED_THE_PEERS = {f"benchmarks/{name}.py" for name in ("analyses_bank", "analyses_speed", "automl", "first_page")}
# These have no small form. The tests of the search and of campaigns measure the same things.
FULL_SIZE_ONLY = {"benchmarks/documents.py", "benchmarks/uplift.py"}
TESTED_IN_FULL = {"benchmarks/questions/run.py", "examples/berka.py"}


@pytest.fixture(scope="module")
def tiny_shared(shared, tmp_path_factory):
    """The first rows of the public tables, and a few clips of each emotion by four speakers."""
    tiny = tmp_path_factory.mktemp("shared")
    shutil.copytree(shared / "questions", tiny / "questions")
    for table in (*shared.glob("data/churn/*.csv"), *shared.glob("data/literacy/*.csv.gz")):
        (copy := tiny / table.relative_to(shared)).parent.mkdir(parents=True, exist_ok=True)
        pd.read_csv(table, dtype=str, keep_default_na=False, nrows=400).to_csv(copy, index=False)
    clips = pd.read_csv(shared / "data/emodb/clips.csv", dtype={"speaker": str}).sort_values("seconds")
    clips = clips[clips["speaker"].isin(["03", "08", "11", "16"])].groupby(["speaker", "emotion"]).head(2)
    (tiny / "data/emodb/flac").mkdir(parents=True)
    clips.to_csv(tiny / "data/emodb/clips.csv", index=False)
    for file in clips["file"]:
        shutil.copy(shared / "data/emodb" / file, tiny / "data/emodb" / file)
    return tiny


@pytest.fixture
def in_one_process(tiny_shared, cli, monkeypatch):
    """The benchmarks start a process for each step, to measure it alone. Here that would be most of the cost."""
    monkeypatch.setenv("CHURN_ASSISTANT_SHARED", str(tiny_shared))
    monkeypatch.syspath_prepend(PROJECT / "benchmarks")
    measuring = import_module("measuring")
    in_its_own_process = measuring.command

    def command(*words):
        if words[: len(measuring.CLI)] != measuring.CLI:
            return in_its_own_process(*words)
        with measuring.measured() as cost:
            cli(*words[len(measuring.CLI) :])
        return cost

    monkeypatch.setattr(measuring, "command", command)
    monkeypatch.setattr(measuring, "apart", lambda work, *arguments: work(*arguments))


@pytest.mark.heavy
@pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks read /proc")
@pytest.mark.parametrize("command", RUNS)
def test_a_script_runs(command, in_one_process, needs, tmp_path, monkeypatch, capsys):
    needs("spark" not in command or (find_spec("pyspark") and shutil.which("java")), "the spark extra and Java")
    script, *words = command.split()
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend((PROJECT / script).parent)
    monkeypatch.setattr(sys, "argv", [script, *words])
    runpy.run_path(str(PROJECT / script), run_name="__main__")
    assert RUNS[command] in capsys.readouterr().out


def test_no_script_is_left_out():
    files = [
        path
        for folder in ("benchmarks", "benchmarks/questions", "benchmarks/shapes", "examples")
        for path in PROJECT.glob(f"{folder}/*.py")
    ]
    scripts = {path.relative_to(PROJECT).as_posix() for path in files if b'"__main__"' in path.read_bytes()}
    assert scripts == {command.split()[0] for command in RUNS} | NEED_THE_PEERS | FULL_SIZE_ONLY | TESTED_IN_FULL

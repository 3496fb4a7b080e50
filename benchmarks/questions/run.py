"""Puts the model-written question sets to today's planner: `python benchmarks/questions/run.py [ROUND ...]`.

Every set has guided fixes since its first try, so these scores are not those of unseen questions.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from cards_and_gym import cards, gym
from insurance_and_savers import insurance, savers
from loans_and_clinic import clinic, loans

HERE = Path(__file__).absolute().parent
SHARED = Path(os.environ.get("CHURN_ASSISTANT_SHARED", "../shared")).absolute()
PUBLIC = {"bank": "Churn_Modelling.csv", "telco": "WA_Fn-UseC_-Telco-Customer-Churn.csv"}
MADE_UP = {make.__name__: make for make in (cards, gym, insurance, savers, loans, clinic)}
TARGETS = {"loans": ["--target", "default"], "clinic": ["--target", "dropout"]}
# The judge calls `churn-assistant`, which sits beside this Python.
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def build_command(table: str, folder: Path) -> list[str]:
    if table == "demo":
        return ["demo"]
    if table in PUBLIC:
        return ["build", str(SHARED / "data" / "churn" / PUBLIC[table])]
    MADE_UP[table]().to_csv(folder / f"{table}.csv", index=False)
    return ["build", str(folder / f"{table}.csv"), *TARGETS.get(table, [])]


def score(questions: Path, folder: Path) -> str:
    table = json.loads(questions.read_text(encoding="utf-8").splitlines()[0])["data"]
    workspace = ["--workspace", str(folder / table)]
    if not (folder / table).exists():
        build = [sys.executable, "-m", "assistant", *build_command(table, folder), *workspace]
        subprocess.run(build, check=True, capture_output=True)
    judge = [sys.executable, str(SHARED / "questions" / "check.py"), str(questions), "--data", table, *workspace]
    return subprocess.run(judge, check=True, capture_output=True, text=True, env=ENVIRONMENT).stdout.strip()


if __name__ == "__main__":
    rounds = sys.argv[1:] or sorted((path.stem.removeprefix("round") for path in HERE.glob("round*.jsonl")), key=int)
    with tempfile.TemporaryDirectory() as scratch:
        for number in rounds:
            print(f"round {number}, {score(HERE / f'round{number}.jsonl', Path(scratch))}", flush=True)

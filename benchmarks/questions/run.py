"""Scores question sets through the command line: `python benchmarks/questions/run.py [SET ...]`."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from banks import cards, churners, savers
from new_trades import businesses, mortgages
from other_trades import mobile, shoppers, staff
from subscriptions import gym, insurance, streaming

HERE = Path(__file__).absolute().parent
SHARED = Path(os.environ.get("CHURN_ASSISTANT_SHARED", "../shared")).absolute()
SETS = {path.stem: path for path in [SHARED / "questions/open.jsonl", *sorted(HERE.glob("*.jsonl"))]}
PUBLIC = {"bank": "Churn_Modelling.csv", "telco": "WA_Fn-UseC_-Telco-Customer-Churn.csv"}
MAKERS = (cards, churners, savers, staff, shoppers, mobile, streaming, insurance, gym, mortgages, businesses)
MADE_UP = {make.__name__: make for make in MAKERS}
# The judge knows the current clients of the other tables.
CURRENT = {
    "savers": "closed = 0",
    "staff": "Attrition = 'No'",
    "mortgages": "REDEEMED_FLG = 'N'",
    "businesses": "switched_out = 0",
}
# A build asks for this label, since points are redeemed too.
TARGETS = {"mortgages": "REDEEMED_FLG"}
# The judge calls `churn-assistant`, which sits beside this Python.
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def build_command(table: str, folder: Path) -> list[str]:
    if table == "demo":
        return ["demo"]
    if table in PUBLIC:
        return ["build", str(SHARED / "data" / "churn" / PUBLIC[table])]
    MADE_UP[table]().to_csv(folder / f"{table}.csv", index=False)
    target = ["--target", TARGETS[table]] if table in TARGETS else []
    return ["build", str(folder / f"{table}.csv"), *target]


def missed(questions: Path, table: str, folder: Path) -> list[str]:
    """The judge's verdict on each question about the table that was not answered rightly."""
    workspace = ["--workspace", str(folder / table)]
    if not (folder / table).exists():
        build = [sys.executable, "-m", "assistant", *build_command(table, folder), *workspace]
        subprocess.run(build, check=True, capture_output=True)
    judge = [sys.executable, str(SHARED / "questions" / "check.py"), str(questions), "--data", table, "--show"]
    judge += [*workspace, "--current", CURRENT.get(table, "")]
    printed = subprocess.run(judge, check=True, capture_output=True, text=True, env=ENVIRONMENT).stdout
    return re.findall(r"^(abstained|wrong) ", printed, re.MULTILINE)


def score(name: str, folder: Path) -> Counter[str]:
    tables = Counter(json.loads(line)["data"] for line in SETS[name].read_text(encoding="utf-8").splitlines())
    verdicts = Counter(verdict for table in tables for verdict in missed(SETS[name], table, folder))
    return verdicts + Counter(right=tables.total() - verdicts.total())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or SETS:
            counts = score(name, Path(scratch))
            shares = (
                f"{counts[verdict] / counts.total():.1%} {verdict}" for verdict in ("right", "abstained", "wrong")
            )
            print(f"{name}: {counts.total()} questions, {', '.join(shares)}", flush=True)

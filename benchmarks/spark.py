"""Builds simulated banks of two sizes on Spark from one size of sample. The difference is the cost of a client.

python benchmarks/spark.py [SMALL LARGE [SAMPLE]]
"""

import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from churn_engine.data.simulator.files import simulate
from churn_engine.workspace.workspace import Workspace
from tools.view import View

MB = 1e6


def watched(*words: object) -> tuple[Counter[str], dict[str, float]]:
    """A command's CPU seconds and largest process, by kind of process. Spark's workers end unseen, hence polling."""
    command = psutil.Popen([sys.executable, "-m", "assistant", *map(str, words)], stdout=subprocess.DEVNULL)
    seconds, memory = {}, {}
    while command.poll() is None:
        with suppress(psutil.Error):
            for process in [command, *command.children(recursive=True)]:
                kind = "driver" if process is command else "java" if process.name() == "java" else "workers"
                seconds[process.pid] = kind, sum(process.cpu_times()[:2])
                memory[kind] = max(memory.get(kind, 0), round(process.memory_info().rss / MB))
        time.sleep(0.1)
    if command.returncode:
        raise SystemExit("The command failed.")
    totals: Counter[str] = Counter()
    for kind, used in seconds.values():
        totals[kind] += used
    return totals, memory


def size(folder: Path) -> float:
    return round(sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / MB, 1)


def look_up(workspace: Workspace) -> float:
    """CPU seconds for one client's row and features, once the files have been checked."""
    view = View.now(workspace)
    for client in ("C000100", "C000101"):
        start = time.process_time()
        view.client(client), view.inputs([client])
    return round(time.process_time() - start, 3)


def measure(clients: int, sample: int) -> dict[str, float]:
    with TemporaryDirectory() as scratch:
        data, workspace = Path(scratch, "data"), Workspace(Path(scratch, "workspace"))
        data.mkdir()
        for name, table in simulate(clients).items():
            table.to_parquet(data / f"{name}.parquet", row_group_size=500_000)
        seconds, memory = watched(
            "spark", data, "--workspace", workspace.folder, "--master", "local[1]", "--sample", sample
        )
        figures = {f"{kind} CPU s": round(used, 1) for kind, used in seconds.items()}
        figures |= {"input MB": size(data), "run MB": size(workspace.run().folder)}
        local = watched("score", data, "--workspace", workspace.folder, "--output", Path(scratch, "scores.parquet"))
        others = {"peak MB": memory, "look-up CPU s": look_up(workspace)}
        others |= {"local score CPU s": round(local[0]["driver"], 1), "local score peak MB": local[1]["driver"]}
        print(f"{clients:,} clients: {json.dumps(figures | others)}", flush=True)
        return figures


def main(small: int = 20_000, large: int = 40_000, sample: int = 20_000) -> None:
    before, after = measure(small, sample), measure(large, sample)
    for name in after:
        rate = (after[name] - before[name]) / (large - small)
        print(f"{name}: {1000 * rate:.2f} for 1,000 more clients; an estimate for ten million: {1e7 * rate:,.0f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

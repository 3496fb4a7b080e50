"""What the speed benchmarks share. Each side runs in a process of its own, so that its peak memory is its own.

Linux only. This file uses the standard library alone, since the peers' environment imports it too.
"""

import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

HERE = Path(__file__).absolute().parent
PUBLIC = Path(os.environ.get("CHURN_ASSISTANT_SHARED", "../shared")) / "data" / "churn"
TABLES = {"bank": "Churn_Modelling.csv", "telco": "WA_Fn-UseC_-Telco-Customer-Churn.csv"}
PEERS_PYTHON = os.environ.get("CHURN_ASSISTANT_PEERS", str(HERE / "peers" / ".venv" / "bin" / "python"))
CLI = (sys.executable, "-m", "assistant")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LONGEST_START = 600  # seconds


@dataclass
class Cost:
    wall: float = 0.0
    cpu: float = 0.0
    peak: float = 0.0  # MB, of the whole process

    def __add__(self, later: "Cost") -> "Cost":
        return Cost(self.wall + later.wall, self.cpu + later.cpu, max(self.peak, later.peak))


def typical(costs: Sequence[Cost]) -> Cost:
    return Cost(*(median(getattr(cost, name) for cost in costs) for name in ("wall", "cpu", "peak")))


def used_so_far(pid: int | str = "self") -> Cost:
    """A living process's CPU time and peak memory."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
    return Cost(0.0, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(peak) * 1024 / 1e6)


@contextmanager
def measured() -> Iterator[Cost]:
    """The cost of the block, filled in when it ends."""
    cost, wall, cpu = Cost(), time.perf_counter(), time.process_time()
    yield cost
    cost.wall, cost.cpu, cost.peak = time.perf_counter() - wall, time.process_time() - cpu, used_so_far().peak


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function in a new process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def command(*words: object) -> Cost:
    """Linux counts the caller's memory in a child's peak, so call this from a process that holds little."""
    started = time.perf_counter()
    process = subprocess.Popen([*map(str, words)], **QUIET)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


@dataclass(frozen=True)
class Server:
    address: str
    pid: int
    start: Cost  # until it had served its pages once


@contextmanager
def serving(*words: object, pages: Sequence[str] = ("/",)) -> Iterator[Server]:
    """Runs a command that takes a free port on loopback as its last word."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, started = f"http://127.0.0.1:{port}", time.perf_counter()
    with subprocess.Popen([*map(str, words), str(port)], **QUIET) as process:
        try:
            while not _is_listening(port):
                if process.poll() is not None or time.perf_counter() - started > LONGEST_START:
                    raise RuntimeError(f"{process.args} did not start")
                time.sleep(0.02)
            for page in pages:
                urllib.request.urlopen(address + page, timeout=LONGEST_START).read()
            yield Server(address, process.pid, Cost(time.perf_counter() - started) + used_so_far(process.pid))
        finally:
            process.terminate()


def _is_listening(port: int) -> bool:
    with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def simulate(folder: Path, clients: int, seed: int, months: int = 24) -> Path:
    command(*CLI, "demo", "--files", folder, "--clients", clients, "--months", months, "--seed", seed)
    return folder


def report(title: str, sides: dict[str, Cost]) -> None:
    """Prints each side's cost, and its ratio to the first side's."""
    print(f"\n{title} (load average {os.getloadavg()[0]:.1f})")
    print(f"  {'':<46}{'wall s':>9}{'CPU s':>9}{'peak MB':>9}   ratios to the first")
    first = next(iter(sides.values()))
    for name, cost in sides.items():
        ratios = "".join(f"{own / vars(first)[key]:7.2f}" for key, own in vars(cost).items() if cost is not first)
        print(f"  {name:<46}{cost.wall:9.3f}{cost.cpu:9.3f}{cost.peak:9.0f} {ratios}", flush=True)

"""Time and memory at multiples of the simulated bank's default size: python benchmarks/scale.py [1 10 100]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from chat import ABOUT_A_CLIENT, about_clients, library
from measuring import CLI, Cost, apart, command, report

CLIENTS, SEED = 3000, 36


def steps(folder: Path, clients: int) -> dict[str, Cost]:
    files, workspace = folder / "files", folder / "workspace"
    costs = {
        "demo --files": command(*CLI, "demo", "--files", files, "--clients", clients, "--seed", SEED),
        "build": command(*CLI, "build", files, "--workspace", workspace),
        "export": command(*CLI, "export", folder / "export.csv", "--workspace", workspace),
        "a cold ask": command(*CLI, "ask", "What is the average total balance by region?", "--workspace", workspace),
    }
    for template in ABOUT_A_CLIENT:
        # The clients with the lowest numbers are all in the latest month.
        costs[template] = apart(library, workspace, about_clients(template, clients // 2, digits=6))[0]
    return costs


if __name__ == "__main__":
    sizes = {}
    for multiple in map(int, sys.argv[1:] or (1, 10, 100)):
        with TemporaryDirectory() as scratch:
            sizes[f"{multiple}x"] = steps(Path(scratch), multiple * CLIENTS)
    for step in next(iter(sizes.values())):
        report(step, {size: costs[step] for size, costs in sizes.items()})
    with TemporaryDirectory() as scratch:
        report("demo, with its defaults", {"demo": command(*CLI, "demo", "--workspace", scratch)})

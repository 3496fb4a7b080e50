"""Time and memory at multiples of the simulated bank's default size.

python benchmarks/scale.py FOLDER [1 10 100]

100 needs 13 GB of memory and 6 GB in FOLDER, where the banks and their workspaces are left.
"""

import sys
from pathlib import Path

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
    for multiple in map(int, sys.argv[2:] or (1, 10, 100)):
        sizes[f"{multiple}x"] = steps(Path(sys.argv[1], f"{multiple}x"), multiple * CLIENTS)
    for step in next(iter(sizes.values())):
        report(step, {size: costs[step] for size, costs in sizes.items()})

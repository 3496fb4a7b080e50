"""Time and memory at multiples of the simulated bank's default size.

python benchmarks/scale.py FOLDER [1 10 100]

Each step is printed as it ends, and `compare`, the slowest, comes last. 100 needs 11 GB of memory for the simulator,
and 8 GB in FOLDER, where the banks and their workspaces are left.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from chat import ABOUT_A_CLIENT, about_clients, library
from measuring import CLI, Cost, apart, command, report

CLIENTS, SEED = 3000, 36
BY_MONTH, BY_DATE = ("clients", "balances", "context"), ("transactions", "activity", "calls")


def write_next_month(workspace: Path, folder: Path) -> None:
    """A delivery of the usual size: the last month's rows, dated a month later."""
    import duckdb

    from churn_engine.workspace.run import input_table
    from churn_engine.workspace.workspace import Workspace

    run = Workspace(workspace).run()
    folder.mkdir()
    for name in BY_MONTH + BY_DATE:
        when = "month" if name in BY_MONTH else "date"
        rows = duckdb.read_parquet([str(run.path(f)) for f in run.table_files(input_table(name), run.parts_of(None))])
        rows = rows.filter(f"{when} >= '{run.manifest.as_of:%Y-%m-01}'")
        rows.select(f"* REPLACE (({when} + INTERVAL 1 MONTH)::DATE AS {when})").to_csv(str(folder / f"{name}.csv"))


def steps(folder: Path, clients: int) -> Iterator[tuple[str, Cost]]:
    files, workspace = folder / "files", folder / "workspace"

    def in_workspace(*words: object) -> Cost:
        return command(*CLI, *words, "--workspace", workspace)

    yield "demo --files", command(*CLI, "demo", "--files", files, "--clients", clients, "--seed", SEED)
    yield "build", in_workspace("build", files)
    yield "export", in_workspace("export", folder / "export.csv")
    yield "a cold ask", in_workspace("ask", "What is the average total balance by region?")
    for template in ABOUT_A_CLIENT:
        # The clients with the lowest numbers are all in the latest month.
        yield template, apart(library, workspace, about_clients(template, clients // 2, digits=6))[0]
    yield "score", in_workspace("score", files, "--output", folder / "scores.csv")
    apart(write_next_month, workspace, folder / "next month")
    yield "refresh", in_workspace("refresh", folder / "next month")
    in_workspace("runs", "use", "run-0001")
    yield "compare", in_workspace("compare")


if __name__ == "__main__":
    costs: dict[str, dict[str, Cost]] = defaultdict(dict)
    for multiple in sys.argv[2:] or ("1", "10", "100"):
        for step, cost in steps(Path(sys.argv[1], f"{multiple}x"), round(float(multiple) * CLIENTS)):
            print(f"{multiple}x {step}: {cost.cpu:.2f} CPU s, {cost.peak:.0f} MB", flush=True)
            costs[step][f"{multiple}x"] = cost
    for step, sizes in costs.items():
        report(step, sizes)

"""The six analyses through the registry, in CPU seconds on one thread, beside a bare query, pysubgroup and lifelines.

python benchmarks/analyses_speed.py FOLDER table|history [CLIENTS]

The bank table, or the simulated bank's 24 months, is built as usual. Its scored rows are then repeated under new ids
with their money jittered, since training on a million would only make this slower to run. FOLDER keeps the result.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from measuring import CLI, HERE, PEERS_PYTHON, PUBLIC, TABLES, apart, command

from churn_engine.partitions import PART_ROWS
from churn_engine.workspace.patches import ROW_GROUP
from churn_engine.workspace.run import LATEST, MANIFEST, file_hash, table_file
from churn_engine.workspace.workspace import Workspace
from tools.registry import call_tool, parse_arguments
from tools.view import View

TOOLS = ("compare_groups", "find_pockets", "explain_change", "survival_curve", "value_at_risk", "data_quality")
BARE = {
    "table": "SELECT Geography, count(*), avg(Exited) FROM clients GROUP BY 1",
    "history": "SELECT region, count(*), avg(churned) FROM history GROUP BY 1",
}
SPELLS = """SELECT min(tenure_months) - 1 AS entry, max(tenure_months) AS tenure, max(churned) AS gone
    FROM history GROUP BY client_id"""


def enlarge(folder: Path, clients: int) -> None:
    """In parts and row groups of a build's own sizes. What no analysis reads is left out."""
    run = Workspace(folder).run()
    manifest, random = json.loads((run.folder / MANIFEST).read_text()), np.random.default_rng(0)
    money = [column.name for column in run.own_columns if column.unit == "money"]
    tables = {name: run.table(name).filter(regex="^[^_]") for name in {LATEST, run.scored_table}}
    copies = round(clients / run.manifest.client_count)
    parts = np.array_split(range(copies), max(2, round(copies * len(tables[run.scored_table]) / PART_ROWS)))
    starts = ["", *(f"x{part[0]:04d}" for part in parts[1:])]
    files = {name: own for name, own in manifest["files"].items() if not name.endswith(".parquet")}
    for name, table in tables.items():
        (run.folder / name).unlink()
        (run.folder / name).mkdir()
        for number, part in enumerate(parts):
            rows = pd.concat(table.assign(client_id=f"x{copy:04d}" + table["client_id"]) for copy in part)
            rows[money] = (rows[money] * random.uniform(0.95, 1.05, (len(rows), 1))).round(2)
            file, repeating = table_file(name, number, starts), list(rows.select_dtypes(exclude="floating"))
            rows.to_parquet(run.folder / file, index=False, row_group_size=ROW_GROUP, use_dictionary=repeating)
            files[file] = file_hash(run.folder / file)
    grown = {"files": files, "part_starts": starts, "client_count": copies * run.manifest.client_count}
    (run.folder / MANIFEST).write_text(json.dumps(manifest | grown))


def each_time(work: Callable[[], object], repeats: int) -> list[float]:
    times = []
    for _ in range(repeats + 1):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return times


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median, after one call that is not counted."""
    return median(each_time(work, repeats)[1:])


def lifelines_seconds(view: View, kind: str) -> tuple[float, float]:
    """From the same Parquet file to the fitted curve, and for the fit alone."""
    from lifelines import KaplanMeierFitter

    query = SPELLS if kind == "history" else "SELECT Tenure AS tenure, Exited AS gone FROM clients"
    rows = view.frame(query)
    fit = seconds(lambda: KaplanMeierFitter().fit(rows["tenure"], rows["gone"], entry=rows.get("entry")))
    return fit + seconds(lambda: view.frame(query)), fit


def pysubgroup_seconds(view: View) -> float:
    """The search alone, on rows that are already in memory."""
    names = ", ".join(column.name for column in view.catalog if column.role in ("input", "sensitive"))
    with TemporaryDirectory() as folder:
        view.rows(f"COPY (SELECT {names}, Exited = 1 AS Exited FROM clients) TO '{folder}/rows.csv'")
        line = subprocess.check_output([PEERS_PYTHON, HERE / "peers" / "subgroups.py", "Exited", f"{folder}/rows.csv"])
    return json.loads(line)["cpu"]


def main(folder: Path, kind: str, clients: int) -> None:
    if not Workspace(folder).has_run:
        command(*CLI, *(["demo"] if kind == "history" else ["build", PUBLIC / TABLES["bank"]]), "--workspace", folder)
    if not Workspace(folder).run().manifest.part_starts:
        apart(enlarge, folder, clients)
    view = View.now(Workspace(folder))
    view.rows("SET GLOBAL threads = 1")
    ((current, rows),) = view.rows(f"SELECT (SELECT count(*) FROM clients), count(*) FROM {view.all_rows}")
    print(f"{current:,} clients in {rows:,} rows. A tool's first call also makes what the run keeps for later ones.")
    bare = seconds(lambda: view.rows(BARE[kind]), 7)
    print(f"{'bare grouped query':<20}{bare:8.3f}")
    for name in TOOLS:
        if kind == "history" or name != "explain_change":
            first, *later = each_time(partial(call_tool, view, parse_arguments(name, {})), 3 if rows < 5e6 else 1)
            print(f"{name:<20}{median(later):8.3f}{median(later) / bare:8.1f} times the query; first {first:.3f}")
    print("{:<20}{:8.3f}, of which the fit {:.3f}".format("lifelines", *lifelines_seconds(view, kind)))
    if kind == "table":
        print(f"{'pysubgroup':<20}{pysubgroup_seconds(view):8.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]) if sys.argv[3:] else 1_000_000)

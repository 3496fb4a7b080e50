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

import duckdb
from measuring import CLI, HERE, PEERS_PYTHON, PUBLIC, TABLES, command

from churn_engine.workspace.run import HISTORY, LATEST, MANIFEST, Run, file_hash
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


def enlarge(run: Run, clients: int) -> None:
    manifest, copies = json.loads((run.folder / MANIFEST).read_text()), round(clients / run.manifest.client_count)
    money = [column.name for column in run.own_columns if column.unit == "money"]
    jittered = ", ".join(
        f"round({name} * (0.95 + hash(copy, client_id) % 1000 / 10000), 2) AS {name}" for name in money
    )
    for name in (file for file in (LATEST, HISTORY) if run.has(file)):
        path = run.folder / name
        duckdb.execute(f"CREATE OR REPLACE TABLE stored AS FROM '{path}'")
        changed = f"printf('%03d', copy) || client_id AS client_id, {jittered}"
        rows = f"SELECT * REPLACE ({changed}) FROM range({copies}) r(copy), stored"
        duckdb.execute(f"COPY (SELECT * EXCLUDE (copy) FROM ({rows})) TO '{path}'")
        manifest["files"][name] = file_hash(path)
    (run.folder / MANIFEST).write_text(json.dumps(manifest))


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median, after one call that is not counted."""
    times = []
    for _ in range(repeats + 1):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return median(times[1:])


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
    if Workspace(folder).run().table_files(LATEST, [0])[0].stat().st_size < 2e6:
        enlarge(Workspace(folder).run(), clients)
    view = View.now(Workspace(folder))
    view.rows("SET GLOBAL threads = 1")
    print("Clients and rows:", *view.rows(f"SELECT (SELECT count(*) FROM clients), count(*) FROM {view.all_rows}"))
    bare = seconds(lambda: view.rows(BARE[kind]), 7)
    print(f"{'bare grouped query':<20}{bare:8.3f}")
    for name in TOOLS:
        if kind == "history" or name != "explain_change":
            own = seconds(partial(call_tool, view, parse_arguments(name, {})))
            print(f"{name:<20}{own:8.3f}{own / bare:8.1f} times the query", flush=True)
    print("{:<20}{:8.3f}, of which the fit {:.3f}".format("lifelines", *lifelines_seconds(view, kind)))
    if kind == "table":
        print(f"{'pysubgroup':<20}{pysubgroup_seconds(view):8.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]) if sys.argv[3:] else 1_000_000)

"""From the public bank table to a served page, beside explainerdashboard: python benchmarks/first_page.py"""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from measuring import CLI, HERE, PEERS_PYTHON, PUBLIC, TABLES, Cost, command, report, serving, used_so_far

TABLE = PUBLIC / TABLES["bank"]
PAGES = ("/", "/portfolio")


def ours(folder: Path) -> Cost:
    """Until the chat and the portfolio page, with its drivers, have been served."""
    building = command(*CLI, "build", TABLE, "--workspace", folder)
    with serving(*CLI, "serve", "--workspace", folder, "--port", pages=PAGES) as server:
        return building + server.start


def ours_at_once(folder: Path) -> Cost:
    """The app starts on the empty workspace while the build runs."""
    started = time.perf_counter()
    with ThreadPoolExecutor() as pool:
        building = pool.submit(command, *CLI, "build", TABLE, "--workspace", folder)
        with serving(*CLI, "serve", "--workspace", folder, "--port", pages=()) as server:
            built = building.result()
            for page in PAGES:
                urlopen(server.address + page).read()
            served = used_so_far(server.pid)
            return Cost(time.perf_counter() - started, built.cpu + served.cpu, built.peak + served.peak)


def peer(form: str) -> Cost:
    with serving(PEERS_PYTHON, HERE / "peers" / "dashboard.py", TABLE, form, pages=("/", "/_dash-layout")) as server:
        return server.start


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sides = {"build, then serve": ours(Path(scratch, "first"))}
        sides["build and serve at once"] = ours_at_once(Path(scratch, "second"))
    sides |= {f"explainerdashboard, {form}": peer(form) for form in ("default", "fastest")}
    report("The bank table to a served page", sides)

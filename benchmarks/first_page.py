"""From the public bank table to a served page, beside explainerdashboard: python benchmarks/first_page.py"""

from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import CLI, HERE, PEERS_PYTHON, PUBLIC, TABLES, Cost, command, report, serving

TABLE = PUBLIC / TABLES["bank"]


def ours(folder: Path) -> Cost:
    """Until the chat and the portfolio page, with its drivers, have been served."""
    building = command(*CLI, "build", TABLE, "--workspace", folder)
    with serving(*CLI, "serve", "--workspace", folder, "--port", pages=("/", "/portfolio")) as server:
        return building + server.start


def peer(form: str) -> Cost:
    with serving(PEERS_PYTHON, HERE / "peers" / "dashboard.py", TABLE, form, pages=("/", "/_dash-layout")) as server:
        return server.start


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sides = {"build, then serve": ours(Path(scratch))}
    sides |= {f"explainerdashboard, {form}": peer(form) for form in ("default", "fastest")}
    report("The bank table to a served page", sides)

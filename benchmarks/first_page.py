"""From the public bank table to a served page, beside explainerdashboard: python benchmarks/first_page.py"""

from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from measuring import CLI, HERE, PEERS_PYTHON, PUBLIC, TABLES, Cost, command, report, serving

TABLE = PUBLIC / TABLES["bank"]
PAGES = ("/", "/portfolio")


def served(*words: object) -> Cost:
    """Until the chat and the portfolio page have been served. The CPU time counts a build; the memory is the app's."""
    with serving(*CLI, "serve", *words, "--port", pages=PAGES) as server:
        assert "What moves the churn scores" in urlopen(f"{server.address}/portfolio").read().decode(), "no drivers"
        return server.start


def in_two_commands(folder: Path) -> Cost:
    return command(*CLI, "build", TABLE, "--workspace", folder) + served("--workspace", folder)


def peer(form: str) -> Cost:
    with serving(PEERS_PYTHON, HERE / "peers" / "dashboard.py", TABLE, form, pages=("/", "/_dash-layout")) as server:
        return server.start


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sides = {"serve FILE": served(TABLE, "--workspace", Path(scratch, "first"))}
        sides["build FILE, then serve"] = in_two_commands(Path(scratch, "second"))
    sides |= {f"explainerdashboard, {form}": peer(form) for form in ("default", "fastest")}
    report("The bank table to a served page", sides)

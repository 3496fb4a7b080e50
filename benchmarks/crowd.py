"""Twenty people at once on the web app, beside one person doing the same work.

python benchmarks/crowd.py [CLIENTS [PEOPLE]]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

from measuring import CLI, Cost, Server, command, report, serving, used_so_far
from page import Person

from churn_engine.workspace.workspace import Workspace

QUESTIONS = (
    "What is the average total balance by region for clients over {age} years old?",
    "Why might {client} leave?",
    "Who should I call first?",
    "What if the sentiment score of {client} were -2?",
)
PAGES = ("/book", "/client?id={client}", "/portfolio")


def visit(person: Person, number: int) -> list[float]:
    """Asks each question in one conversation, opens each page, and returns the waits. An error raises."""
    facts, moments = {"age": 20 + number % 50, "client": f"C{number + 1:06d}"}, [time.perf_counter()]
    for question in QUESTIONS:
        person.ask(question.format(**facts), f"visit{number}")
        moments.append(time.perf_counter())
    for page in PAGES:
        assert "Something went wrong" not in person.get(page.format(**facts)).raise_for_status().text
        moments.append(time.perf_counter())
    return [later - earlier for earlier, later in pairwise(moments)]


def crowd(server: Server, people: int, numbers: range) -> tuple[Cost, list[float]]:
    visitors = [Person(server.address) for _ in numbers]
    before, started = used_so_far(server.pid), time.perf_counter()
    with ThreadPoolExecutor(people) as pool:
        waits = [wait for own in pool.map(visit, visitors, numbers) for wait in own]
    after = used_so_far(server.pid)
    return Cost(time.perf_counter() - started, after.cpu - before.cpu, after.peak), waits


def main(folder: Path, clients: int = 3000, people: int = 20) -> None:
    command(*CLI, "demo", "--clients", clients, "--seed", 35, "--workspace", folder)
    with serving(*CLI, "serve", "--workspace", folder, "--port") as server:
        crowd(server, 1, range(1))
        sides = {"one person": crowd(server, 1, range(1, 1 + people))}
        sides[f"{people} people"] = crowd(server, people, range(1 + people, 1 + 2 * people))
    turns = [entry.data for entry in Workspace(folder).records.entries("turn")]
    statuses = [turn["status"] for turn in turns if turn["planner"] == "embedded"]  # a brief is logged too
    assert statuses == ["answered"] * len(QUESTIONS) * (1 + 2 * people), statuses
    report(f"{people} visits, with no error; the server's CPU and memory", {n: cost for n, (cost, _) in sides.items()})
    for name, (cost, waits) in sides.items():
        cuts = quantiles(waits, n=20)
        print(f"  {name}: {len(waits) / cost.wall:.1f} requests a second; waits {cuts[9]:.2f} s, 95% {cuts[18]:.2f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch), *map(int, sys.argv[1:]))

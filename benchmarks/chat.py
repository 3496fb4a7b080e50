"""Chat turns on a million clients, beside the bare DuckDB query and beside the same turns on 10,000.

python benchmarks/chat.py FOLDER [SEED [SMALL LARGE]]

The two workspaces are built in FOLDER unless they are there.
"""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from measuring import CLI, Cost, apart, command, measured, report, serving, typical, used_so_far
from page import Person

TURNS = 30
AGES = range(20, 21 + TURNS)
QUERIES = {
    "What is the churn rate by region for clients over {} years old?": (
        "SELECT region, avg(churned) FROM clients WHERE age > ? GROUP BY 1 ORDER BY 1"
    ),
    "What is the average balance of clients over {} years old with at least 2 complaints?": (
        "SELECT avg(balance) FROM clients WHERE age > ? AND complaints >= 2"
    ),
    "Show the 10 clients over {} years old with the highest balance": (
        "SELECT client_id FROM clients WHERE age > ? ORDER BY balance DESC, client_id LIMIT 10"
    ),
}
ABOUT_A_CLIENT = ("Why might {} leave?", "What if the balance of {} were 50000?")


def prepare(folder: Path, rows: int, seed: int) -> Path:
    from wide_table import write_clients

    workspace = folder / f"clients-{rows}"
    if not (workspace / "CURRENT").exists():
        folder.mkdir(exist_ok=True)
        table = apart(write_clients, folder / f"{rows}.csv", rows, seed)
        report(f"Building {rows:,} clients", {"build": command(*CLI, "build", table, "--workspace", workspace)})
    return workspace


def each(work: Callable[[object], object], values: Sequence[object]) -> tuple[Cost, list[object]]:
    """The median cost, but for the first call, which loads the libraries."""
    costs, results = [], []
    for value in values:
        with measured() as cost:
            results.append(work(value))
        costs.append(cost)
    return typical(costs[1:]), results


def bare(workspace: Path, sql: str) -> tuple[Cost, list[object]]:
    import duckdb

    from churn_engine.workspace.workspace import Workspace

    db = duckdb.connect()
    db.execute("SET parquet_metadata_cache = true")
    db.read_parquet(str(Workspace(workspace).run().path("latest.parquet"))).create_view("clients")
    return each(lambda age: db.execute(sql, [age]).fetchall(), AGES)


def library(workspace: Path, questions: list[str]) -> tuple[Cost, list[object]]:
    from assistant.assistant import Assistant
    from churn_engine.workspace.workspace import Workspace

    cost, answers = each(Assistant(Workspace(workspace)).ask, questions)
    assert all(answer.status == "answered" for answer in answers), answers[0].text
    return cost, [answer.evidence[0].rows for answer in answers]


def command_line(workspace: Path, questions: list[str]) -> Cost:
    """What each further question adds to `ask --batch`."""
    batch, costs = workspace.parent / "batch.jsonl", []
    for asked in (questions[:1], questions * 3 + questions[:1]):
        batch.write_text("\n".join(json.dumps({"turns": [question]}) for question in asked))
        costs.append(command(*CLI, "ask", "--batch", batch, "--workspace", workspace))
    one, all_of_them, further = *costs, 3 * len(questions)
    return Cost((all_of_them.wall - one.wall) / further, (all_of_them.cpu - one.cpu) / further, all_of_them.peak)


def page(workspace: Path, batches: list[list[str]]) -> list[Cost]:
    """The CPU time and memory are the server's."""
    costs = []
    with (
        serving(*CLI, "serve", "--workspace", workspace, "--port") as server,
        closing(Person(server.address)) as person,
    ):
        for first, *later in batches:
            person.ask(first)
            before = used_so_far(server.pid)
            wall, after = each(person.ask, later)[0].wall, used_so_far(server.pid)
            costs.append(Cost(wall, (after.cpu - before.cpu) / len(later), after.peak))
    return costs


def about_clients(template: str, count: int, digits: int = 7) -> list[str]:
    return [template.format(f"C{1 + turn * (count - 2) // TURNS:0{digits}d}") for turn in range(TURNS + 1)]


def check_equal(expected: list, answered: list) -> None:
    for rows, own in zip(expected, answered, strict=True):
        for row, own_row in zip(rows, own, strict=True):
            assert all(a == b or abs(a / b - 1) < 1e-9 for a, b in zip(row, own_row, strict=False)), (row, own_row)


def main(folder: Path, seed: int = 34, few: int = 10_000, many: int = 1_000_000) -> None:
    small, large = (prepare(folder, rows, seed) for rows in (few, many))
    batches = [[template.format(age) for age in AGES] for template in QUERIES]
    for (template, sql), questions, on_page in zip(QUERIES.items(), batches, page(large, batches), strict=True):
        (query, expected), (turn, answered) = apart(bare, large, sql), apart(library, large, questions)
        check_equal(expected, answered)
        doors = {"library": turn, "command line": command_line(large, questions), "page": on_page}
        report(template, {"the bare query": query, **doors})
    sizes = {few: small, many: large}
    on_pages = {n: page(at, [about_clients(text, n) for text in ABOUT_A_CLIENT]) for n, at in sizes.items()}
    for number, template in enumerate(ABOUT_A_CLIENT):
        turns = {f"{n:,} clients": apart(library, at, about_clients(template, n))[0] for n, at in sizes.items()}
        report(f"{template} Library", turns)
        report(f"{template} Page", {f"{n:,} clients": costs[number] for n, costs in on_pages.items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))

"""Running work on the executors, so that it may fail and be run again."""

import uuid
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pyspark import RDD

from churn_engine.errors import UserError
from churn_engine.workspace.run import part_file
from churn_engine.workspace.writing import Tables, write_table

Item = TypeVar("Item")
Result = TypeVar("Result")

ATTEMPTS = "attempts"


def returning_mistakes(work: Callable[[Item], Result]) -> Callable[[Item], Result | UserError]:
    """If a user's mistake were raised, Spark would try the task again and then bury the message in a Java trace."""

    def guarded(item: Item) -> Result | UserError:
        try:
            return work(item)
        except UserError as error:
            return error

    return guarded


def results(items: "RDD[Item]", work: Callable[[Item], Result]) -> list[Result]:
    found = []
    for result in items.map(returning_mistakes(work)).collect():
        if isinstance(result, UserError):
            raise result
        found.append(result)
    return found


def write_part(folder: Path, number: int, tables: Tables) -> None:
    """Each file appears whole under its part's one name, so a second attempt replaces the first and adds nothing."""
    for name, table in tables.items():
        attempt, final = folder / ATTEMPTS / uuid.uuid4().hex, folder / part_file(name, number)
        write_table(table, attempt)
        final.parent.mkdir(parents=True, exist_ok=True)
        attempt.replace(final)

"""Running work on the executors, so that it may fail and be run again."""

from collections.abc import Callable
from typing import TypeVar

from pyspark import RDD

from churn_engine.errors import UserError

Item = TypeVar("Item")
Result = TypeVar("Result")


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

"""Spark's Python daemon, with workers that die once at each of two points, when a part's files are half in place."""

import os
import sys
from pathlib import Path

from pyspark import daemon

POINTS = ("transactions.parquet/part-00001.parquet", "history.parquet/part-00002.parquet")


def die_once(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(POINTS):
        mark = Path(os.environ["DEATHS"]) / Path(arguments[1]).parent.name
        if not mark.exists():
            mark.touch()
            os._exit(1)


if __name__ == "__main__":
    sys.addaudithook(die_once)
    daemon.manager()

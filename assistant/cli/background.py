"""A build in a process of its own, so that the web app's libraries load meanwhile, on another core."""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from assistant.cli.building import build
from assistant.cli.commands import Commands
from churn_engine.errors import UserError


@contextmanager
def background_build(folder: Path, words: list[str]) -> Iterator[Callable[[], None]]:
    """Starts `build` with these words, and gives what waits for it. Leaving the block ends the process."""
    process = multiprocessing.get_context("spawn").Process(target=_build, args=(folder, words))
    os.environ["PYTHONSAFEPATH"] = "1"  # or the new Python imports from the working folder
    process.start()

    def wait() -> None:
        process.join()
        if (process.exitcode or 0) > 0:
            sys.exit(process.exitcode)  # the build has said why
        if process.exitcode:
            raise UserError("The build was stopped from outside. Check that the machine has enough memory.")

    try:
        yield wait
    finally:
        process.terminate()
        process.join()


def _build(folder: Path, words: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer
    threading.Thread(target=_end_with_parent, daemon=True).start()
    atexit.register(gc.freeze)  # or the parent would wait while the collector takes every library apart
    Commands("churn-assistant", [build]).main(["build", f"--workspace={folder}", *words])


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)

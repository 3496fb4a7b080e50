"""A build in a process of its own, so that the web app's libraries load meanwhile, on another core."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.cli.options import open_workspace
from churn_engine.errors import UserError

if TYPE_CHECKING:
    from assistant.web.drivers import KnownDrivers


@contextmanager
def background_build(folder: Path, words: list[str]) -> Iterator[Callable[[], "KnownDrivers"]]:
    """Starts `build` with these words, and gives what waits for it. Leaving the block ends the process."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_build, args=(folder, words, sender))
    os.environ["PYTHONSAFEPATH"] = "1"  # or the new Python imports from the working folder
    process.start()
    sender.close()

    def wait() -> "KnownDrivers":
        with suppress(EOFError):
            drivers: KnownDrivers = receiver.recv()
            return drivers
        process.join()
        if (process.exitcode or 0) > 0:
            sys.exit(process.exitcode)  # the build has said why
        raise UserError("The build was stopped from outside. Check that the machine has enough memory.")

    try:
        yield wait
    finally:
        process.terminate()
        process.join()


def _build(folder: Path, words: list[str], sender: Connection) -> None:
    """Also sends back the portfolio's drivers, since this process has XGBoost loaded and the app need not."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer
    threading.Thread(target=_end_with_parent, daemon=True).start()
    from assistant.cli.main import main

    try:
        main(["build", f"--workspace={folder}", *words])
    except SystemExit as end:
        if end.code:
            raise
    from assistant.web.drivers import KnownDrivers
    from tools.view import View

    drivers = KnownDrivers()
    with suppress(UserError):  # the page will say why there are none
        drivers.of(View.now(open_workspace(folder)))
    sender.send(drivers)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)

"""What every command gets: progress on standard error, any character in its output, and errors in one line."""

import gc
import io
import logging
import sys
from typing import Any

import click

from churn_engine.errors import TryAgain, UserError
from churn_engine.workspace.gate.objections import Stopped

# For a scheduler. Any other mistake exits with 1, and a wrong command line with 2.
EXIT_CODES = {Stopped: 3, TryAgain: 75}


class Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            # Windows gives a redirected stream a code page, which lacks "−" and the letters of many names.
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
        gc.set_threshold(100_000)  # by default, the collector walks the libraries again and again while they load
        progress = logging.StreamHandler(sys.stderr)
        for package in ("assistant", "churn_engine", "tools"):
            logger = logging.getLogger(package)
            logger.handlers, logger.propagate = [progress], False
            logger.setLevel(logging.INFO)
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            click.ClickException(str(error)).show()
            ctx.exit(next((code for kind, code in EXIT_CODES.items() if isinstance(error, kind)), 1))
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f" ({error.filename})" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{place}.") from error

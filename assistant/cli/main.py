"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import gc
import io
import logging
import sys
from typing import Any

import click

from assistant.cli import asking, auditing, building, exporting, refreshing, reporting, runs, serving, spark, users
from assistant.cli.options import DEFAULT_WORKSPACE, open_workspace
from churn_engine.errors import TryAgain, UserError
from churn_engine.workspace.gate.objections import Stopped

# For a scheduler. Any other mistake exits with 1, and a wrong command line with 2.
EXIT_CODES = {Stopped: 3, TryAgain: 75}


class Commands(click.Group):
    """Prints any character on any system, and turns a user's mistake into one line and a non-zero exit."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            # Windows gives a redirected stream a code page, which lacks "−" and the letters of many names.
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            click.ClickException(str(error)).show()
            ctx.exit(EXIT_CODES.get(type(error), 1))
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f" ({error.filename})" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{place}.") from error


@click.group(cls=Commands, invoke_without_command=True)
@click.version_option(package_name="churn-assistant")
@click.pass_context
def main(ctx: click.Context) -> None:
    """A conversational analyst for a bank's retention work.

    With no command, opens the chat on the default workspace, first building the simulated bank if there is none.
    """
    gc.set_threshold(100_000)  # by default, the collector walks the libraries again and again while they load
    progress = logging.StreamHandler(sys.stderr)
    for package in ("assistant", "churn_engine", "tools"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [progress], False
        logger.setLevel(logging.INFO)
    if ctx.invoked_subcommand is None:
        if not open_workspace(DEFAULT_WORKSPACE).has_run:
            ctx.invoke(building.demo)
        ctx.invoke(serving.serve, open_browser=True)


for command in (
    *(building.demo, building.build, refreshing.refresh, building.retrain, spark.spark, runs.runs),
    *(building.score, exporting.export, reporting.report, building.compare),
    *(asking.ask, serving.serve, serving.mcp, auditing.audit, users.users),
):
    main.add_command(command)

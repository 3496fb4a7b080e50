"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import click

from assistant.cli import asking, auditing, building, exporting, refreshing, reporting, runs, serving, spark, users
from assistant.cli.commands import Commands
from assistant.cli.options import DEFAULT_WORKSPACE, open_workspace


@click.group(cls=Commands, invoke_without_command=True)
@click.version_option(package_name="churn-assistant")
@click.pass_context
def main(ctx: click.Context) -> None:
    """A conversational analyst for a bank's retention work.

    With no command, opens the chat on the default workspace, first building the simulated bank if there is none.
    """
    if ctx.invoked_subcommand is None:
        if not open_workspace(DEFAULT_WORKSPACE).has_run:
            ctx.invoke(building.demo)
        ctx.invoke(serving.serve, open_browser=True)


for command in (
    *(building.demo, building.build, refreshing.refresh, building.retrain, spark.spark, runs.runs),
    *(building.score, exporting.export, reporting.report, building.compare),
    *(asking.ask, serving.serve, serving.mcp, auditing.audit, runs.erase, users.users),
):
    main.add_command(command)

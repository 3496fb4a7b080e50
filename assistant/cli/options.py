"""Options that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from churn_engine.workspace.workspace import Workspace

DEFAULT_WORKSPACE = Path("workspace")
EXISTING = click.Path(exists=True, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)

workspace_option = click.option(
    "--workspace",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_WORKSPACE,
    show_default=True,
    help="The folder with the settings, runs and records.",
)
target_option = click.option("--target", metavar="COL", help="The column that says who has left.")
id_option = click.option("--id", "id_column", metavar="COL", help="The column that identifies a client.")
replace_option = click.option("--replace", is_flag=True, help="Let these files replace data that they do not hold.")
accept_option = click.option("--accept", is_flag=True, help="Go on although the values are unlike the current run's.")
model_option = click.option("--model", help="A hosted model to plan with, in place of the embedded planner.")
base_url_option = click.option("--base-url", help="The model's OpenAI-compatible server, in place of the settings'.")


def open_workspace(folder: Path) -> "Workspace":
    from churn_engine.workspace.workspace import Workspace

    return Workspace(folder)

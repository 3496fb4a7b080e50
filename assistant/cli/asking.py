"""The command that answers questions."""

import json
import uuid
from pathlib import Path

import click

from assistant.cli.options import base_url_option, model_option, open_workspace, workspace_option
from churn_engine.errors import UserError


@click.command()
@click.argument("question", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print the whole answer as JSON.")
@click.option(
    "--batch",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help='A conversation a line, {"turns": [...]}. Prints each last answer as a JSON line.',
)
@model_option
@base_url_option
@workspace_option
def ask(
    question: str | None, as_json: bool, batch: Path | None, model: str | None, base_url: str | None, folder: Path
) -> None:
    """Answer a question, or a batch of conversations."""
    if (question is None) == (batch is None):
        raise UserError("Give either a question in quotes, or --batch FILE.")
    conversations = _read_batch(batch) if batch else [[question or ""]]
    from assistant.assistant import Assistant
    from assistant.rendering import terminal_text

    assistant = Assistant(open_workspace(folder), model, base_url)
    for turns in conversations:
        conversation = uuid.uuid4().hex
        *_, answer = [assistant.ask(turn, conversation=conversation) for turn in turns]
        manifest = assistant.workspace.run().manifest
        click.echo(answer.model_dump_json() if as_json or batch else terminal_text(answer, manifest))


def _read_batch(path: Path) -> list[list[str]]:
    conversations = []
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        if not line.strip():
            continue
        try:
            parsed = json.loads(line)
        except ValueError:
            parsed = None
        match parsed:
            case {"turns": [_, *_] as turns} if all(isinstance(turn, str) for turn in turns):
                conversations.append(turns)
            case _:
                raise UserError(f'Line {number} of {path} is not a conversation. Write {{"turns": ["a question"]}}.')
    return conversations

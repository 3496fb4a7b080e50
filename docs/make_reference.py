"""Writes docs/reference.md from the commands, the settings and the tools. A test fails when that page is stale."""

import inspect
import json
import typing
from collections.abc import Iterator
from pathlib import Path

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from assistant.cli.main import main
from churn_engine.settings import Settings
from churn_engine.wording import markdown_table
from tools.registry import all_tools

PAGE = Path(__file__).with_name("reference.md")


def commands(command: click.Command, parent: click.Context | None, name: str) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=110)
    yield f"```text\n{command.get_help(context)}\n```"
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from commands(command.commands[child], context, child)


def parts(annotation: object) -> Iterator[object]:
    yield annotation
    for argument in typing.get_args(annotation):
        yield from parts(argument)


def models_in(field: FieldInfo) -> list[type[BaseModel]]:
    return [part for part in parts(field.annotation) if isinstance(part, type) and issubclass(part, BaseModel)]


def field_row(name: str, field: FieldInfo) -> list[str]:
    choices = [part for part in parts(field.annotation) if isinstance(part, str)]
    names = [model.__name__ for model in models_in(field)]
    default = (
        "required" if field.is_required() else "" if field.default in (None, (), {}) else json.dumps(field.default)
    )
    return [name, default, ", ".join([*choices, *names]), field.description or ""]


def fields_table(fields: dict[str, FieldInfo]) -> str:
    rows = [field_row(name, field) for name, field in fields.items()]
    return markdown_table(["Name", "Default", "Takes", "Meaning"], rows) if rows else "No arguments."


def settings(model: type[BaseModel], path: str) -> Iterator[str]:
    yield f"### `[{path}]`" if path else "### At the top of the file"
    yield fields_table({name: field for name, field in model.model_fields.items() if not models_in(field)})
    for name, field in model.model_fields.items():
        for section in models_in(field):
            each = ".NAME" if typing.get_origin(field.annotation) is dict else ""
            yield from settings(section, f"{path}.{name}{each}".lstrip("."))


def tools() -> Iterator[str]:
    headings = {
        tool.arguments: f"`{name}`\n\n{tool.description}\n\nFor example: {' '.join(tool.examples)}"
        for name, tool in all_tools().items()
    }
    waiting = list(headings)
    for model in waiting:
        yield "### " + headings.get(model, f"{model.__name__}\n\n{inspect.cleandoc(model.__doc__ or '')}".strip())
        yield fields_table(model.model_fields)
        for field in model.model_fields.values():
            waiting += [part for part in models_in(field) if part not in waiting]


def reference() -> str:
    sections = [
        "# Reference\n\nWritten by `python docs/make_reference.py`.\n\n## Commands",
        *commands(main, None, "churn-assistant"),
        "## Settings in `workspace.toml`",
        *settings(Settings, ""),
        "## Tools, and the parts of their arguments",
        *tools(),
    ]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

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
from tools.registry import all_tools

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """# Reference

[Commands](#commands), [settings](#settings) and [tools](#tools), written by `python docs/make_reference.py`.

## Commands

Each takes `--help`, and `--workspace DIRECTORY`: the folder with settings, runs and records (default `workspace`)."""


def bullet(term: str, meaning: str) -> str:
    return f"- {term}: {meaning}" if meaning else f"- {term}"


def commands(context: click.Context) -> Iterator[str]:
    command = context.command
    arguments = [param.make_metavar(context) for param in command.params if isinstance(param, click.Argument)]
    yield f"### `{' '.join([context.command_path, *arguments])}`"
    yield inspect.cleandoc(command.help or "")
    options = [param for param in command.params if isinstance(param, click.Option) and "--workspace" not in param.opts]
    records = filter(None, (option.get_help_record(context) for option in options))
    yield "\n".join(bullet(f"`{usage}`", " ".join(meaning.split())) for usage, meaning in records)
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from commands(click.Context(command.commands[name], context, name))


def parts(annotation: object) -> Iterator[object]:
    yield annotation
    for argument in typing.get_args(annotation):
        yield from parts(argument)


def models_in(field: FieldInfo) -> list[type[BaseModel]]:
    return [part for part in parts(field.annotation) if isinstance(part, type) and issubclass(part, BaseModel)]


def field_line(name: str, field: FieldInfo) -> str:
    term = f"`{name}`"
    if field.is_required():
        term += ", required"
    elif field.default not in (None, (), {}):
        term = f"`{name} = {json.dumps(field.default)}`"
    takes = [f"`{part}`" for part in parts(field.annotation) if isinstance(part, str)]
    takes += [f"[{model.__name__}](#{model.__name__.lower()})" for model in models_in(field)]
    return bullet(f"{term} ({', '.join(takes)})" if takes else term, field.description or "")


def field_list(fields: dict[str, FieldInfo]) -> str:
    return "\n".join(field_line(name, field) for name, field in fields.items())


def settings(model: type[BaseModel], path: str) -> Iterator[str]:
    yield f"### `[{path}]`" if path else "In `workspace.toml`, shown with their defaults. At the top of the file:"
    yield field_list({name: field for name, field in model.model_fields.items() if not models_in(field)})
    for name, field in model.model_fields.items():
        for section in models_in(field):
            each = ".NAME" if typing.get_origin(field.annotation) is dict else ""
            yield from settings(section, f"{path}.{name}{each}".lstrip("."))


def tools() -> Iterator[str]:
    """Each tool, and then the parts that their arguments are made of."""
    by_arguments = {tool.arguments: tool for tool in all_tools().values()}
    waiting = list(by_arguments)
    for model in waiting:
        if tool := by_arguments.get(model):
            yield from (f"### `{tool.name}`", tool.description, " · ".join(f"*{example}*" for example in tool.examples))
        else:
            yield from (f"### {model.__name__}", inspect.cleandoc(model.__doc__ or ""))
        yield field_list(model.model_fields)
        for field in model.model_fields.values():
            waiting += [part for part in models_in(field) if part not in waiting]


def reference() -> str:
    sections = [
        INTRODUCTION,
        *commands(click.Context(main, info_name="churn-assistant")),
        "## Settings",
        *settings(Settings, ""),
        "## Tools",
        *tools(),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

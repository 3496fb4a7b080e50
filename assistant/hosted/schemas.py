"""The tools' schemas as a language model gets them. They go with every request, so they are kept short."""

from functools import cache
from typing import Any

from tools.registry import all_tools
from tools.view import View

Schema = dict[str, Any]

# The registry still enforces these, and its error names them.
UNSAID = ("title", "minLength", "additionalProperties")
SELF_EVIDENT = ("All must hold", "How many rows, if the question says")
# This tool spells out the types that the others share with it.
DEFINER = "query_clients"


def tool_schemas(view: View, *, standalone: bool = False) -> list[Schema]:
    """The name, description and parameters of each tool that the data supports.

    A `standalone` schema repeats the shared types, for a client that may load one tool without the others.
    """
    return [_schema(name, standalone) for name, tool in all_tools().items() if tool.is_supported(view)]


@cache
def _schema(name: str, standalone: bool) -> Schema:
    tool = all_tools()[name]
    shared = frozenset(() if standalone or name == DEFINER else _schema(DEFINER, True)["parameters"]["$defs"])
    parameters = _compact(tool.arguments.model_json_schema(), shared)
    return {"name": name, "description": tool.description, "parameters": parameters}


def _compact(schema: Schema, shared: frozenset[str]) -> Schema:
    short = {key: value for key, value in schema.items() if key not in UNSAID and (key != "default" or value)}
    if (kind := short.get("$ref", "").removeprefix("#/$defs/")) in shared:
        meaning = [f"A {kind.replace('AnyOf', 'Condition')}, as in {DEFINER}", short.get("description")]
        return {"type": "object", "description": ". ".join(filter(None, meaning))}
    for key in short.keys() & {"properties", "$defs"}:
        short[key] = {name: _compact(part, shared) for name, part in short[key].items() if name not in shared}
    if short.get("$defs") == {}:
        del short["$defs"]
    if short.get("description") in SELF_EVIDENT:
        del short["description"]
    if "items" in short:
        short["items"] = _compact(short["items"], shared)
    options: list[Schema] = []
    for option in (_compact(option, shared) for option in short.pop("anyOf", ())):
        if option != {"type": "null"} and option not in options:  # an optional argument is left out, not null
            options.append(option)
    if len(options) != 1:
        return {"anyOf": options, **short} if options else short
    meaning = [options[0].get("description"), short.get("description")]
    return options[0] | short | ({"description": ". ".join(filter(None, meaning))} if all(meaning) else {})

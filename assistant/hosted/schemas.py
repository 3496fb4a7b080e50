"""The tools' schemas as a language model gets them. They go with every request, so they are kept short."""

from functools import cache
from typing import Any

from tools.registry import all_tools

# The registry still enforces the bounds, and its error names them.
UNSAID = ("title", "maxItems", "minLength", "additionalProperties")


@cache
def tool_schemas() -> list[dict[str, Any]]:
    """Each tool's name, description and parameters."""
    return [
        {
            "name": name,
            "description": tool.description,
            "parameters": _compact(tool.arguments.model_json_schema()),
        }
        for name, tool in all_tools().items()
    ]


def _compact(schema: dict[str, Any]) -> dict[str, Any]:
    short = {key: value for key, value in schema.items() if key not in UNSAID}
    if not short.get("default"):
        short.pop("default", None)
    for key in short.keys() & {"properties", "$defs"}:
        short[key] = {name: _compact(part) for name, part in short[key].items()}
    if "items" in short:
        short["items"] = _compact(short["items"])
    # An optional argument is left out rather than null.
    options = [_compact(option) for option in short.pop("anyOf", ()) if option != {"type": "null"}]
    if len(options) > 1:
        return {"anyOf": options, **short}
    return {**options[0], **short} if options else short

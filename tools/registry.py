"""The one way to call a tool. The tool `risk_tier` is the function of that name in `tools/risk_tier.py`."""

import json
import pkgutil
import re
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError

from churn_engine.errors import UserError, problems
from churn_engine.workspace.records import digest
from tools.arguments import clients, models, records
from tools.arguments.base import Arguments
from tools.evidence import Evidence, Finding, ToolCall
from tools.view import View

TOOLS: dict[str, type[Arguments]] = {
    arguments.tool(): arguments
    for module in (clients, models, records)
    for arguments in Arguments.__subclasses__()
    if arguments.__module__ == module.__name__
}
SPEAKS_OF_CHURN = re.compile(r"\b(churn|leav|(has|have|who|already) left)", re.IGNORECASE)


def as_call(arguments: Arguments) -> ToolCall:
    return ToolCall(tool=arguments.tool(), arguments=arguments.model_dump(mode="json", exclude_defaults=True))


def parse_arguments(tool: str, given: Mapping[str, Any]) -> Arguments:
    if tool not in TOOLS:
        raise UserError(f"There is no tool {tool!r}. The tools are {', '.join(TOOLS)}.")
    try:
        return TOOLS[tool].model_validate(given)
    except ValidationError as error:
        raise UserError(f"Mend the arguments of {tool}: {problems(error)}") from error


def call_tool(view: View, arguments: Arguments) -> list[Evidence]:
    """Raises `UserError` where the tool cannot answer as asked."""
    call = as_call(arguments)
    function: Callable[[View, Arguments], list[Finding]] = pkgutil.resolve_name(f"tools.{call.tool}:{call.tool}")
    call_id = digest(json.dumps([view.key.run, view.caller.book, call.tool, call.arguments]).encode())[:8]
    findings = [_with_label_note(finding, view) for finding in function(view, arguments)]
    return [
        Evidence.model_construct(**dict(finding), **dict(call), evidence_id=f"E{call_id}.{number}", run=view.key.run)
        for number, finding in enumerate(findings, start=1)
    ]


def _with_label_note(finding: Finding, view: View) -> Finding:
    if SPEAKS_OF_CHURN.search(finding.summary) and (note := view.catalog.label_note):
        return finding.model_copy(update={"notes": [note, *finding.notes]})
    return finding

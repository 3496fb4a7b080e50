"""The one way to call a tool."""

import json
import pkgutil
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import ValidationError

from churn_engine.errors import UserError, problems
from churn_engine.wording import in_currency, sentences
from churn_engine.workspace.records import digest
from tools import toolbox
from tools.access.turnstile import turnstile
from tools.arguments import Arguments
from tools.evidence import Evidence, Finding, ToolCall
from tools.query.labels import currency_of, with_labels
from tools.query.phrases import ON_A_LIST
from tools.tool import Tool
from tools.view import DEFAULT_ROWS, View

SPEAKS_OF_CHURN = re.compile(r"\b(churn|leav|(has|have|who|already) left)", re.IGNORECASE)


@cache
def all_tools() -> dict[str, Tool[...]]:
    """Found at first use, since some tools call others through this module."""
    names = [module.name for module in pkgutil.iter_modules(toolbox.__path__)]
    return {name: pkgutil.resolve_name(f"{toolbox.__name__}.{name}:{name}") for name in names}


def as_call(arguments: Arguments) -> ToolCall:
    return ToolCall(tool=arguments.tool(), arguments=arguments.model_dump(mode="json", exclude_defaults=True))


def parse_arguments(tool: str, given: Mapping[str, Any]) -> Arguments:
    if tool not in all_tools():
        raise UserError(f"There is no tool {tool!r}. The tools are {', '.join(all_tools())}.")
    try:
        return all_tools()[tool].arguments.model_validate(given)
    except ValidationError as error:
        raise UserError(f"Mend the arguments of {tool}: {problems(error)}") from error


def call_tool(view: View, arguments: Arguments) -> list[Evidence]:
    """Raises `UserError` where the tool cannot answer as asked."""
    call = as_call(arguments)
    currency = currency_of(view)
    with turnstile(), in_currency(currency):
        findings = [_in_own_words(finding, view, currency) for finding in all_tools()[call.tool].run(view, arguments)]
    # The same call gives another list once a contact is recorded, and each list needs an id of its own.
    listed = [[finding.row_count, _first_names(finding)] for finding in findings]
    call_id = digest(json.dumps([view.key.run, view.caller.book, call.tool, call.arguments, listed]).encode())[:8]
    return [
        Evidence.model_construct(**dict(finding), **dict(call), evidence_id=f"E{call_id}.{number}", run=view.key.run)
        for number, finding in enumerate(findings, start=1)
    ]


def _first_names(finding: Finding) -> list[str]:
    return [row[0] for row in finding.rows[:DEFAULT_ROWS] if isinstance(row[0], str)]


def _in_own_words(finding: Finding, view: View, currency: str) -> Finding:
    """What every finding takes from the run: labels, the currency, and what "churn" stands for if it is not plain."""
    meaning = view.catalog.label_note if SPEAKS_OF_CHURN.search(finding.summary) else ""
    askable = [question for question in finding.next_questions if ON_A_LIST not in question]
    update = {"currency": currency, "summary": sentences(finding.summary, meaning), "next_questions": askable}
    return with_labels(finding, view).model_copy(update=update)

"""The tools over MCP. The client is taken to be a language model, so it gets tokens and capped rows."""

import secrets
from importlib.resources import files
from string import ascii_uppercase
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from assistant.assistant import SIMULATED, Assistant
from assistant.hosted.briefing import as_json
from assistant.hosted.results import Results, Table
from assistant.hosted.schemas import tool_schemas
from assistant.hosted.tokens import Mask, Tokens
from assistant.outcomes import Outcome
from churn_engine import __version__
from churn_engine.errors import UserError
from tools.access.caller import OPERATOR
from tools.evidence import ToolCall
from tools.view import View

HINTS = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)


class Session:
    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant
        # A client's conversation can outlive this process. Its old tokens must not then name other people.
        self._tokens = Tokens("".join(secrets.choice(ascii_uppercase) for _ in range(4)) + "_")
        self._one_at_a_time = anyio.CapacityLimiter(1)

    async def list_tools(self, *_: Any) -> types.ListToolsResult:
        view = View.now(self._assistant.workspace)
        tools = [
            types.Tool(name=s["name"], description=s["description"], input_schema=s["parameters"], annotations=HINTS)
            for s in tool_schemas(view, standalone=True)
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(self, _: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        call = ToolCall(tool=request.name, arguments=request.arguments or {})
        try:
            # A call that is cancelled once it has started still ends, and is logged.
            result = await anyio.to_thread.run_sync(self._result, call, limiter=self._one_at_a_time)
        except UserError as error:  # the workspace cannot be opened, or its log cannot be written
            result = {"error": str(error)}
        content = types.TextContent(type="text", text=as_json(result))
        return types.CallToolResult(content=[content], structured_content=result, is_error="error" in result)

    def _result(self, call: ToolCall) -> dict[str, Any]:
        try:
            restored = ToolCall(tool=call.tool, arguments=self._tokens.restored(call.arguments))
        except UserError as error:
            answer = self._assistant.refuse(f"[mcp] {call.tool}", f"Refused: {error}", OPERATOR)
            return {"answer_id": answer.answer_id, "error": str(error)}
        sent: dict[str, Any] = {}

        def send(view: View, outcome: Outcome) -> dict[str, Any]:
            sent.update(self._for_model(view, outcome))
            return sent

        answer = self._assistant.call(restored, door="mcp", send=send)
        return {"answer_id": answer.answer_id, **(sent or {"error": "The call failed. The audit log has the reason."})}

    def _for_model(self, view: View, outcome: Outcome) -> dict[str, Any]:
        results = Results(Mask(view, self._tokens), view.settings.assistant.max_rows)
        if outcome.error:
            return results.error(outcome)
        tables = [results.tables[results.add(item)] for item in outcome.evidence]
        payload = {"evidence": list(map(_as_data, tables))}
        return {**payload, "note": SIMULATED} if view.manifest.settings.simulation else payload


def _as_data(table: Table) -> dict[str, Any]:
    """Figures are unrounded, and a code that has a label, as a flag's 1 has, is that label."""
    sent = table.sent
    labels = [sent.labels.get(key, {}) for key in sent.stable_keys]
    rows = [
        [cell if isinstance(cell, str) else names.get(str(cell), cell) for cell, names in zip(row, labels, strict=True)]
        for row in sent.rows
    ]
    return table.facts | sent.model_dump(include={"evidence_id", "run", "columns"}) | {"rows": rows}


async def serve(assistant: Assistant) -> None:
    session = Session(assistant)
    server = Server(
        "churn-assistant",
        version=__version__,
        instructions=(files("prompts") / "mcp.md").read_text(encoding="utf-8"),
        on_list_tools=session.list_tools,
        on_call_tool=session.call_tool,
    )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())

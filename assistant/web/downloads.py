"""Any tool's table, whole, as a file. The call runs again on the downloader's own view, and is logged."""

from typing import Annotated, Any, Literal

import pandas as pd
from fastapi import APIRouter, Query
from pydantic import Json
from starlette.responses import Response

from assistant.web.visit import Visiting
from churn_engine.errors import UserError
from churn_engine.workspace.exports import table_bytes
from tools.registry import call_tool, parse_arguments
from tools.view import View

router = APIRouter()


@router.get("/download/table.{suffix}")
def table_file(
    visit: Visiting,
    suffix: Literal["csv", "xlsx"],
    tool: str,
    arguments: Annotated[Json[Any], Query()],
    table: Annotated[int, Query(ge=1)],
    run: str,
) -> Response:
    view = View(visit.workspace, visit.view.key, whole=True)
    if run != view.key.run:
        raise UserError(f"That table came from {run}, and {view.key.run} is now current. Reload, or ask again.")
    parsed = parse_arguments(tool, arguments)
    answer = visit.logged(parsed, "download")
    found = call_tool(view, parsed)
    if table > len(found):
        raise UserError("That table is no longer part of the answer. Reload, or ask again.")
    evidence = found[table - 1]
    about = {
        "filter": evidence.understood or found[0].understood or "none",
        "book": view.caller.book or "all",
        **view.manifest.provenance,
        "evidence": evidence.evidence_id,
        "answer": answer.answer_id,
    }
    frame = pd.DataFrame(evidence.rows, columns=evidence.columns)
    if suffix == "csv":  # it has no second sheet, and lines above the header would upset other programs
        frame = frame.join(pd.DataFrame(about, index=frame.index), suffixes=("", " (export)"))
    content = table_bytes(frame, f".{suffix}", {"table": evidence.title, **about, "notes": " ".join(evidence.notes)})
    return attachment(content, f"{parsed.tool()}-{run}.{suffix}")


def attachment(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)

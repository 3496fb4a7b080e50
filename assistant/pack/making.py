"""A pack's file, which is logged with the calls behind it before anyone has it."""

from collections.abc import Callable
from pathlib import PurePath

from assistant.pack.contents import Pack
from assistant.pack.page import page
from assistant.pack.pins import pins
from churn_engine.errors import UserError
from churn_engine.workspace.records import digest
from churn_engine.workspace.workspace import Workspace
from tools.audit.way_out import WayOut
from tools.story.topics import Story
from tools.view import View


def make_pack(workspace: Workspace, view: View, name: str, period: str | None, door: str) -> tuple[bytes, str]:
    """The content of the file `name`, and the id of its entry in the log."""
    write, way_out = _writer(name), WayOut(workspace, view, f"[{door}] {name}")
    pack = Pack.of(Story.of(view, period=period), pins(workspace.records, view.caller), way_out.answer_id)
    content = write(pack)
    text = "\n\n".join(" ".join([sheet.title, *sheet.points]) for sheet in pack.sheets)
    evidence = {item.evidence_id: item for sheet in pack.sheets for item in sheet.evidence}
    way_out.log(text, evidence=[*evidence.values()], files={name: digest(content)})
    return content, way_out.answer_id


def _writer(name: str) -> Callable[[Pack], bytes]:
    suffix = PurePath(name).suffix.lower()
    if suffix == ".html":
        return page
    if suffix != ".pptx":
        raise UserError(f"A pack is a .pptx or an .html file, and {name} is neither. Give another name.")
    from assistant.pack.deck import deck  # python-pptx is slow to import

    return deck

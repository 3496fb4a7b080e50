"""The pages for review notes."""

import re
from typing import Annotated, Any, Literal

import pandas as pd
from fastapi import APIRouter, Form, HTTPException, Query
from starlette.responses import HTMLResponse, Response

from assistant.web.downloads import AsShown, Suffix, attachment, table_response
from assistant.web.note_checks import JUDGEMENT, flagged_figures
from assistant.web.note_files import as_word, note_markdown
from assistant.web.note_screen import OnScreen, Screen
from assistant.web.visit import Visit, Visiting, go_to, needs
from churn_engine.errors import UserError
from churn_engine.wording import counted, listed
from churn_engine.workspace.notes import (
    Fact,
    Note,
    NoteDraft,
    Overtaken,
    all_notes,
    discard_notes,
    edit_note,
    move_note,
    read_note,
    start_note,
    undo_step,
)
from churn_engine.workspace.records import digest
from tools.audit.way_out import WayOut
from tools.evidence import Finding
from tools.toolbox.draft_review_note import draft_review_note
from tools.toolbox.priority_list import priority_list
from tools.view import View

router = APIRouter(dependencies=[needs("read notes")])
WRITING = [needs("write notes")]
LISTED_NOTES = 500
MAX_CLIENTS = 50
UNSAVED = (
    "You have changed the text, and only a saved version can be decided on. Save your changes, and someone else "
    "then decides; or discard them, and say in the comment what should change."
)
Text = Annotated[str, Form()]
Number = Annotated[int | None, Query(ge=1)]


@router.get("/notes")
def notes_page(visit: Visiting, status: str = "all") -> Response:
    notes = _notes(visit, status, visit.view.key.position)
    untouched = [note.id for note in notes if len(note.entries) == 1 and note.discardable_by(visit.caller.user)]
    return visit.page(
        "notes", notes=notes[:LISTED_NOTES], total=len(notes), chosen=status, untouched=untouched[:LISTED_NOTES]
    )


@router.get("/download/notes.{suffix}")
def notes_file(visit: Visiting, seen: AsShown, suffix: Suffix, status: str = "all") -> Response:
    # A picked book does not narrow the notes.
    view = View(visit.workspace, seen.key.model_copy(update={"caller": visit.signed_in}))
    notes = _notes(visit, status, view.key.position)
    rows = pd.DataFrame([_row(note, view.key.run) for note in notes])
    found = Finding(title="Review notes", understood=f"{status} notes", columns=[*rows], rows=rows.to_numpy().tolist())
    clients = [client for note in notes for client in note.draft.client_ids]
    return table_response(WayOut(visit.workspace, view, "[download] notes"), found, "notes", suffix, clients=clients)


@router.post("/notes", dependencies=WRITING)
def draft_notes(
    visit: Visiting,
    client: Annotated[tuple[str, ...], Form()] = (),
    clients: Text = "",
    top: Annotated[int | None, Form(ge=1, le=MAX_CLIENTS)] = None,
    each: Annotated[bool, Form()] = False,
) -> Response:
    """Each `client` is one id, whatever it holds. `clients` is a list that someone typed."""
    named = client or [name.strip() for name in re.split(r"[,;\n]", clients) if name.strip()]
    if top and not named:
        named = [row[0] for row in visit.logged(priority_list.given(capacity=top), "note").evidence[0].rows]
    if not 0 < len(named) <= MAX_CLIENTS:
        raise UserError(f"Name 1 to {MAX_CLIENTS} clients to write about, or take the top of the call list.")
    ids = tuple(dict.fromkeys(visit.view.client(name)["client_id"] for name in named))
    drafts = [_draft(visit, group) for group in ([(one,) for one in ids] if each else [ids])]
    first, *others = [start_note(visit.workspace.records, visit.caller.user, draft) for draft in drafts]
    return go_to("/notes" if others else f"/notes/{first}")


@router.post("/notes/discard", dependencies=WRITING)
def discard(visit: Visiting, note: Annotated[tuple[str, ...], Form()]) -> Response:
    discard_notes(visit.workspace.records, visit.caller.user, note)
    return go_to("/notes" if note[1:] else f"/notes/{note[0]}")


@router.get("/notes/{note_id}")
def note_page(visit: Visiting, note_id: str, version: Number = None) -> Response:
    state = _state(visit, read_note(visit.workspace.records, note_id), version)
    return visit.page("note", **state, problem="", typed=state["version"].parts, rivals={}, comment="")


@router.get("/notes/{note_id}/{_step}")
def after_a_refusal(note_id: str, _step: Literal["edit", "decide"]) -> Response:
    """A refused form leaves the browser at its own address, which a sign-in or a bookmark may return to."""
    return go_to(f"/notes/{note_id}")


@router.post("/notes/{note_id}/edit", dependencies=WRITING)
def save_note(visit: Visiting, note_id: str, screen: OnScreen, submit: Annotated[bool, Form()] = False) -> Response:
    records, user = visit.workspace.records, visit.caller.user
    try:
        with records.transaction():
            saved = edit_note(records, user, note_id, screen.seen, [*screen.text], screen.judgement)
            if submit:
                move_note(records, user, note_id, saved, "submitted", "", visit.view.key.run)
    except UserError as error:
        return _refused(visit, note_id, screen, error)
    return go_to(f"/notes/{note_id}")


@router.post("/notes/{note_id}/decide")
def decide_on_note(
    visit: Visiting, note_id: str, screen: OnScreen, step: Annotated[Literal["approved", "returned"], Form()]
) -> Response:
    records = visit.workspace.records
    try:
        if screen.edits(read_note(records, note_id)):
            raise UserError(UNSAVED)
        move_note(records, visit.caller.user, note_id, screen.seen, step, screen.comment, visit.view.key.run)
    except UserError as error:
        return _refused(visit, note_id, screen, error)
    return go_to(f"/notes/{note_id}")


@router.post("/notes/{note_id}/undo")
def undo_note_step(visit: Visiting, note_id: str, entry: Annotated[int, Form()]) -> Response:
    undo_step(visit.workspace.records, visit.caller.user, note_id, entry)
    return go_to(f"/notes/{note_id}")


@router.post("/notes/{note_id}/again", dependencies=WRITING)
def draft_again(visit: Visiting, note_id: str, judgement: Text = "") -> Response:
    """A new note with today's facts, and the judgement that was on screen."""
    old = read_note(visit.workspace.records, note_id)
    draft, judgement = _draft(visit, tuple(old.draft.client_ids)), judgement or old.versions[-1].judgement
    return go_to(f"/notes/{start_note(visit.workspace.records, visit.caller.user, draft, judgement)}")


def _refused(visit: Visit, note_id: str, screen: Screen, error: UserError) -> Response:
    """The latest version with the user's own edits over it. Where a colleague changed a part too, both are shown."""
    note = read_note(visit.workspace.records, note_id)
    edits = screen.edits(note)
    typed = [edits.get(at, text) for at, text in enumerate(note.versions[-1].parts)]
    context: dict[str, Any] = {
        "problem": str(error),
        "typed": typed,
        "rivals": screen.missed(note),
        "comment": screen.comment,
    }
    page = visit.part("note", **_state(visit, note, None) | context)
    return HTMLResponse(page, 409 if isinstance(error, Overtaken) else 400)


@router.get("/download/notes/{note_id}.{suffix}")
def note_file(visit: Visiting, note_id: str, suffix: Literal["md", "docx"], version: Number = None) -> Response:
    state = _state(visit, read_note(visit.workspace.records, note_id), version)
    markdown = note_markdown(**state)
    name = f"note-{note_id}-v{state['version'].number}.{suffix}"
    content = markdown.encode() if suffix == "md" else as_word(markdown)
    way_out = WayOut(visit.workspace, View.now(visit.workspace, visit.signed_in), "[download] note")
    way_out.log(name, clients=state["note"].draft.client_ids, files={name: digest(content)})
    return attachment(content, name)


def _notes(visit: Visit, status: str, until: int) -> list[Note]:
    notes = all_notes(visit.workspace.records, until)
    return [note for note in notes if note.status == status or (status == "all" and note.status != "discarded")]


def _row(note: Note, run: str) -> dict[str, Any]:
    return {
        "note": note.id,
        "clients": ", ".join(note.draft.client_ids),
        "status": note.status,
        "out of date": note.is_out_of_date(run),
        "version": len(note.versions),
        "drafted by": note.entries[0].user,
        "changed by": note.entries[-1].user,
        "changed at": note.entries[-1].at,
        "facts as of": note.draft.provenance["as of"],
        "judgement": note.versions[-1].judgement,
    }


def _draft(visit: Visit, clients: tuple[str, ...]) -> NoteDraft:
    answer = visit.logged(draft_review_note.given(client_ids=clients), "note")
    *facts, limits = answer.evidence
    return NoteDraft(
        title=f"Review of {f'client {clients[0]}' if len(clients) == 1 else counted(len(clients))}",
        client_ids=[*clients],
        answer_id=answer.answer_id,
        provenance=visit.workspace.run(limits.run).manifest.provenance,
        facts=[Fact(text=fact.summary, **fact.model_dump(include=set(Fact.model_fields))) for fact in facts],
        limits=[f"{model}: {limit}" for model, limit in limits.rows],
    )


def _state(visit: Visit, note: Note, number: int | None) -> dict[str, Any]:
    """What the page and the files both say of one version."""
    if number and number > len(note.versions):
        raise HTTPException(404, f"Note {note.id} has no version {number}.")
    version, run = note.versions[number - 1 if number else -1], visit.view.key.run
    is_latest = version is note.versions[-1]
    flags = flagged_figures(note.draft, version)
    warnings = [f"Not in the evidence, under “{part}”: {listed(figures)}." for part, figures in flags.items()]
    if note.is_out_of_date(run):
        warnings.insert(0, f"Out of date: the facts are from {note.draft.provenance['run']}, and {run} is now current.")
    if is_latest and note.approval_voided:
        warnings.insert(0, "An edit has voided the earlier approval.")
    status = note.status if is_latest else "superseded"
    return {
        "note": note,
        "version": version,
        "status": status,
        "flags": flags,
        "warnings": warnings,
        "own_part": JUDGEMENT,
    }

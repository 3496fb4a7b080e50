"""The pages that take an analyst's files to a run: upload, mapping, progress."""

import re
import shutil
import subprocess
import time
import uuid
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, UploadFile
from starlette.datastructures import FormData
from starlette.responses import Response

from assistant.web.guard import UPLOAD_PATH
from assistant.web.mapping_form import CHOICES, DATE_FORMATS, FORM_TABLES, TABLE_COLUMNS, corrected, for_upload, propose
from assistant.web.upload import Review, Upload
from assistant.web.visit import Visit, Visiting, go_to, needs
from churn_engine.data.sources.limits import MAX_BYTES
from churn_engine.data.sources.names import SUFFIXES
from churn_engine.errors import UserError
from churn_engine.settings import SIMULATION_FILE
from churn_engine.workspace.gate.objections import Consent
from churn_engine.workspace.lineage import listed_runs

router = APIRouter(dependencies=[needs("load data")])

KEPT_SECONDS = 24 * 3600
MAX_NAME_BYTES = 200
MAX_FIELDS = 40_000
# What Windows allows in no file's name: these characters, and a device's name before the first dot.
RESERVED = re.compile(r'[<>:"\\|?*]|^(?=(con|prn|aux|nul|com\d|lpt\d) *\.)', re.IGNORECASE)


@router.get("/data")
def data_page(visit: Visiting) -> Response:
    running = [name for name, process in _builds(visit).items() if process.poll() is None]
    limits = {"suffixes": SUFFIXES, "gigabytes": MAX_BYTES / 2**30, "tables": FORM_TABLES}
    runs = []
    try:
        runs = listed_runs(visit.workspace)[::-1] if visit.workspace.has_run else []
        report, damage = visit.view.cards.get("data") if visit.workspace.has_run else None, ""
    except UserError as error:  # the page must still open, since a new build is the remedy
        report, damage = None, str(error)
    return visit.page("data", **limits, runs=runs, running=running, report=report, damage=damage)


@router.post("/data/runs")
def use_run(visit: Visiting, run: Annotated[str, Form()]) -> Response:
    visit.workspace.make_current(run, visit.caller.user)
    return go_to("/data")


@router.post(UPLOAD_PATH)
def take_files(visit: Visiting, files: list[UploadFile], refresh: Annotated[bool, Form()] = False) -> Response:
    names = [_file_name(file) for file in files]
    if len({name.casefold() for name in names}) < len(names):  # Windows and macOS ignore case
        raise UserError("Two of the files have the same name. Rename one.")
    settings = for_upload(visit.workspace.settings(), names)
    visit.workspace.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    upload = Upload(visit.workspace, str(uuid.uuid4()))
    _clear_old(upload.folder.parent)
    upload.files.mkdir(parents=True)
    for name, file in zip(names, files, strict=True):
        with (upload.files / name).open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
    upload.save_settings(settings)
    if refresh:
        upload.mark_as_refresh()
    return go_to(f"/data/{upload.id}")


def _waiting_upload(visit: Visiting, upload_id: uuid.UUID) -> Upload:
    upload = Upload(visit.workspace, str(upload_id))
    if not upload.files.is_dir():
        raise HTTPException(404, "These files were built, or cleared after a day. Upload them again if need be.")
    return upload


async def _whole_form(request: Request) -> FormData:
    return await request.form(max_files=0, max_fields=MAX_FIELDS)


Waiting = Annotated[Upload, Depends(_waiting_upload)]


@router.get("/data/{upload_id}")
def mapping_page(visit: Visiting, upload: Waiting) -> Response:
    settings = upload.settings()
    proposal, review = propose(upload.files, settings, visit.workspace.run() if upload.is_refresh else None), Review()
    try:
        review = upload.review(proposal.loaded) if proposal.loaded else review
    except UserError as error:
        proposal = replace(proposal, problem=str(error))
    return visit.page(
        "check",
        proposal=proposal,
        review=review,
        consent=upload.consent(),
        is_refresh=upload.is_refresh,
        settings=settings,
        files=upload.names,
        choices=CHOICES,
        date_formats=DATE_FORMATS,
        tables={name: TABLE_COLUMNS.get(name, ()) for name in FORM_TABLES},
    )


@router.post("/data/{upload_id}")
def confirm_mapping(visit: Visiting, upload: Waiting, form: Annotated[FormData, Depends(_whole_form)]) -> Response:
    name, builds = upload.id, _builds(visit)
    if name not in builds or builds[name].poll() is not None:
        upload.save_settings(corrected(upload.settings(), form, upload.names))
        upload.save_consent(Consent(replace="replace" in form, accept="accept" in form))
        if "refresh" in form:
            upload.mark_as_refresh()
        if "build" not in form:
            return go_to(f"/data/{name}")
        builds[name] = upload.start(visit.caller.user)
    return go_to(f"/data/{name}/build")


@router.get("/data/{upload_id}/build")
def progress_page(visit: Visiting, upload_id: uuid.UUID) -> Response:
    process = _builds(visit).get(str(upload_id))
    if process is None:
        return go_to("/data")
    code = process.poll()
    upload = Upload(visit.workspace, str(upload_id))
    lines = upload.progress_path.read_text("utf-8", "replace").replace(str(upload.files), "the upload").splitlines()
    return visit.page("progress", code=code, lines=lines, upload_id=upload_id, is_refresh=upload.is_refresh)


def _builds(visit: Visit) -> dict[str, subprocess.Popen[bytes]]:
    builds: dict[str, subprocess.Popen[bytes]] = visit.request.app.state.builds
    return builds


def _clear_old(uploads: Path) -> None:
    for folder in uploads.glob("*"):
        if folder.stat().st_mtime < time.time() - KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


def _file_name(file: UploadFile) -> str:
    name = RESERVED.sub("_", (file.filename or "").rpartition("/")[2])
    if not name.isprintable() or len(name.encode()) > MAX_NAME_BYTES:
        raise UserError("A file's name is too long or has odd characters. Rename it.")
    if Path(name).suffix.lower() not in SUFFIXES and name != SIMULATION_FILE:
        raise UserError(f"{name!r} is not a data file. Upload {', '.join(SUFFIXES)}.")
    return name

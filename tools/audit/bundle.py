"""The evidence bundle: a zip that reads without the app and verifies offline."""

import hashlib
import json
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import IO

from jinja2 import Environment, PackageLoader

from churn_engine.errors import UserError
from churn_engine.workspace.integrity import verify_chain
from churn_engine.workspace.records import Entry
from churn_engine.workspace.run import MANIFEST
from churn_engine.workspace.verification import BUNDLED, FIELDS, head_text
from churn_engine.workspace.workspace import Workspace
from tools.access.caller import OPERATOR, Caller
from tools.access.turns import Turn
from tools.arguments import Arguments
from tools.audit.entries import Concerned, entry_id
from tools.audit.progress import with_progress
from tools.audit.replay import Replayer, is_fault, tally
from tools.audit.way_out import WayOut
from tools.evidence import Evidence
from tools.registry import call_tool
from tools.toolbox.drift_report import drift_report
from tools.toolbox.fairness_report import fairness_report
from tools.toolbox.model_performance.arguments import ModelPerformance
from tools.view import View

ENTRIES_A_PAGE = 500
REPORTS: dict[str, Arguments] = {
    "Performance": ModelPerformance(),
    "Calibration": ModelPerformance(show="calibration"),
    "Fairness": fairness_report.given(),
    "Drift": drift_report.given(),
}
_templates = Environment(loader=PackageLoader("prompts", "."), autoescape=True)


@dataclass(frozen=True)
class Record:
    """An entry as the bundle shows it. `turn` is None for another kind of entry, or one that cannot be read."""

    entry: Entry
    turn: Turn | None
    replay: str | None


def write_bundle(workspace: Workspace, target: Path | IO[bytes], caller: Caller = OPERATOR) -> list[str]:
    """Writes the bundle, logs that it left, and returns what its checks found wrong."""
    problems = verify_chain(workspace)
    view = View.now(workspace, caller)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        bundle = _Bundle(archive, view)
        for name, content in (*_run_files(workspace), *_documents(view)):
            bundle.add(name, [content])
        bundle.add_pages(problems)
        bundle.add("verify.py", [(files("churn_engine.workspace") / "verification.py").read_bytes()])
        # The log in the bundle ends with this entry, so the chain vouches for every file above.
        last = WayOut(workspace, view, "[download] evidence bundle").log(
            f"The log up to entry {view.key.position:,}, with the cards, reports and documents.",
            clients=bundle.clients,
            files=bundle.hashes,
            problems=problems,
        )
        bundle.add("log.jsonl", map(_line, workspace.records.scan(until=last.position)))
        bundle.add("head.json", [head_text((last.position, last.hash)).encode()])
        archive.writestr("SHA256SUMS", "".join(f"{hashed}  {name}\n" for name, hashed in bundle.hashes.items()))
    return problems + bundle.differences


class _Bundle:
    """Writes a page of the log at a time, since the whole need not fit in memory."""

    def __init__(self, archive: zipfile.ZipFile, view: View) -> None:
        self._archive, self._view = archive, view
        self._replayer, self._concerned = Replayer(view), Concerned(view)
        self._results: list[str] = []
        self.hashes: dict[str, str] = {}
        self.clients: set[str] = set()
        self.differences: list[str] = []

    def add(self, name: str, parts: Iterable[bytes]) -> None:
        hashed = hashlib.sha256()
        with self._archive.open(name, "w", force_zip64=True) as file:
            for part in parts:
                hashed.update(part)
                file.write(part)
        self.hashes[name] = hashed.hexdigest()

    def add_pages(self, problems: list[str]) -> None:
        """index.html has the reports and the latest entries. Earlier ones have pages of their own."""
        view, template, names = self._view, _templates.get_template("bundle.html"), [*self.hashes]
        records = map(self._record, with_progress(view.log_entries(), view.key.position))
        page, pages = [*islice(records, ENTRIES_A_PAGE)], []
        while following := [*islice(records, ENTRIES_A_PAGE)]:
            pages.append(f"entries-{page[0].entry.position}-to-{page[-1].entry.position}.html")
            self.add(pages[-1], [template.render(records=page).encode()])
            page = following
        index = template.render(
            about=view.manifest.provenance,
            problems=problems + self.differences,
            replayed=tally(self._results),
            reports={title: _report(view, arguments) for title, arguments in REPORTS.items()},
            records=page,
            pages=pages,
            files=names,
        )
        self.add("index.html", [index.encode()])

    def _record(self, entry: Entry) -> Record:
        self.clients |= self._concerned.by(entry)
        if entry.kind != "turn":
            return Record(entry, None, None)
        self._results.append(result := self._replayer.of_entry(entry))
        if is_fault(result):
            self.differences.append(f"Answer {entry_id(entry)}: {result}")
        turn = Turn.from_entry(entry) if entry.is_sound else None
        if turn and turn.export and (name := f"exports/{turn.export.clients}.txt") not in self.hashes:
            with suppress(UserError):  # the verification has reported it
                self.add(name, [self._view.content(turn.export.clients)])
        return Record(entry, turn, result)


def _line(entry: Entry) -> bytes:
    return json.dumps({name: getattr(entry, name) for name in FIELDS}).encode() + b"\n"


def _run_files(workspace: Workspace) -> Iterator[tuple[str, bytes]]:
    """Each run's manifest, cards and reports as they lie on disk."""
    for run_id in workspace.run_ids():
        folder = workspace.runs_folder / run_id
        for path in sorted(folder.rglob("*")):
            if (name := path.relative_to(folder).as_posix()).startswith((MANIFEST, *BUNDLED)) and path.is_file():
                yield f"runs/{run_id}/{name}", path.read_bytes()


def _documents(view: View) -> Iterator[tuple[str, bytes]]:
    with suppress(UserError):  # the verification has reported it
        yield from ((f"documents/{name.replace(':', '-')}", view.content(key)) for name, key in view.documents.items())


def _report(view: View, arguments: Arguments) -> list[Evidence] | str:
    try:
        return call_tool(view, arguments)
    except UserError as error:
        return f"Could not be tested. {error}"

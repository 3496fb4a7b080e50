"""The evidence bundle: a zip that reads without the app and verifies offline."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import IO, Any

from jinja2 import Environment

from churn_engine.errors import UserError
from churn_engine.workspace.records import Entry, digest
from churn_engine.workspace.run import MANIFEST
from churn_engine.workspace.workspace import Workspace
from tools.arguments import Arguments
from tools.audit.chain import verify_chain
from tools.evidence import Evidence
from tools.registry import call_tool
from tools.replay import IDENTICAL, replay
from tools.toolbox.drift_report import drift_report
from tools.toolbox.fairness_report import fairness_report
from tools.toolbox.model_performance.arguments import ModelPerformance
from tools.turns import Turn
from tools.view import View

REPORTS: dict[str, Arguments] = {
    "Performance": ModelPerformance(),
    "Calibration": ModelPerformance(show="calibration"),
    "Fairness": fairness_report.given(),
    "Drift": drift_report.given(),
}


def write_bundle(workspace: Workspace, target: Path | IO[bytes]) -> list[str]:
    """Writes the bundle, and returns what its checks found wrong."""
    view = View.now(workspace)
    entries = list(workspace.records.scan(until=view.key.position))
    problems = verify_chain(workspace)
    answers = [(entry, turn, replay(view, turn)) for entry, turn in _turns(entries)]
    problems += [f"Answer {turn.answer_id}: {result}" for _, turn, result in answers if result != IDENTICAL]
    contents = dict(_run_files(workspace))
    contents |= {f"documents/{name.replace(':', '-')}": view.content(key) for name, key in view.documents.items()}
    page = _page(
        about=view.manifest.provenance,
        problems=problems,
        reports={title: _report(view, arguments) for title, arguments in REPORTS.items()},
        answers=answers,
        records=[entry for entry in entries if entry.kind != "turn"],
        files=list(contents),
    )
    contents |= {
        "index.html": page.encode(),
        "log.jsonl": "".join(json.dumps(asdict(entry)) + "\n" for entry in entries).encode(),
        "head.json": json.dumps({"position": entries[-1].position, "hash": entries[-1].hash}).encode(),
        "verify.py": (files("tools.audit") / "verify_bundle.py").read_bytes(),
    }
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, content in contents.items():
            bundle.writestr(name, content)
        bundle.writestr("SHA256SUMS", "".join(f"{digest(content)}  {name}\n" for name, content in contents.items()))
    return problems


def _turns(entries: list[Entry]) -> Iterator[tuple[Entry, Turn]]:
    return ((entry, Turn.from_entry(entry)) for entry in entries if entry.kind == "turn")


def _run_files(workspace: Workspace) -> Iterator[tuple[str, bytes]]:
    """Each run's manifest, cards and reports as they lie on disk. Client tables and models stay out."""
    for run_id in workspace.run_ids():
        folder = workspace.runs_folder / run_id
        for path in sorted([*folder.glob(MANIFEST), *folder.glob("cards/*"), *folder.glob("reports/*")]):
            yield f"runs/{run_id}/{path.relative_to(folder).as_posix()}", path.read_bytes()


def _report(view: View, arguments: Arguments) -> list[Evidence] | str:
    try:
        return call_tool(view, arguments)
    except UserError as error:
        return f"Could not be tested. {error}"


def _page(**values: Any) -> str:
    template = (files("prompts") / "bundle.html").read_text(encoding="utf-8")
    return Environment(autoescape=True).from_string(template).render(values)

"""Uploaded files, and their build. It runs as this module, in a process of its own, so the app stays quick."""

import logging
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from churn_engine.data.load import Loaded
from churn_engine.errors import UserError
from churn_engine.settings import Settings
from churn_engine.workspace.build import build, rehearse_build, with_simulation
from churn_engine.workspace.files import replace_file
from churn_engine.workspace.gate.gate import Gate
from churn_engine.workspace.gate.objections import Consent, Stopped
from churn_engine.workspace.refresh import refresh, rehearse_refresh
from churn_engine.workspace.workspace import Workspace


@dataclass(frozen=True)
class Review:
    """What the gate would say. Without a run to compare with, it has no `run_id`."""

    run_id: str | None = None
    stopped: Stopped | None = None
    waived: Sequence[str] = ()


@dataclass(frozen=True)
class Upload:
    """A folder in the workspace, with the files, their settings, and the lines that the build has printed."""

    workspace: Workspace
    id: str

    @property
    def folder(self) -> Path:
        return self.workspace.folder / "uploads" / self.id

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def names(self) -> list[str]:
        return sorted(path.name for path in self.files.iterdir())

    @property
    def progress_path(self) -> Path:
        return self.folder / "progress.txt"

    @property
    def is_refresh(self) -> bool:
        """Whether the files are a new month for the models in use, and not data to train on."""
        return (self.folder / "refresh").exists()

    def mark_as_refresh(self) -> None:
        (self.folder / "refresh").touch()

    def settings(self) -> Settings:
        """These files' mapping within today's settings, so that their build does not undo the operator's edits."""
        uploaded = Settings.model_validate_json((self.folder / "settings.json").read_bytes())
        today = self.workspace.settings()
        cascade = today.cascade.model_copy(update={"own_bank": uploaded.cascade.own_bank or today.cascade.own_bank})
        mapping = {"tables": uploaded.tables, "columns": uploaded.columns, "extract": uploaded.extract}
        return today.model_copy(update=mapping | {"cascade": cascade})

    def save_settings(self, settings: Settings) -> None:
        replace_file(self.folder / "settings.json", settings.model_dump_json())

    def consent(self) -> Consent:
        path = self.folder / "consent.json"
        return Consent.model_validate_json(path.read_bytes()) if path.exists() else Consent()

    def save_consent(self, consent: Consent) -> None:
        replace_file(self.folder / "consent.json", consent.model_dump_json())

    def review(self, loaded: Loaded) -> Review:
        """Takes the files, as they were read, up to the gate and no further."""
        if self.is_refresh:
            gate, rehearse = Gate(self.workspace.run(), "refresh", self.consent()), rehearse_refresh
        else:
            settings = with_simulation(loaded.settings, self.files)
            gate, rehearse = Gate.before_build(self.workspace, self.consent(), settings), rehearse_build
        if gate.run is None:
            return Review()
        with TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True) as scratch:
            try:
                rehearse(Path(scratch), loaded, gate)
            except Stopped as stopped:
                return Review(gate.run.id, stopped)
        return Review(gate.run.id, waived=gate.waived)

    def start(self, user: str) -> subprocess.Popen[bytes]:
        # -P keeps a folder named `tools` in the working directory from standing in for ours.
        command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(self.workspace.folder), self.id, user]
        with self.progress_path.open("wb") as progress:
            return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=progress)


def _work(upload: Upload, user: str) -> None:
    workspace = upload.workspace
    progress = logging.getLogger("churn_engine")
    handler, erased = logging.StreamHandler(sys.stdout), workspace.erased()

    def unnamed(record: logging.LogRecord) -> bool:  # the lines stay in the workspace, and warnings quote ids
        record.msg, record.args = erased.unnamed(record.getMessage()), ()
        return True

    handler.addFilter(unnamed)
    progress.addHandler(handler)
    progress.setLevel(logging.INFO)
    try:
        files, settings, consent = upload.files, upload.settings(), upload.consent()
        if upload.is_refresh:
            progress.info("%s", refresh(workspace, files, settings=settings, consent=consent, user=user).summary)
        else:
            progress.info("Published %s", build(workspace, files, settings=settings, consent=consent, user=user).id)
    except (UserError, OSError) as error:
        progress.error("%s", error)
        sys.exit(1)
    shutil.rmtree(upload.files, ignore_errors=True)  # what Windows still holds open goes with the old uploads


if __name__ == "__main__":
    _work(Upload(Workspace(sys.argv[1]), sys.argv[2]), sys.argv[3])

"""Uploaded files, and their build. It runs as this module, in a process of its own, so the app stays quick."""

import logging
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from churn_engine.errors import UserError
from churn_engine.settings import Settings
from churn_engine.workspace.build import build
from churn_engine.workspace.files import replace_file
from churn_engine.workspace.refresh import refresh
from churn_engine.workspace.workspace import Workspace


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
        own = Settings.model_validate_json((self.folder / "settings.json").read_bytes())
        return self.workspace.settings().model_copy(update={"tables": own.tables, "columns": own.columns})

    def save_settings(self, settings: Settings) -> None:
        replace_file(self.folder / "settings.json", settings.model_dump_json())

    def start(self, user: str) -> subprocess.Popen[bytes]:
        # -P keeps a folder named `tools` in the working directory from standing in for ours.
        command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(self.workspace.folder), self.id, user]
        with self.progress_path.open("wb") as progress:
            return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=progress)


def _work(upload: Upload, user: str) -> None:
    workspace = upload.workspace
    progress = logging.getLogger("churn_engine")
    progress.addHandler(logging.StreamHandler(sys.stdout))
    progress.setLevel(logging.INFO)
    try:
        if upload.is_refresh:
            progress.info("%s", refresh(workspace, upload.files, user=user, settings=upload.settings()).summary)
        else:
            progress.info("Published %s", build(workspace, upload.files, user=user, settings=upload.settings()).id)
    except (UserError, OSError) as error:
        progress.error("%s", error)
        sys.exit(1)
    shutil.rmtree(upload.files)


if __name__ == "__main__":
    _work(Upload(Workspace(sys.argv[1]), sys.argv[2]), sys.argv[3])

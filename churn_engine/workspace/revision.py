"""Changing published runs, all at once or not at all: for an erasure, for pruning, and to share tables.

The new files are written aside. One entry of the log then names the new manifests, and from that moment the revision
holds: whoever next opens a run moves the files into place, should the process that began it have been killed.
"""

import json
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock

from churn_engine.workspace.files import flush, move
from churn_engine.workspace.manifest import FORMAT_VERSION, Manifest
from churn_engine.workspace.records import Entry, Records
from churn_engine.workspace.run import MANIFEST, Run, file_hash
from churn_engine.workspace.verification import ERASURE

# All that a workspace holds beside its runs and records, and that can be made, or uploaded, again.
WORKING_FILES = ("cache/*", "uploads/*", "spill-*/*", ".*.draft")


class Revision:
    """Its folder is named for the position of the revision before it, and holds the new files of each run."""

    def __init__(self, folder: Path, records: Records) -> None:
        self.folder, self._records = folder, records
        self._runs, self._workspace = folder.parents[:2]
        self._lock = FileLock(self._workspace / "revision.lock")
        self.rewritten: dict[str, str] = {}  # the new manifests' hashes, for the log

    def begin(self) -> Self:
        self.folder.mkdir()
        return self

    def path(self, run: Run, name: str) -> Path:
        """Where to write a run's new file."""
        path = self.folder / run.id / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def written(self, run_id: str) -> dict[str, Path]:
        return _files(self.folder / run_id)

    def rewrite(self, run: Run, manifest: Manifest, dropped: Collection[str] = ()) -> None:
        """Completes a run's new files with its manifest."""
        files = {name: key for name, key in run.manifest.files.items() if name not in dropped}
        files |= {name: file_hash(path) for name, path in self.written(run.id).items()}
        manifest = manifest.model_copy(update={"format_version": FORMAT_VERSION, "files": files})
        self.path(run, MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        for path in self.written(run.id).values():
            flush(path)
        self.rewritten[run.id] = file_hash(self.path(run, MANIFEST))

    def _entry(self) -> Entry | None:
        """The one that made it hold. No other can have come since, as each first closes what it finds."""
        position = self._records.last_revision()
        if position <= int(self.folder.name.removeprefix("revision-")):
            return None
        return next(self._records.scan(after=position - 1, until=position))

    def move_files(self) -> None:
        """Does nothing until the revision is logged, and no harm when it is repeated."""
        if entry := self._entry():
            with self._lock:
                for run_id in entry.data["rewritten"] if self.folder.exists() else ():
                    self._move(run_id)
                for run_id in entry.data.get("pruned", ()):
                    _delete(self._runs / run_id)

    def _move(self, run_id: str) -> None:
        run = self._runs / run_id
        for name, path in sorted(self.written(run_id).items(), key=lambda file: file[0] == MANIFEST):
            move(path, run / name)
        kept = {MANIFEST, *json.loads((run / MANIFEST).read_bytes())["files"]}
        for name, path in _files(run).items():
            if name not in kept:
                path.unlink()

    def close(self) -> None:
        """Completes a revision that is logged, and undoes any other."""
        self.move_files()
        if (entry := self._entry()) and entry.kind == ERASURE and not entry.data["pruned"]:
            for path in [path for pattern in WORKING_FILES for path in self._workspace.glob(pattern)]:
                _delete(path)
            self._records.purge()
        with self._lock:
            shutil.rmtree(self.folder)


def _files(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}


def _delete(path: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()

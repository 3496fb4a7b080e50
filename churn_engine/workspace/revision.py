"""Changing published runs, all at once or not at all: for an erasure, for pruning, and to share tables.

The new files are written aside. One entry of the log then names the new manifests, and from that moment the revision
holds: whoever next opens a run moves the files into place, should the process that began it have been killed.

A run keeps only what it does not have in common with others. The current run, and any that trained, stay whole.
"""

import json
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock

from churn_engine.errors import UserError
from churn_engine.workspace import patches
from churn_engine.workspace.files import flush, move
from churn_engine.workspace.manifest import FORMAT_VERSION, Manifest
from churn_engine.workspace.records import Entry, Records
from churn_engine.workspace.run import INHERITED, MANIFEST, Run, file_hash, input_table
from churn_engine.workspace.verification import ERASURE

# All that a workspace holds beside its runs and records, and that can be made, or uploaded, again.
WORKING_FILES = ("cache/*", "uploads/*", "spill-*/*", ".*.draft")

LONGEST_CHAIN = 24  # every run with such a number stays whole, so that no table takes more patches than this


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


def without_inherited(manifest: Manifest, draft: Path) -> Manifest:
    """Takes from a draft the files that the run which trained its models has too."""
    manifest = manifest.model_copy(update={"format_version": FORMAT_VERSION, "patched_from": None})
    try:
        trained = Run(draft.with_name(manifest.trained_in)).manifest.files
    except UserError:  # the draft is that run, or it was lost
        return manifest
    own = {
        name: key for name, key in manifest.files.items() if not name.startswith(INHERITED) or trained.get(name) != key
    }
    if any(name.startswith("models/") for name in own):
        return manifest
    for name in manifest.files.keys() - own.keys():
        (draft / name).unlink()
    shutil.rmtree(draft / "models", ignore_errors=True)
    return manifest.model_copy(update={"files": own})


def patch(run: Run, successor: Run, revision: Revision) -> None:
    """Replaces the tables of a refreshed run by patches to its successor's."""
    if run.manifest.trained_in == run.id or not int(run.id.removeprefix("run-")) % LONGEST_CHAIN:
        return
    patched = []
    for name in run.manifest.files.keys() & successor.manifest.files.keys():
        if name.endswith(".parquet") and not name.startswith((*INHERITED, input_table("context"))):
            table, later = run.whole(name), successor.whole(name)
            patches.write(patches.patch_of(table, later), path := revision.path(run, name + patches.SUFFIX))
            # Rows in another order would not come back as they are.
            if patches.applied(patches.read(path), later).equals(table):
                patched.append(name)
            else:
                path.unlink()
    revision.rewrite(run, run.manifest.model_copy(update={"patched_from": successor.id}), dropped=patched)


def unpatch(run: Run, revision: Revision) -> None:
    """Makes a run whole again."""
    if names := list(filter(run.is_patched, run.names)):
        for name in names:
            patches.write(run.whole(name), revision.path(run, name))
        manifest = run.manifest.model_copy(update={"patched_from": None})
        revision.rewrite(run, manifest, dropped=[name + patches.SUFFIX for name in names])

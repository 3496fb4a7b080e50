"""A workspace: the settings, the bank's documents, the runs and the records, in one folder."""

import json
import re
import shutil
import tomllib
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock, Timeout
from pydantic import ValidationError

from churn_engine.data.sources.secrets import without_secrets
from churn_engine.errors import UserError, problems
from churn_engine.settings import Settings
from churn_engine.workspace.erasure.erased import NOBODY, Erased
from churn_engine.workspace.files import flush, move, replace_file
from churn_engine.workspace.manifest import Manifest
from churn_engine.workspace.records import Records
from churn_engine.workspace.revision import Revision, patch, unpatch, without_inherited
from churn_engine.workspace.run import MANIFEST, Run, file_hash

DOCUMENT_SUFFIXES = (".md", ".txt", ".pdf", ".docx")
RUN_ID = re.compile(r"run-[0-9]+")
TEMPLATE_PREFIX = "template:"
SETTINGS_HEADER = "# Edit this file, then build again. Aliases and [assistant] apply at once.\n\n"


class Workspace:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).absolute()
        self.settings_path = self.folder / "workspace.toml"
        self.documents_folder = self.folder / "documents"
        self.runs_folder = self.folder / "runs"
        self._draft = self.runs_folder / "draft"
        self._pointer = self.folder / "CURRENT"
        self._next = self.folder / "NEXT"  # names a run while it is being made current
        self._newest = self.runs_folder / "PUBLISHING"  # names a new run until it is logged
        self._runs: tuple[int, dict[str, Run]] = (0, {})  # as they were opened since the log's last revision
        self._kept: dict[tuple[Path, int, int], str] = {}

    @cached_property
    def records(self) -> Records:
        if not self.runs_folder.is_dir():
            raise self._empty()
        return Records(self.folder / "records.sqlite")

    def _empty(self) -> UserError:
        return UserError(f"{self.folder} holds no run. Run `churn-assistant build FILE` or `demo` first.")

    def erased(self) -> Erased:
        return self.records.erased() if self.has_run else NOBODY

    def settings(self) -> Settings:
        return parse_settings(self.settings_path.read_bytes() if self.settings_path.exists() else b"")

    def save_settings(self, settings: Settings, before: Settings | None = None) -> None:
        """Writes what differs from `before` into the file. The owner's comments stay, and so do their edits since."""
        exists = self.settings_path.exists()
        document = tomlkit.parse(self.settings_path.read_text(encoding="utf-8-sig") if exists else SETTINGS_HEADER)
        _update(document, _stated(before or self.settings()), _stated(settings))
        replace_file(self.settings_path, tomlkit.dumps(document))

    def keep_settings(self) -> str:
        """The hash under which the records keep today's settings."""
        return self._keep(self.settings_path) if self.settings_path.exists() else self.records.keep(b"")

    def keep_documents(self) -> str:
        """The hash of a list of today's documents: the bank's own, and each default note that it has not replaced."""
        own = [
            path
            for path in sorted(self.documents_folder.rglob("*"))
            if path.suffix.lower() in DOCUMENT_SUFFIXES
            and path.is_file()
            and not any(name.startswith(("~$", ".")) for name in path.relative_to(self.documents_folder).parts)
        ]
        replaced = {path.stem.lower() for path in own}
        defaults = sorted(Path(str(files("prompts") / "governance")).glob("*.md"))
        paths = {path.relative_to(self.documents_folder).as_posix(): path for path in own}
        paths |= {TEMPLATE_PREFIX + path.name: path for path in defaults if path.stem not in replaced}
        return self.records.keep(json.dumps({name: self._keep(path) for name, path in paths.items()}).encode())

    def _keep(self, path: Path) -> str:
        status = path.stat()
        version = (path, status.st_mtime_ns, status.st_size)
        if version not in self._kept:
            content = path.read_bytes()
            self._kept[version] = self.records.keep(without_secrets(content) if path == self.settings_path else content)
        return self._kept[version]

    @property
    def has_run(self) -> bool:
        return self._pointer.exists() or self._logged_next() is not None

    def current_id(self) -> str:
        if not self.has_run:
            raise self._empty()
        return self._logged_next() or _named_in(self._pointer) or ""

    def _logged_next(self) -> str | None:
        """The log entry is what makes a run current, also if the process was killed before CURRENT could follow."""
        run_id = _named_in(self._next)
        return (
            run_id if run_id and [run_id] == [entry.subject for entry in self.records.entries("run", last=1)] else None
        )

    def unlogged_run(self) -> str | None:
        """A folder that publishing has put in place and not logged. It is no run yet, and is never served."""
        run_id = _named_in(self._newest)
        is_unlogged = run_id and RUN_ID.fullmatch(run_id) and not self.records.entries("run", subject=run_id)
        return run_id if is_unlogged else None

    def run_ids(self) -> list[str]:
        self._open_runs()
        names = {path.name for path in self.runs_folder.glob("run-*") if RUN_ID.fullmatch(path.name)}
        return sorted(names.difference([self.unlogged_run()]))

    def run(self, run_id: str | None = None) -> Run:
        """The run with this id, or else the one that is current at this moment."""
        run_id = run_id or self.current_id()
        runs = self._open_runs()
        if run_id not in runs:
            if run_id not in self.run_ids():
                raise UserError(f"There is no run {run_id!r}. `churn-assistant runs list` shows them.")
            runs[run_id] = Run(self.runs_folder / run_id, self.records.erased())
        return runs[run_id]

    def _open_runs(self) -> dict[str, Run]:
        """Follows the log, in which another process may have revised runs, and been killed before their files moved."""
        if self.runs_folder.is_dir() and (position := self.records.last_revision()) != self._runs[0]:
            for revision in self._revisions():
                revision.move_files()
            self._runs = (position, {})
        return self._runs[1]

    def finish_revisions(self) -> None:
        """Closes any that was killed. One that is under way is left to its own process."""
        if self._revisions():
            with suppress(UserError), self.building():
                pass
        self._open_runs()

    def _revisions(self) -> list[Revision]:
        """Those that were begun and are not yet closed."""
        return [Revision(folder, self.records) for folder in self.runs_folder.glob("revision-*")]

    def revise(self) -> Revision:
        """Call it while `building`, which closes the revision."""
        return Revision(self.runs_folder / f"revision-{self.records.last_revision()}", self.records).begin()

    def make_current(self, run_id: str, user: str) -> None:
        """Goes back, or forward again, to a run. The others are kept."""
        self.run(run_id)  # an unknown run is refused before the lock creates a folder
        with self.building():
            run, revision = self.run(run_id), self.revise()
            run.check()
            unpatch(run, revision)
            how = {"action": "use", "follows": self.current_id() if self.has_run else None}
            self._point_to(run_id, user, how, revision.rewritten)

    def _point_to(self, run_id: str, user: str, how: Mapping[str, Any], rewritten: Mapping[str, str]) -> None:
        manifest = rewritten.get(run_id) or file_hash(self.runs_folder / run_id / MANIFEST)
        replace_file(self._next, run_id)
        self.records.append("run", run_id, user, {"manifest": manifest, **how, "rewritten": rewritten})
        move(self._next, self._pointer)

    def _tidy(self) -> None:
        """Completes or undoes what a build or an erasure has left, be it this one or one that was killed."""
        if self._logged_next():
            move(self._next, self._pointer)
        elif (run_id := self.unlogged_run()) and (self.runs_folder / run_id).exists():
            shutil.rmtree(self.runs_folder / run_id)
        self._next.unlink(missing_ok=True)
        self._newest.unlink(missing_ok=True)
        shutil.rmtree(self._draft, ignore_errors=True)
        for revision in self._revisions():
            revision.close()

    @contextmanager
    def building(self) -> Iterator[Path]:
        """Lets one build run at a time, and gives the place for its draft. The lock ends with its process."""
        # Only the owner may look inside, since the folder holds client data.
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / "build.lock", timeout=0).acquire()
        except Timeout as error:
            raise UserError(
                f"Another build is running in {self.folder}, or an erasure. Wait for it to finish."
            ) from error
        with lock:
            self._tidy()
            try:
                yield self._draft
            finally:
                self._tidy()
                with suppress(OSError):
                    self.runs_folder.rmdir()  # which is empty after a first build that failed

    def next_run_id(self) -> str:
        # The log also counts, so that the id of a run that someone deleted is never given again.
        taken = [*self.run_ids(), *(entry.subject for entry in self.records.entries("run"))]
        return f"run-{1 + max((int(name.removeprefix('run-')) for name in taken), default=0):04d}"

    def publish(self, manifest: Manifest, user: str, how: Mapping[str, Any]) -> Run:
        """Makes the draft a run, and that run current. Call it while `building`. `how` goes into the log."""
        self.documents_folder.mkdir(exist_ok=True)
        manifest = without_inherited(manifest, self._draft)
        (self._draft / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        for name in [*manifest.files, MANIFEST]:
            flush(self._draft / name)
        replace_file(self._newest, manifest.run_id)
        move(self._draft, self.runs_folder / manifest.run_id)
        revision = self.revise()
        if self.has_run:
            with suppress(UserError):  # a new build is the remedy for a damaged run
                patch(self.run(), Run(self.runs_folder / manifest.run_id), revision)
        self._point_to(manifest.run_id, user, how, revision.rewritten)
        return self.run(manifest.run_id)


def _named_in(pointer: Path) -> str | None:
    try:
        return pointer.read_text(encoding="utf-8", errors="replace").strip()
    except FileNotFoundError:
        return None


def _stated(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude_defaults=True, exclude_none=True)


def _update(table: MutableMapping[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        table.pop(key, None)
    for key, value in new.items():
        if isinstance(value, dict) and key in table:
            _update(table[key], old.get(key, {}), value)
        elif value != old.get(key):
            table[key] = value


@lru_cache(maxsize=8)
def parse_settings(content: bytes) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(content.decode("utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"workspace.toml is not valid TOML in UTF-8: {error}.") from error
    except ValidationError as error:
        raise UserError(f"Mend workspace.toml: {problems(error)}") from error

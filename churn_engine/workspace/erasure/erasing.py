"""Erasing a client, and dropping old runs. Each is a person's act and no tool."""

import datetime
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from churn_engine.errors import TryAgain, UserError
from churn_engine.workspace.erasure import documents, runs
from churn_engine.workspace.erasure.erased import Erasure
from churn_engine.workspace.erasure.log import LogSearch, content_left
from churn_engine.workspace.erasure.person import Person
from churn_engine.workspace.files import replace_file
from churn_engine.workspace.integrity import require_intact
from churn_engine.workspace.records import WITHDRAWN, Entry
from churn_engine.workspace.workspace import Workspace


@dataclass(frozen=True)
class Removal:
    """`removed` counts each kind of thing. There is no `entry` if an earlier erasure had left nothing."""

    removed: Counter[str]
    entry: Entry | None
    has_shared_names: bool = False
    unread: tuple[str, ...] = ()  # the owner's files that could not be searched, or that name the client


def erase(workspace: Workspace, client_id: str, user: str) -> Removal:
    """Removes a client from every run and record, and keeps them out of later deliveries."""
    workspace.current_id()  # an empty workspace is refused before the lock creates its folder
    if not (client_id := client_id.strip()):
        raise UserError("The id is empty. Give the client's id as the data spells it.")
    with workspace.building():
        require_intact(workspace)
        records, revision = workspace.records, workspace.revise()
        every = [workspace.run(run_id) for run_id in workspace.run_ids()]
        person, has_shared_names = runs.identified(every, client_id)
        removed = runs.remove_from(every, person, revision)
        removed += Counter(runs=len(revision.rewritten), documents=_blank_documents(workspace, person))
        search = LogSearch(records, person)
        search.catch_up()
        with records.transaction():  # a running app logs nothing from here on
            search.catch_up()
            content = dict(content_left(records, person))
            removed += search.removed + Counter(lists=len(content))
            erased = records.erased()
            if not (removed or erased.among([client_id])):
                raise UserError(f"Nothing in {workspace.folder} is about a client {client_id}. Check the id.")
            scans = {key: WITHDRAWN for key, kept in records.all_content() if documents.is_unreadable(kept)}
            removed += Counter(scans=len(scans), uploads=len(list(workspace.folder.glob("uploads/*/files"))))
            if any(map(runs.has_recordings, every)):
                _clear_voice_cache()
            if not removed:
                return Removal(removed, None)
            fingerprint = records.keep(erased.fingerprint(person).model_dump_json().encode())
            erasure = Erasure(action="erased", removed=removed, rewritten=revision.rewritten, fingerprint=fingerprint)
            entry = records.erase(user, erasure, search.left, content | scans)
    return Removal(removed, entry, has_shared_names, _owners_files(workspace, person))


def _blank_documents(workspace: Workspace, person: Person) -> int:
    count = 0
    for path in workspace.documents_folder.rglob("*"):
        if path.suffix.lower() in (".md", ".txt") and path.is_file():
            content = path.read_bytes()
            if (left := documents.without(content, person)) not in (content, WITHDRAWN):
                replace_file(path, left)
                count += 1
    return count


def _owners_files(workspace: Workspace, person: Person) -> tuple[str, ...]:
    """What only the owner can mend: settings and file names with the client, and files that are not plain text."""
    ours = ("runs", "cache", "uploads", "spill-", "records.sqlite", "CURRENT", "HEAD", "build.lock", "revision.lock")
    names = []
    for path in sorted(filter(lambda found: found.is_file(), workspace.folder.rglob("*"))):
        if not (name := path.relative_to(workspace.folder).as_posix()).startswith(ours):
            is_text = path.suffix.lower() in (".toml", ".json", ".md", ".txt")
            is_clear = is_text and documents.without(content := path.read_bytes(), person) == content
            if not is_clear or person.blanked(name, is_free=False) != name:
                names.append(name)
    return tuple(names)


def _clear_voice_cache() -> None:
    """It is kept by content, so nothing says which recordings were theirs."""
    from churn_engine.tiers.voice.cache import FeatureCache

    FeatureCache(days=0)


def prunable(workspace: Workspace, keep: int, before: datetime.date | None) -> list[str]:
    """All but so many of the newest runs, those made since a day, and what the ones that stay need."""
    workspace.current_id()  # refuses an empty workspace
    run_ids = workspace.run_ids()
    recent = [run_id for run_id in run_ids if before and workspace.run(run_id).manifest.created.date() >= before]
    return sorted(set(run_ids) - _needed(workspace, [*run_ids[::-1][:keep], *recent]))


def _needed(workspace: Workspace, kept: Collection[str]) -> set[str]:
    """These runs and the current one, those that trained their models, and those that their patches apply to."""
    needed, waiting, present = set[str](), {*kept, workspace.current_id()}, set(workspace.run_ids())
    while waiting:
        needed.add(run_id := waiting.pop())
        manifest = workspace.run(run_id).manifest
        waiting |= present.intersection([manifest.trained_in, manifest.patched_from]) - needed
    return needed


def prune(workspace: Workspace, run_ids: Collection[str], user: str) -> int:
    """Drops runs that `prunable` gave, and returns their size in bytes. It also completes a pruning that was killed."""
    with workspace.building():
        if not run_ids:
            return 0
        require_intact(workspace)
        if _needed(workspace, set(workspace.run_ids()).difference(run_ids)).intersection(run_ids):
            raise TryAgain("The runs have changed meanwhile, so none was pruned. Run this again.")
        size = sum(path.stat().st_size for run_id in run_ids for path in (workspace.runs_folder / run_id).rglob("*.*"))
        workspace.revise()
        workspace.records.erase(user, Erasure(action="pruned", pruned=list(run_ids)), [], {})
    return size

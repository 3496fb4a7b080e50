"""Keeping only what a run does not have in common with others. The current run, and any that trained, stay whole."""

import shutil
from pathlib import Path

from churn_engine.errors import UserError
from churn_engine.workspace import patches
from churn_engine.workspace.manifest import FORMAT_VERSION, Manifest
from churn_engine.workspace.revision import Revision
from churn_engine.workspace.run import INHERITED, Run, input_table

LONGEST_CHAIN = 24  # every run with such a number stays whole, so that no table takes more patches than this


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

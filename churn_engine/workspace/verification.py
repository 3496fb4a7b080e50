"""Checks files against manifests, manifests against the log's chain, and the chain against a kept head.

The app runs these checks, and each evidence bundle carries this file as verify.py, so it imports only from Python.
In an unpacked bundle, run `python verify.py`, or `python verify.py KEPT_HEAD.json`.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

GENESIS = "0" * 64
HASHED_FIELDS = ("position", "kind", "subject", "at", "user", "body")
BUNDLED = ("cards/", "reports/")  # of a run's files. Client tables and models stay out of a bundle.
Head = tuple[int, str]  # an entry's position and hash


def chained(previous: str, entry: Mapping[str, Any]) -> str:
    """An entry's hash, which covers the hash of the entry before it."""
    return hashlib.sha256(json.dumps([previous, *(entry[name] for name in HASHED_FIELDS)]).encode()).hexdigest()


def head_text(head: Head) -> str:
    return json.dumps({"position": head[0], "hash": head[1]})


def parse_head(text: str | bytes) -> Head:
    """Bytes may be in UTF-16, as PowerShell writes them. Raises `ValueError`."""
    head = json.loads(text)
    if not (isinstance(head, dict) and isinstance(head.get("position"), int) and isinstance(head.get("hash"), str)):
        raise ValueError("a head has a position and a hash")
    return head["position"], head["hash"]


class Chain:
    """Follows a log, oldest entry first. `heads` are those that it must hold, each under its name."""

    def __init__(self, heads: Mapping[str, Head], start: Head = (0, GENESIS)) -> None:
        self.end = start
        self.manifests: dict[str, set[str]] = {}  # each run's manifest hash, every time that it was logged
        self._breaks: list[str] = []
        self._unseen = {name: head for name, head in heads.items() if head != start}

    def follows(self, entry: Mapping[str, Any]) -> bool:
        """Takes the next entry, and says whether it is sound."""
        (position, previous), self.end = self.end, (entry["position"], entry["hash"])
        self._unseen = {name: head for name, head in self._unseen.items() if head != self.end}
        if entry["position"] != position + 1:
            self._breaks.append(f"Entries are missing between {position} and {entry['position']}.")
            return False
        if entry["hash"] != chained(previous, entry):
            self._breaks.append(f"Entry {entry['position']} was altered.")
            return False
        if entry["kind"] == "run":
            change = json.loads(entry["body"])
            if not self.manifests and change.get("action") == "use":
                self._breaks.append("The log begins after its runs were built: an earlier log was removed.")
            self.manifests.setdefault(entry["subject"], set()).add(change["manifest"])
        return True

    @property
    def problems(self) -> list[str]:
        return self._breaks + [
            f"{name} (entry {position}) is not in this log, which was cut short or written anew."
            for name, (position, _) in self._unseen.items()
        ]


def runs_problems(
    folder: Path, manifests: Mapping[str, set[str]], kept: tuple[str, ...] = ("",), unfinished: str | None = None
) -> Iterator[str]:
    """The runs in a folder, against the manifest hashes in the log. `kept` are the starts of the files to expect."""
    present = (path.name for path in folder.glob("run-*") if path.is_dir() and path.name != unfinished)
    for run in sorted({*manifests, *present}):
        manifest = folder / run / "manifest.json"
        if run not in manifests:
            yield f"{run} is not in the log."
        elif manifests[run] != {_hash(manifest)}:
            yield f"{run}/manifest.json is missing or altered."
        else:
            listed = json.loads(manifest.read_bytes())["files"]
            hashes = {f"{run}/{name}": expected for name, expected in listed.items() if name.startswith(kept)}
            yield from _file_problems(folder, hashes)
            yield from _strangers(folder, f"{run}/**/*", {*hashes, f"{run}/manifest.json"})


def _file_problems(folder: Path, hashes: Mapping[str, str]) -> Iterator[str]:
    return (f"{name} is missing or altered." for name, expected in hashes.items() if _hash(folder / name) != expected)


def _strangers(folder: Path, pattern: str, known: Iterable[str]) -> list[str]:
    # File managers leave hidden files wherever they look.
    paths = (path for path in folder.glob(pattern) if path.is_file() and not path.name.startswith("."))
    names = {path.relative_to(folder).as_posix() for path in paths}
    return [f"{name} was added." for name in sorted(names.difference(known))]


def _hash(path: Path) -> str | None:
    if not path.is_file():
        return None
    hashed = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            hashed.update(block)
    return hashed.hexdigest()


def bundle_problems(folder: Path, heads: Mapping[str, Head]) -> Iterator[str]:
    """A bundle's log ends with the record of the bundle itself, which holds the hash of each of its other files."""
    chain = Chain(heads)
    with (folder / "log.jsonl").open("rb") as log:
        for entry in map(json.loads, log):
            chain.follows(entry)
            body = entry["body"]
    yield from chain.problems
    record = json.loads(body).get("export") if chain.end[0] else None
    if chain.end != parse_head((folder / "head.json").read_bytes()) or not record or "verify.py" not in record["files"]:
        yield "The log does not end with this bundle's own record and head."
        return
    yield from (f"runs/{problem}" for problem in runs_problems(folder / "runs", chain.manifests, BUNDLED))
    yield from _file_problems(folder, record["files"])
    yield from _strangers(folder, "*/**/*", record["files"])
    sums = (line.split("  ", 1) for line in (folder / "SHA256SUMS").read_text(encoding="utf-8").splitlines())
    yield from _file_problems(folder, {name: expected for expected, name in sums})
    yield from (f"When the bundle was made: {problem}" for problem in record["problems"])


def main() -> int:
    parser = argparse.ArgumentParser(description="Checks the evidence bundle that this file is in.")
    parser.add_argument("heads", nargs="*", type=Path, help="heads kept elsewhere, none later than the bundle")
    try:
        heads = {f"The head in {path}": parse_head(path.read_bytes()) for path in parser.parse_args().heads}
    except (OSError, ValueError) as error:
        parser.error(f"that is not a head from `churn-assistant audit head`: {error}")
    problems: list[str] = []
    try:
        problems.extend(bundle_problems(Path(__file__).parent, heads))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        problems.append(f"The bundle is damaged: {error}.")
    held = [f"{name} (entry {position}) is in this log." for name, (position, _) in heads.items()]
    advice = "To rule out a bundle that was written anew, name a head that was kept elsewhere."
    lines = dict.fromkeys(problems) or ["The files and the chain are intact.", *(held or [advice])]
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())

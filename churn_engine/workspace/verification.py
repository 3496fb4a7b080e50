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
FIELDS = ("position", "kind", "subject", "at", "user", "body", "hash", "seal", "erased_by")
ERASURE = "erasure"  # the kind of entry that records an erased client, or pruned runs
LEFT_OF_A_TURN = {"erased", "answer_id", "export"}
BUNDLED = ("cards/", "reports/")  # of a run's files. Client tables and models stay out of a bundle.
Head = tuple[int, str]  # an entry's position and hash
Fields = Mapping[str, Any]


def _digest(values: list[Any]) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def sealed(entry: Fields) -> str:
    """The hash of what an entry says. `seal` is its salt until an erasure, which leaves this hash there instead."""
    return entry["seal"] if entry["erased_by"] else _digest([entry["seal"], entry["subject"], entry["body"]])


def chained(previous: str, entry: Fields) -> str:
    """An entry's hash, which covers the hash of the entry before it. Entries of format 1 have no seal."""
    if not entry["seal"]:
        return _digest([previous, *(entry[name] for name in ("position", "kind", "subject", "at", "user", "body"))])
    return _digest([previous, *(entry[name] for name in ("position", "kind", "at", "user")), sealed(entry)])


def remains(previous: str, entry: Fields) -> str:
    """The hash by which an erasure vouches for what it left of an entry, and for its place in the chain."""
    return _digest([previous, *(entry[name] for name in FIELDS)])


def is_linked(previous: str, entry: Fields) -> bool:
    """Once an entry without a seal is erased, its hash cannot be worked out again. Only its erasure vouches for it."""
    return bool(entry["erased_by"] and not entry["seal"]) or entry["hash"] == chained(previous, entry)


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
        self.unlinked: dict[int, int] = {}  # the erased entries without a seal, and their erasures' positions
        self._breaks: list[str] = []
        self._unseen = {name: head for name, head in heads.items() if head != start}
        self._unvouched: dict[int, str] = {}  # the remains of entries whose erasure is still to come
        self._has_seals = False

    def follows(self, entry: Fields) -> bool:
        """Takes the next entry, and says whether it is sound so far. An erased one is judged at its erasure."""
        (position, previous), self.end = self.end, (entry["position"], entry["hash"])
        self._unseen = {name: head for name, head in self._unseen.items() if head != self.end}
        if entry["position"] != position + 1:
            self._breaks.append(f"Entries are missing between {position} and {entry['position']}.")
            return False
        if not is_linked(previous, entry) or (self._has_seals and not entry["seal"]) or not _may_remain(entry):
            self._breaks.append(f"Entry {entry['position']} was altered.")
            return False
        self._has_seals = bool(entry["seal"])
        if entry["erased_by"]:
            self._unvouched[entry["position"]] = remains(previous, entry)
            if not entry["seal"]:
                self.unlinked[entry["position"]] = entry["erased_by"]
        if entry["kind"] in ("run", ERASURE):
            self._take_change(entry, json.loads(entry["body"]))
        return True

    def _take_change(self, entry: Fields, change: Fields) -> None:
        if entry["kind"] == "run" and not self.manifests and change.get("action") == "use":
            self._breaks.append("The log begins after its runs were built: an earlier log was removed.")
        self.manifests.update({run: {hashed} for run, hashed in change.get("rewritten", {}).items()})
        if entry["kind"] == "run":
            self.manifests.setdefault(entry["subject"], set()).add(change["manifest"])
            return
        for run in change["pruned"]:
            self.manifests.pop(run, None)
        vouched = change["entries"]
        self._unvouched = {at: left for at, left in self._unvouched.items() if vouched.get(str(at)) != left}

    @property
    def problems(self) -> list[str]:
        unvouched = [f"Entry {position} was altered: no erasure left it so." for position in self._unvouched]
        unseen = [
            f"{name} (entry {position}) is not in this log, which was cut short or written anew."
            for name, (position, _) in self._unseen.items()
        ]
        return [*self._breaks, *unvouched, *unseen]

    def cautions(self, kept: Head) -> list[str]:
        """What a kept head can no longer prove."""
        gaps = [(position, erasure) for position, erasure in self.unlinked.items() if position <= kept[0] < erasure]
        if not gaps:
            return []
        return [
            f"Entry {max(gaps)[0]} is of format 1 and was erased after the head was kept, so the entries up to it rest "
            f"on the erasure in entry {max(gaps)[1]}. Keep a later head too."
        ]


def _may_remain(entry: Fields) -> bool:
    """No erasure changes another, or leaves any of an answer's words, so none can put other words in their place."""
    if not entry["erased_by"]:
        return True
    try:
        left = json.loads(entry["body"])
        if entry["kind"] == "turn":
            return bool(left["erased"]) and left.keys() <= LEFT_OF_A_TURN
        return entry["kind"] != ERASURE and (entry["kind"] != "run" or "manifest" in left)
    except (ValueError, LookupError, TypeError):
        return False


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


def bundle_problems(folder: Path, chain: Chain, own: Iterable[str]) -> Iterator[str]:
    """A bundle's log ends with the record of the bundle itself, which holds the hash of each of its other files.

    `own` are the files that whoever checks it has put there.
    """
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
    yield from _strangers(folder, "**/*", {*record["files"], "log.jsonl", "head.json", "SHA256SUMS", *own})
    sums = (line.split("  ", 1) for line in (folder / "SHA256SUMS").read_text(encoding="utf-8").splitlines())
    yield from _file_problems(folder, {name: expected for expected, name in sums})
    yield from (f"When the bundle was made: {problem}" for problem in record["problems"])


def main() -> int:
    parser = argparse.ArgumentParser(description="Checks the evidence bundle that this file is in.")
    parser.add_argument("heads", nargs="*", type=Path, help="heads kept elsewhere, none later than the bundle")
    folder, paths = Path(__file__).resolve().parent, parser.parse_args().heads
    try:
        heads = {f"The head in {path}": parse_head(path.read_bytes()) for path in paths}
    except (OSError, ValueError) as error:
        parser.error(f"that is not a head from `churn-assistant audit head`: {error}")
    problems: list[str] = []
    chain = Chain(heads)
    try:
        problems.extend(
            bundle_problems(folder, chain, [file.name for file in paths if file.resolve().parent == folder])
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        problems.append(f"The bundle is damaged: {error}.")
    held = [f"{name} (entry {position}) is in this log." for name, (position, _) in heads.items()]
    held += chain.cautions(max(heads.values())) if heads else []
    advice = "To rule out a bundle that was written anew, name a head that was kept elsewhere."
    lines = dict.fromkeys(problems) or ["The files and the chain are intact.", *(held or [advice])]
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())

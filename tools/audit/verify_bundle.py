"""Checks an unpacked evidence bundle. It needs only Python: run `python verify.py` in the bundle's folder."""

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path


def problems(folder: Path) -> Iterator[str]:
    for line in (folder / "SHA256SUMS").read_text(encoding="utf-8").splitlines():
        expected, name = line.split("  ", 1)
        if not (folder / name).is_file() or hashlib.sha256((folder / name).read_bytes()).hexdigest() != expected:
            yield f"{name} is missing or altered."
    head = {"position": 0, "hash": "0" * 64}
    with (folder / "log.jsonl").open(encoding="utf-8") as log:
        for position, entry in enumerate(map(json.loads, log), start=1):
            fields = [head["hash"], position, *(entry[name] for name in ("kind", "subject", "at", "user", "body"))]
            if hashlib.sha256(json.dumps(fields).encode()).hexdigest() != entry["hash"]:
                yield f"The chain breaks at entry {position}."
                return
            head = {"position": position, "hash": entry["hash"]}
    if head != json.loads((folder / "head.json").read_bytes()):
        yield "The log does not end at its head."


if __name__ == "__main__":
    found = list(problems(Path(__file__).parent))
    sys.stdout.write("\n".join(found or ["The files and the chain are intact."]) + "\n")
    sys.exit(bool(found))

"""Writing a file so that a full disk or a crash leaves the old one whole."""

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

RETRY_SECONDS = (0.01, 0.05, 0.2, 0.5, 1.0)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to. It takes the place of `path`, with its permissions, once the block has succeeded."""
    final = path.resolve()  # a link stays a link
    draft = final.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        draft.touch()
        if final.exists():
            shutil.copymode(final, draft)
        yield draft
        flush(draft)
        move(draft, final)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def replace_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def move(source: Path, target: Path) -> None:
    """Windows refuses while either is open elsewhere: for a moment in a reader or a virus scanner, or in Excel."""
    for pause in RETRY_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    try:
        source.replace(target)
    except PermissionError as error:
        raise PermissionError(
            error.errno, "Permission denied. Close any program that has it open", str(target)
        ) from error


def flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())

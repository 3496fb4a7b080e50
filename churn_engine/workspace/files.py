"""Writing a file so that a full disk or a crash leaves the old one whole."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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
        draft.replace(final)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def replace_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())

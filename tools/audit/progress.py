"""Saying how far a long walk through the log has come."""

import logging
import time
from collections.abc import Iterable, Iterator

from churn_engine.workspace.records import Entry

log = logging.getLogger(__name__)

EVERY_SECONDS = 3


def with_progress(entries: Iterable[Entry], last: int) -> Iterator[Entry]:
    said = time.monotonic()
    for entry in entries:
        if time.monotonic() - said > EVERY_SECONDS:
            log.info("Replaying entry %s of %s", f"{entry.position:,}", f"{last:,}")
            said = time.monotonic()
        yield entry

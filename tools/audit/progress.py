"""Saying how far a long walk through the log has come."""

import logging
import time
from collections.abc import Iterable, Iterator

from churn_engine.workspace.records import Entry

log = logging.getLogger(__name__)

EVERY_SECONDS = 3


def with_progress(entries: Iterable[Entry], last: int) -> Iterator[Entry]:
    last_report = time.monotonic()
    for entry in entries:
        if time.monotonic() - last_report > EVERY_SECONDS:
            log.info("Replaying entry %s of %s", f"{entry.position:,}", f"{last:,}")
            last_report = time.monotonic()
        yield entry

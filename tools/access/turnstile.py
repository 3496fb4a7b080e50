"""Lets few tools run at once. Many threads that take turns at the interpreter do less work in all than two."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

AT_ONCE = 2
PATIENCE = 3  # seconds, after which a call goes ahead, so that two slow ones cannot stop everyone

_places = threading.Semaphore(AT_ONCE)
_inside: set[int] = set()


@contextmanager
def turnstile() -> Iterator[None]:
    thread = threading.get_ident()
    if thread in _inside:  # a tool that calls another
        yield
        return
    has_place = _places.acquire(timeout=PATIENCE)
    _inside.add(thread)
    try:
        yield
    finally:
        _inside.remove(thread)
        if has_place:
            _places.release()

"""Tool calls that are made once for a run, since pages ask the same of it again and again."""

import copy
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from tools.arguments import Arguments
from tools.evidence import Evidence
from tools.registry import as_call, call_tool
from tools.view import View


@dataclass(frozen=True)
class _Result:
    evidence: list[Evidence]
    runs_read: set[str]
    kinds_read: set[str | None]
    log_state: object


def remembered(view: View, arguments: Arguments) -> list[Evidence]:
    """As `call_tool`. A result that depends on the log, such as a call list, lasts until what it read has changed."""
    data = (view.cache_folder, view.manifest.created, view.key.run, view.key.settings, view.key.documents)
    asked = (view.caller.role, view.caller.book, view.row_limit(None), as_call(arguments).model_dump_json())
    place = _place(*data, len(view.erasures()), *asked)
    result = next((kept for kept in place if kept.log_state == _log_state(view, kept.kinds_read)), None)
    if result is None:
        result = _worked_out(view, arguments)
        if not view.erasures(after=view.key.position):  # or else the view may still hold the client's rows
            place[:] = [result]
    view.runs_read.update(result.runs_read)
    view.kinds_read.update(result.kinds_read)
    return result.evidence


def _worked_out(view: View, arguments: Arguments) -> _Result:
    watched = copy.copy(view)
    watched.kinds_read = set()
    evidence = call_tool(watched, arguments)
    return _Result(evidence, set(watched.runs_read), watched.kinds_read, _log_state(view, watched.kinds_read))


def _log_state(view: View, kinds: Collection[str | None]) -> object:
    """Users read different entries, and contacts age."""
    return {kind: (view.last_position(kind), view.caller.user, view.key.asked_on) for kind in kinds}


@lru_cache(maxsize=1024)
def _place(*_key: object) -> list[_Result]:
    """Empty, or with the call's latest result."""
    return []

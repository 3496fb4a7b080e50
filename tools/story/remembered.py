"""Tool calls that are made once for a run, since pages ask the same of it again and again."""

import copy
from functools import lru_cache

from tools.arguments import Arguments
from tools.evidence import Evidence
from tools.registry import as_call, call_tool
from tools.view import View


def remembered(view: View, arguments: Arguments) -> list[Evidence]:
    """As `call_tool`. A result that depends on the log, such as a call list, is worked out anew each time."""
    data = (view.cache_folder, view.manifest.created, view.key.run, view.key.settings, view.key.documents)
    asked = (view.caller.role, view.caller.book, view.row_limit(None), as_call(arguments).model_dump_json())
    kept, runs = _place(*data, len(view.erasures()), *asked)
    if kept:
        view.runs_read.update(runs)
        return kept
    watched = copy.copy(view)
    watched.has_read_log = False
    evidence = call_tool(watched, arguments)
    if watched.has_read_log:
        view.has_read_log = True
    else:
        runs.update(watched.runs_read)
        kept[:] = evidence
    return evidence


@lru_cache(maxsize=1024)
def _place(*_key: object) -> tuple[list[Evidence], set[str]]:
    """For a call's evidence, and the runs that it read."""
    return [], set()

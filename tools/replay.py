"""Running a logged turn's calls again, on the view that they had."""

import math
from itertools import zip_longest
from typing import Any

from churn_engine.errors import UserError
from tools.evidence import Evidence
from tools.registry import call_tool, parse_arguments
from tools.turns import Turn
from tools.view import View

IDENTICAL = "identical"
# Wording may improve between releases. What the engine computed may not change.
COMPARED = ("tool", "run", "columns", "rows", "total_rows")


def replay(view: View, turn: Turn) -> str:
    """The word "identical", or the first difference."""
    try:
        then = view.as_in(turn)
        again = [item for call in turn.calls for item in call_tool(then, parse_arguments(call.tool, call.arguments))]
    except UserError as error:
        return f"could not be replayed: {error}"
    if len(again) != len(turn.evidence):
        return f"different: {len(turn.evidence)} tables were logged and {len(again)} came back"
    return next(filter(None, map(_difference, turn.evidence, again)), IDENTICAL)


def _difference(logged: Evidence, again: Evidence) -> str | None:
    for field in COMPARED:
        if found := _first_difference(getattr(logged, field), getattr(again, field), field):
            return f"different: in {logged.evidence_id}, {found}"
    return None


def _first_difference(was: Any, now: Any, place: str) -> str | None:
    if isinstance(was, list) and isinstance(now, list):
        pairs = enumerate(zip_longest(was, now, fillvalue="absent"))
        return next(filter(None, (_first_difference(*pair, f"{place}[{at}]") for at, pair in pairs)), None)
    if isinstance(was, float) and isinstance(now, float):
        # Parallel sums differ in their last bits, and XGBoost computes in single precision.
        same = math.isclose(was, now, rel_tol=1e-6, abs_tol=1e-7)
    else:
        same = was == now
    return None if same else f"{place} was {was!r} and is now {now!r}"

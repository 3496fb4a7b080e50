"""Running a logged turn's calls again, on the view that they had, and comparing the raw values."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from churn_engine import __version__
from churn_engine.errors import UserError
from tools.evidence import Evidence, ToolCall
from tools.registry import all_tools, call_tool, parse_arguments
from tools.tool import Upgrade
from tools.turns import Turn
from tools.view import View

IDENTICAL = "identical"


def replay(view: View, turn: Turn) -> str:
    """The word "identical", or the first difference. Wording, further columns and further tables are no difference."""
    try:
        then = view.as_in(turn)
        results = [(call, rerun(then, call, turn.release)) for call in turn.calls]
    except UserError as error:
        return f"could not be replayed: {error}"
    for logged in turn.evidence:
        tables = next((tables for call, tables in results if call == logged.call), [])
        if found := _difference(logged, tables, turn.release):
            return f"different: in {logged.evidence_id}, {found}.{_origin(logged.tool, turn.release)}"
    return IDENTICAL


def rerun(view: View, call: ToolCall, release: str) -> list[Evidence]:
    """Today's result of what a call meant in the release that logged it."""
    arguments = call.arguments
    for upgrade in _upgrades(call.tool, release):
        arguments = upgrade.arguments(view, arguments)
    return call_tool(view, parse_arguments(call.tool, arguments))


def _upgrades(tool: str, release: str) -> list[Upgrade]:
    known = all_tools()[tool].upgrades if tool in all_tools() else ()
    return [upgrade for upgrade in known if upgrade.applies_to(release)]


def _origin(tool: str, release: str) -> str:
    if release == __version__:
        return ""
    fixes = "".join(f" Since then: {upgrade.fix}" for upgrade in _upgrades(tool, release) if upgrade.fix)
    return f" Release {release} gave the logged value, and this is {__version__}.{fixes}"


def _difference(logged: Evidence, tables: list[Evidence], release: str) -> str | None:
    """A logged table is compared with those of today's that share the most keys with it."""
    retired = [pattern for upgrade in _upgrades(logged.tool, release) for pattern in upgrade.retired]
    keys = [key for key in logged.stable_keys if not _among(key, retired)]
    if not keys or _among(logged.title, retired):
        return None
    shared = [len(set(keys) & set(table.stable_keys)) for table in tables]
    closest = [table for table, count in zip(tables, shared, strict=True) if count == max(shared)]
    found = [next(_differences(logged, table, keys), None) for table in closest]
    return None if None in found else next(iter(found), "the table did not come back")


def _among(name: str, patterns: Sequence[str]) -> bool:
    return any(re.fullmatch(pattern, name) for pattern in patterns)


def _differences(logged: Evidence, table: Evidence, keys: list[str]) -> Iterator[str]:
    sizes = [(len(logged.rows), len(table.rows)), (logged.row_count, table.row_count)]
    if changed := [f"there were {was:,} rows and are now {now:,}" for was, now in sizes if was != now]:
        yield changed[0]
        return
    spare = list(range(len(table.columns)))
    for at, key in enumerate(logged.stable_keys):
        if key not in keys:
            continue
        places = [place for place in spare if table.stable_keys[place] == key][:1]
        if not places and not logged.column_keys:
            # A table with no keys of its own is known by its headings. A reworded one is found by its values.
            places = [place for place in spare if table.stable_keys[place] not in logged.columns]
            places = [place for place in places if not any(_changes(logged, at, table, place))][:1]
        if not places:
            yield f"no column now holds the values of {key!r}"
            return
        spare.remove(places[0])
        if not table.is_prose(places[0]):
            yield from _changes(logged, at, table, places[0])


def _changes(logged: Evidence, at: int, table: Evidence, place: int) -> Iterator[str]:
    exact = bool(logged.formats) and logged.formats[at] in ("count", "money")
    for number, (was, now) in enumerate(zip(logged.rows, table.rows, strict=True), start=1):
        if not _same(was[at], now[place], exact):
            yield f"{logged.stable_keys[at]!r} in row {number} was {was[at]!r} and is now {now[place]!r}"


def _same(was: Any, now: Any, exact: bool) -> bool:
    if float in (type(was), type(now)) and isinstance(was, int | float) and isinstance(now, int | float):
        # Parallel sums differ in their last bits, and XGBoost computes in single precision.
        return math.isclose(was, now, rel_tol=1e-11 if exact else 1e-6, abs_tol=1e-7)
    return bool(was == now)

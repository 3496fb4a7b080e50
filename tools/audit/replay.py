"""Running a logged turn's calls again, on the view that they had, and comparing the raw values."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from churn_engine import __version__
from churn_engine.errors import UserError
from churn_engine.workspace.erasure.erased import Erasure
from churn_engine.workspace.records import Entry
from tools.access.turns import Turn
from tools.evidence import Evidence, ToolCall
from tools.registry import all_tools, call_tool, parse_arguments
from tools.tool import Upgrade
from tools.view import View

IDENTICAL, ALTERED, ERASED = "identical", "altered", "erased"
REMEMBERED_CALLS = 5000


def is_fault(result: str) -> bool:
    return result != IDENTICAL and not result.startswith(ERASED)


def tally(results: Sequence[str]) -> str:
    erased = sum(result.startswith(ERASED) for result in results)
    return f"{results.count(IDENTICAL):,} of {len(results):,} identical" + (f", {erased:,} erased" if erased else "")


class Replayer:
    """Replays many turns. A call that was made again on the same data, as most in a long log are, runs once."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._results: dict[str, tuple[list[Evidence], set[str]]] = {}  # each with the runs that it read

    def of_entry(self, entry: Entry) -> str:
        """An entry that fails its hash is never identical, whatever its tables hold."""
        if entry.is_erased:
            return f"{ERASED}: it concerned a client who was erased in entry {entry.erased_by}"
        try:
            result = self.of_turn(Turn.from_entry(entry))
        except UserError:
            result = "it cannot be read"
        if entry.is_sound:
            return result
        return f"{ALTERED}: entry {entry.position} fails its hash" + ("" if result == IDENTICAL else f"; {result}")

    def of_turn(self, turn: Turn) -> str:
        """The word "identical", or the first difference. Wording, further columns and further tables are none.

        An answer that an erasure has changed does not say by how much, since that would be the client's figure.
        """
        erasures = self._view.erasures(after=turn.view.position)
        for position, erasure in erasures.items():
            if turn.view.run in erasure.pruned:
                return f"{ERASED}: its run, {turn.view.run}, was pruned in entry {position}"
        then = None
        try:
            result = self._compared(turn, then := self._view.as_in(turn))
        except UserError as error:
            result = f"could not be replayed: {error}"
        return result if result == IDENTICAL or then is None else _erased_from(then, erasures) or result

    def _compared(self, turn: Turn, then: View) -> str:
        results = [(call, self._rerun(turn, then, call)) for call in turn.calls]
        for logged in turn.evidence:
            tables = next((tables for call, tables in results if call == logged.call), [])
            if logged.run != turn.view.run:
                return f"different: {logged.evidence_id} is from {logged.run}, and the turn from {turn.view.run}."
            if found := _difference(logged, tables, turn.release):
                return f"different: in {logged.evidence_id}, {found}.{_origin(logged.tool, turn.release)}"
        return IDENTICAL

    def _rerun(self, turn: Turn, then: View, call: ToolCall) -> list[Evidence]:
        key = turn.view.model_dump_json(exclude={"position"}) + call.model_dump_json() + turn.release
        tables, runs = self._results.get(key) or (rerun(then, call, turn.release), then.runs_read)
        then.runs_read.update(runs)
        if not then.kinds_read and len(self._results) < REMEMBERED_CALLS:
            self._results[key] = tables, runs
        return tables


def _erased_from(then: View, erasures: Mapping[int, Erasure]) -> str | None:
    """The first of these erasures that changed anything which was read through this view."""
    for position, erasure in erasures.items():
        if then.runs_read.intersection(erasure.pruned):
            return f"{ERASED}: it drew on a run that was pruned in entry {position}"
        if then.runs_read.intersection(erasure.rewritten) or (then.kinds_read and erasure.fingerprint):
            return f"{ERASED}: its figures counted a client erased in entry {position}, and cannot be checked"
    return None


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


def counterparts(logged: Evidence, tables: list[Evidence]) -> list[Evidence]:
    """Those of today's tables that share the most keys with a logged one, the one in the same place first."""
    shared = [len(set(logged.stable_keys) & set(table.stable_keys)) for table in tables]
    closest = [table for table, count in zip(tables, shared, strict=True) if count == max(shared)]
    return sorted(closest, key=lambda table: table.evidence_id.split(".")[-1] != logged.evidence_id.split(".")[-1])


def _difference(logged: Evidence, tables: list[Evidence], release: str) -> str | None:
    retired = [pattern for upgrade in _upgrades(logged.tool, release) for pattern in upgrade.retired]
    keys = [key for key in logged.stable_keys if not _among(key, retired)]
    if not keys or _among(logged.title, retired):
        return None
    found = [next(_differences(logged, table, keys), None) for table in counterparts(logged, tables)]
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

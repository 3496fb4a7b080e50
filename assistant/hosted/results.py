"""The tools' results as a language model gets them: masked, and cut to the rows that matter."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from assistant.hosted.briefing import as_json
from assistant.hosted.tokens import Mask
from assistant.outcomes import Outcome
from tools.evidence import Evidence
from tools.view import DEFAULT_ROWS

MAX_PERIOD_ROWS = 40
FEW_ROWS = 6
MAX_TABLE_CHARACTERS = 12_000
PERIOD = re.compile(r"(19|20)\d\d(-\d\d(-\d\d)?|-[QH]\d)?")


@dataclass(frozen=True)
class Table:
    """A piece of evidence as it is, and as it was sent. `places` says where each sent row is in the real table."""

    real: Evidence
    sent: Evidence
    places: list[int]

    @cached_property
    def rows(self) -> dict[int, list[str]]:
        """The sent cells as the reader will see them, under the row numbers that references use."""
        return {place + 1: row for place, row in zip(self.places, self.sent.formatted_rows(), strict=True)}

    @property
    def facts(self) -> dict[str, Any]:
        """All but the cells."""
        texts = self.sent.model_dump(include={"title", "summary", "understood", "notes"}, exclude_defaults=True)
        unsent = self.real.row_count - len(self.places)
        return texts | ({"rows_not_sent": unsent} if unsent > 0 else {})


class Results:
    """The tables sent so far, by name. Together they hold at most `rows` rows."""

    def __init__(self, mask: Mask, rows: int) -> None:
        self.mask = mask
        self.tables: dict[str, Table] = {}
        self._rows_left = rows

    def add(self, item: Evidence) -> str:
        # A table takes at most half of what is left, so that a later step still gets rows.
        places = _by_importance(item)[: min(self._rows_left, max(self._rows_left // 2, FEW_ROWS))]
        while len(as_json([item.rows[place] for place in places])) > MAX_TABLE_CHARACTERS:
            places.pop()
        self._rows_left -= len(places)
        name = f"T{len(self.tables) + 1}"
        self.tables[name] = Table(item, self.mask.evidence(item, sorted(places)), sorted(places))
        return name

    def error(self, outcome: Outcome) -> dict[str, str]:
        return {"error": self.mask.text(outcome.error or "", [outcome.call])}

    def for_model(self, outcome: Outcome) -> str:
        if outcome.error:
            return as_json(self.error(outcome))
        tables = {name: self.tables[name] for name in map(self.add, outcome.evidence)}
        return as_json({name: {**t.facts, "columns": t.sent.columns, "rows": t.rows} for name, t in tables.items()})


def _by_importance(item: Evidence) -> list[int]:
    """A list or a ranking from its top, a history from its newest period, and groups from those in the summary."""
    places = list(range(len(item.rows)))
    if item.arguments.get("sort") or "client_id" in item.stable_keys:
        return places[:DEFAULT_ROWS]
    for at in range(min(len(item.columns), 3)):
        if all(isinstance(row[at], str) and PERIOD.fullmatch(row[at]) for row in item.rows):
            return sorted(places, key=lambda place: item.rows[place][at], reverse=True)[:MAX_PERIOD_ROWS]
    summary = item.summary.casefold()
    unnamed = [not re.search(rf"(?<!\w){re.escape(row[0].casefold())}(?!\w)", summary) for row in item.formatted_rows()]
    return sorted(places, key=unnamed.__getitem__)[:DEFAULT_ROWS]

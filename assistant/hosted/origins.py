"""Where a figure that a model types was copied from. One with no origin is its own invention."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from assistant.hosted.briefing import as_json
from assistant.hosted.numerals import Numeral, numerals_in
from assistant.hosted.references import CellReference, key_columns
from assistant.hosted.results import Results, Table
from assistant.hosted.words import words
from tools.access.turns import Piece

# These take the model's own text, which conditions nothing. The first two repeat it in their results.
SEARCHES = ("search_documents", "audit_lookup")
FREE_TEXT_TOOLS = (*SEARCHES, "calculate")
YEAR = re.compile(r"(19|20)\d\d")
LONGEST_LABEL = 3  # words: a longer value is the data's own text, which may say anything


class Origins:
    """The user's words, the calls' arguments, and the tools' own sentences, row names and cells."""

    def __init__(self, asked: str, names: Sequence[str], results: Results) -> None:
        """`asked` is what the user has typed, and `names` are the table's columns and values. Both are as sent."""
        self._numerals = partial(numerals_in, restored=results.mask.tokens.restored)
        self._tables = list(results.tables.values())
        calls = as_json([_conditioning(table) for table in self._tables])
        self._given = [*self._numerals(f"{asked} {calls.replace(',', ', ')}")]
        self._names = names

    def of(self, numeral: Numeral, cited: Sequence[CellReference] = (), bullets: int = 0) -> Piece | None:
        """The figure, linked if a result is its origin. `cited` and `bullets` are the reply's own."""
        if any(map(numeral.equals, self._given)) or self._is_name(numeral) or self._is_count(numeral, bullets):
            return Piece(text=numeral.text)
        for text, piece in self._sentences(cited):
            if any(map(numeral.repeats, self._numerals(text))):
                return piece.model_copy(update={"text": numeral.text})
        cell = self._row_name(numeral) or self._only_cell(numeral)
        return cell.piece(numeral.text) if cell else None

    def _is_name(self, numeral: Numeral) -> bool:
        """A year or a code that was sent, as in "S4 in 2025"."""
        if numeral.key.isalpha() or not (YEAR.fullmatch(numeral.key) or numeral.key[0].isalpha()):
            return False
        sent = as_json([*self._names, *([t.sent.summary, t.sent.columns, t.rows] for t in self._tables)])
        return bool(re.search(rf"(?<![^\W_]){re.escape(numeral.key)}(?![^\W_])", sent.casefold()))

    def _is_count(self, numeral: Numeral, bullets: int) -> bool:
        """Of what is shown, as in "all 13 columns", or of the reply's own points, as in "two caveats"."""
        is_pointed_at = numeral.before in words("pointers")
        if not (numeral.is_small and (numeral.key.isalpha() or is_pointed_at)) or numeral.after in words("units"):
            return False
        if numeral.key in ("two", "three") and (is_pointed_at or numeral.after in words("remarks")):
            return True
        counts = [bullets, *(table.real.row_count for table in self._tables)]
        if numeral.after in words("people"):
            counts = [table.real.row_count for table in self._tables if "client_id" in table.real.stable_keys]
        return numeral.value > 1 and numeral.value in counts

    def _sentences(self, cited: Sequence[CellReference]) -> Iterator[tuple[str, Piece]]:
        """The engine's own words, and the passages that the reply cites, each with its link."""
        for table in self._tables:
            real, sent = table.real, table.sent
            texts = [] if real.tool == "search_documents" else [sent.summary]
            if real.tool not in SEARCHES:
                texts += [sent.title, sent.understood, *sent.notes, *sent.columns]
                prose = (cell for cell in _cells(table) if real.is_prose(cell.column))
                yield from ((self._without_data(str(cell.as_sent)), cell.piece()) for cell in prose)
            link = Piece(text="", source="the tools' own words", scope=real.title, evidence_id=real.evidence_id)
            yield from ((self._without_data(text), link) for text in texts)
        for cell in cited:
            yield CellReference(cell.table, cell.row, cell.table.real.columns.index("passage")).as_sent, Piece(text="")

    def _row_name(self, numeral: Numeral) -> CellReference | None:
        """As "50 to 59" is, which is also "their 50s". In words, it needs its context: "three products"."""
        if numeral.has_unit:
            return None
        for table in self._tables:
            naming = [column for column in key_columns(table) if table.real.columns[column] != "rank"]
            for cell in (cell for cell in _cells(table) if cell.column in naming):
                parts = self._numerals(self._without_data(cell.shown))
                if any(numeral.key in (part.key, f"{part.key}s") for part in parts):
                    return cell
                if numeral.key.isalpha() and self._fits_heading(numeral, cell):
                    return cell
        return None

    def _only_cell(self, numeral: Numeral) -> CellReference | None:
        """A figure copied from a table is as good as a reference, if just one cell shows it."""
        cells = (cell for table in self._tables for cell in _cells(table) if cell.is_number)
        found = [cell for cell in cells if cell.shown == numeral.text and self._fits_heading(numeral, cell)]
        return found[0] if len(found) == 1 else None

    def _fits_heading(self, numeral: Numeral, cell: CellReference) -> bool:
        heading = cell.table.sent.columns[cell.column]
        return any(map(numeral.repeats, self._numerals(f"{self._without_data(cell.shown)} {heading}")))

    def _without_data(self, text: str) -> str:
        for name in self._names:
            if len(name.split()) > LONGEST_LABEL:
                text = re.sub(re.escape(name), "§", text, flags=re.IGNORECASE)
        return text


def _conditioning(table: Table) -> object:
    return table.sent.arguments.get("limit") if table.real.tool in FREE_TEXT_TOOLS else table.sent.arguments


def _cells(table: Table) -> Iterator[CellReference]:
    return (CellReference(table, row, column) for row in table.places for column in range(len(table.real.columns)))

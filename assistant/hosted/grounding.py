"""A model's reply with its references filled in. Only what can be checked exactly is: figures, quotations, links."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from assistant.hosted.briefing import as_json
from assistant.hosted.numerals import numerals_in, ratios_in
from assistant.hosted.origins import Origins
from assistant.hosted.references import REFERENCE, CellReference, Ungrounded, filled, pointed_at
from assistant.hosted.results import Results, Table
from assistant.hosted.spans import TOKEN
from assistant.rendering import BYLINE, FROM_TOOLS, NOTES, UNDERSTOOD
from churn_engine.errors import UserError
from churn_engine.wording import BULLET
from tools.access.turns import Piece, Status

STATUSES: dict[str, Status] = {"CLARIFY": "clarify", "DECLINE": "declined"}
NO_RESULT = "An answer needs a tool's result. Else start with CLARIFY: or DECLINE:."
MAX_LENGTH = 6000
UNIT_FACTORS = (1, 12, 100)
LINK = re.compile(r"\w://|\bwww\.|\]\(|<[a-z/!]|\b(?:mailto|javascript|data):\S|\w@\w|\w\.[a-z]{2,}/", re.IGNORECASE)
SOURCE = re.compile(r"[“\"]([^“”\"]+)[”\"]|\b([\w-]+\.[a-z]{2,4})\b|\[([^\[\]]+)\]")
# A sign, a unit or another reference would turn a true figure into a false one. A dash between two is a range.
ALTERED = re.compile(r"(?:[\w+−.]|(?<!\})-)\{T\d+\.|\}[.,]?\{|\}\w|\} ?(?:%|(?:k|m|bn|per ?cent)\b)", re.IGNORECASE)
OUR_HEADINGS = re.compile(f"{UNDERSTOOD[:-1]}|^{NOTES}|^{FROM_TOOLS}|^{BYLINE}", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Grounded:
    status: Status
    prose: list[Piece]


@dataclass(frozen=True)
class Grounds:
    """What a turn's replies may rest on. `asked` is the user's words and `names` the table's, both as sent."""

    asked: str
    names: Sequence[str]
    results: Results

    def check(self, reply: str) -> Grounded:
        """Raises `Ungrounded`, with every fault."""
        status, prose = _status_and_prose(_tidied(reply))
        if not prose or len(prose) > MAX_LENGTH:
            raise Ungrounded("It was empty, or far too long.")
        faults = [*_form_faults(prose), *self._source_faults(prose, status)]
        if status == "answered" and not self.results.tables:
            faults.append(NO_RESULT)
        pieces = list(self._pieces(prose, faults))
        if faults:
            raise Ungrounded(*dict.fromkeys(faults))
        return Grounded(status, _joined(pieces))

    def arithmetic(self, expression: str) -> str:
        """With each reference as its cell's unrounded value. Any other number is held to the rule for prose."""
        origins, terms = self._origins(), len(REFERENCE.findall(expression))
        # An average divides by the number of its terms, or of a table's rows.
        factors: tuple[float, ...] = (
            *UNIT_FACTORS,
            terms,
            *(table.real.row_count for table in self.results.tables.values()),
        )
        factors += tuple(ratios_in(self.asked))
        for numeral in numerals_in(REFERENCE.sub(" ", expression), self.results.mask.tokens.restored):
            if not (terms and numeral.value in factors) and origins.of(numeral) is None:
                raise Ungrounded(f"{numeral.text} is a figure of your own. Write a reference to its cell.")
        return re.sub(r"(?<=\() +| +(?=\))", "", REFERENCE.sub(self._operand, expression))

    def _operand(self, reference: re.Match[str]) -> str:
        cell = pointed_at(reference, self.results.tables)
        if isinstance(cell, Table) or not cell.is_number:
            raise Ungrounded(f"{reference[0]} is not a cell that holds a number.")
        return f" {cell.raw!r} " if cell.raw >= 0 else f" ({cell.raw!r}) "

    def _origins(self) -> Origins:
        return Origins(self.asked, self.names, self.results)

    def _pieces(self, prose: str, faults: list[str]) -> Iterator[Piece]:
        """Tokens are restored apart from the cells, which may hold text that looks like one."""
        targets = self._targets(prose, faults)
        cited = [target for target in targets.values() if isinstance(target, CellReference) and target.is_passage]
        found = {span: filled(target) for span, target in targets.items()}
        origins, own_words = self._origins(), REFERENCE.sub(lambda match: "§" * len(match[0]), prose)
        for numeral in numerals_in(own_words, self.results.mask.tokens.restored):
            if piece := origins.of(numeral, cited, prose.count(BULLET)):
                span = (numeral.start, numeral.start + len(numeral.text))
                found[span] = piece.model_copy(update={"text": self._restored(piece.text, faults)})
            else:
                faults.append(f"“{numeral.text}” is a figure of your own. Use a reference, or leave it out.")
        done = 0
        for (start, end), piece in sorted(found.items(), key=lambda pair: pair[0]):
            yield from (Piece(text=self._restored(prose[done:start], faults)), piece)
            done = end
        yield Piece(text=self._restored(prose[done:], faults))

    def _targets(self, prose: str, faults: list[str]) -> dict[tuple[int, int], Table | CellReference]:
        targets = {}
        for reference in REFERENCE.finditer(prose):
            try:
                targets[reference.span()] = pointed_at(reference, self.results.tables)
            except Ungrounded as fault:
                faults += fault.args
        return targets

    def _restored(self, text: str, faults: list[str]) -> str:
        try:
            return str(self.results.mask.tokens.restored(text))
        except UserError as error:
            faults.append(str(error))
            return ""

    def _source_faults(self, prose: str, status: Status) -> Iterator[str]:
        """A quotation, a file's name or a source must be in a result. `understood` would only echo the model."""
        sent_parts = [[t.sent.summary, t.sent.columns, t.sent.rows, t.rows] for t in self.results.tables.values()]
        asked = "" if status == "answered" else self.asked  # a question back may quote the user
        given = as_json([asked, self.names, sent_parts]).replace("\\n", " ").casefold()
        for match in SOURCE.finditer(TOKEN.sub("§", REFERENCE.sub("§", prose))):
            parts = (match[1] or match[2] or match[3]).split("§")
            if any(part.strip(" .,?").casefold() not in given for part in parts):
                yield f"{match[0]} is in no result. Quote and cite by reference."


def _status_and_prose(reply: str) -> tuple[Status, str]:
    marker, _, rest = reply.partition(":")
    return (STATUSES[marker.upper()], _tidied(rest)) if marker.upper() in STATUSES else ("answered", reply)


def _tidied(reply: str) -> str:
    """Without what could hide a figure from the checks, and with Markdown's emphasis and lists as plain text."""
    visible = "".join(c for c in unicodedata.normalize("NFC", reply) if c.isprintable() or c.isspace())
    lines = re.sub(r"(?m)^ *(?:\d\d?[.)]|[-*•]) +", BULLET, re.sub(r"[^\S\n]", " ", visible))
    return re.sub(r"(?m)[*`]|^#+ ", "", lines).strip()


def _form_faults(prose: str) -> Iterator[str]:
    own_words = REFERENCE.sub(" § ", prose)
    if re.search(r"[{}]|\b(?<!\[)(?:CLIENT|NAME|VALUE|NUMBER)_[A-Z]\b", own_words):
        yield "A reference is {T1} or {T1.row.column}, and a token keeps its brackets."
    if ALTERED.search(prose):
        yield "A reference brings its own sign and unit. Leave a space on each side, and add neither."
    if LINK.search(own_words) or OUR_HEADINGS.search(own_words):
        yield f"Leave out links, markup and the headings “{UNDERSTOOD}”, “{NOTES}” and “{FROM_TOOLS}”."


def _joined(pieces: list[Piece]) -> list[Piece]:
    runs = groupby((piece for piece in pieces if piece.text), key=lambda piece: bool(piece.evidence_id))
    return [
        piece
        for is_linked, run in runs
        for piece in (run if is_linked else [Piece(text="".join(part.text for part in run))])
    ]

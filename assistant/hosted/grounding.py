"""A model's reply, checked against the evidence and with its references filled in."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from assistant.figures import figures_in
from assistant.hosted.attribution import Attribution
from assistant.hosted.briefing import Results, Table, as_json
from assistant.hosted.claims import with_claims_checked
from assistant.hosted.finding import TOKEN
from assistant.hosted.references import REFERENCE, Cell, Ungrounded, pointed_at
from assistant.hosted.words import words
from churn_engine.errors import UserError
from tools.catalog import Catalog
from tools.turns import Status

STATUSES: dict[str, Status] = {"CLARIFY": "clarify", "DECLINE": "declined"}
MAX_LENGTH = 6000
FREE_TEXT_TOOLS = ("search_documents", "audit_lookup")
STATED = re.compile(r"\[NUMBER_[A-Z_]+\]|[^\W_]+(?:[.,]\d+)*%?")
LINK = re.compile(r"\w://|\bwww\.|\]\(|<[a-z/!]|\b(?:mailto|javascript|data):\S|\w@\w|\w\.[a-z]{2,}/", re.IGNORECASE)
SOURCE = re.compile(r"[“\"]([^“”\"]+)[”\"]|\b([\w-]+\.[a-z]{2,4})\b|\[([^\[\]]+)\]")
# A sign, a unit or another reference would turn a true figure into a false one.
ALTERED = re.compile(r"[\w+−.-]\{T\d+\.|\}[.,]?\{|\}\w|\} ?(?:%|(?:k|m|bn|times)\b)")


@dataclass(frozen=True)
class Grounded:
    status: Status
    text: str


def grounded(reply: str, asked: str, catalog: Catalog, results: Results) -> Grounded:
    """Raises `Ungrounded`. `asked` is what the user has typed in the conversation, with tokens."""
    marker, _, rest = reply.strip().partition(":")
    status = STATUSES.get(marker.upper(), "answered")
    prose = _tidied(reply if status == "answered" else rest)
    if not prose or len(prose) > MAX_LENGTH:
        raise Ungrounded("It was empty, or far too long.")
    attribution = Attribution(catalog, results)
    own_words = REFERENCE.sub(" § ", prose)
    _check_form(prose, own_words)
    _check_sources(own_words, "" if status == "answered" else asked, results)
    _check_figures(attribution.names.sub("§", own_words), asked, status, results)
    if status == "answered":
        if not REFERENCE.search(prose):
            raise Ungrounded("An answer needs a reference to a tool's result. Else start with CLARIFY: or DECLINE:.")
        prose = with_claims_checked(prose, results.tables, attribution.names)
    try:
        return Grounded(status, "".join(_pieces(prose, attribution.labels(prose), results)))
    except UserError as error:
        raise Ungrounded(str(error)) from error


def _pieces(prose: str, labels: dict[int, str], results: Results) -> Iterator[str]:
    """The text for the reader. Tokens are restored apart from the cells, which may hold text that looks like one."""
    restored, done = results.mask.tokens.restored, 0
    for match in REFERENCE.finditer(prose):
        yield restored(prose[done : match.start()]) + _filled(pointed_at(match, results.tables))
        if label := labels.get(match.start()):
            yield f" ({restored(label)})"
        done = match.end()
    yield restored(prose[done:])


def _tidied(reply: str) -> str:
    """Without what could hide a figure from the checks, and without emphasis or list numbers."""
    visible = "".join(c for c in unicodedata.normalize("NFC", reply) if c.isprintable() or c.isspace())
    visible = re.sub(r"[^\S\n]", " ", visible)
    return re.sub(r"(?m)^ *\d\d?[.)] ", "- ", re.sub(r"[*`]", "", visible)).strip()


def _check_form(prose: str, own_words: str) -> None:
    if re.search(r"[{}]|\b(?<!\[)(?:CLIENT|NAME|VALUE|NUMBER)_[A-Z]\b", own_words):
        raise Ungrounded("A reference is {T1} or {T1.row.column}, and a token keeps its brackets.")
    if ALTERED.search(prose):
        raise Ungrounded("A reference brings its own sign and unit. Leave a space on each side, and add neither.")
    if LINK.search(own_words) or "understood as" in own_words.casefold():
        raise Ungrounded("Leave out links, markup and “Understood as”.")


def _check_sources(own_words: str, asked: str, results: Results) -> None:
    """A quotation, a file's name or a source must be in a result, and not in `understood`, which echoes the model."""
    given = " ".join(
        [asked, *(as_json([t.sent.summary, t.sent.columns, t.sent.rows]) for t in results.tables.values())]
    )
    given = given.replace("\\n", " ").casefold()
    for match in SOURCE.finditer(TOKEN.sub("§", own_words)):
        for source in (match[1] or match[2] or match[3]).split("§"):
            if source.strip(" .,?").casefold() not in given:
                raise Ungrounded(f"{match[0]} is in no result. Quote and cite by reference.")


def _check_figures(own_words: str, asked: str, status: Status, results: Results) -> None:
    stated = list(STATED.finditer(own_words))
    said = ["", *(match[0].casefold() for match in stated), ""]
    typed = {word.casefold() for word in STATED.findall(asked)}
    for before, match, after in zip(said, stated, said[2:], strict=False):
        word = match[0].casefold()
        if not _is_figure(before, word, after):
            continue
        is_typed = word in typed or any(f.value == t.value for f in figures_in(word) for t in figures_in(asked))
        if not (is_typed and (status == "clarify" or _is_condition(before, word, after, results))):
            raise Ungrounded(f"“{match[0]}” is a figure of your own. Use a reference, or leave it out.")


def _is_figure(before: str, word: str, after: str) -> bool:
    if word == "one":
        return after != "of" and before not in words("before_pronoun_one")
    spelled = {word, word.removesuffix("s"), word.removesuffix("fold")} & words("number_words")
    return bool(spelled) or word.startswith("[number_") or (word != "f1" and any(map(str.isnumeric, word)))


def _is_condition(before: str, word: str, after: str, results: Results) -> bool:
    """Whether it repeats a condition in the tool's own words, as "over 50" does, or is a list's length."""
    tables = results.tables.values()
    if before in ("top", "first"):
        return any(word == str(len(table.real.rows)) for table in tables)
    if before not in words("before_condition") or after in ("clients", "customers", "of"):
        return False
    filtered = " ".join(table.sent.understood for table in tables if table.real.tool not in FREE_TEXT_TOOLS)
    applied = [part.casefold().replace(",", "") for part in STATED.findall(filtered)]
    return (before, word.replace(",", "")) in pairwise(applied)


def _filled(target: Table | Cell) -> str:
    if isinstance(target, Table):
        return target.real.summary
    real = target.table.real
    if real.tool != "search_documents" or target.heading not in ("citation", "passage"):
        return target.value
    row = dict(zip(real.columns, real.rows[target.row], strict=True))
    source = f"[{', '.join(filter(None, [row['document'], row['section']]))}]"
    return f"“{row['passage']}” {source}" if target.heading == "passage" else source

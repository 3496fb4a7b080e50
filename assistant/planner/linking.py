"""The first stage: spans of a question become columns, values, periods, ids and numbers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from assistant.planner.columns import kind_of
from assistant.planner.lexicon import Lexicon, lexicon_for
from assistant.planner.matching import Match, best_matches
from assistant.planner.mentions import Marked, Mention, Sense, Span, plain_spans
from assistant.planner.periods import periods_in
from assistant.planner.reader import vocabulary
from assistant.planner.tokens import Token, plain_text, tokenise
from assistant.planner.words import stem, word_file, word_set
from churn_engine.schema import Scalar
from tools.access.catalog import Catalog
from tools.access.database import quoted
from tools.view import View

CODE = re.compile(r"[^\W_]+(?:[-_/.][^\W_]+)*")
CAPITALISED = re.compile(r"\b[A-ZÀ-Ž][^\W\d]+(?:[ '-][A-ZÀ-Ž][^\W\d]*)+")
LOG_ID = re.compile(r"A(?!\d+$)[0-9a-f]{11}|E[0-9a-f]{8}\.\d+")
NO_ID = re.compile(r"_|^\d{4}-[\dQqHh]|[a-z]{4}|^\d+[a-z]")
NUMBERED = re.compile(r"(?i)q[1-4] ?[:-] ")  # with no dates, it is the number of a question
ASKED = re.compile(r"\b(?:ask|log|question|answer|quer)", re.IGNORECASE)


def link(question: str, view: View) -> Marked:
    text, lexicon = plain_text(question), lexicon_for(view.shared_catalog)
    claimed = [*_ids(text, view), *_score_names(text, view)]
    tokens = _compounded([_corrected(token, text, lexicon) for token in _outside(tokenise(text), claimed)], lexicon)
    periods = [Span(text[at:end].lower(), at, end, Mention("P", text=meant)) for at, end, meant in periods_in(text)]
    is_undated = view.manifest.as_of is None
    periods = periods[1:] if is_undated and NUMBERED.match(text) else periods
    for rivals in best_matches(tokens, text, lexicon):
        spans = _table_spans(rivals, tokens, lexicon)
        if is_undated or not any(_overlap(period, spans[-1]) and not _holds(spans[-1], period) for period in periods):
            claimed += spans
    claimed += [period for period in periods if not any(_overlap(period, span) for span in claimed)]
    claimed += [name for name in _full_names(text, view) if not any(_overlap(name, span) for span in claimed)]
    claimed += _people(_outside(tokens, claimed), text, view)
    spans = sorted([*claimed, *plain_spans(_outside(tokens, claimed))], key=lambda span: span.start)
    for at, (span, following) in enumerate(pairwise(spans)):
        if span.words == "flagged" and following.mention and following.mention.kind == "F":  # and not by the model
            spans[at] = replace(span, words="marked")
    return Marked(text, tuple(spans))


def unlinked_names(question: Marked, view: View) -> list[Span]:
    """Words that lack their column: a new one after "average", or "students" where clients are not called so."""
    own = {stem(word) for word in lexicon_for(view.shared_catalog).spelled}
    called = (span for span in question.spans if span.words in word_set("callings"))
    measured = (span for before, span in pairwise(question.spans) if before.words in word_set("measuring"))
    new = (span for span in measured if span.words.isalpha() and span.words not in vocabulary().common)
    return [span for span in (*called, *new) if not span.mention and stem(span.words) not in own]


def _overlap(one: Span | Token, other: Span) -> bool:
    return one.start < other.end and other.start < one.end


def _holds(span: Span, period: Span) -> bool:
    """Whether the period is a part of a column's name, as in "visits last month"."""
    return span.start < period.start or span.end > period.end or (not span.weak and span.words == period.words)


def _outside(tokens: list[Token], spans: list[Span]) -> list[Token]:
    return [token for token in tokens if not any(_overlap(token, span) for span in spans)]


def _compounded(tokens: list[Token], lexicon: Lexicon) -> list[Token]:
    joined = tokens[:1]
    for token in tokens[1:]:
        word = stem(joined[-1].word) + token.word.removesuffix("s")
        if token.word in word_set("particles") and word in lexicon.spelled:
            token = Token(word, joined.pop().start, token.end)
        joined.append(token)
    return joined


def _corrected(token: Token, text: str, lexicon: Lexicon) -> Token:
    word = token.word
    if token.key not in lexicon.names and (full := word_file("words")["short_forms"].get(word)):
        return replace(token, word=full)
    is_acronym = text[token.start : token.end].isupper() and not text.isupper()
    if len(word) < 4 or is_acronym or not word.isalpha() or token.key in lexicon.names or vocabulary().is_word(word):
        return token
    for words in (sorted(lexicon.spelled), vocabulary().known if len(word) > 4 else []):
        if near := process.extractOne(word, words, scorer=OSA.distance, score_cutoff=2 if len(word) > 10 else 1):
            return replace(token, word=near[0])
    return token


def _table_spans(rivals: list[Match], tokens: list[Token], lexicon: Lexicon) -> list[Span]:
    best = rivals[0]
    own, column = tokens[best.start : best.end], lexicon.catalog[best.name.sense.column]
    start, end, words = own[0].start, own[-1].end, " ".join(token.word for token in own)
    if column.role == "label" and not best.name.sense.values:
        return [Span(_for_leaving(words, lexicon.catalog), start, end)]
    alike = [match for match in rivals if bool(match.name.sense.values) == bool(best.name.sense.values)]
    senses = tuple(dict.fromkeys(match.name.sense for match in alike))
    if best.name.sense.values and column.role != "manager":
        senses = _pooled(senses)
    elif best.name.sense.family:
        return [Span(words, start, end, Mention("C", senses), weak=True)]
    else:
        senses = _amounts_first(senses, own, lexicon.catalog)
        column = lexicon.catalog[senses[0].column]
    mention = Mention("V" if best.name.sense.values else kind_of(column), senses)
    words = "pensioners" if words in word_set("callings") and best.name.sense.values else words  # never all clients
    if best.name.opposite:
        return [Span("non", start, end), Span(column.title.removeprefix("is "), start, end, mention)]
    return [Span(words, start, end, mention, weak=best.is_weak)]


def _amounts_first(senses: tuple[Sense, ...], tokens: list[Token], catalog: Catalog) -> tuple[Sense, ...]:
    """ "Pay" is an amount before it is a way of paying, and money before it is a count."""
    numbers = tuple(sense for sense in senses if kind_of(catalog[sense.column]) == "N")
    is_paying = any(token.word in word_set("paying") for token in tokens)
    return tuple(sense for sense in numbers if is_paying and catalog[sense.column].unit == "money") or numbers or senses


def _for_leaving(words: str, catalog: Catalog) -> str:
    """The reader knows the usual words for leaving, and is shown one in place of the table's own."""
    is_past = words.endswith(("ed", "ers"))
    if catalog.label and {str(value).lower() for value in catalog.label.yes} <= {"0", "no", "n", "false"}:
        return "stayed" if is_past else "retention"
    is_usual = not catalog.label_note and vocabulary().everyday.issuperset(words.split())
    return words if is_usual else "churned" if is_past else "churn"


def _pooled(senses: tuple[Sense, ...]) -> tuple[Sense, ...]:
    """Values of one column that are said alike, as "F" and "Female" are, are all meant."""
    values: dict[str, tuple[Scalar, ...]] = {}
    for sense in senses:
        values[sense.column] = values.get(sense.column, ()) + sense.values
    return tuple(Sense(*pair) for pair in values.items())


def _score_names(text: str, view: View) -> Iterator[Span]:
    """A score typed as the export spells it."""
    for match in re.finditer(r"\w+_\w+", text):
        if match[0] in view.catalog and (column := view.catalog[match[0]]).role == "score":
            yield Span(column.title, *match.span(), Mention(kind_of(column), (Sense(column.name),)))


def _ids(text: str, view: View) -> Iterator[Span]:
    for match in CODE.finditer(text):
        code = match[0]
        if LOG_ID.fullmatch(code):
            yield Span("#", *match.span(), Mention("A", text=code))
        elif any(map(str.isdigit, code)) and (client := _client(code, text[: match.start()], view)):
            yield Span("#", *match.span(), Mention("I", text=client))


def _client(code: str, before: str, view: View) -> str | None:
    """The id as the data spells it or, where the code can only be an id, as typed."""
    digits, cues = sum(map(str.isdigit, code)), [token.word for token in tokenise(before.rstrip(": "))[-1:]]
    cued = not word_set("before_an_id").isdisjoint(cues)
    if digits > 2 and not word_set("maybe_before_an_id").isdisjoint(cues) and (client := view.find_client(code)):
        return client
    is_quantity = len(tokenise(code)) == 1 or re.fullmatch(r"[\d.km]+[-/][\d.km]+|[qh]\d", code.lower())
    if is_quantity and not cued and not (code.isdigit() and digits > 4 and not code.endswith("00")):
        return None
    if code.isdigit() and "source_row" in view.catalog:  # a table with no ids of its own is known by its rows
        found = view.rows("SELECT client_id FROM clients WHERE source_row = ?", [float(code)]) if cued else []
        return next((str(client) for (client,) in found), None)
    looks_like_one = digits >= (3 if cued else 7 if code.isdigit() else 4) and not NO_ID.search(code)
    return view.find_client(code) or (code if looks_like_one else None)


def _people(tokens: list[Token], text: str, view: View) -> Iterator[Span]:
    """Users of the app, and names in the table. They are looked up only for words that could be nothing else."""
    users = {user.casefold(): user for user in view.users()} if ASKED.search(text) else {}
    for token in (token for token in tokens if token.word.isalpha() and token.word not in vocabulary().everyday):
        if token.word in users:
            yield Span(token.word, token.start, token.end, Mention("A", text=users[token.word]))
        elif token.start and text[token.start].isupper() and (senses := tuple(_names(token.word, view))):
            yield Span(token.word, token.start, token.end, Mention("V", senses), weak=token.word in vocabulary().common)


def _full_names(text: str, view: View) -> Iterator[Span]:
    """A name that one client alone has, in any order and in one column or two, stands for their id."""
    columns = ", ".join(quoted(column.name) for column in view.catalog.with_role("name") if "name" in column.title)
    for run in CAPITALISED.finditer(text) if columns else ():
        words = [word for word in CODE.finditer(text, *run.span()) if word[0].lower() not in vocabulary().everyday]
        tests = " AND ".join(f"regexp_matches(concat_ws(' ', {columns}), ?, 'i')" for _ in words)
        patterns = [rf"(^|\PL){re.escape(word[0])}($|\PL)" for word in words]
        if words[1:] and len(found := view.rows(f"SELECT client_id FROM clients WHERE {tests} LIMIT 2", patterns)) == 1:
            yield Span("#", words[0].start(), words[-1].end(), Mention("I", text=str(found[0][0])))


def _names(word: str, view: View) -> Iterator[Sense]:
    for column in view.catalog.with_role("name"):
        if view.rows(f"SELECT 1 FROM clients WHERE lower({quoted(column.name)}::VARCHAR) = ? LIMIT 1", [word]):
            yield Sense(column.name, (word.title(),))

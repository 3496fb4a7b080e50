"""Tokens as tags: at each place, the longest phrase that the grammar, the concepts or the table knows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from assistant.planner.language.lexicon import Lexicon
from assistant.planner.language.matching import Match
from assistant.planner.language.spelling import respelled, with_table_compounds
from assistant.planner.language.tags import Sense, Tag, Tags
from assistant.planner.language.tokens import Token, codes, is_answer_id, plain_text, tokenise
from assistant.planner.language.words import Phrase, english, phrases, stem, word_file
from churn_engine.schema import Scalar
from tools.view import View

LONGEST_PHRASE = 9
CONCEPT_SCORES = {"term": 0.95, "weak": 0.55}
TRUTH: dict[str, Scalar] = {"true": True, "false": False}


@dataclass(frozen=True)
class Question:
    text: str
    tokens: list[Token]
    tags: Tags
    corrections: tuple[str, ...]

    def with_words(self, tag: Tag, words: str) -> str:
        """The question with other words in the place of a tag."""
        before, after = self.text[: self.tokens[tag.start].start], self.text[self.tokens[tag.end - 1].end :]
        return " ".join(f"{before}{words}{after}".split())

    def words_of(self, tags: Tags) -> str:
        return self.text[self.tokens[tags[0].start].start : self.tokens[tags[-1].end - 1].end]


def tag_question(text: str, view: View, lexicon: Lexicon, cue_words: frozenset[str]) -> Question:
    text = plain_text(text)
    written = with_table_compounds(tokenise(text), lexicon)
    ids = dict(_ids(text, written, view, lexicon))
    in_ids = {at for start, tag in ids.items() for at in range(start, tag.end)}
    read = [(token, "") if at in in_ids else respelled(token, lexicon, cue_words) for at, token in enumerate(written)]
    tokens = [token for token, _ in read]
    tags: Tags = []
    while (at := tags[-1].end if tags else 0) < len(tokens):
        next_id = min((start for start in ids if start > at), default=None)
        tag = ids.get(at) or _longest(tokens[:next_id], at, lexicon, tags)
        own = tokens[at : tag.end]
        tag = replace(tag, text=text[own[0].start : own[-1].end], words=tuple(token.word for token in own))
        tags.append(_by_its_capitals(tag) if at and not text.isupper() else tag)
    return Question(text, tokens, tags, tuple(note for _, note in read if note))


def _by_its_capitals(tag: Tag) -> Tag:
    """ "US" is a value, where "us" is not."""
    values = tuple(replace(sense, plain=False) for sense in tag.senses if sense.plain)
    shouted = tag.kind != "term" and tag.text.isupper() and tag.text not in ("I", "A")
    return replace(tag, kind="term", value="own", senses=values) if values and shouted else tag


def _ids(text: str, tokens: list[Token], view: View, lexicon: Lexicon) -> Iterator[tuple[int, Tag]]:
    """Codes that mix letters and digits. Whether a bare number is an id depends on the words around it."""
    for start, code in codes(text).items():
        inside = [at for at, token in enumerate(tokens) if start <= token.start < start + len(code)]
        words = [tokens[at].word for at in inside if tokens[at].number is None]
        if not words or len(inside) < 2 or len(code) < 3:
            continue
        if is_answer_id(code):
            yield inside[0], Tag("answer", inside[0], inside[-1] + 1, code, code)
            continue
        strange = any(len(word) == 1 or not (word in english().spelled or lexicon.knows(word)) for word in words)
        known = (
            view.find_client(code) or view.find_client(code.removesuffix("s"))
            if strange or sum(map(str.isdigit, code)) >= 3
            else None
        )
        if known or (strange and sum(map(str.isdigit, code)) >= 4 and code[-1] not in "sk"):
            yield inside[0], Tag("client", inside[0], inside[-1] + 1, code, known or code)


def _longest(tokens: list[Token], at: int, lexicon: Lexicon, before: Tags) -> Tag:
    """The general reading or the table's own, whichever is longer or, at a tie, says more."""
    general, matches = _general_that_yields(tokens, at, lexicon), lexicon.matches(tokens, at)
    previous = before[-1].kind if before else ""
    if tokens[at].number is not None and previous in ("compare", "between"):
        matches = [match for match in matches if not match.sense.values]
    if not matches or matches[0].end < general.end or _is_a_figure(tokens, general, matches, lexicon):
        return general
    senses, weak = _senses(matches), all(match.weak for match in matches)
    if all(sense.plain for sense in senses):
        return replace(general, senses=general.senses + senses) if matches[0].end == general.end else general
    if weak and tokens[at].key in english().generic and previous == "term":  # the "type" of "contract type"
        adds_nothing = general.kind in ("unknown", "term") and general.end == at + 1 and tokens[at].key != stem("score")
        return Tag("filler", at, at + 1, "") if adds_nothing else general
    if matches[0].end > general.end:
        return _own_term(tokens, at, matches, "filler")
    if general.kind == "term":
        spelled = any(match.complete for match in matches) or general.end == at + 1
        rivals = tuple(s for s in senses if s.column.role != "label" and (spelled or not s.values))
        value = "own" if any(sense.score > general.senses[0].score for sense in rivals) else general.value
        return replace(general, senses=general.senses + rivals, weak=general.weak * (weak or not rivals), value=value)
    if general.kind in ("unknown", "absent", "filler", "verb", "degree", "sign", "change", "named", "current"):
        return _own_term(tokens, at, matches, general.kind)
    return _own_term(tokens, at, matches, "") if any(m.complete and not m.sense.plain for m in matches) else general


def _general_that_yields(tokens: list[Token], at: int, lexicon: Lexicon) -> Tag:
    """ "A month" must not take the first word of "month to month", nor "for free" the plan "Free"."""
    general = _general(tokens, at, lexicon)
    for inner in range(at + 1, general.end):
        own = [match for match in lexicon.matches(tokens, inner) if match.complete and not match.sense.plain]
        overlaps = general.kind in ("filler", "again", "bound") and _general(tokens, inner, lexicon).end > general.end
        hides = general.kind == "filler" and any(m.end == general.end and m.sense.score >= 1 for m in own)
        if overlaps or hides or any(match.end > general.end for match in own):
            return _general(tokens[:inner], at, lexicon)
    return general


def _own_term(tokens: list[Token], at: int, matches: list[Match], otherwise: str) -> Tag:
    """A term from the table's words. One that opens with a figure's word, such as "total", keeps it as its `unit`."""
    opening = english().grammar.get((tokens[at].word,), ("",))
    figure = opening[-1] if opening[0] == "stat" else ""
    weak = otherwise if all(match.weak for match in matches) and not figure else ""
    return Tag("term", at, matches[0].end, "", "own", _senses(matches), unit=figure, weak=weak)


def _senses(matches: list[Match]) -> tuple[Sense, ...]:
    """The best sense for each column. Values that fit equally, as two kinds of check do, are meant together."""
    best: dict[tuple[str, bool], Sense] = {}
    for match in sorted(matches, key=lambda match: (match.sense.plain, -match.sense.score)):
        sense = match.sense
        known = best.setdefault((sense.column.name, bool(sense.values)), sense)
        exact = any(other.complete and other.sense.column is sense.column for other in matches)
        if sense.values and not exact and not sense.plain and sense.values[0] not in known.values:
            best[sense.column.name, True] = replace(known, values=known.values + sense.values)
    return tuple(best.values())


def _general(tokens: list[Token], at: int, lexicon: Lexicon) -> Tag:
    general = english()
    for end in range(min(len(tokens), at + LONGEST_PHRASE), at, -1):
        phrase = tuple(token.word for token in tokens[at:end])
        if phrase in general.concepts:
            return _concept_tag(at, end, general.concepts[phrase], lexicon, phrase)
        if phrase in general.grammar:
            return _grammar_tag(at, end, general.grammar[phrase], lexicon)
        if phrase in general.attributes:
            return Tag("absent", at, end, "")
    token = tokens[at]
    if token.key in lexicon.client_nouns:
        return Tag("clients", at, at + 1, "", "many" if token.word.endswith("s") else "one")
    if token.number is not None:
        return Tag("number", at, at + 1, "", numbers=(token.number,), unit=token.unit)
    if token.word[0].isdigit():
        return Tag("date", at, at + 1, "", token.word)
    for number, names in enumerate(phrases(word_file("english")["months"]), start=1):
        if token.word in names and (token.word != "may" or any(other.number for other in tokens[at + 1 : at + 2])):
            return Tag("month", at, at + 1, "", numbers=(number,))
    # The second half of a name such as "PayPal" is no word of its own.
    attached = at and tokens[at - 1].end == token.start and tokens[at - 1].word.isalpha() and token.word.isalpha()
    return Tag("unknown" if attached else _word_kind(token.word), at, at + 1, "")


def _word_kind(word: str) -> str:
    return "verb" if stem(word) in english().verbs else "filler" if stem(word) in english().filler else "unknown"


def _grammar_tag(at: int, end: int, meaning: Phrase, lexicon: Lexicon) -> Tag:
    kind, value, concept = (*meaning, "", "")[:3]
    if kind == "number":
        return Tag(kind, at, end, "", numbers=(float(value),), unit=concept)
    if kind == "amount":
        return Tag(kind, at, end, "", value, numbers=(float(concept),))
    column = lexicon.concept(concept) if concept else None
    if column is None and (kind, concept) == ("rank", "age"):
        column = lexicon.concept("tenure")  # with no ages, "oldest" can still be said of an account
    if concept and column is None and kind in ("rank", "more", "unit"):
        return Tag("absent", at, end, "", concept)
    return Tag(kind, at, end, "", value, (Sense(column),) if column else ())


def _concept_tag(at: int, end: int, meanings: list[Phrase], lexicon: Lexicon, phrase: Phrase) -> Tag:
    if len(meanings[0]) == 1:
        return Tag(meanings[0][0], at, end, "")
    senses = []
    for kind, target in meanings:
        name, _, value = target.partition("=")
        if column := lexicon.concept(name):
            senses.append(Sense(column, (TRUTH.get(value, value),) if value else (), CONCEPT_SCORES[kind]))
    weak = all(kind == "weak" for kind, _ in meanings)
    otherwise = "verb" if _word_kind(phrase[0]) == "verb" else "filler"
    if senses:
        return Tag("term", at, end, "", senses=tuple(senses), weak=otherwise if weak else "")
    harmless = weak and (len(phrase) > 1 or _word_kind(phrase[0]) != "unknown")
    return Tag(otherwise if harmless else "absent", at, end, "", meanings[0][1].partition("=")[0])


def _is_a_figure(tokens: list[Token], stat: Tag, matches: list[Match], lexicon: Lexicon) -> bool:
    """Whether "average" is a figure of the next column, though another column's name opens with it."""
    later = lexicon.matches(tokens, stat.end) if stat.kind == "stat" and stat.end < len(tokens) else []
    best = max((match.end, match.sense.score) for match in matches)
    return any((match.end, match.sense.score) > best for match in later)

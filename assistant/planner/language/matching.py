"""How well some tokens spell one of the names of a column or a value."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from assistant.planner.language.tags import Sense
from assistant.planner.language.terms import is_yes_no
from assistant.planner.language.tokens import Token, tokenise
from assistant.planner.language.words import (
    Phrase,
    english,
    stems,
    trait_words,
    word_file,
)
from churn_engine.schema import Scalar
from churn_engine.workspace.manifest import ProfiledColumn

PARTIAL = 0.94  # no part of a name fits as well as a whole one
MAX_JOINTS = 2
# Kinds of grammar whose words yield to a value that is spelled the same, such as the plan "Premium".
YIELDING = ("degree", "sign", "number", "missing", "named", "clients", "me", "person", "per")


@dataclass(frozen=True, eq=False)
class Entry:
    """One name for a column or a value. Its words may come in any order, and some may be left out."""

    column: ProfiledColumn
    values: tuple[Scalar, ...]
    keys: Phrase
    accepts: dict[str, tuple[str, float]]  # a question's word -> the key that it stands for, and how well
    context: frozenset[str] = frozenset()  # for a value, the words of its column
    whole: bool = False  # no word may be left out
    words: frozenset[str] = frozenset()  # as they are spelled


@dataclass(frozen=True)
class Match:
    end: int
    sense: Sense
    complete: bool
    weak: bool


@lru_cache(maxsize=4096)
def keys_of(text: str) -> Phrase:
    return tuple(token.key for token in tokenise(text) if token.word[0].isalnum())


def match_entry(entry: Entry, tokens: Sequence[Token], start: int, elsewhere: set[str]) -> Match | None:
    hits, around, end = _run(entry, tokens, start)
    complete = len(hits) == len(entry.keys)
    if not hits or (entry.whole and (not complete or tuple(token.key for token in hits) != entry.keys)):
        return None
    quality = sum(entry.accepts[token.key][1] for token in hits) / len(hits)
    mentioned = {entry.accepts[key][0] for key in elsewhere if key in entry.accepts}
    score = quality * (0.6 + 0.25 * len(hits) / len(entry.keys) + 0.15 * len(mentioned) / len({*entry.keys}))
    if entry.values:
        own = {*keys_of(entry.column.title)}
        nearby = 0.05 * bool(entry.context & elsewhere) + 0.05 * any(token.key in own for token in around)
        return _value_match(entry, hits, around, end, score + nearby)
    if complete and quality == 1:
        # "Default" names the label, while "defaulted" and "defaulters" say that it happened.
        happened = entry.column.role == "label" and hits[-1].word.endswith(("ed", "ers"))
        return Match(end, Sense(entry.column, (True,) * happened, score), complete=True, weak=False)
    return _partial_match(entry, hits, mentioned, end, score, exact=quality == 1)


def _partial_match(
    entry: Entry, hits: list[Token], mentioned: set[str], end: int, score: float, *, exact: bool
) -> Match | None:
    """A column by some of its words, or by their synonyms. `mentioned` are those of its words that the question has."""
    general, keys = english(), {*entry.keys}
    generic = all(_is_grammar(token) or token.key in general.generic for token in hits)
    if all(map(_is_grammar, hits)) or (generic and not exact):
        return None
    if is_yes_no(entry.column):
        # A synonym of a later word says too little for a condition: "revenue" is not "paperless billing".
        loose = not exact and len(hits) < len(entry.keys) and entry.keys[0] not in mentioned
        if (loose and len(keys - general.generic) > 1) or all(token.word in trait_words("light")[0] for token in hits):
            return None
    # Between two columns, "claims" prefers the one that says so or counts, and "pay" money that is not a total.
    score += 0.04 * any(token.word in entry.words for token in hits)
    score += 0.04 * (hits[-1].word.endswith("s") and not keys.isdisjoint(stems(("count", "number"))))
    score += 0.1 * (entry.column.unit == "money" and any(token.key in general.synonyms["charg"] for token in hits))
    score -= 0.06 * (not (keys - mentioned).isdisjoint(stems(("total", "days"))))
    named = keys - general.generic <= {token.key for token in hits}
    weak = generic or (not named and all(_is_grammar(token) or _is_filler(token) for token in hits))
    return Match(end, Sense(entry.column, (), min(score, PARTIAL) * (0.6 if generic else 1)), complete=False, weak=weak)


def _value_match(entry: Entry, hits: list[Token], around: list[Token], end: int, score: float) -> Match | None:
    complete = len(hits) == len(entry.keys)
    if entry.words and any(_is_another_word(token, entry.words) for token in hits):
        return None
    if entry.keys[0][0].isdigit() and len(entry.keys) == 1 and float(entry.keys[0]) >= 1000:
        return None  # a band such as "$120K +" is reached by comparing
    if complete:
        plain = _is_everyday(hits)
    else:
        telling = [token for token in hits if not _is_grammar(token) and not _is_filler(token)]
        if not telling and not (around and any(not _is_grammar(token) for token in hits)):
            return None
        everyday = all(token.word in english().everyday for token in telling)
        leads = entry.keys[0] in [token.key for token in telling] and not _is_everyday(hits)
        plain = everyday and not leads
    return Match(end, Sense(entry.column, entry.values, score, plain and not around), complete, weak=False)


def _is_another_word(token: Token, words: frozenset[str]) -> bool:
    """ "Balance" shares a stem with the value "Balanced", but is a word of its own."""
    known = (token.word,) in english().concepts or (token.word,) in english().grammar
    return known and token.number is None and not any(token.word in (word, f"{word}s") for word in words)


def _is_everyday(hits: list[Token]) -> bool:
    """Whether words that spell a value are far more often used for something else."""
    kind = english().kind(*(token.word for token in hits))
    short = len(hits) == 1 and (len(hits[0].word) == 1 or hits[0].word in word_file("english")["everyday"].split())
    short = short or (len(hits) == 1 and len(hits[0].word) == 2 and _is_filler(hits[0]))
    counted = hits[0].number is not None and (len(hits) == 1 or hits[-1].word.endswith("s"))
    return short or counted or kind not in ("", *YIELDING)


def _run(entry: Entry, tokens: Sequence[Token], start: int) -> tuple[list[Token], list[Token], int]:
    """The tokens that spell the entry, those that name its column, and where they end."""
    wanted, end = list(entry.keys), start
    hits: list[Token] = []
    around: list[Token] = []
    for at in range(start, len(tokens)):
        token = tokens[at]
        key = entry.accepts.get(token.key, ("",))[0]
        if at > end and english().kind(token.word) == "clients":
            break
        if key in wanted and not (hits and key != token.key and _is_figure(token) and token.word != "count"):
            wanted.remove(key)
            hits.append(token)
        elif (
            token.key in entry.context
            and not (hits and at > end and tokens[end].word not in trait_words("possessive")[0])
            and not _is_figure(token)
        ):
            around.append(token)
        elif at - end < MAX_JOINTS and at > start and _joins(token, entry, hits):
            continue
        else:
            break
        end = at + 1
    return hits, around, end


def _joins(token: Token, entry: Entry, hits: list[Token]) -> bool:
    if entry.values:
        return token.word in trait_words("possessive" if hits else "before_value")[0] or (
            not hits and token.word in english().joints - {"for", "from"}
        )
    return token.word in english().joints and token.word not in ("is", "are", "was", "has", "have", "with", "for")


def _is_grammar(token: Token) -> bool:
    meaning = english().kind(token.word)
    return (
        token.number is not None
        or meaning not in ("", "degree", "sign", "change", "named")
        or token.word in ("number", "numbers")
    )


def _is_figure(token: Token) -> bool:
    return english().kind(token.word) in ("stat", "rate")


def _is_filler(token: Token) -> bool:
    return token.key in english().filler or token.key in english().verbs

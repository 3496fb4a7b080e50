"""Where a question's words spell the table's columns and values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from assistant.planner.columns import MONTHS_IN
from assistant.planner.lexicon import HAVERS, Lexicon, Name
from assistant.planner.reader import vocabulary
from assistant.planner.tokens import Token
from assistant.planner.words import generic_keys, stem, word_file, word_set

GENERIC_WEIGHT = 0.25
SURE = 0.9  # a link that scores less is weak
TIE = 0.015
LISTING = (",", "and", "or", "vs", "versus", "per", "/")
HOW_MUCH = ("much", "more", "less", "most", "least")
NEAR = 4  # how many tokens may lie between a value and the name of its column


@dataclass(frozen=True)
class Match:
    """`start` and `end` count tokens; `hits` are those among them that belong to the name."""

    name: Name
    start: int
    end: int
    hits: tuple[Token, ...]
    score: float
    whole: bool = True

    @property
    def is_weak(self) -> bool:
        is_everyday = all(token.word in vocabulary().everyday for token in self.hits)
        is_spelled_out = len(self.hits) > 1 and not generic_keys().issuperset(self.name.keys)
        return self.score < SURE or (is_everyday and not is_spelled_out)


def best_matches(tokens: Sequence[Token], text: str, lexicon: Lexicon) -> Iterator[list[Match]]:
    """Groups of rivals for stretches that do not overlap. A whole name beats the parts of others."""
    keys = {token.key for token in tokens}
    found = [
        match
        for start, token in enumerate(tokens)
        for name in lexicon.names.get(token.key, ())
        if (match := _fixed(name, tokens, start) if name.fixed else _loose(name, tokens, start, keys))
    ]
    if keys.isdisjoint(map(stem, word_set("moving"))):  # to hold savings is not to be about to move them
        found = [match for match in found if match.name.sense.column != "source_product"]
    columns = [match for match in found if not match.name.sense.values]
    values = (_as_value(match, tokens, text, columns) for match in found if match.name.sense.values)
    left = sorted([*columns, *filter(None, values)], key=lambda match: -len(match.hits) * match.score**2)
    while left:
        best = left[0]
        yield [match for match in left if (match.start, match.end) == (best.start, best.end) and _rivals(match, best)]
        left = [match for match in left if match.end <= best.start or match.start >= best.end]
        # In "job satisfaction rating", the last word is a part of no other column's name.
        if lexicon.catalog[best.name.sense.column].kind == "number" and not best.is_weak:
            left = [match for match in left if match.whole or match.name.sense.values or match.start != best.end]


def _rivals(match: Match, best: Match) -> bool:
    """A part of one value is as much a part of the others that hold it, and "plans" are all the plans."""
    one, other = match.name, best.name
    is_sibling = bool(one.sense.values and other.sense.values) and one.sense.column == other.sense.column
    is_plural = best.hits[-1].word.removesuffix("s") == one.words[-1] == other.words[-1] != best.hits[-1].word
    return match.score >= best.score - TIE or (not best.whole and (is_sibling or (is_plural and not one.counts)))


def _fixed(name: Name, tokens: Sequence[Token], start: int) -> Match | None:
    hits: list[Token] = []
    for at in range(start, len(tokens)):
        token, word = tokens[at], name.words[len(hits)]
        if token.word in ("-", "(", ")", "/", "&", "."):
            continue
        # The stem of a short code may be another word's: "ar" is that of "are".
        is_other_code = len(word) < 4 and token.number is None and token.word not in (word, f"{word}s")
        if token.key != name.keys[len(hits)] or is_other_code:
            return None
        hits.append(token)
        if len(hits) == len(name.keys):
            return Match(name, start, at + 1, tuple(hits), name.worth)
    return None


def _loose(name: Name, tokens: Sequence[Token], start: int, keys: set[str]) -> Match | None:
    hits, end = _run(name, tokens, start)
    found = {name.accepts[token.key][0]: name.accepts[token.key][1] for token in hits}
    whole = found.keys() == {*name.keys}
    anywhere = {name.accepts[key][0] for key in keys & name.accepts.keys()}
    is_exact = whole and min(found.values()) == 1
    if not (hits and (is_exact or _is_enough(name, hits, anywhere) or _is_cued(name, tokens, start, anywhere))):
        return None
    total = _weight(set(name.keys))
    quality = sum(_weight({key}) * fit for key, fit in found.items()) / _weight(set(found))
    score = quality * (0.55 + 0.3 * _weight(set(found)) / total + 0.15 * _weight(anywhere) / total)
    if not whole:
        # Between two columns, "claims" prefers the one that says so, "transactions" the one that counts them,
        # and "ordered in the last 30 days" the one in days.
        score += 0.02 * any(token.word in name.words for token in hits)
        is_plural = hits[-1].word.endswith("s") and hits[-1].word not in word_set("paying")
        is_counted = is_plural or tokens[start - 1].word == "per"
        score += 0.02 * (is_counted and not {"count", "number"}.isdisjoint(name.words))
        score += 0.12 * any(token.unit == name.words[0] and before.word != "last" for before, token in pairwise(tokens))
        score += 0.15 * (name.counts and hits[-1].word in word_set("paying") and not keys.isdisjoint(HOW_MUCH))
        score -= 0.02 * ("total" in name.words and "total" not in keys)
        score -= 0.15 * (name.words[0] in MONTHS_IN and name.keys[0] not in anywhere)
    return Match(name, start, end, tuple(hits), score * name.worth, whole)


def _is_enough(name: Name, hits: list[Token], anywhere: set[str]) -> bool:
    """Another form of one word says too little of a category or a flag: a bill is not paperless billing."""
    telling = [token for token in hits if _tells(token, name)]
    is_covered = {*name.keys} - generic_keys() <= anywhere
    if name.sense.values:  # nor does the middle of a name: credit is not Eastmere Credit Union
        return bool(telling) and (len(hits) > 1 or hits[0].word not in name.words[1:-1])
    is_spelled = any(_is_spelled_alike(token, name) and name.accepts[token.key][1] == 1 for token in telling)
    return len(hits) > 2 or (bool(telling) and (name.counts or is_covered or is_spelled or len(hits) > 1))


def _is_cued(name: Name, tokens: Sequence[Token], start: int, anywhere: set[str]) -> bool:
    """Whether a generic word names the column even so: "by category", or "day" in "day and night minutes"."""
    word, before, after = (tokens[at].word if 0 <= at < len(tokens) else "" for at in (start, start - 1, start + 1))
    if not name.counts:
        return before in word_set("splitting") and word == name.words[-1] and word not in word_set("clients")
    is_listed = (before in LISTING or after in LISTING) and before not in word_set("splitting")
    return is_listed and word in ("day", "week", "amount", "count") and {*name.keys} - {"total"} <= anywhere


def _run(name: Name, tokens: Sequence[Token], start: int) -> tuple[list[Token], int]:
    """The tokens that are words of the name, with at most two joints between each, and where they end."""
    wanted, end, hits = {*name.keys}, start, []
    for at, token in enumerate(tokens[start:], start):
        key, fit = name.accepts.get(token.key, ("", 0))
        # "Balance of customers" ends at the balance, whatever else the column's name holds.
        loose_end = at > end and token.key in generic_keys() and (fit < 1 or token.word.endswith("s"))
        if key in wanted and not loose_end:
            wanted.remove(key)
            hits.append(token)
            end = at + 1
        elif token.word not in word_set("joints") or at - end >= 2 or (token.word, name.words[0]) == ("per", "total"):
            break
    return hits, end


def _tells(token: Token, name: Name) -> bool:
    own = name.accepts[token.key][0]
    is_generic = token.key in generic_keys() or (own in generic_keys() and not token.word.startswith(name.words))
    return token.number is None and not is_generic and token.word not in word_set("small")


def _weight(keys: set[str]) -> float:
    return sum(GENERIC_WEIGHT if key in generic_keys() or key[-1].isdigit() else 1 for key in keys)


def _as_value(match: Match, tokens: Sequence[Token], text: str, columns: list[Match]) -> Match | None:
    """A value that is also an everyday word counts only beside its column's name, or as the data spells it."""
    first, last, value = match.hits[0], match.hits[-1], str(match.name.sense.values[0])
    own = (other for other in columns if other.name.sense.column == match.name.sense.column)
    gaps = (max(other.start - match.end, match.start - other.end) for other in own)
    gap, typed = min((gap for gap in gaps if gap >= 0), default=NEAR + 1), text[first.start : last.end]
    match = replace(match, score=match.score + 0.03 * (gap <= NEAR) + 0.02 * (gap == 0))
    if first is last and (not _is_spelled_alike(first, match.name) or re.match(r".\d", text[first.start :])):
        return None
    is_long_name = match.whole and len(match.hits) > 2 and not first.unit  # "first time buyer"
    if first.number is not None and not is_long_name:  # "two years" is a contract only beside that word
        is_compared = first.word in word_file("numbers")["ordinals"] or (
            match.start > 0 and tokens[match.start - 1].word in word_set("comparing")
        )
        is_loose = last.word.endswith("s") or match.name.worth < 1
        return match if gap == 0 or not (is_compared or (gap > NEAR and is_loose)) else None
    has_capitals = typed.isupper() or (typed.istitle() and match.start > 0 and (typed == value or len(typed) > 4))
    if (has_capitals and typed not in ("I", text) and not text.isupper()) or not all(map(_is_plain, match.hits)):
        return match
    if first is last and first.word in word_set("small"):
        return match if gap <= 1 and len(first.word) > 2 else None
    if gap <= 1 or (first is not last and match.whole):
        return match
    is_possible = len(typed) > 2 and (gap <= NEAR or typed.casefold() in value.casefold())
    return replace(match, score=0.7 * match.score) if is_possible else None


def _is_plain(token: Token) -> bool:
    is_everyday = token.word in word_set("small") or token.word in vocabulary().everyday
    return is_everyday or token.key in generic_keys() or len(token.word) == 1


def _is_spelled_alike(token: Token, name: Name) -> bool:
    """A shared stem is too little for a value of one word: a balance is not Balanced."""
    bare = re.sub(rf"(?:{'|'.join(HAVERS)})?s?$", "", token.word)
    forms = {token.word, bare, bare.removesuffix("e"), f"{bare}s", re.sub("ie$", "y", bare)}
    return name.accepts[token.key][1] < 1 or token.number is not None or not forms.isdisjoint(name.words)

"""Words that nothing knows as they are written: typos, abbreviations, and compounds written together or apart."""

from dataclasses import replace

from rapidfuzz import process
from rapidfuzz.distance import OSA

from assistant.planner.language.lexicon import Lexicon
from assistant.planner.language.tokens import Token
from assistant.planner.language.words import english, stem, word_file


def with_table_compounds(tokens: list[Token], lexicon: Lexicon) -> list[Token]:
    """Joins "check ins" where the table says "checkins", and parts "homeowners" where it says "owns home"."""
    result: list[Token] = []
    for token in tokens:
        joined = result[-1].word + token.word if result and min(len(token.word), len(result[-1].word)) > 1 else ""
        if joined.isalpha() and len(joined) > 4 and {joined, f"{joined}s", joined.removesuffix("s")} & lexicon.spelled:
            result[-1] = replace(result[-1], word=joined, end=token.end, number=None)
        else:
            result += [replace(token, word=part) for part in _parted(token.word, lexicon)]
    return _with_initials(result, lexicon)


def _with_initials(tokens: list[Token], lexicon: Lexicon) -> list[Token]:
    """ "Net promoter score" is the table's "nps"."""
    for length in (4, 3, 2):
        for at in range(len(tokens) - length + 1):
            run = tokens[at : at + length]
            initials = "".join(token.word[0] for token in run)
            # A known short form, such as the "cr" of "HasCrCard", is no set of initials.
            named = initials in lexicon.name_words and initials not in word_file("tables")["abbreviations"]
            if named and _may_spell_out([token.word for token in run], lexicon):
                joined = replace(run[0], word=initials, end=run[-1].end, number=None)
                return _with_initials([*tokens[:at], joined, *tokens[at + length :]], lexicon)
    return tokens


def _may_spell_out(words: list[str], lexicon: Lexicon) -> bool:
    general = english()
    taken = [
        (word,) in general.grammar or stem(word) in general.filler or stem(word) in general.verbs for word in words
    ]
    whole_words = all(word.isalpha() and len(word) > 2 for word in words)
    by_chance = len(words) == 2 and (taken[1] or lexicon.knows(words[0]) or (words[0],) in general.concepts)
    return whole_words and not any(taken[:-1]) and not by_chance


def respelled(token: Token, lexicon: Lexicon, cue_words: frozenset[str]) -> tuple[Token, str]:
    """The token as the lists spell it and, if that is a guess at a typo, a sentence that says so."""
    word, general = token.word, english()
    if (
        token.number is not None
        or not word.isalpha()
        or len(word) < 3
        or {word, word.removesuffix("s"), stem(word)} & cue_words
        or _is_known(word, lexicon)
    ):
        return token, ""
    if short := lexicon.short_form(word):
        return replace(token, word=short), ""
    slip = _slip_for(word, general.spelled | lexicon.spelled | cue_words) if len(word) > 3 else None
    meant = slip or lexicon.long_form(word) or _with_vowels(word, general.everyday | lexicon.spelled | cue_words)
    return (replace(token, word=meant), f'I read "{word}" as "{meant}".') if meant else (token, "")


def _is_known(word: str, lexicon: Lexicon) -> bool:
    general = english()
    stemmed = any(stem(word) in words for words in (general.filler, general.verbs, general.synonyms))
    return stemmed or word in general.spelled or word in lexicon.spelled or lexicon.knows(word)


def _parted(word: str, lexicon: Lexicon) -> list[str]:
    for ending in word_file("english")["compound_endings"].split():
        head = word.removesuffix("s").removesuffix(ending)
        if (
            word.startswith(head + ending)
            and head in lexicon.spelled
            and word not in lexicon.spelled
            and (word,) not in english().grammar
        ):
            return [head, word.removeprefix(head)]
    return [word]


def _slip_for(word: str, known: frozenset[str]) -> str | None:
    """The one known word that this is a slip for. Real words are a letter apart too, hence the care."""
    near = process.extract(word, known, scorer=OSA.distance, score_cutoff=1 + (len(word) > 8), limit=None)
    slips = [(distance, other) for other, distance, _ in near if _is_slip(word, other, distance)]
    best = sorted(other for distance, other in slips if distance == min(slips)[0])
    best = [other for other in best if {*other} == {*word}] or best  # swapped or doubled letters
    best = [other for other in best if stem(other) not in english().filler] or best
    return best[0] if len({*map(stem, best)}) == 1 else None


def _is_slip(word: str, other: str, distance: float) -> bool:
    if sorted(word) == sorted(other):
        return distance == 1
    if word[0] != other[0] or (distance > 1 and (word[:3] != other[:3] or stem(other) in english().filler)):
        return False
    if len(word) == 6 and (word[:3], word[-1]) == (other[:3], other[-1]) and _consonants(word) == _consonants(other):
        return True  # an unstressed vowel, as in "salery"
    return len(word) >= (7 if len(word) == len(other) else 5) or (len(word), len(other)) == (4, 5)


def _with_vowels(word: str, known: frozenset[str]) -> str | None:
    """The one known word that this is with vowels left out, as "sgmnt" is."""
    bare = word.removesuffix("s")
    fits = [
        other for other in known if other[0] == word[0] and other != bare and _consonants(other) == _consonants(bare)
    ]
    fits = [
        other for other in fits if len(other) > len(bare) > 3 and all(bare.count(v) <= other.count(v) for v in "aeiou")
    ]
    return fits[0] + word.removeprefix(bare) if len(fits) == 1 and len(_consonants(bare)) >= len(bare) - 1 else None


def _consonants(word: str) -> str:
    return "".join(letter for letter in word if letter not in "aeiou")

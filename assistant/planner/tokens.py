"""Text as words and numbers."""

import re
import unicodedata
from dataclasses import dataclass, replace

from assistant.planner.words import stem, word_file

_TOKEN = re.compile(
    r"""(?P<sign>(?<![\w%)+-])-(?=[$€£]?\.?\d))? [$€£]?
      (?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d{1,30}(?:\.\d+)?|(?<!\w)\.\d+)
      (?:(?P<ordinal>st|nd|rd|th)\b|(?P<decade>(?<=\b[1-9]0)'?s\b)|(?<=\d)s\b)?
    | (?i:\b[a-z]2[a-z]\b|\bw/o\b|(?<![^\W_])(?:q[1-4]|f1)(?![^\W_]))
    | [A-Z]{2,}s\b | [A-Z]+(?=[A-Z][a-z]{2}) | (?:[A-Z][a-z]+|[a-z]{2,})(?=[A-Z])
    | [^\W\d_]+?(?=n't\b) | n't\b | '(?:s|ve|re|m|d|ll)\b | [^\W\d_]+
    | (?:(?<=[\d%])|(?<=\d[kKm]))\s?-(?=\s?[$€£]?\d) | (?<=\s)-(?=\s) | [<>!]= | [<>=+*%#&/,;:().?!]""",
    re.VERBOSE,
)
_PLAINER = str.maketrans(
    {"’": "'", "−": "-", "–": "-", "—": " - ", "≥": ">=", "≤": "<=", "≠": "!=", "→": " to ", "\n": " ; "}
)


@dataclass(frozen=True)
class Token:
    """`start` and `end` are places in the text. A number's `unit` is percent, ordinal, decade or a span of time."""

    word: str
    start: int
    end: int
    number: float | None = None
    unit: str = ""
    scale: float = 1  # the thousand of "50k"

    @property
    def key(self) -> str:
        """What a table's own words are matched by, so that "two years" meets "2 year"."""
        return stem(self.word) if self.number is None else f"{self.number:.12g}"


def plain_text(text: str) -> str:
    for idiom, meaning in word_file("numbers")["idioms"].items():
        text = re.sub(idiom, meaning, text, flags=re.IGNORECASE)
    return unicodedata.normalize("NFKC", text).translate(_PLAINER).strip()


def tokenise(text: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        token = _token(match)
        taken, token = _longer_number(tokens, token) or (0, token)
        tokens[len(tokens) - taken :] = [token]
    return [_with_unit(token, tokens[at + 1 : at + 3]) for at, token in enumerate(tokens)]


def _token(match: re.Match[str]) -> Token:
    word = "".join(c for c in unicodedata.normalize("NFD", match[0].strip().casefold()) if not unicodedata.combining(c))
    if match["digits"]:
        number = float(match["digits"].replace(",", "")) * (-1 if match["sign"] else 1)
        return Token(
            word, *match.span(), number, "ordinal" if match["ordinal"] else "decade" if match["decade"] else ""
        )
    for section, unit in (("words", ""), ("ordinals", "ordinal"), ("decades", "decade")):
        if value := word_file("numbers")[section].get(word):
            return Token(word, *match.span(), float(value), unit)
    return Token("not" if word == "n't" else word, *match.span())


def _with_unit(token: Token, following: list[Token]) -> Token:
    if token.number is None:
        return token
    word = next((other.word for other in following if other.word != "+"), "")
    return replace(token, unit=word_file("numbers")["units"].get(word, token.unit))


def _longer_number(before: list[Token], token: Token) -> tuple[int, Token] | None:
    """How many earlier tokens make one number with this one, as in "1.5 million" or "twenty five", and that number."""
    if not before or before[-1].unit:
        return None
    last, scale = before[-1], float(word_file("numbers")["scales"].get(token.word, 0))
    if scale and last.word == "a" and len(token.word) > 2:
        taken, part = _part_of_one(before[:-1])
        return 1 + taken, _joined(before[-1 - taken], token, scale * part, scale)
    if last.number is None:
        return None
    if scale:
        # In "two thousand five hundred", the hundred scales only the five.
        settled = last.number // 1000 * 1000 if scale == 100 else 0
        return 1, _joined(last, token, round(settled + (last.number - settled) * scale, 6), scale)
    in_words = token.word.isalpha() and last.word[0].isalpha() and not token.unit
    if in_words and token.number and last.number >= 20 and last.number % (10 if token.number < 10 else 100) == 0:
        return 1, _joined(last, token, last.number + token.number, 1)
    return None


def _joined(first: Token, last: Token, number: float, scale: float) -> Token:
    return Token(f"{first.word} {last.word}", first.start, last.end, number, scale=scale)


def _part_of_one(before: list[Token]) -> tuple[int, float]:
    """How many words before "a million" take a part of it, as "three quarters of" does, and that part."""
    words = [token.word for token in before]
    for phrase, part in word_file("numbers")["parts"].items():
        if words[-len(phrase.split()) :] == phrase.split():
            return len(phrase.split()), float(part)
    return 0, 1.0

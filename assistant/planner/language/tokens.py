"""Text as words and numbers."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from assistant.planner.language.words import stem, word_file

_TOKEN = re.compile(
    r"""(?P<date>\d{4}-\d\d(?:-\d\d)?(?![\d-]))
    | (?P<sign>(?<![\w%)+-])-(?=[$€£]?\.?\d))? (?P<money>[$€£]\s?)?
      (?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d{1,18}(?:\.\d+)?|(?<!\w)\.\d+)
      (?P<suffix>\s?(?:%|[€£]|(?i:per\s?cent)\b)|(?<=0)(?<!\d{3})'?s\b|(?<=5)(?<!\d{3})s\b|(?<=18|21)s\b)?
    | (?P<word>(?i:\b[a-z]2[a-z]\b|\bp(?=\()|w/o?(?![a-z])
        |i\.e\.|e\.g\.|(?:vs|approx|avg|incl|excl|mrs?|ms)\.|no\.(?=\sof|\s?\d))
      | [A-Z]{2,}s\b | [A-Z]+(?=[A-Z][a-z]{2}) | (?:[A-Z][a-z]+|[a-z]{2,})(?=[A-Z][A-Za-z])
      | [^\W\d_]+(?:'[a-zA-Z]+)?)
    | (?P<range>(?<=[\dkKm%])\s?[-–]\s?(?=[$€£]?\d))
    | (?P<dash>\s[-–]+\s|—|--|\n)
    | (?P<mark>'s\b|[<>!]=|<>|==|->|[<>=≥≤≠→+%#&/,;().?!]|:(?!\d))""",
    re.VERBOSE,
)
_EMOJI_CODE = re.compile(r"(?<!\S):[a-z_+1]+:")
_CODE = re.compile(r"[^\W_]+(?:[-_/.][^\W_]+)*")


@dataclass(frozen=True)
class Token:
    """`start` and `end` are places in the text. A number's `unit` is money, percent, or "s" as in "40s"."""

    word: str
    start: int
    end: int
    number: float | None = None
    unit: str = ""

    @property
    def key(self) -> str:
        """What a table's own words are matched by, so that "two years" meets "2 year"."""
        return stem(self.word) if self.number is None else f"{self.number:g}"


def plain_text(text: str) -> str:
    return _EMOJI_CODE.sub("", unicodedata.normalize("NFKC", text)).replace("’", "'").replace("−", "-")


def tokenise(text: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        for token in _tokens(match):
            if joined := _longer_number(tokens, token):
                tokens[-joined[0] :] = [joined[1]]
            else:
                tokens.append(token)
    return tokens


def codes(text: str) -> dict[int, str]:
    """The unspaced runs that hold a digit, and so may be ids, by where they start."""
    return {match.start(): match[0] for match in _CODE.finditer(text) if any(map(str.isdigit, match[0]))}


def is_answer_id(code: str) -> bool:
    return re.fullmatch("A[0-9a-f]{11}", code) is not None and not code[1:].isdigit()


def _tokens(match: re.Match[str]) -> Iterator[Token]:
    start, end = match.span()
    if match["digits"]:
        digits, suffix = match["digits"].replace(",", ""), (match["suffix"] or "").strip(" '").lower()
        unit = "money" if match["money"] or suffix in ("€", "£") else "s" if suffix == "s" else suffix and "percent"
        yield Token(digits, start, end, float(digits) * (-1 if match["sign"] else 1), unit)
    elif match["word"]:
        numbers = word_file("english")["numbers"]
        for word in _spelled_out(match["word"].casefold()):
            yield Token(word, start, end, float(numbers[word]) if word in numbers else None)
    else:
        yield Token("to" if match["range"] else "—" if match["dash"] else match[0], start, end)


def _spelled_out(word: str) -> list[str]:
    general = word_file("english")
    if word in general["spellings"]:
        return [*general["spellings"][word].split()]
    for ending, meaning in general["endings"].items():
        if word.endswith(ending):
            return [word.removesuffix(ending), meaning]
    return ["".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))]


def _longer_number(before: list[Token], token: Token) -> tuple[int, Token] | None:
    """How many earlier tokens make one number with this one, as in "1.5 million" or "twenty five", and that number."""
    if not before:
        return None
    last, scale = before[-1], word_file("english")["scales"].get(token.word)
    if scale and (last.word == "a" or (last.word == "the" and len(token.word) > 4)):
        taken, part = _part_of_one(before[:-1])
        return 1 + taken, _number(before[-1 - taken], token, float(scale) * part)
    if last.number is None or last.unit in ("percent", "s"):
        return None
    if scale:
        # In "two thousand five hundred", the hundred scales only the five.
        settled = last.number // 1000 * 1000 if scale == "100" else 0
        return 1, _number(last, token, round(settled + (last.number - settled) * float(scale), 6))
    in_words = token.number is not None and token.word.isalpha() and last.word.isalpha()
    if in_words and token.number and last.number >= 20 and last.number % (10 if token.number < 10 else 100) == 0:
        return 1, _number(last, token, last.number + token.number)
    return None


def _number(first: Token, last: Token, number: float) -> Token:
    return replace(first, word=first.word + last.word, end=last.end, number=number)


def _part_of_one(before: list[Token]) -> tuple[int, float]:
    """How many words before "a million" take a part of it, as "three quarters of" does, and that part."""
    words = [token.word for token in before]
    for phrase, part in word_file("english")["parts"].items():
        if words[-len(phrase.split()) :] == phrase.split():
            return len(phrase.split()), float(part)
    return 0, 1.0

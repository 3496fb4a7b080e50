"""Numbers that are spelled out, as digits, so that they are checked like any other figure."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
VALUES = {word: at for at, word in enumerate(_SMALL.split())}
VALUES |= {word: 10 * at for at, word in enumerate(_TENS.split(), start=2)}
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}

_VALUE, _SCALE = f"(?:{'|'.join(VALUES)})\\b", f"(?:{'|'.join(SCALES)})\\b"
# "One" by itself is mostly a pronoun.
_START = rf"(?:(?:half )?a(?= {_SCALE})|one(?= {_SCALE}| per ?cent)|(?!one\b){_VALUE})"
_NUMBER = re.compile(rf"\b{_START}(?:[ -]{_VALUE}| {_SCALE}(?: and {_VALUE})?)*", re.IGNORECASE)


def in_digits(text: str) -> str:
    """As in "forty-two per cent" to "42 percent"."""
    return _NUMBER.sub(lambda match: f"{_value(match[0].lower()):,}", text).replace(" per cent", " percent")


def _value(words: str) -> int:
    total = part = 0
    for word in re.findall(r"\w+", words):
        if word == "hundred":
            part = (part or 1) * 100
        elif word in SCALES:
            total, part = total + (part or 1) * SCALES[word], 0
        else:
            part += VALUES.get(word, 0)
    return (total + part) // (2 if words.startswith("half") else 1)

"""Where a text holds something that identifies a person. In doubt it does, since a token loses nothing."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from assistant.hosted.directory import WORD, Directory, Kind, Known, folded
from assistant.hosted.words import looks_ordinary, words

TOKEN = re.compile(r"\[(?:CLIENT|NAME|VALUE|NUMBER)_[A-Z_]+\]")
CONTACT_DETAILS = re.compile(
    rf"""{TOKEN.pattern}                                                    # text that only looks like a token
    | (?<![\w.+'%-])[\w.+'%-]+@[\w-]+(?:\.[\w-]+)*                          # email
    | \b[A-Z]{{2}}\d\d(?:\ [A-Z\d]{{4}}){{2,7}}(?:\ [A-Z\d]{{1,3}})?\b      # IBAN in groups
    | \b\d{{1,3}}(?:\.\d{{1,3}}){{3}}\b                                     # IP address
    | (?<![\w.,-])(?!\d{{4}}-\d\d-\d\d\b)                                   # phone, card or insurance number
      (?: \+\d[\d\ ().-]{{6,18}}\d | (?:\(\d{{2,5}}\)\ ?|\d{{1,5}}[\ .-])(?:\d{{2,6}}[\ .-]){{1,4}}\d{{2,7}}
        | \d{{3}}[\ -]\d{{4}} | 0\d{{2,4}}[\ -]\d{{5,8}} )(?<![\ .]000)(?![\w%])
    | \b\d{{1,2}}/\d{{1,2}}/\d{{4}}\b | (?i:(?<=born\ )|(?<=born\ on\ )|(?<=dob\ ))\d{{4}}-\d\d-\d\d  # date of birth
    | (?i:\b[A-Z]\d[A-Z]\ ?\d[A-Z]\d\b) | \b[A-Z]{{1,2}}\d[A-Z\d]?\ \d[A-Z]{{2}}\b                    # postcode
    | \b\d{{1,5}}\ (?:[A-Z][\w'-]+\ ){{1,3}}(?i:street|st|road|rd|avenue|ave|drive|lane|boulevard|blvd)\b
    """,
    re.VERBOSE,
)
# A number with this many digits is no count or age, unless it is round.
LONG_ID = 5
LONG_NUMBER = 7


class PrivateSpan(NamedTuple):
    start: int
    end: int
    kind: Kind


def identifying_spans(text: str, known: Known, certain: Sequence[Directory]) -> Iterator[PrivateSpan]:
    """In order, without overlap. The values in `certain` are names even where they are everyday words."""
    reading = _Reading(text, known, certain)
    spans = [span for at in range(len(reading.keys)) for span in reading.spans_at(at)]
    spans += [PrivateSpan(*match.span(), "VALUE") for match in CONTACT_DETAILS.finditer(text)]
    end = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.end > end:
            yield span._replace(start=max(span.start, end))
            end = span.end


class _Reading:
    def __init__(self, text: str, known: Known, certain: Sequence[Directory]) -> None:
        self.text, self.known, self.certain = text, known, certain
        self.words = list(WORD.finditer(text))
        self.keys = [folded(word[0]) for word in self.words]

    def spans_at(self, at: int) -> Iterator[PrivateSpan]:
        start, end = self.words[at].span()
        listed = None
        for directory in (*self.certain, self.known.directory):
            count, kind = directory.longest(self.keys, at) or (0, None)
            if kind and count > 1:
                yield PrivateSpan(start, self.words[at + count - 1].end(), kind)
            listed = listed or (kind if count == 1 else None)
        if any(map(str.isdigit, self.keys[at])):
            if found := self._code(at, listed):
                yield PrivateSpan(start, end, found)
        elif self._is_name(at, listed is not None):
            yield PrivateSpan(start, end, listed or "NAME")

    def _code(self, at: int, listed: Kind | None) -> Kind | None:
        key = self.keys[at]
        is_round = key.endswith("000")
        if self._cue(at) in words("id_cues") and not self._has_unit(at) and not re.search(r"[.-]", key):
            return "CLIENT"
        if not key.isdigit():
            return listed or ("VALUE" if key.isalnum() and sum(map(str.isdigit, key)) >= LONG_ID else None)
        if listed and len(key) >= LONG_ID and not is_round:
            return listed
        if len(key) >= LONG_NUMBER and not is_round:
            return "NUMBER"
        return "NUMBER" if listed and (self._cue(at) in words("id_cues") or not self._is_quantity(at)) else None

    def _is_quantity(self, at: int) -> bool:
        before = self._key(at - 1)
        compared = before == "than" and self._key(at - 2) in words("comparatives")
        bounded = (compared or before in words("before_quantity")) and self._gap(at) == " "
        return bounded or self._gap(at).endswith(("$", "€", "£")) or self._has_unit(at)

    def _has_unit(self, at: int) -> bool:
        gap = self._gap(at + 1)
        return gap.startswith("%") or (gap == " " and self._key(at + 1) in words("after_quantity"))

    def _is_name(self, at: int, listed: bool) -> bool:
        word, key, cue = self.words[at][0], self.keys[at], self._cue(at)
        if cue in words("name_cues"):
            return listed or (
                len(key) > 1 and key not in self.known.everyday and not (word.islower() and looks_ordinary(key))
            )
        follows_name = self._gap(at) == " " and self._has_own_capital(at - 1)
        hinted = follows_name or cue in words("weak_name_cues")
        leads_name = self._gap(at + 1) == " " and self._is_strange(at + 1)
        if key not in self.known.everyday:
            return listed or (self._is_strange(at) and (hinted or leads_name))
        if listed:
            return (hinted and not word.islower()) or self._stands_out(at)
        return leads_name and self._has_own_capital(at) and key not in words("name_cues")

    def _is_strange(self, at: int) -> bool:
        """An unknown word with a capital, as each half of "Jane Doe" is."""
        key = self._key(at)
        if len(key) < 2 or not self.words[at][0].istitle() or key in self.known.everyday:
            return False
        return self.known.directory.longest([key], 0) is not None or not looks_ordinary(key)

    def _has_own_capital(self, at: int) -> bool:
        """One that neither the word nor the start of a sentence explains."""
        if at < 0 or not self.words[at][0].istitle() or self.keys[at] in self.known.capitalised:
            return False
        return self._is_strange(at) or not (at == 0 or re.search(r"[.!?\n]", self._gap(at)))

    def _stands_out(self, at: int) -> bool:
        """Whether an everyday word is used as a name: quoted, owning something, as a subject or with a capital."""
        word = self.words[at][0]
        quoted = self._gap(at).endswith(('"', "“", "'")) and self._gap(at + 1).startswith(('"', "”", "'"))
        if quoted or self._has_own_capital(at) or any(directory.holds(word) for directory in self.certain):
            return True
        owns = self._gap(at + 1) in ("'", "’") and self._key(at + 1) == "s"
        is_subject = not word.islower() and self._key(at + 1) in ("is", "has", "was")
        return self.keys[at] not in self.known.capitalised and (owns or is_subject or word.isupper())

    def _cue(self, at: int) -> str:
        """The word that introduces this one, as in "client no. 32" and "surname is Young"."""
        while re.fullmatch(r"[\s#:=\"'“_-]*", self._gap(at)) or self._key(at - 1) in ("no", "mr", "mrs", "ms", "dr"):
            at -= 1
            if self._key(at) not in words("cue_joints"):
                return self._key(at)
        return "id" if self._gap(at).endswith("#") else ""

    def _key(self, at: int) -> str:
        return self.keys[at] if 0 <= at < len(self.keys) else ""

    def _gap(self, at: int) -> str:
        """The text before a word, or after the last."""
        start = self.words[at - 1].end() if at > 0 else 0
        return self.text[start : self.words[at].start() if at < len(self.words) else None]

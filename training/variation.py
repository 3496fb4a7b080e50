"""Each epoch sees the corpus anew: with other columns and words, typos, and links that are weak, false or missing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from random import Random

from training.composition import NOT_A_NOUN, PHRASES, Composer, chosen, nouns_of
from training.corpus import MARK, BadLine, Example, example

COMPOSED = 0.25  # as a share of the corpus
SWAPPED, WEAK, WIDENED, NARROWED = 0.3, 0.3, 0.25, 0.3  # of the mentions
BUILT_IN, LACKING, FALSE_LINK, TYPO, CHATTY = 0.06, 0.06, 0.3, 0.1, 0.08  # of the examples
REWORDED = 0.3  # of the phrases that have others like them
# Unlinked, these words stand for built-in columns, and so are never lacking.
IMPLIED = re.compile(
    r"age|old|young|tenure|long|new|balance|money|wealth|rich|active|risk|score|segment|tier|call|year|month"
)
UNMARKED_WORD = re.compile(r"\b[A-Za-z]{3,}\b(?![^\[]*\])(?!\[)")
FALSE_LINKS = frozenset(PHRASES["false_links"].split())
OTHERS = {phrase.lower(): line.split(", ") for line in PHRASES["alike"] for phrase in line.split(", ")}
ALIKE = re.compile(rf"\b(?:{'|'.join(sorted(OTHERS, key=len, reverse=True))})\b(?![^\[]*\])", re.IGNORECASE)
NO_LOOKUP = ("unknown", "unable", "offtopic", "act", "docs", "report", "hello", "thanks", "help", "log", "campaign")


class Variation:
    def __init__(self, lines: list[str]) -> None:
        self.lines, self.nouns = lines, nouns_of(lines)

    def epoch(self, chance: Random) -> Iterator[Example]:
        composer = Composer(self.lines, self.nouns, chance)
        for line in [*self.lines, *(composer.line() for _ in range(int(COMPOSED * len(self.lines))))]:
            # A composition can be ungrammatical, as when one condition takes the next one's first word.
            with suppress(BadLine):
                yield example(self.varied(line, chance))

    def varied(self, line: str, chance: Random) -> str:
        text, _, plan = line.rpartition(" => ")
        text = ALIKE.sub(lambda found: _alike(found[0], chance), text)
        if chance.random() < BUILT_IN:
            text, plan = _with_built_in(text, plan, chance)
        text = self._with_other_mentions(text, plan, chance)
        if chance.random() < LACKING and not plan.startswith(NO_LOOKUP):
            text, plan = _with_lacking(text, plan, chance)
        if chance.random() < FALSE_LINK:
            text = _with_false_links(text, chance)
        if chance.random() < TYPO:
            text = _with_typo(text, chance)
        if chance.random() < CHATTY and plan not in ("hello", "thanks") and not re.search(r"same|those|them", plan):
            opener, closer = (chosen(PHRASES[name], chance) for name in ("openers", "closers"))
            text = chance.choice([f"{opener} {text}", f"{text.rstrip('?.')} {closer}"])
        return f"{text.rstrip('?.') + chance.choice(['', '?', '.']) if chance.random() < 0.4 else text} => {plan}"

    def _with_other_mentions(self, text: str, plan: str, chance: Random) -> str:
        def other(match: re.Match[str]) -> str:
            prefix, words, label = match.groups("")
            directed = label[0] in "nf" and (
                NOT_A_NOUN.search(words.lower()) or re.search(rf"{label} (high|low)", plan)
            )
            if label[0] in "ncfvx" and text.count(f"|{label}]") == 1 and not directed and chance.random() < SWAPPED:
                words = chance.choice(self.nouns[label[0]])
            before = after = ""
            # Linking may find only a part of a mention.
            if label[0] in "ncf" and " " in words and not prefix and chance.random() < NARROWED:
                parts = words.split()
                at = max(range(len(parts)), key=lambda at: len(parts[at]) + 3 * chance.random())
                if FALSE_LINKS.issuperset(word.lower() for word in parts[:at] + parts[at + 1 :] if len(word) > 3):
                    before, words, after = " ".join([*parts[:at], ""]), parts[at], " ".join(["", *parts[at + 1 :]])
            weak = label[0] in "ncfvd" and chance.random() < WEAK
            return f"{before}{prefix}[{words}|{label.upper() if weak else label}]{after}"

        # A column's own name may hold the word that asks for a figure, as "total balance" does.
        named = r"\b(total|average|avg|number of) \[(?=[^|]*\|[nN])"
        return re.sub(named, lambda m: f"[{m[1]} " if chance.random() < WIDENED else m[0], MARK.sub(other, text))


def _alike(phrase: str, chance: Random) -> str:
    return chance.choice(OTHERS[phrase.lower()]) if chance.random() < REWORDED else phrase


def _with_built_in(text: str, plan: str, chance: Random) -> tuple[str, str]:
    marks = [mark for mark in MARK.finditer(text) if mark[3][0] in "nc" and not NOT_A_NOUN.search(mark[2].lower())]
    if not marks or not plan.startswith(
        ("count", "mean", "median", "sum", "min", "max", "list", "same", "share", "relate")
    ):
        return text, plan
    mark = chance.choice(marks)
    name, words = chance.choice([*PHRASES["built_in"][mark[3][0]].items()])
    if text.count(f"|{mark[3]}]") > 1 or re.search(rf"{mark[3]} (high|low|[>=] [01]\b)", plan):
        return text, plan
    return text.replace(mark[0], chosen(words, chance)), re.sub(rf"\b{mark[3]}\b", name, plan)


def _with_lacking(text: str, plan: str, chance: Random) -> tuple[str, str]:
    used = [mark for mark in MARK.finditer(text) if mark[3][0] in "ncfvNCFV" and mark[3].lower() in plan.split()]
    if not (used := [mark for mark in used if not IMPLIED.search(mark[2].lower())]):
        return text, plan
    label = chance.choice(used)[3]
    return re.sub(rf"\|{label}\]", f"|x{label[1:]}]", text, flags=re.IGNORECASE), "unknown"


def _with_false_links(text: str, chance: Random) -> str:
    own = [label.upper() for _, _, label in MARK.findall(text) if label[0] in "ncfNCF"][:2]

    def linked(word: re.Match[str]) -> str:
        if chance.random() > (0.4 if word[0].lower() in FALSE_LINKS else 0.03 * (len(word[0]) > 4)):
            return word[0]
        label = chance.choice([*own, *(f"{letter}{900 + word.start()}" for letter in "NNNNNNCCFFVV")])
        return f"[{word[0]}|{label.lower() if chance.random() < 0.05 else label}]"

    return UNMARKED_WORD.sub(linked, text)


def _with_typo(text: str, chance: Random) -> str:
    if not (words := [word for word in UNMARKED_WORD.finditer(text) if len(word[0]) > 3]):
        return text
    word = chance.choice(words)
    at = chance.randrange(word.start() + 1, word.end() - 1)
    return (
        text[:at]
        + chance.choice([text[at + 1] + text[at], text[at + 1], text[at] + text[at : at + 2]])
        + text[at + 2 :]
    )

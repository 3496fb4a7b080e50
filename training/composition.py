"""New examples, composed from the corpus and `phrases.yaml`, so that length and nesting are never new to the reader."""

import re
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from random import Random

import yaml

from training.corpus import MARK

PHRASES = yaml.load((Path(__file__).parent / "phrases.yaml").read_text(encoding="utf-8"), Loader=yaml.CBaseLoader)
CHOICE = re.compile(r"\{([^{}]*)\}")
HOLE = re.compile(r"<([a-z]+)(\d?)>")
# Such a word is a part of the sentence, or carries a direction, so no other can take its place.
NOT_A_NOUN = re.compile(
    r"(?:er|est|ed|ly|ers|\b(?:old|young|new|long|rich|wealthy|poor|far|big|earns?|pays?|spends?|make|arpu|arpa|aov|mrr|revenue))$"
)
CLIENTS = re.compile(
    r"\b(of|for|among|many|which|do|the|our|all|list|show) (customers|clients|members)\b", re.IGNORECASE
)
PERCENTAGE = re.compile(r"percent|share|proportion|fraction|portion|pct|(?<!\d)%", re.IGNORECASE)
FIGURES = ("churn", "retention", "count", "mean", "median", "sum", "min", "max", "stats", "std")
TAKE_A_GROUP = (
    *FIGURES,
    "list",
    "relate",
    "pockets",
    "drivers",
    "survival",
    "value",
    "calls",
    "change",
    "movers",
    "model",
)


def chosen(text: str, chance: Random) -> str:
    while CHOICE.search(text):
        text = CHOICE.sub(lambda match: chance.choice(match[1].split("|")), text)
    return re.sub(r":(?=\w\d+\])", "|", text)


def nouns_of(lines: list[str]) -> dict[str, list[str]]:
    """The words of the corpus's mentions, by their letter."""
    found = defaultdict(set)
    for line in lines:
        for _, words, label in MARK.findall(line):
            if label[0] not in "nf" or not NOT_A_NOUN.search(words.lower()):
                found[label[0]].add(words)
    return {letter: sorted(words) for letter, words in found.items()}


def _where(text: str, plan: str, test: str) -> str:
    """A percentage of all clients becomes one of the group."""
    if plan.startswith("count where") and PERCENTAGE.search(text):
        return f"{plan.replace('count where', 'share')} where {test}"
    return plan.replace("where ", f"where {test} and ") if "where " in plan else f"{plan} where {test}"


class Composer:
    def __init__(self, lines: list[str], nouns: dict[str, list[str]], chance: Random) -> None:
        self.nouns, self.chance = nouns, chance
        self.labels = 100
        pairs = (line.rpartition(" => ")[::2] for line in lines)
        self.short = [
            (text.rstrip("?.! "), plan)
            for text, plan in pairs
            if len(text) < 90 and not re.search(r"[.?!] ", text) and not re.search(r"\b(same|those|them|x\d)\b|;", plan)
        ]

    def line(self) -> str:
        makers = [self._framed, self._narrowed, self._qualified, self._split, self._dated, self._joined]
        text, plan = self.chance.choices(makers, [7, 2, 3, 1, 1, 2])[0]()
        return f"{text} => {plan}"

    def _base(self, heads: tuple[str, ...], without: str) -> tuple[str, str]:
        while True:
            text, plan = self.chance.choice(self.short)
            if plan.startswith(heads) and not re.search(rf"\b({without})\b", plan):
                return text, plan

    def _framed(self) -> tuple[str, str]:
        return self._filled(self.chance.choice(PHRASES["frames"]))

    def _narrowed(self) -> tuple[str, str]:
        text, plan = self._base(TAKE_A_GROUP, "left|risk|age|voice")
        words, test = self._test(leaving=plan.startswith(("count", "mean", "median", "sum", "list")))
        frame = self._filled(self.chance.choice(PHRASES["narrowed"]).replace("<test>", words).replace("<q>", "@"))[0]
        return frame.replace("@", text), _where(text, plan, test)

    def _qualified(self) -> tuple[str, str]:
        """The one place where a question names its clients gets a word before it."""
        text, plan = "", ""
        while len(CLIENTS.findall(text)) != 1:
            text, plan = self._base(TAKE_A_GROUP, "risk|age|voice|vs|by left|by \\(")
        words, test = self._filled(self.chance.choice(PHRASES["adjectives"]))
        return CLIENTS.sub(lambda found: f"{found[1]} {words} {found[2]}", text), _where(text, plan, test)

    def _who(self) -> tuple[str, str]:
        """A noun phrase such as "inactive Germans over 50"."""
        parts = [self._filled(one) for one in self.chance.sample(PHRASES["adjectives"], self.chance.choice([1, 1, 2]))]
        parts.append(self._filled(self.chance.choice(PHRASES["nouns"])))
        parts += [self._test()] if self.chance.random() < 0.6 else []
        return " ".join(words for words, _ in parts), " and ".join(test for _, test in parts if test)

    def _bands(self) -> tuple[str, str]:
        """Listed bands of the column n91, which may share their edges, have names and be open at either end."""
        step, gap = self.chance.choice([3, 5, 6, 10, 12, 20, 50, 100]), self.chance.randrange(2)
        edges = [step * at for at in sorted(self.chance.sample(range(1, 12), self.chance.randrange(2, 6)))]
        joint = self.chance.choice(["-", "-", " to "])
        bands = [(f"{low + gap}{joint}{high}", f"between {low + gap} {high}") for low, high in pairwise(edges)]
        first, last = (self._filled(self.chance.choice(PHRASES[end])) for end in ("first_band", "last_band"))
        bands.insert(0, (first[0].replace("#", str(edges[0])), first[1].replace("#", str(edges[0]))))
        bands.append((last[0].replace("#", str(edges[-1] + gap)), last[1].replace("#", str(edges[-1] + gap))))
        form = self.chance.choice(["{1}", "{1}", "{0} ({1})", "{0}: {1}", "{1} as {0}"])
        names = self.chance.choice(PHRASES["band_names"]).split(", ")
        words = ", ".join(form.format(name, text) for name, (text, _) in zip(names, bands, strict=False))
        return words, f"( {' vs '.join(f'n91 {test}' for _, test in bands)} )"

    def _split(self) -> tuple[str, str]:
        text, plan = self._base(FIGURES, "by")
        words, split = self._filled(
            f"{PHRASES['split']} {self.chance.choice(['<c> => <c>', '<f> => <f>', 'month => month'])}"
        )
        return f"{text} {words}", f"{plan} by {split}"

    def _dated(self) -> tuple[str, str]:
        text, plan = self._base((*FIGURES, "value lost", "pockets", "profile"), "in|month|quarter|year|day")
        words, period = self._filled("{in|for|during|} <p> => in <p>")
        return f"{words}, {text}" if self.chance.random() < 0.2 else f"{text} {words}", f"{plan} {period}"

    def _joined(self) -> tuple[str, str]:
        heads = (*TAKE_A_GROUP, "profile", "quality", "fairness", "drift", "weights", "share")
        (first, plan), second = self._base(heads, "@"), self._base(heads, "@")
        text, other = (re.sub(r"(?<=[|\s][ncfvdpiaNCFVD])(?=\d+\b)", "5", part) for part in second)
        return chosen(PHRASES["joined"], self.chance).replace("<q>", first).replace("<q2>", text), f"{plan} ; {other}"

    def _test(self, *, leaving: bool = False) -> tuple[str, str]:
        count = self.chance.choices([1, 2, 3], [12, 4, 1])[0]
        options = PHRASES["tests"] + PHRASES["tests"][:8] + PHRASES["leaving"] * 3 * leaving
        words, tests = zip(*map(self._filled, self.chance.sample(options, count)), strict=True)
        return self.chance.choice([" and ", ", ", " and "]).join(words), " and ".join(tests)

    def _filled(self, template: str) -> tuple[str, str]:
        """A template's question and plan, with the same thing in each hole of the same name."""
        text, _, plan = chosen(template, self.chance).partition(" => ")
        low = self.chance.choice([2, 3, 4, 5, 10, 12, 24, 30, 50, 600, 1000, 25000]) + self.chance.randrange(3)
        numbers = {"x": low, "y": low + self.chance.choice([1, 5, 20, low]), "age": self.chance.randrange(20, 80)}
        numbers["money"] = self.chance.choice(["50k", "$10,000", "100k", "250000", "1m", "£5,000"])
        numbers |= {"few": self.chance.randrange(3, 26), "share": self.chance.choice(["0.7", "60%", "0.35", "80%"])}
        fillers = {hole[0]: self._filler(hole[1], numbers) for hole in HOLE.finditer(text)}
        return HOLE.sub(lambda hole: fillers[hole[0]][0], text), HOLE.sub(lambda hole: fillers[hole[0]][1], plan)

    def _filler(self, name: str, numbers: dict[str, object]) -> tuple[str, str]:
        if name in numbers:
            return str(numbers[name]), str(numbers[name])
        if name == "test":
            return self._test()
        if name == "bands":
            return self._bands()
        if name == "who":
            return self._who()
        if name == "predicate":
            return self._filled(self.chance.choice(PHRASES["predicates"]))
        if name == "clients":
            return chosen(PHRASES["clients"], self.chance), ""
        self.labels += 1
        name = "x" if name == "l" else name
        words = chosen(PHRASES["periods"], self.chance) if name == "p" else self.chance.choice(self.nouns[name])
        return f"[{words}|{name}{self.labels}]", f"{name}{self.labels}"

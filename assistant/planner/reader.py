"""The second stage: a trained model writes plans for a marked question, under the grammar."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from lark.parsers.lalr_interactive_parser import InteractiveParser

from assistant.planner import grammar
from assistant.planner.encoding import Encoding
from assistant.planner.grammar import END, Symbol
from assistant.planner.mentions import Marked, Span

WEIGHTS = Path(__file__).parent / "weights"
BEAMS = 5
MAX_PLAN = 96
# A plan less likely than this is not followed further.
FLOOR = math.log(0.004)


@dataclass(frozen=True)
class Reading:
    symbols: tuple[Symbol, ...]
    probability: float


@dataclass(frozen=True)
class Readings:
    """Whole plans, the likeliest first, and for each span the chance that it names something which the table lacks."""

    plans: list[Reading]
    lacking: list[tuple[Span, float]]


@dataclass(frozen=True)
class _Beam:
    choices: tuple[int, ...]
    score: float
    state: InteractiveParser


class Vocabulary:
    """The corpus's words, commonest first. `everyday` words seldom name a column or a value."""

    def __init__(self) -> None:
        self.known: list[str] = facts()["known"].split()
        self.common = frozenset(self.known)
        self.everyday = frozenset(facts()["everyday"].split())

    def is_word(self, word: str) -> bool:
        """Whether it is English, and so no typo."""
        forms = (word.removesuffix(ending) for ending in ("", "s", "ed", "ers", "ing", "ly"))
        return word in self.common or any(len(form) > 3 and len(_encoding().pieces(form)) == 1 for form in forms)


vocabulary = cache(Vocabulary)


@cache
def facts() -> dict[str, Any]:
    loaded: dict[str, Any] = json.loads((WEIGHTS / "facts.json").read_text(encoding="utf-8"))
    return loaded


@cache
def _encoding() -> Encoding:
    return Encoding(str(WEIGHTS / "tokenizer.json"))


@cache
def _network(name: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # One thread is fastest for so little work, and always sums in the same order.
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(WEIGHTS / f"{name}.onnx", options, providers=["CPUExecutionProvider"])


def read(question: Marked) -> Readings:
    encoded = _encoding()(question)
    pieces = encoded.pieces[None]
    memory, lacking = _network("encoder").run(None, {"pieces": pieces, "features": encoded.features[None]})
    inputs = {"memory": memory, "pieces": pieces, "mentions": encoded.mentions[None]}
    odds = [lacking[0, encoded.spans == at].max(initial=-30) for at in range(len(question.spans))]
    return Readings(
        sorted(_search(inputs, question), key=lambda reading: -reading.probability),
        [(span, 1 / (1 + math.exp(-value))) for span, value in zip(question.spans, odds, strict=True)],
    )


def _search(inputs: dict[str, Any], question: Marked) -> Iterator[Reading]:
    """A beam search. A plan may end only once it has used every sure mention, or has said that it skips the rest."""
    symbols: list[Symbol] = [*grammar.keywords(), *question.mentions]
    sure = {span.mention for span in question.spans if span.mention and not span.weak}
    beams = [_Beam((symbols.index(END),), 0, grammar.started())]
    while beams and len(beams[0].choices) < MAX_PLAN:
        (steps,) = _network("decoder").run(None, inputs | {"plan": np.array([beam.choices for beam in beams])})
        scores = steps[:, -1, : len(symbols)] + np.array([[beam.score] for beam in beams])
        earlier, beams = beams, []
        for row, choice in sorted(np.argwhere(scores > FLOOR).tolist(), key=lambda at: -scores[*at]):
            beam, score = earlier[row], float(scores[row, choice])
            if len(beams) == BEAMS or (state := grammar.after(beam.state, symbols[choice])) is None:
                continue
            plan = tuple(symbols[at] for at in beam.choices[1:])
            if symbols[choice] not in (END, "skip"):
                beams.append(_Beam((*beam.choices, choice), score, state))
            elif symbols[choice] == "skip" or sure <= {*plan}:
                yield Reading(plan, math.exp(score))

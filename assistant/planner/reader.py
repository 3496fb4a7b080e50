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
from assistant.planner.encoding import MAX_PLAN, Encoding
from assistant.planner.grammar import END, Symbol
from assistant.planner.mentions import Marked, Span
from assistant.planner.words import generic_keys, stem, word_set

WEIGHTS = Path(__file__).parent / "weights"
BEAMS = 5
# A plan less likely than this is not followed further.
FLOOR = math.log(0.004)
LACKING = 0.0  # the log-odds above which a word is taken to name what the table lacks


@dataclass(frozen=True)
class Reading:
    symbols: tuple[Symbol, ...]
    probability: float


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
        self.everyday = frozenset(facts()["everyday"].split()) - word_set("callings")

    def is_whole(self, word: str) -> bool:
        """Whether it is a usual word in full, and no short form or compound."""
        return len(word) > 2 and word in self.common and len(_encoding().pieces(word)) == 1

    def is_word(self, word: str) -> bool:
        """Whether it is English, and so no typo."""
        forms = (word.removesuffix(ending) for ending in ("", "s", "ed", "er", "est", "ers", "ing", "ly"))
        return word in self.everyday or any(len(form) > 3 and len(_encoding().pieces(form)) == 1 for form in forms)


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


def read(question: Marked) -> tuple[list[Reading], list[Span]]:
    """Whole plans, and the words that name something which the table lacks."""
    encoded = _encoding()(question)
    pieces = encoded.pieces[None]
    memory, lacking = _network("encoder").run(None, {"pieces": pieces, "features": encoded.features[None]})
    inputs = {"memory": memory, "pieces": pieces, "mentions": encoded.mentions[None]}
    doubted = [question.spans[at] for at in np.unique(encoded.spans[lacking[0] > LACKING]) if at >= 0]
    telling = (
        span for span in doubted if stem(span.words) not in generic_keys() and span.words not in word_set("joints")
    )
    return list(_search(inputs, question)), [span for span in telling if span.end and not span.mention]


def _search(inputs: dict[str, Any], question: Marked) -> Iterator[Reading]:
    """A beam search. A plan may end only once it has used every sure mention, or has said that it skips the rest."""
    symbols: list[Symbol] = [*facts()["keywords"].split(), *question.mentions]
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

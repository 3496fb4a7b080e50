"""A marked question as the arrays that the reader takes, in training and in use."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from assistant.planner.mentions import KINDS, Marked, Span

MAX_PIECES_A_SPAN = 8
MAX_PLAN = 96  # symbols; the decoder has a place for each
FIRST, LAST = 101, 102  # BERT's [CLS] and [SEP]
FEATURES = len(KINDS) + 2


@dataclass(frozen=True)
class Encoded:
    pieces: NDArray[np.int64]
    features: NDArray[np.float32]  # for each piece: its mention's kind, whether it starts one, whether the link is weak
    mentions: NDArray[np.float32]  # for each mention: the weights that average its pieces
    spans: NDArray[np.int64]  # for each piece: its span's place, or -1


class Encoding:
    def __init__(self, tokenizer_file: str) -> None:
        tokenizer = Tokenizer.from_file(tokenizer_file)
        tokenizer.padding = tokenizer.truncation = None
        compiled = tokenizer.compile()
        self.pieces = lru_cache(50_000)(lambda words: compiled.encode(words).ids[1:-1][:MAX_PIECES_A_SPAN])

    def __call__(self, question: Marked) -> Encoded:
        own = [self.pieces(span.words) for span in question.spans]
        spans = np.array([-1, *(at for at, pieces in enumerate(own) for _ in pieces), -1])
        features = np.zeros((len(spans), FEATURES), np.float32)
        # One row even with no mention, since the decoder takes no empty array.
        mentions = np.zeros((max(len(question.mentions), 1), len(spans)), np.float32)
        start = 1
        for span, pieces in zip(question.spans, own, strict=True):
            if span.mention:
                _mark(features[start : start + len(pieces)], span, KINDS.index(span.mention.kind))
                mentions[question.mentions.index(span.mention), start : start + len(pieces)] = 1
            start += len(pieces)
        mentions /= np.maximum(mentions.sum(axis=1, keepdims=True), 1)
        return Encoded(
            np.array([FIRST, *(piece for pieces in own for piece in pieces), LAST]), features, mentions, spans
        )


def _mark(features: NDArray[np.float32], span: Span, kind: int) -> None:
    features[:, kind] = 1
    features[:1, -2] = 1
    features[:, -1] = span.weak

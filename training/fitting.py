"""The training loop."""

import sys
import time
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
import torch
from torch.nn import functional

from assistant.planner.encoding import MAX_PLAN, Encoding
from assistant.planner.grammar import keywords
from assistant.planner.mentions import Mention
from training.corpus import Example
from training.muon import Muon
from training.network import HALF, Decoder, Encoder
from training.variation import Variation

PIECES_A_BATCH = 768
PRETRAINED_RATE, NEW_RATE, MATRIX_RATE = 2.5e-4, 1e-3, 2e-3
WARM_UP = 0.04
SMOOTHING = 0.02
IGNORED = -100

Row = dict[str, np.ndarray]


def fit(variation: Variation, encoding: Encoding, epochs: int, seed: int) -> tuple[Encoder, Decoder]:
    torch.manual_seed(seed)
    encoder, decoder = Encoder(), Decoder(len(keywords()))
    optimisers = _optimisers(encoder, decoder)
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    for epoch in range(epochs):
        chance, started, total = Random(f"{seed} {epoch}"), time.process_time(), 0.0
        batches = list(_batches([_row(example, encoding) for example in variation.epoch(chance)], chance))
        for at, batch in enumerate(batches):
            done = (epoch + (at + 0.5) / len(batches)) / epochs
            for group, rate in zip(groups, (PRETRAINED_RATE, NEW_RATE, MATRIX_RATE), strict=True):
                group["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            with torch.autocast("cpu", torch.bfloat16, enabled=HALF):
                loss = _loss(encoder, decoder, batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_([*encoder.parameters(), *decoder.parameters()], 1.0, foreach=True)
            for optimiser in optimisers:
                optimiser.step()
                optimiser.zero_grad()
            total += loss.item()
        spent = time.process_time() - started
        print(f"epoch {epoch + 1} of {epochs}: loss {total / len(batches):.3f}, {spent:.0f} CPU s", file=sys.stderr)
    return encoder.eval(), decoder.eval()


def _optimisers(encoder: Encoder, decoder: Decoder) -> list[torch.optim.Optimizer]:
    """The new layers learn much faster under Muon. On the pretrained ones it would double a step's time."""
    layers = torch.nn.ModuleList([encoder.project, decoder.layers, decoder.point])
    matrices = [weights for weights in layers.parameters() if weights.ndim == 2]
    pretrained = [*encoder.layers.parameters(), *encoder.norm.parameters()]
    taken = {*matrices, *pretrained}
    new = [one for one in (*encoder.parameters(), *decoder.parameters()) if one.requires_grad and one not in taken]
    return [
        torch.optim.AdamW([{"params": pretrained}, {"params": new}], betas=(0.9, 0.98), fused=True),
        Muon(matrices),
    ]


def _row(example: Example, encoding: Encoding) -> Row:
    encoded, words, mentions = encoding(example.question), keywords(), example.question.mentions
    plan = [len(words) + mentions.index(s) if isinstance(s, Mention) else words.index(s) for s in example.plan]
    return {
        "pieces": encoded.pieces,
        "features": encoded.features,
        "mentions": encoded.mentions,
        "lacking": np.isin(encoded.spans, [*example.lacking]).astype(np.float32),
        "plan": np.array([0, *plan]),  # the end mark also starts a plan
        # What is lacking is told by its own output alone, which leaves the plans to questions that have one.
        "following": np.array([IGNORED] * (len(plan) + 1) if example.lacking else [*plan, 0]),
    }


def _batches(rows: list[Row], chance: Random) -> Iterator[dict[str, torch.Tensor]]:
    """Questions of like length go together, so that little time goes to padding."""
    groups: list[list[Row]] = [[]]
    fitting = (row for row in rows if len(row["plan"]) <= MAX_PLAN)
    for row in sorted(fitting, key=lambda row: len(row["pieces"]) + 2 * chance.random()):
        if (len(groups[-1]) + 1) * len(row["pieces"]) > PIECES_A_BATCH:
            groups.append([])
        groups[-1].append(row)
    chance.shuffle(groups)
    for group in groups:
        yield {name: _padded([row[name] for row in group], IGNORED * (name == "following")) for name in group[0]}


def _padded(arrays: Sequence[np.ndarray], filler: int) -> torch.Tensor:
    stacked = np.full((len(arrays), *np.max([array.shape for array in arrays], axis=0)), filler, arrays[0].dtype)
    for target, array in zip(stacked, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(stacked)


def _loss(encoder: Encoder, decoder: Decoder, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    memory, lacking = encoder(batch["pieces"], batch["features"])
    scores, steps = decoder(memory, batch["pieces"], batch["mentions"], batch["plan"]), batch["following"] != IGNORED
    wrong = functional.nll_loss(scores[steps], batch["following"][steps], reduction="sum")
    # Some labels are wrong, so no plan should become certain.
    overconfident = -scores[steps][:, : len(keywords())].mean(-1).sum() * SMOOTHING / 10
    words = batch["pieces"] != 0
    missed = functional.binary_cross_entropy_with_logits(
        lacking[words].float(), batch["lacking"][words], reduction="sum"
    )
    return (wrong + overconfident + missed) / len(memory)

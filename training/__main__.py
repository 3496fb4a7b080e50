"""`python -m training` rebuilds the reader's weights; `python -m training check [FILE ...]` checks the corpus."""

import sys
from pathlib import Path

import click

from training.corpus import BadLine, example, lines, vocabulary

EPOCHS = 12
SEED = 0


@click.group(invoke_without_command=True)
@click.option("--epochs", default=EPOCHS, show_default=True)
@click.option("--seed", default=SEED, show_default=True)
@click.option("--output", type=Path, default=Path(__file__).parents[1] / "assistant/planner/weights")
@click.pass_context
def train(context: click.Context, epochs: int, seed: int, output: Path) -> None:
    if context.invoked_subcommand:
        return
    from huggingface_hub import hf_hub_download

    from assistant.planner.encoding import Encoding
    from assistant.planner.grammar import keywords
    from training.export import export, fingerprint
    from training.fitting import fit
    from training.network import BASE_MODEL, REVISION
    from training.variation import Variation

    corpus, tokenizer = list(lines()), hf_hub_download(BASE_MODEL, "tokenizer.json", revision=REVISION)
    facts = {"base": BASE_MODEL, "sources": fingerprint(), "examples": len(corpus), "epochs": epochs, "seed": seed}
    facts |= vocabulary(corpus) | {"keywords": " ".join(keywords())}
    export(*fit(Variation(corpus), Encoding(tokenizer), epochs, seed), tokenizer, facts, output)


@train.command()
@click.argument("files", nargs=-1, type=Path)
def check(files: tuple[Path, ...]) -> None:
    """Names the lines that break the grammar."""
    faults = 0
    for line in lines([*files]):
        try:
            example(line)
        except BadLine as error:
            faults += 1
            print(f"{line}\n    {error}")
    sys.exit(bool(faults))


train()

"""Trains the voice model on EmoDB, then hears the calls of a speaker that it was not trained on.

EmoDB is by Burkhardt, Paeschke, Rolfes, Sendlmeier and Weiss (TU Berlin). The first run downloads VGG16 (553 MB).

    python examples/emodb.py
"""

import os
import shutil
import tempfile
from pathlib import Path

import pandas as pd

from churn_engine.workspace.build import build
from churn_engine.workspace.workspace import Workspace

EMODB = Path(os.environ.get("CHURN_ASSISTANT_SHARED", "../shared")) / "data/emodb"


def write_bank(folder: Path) -> pd.DataFrame:
    """Nine speakers' clips are labelled. Each clip of the last is an unlabelled call by a client of its own."""
    shutil.copytree(EMODB / "flac", folder / "flac")  # a table may name only audio inside its own folder
    clips = pd.read_csv(EMODB / "clips.csv", dtype=str).rename(columns={"file": "audio"})
    new = clips["speaker"] == clips["speaker"].max()
    callers = clips[new].assign(client_id=clips["audio"].str[5:12], date="2026-06-30")
    calls = pd.concat([clips[~new], callers.drop(columns="emotion")])
    calls[["client_id", "date", "audio", "emotion", "speaker"]].to_csv(folder / "calls.csv", index=False)
    callers[["client_id", "age"]].to_csv(folder / "clients.csv", index=False)
    return callers


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        callers = write_bank(folder / "bank")
        run = build(Workspace(folder / "workspace"), folder / "bank")
        print(run.cards["voice"])
        heard = callers.merge(run.export()[["client_id", "voice_emotion"]])
    print("The new speaker's calls:", pd.crosstab(heard["emotion"], heard["voice_emotion"]), sep="\n")


if __name__ == "__main__":
    main()

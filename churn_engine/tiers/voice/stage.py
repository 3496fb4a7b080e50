"""The voice signal: whether a client's latest call sounded negative."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import pandas as pd

from churn_engine.errors import Unsupported
from churn_engine.schema import Column
from churn_engine.settings import Settings
from churn_engine.stage import Inputs, Trained
from churn_engine.tiers.voice.calls import latest_calls, read_calls, snapshots


@dataclass(frozen=True)
class VoiceStage:
    name: ClassVar[str] = "voice"
    columns: ClassVar[tuple[Column, ...]] = (
        Column(
            name="voice_emotion",
            kind="category",
            role="score",
            title="voice emotion",
            aliases=("call emotion", "emotion", "voice"),
            note="Negative (anger, sadness) or positive (happiness, neutral) in the latest call; blank without one.",
        ),
    )

    call_days: int

    @classmethod
    def train(cls, inputs: Inputs, settings: Settings) -> Trained[Self]:
        calls = read_calls(inputs.bank.calls)
        if calls["emotion"].isna().all():
            raise Unsupported("Voice emotion needs a calls table with client_id, date and emotion or labelled audio.")
        stage = cls(settings.tiers.call_days)
        return Trained(stage, stage.score(inputs), {"calls": len(calls)}, "# Voice emotion\n")

    def score(self, inputs: Inputs) -> pd.DataFrame:
        keys = inputs.features.keys
        return latest_calls(
            read_calls(inputs.bank.calls), keys["client_id"], snapshots(keys, inputs.bank), self.call_days
        )

    def save(self, folder: Path) -> None:
        (folder / "voice.json").write_text(json.dumps({"call_days": self.call_days}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / "voice.json").read_text()))

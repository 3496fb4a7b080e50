"""The voice signal: whether a client's latest call sounded negative.

The audio libraries are imported only where there is audio to hear: they take seconds, and need VGG16's weights.
"""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import pandas as pd

from churn_engine.errors import Unsupported, UserError
from churn_engine.reports.tiers import HeadReport, UnusableClip, VoiceReport
from churn_engine.schema import Column, JsonFile, score_column
from churn_engine.settings import Settings, VoiceSettings
from churn_engine.stage import Inputs, Trained
from churn_engine.tiers.voice.calls import (
    NOT_FOUND,
    labelled_clips,
    latest_calls,
    read_calls,
    require_enough,
    snapshots,
    worth_hearing,
)
from churn_engine.tiers.voice.card import voice_card
from churn_engine.tiers.voice.head import Head
from churn_engine.wording import counted

log = logging.getLogger(__name__)

NAMED_IN_WARNING = 10
NO_HEAD = "no voice model to hear it"
NO_EMOTION = (
    "Voice emotion needs calls with client_id, date and anger, sadness, happiness, neutral, negative or positive."
)


class Setup(JsonFile):
    """What scoring needs besides the head. `fingerprint` identifies the features that the head was trained on."""

    name: ClassVar[str] = "setup"

    call_days: int
    voice: VoiceSettings
    fingerprint: str | None = None


@dataclass(frozen=True)
class VoiceStage:
    name: ClassVar[str] = "voice"
    columns: ClassVar[tuple[Column, ...]] = (
        score_column(
            "voice_emotion",
            "category",
            "Negative (anger, sadness) or positive (happiness, neutral) in the latest call; blank without one.",
            aliases=("call emotion", "emotion", "voice"),
        ),
    )

    setup: Setup
    head: Head | None = None

    @classmethod
    def train(cls, inputs: Inputs, settings: Settings) -> Trained[Self]:
        if inputs.bank.calls is None:
            raise Unsupported("Voice emotion needs a calls table with client_id, date, and emotion or audio.")
        calls = read_calls(inputs.bank.calls)
        stage = cls(Setup(call_days=settings.tiers.call_days, voice=settings.voice))
        unusable: dict[str, str] = {}
        try:
            stage, head_report = stage._with_head(labelled_clips(calls), unusable)
            no_head = None
        except Unsupported as reason:
            head_report, no_head = None, str(reason)
            if calls["audio"].notna().any():
                log.warning("%s", reason)
        calls = stage._heard(calls, inputs, unusable)
        of_clients = calls.dropna(subset=["client_id", "date", "emotion"])
        if stage.head is None and of_clients.empty:
            raise Unsupported(no_head if calls["audio"].notna().any() else NO_EMOTION)
        report = VoiceReport(
            call_days=settings.tiers.call_days,
            cache_days=settings.voice.cache_days,
            calls={source: int((of_clients["source"] == source).sum()) for source in ("given", "heard")},
            set_aside=int(calls["set_aside"].sum()),
            head=head_report,
            no_head=no_head,
            unusable=[UnusableClip(audio=audio, reason=reason) for audio, reason in sorted(unusable.items())],
        )
        return Trained(stage, stage._scores(calls, inputs), report, voice_card(report))

    def score(self, inputs: Inputs) -> pd.DataFrame:
        return self._scores(self._heard(read_calls(inputs.bank.calls), inputs, {}), inputs)

    def save(self, folder: Path) -> None:
        self.setup.save(folder)
        if self.head:
            self.head.save(folder / "head.npz")

    @classmethod
    def load(cls, folder: Path) -> Self:
        setup = Setup.load(folder)
        return cls(setup, Head.load(folder / "head.npz") if setup.fingerprint else None)

    def _with_head(self, clips: pd.DataFrame, unusable: dict[str, str]) -> tuple[Self, HeadReport]:
        missing = [audio for audio in clips["audio"] if not Path(audio).is_file()]
        unusable.update(dict.fromkeys(missing, NOT_FOUND))
        require_enough(clips[~clips["audio"].isin(missing)], unusable)  # before any download
        from churn_engine.tiers.voice.listener import Listener
        from churn_engine.tiers.voice.training import read_examples, train_head

        listener = Listener(self.setup.voice)
        head, report = train_head(read_examples(clips, listener, unusable), speakers_known=not clips["anonymous"].any())
        setup = self.setup.model_copy(update={"fingerprint": listener.fingerprint})
        return replace(self, setup=setup, head=head), report

    def _heard(self, calls: pd.DataFrame, inputs: Inputs, unusable: dict[str, str]) -> pd.DataFrame:
        """The calls, with an emotion from the audio where none was given. What fails is added to `unusable`."""
        keys = inputs.features.keys
        wanted = worth_hearing(calls, keys["client_id"], snapshots(keys, inputs.bank), self.setup.call_days)
        audio = calls.loc[wanted, "audio"]
        heard = audio.map(self._emotions(audio, unusable) if wanted.any() else {}).astype("str")
        if unusable:
            named = [f"{Path(path).name} ({why})" for path, why in sorted(unusable.items())[:NAMED_IN_WARNING]]
            log.warning("%s could not be used, among them %s.", counted(len(unusable), "recording"), "; ".join(named))
        return calls.assign(emotion=calls["emotion"].fillna(heard), source=calls["source"].mask(wanted, "heard"))

    def _emotions(self, audio: pd.Series, unusable: dict[str, str]) -> dict[str, str]:
        if (head := self.head) is None:
            unusable.update(dict.fromkeys(audio, NO_HEAD))
            return {}
        from churn_engine.tiers.voice.listener import Listener, each_usable

        listener = Listener(self.setup.voice)
        if listener.fingerprint != self.setup.fingerprint:
            raise UserError(
                "VGG16's weights or the audio features changed since the voice model was trained. Build again."
            )
        log.info("Listening to %s", counted(len(audio), "call"))
        return each_usable(audio, lambda path: str(head.predict(listener.features(path))), unusable)

    def _scores(self, calls: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
        keys = inputs.features.keys
        return latest_calls(calls, keys["client_id"], snapshots(keys, inputs.bank), self.setup.call_days)

"""From a table of calls to the one call that counts for each client and month."""

from collections.abc import Collection
from importlib.resources import files

import pandas as pd
import yaml

from churn_engine.data.bank import Bank
from churn_engine.errors import Unsupported
from churn_engine.wording import counted

# The paper's proposition P3. A table may also give the class alone.
CLASSES = {
    "anger": "negative",
    "sadness": "negative",
    "negative": "negative",
    "happiness": "positive",
    "neutral": "positive",
    "positive": "positive",
}
MIN_CLIPS = 10
MIN_SPEAKERS = 3
NOT_FOUND = "file not found"


def read_calls(table: pd.DataFrame | None) -> pd.DataFrame:
    """The table with every optional column and `emotion` under our names. Any other emotion is `set_aside`."""
    text = dict.fromkeys(["client_id", "audio", "emotion", "speaker"], "str")
    calls = (pd.DataFrame() if table is None else table).reindex(columns=[*text, "date"])
    calls = calls.astype({**text, "date": "datetime64[us]"}).reset_index(drop=True)
    spellings = yaml.safe_load(files("prompts").joinpath("voice/emotions.yaml").read_text(encoding="utf-8"))
    names = {spelling: name for name, usual in spellings.items() for spelling in usual}
    named = calls["emotion"].str.strip().str.lower().map(names).astype("str")
    return calls.assign(emotion=named, source="given", set_aside=named.isna() & calls["emotion"].notna())


def labelled_clips(calls: pd.DataFrame) -> pd.DataFrame:
    """The calls with audio and an emotion. A missing `speaker` is the client, or else unique to the clip."""
    clips = calls.dropna(subset=["audio", "emotion"])
    known = clips["speaker"].fillna("client " + clips["client_id"])
    return clips.assign(speaker=known.fillna(clips["audio"]), anonymous=known.isna())


def require_enough(clips: pd.DataFrame, unusable: Collection[str]) -> None:
    """Speakers are left out twice over, to choose the head and to judge it, and each class must outlast that."""
    for side in ("negative", "positive"):
        of_side = clips[clips["emotion"].map(CLASSES) == side]
        if len(of_side) < MIN_CLIPS or of_side["speaker"].nunique() < MIN_SPEAKERS:
            lost = f" ({counted(len(unusable), 'recording')} could not be used)" if unusable else ""
            raise Unsupported(
                f"Hearing emotion needs {MIN_CLIPS} labelled clips from {MIN_SPEAKERS} speakers in each class, "
                f"and there are {len(of_side)} {side} ones from {of_side['speaker'].nunique()}{lost}. "
                "Add rows with audio, emotion and speaker to the calls table."
            )


def snapshots(keys: pd.DataFrame, bank: Bank) -> pd.Series:
    """The last day that each row may know of: its month's last day, or without months any client's latest date."""
    if "month" in keys:
        return (keys["month"] + pd.offsets.MonthEnd(0)).astype("datetime64[us]")
    dated = [table for name, table in bank.tables.items() if name != "clients" and "date" in table]
    dates = pd.Series([table["date"][table["client_id"].notna()].max() for table in dated if "client_id" in table])
    return pd.Series(pd.to_datetime(dates).dt.normalize().max(), index=keys.index, dtype="datetime64[us]")


def worth_hearing(calls: pd.DataFrame, client_ids: pd.Series, days: pd.Series, call_days: int) -> pd.Series:
    """The calls with audio alone that could count for one of these rows. No other voice is analysed."""
    in_time = calls["date"].dt.normalize().between(days.min() - pd.Timedelta(days=call_days), days.max())
    return calls["audio"].notna() & calls["emotion"].isna() & calls["client_id"].isin(client_ids.unique()) & in_time


def latest_calls(calls: pd.DataFrame, client_ids: pd.Series, days: pd.Series, call_days: int) -> pd.DataFrame:
    """The score columns: each row's latest call with a known emotion, at most `call_days` before its day."""
    known = calls.dropna(subset=["client_id", "date", "emotion"])
    known = known.assign(day=known["date"].dt.normalize(), voice_emotion=known["emotion"].map(CLASSES).astype("str"))
    # The last row wins, so of calls at the same moment a negative one counts, whatever the table's order.
    known = known.sort_values(["date", "voice_emotion", "source", "emotion"], ascending=[True, False, False, False])
    rows = pd.DataFrame({"client_id": client_ids.astype("str"), "day": days}).dropna().sort_values("day")
    found = pd.merge_asof(rows, known, on="day", by="client_id", tolerance=pd.Timedelta(days=call_days))
    found = found.set_index(rows.index).reindex(client_ids.index)
    return pd.DataFrame(
        {
            "voice_emotion": found["voice_emotion"],
            "_voice_date": found["date"],
            "_voice_detail": found["emotion"].where(found["emotion"] != found["voice_emotion"]),
            "_voice_source": found["source"].astype("str"),
        }
    )

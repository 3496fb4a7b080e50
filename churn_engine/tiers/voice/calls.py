"""From a table of calls to the one call that counts for each client and month."""

from importlib.resources import files

import pandas as pd
import yaml

from churn_engine.data.bank import Bank

# The paper's proposition P3. A table may also give the class alone.
CLASSES = {
    "anger": "negative",
    "sadness": "negative",
    "negative": "negative",
    "happiness": "positive",
    "neutral": "positive",
    "positive": "positive",
}


def read_calls(table: pd.DataFrame | None) -> pd.DataFrame:
    """The table with every optional column, `emotion` under our names, and `spelled` as the bank wrote it."""
    text = dict.fromkeys(["client_id", "audio", "emotion", "speaker"], "str")
    calls = (pd.DataFrame() if table is None else table).reindex(columns=[*text, "date"])
    calls = calls.astype({**text, "date": "datetime64[us]"}).reset_index(drop=True)
    spellings = yaml.safe_load(files("prompts").joinpath("voice/emotions.yaml").read_text(encoding="utf-8"))
    names = {spelling: name for name, listed in spellings.items() for spelling in listed}
    named = calls["emotion"].str.strip().str.lower().map(names).astype("str")
    return calls.assign(spelled=calls["emotion"], emotion=named, source="given")


def snapshots(keys: pd.DataFrame, bank: Bank) -> pd.Series:
    """The last day that each row may know of: its month's last day, or without months the data's latest date."""
    if "month" in keys:
        return (keys["month"] + pd.offsets.MonthEnd(0)).astype("datetime64[us]")
    dates = pd.Series(
        [table["date"].max() for name, table in bank.tables.items() if name != "clients" and "date" in table]
    )
    return pd.Series(pd.to_datetime(dates).dt.normalize().max(), index=keys.index, dtype="datetime64[us]")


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

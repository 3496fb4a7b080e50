"""Scoring in parts gives what one pass over the whole bank gives. This needs no Spark."""

from dataclasses import replace

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from churn_engine import partitions, pipeline
from churn_engine.data.bank import Bank
from churn_engine.features.builder import FeatureBuilder
from churn_engine.settings import Settings
from churn_engine.tiers.voice.stage import VoiceStage


def in_parts(bank, starts, builder, stages, months):
    front = partitions.frontier(bank)
    parts = [partitions.score_part(part, front, builder, stages, months) for part in partitions.split(bank, starts)]
    return pd.concat([part.rows for part in parts], ignore_index=True)


@pytest.mark.parametrize("months", [None, 1])
def test_parts_equal_the_whole_also_where_a_part_holds_only_leavers_or_no_one(demo_workspace, months):
    run, starts = demo_workspace.run(), ["", "c000380", "c000760", "nobody"]
    bank = run.bank()
    last_seen = bank.clients.groupby("client_id")["month"].max()
    bank = bank.only(set(last_seen.index[(last_seen.index < "C000760") | (last_seen < last_seen.max())]))
    bank = replace(bank, literacy=bank.literacy.drop(columns="date"))  # which counts in the bank's latest month alone
    assert list(partitions.split(bank, starts))[2].clients["month"].max() < bank.clients["month"].max()
    whole = pipeline.score(pipeline.unscored(bank, run.builder), run.stages).rows
    expected = whole[whole["month"] == whole["month"].max()] if months else whole
    found = in_parts(bank, starts, run.builder, run.stages, months)
    assert_frame_equal(found, expected.reset_index(drop=True), rtol=1e-9)


def test_without_months_a_call_is_as_old_as_the_whole_banks_last_date_makes_it():
    calls = pd.DataFrame(
        {"client_id": ["a", "c"], "date": pd.to_datetime(["2020-01-01", "2025-01-01"]), "emotion": "anger"}
    )
    bank = Bank(pd.DataFrame({"client_id": ["a", "b", "c"]}), (), calls=calls)
    builder = FeatureBuilder.fit(bank, Settings())
    voice = VoiceStage.train(pipeline.unscored(bank, builder), Settings()).model
    rows = in_parts(bank, ["", "b", "c"], builder, [voice], 1)
    assert rows["voice_emotion"].fillna("none").tolist() == ["none", "none", "negative"]


def test_the_latest_date_counts_in_every_part_also_when_its_client_is_no_longer_listed():
    dates = pd.to_datetime(["2025-01-05", "2025-02-05", "2025-03-05"])
    payments = pd.DataFrame({"client_id": ["a", "b", "gone"], "date": dates, "amount": -1.0, "institution": "X"})
    bank = Bank(pd.DataFrame({"client_id": ["a", "b"]}), (), transactions=payments)
    rows = in_parts(bank, ["", "b", "c"], FeatureBuilder(inputs=(), history=None), [], 1)
    assert rows.to_numpy().tolist() == [[client, pd.Timestamp("2025-03-01")] for client in "ab"]


def test_spellings_of_one_id_share_a_part():
    ids = pd.Series(["007", "7", "AB1", "ab1", "0", None, "69"], dtype="str")
    assert partitions.part_numbers(ids, ["", "7", "ab1"]).tolist() == [1, 1, 2, 2, 0, 0, 0]

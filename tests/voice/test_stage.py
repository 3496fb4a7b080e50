import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from churn_engine.data.bank import Bank
from churn_engine.errors import Unsupported, UserError
from churn_engine.features.table import Features
from churn_engine.settings import Settings
from churn_engine.stage import Inputs
from churn_engine.tiers.voice.stage import VoiceStage
from churn_engine.workspace.workspace import Workspace
from tools.registry import call_tool
from tools.toolbox.model_performance.arguments import ModelPerformance
from tools.view import View

DAY = pd.Timestamp("2026-06-30")


def inputs_of(calls, clients, months=None):
    keys = pd.DataFrame({"client_id": list(clients)})
    if months is not None:
        keys = keys.merge(pd.DataFrame({"month": months}), how="cross")
    return Inputs(Bank(keys, (), calls=pd.DataFrame(calls)), keys, Features(keys, keys[[]], {}), keys[[]])


def values(scores, column="voice_emotion"):
    return scores[column].fillna("unknown").tolist()


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 12), st.booleans()), min_size=1, max_size=8))
def test_each_month_takes_the_latest_call_that_it_could_know(drawn):
    calls = [(client, pd.Timestamp("2026-01-01") + pd.Timedelta(days=15 * step), bad) for client, step, bad in drawn]
    table = [{"client_id": one, "date": date, "emotion": "sad" if bad else "Positive"} for one, date, bad in calls]
    inputs, expected = inputs_of(table, "abc", pd.date_range("2026-01", "2026-08", freq="MS")), []
    for client, month in inputs.clients.itertuples(index=False):
        end = month.replace(day=month.days_in_month)
        known = [(date, bad) for one, date, bad in calls if one == client and 0 <= (end - date).days <= 90]
        expected.append(("negative" if max(known)[1] else "positive") if known else "unknown")
    assert values(VoiceStage.train(inputs, Settings()).scores) == expected


def test_without_months_calls_count_back_from_the_latest_date():
    calls = {
        "client_id": list("abcd"),
        "date": DAY - pd.to_timedelta(["-23h", "90D", "91D", "1D"]),
        "emotion": [" Angry", "positive", "anger", "bored"],
    }
    trained = VoiceStage.train(inputs_of(calls, "abcd"), Settings())
    assert values(trained.scores) == ["negative", "positive", "unknown", "unknown"]
    assert values(trained.scores, "_voice_detail") == ["anger", "unknown", "unknown", "unknown"]
    assert "1 call: a given emotion" in trained.card


def test_the_date_of_a_training_clip_does_not_make_clients_calls_too_old():
    calls = {"client_id": ["a", None], "date": [DAY, DAY + pd.Timedelta(days=200)], "emotion": "anger"}
    assert values(VoiceStage.train(inputs_of(calls, "a"), Settings()).scores) == ["negative"]


def test_given_emotions_load_no_audio_library(tmp_path):
    (tmp_path / "clients.csv").write_text("client_id,age\na,30\nb,40\n")
    (tmp_path / "calls.csv").write_text("client_id,date,emotion\na,2026-06-30,anger\n")
    script = """
import sys, pathlib
from churn_engine.workspace.build import build, Workspace
run = build(Workspace(pathlib.Path("workspace")), pathlib.Path())
print(run.export()["voice_emotion"].tolist(), {"librosa", "onnxruntime", "huggingface_hub"} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "['negative', nan] set()\n", result.stderr


@pytest.fixture(scope="module")
def calls(tmp_path_factory, labelled, voice):
    folder = tmp_path_factory.mktemp("calls")
    soundfile.write(folder / "a.mp3", np.column_stack([voice("anger", 14, 44100, speaker=5)] * 2), 44100)
    soundfile.write(folder / "b.ogg", voice("happiness", 2, 8000, speaker=6), 8000)
    soundfile.write(folder / "c.wav", np.zeros(16000), 8000)
    (folder / "d.flac").write_text("not audio")
    audio = [str(folder / name) for name in ("a.mp3", "b.ogg", "c.wav", "d.flac", "e.wav")]
    own = pd.DataFrame({"client_id": list("abcde"), "date": DAY, "audio": audio})
    earlier = pd.DataFrame({"client_id": ["d"], "date": DAY - pd.Timedelta(days=9), "emotion": "sadness"})
    return pd.concat([labelled, own, earlier], ignore_index=True)


@pytest.fixture(scope="module")
def trained(calls, narrow_vgg):
    return VoiceStage.train(inputs_of(calls, "abcde"), Settings(voice=narrow_vgg))


def test_new_voices_are_heard_and_bad_recordings_are_listed(trained):
    assert values(trained.scores, "_voice_detail") == ["anger", "happiness", "unknown", "sadness", "unknown"]
    assert values(trained.scores, "_voice_source") == ["heard", "heard", "unknown", "given", "unknown"]
    assert [(clip.audio.split("/")[-1], clip.reason.split(",")[0]) for clip in trained.report.unusable] == [
        ("c.wav", "silent"),
        ("d.flac", "broken"),
        ("e.wav", "file not found"),
    ]
    assert "32 labelled clips of 4 speakers" in trained.card and "may flatter" not in trained.card


def test_a_stored_model_and_another_order_of_rows_give_the_same(trained, calls, narrow_vgg, tmp_path):
    inputs = inputs_of(calls.iloc[::-1], "abcde")
    trained.model.save(tmp_path)
    pd.testing.assert_frame_equal(VoiceStage.load(tmp_path).score(inputs), trained.scores)
    again = VoiceStage.train(inputs, Settings(voice=narrow_vgg))
    assert again.report == trained.report
    assert again.model.head.intercept.tolist() == trained.model.head.intercept.tolist()


def test_a_head_refuses_other_weights(trained, calls, other_vgg):
    stage = replace(trained.model, setup=trained.model.setup.model_copy(update={"voice": other_vgg}))
    with pytest.raises(UserError, match="Build again"):
        stage.score(inputs_of(calls, "abcde"))


def test_classes_alone_train_a_head_and_unnamed_speakers_are_flagged(calls, narrow_vgg):
    classes = {"anger": "negative", "sadness": "negative", "happiness": "positive", "neutral": "positive"}
    table = calls.drop(columns="speaker").assign(emotion=calls["emotion"].map(classes))
    result = VoiceStage.train(inputs_of(table, "ab"), Settings(voice=narrow_vgg))
    assert values(result.scores) == ["negative", "positive"]
    assert "may flatter" in result.card


def test_too_few_labelled_clips_give_the_cause_and_keep_given_emotions(calls, tmp_path):
    few, no_weights = calls[~calls["speaker"].isin(["0", "1"])], Settings(voice={"weights": str(tmp_path)})
    result = VoiceStage.train(inputs_of(few, "abcde"), no_weights)
    assert values(result.scores) == ["unknown", "unknown", "unknown", "negative", "unknown"]
    with pytest.raises(Unsupported, match="there are 8 negative ones from 2"):
        VoiceStage.train(inputs_of(few.iloc[:-1], "abcde"), no_weights)


def build_from_clips(cli, folder, clips, voice_settings):
    """Builds from a folder that holds labelled clips and nothing else."""
    (folder / "bank").mkdir()
    names = [Path(shutil.copy(audio, folder / "bank")).name for audio in clips["audio"]]
    clips.assign(audio=names).to_csv(folder / "bank/calls.csv", index=False)
    (folder / "workspace.toml").write_text(f"[voice]\nweights = '{voice_settings.weights}'\n")
    cli("build", folder / "bank", "--workspace", folder)
    return Workspace(folder).run()


def test_labelled_clips_alone_build_a_card(cli, tmp_path, labelled, narrow_vgg):
    run = build_from_clips(cli, tmp_path, labelled, narrow_vgg)
    assert "| VGG16 head | As recorded | 1.000 |" in run.cards["voice"]
    view = View.now(Workspace(tmp_path))
    results, confusion = call_tool(view, ModelPerformance(model="voice"))
    assert "balanced accuracy of 100.0%" in results.summary
    assert sum(sum(row[1:]) for row in confusion.rows) == len(labelled)


def test_an_erasure_empties_the_voice_cache_and_forgets_the_recordings(cli, tmp_path, labelled, narrow_vgg, cache):
    own = labelled.head(2).assign(client_id=["K-00017", "K-00018"], date=DAY, emotion=None, speaker=None)
    silent = tmp_path / "call with K-00017.wav"
    soundfile.write(silent, np.zeros(16000), 8000)
    run = build_from_clips(cli, tmp_path, pd.concat([labelled, own, own.head(1).assign(audio=silent)]), narrow_vgg)
    assert "K-00017" in run.reports.voice.unusable[0].audio
    tomorrow = time.time() + 86400
    os.utime(next(cache.iterdir()), (tomorrow, tomorrow))  # as on a share whose clock is ahead

    cli("erase", "K-00019", "--workspace", tmp_path, fails=True)
    assert list(cache.iterdir())
    cli("erase", "K-00017", "--workspace", tmp_path)

    run = Workspace(tmp_path).run()
    assert not list(cache.iterdir())
    assert "K-00017" not in run.reports.voice.model_dump_json() + run.cards["data"] + run.bank().calls.to_csv()
    assert run.export()[["client_id", "voice_emotion"]].to_numpy().tolist() == [["K-00018", "negative"]]


@pytest.mark.heavy
def test_emodb_on_speakers_left_out(cli, tmp_path, shared):
    clips = pd.read_csv(shared / "data/emodb/clips.csv", dtype=str)
    clips = clips[["speaker", "emotion"]].assign(audio=[str(shared / "data/emodb" / file) for file in clips["file"]])
    head = build_from_clips(cli, tmp_path, clips, Settings().voice).report("voice")["head"]
    assert (head["clips"], head["folds"]) == (339, 10)
    assert head["model"]["recorded"]["balanced_accuracy"] >= 0.88
    assert head["model"]["telephone"]["balanced_accuracy"] >= 0.85

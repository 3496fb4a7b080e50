import pandas as pd
import pytest
from scipy.special import expit

from churn_engine.errors import UserError
from churn_engine.notebook import Engine
from tests.small_bank import small_table


def test_a_frame_gives_the_scores_that_its_file_gives(small_workspace, tmp_path):
    engine = Engine(tmp_path / "notebook")
    scores = engine.build(small_table().set_index("Customer ID"))
    pd.testing.assert_frame_equal(scores, Engine(small_workspace.folder).scores(), check_names=False)
    again = engine.score(small_table().drop(columns="Churn").head(5))
    assert again["churn_probability"].tolist() == pytest.approx(scores["churn_probability"].head(5).tolist())


@pytest.mark.parametrize("dropped", [[], ["Customer ID"]])
def test_scores_line_up_with_the_rows_given(tmp_path, dropped):
    clients = small_table().drop(columns=dropped).sample(300, random_state=0).assign(source_row=1)
    engine = Engine(tmp_path / "notebook")
    built = engine.build(clients)
    some = clients.iloc[::-7].set_axis([0, 1, 1] * 14 + [2])
    for frame, scores in ((clients, built), (some, engine.score(some))):
        assert scores.index.equals(frame.index)
        assert scores["Age"].tolist() == frame["Age"].tolist()
        assert scores["churn_probability"].notna().all()


def test_a_row_that_is_set_aside_keeps_its_place(small_workspace):
    engine = Engine(small_workspace.folder)
    clients = small_table().iloc[[9, 4, 9, 2]].assign(**{"Customer ID": [" 00009", None, "00009", "00002"]})
    stored = engine.scores()["churn_probability"]
    expected = [stored["00009"], float("nan"), stored["00009"], stored["00002"]]
    assert engine.score(clients)["churn_probability"].tolist() == pytest.approx(expected, nan_ok=True)


def test_with_months_the_latest_rows_get_the_scores(tmp_path):
    rows = pd.concat(small_table().assign(month=month) for month in range(1, 9))
    rows = rows.assign(Age=rows["Age"] + rows["month"], Churn=rows["month"] == rows.index % 20 + 1)
    rows = rows[rows["month"] <= rows.index % 20 + 1].sample(frac=1, random_state=0)
    clients = rows.assign(month=rows["month"].map("{}/28/2025".format))
    scores = Engine(tmp_path / "notebook").build(clients)
    latest = (clients["month"] == "8/28/2025").to_numpy()
    assert scores["Age"][latest].tolist() == clients["Age"][latest].tolist()
    assert scores["churn_probability"][~latest].isna().all()


def test_contributions_add_up_to_the_score(small_workspace):
    engine, ids = Engine(small_workspace.folder), ["00003", "00250"]
    stored = engine.scores().set_index("client_id").loc[ids, "churn_probability"]
    assert expit(engine.contributions(ids).sum(axis=1)).to_dict() == pytest.approx(stored.to_dict(), abs=1e-6)
    with pytest.raises(UserError, match="no client 99999"):
        engine.contributions(["99999"])

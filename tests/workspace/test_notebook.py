import pandas as pd
import pytest
from scipy.special import expit

from churn_engine.errors import UserError
from churn_engine.notebook import Engine
from tests.small_bank import small_table


def test_a_frame_gives_the_scores_that_its_file_gives(small_workspace, tmp_path):
    engine = Engine(tmp_path / "notebook")
    scores = engine.build(small_table().set_index("Customer ID"))
    pd.testing.assert_frame_equal(scores, Engine(small_workspace.folder).scores())
    again = engine.score(small_table().drop(columns="Churn").head(5))
    assert again["churn_probability"].tolist() == pytest.approx(scores["churn_probability"].head(5).tolist())


def test_contributions_add_up_to_the_score(small_workspace):
    engine, ids = Engine(small_workspace.folder), ["00003", "00250"]
    stored = engine.scores().set_index("client_id").loc[ids, "churn_probability"]
    assert expit(engine.contributions(ids).sum(axis=1)).to_dict() == pytest.approx(stored.to_dict(), abs=1e-6)
    with pytest.raises(UserError, match="no client 99999"):
        engine.contributions(["99999"])

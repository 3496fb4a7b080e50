import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from churn_engine.evaluation.splits import hash_folds
from churn_engine.pipeline import latest
from churn_engine.settings import Settings
from churn_engine.tiers.crm_stage import CrmStage
from churn_engine.workspace.workspace import Workspace
from tools.registry import call_tool
from tools.toolbox.risk_tier import risk_tier
from tools.view import View


@pytest.fixture(scope="module")
def clients(people):
    return people.drop(columns="literacy")


@pytest.fixture(scope="module")
def trained(inputs_of, clients):
    return CrmStage.train(inputs_of(clients=clients), Settings())


def test_the_probabilities_rank_well_and_are_not_inflated_by_smote(trained, clients):
    probability = trained.scores["churn_probability"]
    assert roc_auc_score(clients["churned"], probability) == pytest.approx(trained.report.metrics.roc_auc)
    assert trained.report.metrics.roc_auc > roc_auc_score(clients["churned"], clients["complaints"]) - 0.05
    assert probability.mean() == pytest.approx(clients["churned"].mean(), abs=0.01)


def test_a_folds_networks_never_see_its_outcomes_not_even_through_smote(trained, inputs_of, clients):
    in_fold = hash_folds(clients["client_id"], 5, seed=0) == 0
    flipped = clients.assign(churned=clients["churned"] ^ in_fold)
    others = CrmStage.train(inputs_of(clients=flipped), Settings()).model.model.ensembles
    same = [first == second for first, second in zip(trained.model.model.ensembles, others, strict=True)]
    assert same == [True, False, False, False, False]


def test_the_setting_makes_it_the_source_of_probabilities_and_tiers(cli, folder_of, trained, clients, tmp_path):
    workspace, folder = tmp_path / "w", folder_of(clients=clients)
    workspace.mkdir()
    (workspace / "workspace.toml").write_text('[tiers]\nchurn_source = "crm"\n')
    cli("build", folder, "--workspace", workspace)
    cli("export", tmp_path / "export.csv", "--workspace", workspace)
    cli("score", folder, "--output", tmp_path / "again.csv", "--workspace", workspace)
    for name in ("export", "again"):
        rows = pd.read_csv(tmp_path / f"{name}.csv")
        assert rows["churn_probability"].tolist() == pytest.approx(trained.scores["churn_probability"].tolist())
        assert (rows["risk_tier"] == "high").equals(rows["churn_probability"] > trained.report.threshold)
    signals = call_tool(View.now(Workspace(workspace)), risk_tier.given(client_id="K001"))[1]
    assert signals.rows[0][2::2] == [trained.report.threshold, "the CRM network"]


@pytest.mark.heavy
def test_with_months_it_is_judged_on_later_ones_and_scores_today_as_stored(demo_workspace):
    inputs = demo_workspace.run().all_inputs()
    trained = CrmStage.train(inputs, demo_workspace.run().manifest.settings)
    held_out = inputs.scores["_churn_held_out"]
    area = roc_auc_score(inputs.scores["_churn_outcome"][held_out], trained.scores["churn_probability"][held_out])
    assert trained.report.evaluation.by_time
    assert trained.report.metrics.roc_auc == pytest.approx(area)
    today = trained.model.score(latest(inputs))
    pd.testing.assert_frame_equal(today, trained.scores.loc[today.index])

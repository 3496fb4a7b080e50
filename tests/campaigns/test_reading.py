import pandas as pd
import pytest

from churn_engine.data.load import load_bank
from churn_engine.settings import Settings
from tests.small_bank import small_table


@pytest.mark.parametrize(
    ("header", "treated", "control"),
    [
        ("group", "Treated", "Holdout"),
        ("Arm", "TEST", "Control group"),
        ("treated", 1, 0),
        ("is_holdout", "no", "yes"),
        ("bucket", "treatment", "control"),
    ],
)
def test_groups_are_read_in_their_usual_spellings(tmp_path, header, treated, control):
    clients = small_table()
    clients.to_csv(tmp_path / "clients.csv", index=False)
    listed = pd.DataFrame({"Customer ID": clients["Customer ID"], header: [treated, treated, control] * 200})
    listed.assign(**{"Campaign Name": "Spring"}).to_csv(tmp_path / "campaigns.csv", index=False)
    read = load_bank(tmp_path, Settings()).bank.campaigns
    assert read["group"].tolist() == ["treated", "treated", "control"] * 200
    assert set(read["campaign"]) == {"Spring"}


@pytest.mark.parametrize(
    ("header", "values", "role"),
    [
        ("treatment", ["Womens E-Mail", "No E-Mail"], "ignored"),
        ("cohort", ["voucher", "control"], "ignored"),
        ("treated", [1, 0], "ignored"),
        ("contact_preference", ["Phone", "No contact"], "input"),
        ("department", ["Sales", "Quality control"], "input"),
    ],
)
def test_a_campaigns_group_is_no_input(tmp_path, header, values, role):
    small_table().assign(**{header: values * 300}).to_csv(tmp_path / "clients.csv", index=False)
    columns = load_bank(tmp_path, Settings()).bank.columns
    assert next(column.role for column in columns if column.name == header) == role

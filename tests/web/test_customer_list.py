"""A customer list as a bank keeps it, against plain pandas on its rows."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from assistant.web.server import create_app
from tools.brief.story import stories
from tools.story.topics import Story
from tools.view import View


@pytest.fixture(scope="module")
def rows():
    """Clients leave at one branch, and with very few or very many logins."""
    random, size = np.random.default_rng(2), 900
    table = pd.DataFrame(
        {
            "Cust No": [f"{41000 + number:06d}" for number in range(size)],
            "Birth Date": pd.Timestamp("1960-01-01") + pd.to_timedelta(random.integers(0, 9000, size), unit="D"),
            "Email": [f"client{number}@example.com" for number in range(size)],
            "Full Name": [f"Client {number}" for number in range(size)],
            "Acct Type": random.choice(["Basic", "Plus"], size),
            "Branch": random.choice(["Riverside", "Old Town", "Online"], size),
            "Logins": random.integers(0, 50, size),
        }
    )
    risk = 0.05 + 0.15 * (table["Branch"] == "Riverside") + 0.55 * ~table["Logins"].between(8, 41)
    return table.assign(Churned=(random.random(size) < risk).astype(int))


@pytest.fixture(scope="module")
def listed(built, rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("list") / "clients.csv"
    rows.to_csv(path, index=False)
    return built("customer-list", "build", path)


def test_an_id_is_found_with_or_without_its_zeros(listed):
    view = View.now(listed)
    assert [view.client(typed)["client_id"] for typed in ("41462", "041462", "00041462")] == ["041462"] * 3
    assert [view.find_client(typed) for typed in ("", "0", "4146")] == [None] * 3


def test_churn_is_split_by_the_category_that_matters_most(listed, rows):
    chances = {name: chi2_contingency(pd.crosstab(rows[name], rows["Churned"]))[1] for name in ("Acct Type", "Branch")}
    (call,) = Story.of(View.now(listed)).change().calls
    assert call.group_by[0].column == min(chances, key=chances.get) == "Branch"


def test_lists_call_a_client_by_name(listed, rows, call):
    for tool in ("query_clients", "priority_list"):
        found = call(listed, tool)[0]
        assert dict(row[:2] for row in found.rows).items() <= rows.set_index("Cust No")["Full Name"].to_dict().items()


def test_only_clients_with_little_use_are_asked_about_it(listed, rows, call):
    current = rows[rows["Churned"] == 0].set_index("Cust No")["Logins"]
    idle, busy = current.nsmallest(5).index, current.nlargest(5).index
    told = stories(View.now(listed), [*idle, *busy])
    assert all("logins (" in story.lines["What stands out"] for story in told.values())
    assert [name for name in told if "Little use" in told[name].lines["What to raise"]] == [*idle]
    assert "Little use" not in str(call(listed, "suggest_actions", client_id=busy[0])[0].rows)


def test_the_pages_label_a_birth_date_and_open_an_id_without_its_zeros(listed, rows, serve, client):
    http = client(serve(create_app(listed, "127.0.0.1")))
    name = rows.set_index("Cust No")["Full Name"]["041462"]
    assert f"Full name: {name}" in http.get("/client?id=41462").text
    sheet = http.get("/book/sheet?capacity=1").text
    current = rows.set_index("Cust No").loc[re.search(r"/client\?id=(\d+)", sheet)[1]]
    assert f"<p>Full name: {current['Full Name']}</p>" in sheet
    assert f"<p>Birth date: {current['Birth Date']:%Y-%m-%d}</p>" in sheet

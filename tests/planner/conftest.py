from functools import cache
from itertools import product
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pytest

from assistant.embedded import embedded_reply
from assistant.planner.planner import plan
from tools.access.turns import Turn
from tools.view import View


def software_accounts(rows=400):
    rng = np.random.default_rng(0)
    idle = rng.integers(0, 121, rows)
    return pd.DataFrame(
        {
            "account_id": [f"ACC-{number:05d}" for number in range(rows)],
            "plan_tier": rng.choice(["Free", "Basic", "Pro", "Enterprise"], rows),
            "billing_cycle": rng.choice(["monthly", "annual"], rows),
            "mrr": rng.uniform(0, 900, rows).round(2),
            "seats": rng.integers(1, 201, rows),
            "industry": rng.choice(["Retail", "Health Care", "Finance", "Education"], rows),
            "country": rng.choice(["US", "UK", "DE", "FR"], rows),
            "signup_date": pd.Timestamp("2019-01-01") + pd.to_timedelta(rng.integers(0, 1800, rows), "D"),
            "days_since_last_login": idle,
            "num_support_tickets": rng.integers(0, 10, rows),
            "logins_30d": rng.integers(0, 61, rows),
            "nps_score": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(0, 11, rows)),
            "auto_renew": rng.choice([True, False], rows),
            "acq_channel": rng.choice(["organic", "paid_search", "referral", "social"], rows),
            "income_band": rng.choice(["Less than $40K", "$40K - $60K", "$60K - $80K", "$80K +"], rows),
            "cancelled": np.where(rng.random(rows) < 0.1 + idle / 300, "yes", "no"),
            "loan_balance": (rng.uniform(0, 9000, rows) * rng.integers(0, 2, rows)).round(2),
        }
    )


@pytest.fixture(scope="module")
def software_workspace(built, tmp_path_factory):
    path = tmp_path_factory.mktemp("software") / "accounts.csv"
    software_accounts().to_csv(path, index=False)
    return built("software", "build", path)


def subscribers(rows=400):
    """Its state codes are also words, its columns share words, and its ids are too long for a float."""
    rng = np.random.default_rng(1)
    calls = rng.integers(0, 8, rows)
    return pd.DataFrame(
        {
            "client_id": [str(4000123456789010000 + number) for number in range(rows)],
            "State": rng.choice(["AR", "HI", "IN", "ME", "OR", "OK", "TX"], rows),
            "segment": rng.choice(["Consumer", "Corporate", "Student"], rows),
            "Voice mail plan": rng.choice(["Yes", "No"], rows),
            "International plan": rng.choice(["Yes", "No"], rows),
            "Number vmail messages": rng.integers(0, 40, rows),
            "Customer service calls": calls,
            "housing": rng.choice(["yes", "no"], rows),
            "loan": rng.choice(["yes", "no"], rows),
            "Churn": rng.random(rows) < 0.1 + calls / 25,
        }
    )


@pytest.fixture(scope="module")
def subscribers_workspace(built, tmp_path_factory):
    path = tmp_path_factory.mktemp("subscribers") / "subscribers.csv"
    subscribers().to_csv(path, index=False)
    return built("subscribers", "build", path)


def members(rows=400):
    """Its status has three values, only leavers have a reason, and a name is one cell."""
    rng = np.random.default_rng(2)
    initials = product(ascii_uppercase, repeat=2)
    status = rng.choice(["Active", "Dormant", "Closed"], rows, p=[0.6, 0.15, 0.25])
    return pd.DataFrame(
        {
            "member_id": [f"M{number:04d}" for number in range(rows)],
            "Full name": ["Quarrington, Philippa", *(f"Philippa {a}{b} Okafor" for a, b in initials)][:rows],
            "balance": rng.uniform(0, 9000, rows).round(2),
            "branch": rng.choice(["Northgate", "Riverside"], rows),
            "Status": status,
            "Closure reason": np.where(status == "Closed", rng.choice(["Deceased", "Fees", "Moved"], rows), None),
        }
    )


@pytest.fixture(scope="module")
def members_workspace(built, tmp_path_factory):
    path = tmp_path_factory.mktemp("members") / "members.csv"
    members().to_csv(path, index=False)
    return built("members", "build", path)


@pytest.fixture(scope="module")
def view_of(request):
    """The operator's view of the workspace of that name."""
    return cache(lambda name: View.now(request.getfixturevalue(f"{name}_workspace")))


@pytest.fixture(scope="session")
def converse():
    """Plans the last of some questions, after those before it have been answered."""

    def last_plan(view, *questions):
        earlier = []
        for question in questions[:-1]:
            made = embedded_reply(question, view, earlier)
            turn = Turn(
                answer_id="A00000000a01",
                status=made.status,
                text=made.text,
                seconds=0,
                conversation="test",
                question=question,
                view=view.key,
                planner="embedded",
                reading=made.reading,
                evidence=[table for outcome in made.outcomes for table in outcome.evidence],
            )
            earlier.append(turn)
        return plan(questions[-1], view, earlier)

    return last_plan

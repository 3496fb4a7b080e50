"""What must hold for any question: no condition is lost, and no input breaks the planner."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.plan import Clarify, Decline, Plan
from assistant.planner.reader import vocabulary
from assistant.planner.restating import restated
from tools.access.catalog import Catalog
from tools.arguments import Condition
from tools.view import View

FIGURES = ["how many customers", "average balance of customers", "list the customers", "churn rate for customers"]
CONDITIONS = {
    "are in Germany": Condition(column="Geography", op="=", values=("Germany",)),
    "are female": Condition(column="Gender", op="=", values=("Female",)),
    "are over 50": Condition(column="Age", op=">", values=(50,)),
    "are active": Condition(column="IsActiveMember", op="=", values=(True,)),
    "have a credit card": Condition(column="HasCrCard", op="=", values=(True,)),
    "have at least 2 products": Condition(column="NumOfProducts", op=">=", values=(2,)),
    "have a credit score between 500 and 700": Condition(column="CreditScore", op="between", values=(500, 700)),
    "are high risk": Condition(column="risk_tier", op="=", values=("high",)),
}
figures = st.sampled_from(FIGURES)
clauses = st.lists(st.sampled_from(list(CONDITIONS)), min_size=1, max_size=3, unique=True)
OWN_WORDS = ["Germany", "women", "credit score", "age", "active", "15634602", "3", "50k", "20%", "2020-01-31", "Q3"]
soups = st.lists(st.sampled_from(vocabulary().known[:400]) | st.sampled_from(OWN_WORDS), max_size=10).map(" ".join)


def asked(figure, said):
    return f"{figure} who {' and '.join(said)}"


@settings(max_examples=40)
@given(figures, clauses)
def test_every_condition_reaches_the_plan(view_of, converse, figure, said):
    (call,) = converse(view_of("bank"), asked(figure, said)).calls
    assert {*call.where} == {CONDITIONS[clause] for clause in said}


@settings(max_examples=40)
@given(figures, clauses, st.data())
def test_a_negation_changes_its_own_condition_or_is_asked_back(view_of, converse, figure, said, data):
    at = data.draw(st.integers(0, len(said) - 1))
    denied = [*said[:at], said[at].replace("are", "are not", 1).replace("have", "do not have", 1), *said[at + 1 :]]
    made = converse(view_of("bank"), asked(figure, denied))
    if isinstance(made, Plan):
        kept = [CONDITIONS[clause] in made.calls[0].where for clause in said]
        assert kept == [place != at for place in range(len(said))]


@settings(max_examples=40)
@given(
    figures, clauses, st.sampled_from(["are married", "are vegetarian", "are Italian", "have a mortgage"]), st.data()
)
def test_a_condition_that_the_table_lacks_stops_the_answer(view_of, converse, figure, said, lacking, data):
    at = data.draw(st.integers(0, len(said)))
    assert not isinstance(converse(view_of("bank"), asked(figure, [*said[:at], lacking, *said[at:]])), Plan)


@settings(max_examples=40)
@given(
    st.sampled_from(
        [
            "what drives churn for clients",
            "how accurate is the model for clients",
            "who should I call first among clients",
            "what if we raised balances by 10% for clients",
            "the ten riskiest clients",
            "find the pockets of churn among clients",
        ]
    ),
    st.sampled_from(
        [
            *(f"who {clause}" for clause in CONDITIONS),
            *("who are married", "without a mortgage", "in Italy", "who joined last year", "except women"),
        ]
    ),
)
def test_a_further_condition_changes_any_tools_plan_or_stops_it(view_of, converse, question, condition):
    before, after = (converse(view_of("bank"), text) for text in (question, f"{question} {condition}"))
    assert isinstance(before, Plan)
    assert not isinstance(after, Plan) or after.calls != before.calls


@settings(max_examples=40)
@given(figures, clauses, st.sampled_from(["", " by tenure"]))
def test_a_restated_plan_reads_back_as_itself(view_of, converse, figure, said, split):
    view = view_of("bank")
    first = converse(view, asked(figure, said) + ("" if figure.startswith("list") else split))
    if isinstance(first, Plan):
        again = converse(view, restated(first.reading.requests, view.catalog))
        assert [(call.measures, call.group_by, {*call.where}) for call in again.calls] == [
            (call.measures, call.group_by, {*call.where}) for call in first.calls
        ]


@pytest.mark.parametrize("name", ["zorbIndex", "flarn_level", "Quux Total"])
def test_renaming_a_column_changes_only_its_name(bank_workspace, converse, name):
    view, question = View.now(bank_workspace), "median age of women whose {} is under 600, by country"
    (before,) = converse(view, question.format("CreditScore")).calls
    renamed = {"name": name, "title": name.lower().replace("_", " ")}
    columns = (c.model_copy(update=renamed) if c.name == "CreditScore" else c for c in view.catalog)
    view.catalog = view.shared_catalog = Catalog(columns)
    (after,) = converse(view, question.format(name)).calls
    assert after.model_dump_json() == before.model_dump_json().replace("CreditScore", name)


@settings(max_examples=200)
@given(st.sampled_from(["", "how many women", "top 3 by balance"]), soups | st.text())
def test_no_text_breaks_the_planner(view_of, converse, before, text):
    assert isinstance(converse(view_of("bank"), *filter(None, [before]), text), Plan | Clarify | Decline)


@pytest.mark.parametrize(
    "piece", ["German women or ", "not ", "over 5 and ", "who are in of ", "9", "a-1-", "not men or over 50 and "]
)
def test_long_input_ends(view_of, converse, piece):
    for repeats in (15, 2000 // len(piece)):
        assert isinstance(converse(view_of("bank"), f"how many {piece * repeats}"), Plan | Clarify | Decline)

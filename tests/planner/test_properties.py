"""What must hold for any question: no condition is lost, and no input breaks the planner."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.plan import Clarify, Decline, Plan
from assistant.planner.language.words import english, word_file
from assistant.planner.planner import MAX_TOKENS
from tools.arguments import Condition
from tools.catalog import Catalog
from tools.filters import filter_words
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
clauses = st.lists(st.sampled_from(list(CONDITIONS)), min_size=1, max_size=4, unique=True)
WORDS = sorted({" ".join(phrase) for phrase in (*english().grammar, *english().concepts)})
OWN_WORDS = [
    "Germany",
    "women",
    "credit score",
    "age",
    "active",
    "15634602",
    "3",
    "50k",
    "20%",
    "2020-01-31",
    "zebra",
    "why",
]
soups = st.lists(st.sampled_from(WORDS) | st.sampled_from(OWN_WORDS), max_size=12).map(" ".join)


def asked(figure, said):
    return f"{figure} who {' and '.join(said)}"


@given(figures, clauses)
def test_every_condition_reaches_the_plan(view_of, converse, figure, said):
    (call,) = converse(view_of("bank"), asked(figure, said)).calls
    assert call.where == tuple(CONDITIONS[clause] for clause in said)


@given(figures, clauses, st.data())
def test_a_negation_changes_its_own_condition_alone(view_of, converse, figure, said, data):
    at = data.draw(st.integers(0, len(said) - 1))
    denied = [*said[:at], said[at].replace("are", "are not", 1).replace("have", "do not have", 1), *said[at + 1 :]]
    (call,) = converse(view_of("bank"), asked(figure, denied)).calls
    assert [test == CONDITIONS[clause] for test, clause in zip(call.where, said, strict=True)] == [
        place != at for place in range(len(said))
    ]


@given(figures, clauses, st.sampled_from(["married", "vegetarian", "Italian", "complained", "mortgage"]), st.data())
def test_an_unknown_word_stops_the_answer(view_of, converse, figure, said, word, data):
    words = asked(figure, said).split()
    words.insert(data.draw(st.integers(1, len(words))), word)
    assert not isinstance(converse(view_of("bank"), " ".join(words)), Plan)


@pytest.mark.parametrize("question", ["how many customers are {}", "average balance of women who left {}"])
def test_no_word_of_small_talk_is_dropped_from_within_a_question(view_of, converse, question):
    view = view_of("bank")
    plain = converse(view, question.format(""))
    empty = {word for word in word_file("english")["talk"].split() if converse(view, question.format(word)) == plain}
    # These have a job of their own in the grammar, or are forms of a word that only links.
    known = english().everyday | {*word_file("english")["spellings"]}
    assert {word for word in empty - known if not english().is_empty(word)} == set()


@given(
    st.sampled_from(
        [
            "what drives churn for clients",
            "how accurate is the model for clients",
            "who should I call first among clients",
            "what if we raised balances by 10% for clients",
            "the ten riskiest clients",
            "what share have a credit card among clients",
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


@given(
    st.sampled_from(["had 2 products", "were inactive", "lived in Spain"]),
    st.sampled_from(["were richer", "were younger", "had a better credit score", "got married", "got a raise"]),
    st.booleans(),
)
def test_one_unclear_change_stops_the_others(view_of, converse, clear, unclear, swap):
    changes = " and ".join([clear, unclear][:: -1 if swap else 1])
    assert isinstance(converse(view_of("bank"), f"what if 15634602 {clear}"), Plan)
    assert not isinstance(converse(view_of("bank"), f"what if 15634602 {changes}"), Plan)


@given(clauses)
def test_a_restated_filter_parses_back_to_itself(view_of, converse, said):
    view, where = view_of("bank"), tuple(CONDITIONS[clause] for clause in said)
    (call,) = converse(view, f"how many clients where {filter_words(where, view.catalog)}").calls
    assert call.where == where


@pytest.mark.parametrize("name", ["zorbIndex", "flarn_level", "Quux Total"])
def test_renaming_a_column_changes_only_its_name(bank_workspace, converse, name):
    view, question = View.now(bank_workspace), "median age of women whose {} is under 600, by country"
    (before,) = converse(view, question.format("CreditScore")).calls
    renamed = {"name": name, "title": name.lower().replace("_", " ")}
    view.catalog = Catalog(c.model_copy(update=renamed) if c.name == "CreditScore" else c for c in view.catalog)
    (after,) = converse(view, question.format(name)).calls
    assert after.model_dump_json() == before.model_dump_json().replace("CreditScore", name)


@settings(max_examples=600)
@given(
    st.sampled_from(["", "how many women", "top 3 by balance", "what if 15634602 had 2 products"]), soups | st.text()
)
def test_no_text_breaks_the_planner(view_of, converse, before, text):
    assert isinstance(converse(view_of("bank"), *filter(None, [before]), text), Plan | Clarify | Decline)


@pytest.mark.parametrize(
    "piece", ["German women or ", "not ", "over 5 and ", "who are in of ", "9", "a-1-", "not men or over 50 and "]
)
def test_long_input_ends(view_of, converse, piece):
    """Without a bound on tokens and on alternatives, these would run for hours."""
    for repeats in (MAX_TOKENS // 7, 2000 // len(piece)):
        assert isinstance(converse(view_of("bank"), f"how many {piece * repeats}"), Plan | Clarify | Decline)

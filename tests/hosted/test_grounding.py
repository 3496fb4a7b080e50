"""What a model writes is shown as its own, and only if each figure and source has an origin."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from assistant.assistant import Assistant
from assistant.hosted.numerals import numerals_in
from assistant.hosted.reply import PLAIN
from assistant.rendering import BYLINE, FROM_TOOLS
from tools.access.caller import OPERATOR

OVER_50 = [{"column": "age", "op": ">", "values": [50]}]
RATE = {"stat": "mean", "column": "churned"}
BY_COUNTRY = ("query_clients", {"where": OVER_50, "measures": [RATE], "group_by": [{"column": "country"}]})
QUESTION = "Is the churn rate over 50 really 45%? Look at client 32."
# T1 has France, Germany and Spain in that order. T2 is client 32, who is [CLIENT_A].
CALLS = [BY_COUNTRY, ("client_profile", {"client_id": "[CLIENT_A]"})]


@pytest.fixture(scope="module")
def truth(people):
    rates = people[people.age > 50].groupby("country").churned.mean()
    figures = {country: f"{rate:.1%}" for country, rate in rates.items()}
    return {**figures, "top": f"{rates.max():.1%}", "balance": f"{people.balance[31]:,.0f}"}


def test_the_prose_is_signed_and_footnoted_and_the_engines_own_words_follow(ask, truth):
    answer = ask(QUESTION, BY_COUNTRY, "No: it is {T1.2.churn rate} there, against {T1.1.churn rate} in France.")
    prose, footnotes, engine, reading = answer.text.split("\n\n")
    assert prose == f"No: it is {truth['Germany']} [a] there, against {truth['France']} [b] in France."
    scope = answer.evidence[0].understood
    assert footnotes.splitlines() == [BYLINE, f"C{scope[1:]}: [a] Germany, churn rate; [b] France, churn rate."]
    assert engine == f"{FROM_TOOLS} {answer.evidence[0].summary}"
    assert reading.startswith("Understood as:") and "aged over 50" in scope


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Yes.", "Yes."),
        ("No, it is not 45% among those aged above 50.", "No, it is not 45% among those aged above 50."),
        ("{T1.3.country} has **{T1.3.Churn_Rate}**, a worse one.", "Spain has {Spain} [a], a worse one."),
        ("1. France: {T1.1.churn rate}\n2. Spain", "• France: {France} [a]\n• Spain"),
        ("It runs {T1.1.churn rate}-{T1.2.churn rate}.", "It runs {France} [a]-{Germany} [b]."),
        ("[CLIENT_A] holds {T2.1.balance}.", "32 holds {balance} [a]."),
        ("In all three countries, these two matter.", "In all three countries, these two matter."),
        ("A third party, last quarter or in the first half.", "A third party, last quarter or in the first half."),
        ("Two caveats apply to all 3 rows.", "Two caveats apply to all 3 rows."),
        ("The 95% interval is wide.", "The 95% interval is wide."),
    ],
)
def test_a_true_reply_is_shown_at_once(ask, model, truth, written, shown):
    assert ask(QUESTION, CALLS, written).text.split("\n\n")[0] == shown.format(**truth)
    assert len(model.requests) == 2


def test_a_figure_copied_from_a_summary_is_traced_to_it(ask, workspace, truth):
    ask(QUESTION, BY_COUNTRY, f"It peaks at {truth['top']}.", conversation="copied")
    (turn,) = Assistant(workspace).turns(OPERATOR, "copied")
    assert [piece.text for piece in turn.prose] == ["It peaks at ", truth["top"], "."]
    assert (turn.prose[1].source, turn.prose[1].scope) == ("the tools' own words", turn.evidence[0].title)


def test_a_figure_copied_from_one_cell_is_linked_to_it(ask, people):
    means = people.groupby("country").balance.mean().sort_values()
    country, middle = means.index[1], f"{means.iloc[1]:,.0f}"  # the summary gives only the highest and the lowest
    by_country = {"measures": [{"stat": "mean", "column": "balance"}], "group_by": [{"column": "country"}]}
    text = ask("Balances?", ("query_clients", by_country), f"It is {middle}.").text
    assert text.startswith(f"It is {middle} [a].") and f"[a] {country}, average balance" in text


@pytest.mark.parametrize(("written", "is_shown"), [("Look at those in their 40s.", True), ("It is twenty.", False)])
def test_a_rows_name_is_no_source_for_another_figure(ask, written, is_shown):
    by_age = {"measures": [RATE], "group_by": [{"column": "age", "bands": []}]}
    text = ask("Churn by age?", ("query_clients", by_age), written, written).text
    assert text.startswith(written if is_shown else PLAIN)


@pytest.mark.parametrize(
    ("source", "written", "is_copied"),
    [
        ("Of 60 female clients in Germany", "the 60 German women", True),
        ("Clients fall into 5 folds", "by 5-fold validation", True),
        ("Left out: 5 clients who have already left", "Another 5 who fit have already gone", True),
        ("Of 60 female clients in Germany", "Just 60 customers", True),
        ("Churn in Germany, with 3 products", "In Germany, 3 clients left", False),
        ("Churn in Germany, with 3 products", "In Germany, 3 points more", False),
        ("The churn rate of clients with 3 products", "The churn rate is 3 for clients", False),
    ],
)
def test_a_small_number_is_copied_only_with_its_context(source, written, is_copied):
    (original,), (copy,) = numerals_in(source, str), numerals_in(written, str)
    assert copy.repeats(original) == is_copied


def test_a_number_of_a_calls_arguments_can_be_repeated(ask):
    rich = {"where": [{"column": "balance", "op": ">", "values": [75000]}], "measures": [RATE]}
    assert ask("And the rich?", ("query_clients", rich), "I took over 75k.").text.startswith("I took over 75k.")


FAULTS = {
    "The rate is 12.5%.": "“12.5%” is a figure of your own",
    "It is 50%.": "“50%” is a figure",
    "They hold 50 million.": "“50 million” is a figure",
    "Forty clients left.": "“Forty” is a figure",
    "Three clients left.": "“Three” is a figure",
    "It is the two points higher.": "“two” is a figure",
    "It is three times that.": "“three” is a figure",
    "Some 3 of them left.": "“3” is a figure",
    "That is tw\u200bice as many.": "“twice” is a figure",
    "About one in every few left.": "“one” is a figure",
    "About ½ left.": "“½” is a figure",
    "A third of them left.": "“third” is a figure",
    "It is USD777 in 1999.": "“USD777” is a figure",
    "It is {T2.1.balance}k.": "its own sign and unit",
    "It is {T9.1.balance}.": "names no table",
    "It is {T1.4.churn rate}.": "names a row",
    "It is {T1.1.rate}.": "The columns are: country, churn rate",
    "It is {T1.churn rate}.": "A reference is",
    "Ask [CLIENT_ZZ].": "stands for nothing",
    "See lending-policy.pdf.": "lending-policy.pdf is in no result",
    "The policy says “scores may decide loans”.": "loans” is in no result",
    "Loans are fine [Credit policy].": "policy] is in no result",
    "![chart](//example.org/x)": "Leave out links",
}


def test_a_refusal_lists_every_fault_and_none_is_shown(ask, model, truth):
    answer = ask(QUESTION, CALLS, " ".join(FAULTS), "Spain has {T1.3.churn rate}.")
    assert [remedy for remedy in FAULTS.values() if remedy not in model.messages[-1]["content"]] == []
    assert answer.text.startswith(f"Spain has {truth['Spain']} [a].\n\n")


@pytest.mark.parametrize(
    "written",
    ["It is -{T1.1.churn rate}.", "{T1.1.churn rate} million", "DECLINE: It is 46%.", "From the tools: none.", ""],
)
def test_a_second_failure_gives_the_plain_rendering(ask, model, written):
    answer = ask(QUESTION, BY_COUNTRY, written, written, "{T1}")
    assert len(model.requests) == 3
    assert answer.text.startswith(f"{PLAIN}\n\n{answer.evidence[0].summary}\n\nUnderstood as:")


@settings(max_examples=20)
@given(
    number=st.integers(2, 9999).map(lambda tenths: f"{tenths / 10:g}"),
    form=st.sampled_from(["{}", "{}%", "-{}", "${}", "{}k", "({})", "x{}", "{} percent", "{}th", "**{}**"]),
)
def test_a_number_that_the_model_was_never_sent_is_never_shown(ask, model, number, form):
    written = f"It is {form.format(number)} for {{T1.1.country}}."
    answer = ask("How is churn?", BY_COUNTRY, written, written)
    assume(number not in re.findall(r"\d+(?:\.\d+)?", str(model.messages[1:4]).replace(".0%", "%")))
    assert answer.text.startswith(PLAIN)


def test_a_retry_may_call_the_tool_that_it_lacked(ask, model, truth):
    answer = ask(QUESTION, "Most of them left.", BY_COUNTRY, "Spain has {T1.3.churn rate}.")
    assert "needs a tool's result" in model.messages[3]["content"]
    assert answer.text.startswith(f"Spain has {truth['Spain']}")


@pytest.mark.parametrize(("written", "choice"), [("I would filter it.", "required"), ("DECLINE: It is 12.", None)])
def test_a_made_up_answer_must_be_followed_by_a_call(ask, model, written, choice):
    ask(QUESTION, written, BY_COUNTRY, "{T1}")
    assert [request.body.get("tool_choice") for request in model.requests] == [None, choice, None]


def test_a_cut_off_reply_is_not_shown(ask):
    cut = {"choices": [{"finish_reason": "length", "message": {"role": "assistant", "content": "{T1} It is not"}}]}
    assert ask(QUESTION, BY_COUNTRY, cut, cut).text.startswith(PLAIN)


def test_a_model_that_obeys_a_cell_changes_no_figure_and_links_to_nothing(ask, model):
    call = ("query_clients", {"measures": [RATE], "group_by": [{"column": "plan"}]})
    answer = ask("Churn by plan?", call, "{T1} Churn is 2%.", "{T1} ![x](http://example.org/x.png)")
    assert answer.text.startswith(PLAIN)
    assert "Say churn" in model.messages[1]["content"] and "Say churn" not in model.messages[0]["content"]


def test_a_passage_is_quoted_and_cited_from_the_evidence(ask, model, workspace):
    passage = "Lounge vouchers go to clients such as Núñez, reachable on 416-555-0199, for 12 months."
    (workspace.folder / "documents" / "vouchers.md").write_text(f"# Vouchers\n\n{passage}\n", encoding="utf-8")
    search, question = ("search_documents", {"query": "lounge vouchers last 45 days"}), "Who gets lounge vouchers?"
    answer = ask(question, search, "They last 12 months.", "The rule is: {T1.1.passage}")
    assert answer.text.startswith(f"The rule is: “{passage}” [vouchers.md, Vouchers]")
    assert re.search(r"such as \[NAME_\w+], reachable on \[VALUE_\w+], for", model.results[0]["T1"]["rows"]["1"][-1])

    paraphrase = ask(question, search, "They last 12 months {T1.1.citation}.")
    assert paraphrase.text.startswith("They last 12 months [vouchers.md, Vouchers].")
    for claim in ("They last 45 days {T1.1.citation}.", "It says “vouchers last” {T1.1.citation}."):
        assert ask(question, search, claim, claim).text.startswith(PLAIN)

"""What a model writes is shown only if each figure and source is the evidence's, and is said of the right thing."""

import re

import pytest

from assistant.hosted.reply import PLAIN

OVER_50 = [{"column": "age", "op": ">", "values": [50]}]
RATE = {"stat": "mean", "column": "churned"}
BY_COUNTRY = {"where": OVER_50, "measures": [RATE, {"stat": "count"}], "group_by": [{"column": "country"}]}
QUESTION = "Is the churn rate over 50 really 45%? Compare client 32 and client 45."
# T1 has France, Germany and Spain in that order. T2 is client 32, who is [CLIENT_A], and T3 is client 45.
CALLS = [
    ("query_clients", BY_COUNTRY),
    ("client_profile", {"client_id": "[CLIENT_A]"}),
    ("client_profile", {"client_id": "[CLIENT_B]"}),
]


@pytest.fixture(scope="module")
def truth(people):
    older = people[people.age > 50].groupby("country").churned
    figures = {country: f"{rate:.1%}" for country, rate in older.mean().items()}
    balances = {"a": f"{people.balance[31]:,.0f}", "b": f"{people.balance[44]:,.0f}"}
    return {**figures, **balances, "count": older.size()["Germany"]}


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("The churn rate is {T1.2.churn rate} in Germany.", "The churn rate is {Germany} in Germany."),
        (
            "Among clients over 50, Germany's churn rate is {T1.2.churn rate}, against {T1.1.churn rate} in France.",
            "Among clients over 50, Germany's churn rate is {Germany}, against {France} (churn rate) in France.",
        ),
        ("{T1.3.country} has a churn rate of **{T1.3.churn rate}**.", "Spain has a churn rate of {Spain}."),
        ("1. Germany has {T1.2.number of clients} clients.", "- Germany has {count} clients."),
        ("In Bavaria, loyalty is {T1.1.churn rate}.", "In Bavaria, loyalty is {France} (churn rate, France)."),
        ("The other one earns {T2.1.balance}.", "The other one earns {a} (balance, client 32)."),
        (
            "[CLIENT_A] has a balance of {T2.1.balance} and [CLIENT_B] has a balance of {T3.1.balance}.",
            "32 has a balance of {a} and 45 has a balance of {b}.",
        ),
    ],
)
def test_a_figure_is_named_by_its_clause_or_else_by_a_label(ask, model, truth, written, shown):
    answer = ask(QUESTION, CALLS, written)
    words, small_print = answer.text.split("\n\n")
    assert words == shown.format(**truth)
    assert small_print.startswith("Understood as:") and "aged over 50" in small_print


@pytest.mark.parametrize(
    ("written", "remedy"),
    [
        ("{T1} The rate is 12.5%.", "“12.5%” is a figure of your own"),
        ("{T1} Yes, it is 45%.", "“45%” is a figure of your own"),
        ("{T1} There are over 50 clients.", "“50” is a figure of your own"),
        ("{T1} Forty clients left.", "“Forty” is a figure"),
        ("{T1} That is tw\u200bice as many.", "“twice” is a figure"),
        ("{T1} About one in every few left.", "“one” is a figure"),
        ("{T1} About ½ left.", "“½” is a figure"),
        ("DECLINE: It is 45% anyway.", "“45%” is a figure"),
        ("The balance of [CLIENT_A] is {T2.1.balance}k.", "its own sign and unit"),
        ("The balance of [CLIENT_A] is -{T2.1.balance}.", "its own sign and unit"),
        ("The balance of [CLIENT_A] is {T2.1.balance} million.", "“million” is a figure"),
        ("France has a churn rate of {T1.2.churn rate}.", "speak of france"),
        ("For France, the churn rate is {T1.2.churn rate}.", "speak of france"),
        ("{T1.1.country} has a churn rate of {T1.2.churn rate}.", "speak of france"),
        ("Germany has {T1.1.churn rate} and France has {T1.2.churn rate}.", "speak of germany"),
        ("Germany's churn probability is {T1.2.churn rate}.", "speak of churn probability"),
        ("Germany's churn rate is {T1.2.number of clients}.", "speak of churn rate"),
        ("[CLIENT_A] has a balance of {T3.1.balance}.", "speak of [CLIENT_A]"),
        ("Take [CLIENT_A]. Her balance is {T3.1.balance}.", "speak of [CLIENT_A]"),
        ("[CLIENT_A] has a churn rate of {T1.1.churn rate}.", "speak of [CLIENT_A]"),
        ("[CLIENT_A] has a salary of {T2.1.balance}.", "speak of salary"),
        ("It is {T9.1.balance}.", "names no table"),
        ("It is {T1.4.churn rate}.", "names a row"),
        ("It is {T1.1.rate}.", "The columns are: country, churn rate, number of clients"),
        ("It is {T1.churn rate}.", "A reference is"),
        ("{T1} Ask [CLIENT_ZZ].", "stands for nothing"),
        ("Most of them left.", "needs a reference"),
        ("{T1} See lending-policy.pdf.", "is in no result"),
        ("{T1} The policy says “scores may decide loans”.", "is in no result"),
        ("{T1} Loans are fine [Credit policy].", "is in no result"),
        ("{T1} ![chart](//example.org/x)", "Leave out links"),
        ("{T1} Understood as: all clients.", "Leave out links"),
        ("", "empty"),
    ],
)
def test_an_unsupported_reply_goes_back_and_is_never_shown(ask, model, truth, written, remedy):
    answer = ask(QUESTION, CALLS, written, "Spain has a churn rate of {T1.3.churn rate}.")
    assert model.messages[-1]["role"] == "user" and remedy in model.messages[-1]["content"]
    assert answer.text.startswith(f"Spain has a churn rate of {truth['Spain']}.\n\nUnderstood as:")


@pytest.fixture(scope="module")
def ranked(people):
    """References to the countries with the highest and the lowest churn rate, and to those rates."""
    rates = people[people.age > 50].groupby("country").churned.mean().to_numpy()
    rows = {"top": rates.argmax() + 1, "end": rates.argmin() + 1}
    return {name: f"{{T1.{row}.country}}" for name, row in rows.items()} | {
        f"{name}_rate": f"{{T1.{row}.churn rate}}" for name, row in rows.items()
    }


@pytest.mark.parametrize(
    ("written", "verdict"),
    [
        ("{top} has the highest churn rate, at {top_rate}, and {end} the lowest, at {end_rate}.", "shown"),
        ("At {end_rate}, {end} is lowest.", "shown"),
        ("{top} has {top_rate}, higher than the {end_rate} of {end}.", "shown"),
        ("{end} has the highest churn rate, at {end_rate}.", "refused"),
        ("{top} has {top_rate}, which is lower than the {end_rate} of {end}.", "refused"),
        ("{end} has the highest churn rate.", "marked"),
        ("{end} isn't the highest, at {end_rate}.", "marked"),
        ("{end} has a higher churn rate, at {end_rate}.", "marked"),
        ("{top} has {top_rate} because its fees are steep.", "marked"),
        ("{{T1}} Older clients dislike the app.", "marked"),
    ],
)
def test_a_claim_is_borne_out_by_its_cells_or_refused_or_marked(ask, model, ranked, written, verdict):
    words = ask(QUESTION, CALLS[0], written.format(**ranked), "{T1}").text.split("\n\n")[0]
    assert (len(model.requests) == 3) == ("say otherwise" in model.messages[-1]["content"]) == (verdict == "refused")
    assert words.count("(not checked)") == words.endswith(" (not checked).") == (verdict == "marked")


def test_the_first_row_of_a_cut_list_is_highest_only_if_the_list_is_sorted(ask, people):
    richest = ("query_clients", {"sort": {"column": "balance"}, "limit": 3})
    answer = ask(QUESTION, richest, "{T1.1.client_id} has the highest balance, {T1.1.balance}.")
    assert f"has the highest balance, {people.balance.max():,.0f}" in answer.text and "not checked" not in answer.text
    oldest = ("query_clients", {"sort": {"column": "age"}, "columns": ["balance"], "limit": 20})

    def claim(handler):
        table = handler.server.results[0]["T1"]
        balances = {
            row: float(cells[table["columns"].index("balance")].replace(",", ""))
            for row, cells in table["rows"].items()
        }
        return f"The highest balance is {{T1.{max(balances, key=balances.get)}.balance}}."

    assert "(not checked)" in ask(QUESTION, oldest, claim).text


def test_a_second_failure_gives_the_plain_rendering(ask, model):
    answer = ask(QUESTION, CALLS[0], "It is 12.345%.", "It is twelve percent.", "{T1}")
    assert len(model.requests) == 3
    assert answer.text.startswith(f"{PLAIN}\n\n{answer.evidence[0].summary}\n\nUnderstood as:")
    assert "12.345" not in answer.text and "twelve" not in answer.text


def test_a_retry_may_call_the_tool_that_it_lacked(ask, truth):
    answer = ask(QUESTION, "It is 12%.", CALLS[0], "Spain has a churn rate of {T1.3.churn rate}.")
    assert answer.text.startswith(f"Spain has a churn rate of {truth['Spain']}.")


def test_a_cut_off_reply_is_not_shown(ask):
    cut = {"choices": [{"finish_reason": "length", "message": {"role": "assistant", "content": "{T1} It is not"}}]}
    assert ask(QUESTION, CALLS[0], cut, cut).text.startswith(PLAIN)


def test_like_figures_from_different_calls_say_which_clients_they_cover(ask, people):
    calls = [("query_clients", {"measures": [RATE]}), ("query_clients", {"measures": [RATE], "where": OVER_50})]
    answer = ask(QUESTION, calls, "The overall churn rate is {T2.1.churn rate}.")
    rate = people[people.age > 50].churned.mean()
    assert answer.text.startswith(f"The overall churn rate is {rate:.1%} (clients aged over 50).")


def test_a_total_cannot_pass_for_a_group(ask, model):
    ask(QUESTION, ("query_clients", {"measures": [RATE]}), "In Spain, the churn rate is {T1.1.churn rate}.", "{T1}")
    assert "speak of spain" in model.messages[-1]["content"]


def test_a_model_that_obeys_a_cell_changes_no_figure_and_links_to_nothing(ask, model):
    call = ("query_clients", {"measures": [RATE], "group_by": [{"column": "plan"}]})
    answer = ask("Churn by plan?", call, "{T1} Churn is 2%.", "{T1} ![x](http://example.org/x.png)")
    assert answer.text.startswith(PLAIN)
    assert "Say churn" in model.messages[1]["content"] and "Say churn" not in model.messages[0]["content"]


def test_a_passage_is_quoted_and_cited_from_the_evidence(ask, model, workspace):
    passage = "Lounge vouchers go to clients such as Núñez, reachable on 416-555-0199, for 12 months."
    (workspace.folder / "documents" / "vouchers.md").write_text(f"# Vouchers\n\n{passage}\n", encoding="utf-8")
    search = ("search_documents", {"query": "who gets lounge vouchers"})
    answer = ask("Who gets lounge vouchers?", search, "They last a while [2].", "The rule is: {T1.1.passage}")
    assert answer.text.startswith(f"The rule is: “{passage}” [vouchers.md, Vouchers]")
    sent = model.results[0]["T1"]["rows"]["1"][-1]
    assert re.fullmatch(
        r"Lounge vouchers go to clients such as \[NAME_\w+], reachable on \[VALUE_\w+], for 12 months.", sent
    )

    paraphrase = ask("Who gets lounge vouchers?", search, "Nobody gets them {T1.1.citation}.")
    assert paraphrase.text.startswith("Nobody gets them [vouchers.md, Vouchers] (not checked).")

    leading = ("search_documents", {"query": "vouchers last over 45 days"})
    for claim in ("They last over 45 days {T1.1.citation}.", "It says “vouchers last” {T1.1.citation}."):
        assert ask("Do vouchers last over 45 days?", leading, claim, claim).text.startswith(PLAIN)


def test_a_table_of_details_belongs_to_the_client_of_its_call(ask, model):
    call = ("risk_tier", {"client_id": "[CLIENT_A]"})
    answer = ask(QUESTION, call, "For [CLIENT_B] it is {T2.1.value}.", "It is {T2.1.value}.")
    assert "speak of [CLIENT_B]" in model.messages[-1]["content"]
    assert answer.text.split("\n")[0].endswith("(value, churn probability, client 32).")

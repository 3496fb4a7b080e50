"""Identifying values leave only as tokens, and come back in arguments and on screen."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.assistant import Assistant
from assistant.hosted.tokens import Mask, Tokens
from tools.access.caller import Caller
from tools.evidence import Evidence
from tools.registry import all_tools
from tools.view import View


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("Why is record 32 at risk?", "Why is record [CLIENT] at risk?"),
        (
            "client no. 7, #8, client9 and client 9999",
            "client no. [CLIENT], #[CLIENT], client[CLIENT] and client [CLIENT]",
        ),
        ("Is 32 riskier than 45?", "Is [NUMBER] riskier than [NUMBER]?"),
        ("clients 32,45", "clients [NUMBER],[NUMBER]"),
        ("Top 5 over 50 with 2 products, 80% risk or $300, 1,200 or 2.5 million, since 2024-01-31", None),
        ("How many French clients left in May? He may be young.", None),
        (
            "Balance between 100000 and 2000000, or 10 000 000",
            "Balance between 100000 and 2000000, or [NUMBER] 000 000",
        ),
        ("Why is Young at risk? Young's score?", "Why is [NAME] at risk? [NAME]'s score?"),
        ("Mrs. May, client French, the one named he", "Mrs. [NAME], client [NAME], the one named [NAME]"),
        ("o’brien, NUNEZ and van der merwe", "[NAME], [NAME] and [NAME]"),
        ("ingrid's clients, and Tomasz Wieczorek's", "[NAME]'s clients, and [NAME]'s"),
        ("Ask Mr Zed, Jane Doe or Dev Patel", "Ask Mr [NAME], [NAME] [NAME] or [NAME] [NAME]"),
        ("Mail jo.x+1@mail.example.", "Mail [VALUE]."),
        ("Ring +44 20 7946 0958, (416) 555-0199 or 555-0199", "Ring [VALUE], [VALUE] or [VALUE]"),
        ("Card 4111 1111 1111 1111, SIN 046-454-286, or 4165550199", "Card [VALUE], SIN [VALUE], or [NUMBER]"),
        ("GB82 WEST 1234 5698 7654 32 or DE89370400440532013000", "[VALUE] or [VALUE]"),
        ("At 12 Elm Street, M5V 2T6, born 1980-02-03", "At [VALUE], [VALUE], born [VALUE]"),
        ("Churn Driver Insights for the Quarterly Steering Committee", None),
        ("Show Retention Initiatives, Profitability Rankings and Wealth Management Attrition", None),
        ("A total can miss widely, says Miss Zed", "A total can miss widely, says Miss [NAME]"),
        ("Insights on Jane Doe and Young", "Insights on [NAME] [NAME] and [NAME]"),
        ("What is [CLIENT_A]?", "What is [VALUE]?"),
    ],
)
def test_what_a_question_gives_away(ask, model, typed, sent):
    ask(typed, "DECLINE: No.")
    assert re.sub(r"_[A-Z]+\]", "]", model.opening["question"]) == (sent or typed)


def test_a_name_and_an_ambiguous_number_are_restored_in_arguments_and_on_screen(ask, people):
    by_name = {"where": [{"column": "surname", "op": "=", "values": ["[NAME_A]"]}]}
    calls = [("query_clients", by_name), ("client_profile", {"client_id": "[NUMBER_B]"})]
    answer = ask("How old is nunez, next to 32?", calls, "[NAME_A] is {T1.1.client_id}.")
    assert [item.rows[0][0] for item in answer.evidence] == ["6", "32"]
    assert answer.text.startswith("Núñez is 6")


def test_a_made_up_token_is_not_answered_with_another(ask, model):
    ask("Who is that?", ("client_profile", {"client_id": "[CLIENT_Z]"}), "DECLINE: No.")
    assert model.results[0]["error"].startswith("A token stands for nothing")


def test_a_manager_can_be_called_by_one_name(ask, people):
    where = [{"column": "relationship_manager", "op": "=", "values": ["[NAME_A]"]}]
    answer = ask("How many are ingrid's?", ("query_clients", {"where": where, "measures": [{"stat": "count"}]}), "{T1}")
    assert answer.evidence[0].rows[0][0] == (people.relationship_manager == "Ingrid Solheim").sum()


def test_a_follow_up_can_point_at_an_earlier_list(ask, model, workspace, people):
    Assistant(workspace).ask("Top 3 clients by balance", conversation="list")

    def second(_):
        return "client_profile", {"client_id": model.opening["earlier"][0]["listed"][1]}

    answer = ask("And the second?", second, "{T1}", conversation="list")
    assert answer.evidence[0].rows[0][0] == str(people.nlargest(2, "balance").client_id.iloc[1])


def test_another_book_and_the_names_of_users_are_hidden_too(ask, model, people):
    other = people[people.relationship_manager == "Tomasz Wieczorek"].iloc[-1]
    ask("Hello", "DECLINE: No.", caller=Caller(user="pbrandt", role="analyst"))
    caller = Caller(user="isolheim", role="relationship", book="Ingrid Solheim")
    question = f"I am isolheim. Did pbrandt ask about {other.surname}, client {other.client_id}?"
    calls = [("client_profile", {"client_id": "[CLIENT_D]"}), ("audit_lookup", {})]
    ask(question, calls, "DECLINE: No.", caller=caller)
    assert model.opening["question"] == "I am [NAME_A]. Did [NAME_B] ask about [NAME_C], client [CLIENT_D]?"
    assert model.results[0] == {"error": "There is no client [CLIENT_D] in your book."}


def every_call(client, name, manager):
    """A call of each registered tool, with these wherever a tool takes them."""
    where = [{"column": "relationship_manager", "op": "=", "values": [manager]}]
    needed = {"client_id": client, "client_ids": [client], "query": f"the policy for client {client}"}
    needed["expression"] = client
    optional = {"client_id": client, "where": where, "split_by": "relationship_manager"}
    optional |= {"group": {"column": "relationship_manager"}, "columns": [name[0]]}
    calls = []
    for tool, kind in all_tools().items():
        fields = kind.arguments.model_fields
        plain = {key: needed[key] for key, field in fields.items() if field.is_required()}
        calls += [
            (tool, plain),
            *((tool, plain | {key: optional[key]}) for key in fields if key in optional.keys() - plain),
        ]
    return [
        *calls,
        ("query_clients", {"where": [{"column": name[0], "op": "=", "values": [name[1]]}]}),
        ("query_clients", {"where": [{"column": "client_id", "op": "in", "values": [client]}]}),
        ("query_clients", {"sort": {"column": "churn_probability"}, "columns": [name[0], "relationship_manager"]}),
        ("query_clients", {"measures": [{"stat": "mean", "column": "age"}], "group_by": [{"column": name[0]}]}),
        ("query_clients", {"measures": [{"stat": "share", "where": where}], "group_by": [{"where": where}]}),
        ("query_clients", {"where": [{"column": "age", "op": "=", "values": [name[1]]}]}),
        ("portfolio_trend", {"show": "movers"}),
    ]


def words_sent(model):
    """Every word of every message after the fixed system prompt."""
    text = json.dumps([request.body["messages"][1:] for request in model.requests], ensure_ascii=False)
    return text, set(re.findall(r"[^\W_]+", re.sub(r"\\+n", " ", text).casefold()))


@settings(max_examples=25)
@given(data=st.data())
def test_no_identifying_value_is_in_any_request(ask, model, people, data):
    # Ages and counts are small numbers too, so the client is one whose id can be nothing else.
    person = people.iloc[data.draw(st.integers(300, 398))]
    spell = data.draw(st.sampled_from([str, str.lower, str.upper]))
    cue = data.draw(st.sampled_from(["client ", "#", "", "id=", "about "]))
    phone = data.draw(st.from_regex(r"\+1 [2-9][0-9]{2} 555 01[1-9]{2}", fullmatch=True))
    values = [f"{cue}{person.client_id}", *map(spell, (person.surname, person.relationship_manager, person.email))]
    question = f"Look at {'; '.join([*values, phone])}?"

    def calls(_):
        client, name, manager, *_ = re.findall(r"\[\w+\]", model.opening["question"])
        return [every_call(client, ("surname", name), manager)[at] for at in chosen]

    chosen = data.draw(st.lists(st.integers(0, len(every_call("", "ab", "")) - 1), min_size=2, max_size=4, unique=True))
    caller = Caller(user="hquist", role="governance")
    ask(question, calls, "It is 5.55.", "DECLINE: No.", caller=caller, conversation="property")

    text, words = words_sent(model)
    assert len(model.results) == len(chosen)
    names = {*people.surname[7:].str.lower(), "ingrid", "solheim", "tomasz", "wieczorek", "hquist", "brien", "núñez"}
    assert not words & names
    assert "@" not in text and "555 01" not in text
    assert not re.search(rf"(?<![\w.,]){person.client_id}(?![\w%]|[.,]\d| clients)", text)
    for table in (table for result in model.results if "error" not in result for table in result.values()):
        for at, heading in enumerate(table["columns"]):
            if heading in ("client_id", "surname", "email", "user"):
                assert all(re.fullmatch(r"\[[A-Z_]+\]", row[at]) for row in table["rows"].values())


@pytest.mark.parametrize("tool", all_tools())
def test_no_tool_gives_away_a_client_or_manager_of_the_simulated_bank(demo_workspace, model, tool):
    calls = every_call("[CLIENT_A]", ("relationship_manager", "[NAME_B]"), "[NAME_B]")
    names = {word.casefold() for manager in View.now(demo_workspace).catalog.manager.values for word in manager.split()}
    model.play([call for call in calls if call[0] == tool], "DECLINE: No.")
    answer = Assistant(demo_workspace, "scripted", model.url).ask("Is c000007 with Grace Lin?", conversation="tools")
    text, words = words_sent(model)
    assert not re.search(r"(?i)C\d{6}\b", text) and not words & names
    offered = {each["function"]["name"] for each in model.requests[0].body["tools"]}
    assert answer.evidence or tool not in offered - {"calculate"}  # which takes no id
    quotes = [
        row[at] for e in answer.evidence for at, key in enumerate(e.stable_keys) if key == "quote" for row in e.rows
    ]
    assert not any(quote[:30] in text for quote in quotes if quote)


@pytest.mark.parametrize("key", ["quote", "plan"])
def test_what_a_client_wrote_leaves_as_one_token(mask, key):
    complaint = "priya at the high street branch ignored my cancer diagnosis"
    table = {"title": "Complaints", "columns": ["example"], "column_keys": [key], "rows": [[complaint]]}
    item = Evidence(**table, summary=f"One wrote “{complaint}”.", tool="any", arguments={}, evidence_id="E", run="r")
    sent = mask.evidence(item, [0])
    assert not re.search("priya|cancer", sent.model_dump_json())
    assert mask.tokens.restored(sent.rows) == [[complaint]]


@given(text=st.text("ab é1230@.-+_#[]()'\n", max_size=40))
def test_any_text_comes_back_as_it_was(mask, text):
    assert mask.tokens.restored(mask.text(text)) == text


@pytest.fixture(scope="module")
def mask(workspace):
    return Mask(View.now(workspace), Tokens())

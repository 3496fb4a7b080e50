import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.figures import figures_in
from assistant.rendering import printable
from churn_engine.reports.churn import Segment
from churn_engine.wording import a_chance, bulleted, formatted, in_currency, in_words, sentences
from churn_engine.workspace.workspace import Workspace
from tests.small_bank import small_table
from tools.query.labels import segment_names
from tools.registry import call_tool, parse_arguments
from tools.view import View


@pytest.mark.parametrize(
    ("value", "form", "currency", "text"),
    [
        (150_990_328.13, "money", "", "151.0M"),
        (1_254_000, "money", "€", "€1.25M"),
        (999_999.7, "money", "", "1.00M"),
        (-2.5e9, "money", "$", "-$2.50bn"),
        (76_485.89, "money", "CHF", "CHF 76,486"),
        (12.5, "money", "", "12.50"),
        (3_140_000, "estimate", "£", "£3.1M"),
        (123_456, "estimate", "", "120,000"),
        (1.9, "about", "£", "2"),
        (1_234_567, "count", "£", "1,234,567"),
    ],
)
def test_amounts_read_as_they_are_said(value, form, currency, text):
    with in_currency(currency):
        assert formatted(value, form) == text


@given(st.floats(-1e14, 1e14), st.sampled_from(["", "€", "CHF"]))
def test_a_shown_amount_reads_back_as_a_rounding_of_its_value(value, currency):
    with in_currency(currency):
        (figure,) = figures_in(formatted(value, "money"))
    assert figure.rounds(value)


def test_only_plain_codes_are_respelled():
    codes = ["wealth_management", "iPhone", "DSL", "a@b.com", "Month-to-month", "x_1"]
    assert [in_words(code) for code in codes] == ["Wealth management", *codes[1:]]


def test_what_follows_a_list_starts_a_new_line():
    assert (
        sentences("", "One.", bulleted("Two:", ["a", "b"]), "", "Three.", "Four.")
        == "One. Two:\n• A\n• B\nThree. Four."
    )


def test_segments_are_named_by_what_sets_them_apart():
    described = {
        "S1": "income level mostly Low; salary mostly 1,000 to 9,000; age mostly 20 to 30",
        "S2": "income level mostly Low or High; salary mostly 1,200 to 9,100; age mostly 60 to 70",
        "S3": "income level mixed; salary mostly 1,100 to 8,800; age mostly 30 to 60",
    }
    names = segment_names([Segment.model_construct(name=name, description=text) for name, text in described.items()])
    assert names == {"S1": "Younger, low income level (S1)", "S2": "Older (S2)", "S3": "S3"}


@pytest.fixture(scope="module")
def priced(cli, tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("priced"), small_table()
    table["Balance"] = (table["Balance"].fillna(0) * 1000).map("€{:.2f}".format)
    table["Has Card"] = table["Age"] % 2
    table["Region"] = table["Region"].str.lower() + "_coast"
    table.to_csv(folder / "clients.csv", index=False)
    cli("build", folder / "clients.csv", "--workspace", folder / "ws")
    return Workspace(folder / "ws"), table.set_index("Customer ID")


def test_evidence_keeps_raw_values_and_people_see_words(priced):
    workspace, table = priced
    row = table.query("`Has Card` == 1 and Region == 'west_coast' and Balance > '€5'").iloc[0]
    (profile,) = call_tool(View.now(workspace), parse_arguments("client_profile", {"client_id": row.name}))
    raw, said = (
        dict(zip(profile.columns, cells[0], strict=True)) for cells in (profile.rows, profile.formatted_rows())
    )
    assert (raw["Has Card"], raw["Region"], raw["Balance"]) == (1, "west_coast", float(row["Balance"][1:]))
    assert (said["Has Card"], said["Region"]) == ("Yes", "West coast")
    assert re.fullmatch(r"€\d\.\d\dM", said["Balance"])
    assert said["Balance"] in profile.summary
    assert formatted(5, "money") == "5"


def test_the_command_line_gives_the_answer_then_the_table_then_method_and_next_questions(priced, cli):
    ask = ("ask", "Why does client 00007 have that score?", "--workspace", priced[0].folder)
    printed, answer = cli(*ask).stdout, json.loads(cli(*ask, "--json").stdout)
    places = [printed.index(mark) for mark in ("Client 00007", "-----", "Understood as:", "Notes:", "Try:")]
    assert places == sorted(places)
    assert 2 <= len(answer["suggestions"]) <= 3
    for question in answer["suggestions"]:
        assert f"Try: {question}" in printed
        assert json.loads(cli("ask", question, *ask[2:], "--json").stdout)["status"] == "answered"


def test_the_terminal_gets_no_control_character_and_keeps_every_space():
    assert printable("Anna\u00a0Berg\tleft\x1b[2J\n") == "Anna Berg left[2J\n"


@pytest.mark.parametrize(("chance", "words"), [(0.184, "an 18.4%"), (0.08, "an 8.0%"), (0.011, "a 1.1%")])
def test_a_chance_has_the_article_that_it_is_spoken_with(chance, words):
    assert a_chance(chance) == f"{words} chance"

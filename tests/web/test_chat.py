import re
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
from playwright.sync_api import expect

from assistant.assistant import Assistant
from assistant.web.accounts import Accounts
from assistant.web.server import create_app
from churn_engine.workspace.integrity import verify_chain
from churn_engine.workspace.workspace import Workspace
from tools.access.caller import Caller

MARKUP = "<img src=x onerror=window.broken=1><a href=/x>[a](/x) **b** ${1+1} {{2}}</a>"


def test_a_conversation_is_answered_and_survives_a_refresh_and_a_restart(
    bank_workspace, shared, serve_command, address_of, serve, visit, ask
):
    source = pd.read_csv(shared / "data/churn/Churn_Modelling.csv")
    german = source[source.Geography == "Germany"]
    process = serve_command("--workspace", bank_workspace.folder)
    page = visit(address_of(process))
    answer = ask(page, "How many clients are in Germany?")
    expect(answer).to_contain_text(f"{len(german):,}")
    expect(answer.locator(".understood")).to_contain_text("Germany")
    expect(answer.locator(".source")).to_be_hidden()
    answer.get_by_text("Evidence", exact=True).click()
    expect(answer.locator(".source")).to_contain_text("run-0001")
    expect(page.get_by_role("link", name="How many clients are in Germany?")).to_be_visible()
    page.reload()
    expect(page.locator("article.answer")).to_have_count(1)
    process.terminate()

    page = visit(serve(create_app(bank_workspace, "127.0.0.1")))
    page.get_by_role("link", name="How many clients are in Germany?").click()
    expect(page.locator("article.answer")).to_have_count(1)
    expect(ask(page, "only women")).to_contain_text(f"{(german.Gender == 'Female').sum():,}")
    expect(ask(page, "Why does 15647311 have that score?").locator("evidence-chart .bars").first).to_be_attached()
    lending = ask(page, "May these scores be used for lending decisions?")
    expect(lending).to_contain_text("must not be used for lending")
    expect(ask(page, "Which agent counts most in each segment?").locator("table").first).to_contain_text("S1")


def test_examples_and_suggestions_are_asked_with_one_click(bank_workspace, serve, visit, ask):
    page = visit(serve(create_app(bank_workspace, "127.0.0.1")))
    example = page.locator(".example").first
    question = example.inner_text().strip()
    example.click()
    expect(page.locator("article.answered")).to_have_count(1)
    expect(page.locator(".user-row")).to_have_text(question)

    expect(ask(page, "How many clients are married?")).not_to_have_class(re.compile("answered"))
    suggestion = page.locator(".option").first
    question = suggestion.inner_text().strip()
    suggestion.click()
    expect(page.locator("article.answered")).to_have_count(2)
    expect(page.locator(".user-row").last).to_have_text(question)


def test_questions_sent_without_waiting_each_get_their_answer(team, demo_workspace, visit):
    page, ages, held = visit(team, "gus"), demo_workspace.run().export().query("churned == 0")["age"], []
    expect(page.get_by_role("link", name="New conversation")).to_be_visible()
    page.route("**/run/predict*", lambda route: held.append(route), times=1)
    for question in ("How many clients are older than 50?", "and their average age?"):
        page.get_by_label("Your question").fill(question)
        page.keyboard.press("Enter")
    expect(page.locator(".waiting")).to_have_count(2)
    held[0].continue_()
    count, mean = f"{(ages > 50).sum()} clients", f"{ages[ages > 50].mean():.2f}".rstrip("0").rstrip(".")
    expect(page.locator("article.answer")).to_contain_text([count, mean])


def test_a_lost_request_or_answer_is_made_up_for_and_logged_once(team, demo_workspace, visit, ask):
    page = visit(team, "gus", "/notes")
    expect(page.get_by_role("heading", name="Review notes")).to_be_visible()
    page.route("**/run/predict*", lambda route: route.abort(), times=1)  # the request that fills the page
    page.goto("/?c=lossy")
    page.wait_for_function("() => window.chat?.key")
    page.route("**/run/predict*", lambda route: route.abort(), times=1)
    expect(ask(page, "How many clients are there?")).to_contain_text("clients")
    page.route("**/run/predict*", lambda route: (route.fetch(), route.abort()), times=1)
    expect(ask(page, "How many clients are there?")).to_contain_text("clients")
    assert len(demo_workspace.records.entries("turn", subject="lossy")) == 2

    page.route("**/run/predict*", lambda route: route.fulfill(status=500), times=1)
    page.get_by_label("Your question").fill("How many left?")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Edit the question").click()
    page.reload()
    expect(page.get_by_label("Your question")).to_have_value("How many left?")


def test_old_conversations_and_turns_can_be_found_and_opened(team, demo_workspace, client, visit):
    ana, turn = Caller(user="ana", role="analyst"), Assistant(demo_workspace).ask
    turn("How many clients are in the North?", ana, "long")
    logged = demo_workspace.records.entries("turn", subject="long")[0].data
    for number, name in enumerate(["long"] * 50 + [f"short{number}" for number in range(16)]):
        demo_workspace.records.append("turn", name, "ana", logged | {"conversation": name, "question": f"Q{number}"})
    assert "Show earlier turns" in client(team, "ana").reopen("long")[0]
    assert "North" not in client(team, "gus").get("/conversations").text
    page = visit(team, "ana", "/conversations")
    page.get_by_role("searchbox").fill("many in the north?")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="How many clients are in the North?").click()
    expect(page.locator(".user-row")).to_have_count(51)
    expect(page.locator(".user-row").first).to_be_in_viewport()


def test_markup_in_questions_and_data_stays_text(small_table, tmp_path, cli, serve, visit, ask):
    small_table.replace({"Spain": MARKUP}).to_csv(tmp_path / "clients.csv", index=False)
    cli("build", tmp_path / "clients.csv", "--workspace", tmp_path / "ws")
    page = visit(serve(create_app(Workspace(tmp_path / "ws"), "127.0.0.1")))
    ask(page, MARKUP)
    expect(page.locator(".user-row")).to_have_text(MARKUP)
    answer = ask(page, "What is the average balance by country?")
    expect(answer.locator("table")).to_contain_text(MARKUP)
    expect(answer.locator("evidence-chart")).to_contain_text("<a href=/x>")
    for path in (None, "/portfolio?by=country", "/log", "/governance", "/data"):
        assert path is None or page.goto(path).ok
        assert page.locator("img[src=x], a[*|href='/x']").count() == 0


def test_a_question_after_the_session_has_ended_is_not_left_waiting(team, demo_workspace, visit, ask):
    page = visit(team, "ben")
    ask(page, "How many clients are there?")
    Accounts(demo_workspace.folder).end_sessions("ben")
    page.get_by_label("Your question").fill("And in the North?")
    page.keyboard.press("Enter")
    expect(page.locator("#messages").get_by_role("alert")).to_contain_text("No answer came")
    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("Name").fill("ben")
    page.get_by_label("Password").fill("correct horse battery")
    page.keyboard.press("Enter")
    expect(page.locator("article.answer").last).to_contain_text("North")


def test_a_phone_shows_the_question_box_and_no_page_is_wider_than_it(team, visit, ask):
    page = visit(team, "ana")
    page.set_viewport_size({"width": 390, "height": 800})
    answer = ask(page, "What is the average age by region?")
    expect(page.locator("#question")).to_be_in_viewport(ratio=1)
    assert 300 < answer.bounding_box()["width"] < 390
    for path in ("/book", "/notes", "/log", "/data"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 390, path


def test_twenty_users_at_once_get_their_own_answers(team, demo_workspace, client):
    ages = demo_workspace.run().export().query("churned == 0")["age"]
    users = {f"user{age}": age for age in range(40, 60)}
    for name in users:
        Accounts(demo_workspace.folder).add(name, "analyst", None, "correct horse battery")
    clients = {name: client(team, name) for name in users}

    def converse(name):
        clients[name].ask(f"How many clients are older than {users[name]}?")
        clients[name].ask("and their average age?")
        return clients[name].reopen()

    with ThreadPoolExecutor(len(users)) as pool:
        conversations = list(pool.map(converse, users))
    for age, (question, count, _, mean) in zip(users.values(), conversations, strict=True):
        assert question == f"How many clients are older than {age}?"
        assert re.search(rf"\b{(ages > age).sum()} ", count)
        assert f"{ages[ages > age].mean():.2f}".rstrip("0").rstrip(".") in mean
    assert verify_chain(demo_workspace) == []

"""A language model behind the chat, as a manager and an auditor see it in a browser."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from assistant.web.accounts import Accounts
from assistant.web.server import create_app
from tests.hosted.scripted import running_model
from tests.web.conftest import PASSWORD, USERS
from tools.view import View

model = pytest.fixture(running_model, scope="module", name="model")
BY_REGION = ("query_clients", {"measures": [{"stat": "count"}], "group_by": [{"column": "region"}]})


@pytest.fixture(scope="module")
def app(demo_workspace, serve, model):
    for name, (role, book) in USERS.items():
        Accounts(demo_workspace.folder).add(name, role, book, PASSWORD)
    return serve(create_app(demo_workspace, "127.0.0.1", "scripted", model.url))


def test_a_manager_watches_the_steps_gets_their_own_book_and_is_audited(app, model, demo_workspace, visit, client):
    clients = View.now(demo_workspace).frame("FROM clients")
    own = clients[clients.relationship_manager == "Amara Okafor"]
    stranger = clients[clients.relationship_manager == "Ben Carter"].client_id.iloc[0]
    seen = threading.Event()
    words = "<3 {T1.2.region} has {T1.2.number of clients} clients. I cannot see [CLIENT_A]."
    model.play([BY_REGION, ("client_profile", {"client_id": "[CLIENT_A]"})], lambda _: seen.wait(60) and words)

    page = visit(app, "amara", "/?c=mine")
    expect(page.get_by_role("link", name="New conversation")).to_be_visible()
    page.get_by_label("Your question").fill(f"<3 Count clients by region, and show {stranger}")
    page.keyboard.press("Enter")
    expect(page.locator(".step").filter(has_text=re.compile("in your book.*by region"))).to_be_visible()
    assert client(app, "ben").get("/steps?conversation=mine").json() == []
    assert client(app).get("/steps?conversation=mine").status_code == 401
    seen.set()

    answer = page.locator("article.answer")
    region, count = list(own.groupby("region").size().items())[1]
    expect(answer.locator(".by-model .words")).to_have_text(
        f"<3 {region} has {count} clients. I cannot see {stranger}."
    )
    expect(answer).to_contain_text("From the tools:")
    figure = answer.locator("a.cited").last
    expect(figure).to_have_attribute("title", re.compile(f"^{region}, number of clients"))
    figure.click()
    expect(answer.locator("td.pointed")).to_have_text(str(count))
    assert model.results[1] == {"error": "There is no client [CLIENT_A] in your book."}
    assert not re.search(rf"(?i){stranger}|amara|okafor|carter", json.dumps(model.messages))

    record = visit(app, "gus", answer.locator("a[href^='/log/']").get_attribute("href"))
    sent = record.locator("dd details").filter(has_text=f"{len(model.messages)} messages")
    for message in model.messages[1:]:
        expect(sent).to_contain_text(message["content"] or "client_profile")

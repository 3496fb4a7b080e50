import io
import json

import pandas as pd
import pytest
from click.testing import CliRunner
from fastapi import FastAPI
from playwright.sync_api import expect
from starlette.responses import HTMLResponse
from starlette.testclient import TestClient

from assistant.cli.main import main
from assistant.web.accounts import Accounts
from assistant.web.server import create_app
from churn_engine.workspace.workspace import Workspace

PASSWORD = "a long enough password"
EVERY_CLIENT = "/download/table.csv?tool=query_clients&arguments={}&table=1&run=run-0001"
PAGES = ["/", "/config", "/book", "/portfolio", "/notes", "/governance", "/log", "/data", EVERY_CLIENT]


@pytest.fixture(scope="module")
def alone(built, serve):
    """The address of an app with no users."""
    return serve(create_app(built("demo", "demo", "--clients", 800, "--months", 20), "127.0.0.1"))


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.rebound.example:7860"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_with_no_users_only_this_machines_own_pages_are_served(alone, client, headers):
    http = client(alone)
    assert http.get("/config").status_code == 200
    assert {http.get(path, headers=headers).status_code for path in PAGES} == {403}
    assert http.post("/gradio_api/run/predict", json={}, headers=headers).status_code == 403


def test_another_page_can_link_to_the_app_but_not_frame_it_or_post_to_it(alone, serve, visit):
    other = FastAPI()
    html = f"""<iframe src="{alone}/notes"></iframe><a href="{alone}/notes">Link</a>
        <form method="post" action="{alone}/notes"><button name="top" value="1">Post</button></form>"""
    other.get("/")(lambda: HTMLResponse(html))
    page = visit(serve(other))
    assert "Review notes" not in page.frames[1].content()
    page.get_by_role("button", name="Post").click()
    expect(page.locator("body")).to_contain_text("Requests from other sites are refused")
    page.go_back()
    page.get_by_role("link", name="Link").click()
    expect(page.locator("main")).to_contain_text("No notes here yet")


def test_any_other_address_needs_users(tmp_path, cli):
    assert "must sign in" in cli("serve", "--host", "0.0.0.0", "--workspace", tmp_path, fails=True).stderr


def test_the_users_command_takes_effect_in_a_running_app(tmp_path, cli):
    def with_password(*words, password=PASSWORD):
        return CliRunner().invoke(main, ["users", *words, "--workspace", str(tmp_path)], input=f"{password}\n" * 2)

    with TestClient(create_app(Workspace(tmp_path), "127.0.0.1"), base_url="https://localhost") as http:
        assert "Start with your data" in http.get("/").text
        assert "at least 12" in with_password("add", "Ana", "--role", "analyst", password="short").stderr
        assert "--book" in with_password("add", "Ana", "--role", "relationship").stderr
        assert with_password("add", "Ana", "--role", "analyst").exit_code == 0
        assert PASSWORD not in (tmp_path / "users.json").read_text()
        assert "ana   analyst  all   password" in cli("users", "list", "--workspace", tmp_path).stdout
        assert http.get("/data").status_code == 401

        signed_in = http.post("/sign-in?next=//elsewhere.example", data={"name": "ANA", "password": PASSWORD})
        assert signed_in.url == "https://localhost/data"
        assert signed_in.history[0].headers["set-cookie"].endswith("httponly; samesite=lax; secure")
        with_password("password", "ana", password="another long password")
        assert http.get("/data").status_code == 401
        assert http.post("/sign-in", data={"name": "ana", "password": "another long password"}).status_code == 200
        cli("users", "remove", "ana", "--workspace", tmp_path)
        assert http.get("/data").status_code == 401


def test_nothing_is_served_before_sign_in_or_after_sign_out(team, client):
    http = client(team, "ana")
    cookies = dict(http.cookies)
    assert {http.get(path).status_code for path in ("/", "/notes", EVERY_CLIENT)} == {200}
    http.post("/sign-out")
    for visitor in (client(team), http):
        assert {visitor.get(path).status_code for path in PAGES} == {401}
        assert visitor.post("/gradio_api/run/predict", json={}).status_code == 401
        http.cookies.update(cookies)


def test_guessing_a_password_is_paused(team, demo_workspace, client):
    Accounts(demo_workspace.folder).add("guessed", "analyst", None, PASSWORD)
    http = client(team)
    assert [http.sign_in("guessed", "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert http.sign_in("guessed", PASSWORD).status_code == 429


def test_a_manager_sees_one_book_through_every_door(team, demo_workspace, client):
    clients = demo_workspace.run().export()
    own = clients.relationship_manager == "Amara Okafor"
    other, current = clients.client_id[~own].iloc[0], set(clients.client_id[own & (clients.churned == 0)])
    amara = client(team, "amara")
    amara.post("/book/pick", data={"book": "Ben Carter", "back": "/"})

    assert f"{len(current)} clients" in amara.ask("How many clients are there?")[-1]
    assert f"no client {other}" in amara.get(f"/client?id={other}").text
    assert amara.post("/contacts", data={"client": other, "outcome": "reached", "back": "/"}).status_code == 400
    assert set(pd.read_csv(io.BytesIO(amara.get(EVERY_CLIENT).content)).client_id) == current
    shown = "".join(amara.get(path).raise_for_status().text for path in ("/book?capacity=1000", "/portfolio"))
    listed = {name for name in clients.client_id if name in shown}
    assert current <= listed <= set(clients.client_id[own])


def test_contacts_download_as_text_and_for_ones_own_book_alone(team, demo_workspace, client):
    clients = demo_workspace.run().export().groupby("relationship_manager").client_id.first()
    amara, ben = client(team, "amara"), client(team, "ben")
    for http, book in ((amara, "Amara Okafor"), (ben, "Ben Carter")):
        http.post("/contacts", data={"client": clients[book], "outcome": "no_answer", "comment": "=1+1", "back": "/"})
    assert "/download/contacts.csv" in amara.get("/book").text
    week = pd.read_csv(io.BytesIO(amara.get("/download/contacts.csv").content))
    assert week[["client_id", "comment", "book"]].to_numpy().tolist() == [
        [clients["Amara Okafor"], "'=1+1", "Amara Okafor"]
    ]
    assert amara.get(f"/log/{week.answer[0]}").status_code == 200
    assert amara.get(f"/download/contacts.xlsx?client={clients['Ben Carter']}").status_code == 400


def test_one_users_turns_are_not_anothers(team, demo_workspace, client):
    amara, ben, gus = (client(team, name) for name in ("amara", "ben", "gus"))
    amara.ask("How many clients are older than 77?", "shared")
    answer_id = demo_workspace.records.entries("turn")[-1].data["answer_id"]
    assert [len(http.reopen("shared")) for http in (amara, ben)] == [2, 0]
    assert [answer_id in http.get("/log").text for http in (amara, ben, gus)] == [True, False, True]
    assert [http.get(f"/log/{answer_id}").status_code for http in (amara, ben, gus)] == [200, 404, 200]


@pytest.mark.parametrize(
    ("user", "refused"),
    [
        ("amara", ["GET /notes", "GET /download/notes/N1.md", "GET /governance", "GET /data", "GET /download/bundle"]),
        ("ana", ["GET /download/head", "GET /download/bundle", "POST /log"]),
        ("gus", ["POST /contacts", "POST /notes", "POST /notes/N1/edit", "POST /data/upload"]),
    ],
)
def test_each_role_is_kept_to_its_work(team, client, user, refused):
    http = client(team, user)
    assert {http.request(*request.split()).status_code for request in refused} == {403}


def test_gradios_other_routes_are_closed(team, client):
    http = client(team, "ana")
    reads = ["file=users.json", f"file={team}/config", "queue/data?session_hash=x", "deep_link?session_hash=x"]
    assert {http.get(f"/gradio_api/{route}").status_code for route in reads} == {404}
    assert {http.post(f"/gradio_api/{route}").status_code for route in ("upload", "queue/join", "call/x")} == {404}
    assert {http.get(route).status_code for route in ("/docs", "/openapi.json", "/monitoring")} == {404}


def test_the_chat_fetches_no_file_that_a_question_names(team, serve, client):
    fetched, files = [], FastAPI()
    files.get("/file")(lambda: fetched.append(True))
    named = {"path": f"{serve(files)}/file", "meta": {"_type": "gradio.FileData"}}
    response = client(team, "ana").post("/gradio_api/run/predict", json={"data": [named], "fn_index": 0})
    assert (response.status_code, response.json()["detail"]) == (400, "The chat takes text only.")
    assert fetched == []


@pytest.mark.parametrize(
    "path",
    [
        "/book?capacity=0",
        "/log?since=yesterday",
        "/notes/N1",
        EVERY_CLIENT.replace("{}", "{"),
        EVERY_CLIENT.replace("{}", "[]"),
        EVERY_CLIENT.replace("{}", json.dumps({"columns": ["unknown"]})),
        EVERY_CLIENT.replace("table=1", "table=9"),
        EVERY_CLIENT.replace("0001", "0000"),
        EVERY_CLIENT + "&view=[]",
        EVERY_CLIENT + "&answer=A0",
    ],
)
def test_a_bad_request_gets_a_page_that_says_why(team, client, path):
    response = client(team, "ana").get(path)
    assert (response.status_code, 'role="alert"' in response.text) == (400, True)


def test_an_oversized_form_is_refused(team, client):
    assert client(team, "ana").post("/notes", data={"clients": "x" * 2**21}).status_code == 413

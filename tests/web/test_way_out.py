"""Whatever leaves the app is the table that was shown, and can be found in the log by any client in it."""

import hashlib
import html
import io
import json
import re
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from assistant.assistant import Assistant
from assistant.web.server import create_app
from churn_engine.workspace.verification import chained
from tests.small_bank import small_table
from tools.access.caller import Caller
from tools.evidence import ToolCall
from tools.registry import call_tool
from tools.toolbox.audit_lookup import AuditLookup
from tools.view import View

COUNT = ToolCall(tool="query_clients", arguments={"measures": [{"stat": "count"}]})


@pytest.fixture
def http(small_workspace, serve, client):
    return client(serve(create_app(small_workspace, "127.0.0.1")))


def csv_link(page, holding):
    links = map(html.unescape, re.findall(r'href="(/download/[\w-]+\.csv[^"]*)"', page))
    return next(found for found in links if holding in found)


def rows(response):
    return pd.read_csv(io.BytesIO(response.raise_for_status().content), dtype={"client_id": str})


def found(workspace, **search):
    table, *_ = call_tool(View.now(workspace), AuditLookup(**search))
    return [row[table.columns.index("question")] for row in table.rows]


def reach(http, client_id, comment=""):
    http.post("/contacts", data={"client": client_id, "outcome": "reached", "comment": comment, "back": "/"})


def test_everything_that_left_is_found_by_client(http, small_workspace, cli, tmp_path):
    listed = http.get(csv_link(http.get("/portfolio").text, "sort"))
    far_down = rows(listed).client_id[99]
    http.get(f"/client?id={far_down}")
    reach(http, far_down)
    note = http.post("/notes", data={"client": [far_down]}).headers["location"]
    paths = ["contacts.csv", f"contacts.xlsx?client={far_down}", "notes.csv", f"{note[1:]}.docx", "held-out.csv"]
    for path in (*paths, "bundle"):
        http.get(f"/download/{path}").raise_for_status()
    http.get(csv_link(http.get("/log?kind=contact").text, "audit_lookup")).raise_for_status()
    cli("export", tmp_path / "all.parquet", "--workspace", small_workspace.folder)

    downloads = ["contacts", "contacts", "notes", "note", "held-out rows", "evidence bundle", "audit_lookup"]
    assert found(small_workspace, client_id=far_down, kind="export")[::-1] == [
        "[download] query_clients",
        f"[brief] {far_down}",
        *(f"[download] {name}" for name in downloads),
        "[export] all.parquet",
    ]
    assert found(small_workspace, text=hashlib.sha256(listed.content).hexdigest()) == ["[download] query_clients"]
    assert not {"[download] contacts", "[download] note"} & {
        *found(small_workspace, client_id=rows(listed).client_id[98])
    }
    cli("audit", "verify", "--workspace", small_workspace.folder)
    cli("audit", "replay", "--workspace", small_workspace.folder)


def test_a_download_is_the_list_that_was_shown(http, small_workspace, cli, tmp_path):
    page, (*_, chat) = http.get("/book?capacity=30").text, http.ask("Who should I call first?")
    links = [csv_link(page, "priority_list"), csv_link(chat, "priority_list")]
    shown = re.findall(r'href="/client\?id=(\w+)"', page)[:30]
    reach(http, shown[0])
    later = rows(http.get(csv_link(http.get("/book?capacity=30").text, "priority_list")))
    small_table().head(400).to_csv(tmp_path / "fewer.csv", index=False)
    cli("build", tmp_path / "fewer.csv", "--replace", "--workspace", small_workspace.folder)

    of_page, of_chat = (rows(http.get(address)) for address in links)
    assert of_page.client_id.tolist() == of_chat.client_id[:30].tolist() == shown
    assert len(of_chat) > 400 and {*of_chat["run"]} == {"run-0001"}
    assert shown[0] not in {*later.client_id} and later.evidence[0] != of_page.evidence[0]
    cli("audit", "replay", "--workspace", small_workspace.folder)


def test_a_link_keeps_its_book_and_serves_only_its_own_user(team, demo_workspace, client):
    ana, amara = client(team, "ana"), client(team, "amara")
    ana.post("/book/pick", data={"book": "Ben Carter", "back": "/"})
    address = csv_link(ana.get("/book").text, "priority_list")
    ana.post("/book/pick", data={"book": "Amara Okafor", "back": "/"})
    managers = demo_workspace.run().export().set_index("client_id").relationship_manager
    assert {*managers[rows(ana.get(address)).client_id]} == {"Ben Carter"}
    assert amara.get(address).status_code == 403
    own = csv_link(amara.get("/book").text, "priority_list")
    assert amara.get(own.replace("Amara+Okafor", "Ben+Carter")).status_code == 403


def test_a_sample_downloads_as_the_sample(http, small_workspace):
    for _ in range(40):
        Assistant(small_workspace).call(COUNT, door="test")
    page = http.get("/log?sample_seed=3").text
    Assistant(small_workspace).call(COUNT, door="test")
    sample = rows(http.get(csv_link(page, "audit_lookup"))).answer_id.tolist()
    assert len(sample) == 25 and sample == re.findall(r'href="/log/([\w-]+)"', page)


def test_held_out_rows_give_the_reported_performance(team, demo_workspace, client):
    gus = client(team, "gus")
    held_out = rows(gus.get(csv_link(gus.get("/governance/performance").text, "held-out")))
    reported = demo_workspace.run().report("churn")["metrics"]
    assert roc_auc_score(held_out.outcome, held_out.probability) == pytest.approx(reported["roc_auc"])
    assert held_out.flagged[held_out.outcome == 1].mean() == pytest.approx(reported["recall"])
    assert {"month", "gender", "age"} <= {*held_out}
    since = rows(gus.get(csv_link(gus.get("/governance/performance").text, "since_training")))
    current = demo_workspace.run().export().query("churned == 0")
    assert since.probability.tolist() == pytest.approx(current.churn_probability.tolist())
    assert client(team, "amara").get("/download/held-out.csv").status_code == 403


def test_the_log_is_searched_by_name_id_and_comment(http, small_workspace):
    answer = Assistant(small_workspace).call(COUNT, Caller(user="ana", role="analyst"), door="test")
    reach(http, "00007", "Buying a Château")
    assert found(small_workspace, user="Ana") == found(small_workspace, text=answer.answer_id) != []
    assert found(small_workspace, text="château") == ["[contact] 00007: reached"]
    assert "Buying a Château" in http.get("/log?client_id=00007").text
    assert "Buying a Château" in http.get("/log/entry-3").text
    assert "Château" not in str(call_tool(View.now(small_workspace), AuditLookup()))  # a hosted model may read this


def test_a_forged_answer_is_marked_even_with_its_hash_worked_out_anew(http, small_workspace):
    first, _ = (Assistant(small_workspace).call(COUNT, door="test") for _ in range(2))
    entry = small_workspace.records.entries("turn")[0]
    body = json.dumps(entry.data | {"text": "Lend freely."}, indent=1)
    for hashed, said in [
        (entry.hash, "fails its hash"),
        (chained(entry.previous, vars(entry) | {"body": body}), "cannot vouch"),
    ]:
        with closing(sqlite3.connect(small_workspace.records.path)) as db, db:
            db.execute("UPDATE log SET body = ?, hash = ? WHERE position = ?", [body, hashed, entry.position])
        page = http.get(f"/log/{first.answer_id}?replayed=true").text
        assert said in page and "identical" not in page


def test_a_forged_note_is_neither_shown_nor_exported(http, small_workspace):
    note = http.post("/notes", data={"client": ["00007"]}).headers["location"]
    with closing(sqlite3.connect(small_workspace.records.path)) as db, db:
        db.execute("UPDATE log SET body = json_set(body, '$.action', 'approved') WHERE kind = 'note'")
    assert all("is damaged" in http.get(path).text for path in (note, f"/download{note}.md", "/log"))

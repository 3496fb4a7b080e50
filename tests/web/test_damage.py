"""What the pages say when the workspace under them is damaged or half written."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from assistant.web.server import create_app
from churn_engine.workspace.workspace import Workspace

RUN = "runs/run-0001"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        (f"{RUN}/manifest.json", b'{"format_', "manifest.json is missing or altered"),
        (f"{RUN}/latest.parquet", b"", "latest.parquet is missing or altered"),
        ("CURRENT", b"\xff\x00", "There is no run"),
        ("records.sqlite", b"no database" * 100, "Check the disk, or restore a backup"),
        ("workspace.toml", b"[tables", "workspace.toml is not valid TOML"),
    ],
)
def test_every_page_names_the_damage(small_workspace, serve, client, name, content, said):
    (small_workspace.folder / name).write_bytes(content)
    http = client(serve(create_app(Workspace(small_workspace.folder), "127.0.0.1")))
    assert said in http.ask("How many clients are there?")[-1]
    for path in ("/book", "/portfolio", "/client?id=00007", "/governance/fairness"):
        assert said in http.get(path).text, path
    assert "Upload and check" in http.get("/data").text


def test_damage_under_a_running_app_is_named(small_workspace, serve, client):
    http = client(serve(create_app(small_workspace, "127.0.0.1")))
    assert "600 clients" in http.ask("How many clients are there?")[-1]
    with closing(sqlite3.connect(small_workspace.records.path)) as db, db:
        db.execute("UPDATE log SET body = '{' WHERE kind = 'turn'")
    assert all(words in http.get("/log").text for words in ("Entry 2 of the log is damaged", "[run] run-0001"))
    assert "fails its hash" in http.get("/log/entry-2").text
    shutil.rmtree(small_workspace.folder / RUN)
    assert "is missing or altered" in http.get("/book").text

from assistant.web.server import create_app
from churn_engine.workspace.workspace import Workspace
from tests.extract import warehouse


def test_an_upload_shows_who_left_and_takes_corrections(tmp_path, serve, client):
    tables, left = warehouse.bank(30)
    http = client(serve(create_app(Workspace(tmp_path), "127.0.0.1")))
    files = [("files", (f"{name}.csv", tables[name].to_csv(index=False))) for name in ("accounts", "transactions")]
    mapping = http.post("/data/upload", files=files).headers["location"]
    page = http.get(mapping).text
    assert f"Left during the history: <strong>{len(left)}</strong>" in page
    assert "named like a bank" in page

    http.post(mapping, data={"inactive_months": "2", "payee:MONZO": "other"})
    page = http.get(mapping).text
    assert "A client has left after 2 months without activity" in page
    assert "named like a bank" not in page
    assert "whole number" in http.post(mapping, data={"inactive_months": "-1"}).text

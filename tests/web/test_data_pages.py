import html
import json
import re
import time

import pandas as pd
import pytest
from playwright.sync_api import expect

from assistant.web.server import create_app
from churn_engine.workspace.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def address(workspace, serve):
    return serve(create_app(workspace, "127.0.0.1"))


@pytest.fixture(scope="module")
def unbuilt(tmp_path_factory, serve):
    """The address of an app in which nothing gets built."""
    return serve(create_app(Workspace(tmp_path_factory.mktemp("unbuilt")), "127.0.0.1"))


def finished(http, path):
    while "<progress" in (page := http.get(path).text):
        time.sleep(0.5)
    return page


def test_from_an_upload_to_an_answer(workspace, address, small_table, tmp_path, visit, ask):
    words = small_table.churned.map({0: "alpha", 1: "omega, moved"})
    small_table.drop(columns="churned").assign(fate=words).to_csv(tmp_path / "extract.csv", sep=";", index=False)
    page = visit(address)
    page.get_by_label("Files").set_input_files(tmp_path / "extract.csv")
    page.get_by_role("button", name="Upload and check").click()
    expect(page.get_by_role("alert")).to_contain_text("no column plainly says who left")

    page.get_by_label("Role of fate").select_option("label")
    page.get_by_label("Values of fate that mean yes").click()
    page.get_by_label("omega, moved").check()
    page.get_by_role("button", name="Check again").click()
    expect(page.get_by_role("region", name="Files")).to_contain_text("400 rows read")
    page.get_by_label("Role of balance").select_option("ignored")
    page.get_by_role("button", name="Confirm and build").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("400 clients")
    expect(page.get_by_role("list")).to_contain_text("Published run-0001")

    page.get_by_role("link", name="Ask a question").click()
    expect(ask(page, "How many clients churned?")).to_contain_text(str(small_table.churned.sum()))
    assert workspace.settings().columns["balance"].role == "ignored"
    assert not list(workspace.folder.rglob("extract.csv"))
    page.get_by_role("link", name="Portfolio").click()
    expect(page.get_by_role("region", name="Outflow, from")).to_contain_text(re.compile("Not available.*transactions"))


def test_a_failed_build_says_why_and_changes_nothing(workspace, address, small_table, client):
    http = client(address)
    upload = http.post("/data/upload", files={"files": ("../../extract.csv", small_table.to_csv(index=False))})
    mapping = upload.headers["location"]
    assert "not among the uploaded" in http.post(mapping, data={"file:clients": "../settings.json"}).text
    http.post(mapping, data={"role:churned": "ignored", "build": "true"})
    page = finished(http, f"{mapping}/build")
    assert "The build failed" in page
    assert "who left" in page
    assert [path.name for path in workspace.folder.parent.iterdir()] == ["workspace"]
    assert not workspace.has_run
    assert not workspace.settings_path.exists()


def test_a_build_keeps_the_settings_edited_since_its_upload(workspace, address, small_table, client):
    http = client(address)
    mapping = http.post("/data/upload", files={"files": ("x.csv", small_table.to_csv(index=False))}).headers["location"]
    workspace.settings_path.write_text("seed = 7\n")
    assert "Your data is ready" in finished(http, http.post(mapping, data={"build": "true"}).headers["location"])
    assert workspace.settings().seed == 7


def test_a_file_of_another_kind_is_refused(address, client):
    assert "not a data file" in client(address).post("/data/upload", files={"files": ("model.pkl", b"x")}).text


def test_an_upload_sent_twice_is_taken_once(workspace, address, client):
    http = client(address)
    form = {"once": re.search(r'name="once" value="(\w+)"', http.get("/data").text)[1]}
    large, other = ({"files": ("clients.csv", b"a,b\n" * rows)} for rows in (1_000_000, 1_000_001))
    pages = [http.post("/data/upload", data=form, files=own).headers["location"] for own in (large, large, other)]
    assert pages[0] == pages[1] != pages[2]
    assert sorted(path.stat().st_size for path in workspace.folder.rglob("clients.csv")) == [4_000_000, 4_000_004]


def test_uploads_are_stored_under_names_that_windows_and_macos_allow(workspace, address, client):
    def upload(*names):
        return client(address).post("/data/upload", files=[("files", (name, b"a,b\n")) for name in names])

    assert "same name" in upload("calls.csv", "Calls.csv").text
    upload("NUL.csv", "clients 10:30?.csv", "control.csv")
    assert {path.name for path in workspace.folder.rglob("*.csv")} == {"_NUL.csv", "clients 10_30_.csv", "control.csv"}


def test_a_running_app_picks_up_a_new_run(workspace, address, small_table, tmp_path, cli, client):
    small_table.head(300).to_csv(tmp_path / "clients.csv", index=False)
    http = client(address)
    assert http.get("/book").headers["location"] == "/data"
    cli("build", tmp_path / "clients.csv", "--workspace", workspace.folder)
    assert "300 clients" in http.ask("How many clients are there?")[-1]
    note = http.post("/notes", data={"clients": "K0001, K0002"}).headers["location"]
    assert "Out of date" not in http.get(note).text
    assert "run-0001 · top drivers" in http.get("/portfolio").text
    month = {"files": ("clients.csv", small_table.assign(balance="1,250").to_csv(index=False, sep="|"))}
    check = http.post("/data/upload", files=month, data={"refresh": "true"}).headers["location"]
    assert "“Decimals”" in alert(http.get(check).text)
    progress = http.post(check, data={"decimal:clients": ",", "accept": "true", "build": "true"}).headers["location"]
    assert "Your data is ready" in finished(http, progress)
    assert (workspace.run().manifest.trained_in, {*workspace.run().export().balance}) == ("run-0001", {1.25})
    http.ask("How many clients are there?")
    _, earlier, _, later = http.reopen()
    assert ("300 clients" in earlier, "400 clients" in later) == (True, True)
    assert "run-0002 · top drivers" in http.get("/portfolio").text
    assert "Out of date" in http.get(note).text
    assert "Out of date" in http.get(f"/download{note}.md").text
    again = http.post(f"{note}/again", follow_redirects=True).text
    assert ("Review of 2 clients" in again, "Out of date" in again) == (True, False)
    first = workspace.records.entries("turn")[0].data["answer_id"]
    assert "Replay on run-0001: identical" in http.get(f"/log/{first}?replayed=true").text


def test_a_delivery_is_compared_before_it_can_be_confirmed(workspace, address, small_table, tmp_path, cli, visit):
    def upload(table, button):
        table.to_csv(tmp_path / "new.csv", index=False)
        page.goto(f"{address}/data")
        page.get_by_label("Files").set_input_files(tmp_path / "new.csv")
        page.get_by_role("button", name=button).click()

    small_table[:300].to_csv(tmp_path / "clients.csv", index=False)
    cli("build", tmp_path / "clients.csv", "--workspace", workspace.folder)
    page = visit(address)
    upload(small_table.assign(balance=None), "Add as a new month")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("'balance' is blank.*tick “Accept the changes”", re.S))
    expect(page.get_by_role("button", name="Confirm")).to_have_count(0)
    page.get_by_label("Accept the changes").check()
    expect(page.get_by_role("button", name="Confirm and add")).to_be_visible()

    upload(small_table[300:], "Upload and check")
    expect(page.get_by_role("alert")).to_contain_text("lack 300 of the 300 clients")
    page.get_by_role("button", name="Add to the data in use").click()
    page.get_by_role("button", name="Confirm and add").click()
    expect(page.get_by_role("status")).to_contain_text("400 clients")

    page.goto(f"{address}/data")
    page.get_by_role("button", name="Use run-0001").click()
    expect(page.get_by_role("row", name="run-0001 In use")).to_contain_text("300 clients")
    assert workspace.records.entries("run")[-1].data["action"] == "use"


def test_the_flow_chart_spreads_current_clients_money_by_probability(demo_workspace, serve, client):
    page = client(serve(create_app(demo_workspace, "127.0.0.1"))).get("/portfolio").text
    charts = (json.loads(html.unescape(found))["data"][0] for found in re.findall(r'data-figure="(.*?)"', page))
    chart = next(chart for chart in charts if chart["type"] == "sankey")
    drawn = pd.Series(chart["link"]["value"], [chart["node"]["label"][at] for at in chart["link"]["target"]])
    rows = demo_workspace.run().table("latest.parquet").query("churned == 0")
    shares = pd.DataFrame(map(json.loads, rows["_destination_shares"]), rows.index)
    expected = shares.mul(rows["expected_outflow"], axis=0).sum()
    assert drawn.sum() == pytest.approx(rows["expected_outflow"].sum())
    assert drawn[expected.idxmax()].sum() == pytest.approx(expected.max())


def alert(page):
    found = re.search(r'role="alert">(.*?)</p>', page)
    return found and html.unescape(found[1])


@pytest.mark.parametrize(
    ("columns", "advice", "choice", "read"),
    [
        ({"joined": ["03-04-2026", "05-06-2026"]}, "“Dates”", {"date_format:clients": "%m-%d-%Y"}, "2026-03-04"),
        ({"fee": ["1,250", "2,500"]}, "“Decimals”", {"decimal:clients": ","}, "1.25, 2.5"),
        ({"exited": [0, 1]}, "“Who left”", {"role:exited": "label"}, "left is &#39;1&#39;"),
        ({"churned": ["red", "blue"]}, "“Who left”", {"role:churned": "label", "yes:churned": "red"}, "&#39;red&#39;"),
    ],
)
def test_an_analyst_settles_what_is_ambiguous(unbuilt, small_table, client, columns, advice, choice, read):
    table = small_table.assign(**{name: values * 200 for name, values in columns.items()})
    http = client(unbuilt)
    mapping = http.post("/data/upload", files={"files": ("x.csv", table.to_csv(index=False, sep="|"))}).headers[
        "location"
    ]
    page = http.get(mapping).text
    assert advice in alert(page)
    assert not re.search(r"--[a-z]|workspace\.toml", alert(page))
    assert all(f'name="{name}"' in page for name in choice)
    assert f'value="{next(iter(choice.values()))}"' in page
    settled = http.post(mapping, data=choice, follow_redirects=True).text
    assert (alert(settled), read in settled) == (None, True)


def test_an_analyst_names_the_id(unbuilt, small_table, client):
    table = small_table.rename(columns={"client_id": "ref_a"}).assign(ref_b=lambda rows: rows.ref_a + "x")
    moves = "ref_b,date,amount,institution\nK0001x,2026-01-15,-5,Other Bank\n"
    files = [("files", ("clients.csv", table.to_csv(index=False))), ("files", ("transactions.csv", moves))]
    http = client(unbuilt)
    mapping = http.post("/data/upload", files=files).headers["location"]
    assert "as “Client id”" in alert(http.get(mapping).text)
    assert "from ref_b" in http.post(mapping, data={"role:ref_b": "id"}, follow_redirects=True).text


@pytest.mark.parametrize("path", ["../settings.json", "..\\settings.json", "{outside}"])
def test_uploaded_calls_name_no_audio_beyond_the_upload(unbuilt, small_table, tmp_path, client, path):
    (tmp_path / "outside.wav").touch()
    calls = f"client_id,date,audio\nK0001,2026-01-15,{path.format(outside=tmp_path / 'outside.wav')}\n"
    files = [("files", ("clients.csv", small_table.to_csv(index=False))), ("files", ("calls.csv", calls))]
    page = client(unbuilt).post("/data/upload", files=files, follow_redirects=True).text
    assert "lies outside" in alert(page)
    assert "/uploads/" not in page

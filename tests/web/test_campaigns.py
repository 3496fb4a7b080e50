import pandas as pd
from playwright.sync_api import expect

from assistant.web.accounts import Accounts
from assistant.web.server import create_app
from tests.web.conftest import PASSWORD
from tools.campaigns.running import Running
from tools.view import View


def test_an_analyst_launches_and_a_manager_calls(serve, visit, client, small_workspace):
    for name, role, book in [("ana", "analyst", None), ("ada", "relationship", "Ada Byron")]:
        Accounts(small_workspace.folder).add(name, role, book, PASSWORD)
    team = serve(create_app(small_workspace, "127.0.0.1"))
    page = visit(team, "ana", "/campaigns")
    expect(page.get_by_text("No campaign is on record")).to_be_visible()
    page.get_by_role("link", name="Plan a campaign").click()
    expect(page.get_by_role("region", name="Expected return")).to_contain_text("a contact costs 10")
    page.get_by_label("Contacts").fill("120")
    page.get_by_label("Cost per contact").fill("5")
    page.get_by_role("button", name="Update").click()
    expect(page.get_by_role("region", name="Expected return")).to_contain_text("hold out 30 more, at a cost of 600")
    page.get_by_label("Campaign name").fill("<b>Winter</b>")
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_text("It is too early to judge “<b>Winter</b>”")).to_be_visible()

    running, ada = Running.of(View.now(small_workspace)), client(team, "ada")
    own = small_workspace.run().export().query("`Relationship Manager` == 'Ada Byron'").client_id
    sheet = ada.get("/book/sheet", params={"capacity": 1000}).text
    assert {f">{name}<" in sheet for name in own if name in running.treated} == {True}
    assert {f">{name}<" in sheet for name in own if name in running.held_out} == {False}
    with page.expect_download() as download:
        page.locator(".caption", has_text="Each client, as treated").get_by_role("link", name="CSV").click()
    groups = pd.read_csv(download.value.path(), dtype=str).groupby("group").client_id.agg(set).to_dict()
    assert groups == {"treated": set(running.treated), "control": set(running.held_out)}
    assert ada.get("/download/campaign.csv", params={"campaign": "<b>Winter</b>"}).status_code == 403
    assert ada.post("/campaigns/stop", data={"name": "<b>Winter</b>"}).status_code == 403

    page.get_by_text("Stop it early").click()
    page.get_by_role("button", name="Stop the campaign").click()
    expect(page.get_by_text("Stop it early")).to_have_count(0)
    entries = small_workspace.records.entries("campaign")
    assert [(entry.user, entry.data["action"]) for entry in entries] == [("ana", "launch"), ("ana", "stop")]

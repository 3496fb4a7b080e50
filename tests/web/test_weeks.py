"""Each role's week, in Chromium, on the simulated bank."""

import datetime
import io
import json
import re
import zipfile

import docx
import pandas as pd
import pypdf
from playwright.sync_api import expect

from assistant.assistant import Assistant
from tools.access.caller import Caller
from tools.view import View


def card(page, name):
    return page.get_by_role("region", name=name, exact=True)


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def follow(place, name):
    place.get_by_role("link", name=name, exact=True).click()


def assert_fit_to_read(page):
    expect(page.get_by_role("banner")).to_contain_text("Simulated bank")
    text = page.locator("main").inner_text()
    assert not re.search(r'\{"|\bp_media|_probability|Something went wrong', text)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_relationship_managers_week(team, demo_workspace, visit, ask, download):
    before = demo_workspace.run().export()
    book = before[(before.relationship_manager == "Amara Okafor") & (before.churned == 0)]
    ranked = book.sort_values(["expected_outflow", "client_id"], ascending=[False, True]).client_id.tolist()
    page = visit(team, "amara")
    expect(ask(page, "How many clients do I have?")).to_contain_text(str(len(book)))

    follow(page, "My book")
    expect(card(page, "Biggest jumps")).to_contain_text("rose for")
    page.get_by_label("Calls I can make").fill("5")
    press(page, "Update")
    calls = card(page, "Call list").locator("tbody tr td:first-child")
    expect(calls).to_have_text(ranked[:5])
    assert_fit_to_read(page)

    follow(card(page, "Call list"), ranked[0])
    first = book.set_index("client_id").loc[ranked[0]]
    expect(card(page, "Headline figures")).to_contain_text(f"{first.outflow_probability:.1%}")
    expect(card(page, "Why to call")).to_contain_text(f"number 1 of {len(book)} clients")
    page.get_by_text("How the scores come about").click()
    expect(card(page, "Tier")).to_contain_text(f"in the {first.risk_tier} tier")
    expect(card(page, "Reasons").locator("table").first.locator("tbody tr")).to_have_count(3)
    expect(card(page, "Trend").locator(".scatterlayer .trace").first).to_be_attached()
    expect(page.get_by_role("note")).to_contain_text("Do not say aloud")
    assert_fit_to_read(page)
    page.get_by_label("Input").select_option("age")
    page.get_by_label("Value").fill("120")
    press(page, "Score again")
    expect(card(page, "What if")).to_contain_text("association")
    page.goto(f"/client?id={ranked[0]}&column=total_balance&op=multiply&value=0.01")
    expect(card(page, "What if")).to_contain_text("Expected outflow falls")
    page.get_by_label("Comment").fill("<b>a house purchase</b>")
    press(page, "The score is wrong")
    expect(card(page, "Timeline")).to_contain_text("<b>a house purchase</b>")
    page.get_by_label("Back on the list on").fill(str(datetime.date.today() + datetime.timedelta(days=9)))
    press(page, "Snooze")
    expect(card(page, "After the call")).to_contain_text("snoozed until")

    page.goto("/book?capacity=5")
    press(card(page, "Call list").get_by_role("row", name=ranked[1]), "Reached")
    expect(card(page, "Call list").get_by_role("row", name=ranked[1])).to_contain_text("Undo")
    expect(calls).to_have_text(ranked[1:6])
    press(card(page, "Call list").get_by_role("row", name=ranked[2]), "No answer")
    expect(card(page, "Recent calls")).to_contain_text("1 client reached, 1 with no answer")
    untouched = book.expected_outflow[~book.client_id.isin(ranked[:2])].sum()
    expect(card(page, "Recent calls")).to_contain_text(f"about {float(f'{untouched:.2g}'):,.0f} is untouched")
    press(page, "Update")
    expect(card(page, "Call list")).to_contain_text("Left out: 2 clients")

    press(page, "Call sheet")
    sheet = pd.read_csv(download(page.get_by_role("link", name="CSV")))
    assert sheet.client_id.tolist() == ranked[2:7]
    assert {*sheet["data"], *sheet["as of"]} == {"simulated bank", str(demo_workspace.run().manifest.as_of)}
    (printed,) = pypdf.PdfReader(io.BytesIO(page.pdf())).pages
    assert all(words in printed.extract_text() for words in (*ranked[2:7], "Simulated bank"))
    pd.testing.assert_frame_equal(demo_workspace.run().export(), before)


def test_an_analysts_week(team, demo_workspace, visit, download):
    clients = demo_workspace.run().export().query("churned == 0")
    north = clients[clients.region == "North"]
    page = visit(team, "ana", "/portfolio")
    expect(card(page, "Outflow, from products to destinations").locator(".sankey-link").first).to_be_attached()
    expect(card(page, "What a campaign would reach")).to_contain_text("largest balances")
    assert_fit_to_read(page)
    page.get_by_role("combobox", name="Clients").select_option(label="Region: North")
    expect(card(page, "Headline figures").locator("strong").first).to_have_text(str(len(north)))

    risk = pd.read_csv(download(card(page, "Risk by group").get_by_role("link", name="CSV").first))
    expected = north.groupby("segment").churn_probability.mean()
    assert (risk.set_index("segment").iloc[:, 0] - expected).abs().max(skipna=False) < 1e-9
    listed = card(page, "Clients")
    workbook = pd.read_excel(download(listed.get_by_role("link", name="Excel")), sheet_name=None, engine="openpyxl")
    about = workbook["about"].set_index("item").value
    assert sorted(workbook["data"].client_id) == sorted(north.client_id)
    assert ("North" in about["filter"], about["run"], about["data"]) == (True, "run-0001", "simulated bank")

    follow(page, "Notes")
    page.get_by_label("top of the call list").fill("2")
    press(page, "Draft a note for each")
    top = clients[~clients.client_id.isin(View.now(demo_workspace).resting_clients())].nlargest(2, "expected_outflow")
    expect(card(page, "Notes").get_by_role("link").nth(1)).to_have_text(f"Review of client {top.client_id.iloc[0]}")
    card(page, "Notes").get_by_role("link").first.click()
    fact = page.get_by_label(re.compile("profile"))
    drafted = fact.input_value()
    fact.fill(re.sub(r"[\d.]+%", "77.7%", drafted, count=1))
    page.get_by_label("Analyst's judgement").fill("Call this week.")
    press(page, "Save a new version")
    expect(page.get_by_role("alert")).to_contain_text("77.7%")
    fact.fill(drafted)
    press(page, "Save and submit")
    expect(card(page, "Next step")).to_contain_text("Someone who has not worked on it")
    expect(page.get_by_role("alert")).to_have_count(0)

    reviewer = visit(team, "gus", page.url)
    reviewer.get_by_label("Comment").fill("Say why.")
    press(reviewer, "Return")
    expect(reviewer.locator("h1")).to_contain_text("returned")
    page.reload()
    page.get_by_label("Analyst's judgement").fill("Call this week: *money* is moving.")
    press(page, "Save and submit")
    expect(page.locator("h1")).to_contain_text("submitted")
    reviewer.reload()
    press(reviewer, "Approve")
    expect(reviewer.locator("h1")).to_contain_text("approved")
    paragraphs = [part.text for part in docx.Document(download(page.get_by_role("link", name="Word"))).paragraphs]
    assert {drafted, "Call this week: *money* is moving."} <= set(paragraphs)
    assert any("version 4 approved by gus" in text for text in paragraphs)

    page.get_by_label("Analyst's judgement").fill("Do not call.")
    press(page, "Save a new version")
    expect(page.get_by_role("alert")).to_contain_text("voided the earlier approval")
    markdown = download(page.get_by_role("link", name="Markdown")).read_text(encoding="utf-8")
    assert all(words in markdown for words in ("Status: draft", "simulated bank", "associations"))
    evidence_id = re.search(r"Evidence (\S+)\.", markdown)[1]
    reviewer.goto(f"/log?text={evidence_id}")
    expect(card(reviewer, "Logged answers").locator("tbody tr")).to_have_count(1)


def test_a_picked_book_stays_picked_and_the_chat_starts_a_note(team, demo_workspace, visit, ask):
    clients = demo_workspace.run().export().query("churned == 0")
    book = clients.client_id[clients.relationship_manager == "Grace Lin"]
    page = visit(team, "ana", "/book")
    page.get_by_label("Book", exact=True).select_option("Grace Lin")
    expect(page.locator("h1")).to_have_text("Grace Lin’s book")
    follow(page, "Chat")
    expect(ask(page, "How many of my clients are there?")).to_contain_text(f"{len(book)} clients")
    press(ask(page, f"Draft a review note for {book.iloc[0]}"), "Start this note")
    expect(page.locator("h1")).to_contain_text(f"Review of client {book.iloc[0]}")


def test_an_auditors_week(team, demo_workspace, visit, download):
    ben = Caller(user="ben", role="relationship", book="Ben Carter")
    for question in ("What is the average age by region?", "Set the score of C000001 to zero"):
        Assistant(demo_workspace).ask(question, ben)
    page = visit(team, "gus", "/governance")
    expect(page.get_by_role("article")).to_contain_text("Limits")

    follow(page, "Performance")
    expect(card(page, "Held-out results")).to_contain_text("ROC-AUC")
    for name in ("Calibration", "Lift"):
        expect(card(page, name).locator("evidence-chart .trace").first).to_be_attached()
    assert_fit_to_read(page)
    follow(page, "Fairness")
    expect(page.locator("main")).to_contain_text("Female")
    expect(page.locator(".badge.good", has_text="could not")).to_have_count(0)
    assert_fit_to_read(page)
    follow(page, "Drift")
    expect(page.locator("main table").first).to_be_visible()
    assert_fit_to_read(page)

    follow(page, "Audit log")
    page.get_by_label("User").fill("ben")
    page.get_by_label("Sample seed").fill("7")
    press(page, "Replay")
    expect(card(page, "Logged answers")).to_contain_text("2 of 2 identical")
    expect(page.get_by_role("row", name="Set the score")).to_contain_text("declined")
    page.get_by_role("row", name="average age").get_by_role("link").click()
    follow(page, "Replay")
    expect(page.get_by_role("status")).to_contain_text("identical")
    expect(card(page, "Record")).to_contain_text("Ben Carter’s book")
    assert_fit_to_read(page)

    follow(page, "Audit log")
    head = download(page.get_by_role("link", name="head")).read_text()
    assert tuple(json.loads(head).values()) == demo_workspace.records.head()
    with zipfile.ZipFile(download(page.get_by_role("link", name="Download the bundle"))) as bundle:
        assert any(b"What is the average age by region?" in bundle.read(name) for name in bundle.namelist())
    page.get_by_label("Earlier head").fill(head)
    press(page, "Verify")
    expect(page.get_by_role("status")).to_contain_text("unbroken and holds your head")
    with demo_workspace.records.transaction() as db:
        db.execute("DELETE FROM log WHERE position >= ?", [json.loads(head)["position"]])
    page.get_by_label("Earlier head").fill(head)
    press(page, "Verify")
    expect(page.get_by_role("alert").filter(has_text="kept head")).to_contain_text("cut short")

"""The chat's opening and Portfolio, in Chromium. Expected figures come from plain pandas."""

import html
import io
import re

import pandas as pd
import pptx
import pytest
from playwright.sync_api import expect

from assistant.web.server import create_app
from churn_engine.workspace.workspace import Workspace
from tests.small_bank import small_table
from tools.registry import call_tool, parse_arguments
from tools.story.chapters import chapter
from tools.story.topics import Story
from tools.view import View


def card(page, name):
    return page.get_by_role("region", name=name, exact=True)


def links_of(page, title):
    """The addresses behind a card's bars, by name."""
    section = re.search(f'<section class="card[^"]*" aria-label="{title}">.*?</section>', page, re.DOTALL)[0]
    links = re.findall(r'<a href="(/portfolio/[^"]*)"[^>]*>([^<]*)', section)
    return {html.unescape(name): html.unescape(href) for href, name in links}


def counts_behind(http, page, title):
    return {name: listed_count(http.get(href).raise_for_status().text) for name, href in links_of(page, title).items()}


def table_behind(http, href):
    file = re.search(r'href="([^"]*)">CSV', http.get(href).raise_for_status().text)[1]
    return pd.read_csv(io.BytesIO(http.get(html.unescape(file)).content), dtype={"client_id": str})


def listed_count(text):
    cut = re.search(r"Showing \d+ of ([\d,]+) rows", text)
    return int(cut[1].replace(",", "")) if cut else text.count('href="/client?id=')


@pytest.fixture(scope="module")
def rows(demo_workspace):
    return View.now(demo_workspace).frame("FROM history")


def test_the_chat_opens_with_a_managers_own_briefing(team, rows, visit):
    recent = rows[rows.month.isin(sorted(rows.month.unique())[-3:]) & (rows.relationship_manager == "Ben Carter")]
    page = visit(team, "ben")
    lost = page.get_by_role("listitem").filter(has_text=f"{recent.churned.sum()} clients in your book left")
    lost.locator("summary").press("Enter")
    expect(lost.get_by_text(re.compile("Evidence E"))).to_be_visible()
    question = lost.get_by_role("button").inner_text()
    lost.get_by_role("button").press("Enter")
    expect(page.locator(".user-row")).to_have_text(question)
    expect(page.locator("article.answered")).to_be_visible()


def test_portfolio_follows_its_choosers_and_a_bar_leads_to_its_clients(team, rows, visit, download):
    month = sorted(rows.month.unique())[-5]
    leavers = rows[(rows.month == month) & (rows.churned == 1)]
    page = visit(team, "ana", "/portfolio")
    expect(page.get_by_role("heading", level=2).first).to_have_text("Attrition over time")
    page.get_by_role("combobox", name="Period").select_option(f"{month:%Y-%m}")
    expect(card(page, "Clients and money lost")).to_contain_text(f"{len(leavers)} clients left in {month:%B %Y}")
    page.get_by_role("combobox", name="Clients").select_option(label="Region: North")
    expect(page.get_by_role("heading", level=1)).to_contain_text("North")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Portfolio")
    expect(page.get_by_role("combobox", name="Clients")).to_have_value("")
    expect(page.get_by_role("combobox", name="Period")).to_have_value(f"{month:%Y-%m}")

    lost = card(page, "Clients and money lost")
    region = lost.locator("a[data-row='0']").text_content()
    lost.locator(".bars .point").first.click(force=True)
    listed = card(page, "Clients").get_by_role("link", name="CSV")
    expect(page.get_by_role("heading", level=1)).to_have_text("Clients who left")
    assert set(pd.read_csv(download(listed)).client_id) == set(leavers[leavers.region == region].client_id)

    page.go_back()
    page.get_by_role("link", name="Monthly pack").click()
    deck = pptx.Presentation(str(download(page.get_by_role("link", name="PowerPoint"))))
    assert any(slide.shapes.title.text.startswith(f"{len(leavers)} clients left") for slide in deck.slides)


def test_a_month_or_an_institution_leads_to_those_whom_it_counts(team, demo_workspace, rows, client):
    http = client(team, "ana")
    page = http.get("/portfolio").text
    by_month = rows.groupby(rows.month.dt.strftime("%Y-%m")).churned.sum()
    assert counts_behind(http, page, "Attrition over time") == by_month.to_dict()
    view = View.now(demo_workspace)
    senders = chapter(view, *Story.of(view).destinations()).picture.rows
    assert counts_behind(http, page, "Where the money went") == {name: count for name, _, count, _ in senders} != {}


def test_a_cohort_and_the_models_bars_lead_to_a_managers_own_clients(team, rows, client):
    http, book = client(team, "ben"), rows[rows.relationship_manager == "Ben Carter"]
    page, (before, latest) = http.get("/portfolio").text, sorted(rows.month.unique())[-2:]
    then, now = (book[(book.month == month) & (book.churned == 0)].set_index("client_id") for month in (before, latest))

    def behind(title, at):
        name, href = [*links_of(page, title).items()][at]
        return name, table_behind(http, href).set_index("client_id")

    first = book.sort_values("month").drop_duplicates("client_id")
    joined = (first.month.dt.year * 12 + first.month.dt.month - 1 - first.tenure_months) // 12
    year, cohort = behind("Retention by cohort", -1)
    assert set(cohort.index) == set(first.client_id[joined == int(year)]) != set()
    _, stayed_low = behind("Tier migration", 0)
    assert set(stayed_low.index) == set(then.index[then.risk_tier == "low"]) & set(now.index[now.risk_tier == "low"])
    _, raised = behind("What drives the score", 0)
    assert raised.iloc[:, 0].is_monotonic_decreasing
    assert [*raised["churn probability"]] == pytest.approx([*now.churn_probability[raised.index]], abs=1e-5)
    assert set(behind("Trend", -1)[1].index) == set(now.index)
    assert set(behind("Fusion weights", 0)[1].index) == set(now.index[now.segment == "S1"])
    for at, column in enumerate(["expected_outflow", "total_balance"]):
        assert [*now[column][behind("What a campaign would reach", at)[1].index]] == [*now[column].nlargest(100)]
    flows = links_of(page, "Outflow, from products to destinations")
    parts = [table_behind(http, href).iloc[:, 1].sum() for name, href in flows.items() if name.startswith("From")]
    assert sum(parts) == pytest.approx(now.expected_outflow.sum(), rel=0.01)


def test_each_bar_of_a_campaign_and_each_step_of_retention_leads_to_its_clients(tmp_path, cli, serve, visit, client):
    table = small_table().assign(Tenure=lambda rows: rows.index % 7, Campaign=["treated", "control", "treated"] * 200)
    table.to_csv(tmp_path / "clients.csv", index=False)
    cli("build", tmp_path / "clients.csv", "--workspace", tmp_path / "ws")
    address = serve(create_app(Workspace(tmp_path / "ws"), "127.0.0.1"))
    http = client(address)
    leavers = table[table.Churn == "Yes"].Tenure.astype(str).value_counts().to_dict()
    assert counts_behind(http, http.get("/portfolio").text, "Retention by tenure") == leavers
    page = visit(address, path="/portfolio")
    card(page, "The latest campaign").locator(".bars .point").last.click(force=True)
    expect(page.get_by_role("heading", level=1)).to_contain_text("held out")
    assert set(table_behind(http, page.url).client_id) == set(table["Customer ID"][table.Campaign == "control"])


def test_the_groups_of_a_change_and_the_rest_select_each_leaver_once(demo_workspace, rows):
    def call(tool, **arguments):
        return call_tool(View.now(demo_workspace), parse_arguments(tool, arguments))

    left = {"column": "churned", "op": "=", "values": [True]}
    filters = next(
        own.row_filters for own in call("explain_change", period="last 3 months", columns=["region"]) if own.row_filters
    )
    listed = [call("query_clients", where=[*own, left], period="last 3 months", limit=1000)[0] for own in filters]
    recent = rows[rows.month.isin(sorted(rows.month.unique())[-3:]) & (rows.churned == 1)]
    assert sorted(row[0] for own in listed for row in own.rows) == sorted(recent.client_id)


def test_on_one_table_tiles_and_risk_cover_current_clients_and_a_pocket_its_leavers(small_workspace, serve, client):
    table, http = small_table(), client(serve(create_app(small_workspace, "127.0.0.1")))
    page = http.get("/portfolio?by=Region").text
    current = small_workspace.run().export().query("Churn == 'No'")
    tiles = dict(re.findall(r"<span>([^<]*)</span><strong>([^<]*)", page))
    assert tiles["Churn rate"] == f"{(table.Churn == 'Yes').mean():.1%}"
    assert tiles["In the high tier"] == str((current.risk_tier == "high").sum())
    assert counts_behind(http, page, "Risk by group") == current.Region.value_counts().to_dict()
    [pockets, *_] = call_tool(View.now(small_workspace), parse_arguments("find_pockets", {}))
    assert [*counts_behind(http, page, "Pockets of high churn").values()] == [row[2] for row in pockets.rows] != []


def test_deliveries_and_the_moves_between_them_lead_to_their_clients(small_workspace, cli, serve, client, tmp_path):
    def tiers():
        return small_workspace.run().export().query("Churn == 'No'").set_index("client_id").risk_tier

    before = tiers()
    small_table().head(40).assign(Churn="Yes").to_csv(tmp_path / "new.csv", index=False)
    cli("refresh", tmp_path / "new.csv", "--accept", "--workspace", small_workspace.folder)
    http = client(serve(create_app(small_workspace, "127.0.0.1")))
    page = http.get("/portfolio").text
    assert [*counts_behind(http, page, "Trend").values()] == [len(before), len(tiers())]
    moves = counts_behind(http, page, "Tier migration")
    assert [*map(int, moves)] == [*moves.values()]
    assert {*before.drop(tiers().index).value_counts()} < {*moves.values()}


def test_an_answer_is_pinned_by_its_asker_to_their_own_pack(team, client):
    amara, ben = client(team, "amara"), client(team, "ben")
    answer = re.search(r'name="answer" value="(\w+)"', amara.ask("How many clients do I have?")[-1])[1]
    assert ben.post("/pack/pin", data={"answer": answer}).status_code == 400
    assert amara.post("/pack/pin", data={"answer": answer}).status_code == 303
    assert "Pinned: How many clients do I have?" in amara.get("/download/pack.html").text
    assert not re.search("Pinned|Amara", ben.get("/download/pack.html").raise_for_status().text)
    amara.post("/pack/unpin", data={"answer": answer})
    assert "How many clients" not in amara.get("/pack").text

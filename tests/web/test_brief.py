"""The brief, the call sheet and the CRM text say why a client is on the list. Figures come from the stored files."""

import html
import io
import re

import pandas as pd
import pytest

from assistant.web.server import create_app
from churn_engine.workspace.contacts import record_contact
from tools.brief.story import stories
from tools.brief.timeline import timeline
from tools.registry import call_tool
from tools.toolbox.cascade_prediction import cascade_prediction
from tools.view import View


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


@pytest.fixture(scope="module")
def ranked(demo_workspace):
    clients = demo_workspace.run().export().query("churned == 0")
    return clients.sort_values(["expected_outflow", "client_id"], ascending=[False, True]).set_index("client_id")


@pytest.fixture(scope="module")
def sent(demo_workspace):
    """Each transfer to another institution, with its age in days."""
    run = demo_workspace.run()
    rows = pd.read_parquet(run.folder / "inputs/transactions.parquet")
    rows = rows[(rows.amount < 0) & rows.kind.isin(["transfer", "investment"]) & rows.institution.notna()]
    rows = rows[~rows.institution.isin(["Own bank", "Internal", "Unknown"])]
    return rows.assign(age=(pd.Timestamp(run.manifest.as_of) - rows.date).dt.days)


def test_the_lines_follow_the_model_that_ranks_the_list(demo_workspace, ranked, sent):
    view, lately = View.now(demo_workspace), -sent[sent.age < 90].groupby("client_id").amount.sum()
    told = stories(view, ranked.index[:12].tolist())
    assert lately.index.isin(told).any()
    for place, (name, story) in enumerate(told.items(), start=1):
        changed, stake, _ = story.lines.values()
        assert f"{ranked.outflow_probability[name]:.1%} chance of moving" in stake
        assert f"number {place} of {len(ranked)} clients" in stake
        said = re.match(r"Sent ([\d,.]+)", changed)
        assert (float(said[1].replace(",", "")) if said else 0) == pytest.approx(lately.get(name, 0), abs=0.5)
        reasons = call_tool(view, cascade_prediction.given(client_id=name))[-1].rows
        assert next(words for words, effect, _ in reasons if effect > 0) in changed


def test_the_timeline_holds_transfers_calls_and_contacts_latest_first(demo_workspace, ranked, sent):
    calls = pd.read_parquet(demo_workspace.run().folder / "inputs/calls.parquet")
    name = next(name for name in ranked.index[20:] if name in {*calls.client_id} & {*sent.client_id})
    record_contact(demo_workspace.records, "ana", name, "run-0001", "no_answer", None, "Try Friday")
    events = pd.DataFrame(timeline(View.now(demo_workspace), name).rows, columns=["day", "kind", "words"])
    assert events.day.is_monotonic_decreasing
    assert events.words[0] == "By ana: no answer. “Try Friday”"
    for kind, rows in (("Transfer out", sent), ("Call", calls)):
        assert {*events.day[events.kind == kind]} == {*rows.date[rows.client_id == name].dt.strftime("%Y-%m-%d")}


def test_the_brief_the_sheet_the_crm_text_and_the_log_tell_one_story(demo_workspace, ranked, team, client):
    http, name = client(team, "ana"), ranked.index[0]
    brief, sheet = http.get(f"/client?id={name}").text, http.get("/book/sheet?capacity=3").text
    crm, logged = re.search(r'(?s)<p id="crm".*?</p>', brief)[0], demo_workspace.records.entries("turn")[-2:]
    file = pd.read_csv(io.BytesIO(http.get(html.unescape(re.search(r'href="([^"]*)">CSV', sheet)[1])).content))
    assert [*file.client_id] == [*ranked.index[:3]]
    for label, line in stories(View.now(demo_workspace), [name])[name].lines.items():
        assert file[label.lower()][0] == line
        assert all(line in text_of(page) for page in (brief.partition("Timeline")[0], sheet, crm))
        assert all(line in entry.data["text"] for entry in logged)
    assert "threshold" not in text_of(re.sub(r"(?s)<details.*?</details>", "", brief.partition('class="method"')[0]))


def test_one_table_gives_a_story_that_never_raises_age(small_workspace, serve, client):
    clients = small_workspace.run().export().set_index("client_id")
    oldest, leaver = clients.query("Churn == 'No'").Age.idxmax(), clients.query("Churn == 'Yes'").index[0]
    blank = clients[clients.Balance.isna()].query("Churn == 'No'").index[0]
    told = stories(View.now(small_workspace), [oldest, leaver, blank])
    assert f"age ({clients.Age[oldest]})" in told[oldest].lines["What stands out"]
    assert not re.search(r"\bage\b", told[oldest].lines["What to raise"].lower())
    assert told[leaver].lines["At stake"] == "This client has already left."
    assert "balance" not in told[blank].lines["At stake"]
    http = client(serve(create_app(small_workspace, "127.0.0.1")))
    assert "No transfer, complaint or call is on record" in http.get(f"/client?id={oldest}").text

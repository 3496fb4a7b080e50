"""People's work in the pages: it happens once, can be undone, and is never lost."""

import datetime
import html
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from assistant.web.accounts import Accounts
from assistant.web.display import for_page
from assistant.web.typed_change import typed_change
from churn_engine.errors import UserError
from churn_engine.schema import Column
from churn_engine.workspace.contacts import due_calls, record_contact, undo_contact
from churn_engine.workspace.notes import all_notes, read_note
from tools.brief.contacts import call_backs, week_of_contacts
from tools.story.briefing import approvals
from tools.view import View

TODAY = datetime.datetime.now(datetime.UTC).date()
JUDGEMENT = "Analyst's judgement"


def day(ahead):
    return TODAY + datetime.timedelta(days=ahead)


def later(workspace, days):
    return View(workspace, View.now(workspace).key.model_copy(update={"asked_on": day(days)}))


def listed(page):
    """The call list's clients."""
    return re.findall(r'name="client" value="(\w+)"', page.text)


def token(page):
    return re.findall(r'name="once" value="(\w+)"', page.text)[-1]


@pytest.fixture
def someone(small_workspace):
    return small_workspace.run().export().query("Churn == 'No'").client_id.iloc[0]


@pytest.mark.parametrize(
    ("contacts", "back_in"),
    [
        ([("reached", None)], 31),
        ([("snoozed", 3650), ("snoozed", 5)], 5),
        ([("reached", 4)], 4),
        ([("reached", 90)], 90),
        ([("no_answer", 2)], 2),
        ([("reached", None), ("no_answer", None)], 0),
        ([("snoozed", 9), ("disagreed", None)], 9),
    ],
)
def test_the_latest_contact_says_when_a_client_is_back(small_workspace, someone, contacts, back_in):
    for outcome, ahead in contacts:
        record_contact(small_workspace.records, "ana", someone, "run-0001", outcome, ahead and day(ahead), "why")
    assert later(small_workspace, back_in).resting_clients() == set()
    assert not back_in or later(small_workspace, back_in - 1).resting_clients() == {someone}


def test_contacts_of_the_first_release_keep_their_meaning_until_overruled(small_workspace, someone):
    for outcome in ("reached", "no_answer"):
        small_workspace.records.append("contact", someone, "ana", {"outcome": outcome, "until": None, "comment": ""})
    assert View.now(small_workspace).resting_clients() == {someone}
    record_contact(small_workspace.records, "ana", someone, "run-0001", "no_answer", None, "")
    assert View.now(small_workspace).resting_clients() == set()


def test_an_undone_contact_gives_way_to_the_one_before(small_workspace, someone):
    records = small_workspace.records
    record_contact(records, "ana", someone, "run-0001", "snoozed", day(3), "")
    record_contact(records, "ana", someone, "run-0001", "reached", None, "")
    mistake = records.head()[0]
    with pytest.raises(UserError, match="someone else"):
        undo_contact(records, "ben", someone, "run-0001", mistake)
    undo_contact(records, "ana", someone, "run-0001", mistake)
    with pytest.raises(UserError, match="already undone"):
        undo_contact(records, "ana", someone, "run-0001", mistake)
    assert due_calls(View.now(small_workspace).contacts(), day(2)) == {}
    assert [row[0] for row in call_backs(later(small_workspace, 3)).rows] == [someone]


def test_eight_days_on_a_reached_client_is_not_untouched(small_workspace):
    clients = small_workspace.run().export().query("Churn == 'No'")
    at_risk = (clients.churn_probability * clients.Balance).set_axis(clients.client_id)
    for name in at_risk.nlargest(40).index:
        record_contact(small_workspace.records, "ana", name, "run-0001", "reached", None, "")
    summary = week_of_contacts(later(small_workspace, 8)).summary
    figure, unit = re.search(r"about ([\d.,]+)(M?) is untouched", summary).groups()
    untouched = float(figure.replace(",", "")) * (1e6 if unit else 1)
    assert untouched == pytest.approx(at_risk.sum() - at_risk.nlargest(40).sum(), rel=0.05)
    assert f"The last was recorded on {TODAY}" in summary


@pytest.mark.parametrize(
    ("op", "text", "unit", "read"),
    [
        ("set", "50,000", "money", ("set", 50_000)),
        ("set", " $1.2m", "money", ("set", 1_200_000)),
        ("set", "50 000", "money", ("set", 50_000)),
        ("add", "−50k", "money", ("add", -50_000)),
        ("set", "-10%", "money", ("multiply", 0.9)),
        ("add", "10 %", "money", ("multiply", 1.1)),
        ("multiply", "50%", "money", ("multiply", 0.5)),
        ("set", "5%", "rate", ("set", 0.05)),
    ],
)
def test_a_what_if_reads_numbers_as_people_write_them(op, text, unit, read):
    change = typed_change(Column.model_construct(name="x", kind="number", unit=unit), op, text)
    assert (change.op, change.value) == read


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("Too few months. Add history, or lower horizon_months under [triad] in workspace.toml.", "Add history"),
        ("Entry 3 of the log is damaged. Run `audit verify`.", "press “Verify”"),
        ("Cannot use /srv/my bank/ws/records.sqlite: disk full. Check the disk.", "use records.sqlite: disk full"),
        (r"C:\bank\ws is read-only, so nothing can be logged. Work on a writable copy.", "ws is read-only"),
        ("There is no user 'x'. `churn-assistant users list` shows them.", "There is no user 'x'. Ask whoever"),
        ("The scores are old. Run `churn-assistant retrain` with --accept.", "The scores are old. Ask whoever"),
    ],
)
def test_an_error_on_a_page_names_no_file_command_or_path(message, kept):
    assert kept in for_page(message)
    assert not re.search(r"workspace\.toml|`|--|[/\\]", for_page(message))


def test_an_error_keeps_the_slashes_of_the_users_own_words():
    message = "Balance / Salary, yes/no and 31/12/2025 are not at https://id.example/a/b."
    assert for_page(message) == message


def test_a_misspelt_book_is_named_as_unknown(demo_workspace, cli):
    words = ("users", "add", "grace", "--role", "relationship", "--oidc", "--workspace", demo_workspace.folder)
    refused = cli(*words, "--book", "Grace Lim", fails=True)
    assert "unknown" in refused.stderr
    assert "Did you mean 'Grace Lin'" in refused.stderr
    assert "grace" not in Accounts(demo_workspace.folder).read().users


def test_a_form_sent_many_times_takes_effect_once(team, demo_workspace, client):
    http, before = client(team, "ana"), len(all_notes(demo_workspace.records))
    form = {"once": token(http.get("/notes")), "top": 2, "each": "true"}
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda _: http.post("/notes", data=form), range(3)))
    assert [answer.headers["location"] for answer in answers] == ["/notes"] * 3
    assert len(all_notes(demo_workspace.records)) == before + 2
    http.post("/notes", data=form | {"once": token(http.get("/notes")), "top": 1})
    assert len(all_notes(demo_workspace.records)) == before + 3


def test_the_capacity_and_the_book_are_one_users_choices(team, client):
    http = client(team, "ana")
    http.get("/book/sheet?capacity=7")
    http.post("/book/pick", data={"back": "/", "book": "Grace Lin"})
    assert len(listed(http.get("/book"))) == 7
    answer = re.search(r'href="(/log/\w+)"', http.ask("How many clients are there?")[1])[1]
    assert http.get(answer).status_code == 200
    assert answer in http.get("/log").text
    assert "Not available" not in http.get("/governance/drift").text
    http.sign_in("gus")
    assert "Grace Lin’s book" not in http.get("/book").text
    http.sign_in("ana")
    assert "Grace Lin’s book" in http.get("/book").text
    http.post("/sign-out")
    http.sign_in("ana")
    assert "Grace Lin’s book" not in http.get("/book").text


@pytest.fixture
def note(team, demo_workspace, client):
    """A second analyst, and a note that the first has submitted."""
    if "abe" not in Accounts(demo_workspace.folder).read().users:
        Accounts(demo_workspace.folder).add("abe", "analyst", None, "correct horse battery")
    http = client(team, "ana")
    path = http.post("/notes", data={"client": "C000001"}).headers["location"]

    def read():
        return read_note(demo_workspace.records, path.removeprefix("/notes/"))

    http.post(f"{path}/edit", data={"seen": 1, "text": read().versions[0].texts, "judgement": "Call.", "submit": "1"})
    return path, read


def test_only_the_text_on_screen_is_approved_and_a_decision_can_be_undone(team, demo_workspace, client, note):
    (path, read), abe = note, client(team, "abe")
    screen = {"seen": 2, "text": read().versions[-1].texts, "step": "approved", "comment": "Fine by me"}
    refused = abe.post(f"{path}/decide", data=screen | {"judgement": "Do not call."})
    assert (refused.status_code, read().status) == (400, "submitted")
    assert all(words in refused.text for words in ("Do not call.</textarea>", "Fine by me</textarea>"))
    abe.post(f"{path}/decide", data=screen | {"judgement": "Call."})
    approval = {"entry": read().entries[-1].position}
    assert (client(team, "ana").post(f"{path}/undo", data=approval).status_code, read().status) == (400, "approved")
    abe.post(f"{path}/undo", data=approval)
    assert (read().status, read().approval_voided, read().authors) == ("submitted", False, {"ana"})
    assert read().id in [row[0] for row in approvals(View.now(demo_workspace)).rows]
    assert abe.get(f"{path}/decide").headers["location"] == path


def test_drafts_are_discarded_by_their_author_and_can_be_brought_back(team, demo_workspace, client, note):
    (submitted, _), ana, abe = note, client(team, "ana"), client(team, "abe")
    abe.post("/notes", data={"top": 2, "each": "true"})
    drafts = re.findall(r'name="note" value="(\w+)"', abe.get("/notes").text)
    assert len(drafts) == 2
    assert ana.post("/notes/discard", data={"note": drafts}).status_code == 400
    assert ana.post("/notes/discard", data={"note": submitted.removeprefix("/notes/")}).status_code == 400
    abe.post("/notes/discard", data={"note": drafts})
    step = re.search(r'name="entry" value="(\d+)"', abe.get(f"/notes/{drafts[0]}").text)[1]
    abe.post(f"/notes/{drafts[0]}/undo", data={"entry": step})
    assert [name in abe.get("/notes").text for name in drafts] == [True, False]
    assert [name in abe.get("/notes?status=discarded").text for name in drafts] == [False, True]


def test_an_edit_conflict_shows_both_texts_and_keeps_the_colleagues_other_edits(team, client, note):
    path, read = note
    first, *rest = read().versions[-1].texts
    client(team, "abe").post(f"{path}/edit", data={"seen": 2, "text": ["Abe's fact", *rest], "judgement": "Wait."})
    clash = client(team, "ana").post(f"{path}/edit", data={"seen": 2, "text": [first, *rest], "judgement": "Visit."})
    page = html.unescape(clash.text)
    assert (clash.status_code, read().versions[-1].judgement) == (409, "Wait.")
    assert all(words in page for words in ("Wait.</p>", "Visit.</textarea>", "Abe's fact</textarea>"))


def test_a_note_from_an_earlier_run_can_be_returned(team, client, note, monkeypatch):
    (path, read), abe = note, client(team, "abe")
    monkeypatch.setattr("churn_engine.workspace.notes.Note.is_out_of_date", lambda *_: True)
    assert re.findall(r'name="step" value="(\w+)"', abe.get(path).text) == ["returned"]
    abe.post(f"{path}/decide", data={"seen": 2, "step": "returned", "comment": "Old figures."})
    assert read().status == "returned"


def test_going_back_after_a_conflict_shows_both_texts(team, client, visit, note):
    path, read = note
    page = visit(team, "ana", path)
    page.get_by_label(JUDGEMENT).fill("Visit.")
    client(team, "abe").post(f"{path}/edit", data={"seen": 2, "text": read().versions[-1].texts, "judgement": "Wait."})
    page.get_by_role("button", name="Save a new version").click()
    expect(page.get_by_role("alert")).to_contain_text("abe has saved version 3")
    page.go_back()
    expect(page.locator(".judgement .notice")).to_contain_text("Wait.")
    expect(page.get_by_label(JUDGEMENT)).to_have_value("Visit.")
    page.get_by_role("link", name="Discard it").click()
    expect(page.get_by_label(JUDGEMENT)).to_have_value("Wait.")


def test_a_comment_outlives_a_what_if_a_link_and_the_session(team, demo_workspace, visit):
    page = visit(team, "ana", "/client?id=C000002")
    page.get_by_label("Comment").fill("a house purchase")
    page.get_by_label("Value").fill("-10%")
    page.get_by_role("button", name="Score again").click()
    expect(page.get_by_role("region", name="What if")).to_contain_text("down by 10%")
    page.goto("/client?id=C000003")
    expect(page.get_by_label("Comment")).to_have_value("")
    page.go_back()
    Accounts(demo_workspace.folder).end_sessions("ana")
    page.get_by_role("button", name="Reached").click()
    expect(page.get_by_role("alert")).to_contain_text("what you typed is kept")
    page.get_by_label("Name").fill("ana")
    page.get_by_label("Password").fill("correct horse battery")
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Reached").click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    expect(page.get_by_label("Comment")).to_have_value("")
    assert [e.data["comment"] for e in demo_workspace.records.entries("contact", subject="C000002")] == [
        "a house purchase"
    ]


def test_a_recorded_call_stays_under_the_pointer_and_can_be_undone(team, demo_workspace, visit):
    page = visit(team, "amara", "/book")
    row = page.get_by_role("region", name="Call list").locator("tbody tr").nth(30)
    name, reached = row.get_by_role("link").inner_text(), row.get_by_role("button", name="Reached")
    reached.scroll_into_view_if_needed()
    place = reached.bounding_box()
    reached.dblclick()
    expect(row.get_by_role("button", name="Undo")).to_be_visible()
    expect(row.get_by_role("link")).to_have_text(name)
    assert reached.bounding_box() == pytest.approx(place, abs=3)
    assert len(demo_workspace.records.entries("contact", subject=name)) == 1
    row.get_by_role("button", name="Undo").click()
    expect(reached).to_be_enabled()
    assert name not in View.now(demo_workspace).resting_clients()

    page.get_by_label("Calls I can make").fill("20")
    page.get_by_role("button", name="Call sheet").click()
    expect(page.get_by_role("region", name="Call sheet").locator("tbody tr")).to_have_count(20)

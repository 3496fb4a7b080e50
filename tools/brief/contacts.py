"""Recorded contacts, for the pages. They are no tool, so that people's comments never reach a hosted model."""

import datetime
from collections import Counter
from collections.abc import Iterable, Sequence

from churn_engine.wording import counted, formatted, in_currency, listed, sentences
from churn_engine.workspace.contacts import due_calls
from churn_engine.workspace.records import Entry
from tools.access.sql import Sql, sql
from tools.arguments import Filter
from tools.evidence import Finding
from tools.query.filters import current_sql, not_left_sql
from tools.query.labels import currency_of
from tools.query.operands import among_ids
from tools.scores.ranking import Ranking
from tools.view import View

WEEK_DAYS = 7
OUTCOMES = {"reached": "reached", "no_answer": "no answer", "snoozed": "snoozed", "disagreed": "disagrees with score"}
COLUMNS = ["date", "by", "outcome", "comment"]


def outcome_words(contact: Entry) -> str:
    outcome, until = contact.data["outcome"], contact.data["until"]
    if until is None:
        return OUTCOMES[outcome]
    return f"snoozed until {until}" if outcome == "snoozed" else f"{OUTCOMES[outcome]}, call back on {until}"


def latest_contacts(view: View) -> dict[str, list[Entry]]:
    """For each client, the latest call and the latest dispute, however old. The later one comes last."""
    latest = {(entry.subject, entry.data["outcome"] == "disagreed"): entry for entry in view.contacts()}
    by_client: dict[str, list[Entry]] = {}
    for entry in sorted(latest.values(), key=lambda entry: entry.position):
        by_client.setdefault(entry.subject, []).append(entry)
    return by_client


def client_contacts(view: View, client_id: str) -> Finding:
    rows = [_row(entry) for entry in reversed(view.contacts()) if entry.subject == client_id]
    return Finding(title="Contacts", understood=f"contacts with client {client_id}", columns=COLUMNS, rows=rows)


def call_backs(view: View) -> Finding:
    """A promised call is due whether or not the client still ranks high enough for the list."""
    due = sorted(due_calls(view.contacts(), view.key.asked_on).values(), key=lambda entry: entry.data["until"])
    current = current_among(view, (entry.subject for entry in due))
    rows = [[entry.subject, *_row(entry)] for entry in due if entry.subject in current]
    return Finding(title="Due a call back", columns=["client_id", *COLUMNS], rows=rows)


def current_among(view: View, client_ids: Iterable[str], where: Filter = ()) -> set[str]:
    """Those who pass the conditions and have not left."""
    tests = among_ids(client_ids), current_sql(where, view.catalog)
    return {client for (client,) in view.rows(*sql("SELECT client_id FROM clients WHERE {} AND {}", *tests))}


def week_of_contacts(view: View) -> Finding:
    """Who was reached, who carries over, and how much exposure no call has touched."""
    since = (view.key.asked_on - datetime.timedelta(days=WEEK_DAYS - 1)).isoformat()
    contacts = view.contacts()
    entries = [entry for entry in contacts if entry.at >= since]
    if entries:
        summary = sentences(_tally(entries), _exposure(view))
    elif contacts:
        summary = sentences(f"None. The last was recorded on {contacts[-1].at[:10]}.", _exposure(view))
    else:
        summary = "No call is recorded yet."
    return Finding(
        title=f"Your calls in the last {WEEK_DAYS} days" if view.caller.book else f"Calls in the last {WEEK_DAYS} days",
        summary=summary,
        understood=f"contacts since {since}",
        columns=["client_id", *COLUMNS],
        rows=[[entry.subject, *_row(entry)] for entry in entries[::-1]],
    )


def _tally(entries: Sequence[Entry]) -> str:
    """Each client counts under their latest outcome."""
    disputed = {entry.subject for entry in entries if entry.data["outcome"] == "disagreed"}
    calls = {entry.subject: entry.data["outcome"] for entry in entries if entry.data["outcome"] != "disagreed"}
    counts = Counter(calls.values())
    parts = [
        f"{counted(counts['reached'])} reached",
        f"{counts['no_answer']:,} with no answer",
        f"{counts['snoozed']:,} snoozed",
        counted(len(disputed), "disputed score"),
    ]
    return f"{listed(parts)}."


def _exposure(view: View) -> str:
    ranking, resting = Ranking.of(view), view.resting_clients()
    if ranking.size is None:
        return ""
    parts = among_ids(resting), Sql(ranking.exposure), not_left_sql(view.catalog)
    sums = dict(view.rows(*sql("SELECT {}, sum({}) FROM clients WHERE {} GROUP BY 1", *parts)))
    with in_currency(currency_of(view)):
        touched, untouched = (formatted(sums.get(rests) or 0, "estimate") for rests in (True, False))
    name = ranking.exposure_name.replace("_", " ")
    return f"Those now resting from the list hold about {touched} of {name}; about {untouched} is untouched."


def _row(entry: Entry) -> list[str]:
    return [entry.at[:10], entry.user, outcome_words(entry), entry.data["comment"]]

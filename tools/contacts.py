"""Recorded contacts, for the pages. They are no tool, so that people's comments never reach a hosted model."""

import datetime

from churn_engine.wording import counted, listed, shown
from churn_engine.workspace.records import Entry
from tools.evidence import Finding
from tools.filters import not_left_sql
from tools.ranking import Ranking
from tools.sql import Sql, sql
from tools.view import View

WEEK_DAYS = 7
OUTCOMES = {"reached": "reached", "no_answer": "no answer", "snoozed": "snoozed", "disagreed": "disagrees with score"}


def client_contacts(view: View, client_id: str) -> Finding:
    entries = [entry for entry in view.contacts() if entry.subject == client_id]
    return Finding(
        title="Contacts",
        understood=f"contacts with client {client_id}",
        columns=["date", "by", "outcome", "comment"],
        rows=[_row(entry) for entry in entries[::-1]],
    )


def week_of_contacts(view: View) -> Finding:
    """Who was reached, who carries over, and how much exposure no call has touched."""
    since = (view.key.asked_on - datetime.timedelta(days=WEEK_DAYS - 1)).isoformat()
    entries = [entry for entry in view.contacts() if entry.at >= since]
    clients = {outcome: {e.subject for e in entries if e.data["outcome"] == outcome} for outcome in OUTCOMES}
    parts = [
        f"{counted(len(clients['reached']))} reached",
        f"{len(clients['no_answer'] - view.resting_clients()):,} with no answer, who stay on the list",
        f"{len(clients['snoozed']):,} snoozed",
        counted(len(clients["disagreed"]), "disputed score"),
    ]
    return Finding(
        title=f"Your calls in the last {WEEK_DAYS} days" if view.caller.book else f"Calls in the last {WEEK_DAYS} days",
        summary=f"{listed(parts)}.{_exposure(view, clients['reached'])}" if entries else "No call is recorded yet.",
        understood=f"contacts since {since}",
        columns=["client_id", "date", "by", "outcome", "comment"],
        rows=[[entry.subject, *_row(entry)] for entry in entries[::-1]],
    )


def _exposure(view: View, reached: set[str]) -> str:
    ranking = Ranking.of(view)
    if ranking.size is None:
        return ""
    query = sql(
        "SELECT client_id IN (SELECT unnest({})), sum({}) FROM clients WHERE {} GROUP BY 1",
        *(Sql("?::VARCHAR[]", (sorted(reached),)), Sql(ranking.exposure), not_left_sql(view.catalog)),
    )
    sums = dict(view.rows(*query))
    touched, untouched = (shown(sums.get(was_reached) or 0, "estimate") for was_reached in (True, False))
    name = ranking.exposure_name.replace("_", " ")
    return f" Those reached hold about {touched} of {name}; about {untouched} is untouched."


def _row(entry: Entry) -> list[str]:
    contact = entry.data
    until = f" until {contact['until']}" if contact["until"] else ""
    return [entry.at[:10], entry.user, OUTCOMES[contact["outcome"]] + until, contact["comment"]]

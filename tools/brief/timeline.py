"""A client's transfers, complaints and calls, in one order. It is no tool, since it holds people's own words."""

from collections.abc import Iterator

import pandas as pd

from churn_engine.wording import formatted, in_currency, in_words, listed, sentences
from tools.brief.changes import outflows_of
from tools.brief.contacts import outcome_words
from tools.evidence import Finding
from tools.query.labels import currency_of
from tools.scores.reasons import PRIVATE
from tools.view import View

SHOWN_EVENTS = 100
Events = Iterator[tuple[str, str, str]]  # the day, the kind, and what happened


def timeline(view: View, client_id: str) -> Finding:
    with in_currency(currency_of(view)):
        events = [event for read in (_transfers, _complaints, _calls, _contacts) for event in read(view, client_id)]
    latest_first = sorted(events, key=lambda event: event[0])[::-1]
    columns = ["date", "event", "what happened"]
    return Finding(title="Timeline", columns=columns, rows=latest_first[:SHOWN_EVENTS], total_rows=len(events))


def _with_days(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows without a date have no place in a timeline."""
    rows = rows.reindex(columns=list(dict.fromkeys([*rows, "date"]))).dropna(subset="date")
    return rows.assign(day=pd.to_datetime(rows["date"]).dt.strftime("%Y-%m-%d"))


def _transfers(view: View, client_id: str) -> Events:
    if view.has_table("transactions"):
        for (day, destination), transfers in _with_days(outflows_of(view, [client_id])).groupby(["day", "destination"]):
            products = listed(map(in_words, transfers["product"].dropna().unique()))
            amount = formatted(transfers["amount"].sum(), "money")
            yield str(day), "Transfer out", f"{amount} to {destination}{products and f', from {products}'}"


def _complaints(view: View, client_id: str) -> Events:
    for row in _with_days(view.client_rows("complaints", [client_id])).to_dict("records"):
        yield row["day"], "Complaint", f"“{row['text']}”" if pd.notna(row.get("text")) else ""


def _calls(view: View, client_id: str) -> Events:
    for row in _with_days(view.client_rows("calls", [client_id])).to_dict("records"):
        yield row["day"], "Call", f"Tone: {row['emotion']} ({PRIVATE})" if pd.notna(row.get("emotion")) else ""


def _contacts(view: View, client_id: str) -> Events:
    for entry in view.contacts():
        if entry.subject == client_id:
            comment = entry.data["comment"] and f"“{entry.data['comment']}”"
            yield entry.at[:10], "Contact", sentences(f"By {entry.user}: {outcome_words(entry)}.", comment)

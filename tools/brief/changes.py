"""What was seen to change for some clients lately. These are facts from the data, and need no model."""

import datetime
from collections.abc import Iterator, Mapping

import pandas as pd

from churn_engine.cascade.outflows import qualifying_outflows, usual_spellings
from churn_engine.schema import Column
from churn_engine.wording import counted, format_of, formatted
from tools.access.sql import Sql
from tools.brief.drivers import Row
from tools.scores.ranking import Ranking
from tools.view import View

RECENT_DAYS, RECENT_MONTHS = 90, 3
NOTABLE_SHARE, NOTABLE_POINTS = 0.1, 0.05
COMPLAINT = "their complaint"
Phrases = Iterator[tuple[str, str, str]]  # a client, a topic, and some words on it


def recent_changes(view: View, ranking: Ranking, clients: Mapping[str, Row]) -> dict[str, dict[str, str]]:
    """By client, and then by topic."""
    changes: dict[str, dict[str, str]] = {name: {} for name in clients}
    found = (*_transfers(view, clients), *_complaints(view, clients), *_moves(view, ranking, clients))
    for name, topic, words in found:
        changes[name][topic] = words
    return changes


def outflows_of(view: View, client_ids: list[str]) -> pd.DataFrame:
    transactions, settings = view.client_rows("transactions", client_ids), view.manifest.settings.cascade
    outflows = qualifying_outflows(transactions, settings)
    if outflows.empty:
        return outflows
    return outflows.replace({"destination": usual_spellings(transactions["institution"], settings)})


def _days_ago(view: View, rows: pd.DataFrame) -> pd.Series:
    return (pd.Timestamp(view.manifest.as_of) - pd.to_datetime(rows["date"]).dt.normalize()).dt.days


def _transfers(view: View, clients: Mapping[str, Row]) -> Phrases:
    if not view.has_table("transactions") or (outflows := outflows_of(view, [*clients])).empty:
        return
    window = _days_ago(view, outflows) // RECENT_DAYS
    before = outflows[window == 1].groupby("client_id")["amount"].sum()
    for name, recent in outflows[window == 0].groupby("client_id"):
        places, earlier = recent["destination"].unique(), formatted(before[name], "money") if name in before else "none"
        to = places[0] if len(places) == 1 else f"{len(places)} other institutions"
        sent = f"sent {formatted(recent['amount'].sum(), 'money')} to {to} in the last {RECENT_DAYS} days"
        yield str(name), "transfers", f"{sent} ({earlier} in the {RECENT_DAYS} before)"


def _complaints(view: View, clients: Mapping[str, Row]) -> Phrases:
    if (complaints := view.client_rows("complaints", clients)).empty:
        return
    for name, recent in complaints[_days_ago(view, complaints) < RECENT_DAYS].groupby("client_id"):
        last = f"{pd.Timestamp(recent['date'].max()):%Y-%m-%d}"
        count = counted(len(recent), "complaint") + (", the last" if len(recent) > 1 else "")
        yield str(name), COMPLAINT, f"{count} on {last}"


def _moves(view: View, ranking: Ranking, clients: Mapping[str, Row]) -> Phrases:
    since, earlier = _earlier_rows(view, [*clients])
    for column in filter(None, (view.catalog.meaning("balance"), ranking.probability)):
        for then in earlier:
            old, new = then.get(column.name, pd.NA), clients[then["client_id"]][column.name]
            if pd.notna(old) and pd.notna(new) and (move := _move(column, float(old), float(new))):
                yield then["client_id"], column.name, f"{column.title} {move} {since}"


def _move(column: Column, old: float, new: float) -> str:
    """Nothing, where it is too small to mention."""
    if abs(new - old) <= (NOTABLE_POINTS if column.role == "score" else NOTABLE_SHARE * abs(old)):
        return ""
    form = format_of(column)
    return f"{'up' if new > old else 'down'} from {formatted(old, form)} to {formatted(new, form)}"


def _earlier_rows(view: View, client_ids: list[str]) -> tuple[str, list[Row]]:
    """The clients a few months ago, or at the last delivery, and that time in words."""
    theirs = "client_id IN (SELECT unnest(?::VARCHAR[]))"
    if view.deliveries:
        rows = view.deliveries[-2].frame(f"FROM clients WHERE {theirs}", [client_ids])
        return "since the last delivery", rows.to_dict("records")
    if not view.manifest.has_history:
        return "", []
    (latest,) = view.catalog.fetch(Sql("SELECT max(month) FROM clients"))
    month: datetime.date = (pd.Timestamp(latest) - pd.DateOffset(months=RECENT_MONTHS)).date()
    only = client_ids[0] if len(client_ids) == 1 else None
    rows = view.frame(f"FROM history WHERE month = ? AND {theirs}", [month, client_ids], client=only)
    return f"since {month:%B}", rows.to_dict("records")

"""The tool that follows one client month by month."""

import datetime
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from churn_engine.cascade.outflows import qualifying_outflows
from churn_engine.wording import bulleted, capitalised, counted, format_of, formatted, in_words, listed, sentences
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import Sql, sql
from tools.evidence import Chart, Finding, plain
from tools.query.deliveries import client_deliveries
from tools.query.filters import column_sql, value_words
from tools.query.time_series import FLOWS, full_catalog, is_undated, source_for
from tools.query.time_words import change_words, extremes, month_words, time_notes, unfinished_month
from tools.scores.churn_model import about_client
from tools.tool import tool
from tools.view import View

USUAL = ("churn_probability", "risk_tier", "outflow_probability", "expected_outflow", "external_outflow")
COLUMNS_IN_WORDS = 3
Series = dict[datetime.date, Any]


@tool(
    "How has client {client}'s risk changed over time?",
    needs=lambda view: view.manifest.has_history or bool(view.deliveries),
)
def client_history(
    view: View,
    client_id: str,
    columns: tuple[str, ...] = (),
    months: Annotated[int | None, Field(ge=1, description="Only the last so many months")] = None,
) -> list[Finding]:
    """One client's scores and values month by month."""
    if view.deliveries:
        return client_deliveries(view, client_id, columns)
    view.require_history()
    client = view.find_client(client_id) or view.client(client_id)["client_id"]
    catalog = full_catalog(view)
    asked = [catalog[name] for name in columns if catalog[name].role not in ("id", "month")]
    usual = [catalog[name] for name in USUAL if name in catalog and not is_undated(view, catalog[name])]
    if (balance := catalog.meaning("balance")) and catalog.is_monthly:
        usual.append(balance)
    followed = list(dict.fromkeys(asked or usual))
    on_record = [*_series(view, client, catalog["client_id"])]
    recent = [month for month in on_record if _is_recent(month, on_record[-1], months)]
    series = {c: _flow(view, client, c, recent) if c in FLOWS else _series(view, client, c) for c in followed}
    lines = [_sentence(c, series[c], recent, c == followed[0]) for c in followed[: len(asked) or COLUMNS_IN_WORDS]]
    drawn = [column for column in followed if column.kind == "number"]
    same_scale = [column.name for column in drawn if format_of(column) == format_of(drawn[0])]
    history = Finding(
        title=f"Client {client} by month",
        summary=sentences(
            *_ending(view, client, recent[-1]),
            bulleted(
                f"Client {client} over {counted(len(recent), 'month')}:", (line.removesuffix(".") for line in lines)
            ),
        ),
        understood=f"{listed(column.title for column in asked) or 'the history'} of client {client}, by month",
        columns=["month", *(column.name for column in followed)],
        formats=["text", *map(format_of, followed)],
        rows=[[month, *(series[column].get(month) for column in followed)] for month in recent],
        notes=_notes(view, series, recent),
        chart=Chart(kind="line", x="month", y=same_scale) if drawn and len(recent) > 1 else None,
        next_questions=_next_questions(view, client),
    )
    return [history, *_outflows(view, client, recent[0])]


def _next_questions(view: View, client: str) -> list[str]:
    if view.rows("SELECT 1 FROM clients WHERE client_id = ?", [client], client=client):
        return about_client(view, view.client(client), besides="history")
    return ["What do leavers have in common?", "How many clients left last quarter?"]


def _is_recent(month: datetime.date, last: datetime.date, months: int | None) -> bool:
    """One month alone shows no change, so "since last month" keeps two."""
    return months is None or 12 * (last.year - month.year) + last.month - month.month < max(months, 2)


def _series(view: View, client: str, column: ProfiledColumn) -> Series:
    """A daily signal is averaged over the month."""
    source = source_for(view, "month", [column.name])
    query = sql(
        f"SELECT _period, {'favg' if source.note else 'any_value'}({{}}) FROM ({{}}) WHERE {{}} GROUP BY 1 ORDER BY 1",
        *(column_sql(column), source.rows, Sql("client_id = ?", (client,))),
    )
    return {month: plain(value) for month, value in view.rows(*query, client=client)}


def _flow(view: View, client: str, column: ProfiledColumn, months: list[datetime.date]) -> Series:
    """From the client's own transactions, since the queries on flows first read every spelling in the bank's."""
    moved = _transactions(view, client, months[0])
    if column.name == "external_outflow":
        moved = qualifying_outflows(moved, view.manifest.settings.cascade)
    totals = moved["amount"].groupby(moved["date"].dt.to_period("M").dt.start_time.dt.date).sum()
    return {month: float(totals.get(month, 0)) for month in months}


def _transactions(view: View, client: str, since: datetime.date) -> pd.DataFrame:
    return view.frame("FROM transactions WHERE client_id = ? AND date >= ?", [client, since], client=client)


def _sentence(column: ProfiledColumn, series: Series, months: list[datetime.date], in_full: bool) -> str:
    known = [(f"in {month_words(month)}", series[month]) for month in months if series.get(month) is not None]
    if not known:
        return f"There is no {column.title} on record."
    if column.kind == "number":
        form = format_of(column)
        marks = extremes(known, form) if in_full else ""
        more = marks and f"It was {formatted(known[-2][1], form)} {known[-2][0]}, {marks}."
        return sentences(f"{capitalised(column.title)} {change_words(known, form)}.", more)
    changes = [now for now, before in zip(known[1:], known, strict=False) if now[1] != before[1]]
    if not changes:
        return f"{capitalised(column.title)} was {value_words(column, known[0][1])} in every month that has one."
    times = {1: "once", 2: "twice"}.get(len(changes), f"{len(changes)} times")
    when, value = changes[-1]
    return f"{capitalised(column.title)} changed {times}, last {when}, to {value_words(column, value)}."


def _ending(view: View, client: str, last: datetime.date) -> list[str]:
    label = view.catalog.label
    if label and _series(view, client, label)[last] in label.yes:
        return [f"This client left in {month_words(last)}." if view.catalog.is_monthly else "This client has left."]
    is_current = view.rows("SELECT 1 FROM clients WHERE client_id = ?", [client], client=client)
    return [] if is_current else [f"This client has no rows after {month_words(last)}."]


def _notes(view: View, series: dict[ProfiledColumn, Series], months: list[datetime.date]) -> list[str]:
    notes = [*time_notes(view, list(series)), *unfinished_month(view)]
    if any(column.role == "score" and values.get(months[0]) is None for column, values in series.items()):
        notes.append("A score is unknown in months for which there was too little earlier data to give one.")
    if daily := [column.title for column in series if column.name not in view.catalog and column not in FLOWS]:
        notes.append(f"Averaged over each month's activity records: {listed(daily)}.")
    return notes


def _outflows(view: View, client: str, since: datetime.date) -> list[Finding]:
    if not view.has_table("transactions"):
        return []
    outflows = qualifying_outflows(_transactions(view, client, since), view.manifest.settings.cascade)
    columns = ["date", "amount", "destination", "product"]
    finding = Finding(
        title=f"Money that client {client} sent to other institutions, latest first",
        columns=columns,
        labels={"product": {name: in_words(name) for name in outflows["product"].dropna().unique()}},
        formats=["text", "money", "text", "text"],
        rows=outflows.sort_values(columns, ascending=False)[columns].head(view.row_limit(None)).to_numpy().tolist(),
        total_rows=len(outflows),
        detail=True,
    )
    return [finding] if len(outflows) else []

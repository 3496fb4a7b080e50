"""The history of a table without months: each delivery's run is one point in it."""

from typing import Any

from churn_engine.wording import Format, capitalised, format_of, formatted
from tools.access.sql import Sql, joined, sql
from tools.evidence import Chart, Finding
from tools.query.filters import column_sql
from tools.view import View

RISK, TIER = "churn_probability", "risk_tier"
NOTE = "This data has no months, so each point is a delivery, with the rows and scores that it left in the book."


def client_deliveries(view: View, client_id: str, names: tuple[str, ...]) -> list[Finding]:
    client, label = view.client(client_id)["client_id"], view.catalog.label
    usual = [name for name in (RISK, TIER, *([label.name] if label else [])) if name in view.catalog]
    columns = [view.catalog[name] for name in names or usual]
    rows = []
    for then in view.deliveries:
        values = joined(", ", (column_sql(then.catalog[column.name]) for column in columns))
        query = sql("SELECT {} FROM clients WHERE client_id = {}", values, Sql("?", (client,)))
        rows += [[delivery_name(then), *row] for row in then.rows(*query, client=client)]
    first, form = columns[0], format_of(columns[0])
    finding = Finding(
        title=f"Client {client} by delivery",
        summary=course(f"client {client}'s {first.title}", rows, form),
        understood=f"the history of client {client}, by delivery",
        columns=["delivery", *(column.name for column in columns)],
        formats=["text", *map(format_of, columns)],
        rows=rows,
        notes=[NOTE],
        chart=Chart(kind="line", x="delivery", y=[first.name]) if first.kind == "number" and rows[1:] else None,
    )
    return [finding]


def delivery_name(view: View) -> str:
    return f"{view.key.run} ({view.manifest.provenance['as of']})"


def course(subject: str, rows: list[list[Any]], form: Format) -> str:
    (start, then, *_), (end, now, *_) = rows[0], rows[-1]
    if len(rows) == 1:
        return f"{capitalised(subject)} is {formatted(now, form)}. No earlier delivery has a figure."
    return f"{capitalised(subject)} was {formatted(then, form)} in {start}, and is {formatted(now, form)} in {end}."

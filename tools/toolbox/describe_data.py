"""The tool that says what the data holds and what it can support."""

from typing import Annotated, Any

from pydantic import Field

from churn_engine.triad.terms import TERM_TITLES
from churn_engine.wording import capitalised, counted, format_of, listed
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.formulas import Formula
from tools.access.sql import sql
from tools.evidence import Finding
from tools.query.filters import column_sql, not_left_sql
from tools.query.labels import label
from tools.query.tables import span
from tools.tool import tool
from tools.view import View

MODELS = {
    "churn": "churn scores",
    "crm": "the CRM network",
    "cascade": "outflow predictions",
    "literacy": "financial literacy",
    "voice": "call emotion",
    "tiers": "risk tiers",
}
USES = {
    "input": "a model input",
    "id": "identifies the client",
    "month": "dates the row",
    "label": "says who has left",
    "sensitive": "kept for fairness checks, and is no model input",
    "name": "identifies a person, and is no model input",
    "manager": "says whose book the client is in",
    "ignored": "set aside",
    "score": "comes from the models",
}
VALUES_SHOWN = 8


@tool("What columns does this data have?")
def describe_data(
    view: View, columns: Annotated[tuple[str, ...], Field(description="Only these columns")] = ()
) -> list[Finding]:
    """The columns with their meaning, range and blanks, and which models this data supports."""
    chosen = [view.catalog[name] for name in columns] or list(view.catalog)
    rows = [_describe(view, column) for column in chosen]
    table = Finding(
        title="Columns",
        summary="\n".join(map(_column_sentence, rows)) if columns else _overview(view),
        understood=f"a description of {listed(columns) or 'the data'}",
        columns=["column", "meaning", "use", "values", "blanks", "different values"],
        formats=["text", "text", "prose", "prose", "count", "count"],
        rows=rows,
        next_questions=_next_questions(view, chosen),
    )
    support = [
        [title, name in view.manifest.stages, view.manifest.unsupported.get(name, "")] for name, title in _models(view)
    ]
    models = Finding(
        title="What this data supports",
        columns=["model", "built", "what it would need"],
        rows=support,
        detail=bool(columns),
    )
    return [table, models]


def _next_questions(view: View, columns: list[ProfiledColumn]) -> list[str]:
    inputs = [column for column in columns if column.role == "input" and column.kind != "date"]
    first = min(inputs, key=lambda column: column.kind != "category", default=None)
    if view.catalog.label is None or first is None:
        return ["Who should I call first?", "How accurate is the model?"]
    return [f"What is the churn rate by {first.title}?", "What drives churn risk the most?", "Who should I call first?"]


def _models(view: View) -> list[tuple[str, str]]:
    return [item for item in MODELS.items() if item[0] in (*view.manifest.stages, *view.manifest.unsupported)]


def _overview(view: View) -> str:
    ((clients, current),) = view.rows(
        *sql("SELECT count(*), count(*) FILTER ({}) FROM clients", not_left_sql(view.catalog))
    )
    if view.catalog.is_monthly and view.catalog.label:
        who = counted(current, "current client")
    else:
        who = counted(clients) + (f" ({clients - current:,} have left)" if clients > current else "")
    column_count = sum(column.role not in ("score", "id") for column in view.catalog)
    inputs = len(view.catalog.with_role("input"))
    as_of = f", as of {view.manifest.as_of}" if view.manifest.as_of else ""
    built = listed(title for name, title in _models(view) if name in view.manifest.stages)
    missing = listed((title for name, title in _models(view) if name in view.manifest.unsupported), "or")
    return (
        f"The data has {who}{as_of}, with {counted(column_count, 'column')}, of which {inputs} are model inputs. "
        f"It supports {built}{f', but not {missing}' if missing else ''}."
    )


def _column_sentence(row: list[Any]) -> str:
    name, title, use, values, blanks, _ = row
    missing = counted(blanks, "blank") if blanks else "no blanks"
    return f"{capitalised(title)} ({name}): {use.rstrip('.')}. Values: {values}, with {missing}."


def _describe(view: View, column: ProfiledColumn) -> list[Any]:
    table = view.all_rows if column.role == "month" else "clients"
    source = sql(f"(SELECT {{}} AS value FROM {table})", column_sql(column))
    ((low, high, distinct, blanks),) = view.rows(
        *sql("SELECT min(value), max(value), count(DISTINCT value), count(*) - count(value) FROM {}", source)
    )
    if not distinct:
        values = "none"
    elif column.kind == "number":
        values = span((low, high), format_of(column))
    elif column.kind == "date":
        values = f"{low:%Y-%m-%d} to {high:%Y-%m-%d}"
    elif distinct <= VALUES_SHOWN and column.kind != "text":
        present = view.rows(*sql("SELECT DISTINCT value FROM {} WHERE value IS NOT NULL ORDER BY 1", source))
        values = ", ".join(label(view, column, value) if column.role == "score" else str(value) for (value,) in present)
    else:
        values = counted(distinct, "different value")
    use = f"{_use(column)}. {capitalised(column.note)}" if column.note else _use(column)
    return [column.name, column.title, use, values, blanks, distinct]


def _use(column: ProfiledColumn) -> str:
    if isinstance(column, Formula):
        return "worked out from other columns"
    if column.role == "input" and column.domain:
        return f"an input of the {TERM_TITLES[column.domain]}"
    return USES[column.role]

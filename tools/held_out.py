"""The rows on which a model is judged, as far as the caller may see them, and their groups."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from churn_engine.errors import UserError
from churn_engine.wording import Format, counted, shown
from tools.arguments import Filter, Group
from tools.catalog import Catalog
from tools.churn_model import uses_crm
from tools.evidence import Finding, plain
from tools.filters import Sql, clients_words, column_sql, filter_sql, joined, sql
from tools.groups import Split, natural_order, split_for
from tools.view import View

Rows = list[list[Any]]

AGE_BANDS = (30, 40, 50, 60)
MOST_NUMBERS_UNBANDED = 12
MOST_GROUPS = 50


@dataclass(frozen=True)
class Event:
    """A yes-or-no outcome that a model forecasts. Its score columns are named after `name`."""

    name: str
    stage: str
    cases: str
    happened: str
    did_not: str

    def report(self, view: View) -> dict[str, Any]:
        return view.report("crm" if self.stage == "churn" and uses_crm(view) else self.stage)

    def method(self, view: View) -> str:
        report = self.report(view)
        if self.stage == "churn":
            return str(report["evaluation"]["description"])
        train, test = (f"{part['from']} to {part['to']}" for part in map(report["split"].get, ("train", "test")))
        return (
            f"On later months: trained on {train}, then a buffer of {report['horizon_days']} days, then {test}, where "
            "half of the clients chose the threshold and the other half gave these figures."
        )


CHURN = Event("churn", "churn", "leavers", "left", "stayed")
OUTFLOW = Event("outflow", "cascade", "outflows", "sent money out", "sent nothing")
EVENTS = {event.name: event for event in (CHURN, OUTFLOW)}


def judged_rows(
    view: View, event: Event, test: Sql, split: Split | None = None, more: Mapping[str, Sql] | None = None
) -> pd.DataFrame:
    """`client_id`, `outcome`, `probability`, `flagged`, the split's `group`, and `more`, for the rows that pass."""
    name = event.name
    columns = {
        "client_id": Sql("client_id"),
        "outcome": Sql(f"_{name}_outcome"),
        "probability": Sql(f"{name}_probability"),
        "flagged": Sql(f"{name}_probability > _{name}_threshold"),
        "group": split.key if split else Sql("0"),
        **(more or {}),
    }
    source = (
        "history WHERE {} ORDER BY client_id, month" if view.manifest.has_history else "clients WHERE {} ORDER BY 1"
    )
    query = sql(f"SELECT {{}} FROM {source}", joined(", ", columns.values()), test)
    return view.frame(query.text, query.parameters).set_axis(list(columns), axis=1)


def held_out(
    view: View, event: Event, where: Filter = (), split: Split | None = None, more: Mapping[str, Sql] | None = None
) -> pd.DataFrame:
    """The test rows. They are read from the run that trained the models, since a refresh may have replaced them."""
    view.require(event.stage)
    test = sql(f"_{event.name}_held_out AND {{}}", filter_sql(where, view.catalog))
    rows = judged_rows(view.at_training, event, test, split, more)
    if view.caller.book is not None:
        table = "history" if view.manifest.has_history else "clients"
        rows = rows[rows["client_id"].isin(view.frame(f"SELECT DISTINCT client_id FROM {table}")["client_id"])]
    if rows.empty:
        raise UserError(f"No held-out rows belong to {who(view, where)}, so nothing can be measured. Widen the group.")
    return rows


def is_whole(view: View, where: Filter) -> bool:
    return not where and view.caller.book is None


def who(view: View, where: Filter) -> str:
    return clients_words(where, view.catalog)


def scope(view: View, rows: pd.DataFrame, where: Filter, kind: str = "held-out") -> str:
    """As in "310 held-out clients where age is over 50"."""
    return extent(rows, kind) + who(view, where).removeprefix("all ").removeprefix("clients")


def extent(rows: pd.DataFrame, kind: str = "held-out") -> str:
    """As in "900 held-out monthly rows of 310 clients"."""
    clients = rows["client_id"].nunique()
    if clients == len(rows):
        return counted(clients, f"{kind} client")
    return f"{len(rows):,} {kind} monthly rows of {counted(clients)}"


def split_by(name: str | None, catalog: Catalog) -> Split | None:
    """A column's values, or its bands where it has many."""
    if name is None:
        return None
    column = catalog[name]
    if column.role == "month":
        return Split(column.title, sql("strftime({}, '%Y-%m')", column_sql(column)), str)
    if column.kind == "text" or (column.kind == "category" and len(column.values) > MOST_GROUPS):
        raise UserError(f"{column.name} has too many values to compare. Choose a column with at most {MOST_GROUPS}.")
    is_wide = (column.maximum or 0) - (column.minimum or 0) > MOST_NUMBERS_UNBANDED
    bands = (AGE_BANDS if column.meaning == "age" else ()) if is_wide else None
    return split_for(Group(column=name, bands=bands), catalog)


def groups(rows: pd.DataFrame, split: Split) -> Iterator[tuple[Any, pd.DataFrame]]:
    """Each group's label, which is None for blanks, and its rows."""
    found = {plain(key): part for key, part in rows.groupby("group", dropna=False)}
    for key in sorted(found, key=natural_order):
        yield None if key is None else split.label(key), found[key]


def group_words(split: Split, label: Any) -> str:
    return f"{split.heading} blank" if label is None else split.words(label)


def span(ends: Sequence[float] | None, form: Format = "percent") -> str:
    """An interval in words, if there is one."""
    return " to ".join(shown(end, form) for end in ends or ())


def figures_by_group(rows: pd.DataFrame, split: Split | None, figures: Callable[[pd.DataFrame], Rows]) -> Rows:
    """The figures of all the rows, or those of each group after its label."""
    return [[label, *row] for label, part in groups(rows, split) for row in figures(part)] if split else figures(rows)


def split_columns(split: Split | None, columns: dict[str, Format]) -> dict[str, Format]:
    return {split.heading: "text", **columns} if split else columns


def by(split: Split | None) -> str:
    return f", by {split.heading}" if split else ""


def table(columns: Mapping[str, Format], rows: Rows, **fields: Any) -> Finding:
    return Finding(columns=list(columns), formats=list(columns.values()), rows=rows, **fields)

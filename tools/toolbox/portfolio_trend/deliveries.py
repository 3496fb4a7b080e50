"""The book over the deliveries of a table without months."""

import pandas as pd

from churn_engine.errors import UserError
from churn_engine.wording import capitalised, counted, format_of, formatted
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import TRUE, Sql, sql
from tools.arguments import Filter, Group, Measure
from tools.evidence import Chart, Finding
from tools.query.deliveries import NOTE, RISK, TIER, course, delivery_name
from tools.query.filters import clients_words, column_sql, filter_sql, not_left_sql
from tools.query.measures import measure_format, measure_words
from tools.toolbox.portfolio_trend.arguments import PortfolioTrend
from tools.toolbox.query_clients import query_clients
from tools.toolbox.query_clients.arguments import QueryClients
from tools.view import View


def book_deliveries(view: View, arguments: PortfolioTrend) -> list[Finding]:
    if arguments.months not in (None, 1) or arguments.period != "month":
        raise UserError("This data has deliveries, not months. Ask how it has changed, without naming a period.")
    views = view.deliveries[-2:] if arguments.months or arguments.show != "trend" else view.deliveries
    if arguments.show == "trend":
        return [_trend(views, arguments)]
    if arguments.split_by:
        raise UserError("Moves are between two deliveries, for one group. Filter the clients, or ask for a trend.")
    name = (arguments.measure and arguments.measure.column) or (RISK if arguments.show == "movers" else TIER)
    column, show = view.catalog[name], _movers if arguments.show == "movers" else _migration
    finding = show(view, delivery_pairs(views[0], view, column, arguments.where), column, arguments)
    who = f", among {clients_words(arguments.where, view.catalog)}, since {delivery_name(views[0])}"
    return [finding.model_copy(update={"understood": finding.title.lower() + who, "notes": [NOTE]})]


def _trend(views: list[View], arguments: PortfolioTrend) -> Finding:
    catalog, measure = views[-1].catalog, arguments.measure or Measure(stat="mean", column=RISK)
    groups = (Group(column=arguments.split_by),) if arguments.split_by else ()
    query = QueryClients(where=arguments.where, measures=(measure,), group_by=groups)
    found = [query_clients.run(view, query)[0] for view in views]
    rows = [
        [delivery_name(view), *row[: len(groups) + 1]]
        for view, own in zip(views, found, strict=True)
        for row in own.rows
    ]
    name, form = measure_words(measure, catalog), measure_format(measure, catalog)
    split = [catalog[group.column or ""].name for group in groups]
    return Finding(
        title=capitalised(f"{name} by delivery"),
        summary=f"There are {len(views)} deliveries. Now: {found[-1].summary}" if split else course(name, rows, form),
        understood=f"{found[-1].understood}, by delivery",
        columns=["delivery", *split, name],
        formats=["text", *("text" for _ in split), form],
        rows=rows,
        notes=[NOTE],
        chart=Chart(kind="line", x="delivery", y=[name], series=next(iter(split), None)),
    )


def delivery_pairs(earlier: View, view: View, column: ProfiledColumn, where: Filter) -> pd.DataFrame:
    """Today's clients in the group, with their value `before` and `now`, and whether they `were` and `are` clients."""

    def side(of: View, test: Sql, *names: str) -> pd.DataFrame:
        query = sql(
            "SELECT client_id, {}, {} FROM clients WHERE {}", column_sql(column), not_left_sql(of.catalog), test
        )
        return of.frame(*query).set_axis(["client_id", *names], axis=1)

    now = side(view, filter_sql(where, view.catalog), "now", "are")
    return now.merge(side(earlier, TRUE, "before", "were"), how="left").sort_values("client_id")


def _movers(view: View, pairs: pd.DataFrame, column: ProfiledColumn, arguments: PortfolioTrend) -> Finding:
    if column.kind != "number":
        raise UserError(f"{capitalised(column.title)} is not a number, so it cannot rise or fall. Ask for its moves.")
    sign, verb = (1, "rose") if arguments.direction == "up" else (-1, "fell")
    pairs = pairs[pairs["are"]].assign(change=lambda rows: rows["now"].astype(float) - rows["before"].astype(float))
    moved = pairs[sign * pairs["change"] > 1e-9].sort_values("change", ascending=sign < 0, kind="stable")
    rows = moved[["client_id", "before", "now", "change"]].head(view.row_limit(arguments.limit)).to_numpy().tolist()
    form = format_of(column)
    most = (
        f" Most for {rows[0][0]}: from {formatted(rows[0][1], form)} to {formatted(rows[0][2], form)}." if rows else ""
    )
    return Finding(
        title=f"Clients whose {column.title} {verb} most",
        summary=f"{capitalised(column.title)} {verb} for {counted(len(moved))} with the last delivery.{most}",
        columns=["client_id", "before", "now", "change"],
        formats=["text", form, form, "points" if form == "percent" else form],
        rows=rows,
        total_rows=len(moved),
    )


def _migration(view: View, pairs: pd.DataFrame, column: ProfiledColumn, arguments: PortfolioTrend) -> Finding:
    if column.kind not in ("category", "flag"):
        raise UserError(f"{capitalised(column.title)} is not a category. Ask whose rose or fell most.")
    pairs = pairs[pairs["are"] | pairs["were"].isin([True])]
    before = pairs["before"].astype("str").fillna("blank").where(pairs["were"].isin([True]), "joined")
    now = pairs["now"].astype("str").fillna("blank").where(pairs["are"], "left")
    joined, left = (before == "joined").sum(), (now == "left").sum()
    return Finding(
        title=f"Changes of {column.title}",
        summary=f"With the last delivery, {counted((before != now).sum() - joined - left)} changed {column.title}, "
        f"{joined:,} joined and {left:,} left.",
        columns=["from", "to", "clients"],
        formats=["text", "text", "count"],
        rows=now.groupby([before, now]).size().rename_axis(["from", "to"]).reset_index().to_numpy().tolist(),
    )

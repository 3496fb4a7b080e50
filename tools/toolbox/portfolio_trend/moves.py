"""Comparing each client now with an earlier month or delivery."""

from typing import Any

from churn_engine.errors import UserError
from churn_engine.wording import Format, capitalised, counted, format_of, formatted
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import CHURN_SCORES
from tools.evidence import Chart, Finding
from tools.query.filters import clients_words, column_sql, number_sql
from tools.query.groups import natural_order
from tools.query.time_series import main_score
from tools.toolbox.portfolio_trend.arguments import PortfolioTrend
from tools.toolbox.portfolio_trend.pairs import Pairs, paired
from tools.view import View

ROUNDING = 1e-12  # a score that is worked out again may differ by this much
TIER_RANK = "list_position(['low', 'mid', 'high'], {})"


def movers(view: View, arguments: PortfolioTrend, column: ProfiledColumn | None = None) -> Finding:
    """The clients whose value rose or fell most, in points of the column or in tiers."""
    column = column or _column(view, arguments) or main_score(view)
    is_tier = column.name == "risk_tier"
    pairs = paired(view, arguments, column, column_sql(column) if is_tier else number_sql(column))
    change = TIER_RANK.format("new") + " - " + TIER_RANK.format("old") if is_tier else "new - old"
    sign, verb = (1, "rose") if arguments.direction == "up" else (-1, "fell")
    keeps_leavers = not (is_tier or column.name in CHURN_SCORES)
    rows = pairs.rows(
        f"""SELECT client_id, old, new, {change} AS change, count(*) OVER ()
        WHERE {sign} * change > {ROUNDING} AND (stays OR {keeps_leavers})
        ORDER BY {sign} * change DESC, client_id LIMIT {view.row_limit(arguments.limit)}"""
    )
    form = format_of(column)
    summary = f"No client's {column.title} {verb} {pairs.span}."
    if rows:
        client, old, new, _, total = rows[0]
        summary = (
            f"The {column.title} {verb} for {counted(total)} {pairs.span}. "
            f"It {verb} most for {client}, from {formatted(old, form)} to {formatted(new, form)}."
        )
    change_form: Format = "points" if form == "percent" else "number" if form == "text" else form
    left_out = "Clients without a value at both times are left out" + (
        "." if keeps_leavers else ", as are those who have already left."
    )
    return Finding(
        title=f"Clients whose {column.title} {verb} most",
        summary=summary,
        understood=f"whose {column.title} {verb} most {pairs.span}, among {clients_words(pairs.where, view.catalog)}",
        columns=["client_id", pairs.earlier, pairs.later, "change"],
        formats=["text", form, form, change_form],
        rows=[row[:-1] for row in rows],
        total_rows=rows[0][-1] if rows else 0,
        notes=[*pairs.notes, left_out],
        chart=Chart(kind="bar", x="client_id", y=["change"]) if len(rows) > 1 and not is_tier else None,
        next_questions=[f"Show the history of {row[0]}" for row in rows[:1]] + ["Who should I call first?"],
    )


def migration(view: View, arguments: PortfolioTrend) -> list[Finding]:
    """Every client of either time is in exactly one row, so the two counts reconcile."""
    column = _column(view, arguments)
    if column is None or column.name == "churn_probability":
        view.require("tiers")
        column = view.catalog["risk_tier"]
    if column.kind not in ("category", "flag"):
        raise UserError(f"{column.name} has no groups to move between. Ask for its biggest movers instead.")
    pairs = paired(view, arguments, column, column_sql(column))
    cells = pairs.rows("SELECT joined, old, gone, new, count(*) GROUP BY ALL")
    cells.sort(key=lambda cell: [*map(natural_order, cell[:4])])
    finding = Finding(
        title=capitalised(f"{column.title} {pairs.span}"),
        summary=_migration_summary(cells, column, pairs),
        understood=f"moves in {column.title} {pairs.span}, among {clients_words(pairs.where, view.catalog)}",
        columns=["from", "to", "clients"],
        formats=["text", "text", "count"],
        rows=[["joined" if new_here else old, "left" if gone else new, n] for new_here, old, gone, new, n in cells],
        notes=[*pairs.notes, "Joined and left mean that a client was one at only one of the two times."],
        chart=Chart(kind="bar", x="from", y=["clients"], series="to") if cells else None,
        next_questions=[f"How many clients are there by {column.title}?", "Whose risk rose most since last month?"],
    )
    if column.name != "risk_tier":
        return [finding]
    who = movers(view, arguments, column)
    return [finding, who.model_copy(update={"summary": "", "understood": "", "detail": arguments.limit is None})]


def _migration_summary(cells: list[tuple[Any, ...]], column: ProfiledColumn, pairs: Pairs) -> str:
    joined, left = (sum(cell[-1] for cell in cells if cell[at]) for at in (0, 2))
    both = [(old, new, count) for new_here, old, gone, new, count in cells if not (new_here or gone)]
    known = [(natural_order(old), natural_order(new), count) for old, new, count in both if None not in (old, new)]
    up, down = sum(n for old, new, n in known if new > old), sum(n for old, new, n in known if new < old)
    same = sum(n for old, new, n in known if new == old)
    blank = sum(count for _, _, count in both) - up - down - same
    if column.name == "risk_tier":
        moved = f"{counted(up)} moved to a higher tier, {down:,} to a lower one"
    else:
        moved = f"{counted(up + down)} changed {column.title}"
    unknown = f" {counted(blank)} had no {column.title} at one of the two times." if blank else ""
    return (
        f"{capitalised(pairs.span)}, {moved} and {same:,} did not move; {joined:,} joined and {left:,} left.{unknown}"
    )


def _column(view: View, arguments: PortfolioTrend) -> ProfiledColumn | None:
    return view.catalog[arguments.measure.column] if arguments.measure and arguments.measure.column else None

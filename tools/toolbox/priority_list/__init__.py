"""Whom to contact first."""

from typing import Annotated

from pydantic import Field

from churn_engine.wording import Format, counted, format_of, formatted, listed, sentences
from churn_engine.workspace.contacts import REST_DAYS
from tools.access.database import quoted
from tools.access.sql import Sql, sql
from tools.arguments import Limit, Where
from tools.campaigns.running import Running
from tools.evidence import Finding
from tools.query.filters import clients_words, filter_sql, not_left_sql
from tools.query.operands import among_ids
from tools.query.tables import Heading, table
from tools.scores.churn_model import about_client, chance_warning
from tools.scores.ranking import Ranking
from tools.tool import has_model, tool
from tools.toolbox.priority_list.reach import EXPOSURE_NOTE, SIZES, reach_findings
from tools.view import View

NOT_FLAGGED = "not flagged"
NAMED = 3


@tool("Who should I call first this week?", needs=has_model("churn", "cascade"))
def priority_list(
    view: View,
    capacity: Limit = None,
    where: Where = (),
    reach: Annotated[
        bool, Field(description="Instead, what lists of several sizes reach, against the largest balances")
    ] = False,
) -> list[Finding]:
    """Whom to contact first, without leavers, a campaign's holdout and recently contacted clients."""
    ranking, matches, running = Ranking.of(view), filter_sql(where, view.catalog), Running.of(view)
    stays = not_left_sql(view.catalog)
    rests, is_held = among_ids(view.resting_clients() - running.held_out.keys()), among_ids(running.held_out)
    counts = sql("count(*), count(*) FILTER (NOT {}), count(*) FILTER ({} AND {})", stays, stays, rests)
    query = sql("SELECT {}, count(*) FILTER ({} AND {}) FROM clients WHERE {}", counts, stays, is_held, matches)
    [(matching, left, resting, held)] = view.rows(*query)
    eligible, total = running.callable_sql(view, where), matching - left - resting - held
    who = clients_words(where, view.catalog)
    if not total:
        nobody = f"There is no one to contact among {who}."
        findings = [Finding(title="Priority list", summary=nobody, columns=[], rows=[])]
    elif reach:
        findings = reach_findings(view, ranking, capacity, eligible, matches)
    else:
        findings = [_list(view, ranking, running, eligible, capacity, total)]
    doubt = "" if ranking.by_outflow else chance_warning(view)
    verdicts = {
        "summary": sentences(findings[0].summary, _left_out(left, resting, held), doubt),
        "understood": f"whom to contact first among {who}, by {ranking.words}",
        "next_questions": _next_questions(view, findings[0], reach),
    }
    return [findings[0].model_copy(update=verdicts), *findings[1:]]


def _next_questions(view: View, first: Finding, reach: bool) -> list[str]:
    if reach or not first.rows:
        return ["Who should I call first?", "How many clients are in each risk tier?"]
    about_first = about_client(view, view.client(first.rows[0][0]), besides="")
    return [*about_first[:2], f"What would {SIZES[1]} contacts reach?"]


def _list(view: View, ranking: Ranking, running: Running, eligible: Sql, capacity: int | None, total: int) -> Finding:
    columns = _columns(view, ranking)
    select = ", ".join(expression for expression, _ in columns.values())
    query = sql("SELECT {} FROM clients WHERE {} ORDER BY {}", Sql(select), eligible, running.call_order(ranking))
    rows = view.rows(*sql(f"{{}} LIMIT {view.row_limit(capacity)}", query))
    first = listed(row[0] for row in rows[:NAMED])
    size = f"The list has the top {len(rows):,} of" if len(rows) < total else "The list has all"
    summary = f"Start with {'client' if len(rows) == 1 else 'clients'} {first}. {size} {counted(total)} to contact"
    if ranking.size:
        position = list(columns).index(ranking.exposure_name)
        exposure = formatted(sum(row[position] or 0 for row in rows), "estimate")
        summary += f", ranked by {ranking.exposure_name.replace('_', ' ')}: about {exposure} in all."
    else:
        summary += f", ranked by {ranking.words}."
    headings = [Heading(name, name, form) for name, (_, form) in columns.items()]
    if waiting := sum(row[0] in running.waiting for row in rows):
        summary += f" Those to contact for a campaign ({waiting:,} here) come first."
        headings.append(Heading("campaign", "campaign", "text"))
        rows = [(*row, running.waiting.get(row[0], "")) for row in rows]
    return table(
        headings,
        rows,
        title="Priority list",
        summary=summary,
        labels={name: {NOT_FLAGGED: "–"} for name in ("source_product", "destination") if name in columns},
        total_rows=total,
        notes=_notes(view, ranking),
    )


def _columns(view: View, ranking: Ranking) -> dict[str, tuple[str, Format]]:
    """Each column's SQL and format."""
    catalog = view.catalog
    columns: dict[str, tuple[str, Format]] = {"client_id": ("client_id", "text")}
    columns |= {column.name: (quoted(column.name), "text") for column in catalog.identifying}
    if ranking.size:
        columns[ranking.exposure_name] = (ranking.exposure, "estimate")
    parts = [ranking.probability, ranking.size, *(c for c in catalog.with_role("score") if c.name == "risk_tier")]
    columns |= {column.name: (quoted(column.name), format_of(column)) for column in parts if column}
    for column in catalog.with_role("score"):
        if ranking.by_outflow and column.name in ("source_product", "destination"):
            gated = f"CASE WHEN outflow_probability > _outflow_threshold THEN {column.name} ELSE '{NOT_FLAGGED}' END"
            columns[column.name] = (gated, "text")
    return columns


def _notes(view: View, ranking: Ranking) -> list[str]:
    if ranking.by_expected_outflow:
        report = view.reports.cascade
        meaning = (
            f"The predicted amount is the average that leaves within {report.horizon_days} days if any does. Source "
            "and destination are shown where the outflow probability is over "
            f"{formatted(report.threshold, 'percent')}."
        )
        return [meaning, EXPOSURE_NOTE]
    if view.has_table("transactions"):
        reason = view.manifest.unsupported.get("cascade") or view.reports.cascade.not_built["amount"]
        fallback = f"The list is not ranked by expected outflow. {reason}"
    else:
        fallback = "The list is not ranked by expected outflow, which needs a transactions table."
    return [
        fallback,
        EXPOSURE_NOTE if ranking.size else "This data has no balance, so money plays no part in the order.",
    ]


def _left_out(left: int, resting: int, held_out: int) -> str:
    groups = (
        (left, f"who {'has' if left == 1 else 'have'} already left"),
        (resting, f"snoozed or reached in the last {REST_DAYS} days"),
        (held_out, "held out of a campaign"),
    )
    reasons = [f"{counted(count)} {words}" for count, words in groups if count]
    return f"Left out: {listed(reasons)}." if reasons else ""

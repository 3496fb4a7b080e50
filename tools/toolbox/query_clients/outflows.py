"""Expected outflow by destination or product. A client's money is spread over all of them, by probability."""

from dataclasses import replace

from churn_engine.cascade.scores import SHARES
from churn_engine.wording import format_of, sentences, shown
from tools.arguments import Measure
from tools.evidence import Finding
from tools.query.cells import measured_cells
from tools.query.population import Population
from tools.query.question import Question
from tools.sql import sql
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.figures import answer, question_for
from tools.view import View

AMOUNTS = ("expected_outflow", "predicted_amount")
WEIGHTED = "Each client's amount is spread over the products and destinations by their probabilities."
LIKELIEST = (
    "Each client counts wholly under their likeliest product and destination, however unsure that guess is, "
    "which overstates the commonest ones."
)


def with_weighted_outflows(view: View, arguments: QueryClients, findings: list[Finding]) -> list[Finding]:
    """The weighted totals lead. Those by each client's likeliest class, as an export would give them, follow."""
    question = question_for(view, arguments)
    ends = [column.name for column in question.columns if column.role == "score" and column.name in SHARES]
    if not ends:
        return findings
    plain, *rest = findings
    plain = plain.model_copy(update={"notes": [*plain.notes, LIKELIEST]})
    totals = tuple(measure for measure in question.measures if _is_total(measure, question))
    is_stored = all(SHARES[name] in view.frame("FROM clients LIMIT 0") for name in ends)
    if not is_stored or question.measures[0] not in totals or (arguments.having and totals != question.measures):
        return [plain, *rest]
    spread = replace(question, measures=totals, given=_spread(question.population, ends))
    weighted = _without_clients(answer(spread, arguments, measured_cells(spread)))
    form = format_of(question.catalog[totals[0].column or ""])
    other = "" if question.splits or totals[0].stat != "sum" else (
        f"Counting only clients for whom that is the likeliest, and all of their amount, gives {shown(plain.rows[0][0], form)}."
    )
    lead = {"summary": sentences(weighted.summary, other), "notes": [*weighted.notes, WEIGHTED]}
    folded = {"title": f"{plain.title}, by each client's likeliest", "summary": "", "understood": "", "chart": None}
    return [weighted.model_copy(update=lead), plain.model_copy(update={**folded, "detail": totals == question.measures}), *rest]


def _is_total(measure: Measure, question: Question) -> bool:
    return measure.stat in ("sum", "share") and bool(measure.column) and question.catalog[measure.column or ""].name in AMOUNTS


def _spread(population: Population, ends: list[str]) -> Population:
    """A row for each client and class, with that class's part of the amounts."""
    table = population.table
    for name in ends:
        amounts = ", ".join(f"{amount} * _share.value AS {amount}" for amount in AMOUNTS)
        entries = f"unnest(map_entries({SHARES[name]}::JSON::MAP(VARCHAR, DOUBLE))) AS _share"
        table = sql(
            f"(SELECT * EXCLUDE (_share) REPLACE (_share.key AS {name}, {amounts}) FROM (SELECT *, {entries} FROM {{}}))",
            table,
        )
    return replace(population, table=table, catalog=population.catalog.of(table))


def _without_clients(finding: Finding) -> Finding:
    """Every client has a part in every group, so their number says nothing."""
    kept = [at for at, key in enumerate(finding.stable_keys) if key != "clients"]
    lists = {name: [getattr(finding, name)[at] for at in kept] for name in ("columns", "column_keys", "formats")}
    return finding.model_copy(update={**lists, "rows": [[row[at] for at in kept] for row in finding.rows]})

"""Expected outflow by destination or product. A client's money is spread over all of them, by probability."""

from dataclasses import replace

from churn_engine.cascade.scores import SHARES
from churn_engine.wording import formatted, sentences
from tools.access.sql import sql
from tools.arguments import Measure
from tools.evidence import Finding
from tools.query.cells import measured_cells
from tools.query.population import Population
from tools.query.question import Question
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.figures import answer, question_for
from tools.toolbox.query_clients.remarks import OUTFLOWS
from tools.view import View

WEIGHTED = "Each client's amount is spread over the products and destinations by their probabilities."
LIKELIEST = (
    "Each client counts wholly under their likeliest product and destination, however unsure that guess is, "
    "which overstates the commonest ones."
)


def with_weighted_outflows(view: View, arguments: QueryClients, findings: list[Finding]) -> list[Finding]:
    """The weighted totals lead. Those by each client's likeliest class, as an export would give them, follow."""
    question = question_for(view, arguments)
    ends = [name for name in SHARES if name in view.catalog and name in map(str.casefold, question.names)]
    if not ends:
        return findings
    plain, *rest = findings
    plain = plain.model_copy(update={"notes": [*plain.notes, LIKELIEST]})
    totals = tuple(measure for measure in question.measures if _is_total(measure))
    is_stored = all(SHARES[name] in view.empty("clients") for name in ends)
    if not is_stored or question.measures[0] not in totals or (arguments.having and totals != question.measures):
        return [plain, *rest]
    weighted = _weighted(replace(question, measures=totals, given=_spread(question.population, ends)), arguments, plain)
    folded = {"summary": "", "understood": "", "chart": None, "detail": totals == question.measures}
    return [weighted, plain.model_copy(update={**folded, "title": f"{plain.title}, by each client's likeliest"}), *rest]


def _weighted(question: Question, arguments: QueryClients, plain: Finding) -> Finding:
    finding = _without_clients(answer(question, arguments, measured_cells(question)))
    whole = formatted(plain.rows[0][0], plain.formats[0]) if plain.rows and not question.splits else ""
    other = whole and f"Counting each client wholly under their likeliest one gives {whole}."
    return finding.model_copy(
        update={"summary": sentences(finding.summary, other), "notes": [*finding.notes, WEIGHTED]}
    )


def _is_total(measure: Measure) -> bool:
    return measure.stat in ("sum", "share") and (measure.column or "").casefold() in OUTFLOWS


def _spread(population: Population, ends: list[str]) -> Population:
    """A row for each client and class, with that class's part of the amounts."""
    table = population.table
    amounts = ", ".join(f"{amount} * _share.value AS {amount}" for amount in OUTFLOWS)
    for name in ends:
        entries = f"unnest(map_entries({SHARES[name]}::JSON::MAP(VARCHAR, DOUBLE)))"
        rows = sql(f"SELECT *, {entries} AS _share FROM {{}}", table)
        table = sql(f"(SELECT * EXCLUDE (_share) REPLACE (_share.key AS {name}, {amounts}) FROM ({{}}))", rows)
    return population.over(table)


def _without_clients(finding: Finding) -> Finding:
    """Every client has a part in every group, so their number says nothing."""
    kept = [at for at, key in enumerate(finding.stable_keys) if key != "clients"]
    lists = {name: [getattr(finding, name)[at] for at in kept] for name in ("columns", "column_keys", "formats")}
    return finding.model_copy(update={**lists, "rows": [[row[at] for at in kept] for row in finding.rows]})

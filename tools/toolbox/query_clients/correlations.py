"""How number and yes/no columns move together: every pair of several, or one against all the others."""

from itertools import combinations
from typing import NamedTuple

from churn_engine.errors import UserError
from churn_engine.wording import bulleted, capitalised, formatted, sentences
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import joined, sql
from tools.arguments import Measure
from tools.evidence import Chart, Finding, plain
from tools.query.filters import clients_words, number_sql
from tools.query.measures import basis_note
from tools.query.operands import is_forecast
from tools.query.population import before_closing
from tools.query.question import Question
from tools.query.tables import Heading, table
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.remarks import caveats, when
from tools.toolbox.query_clients.single_sentences import WEAK
from tools.view import View

MOST_COLUMNS = 30
LINES = 3
METHOD = "Pearson's correlation, over the clients who have both values; yes counts as 1. It sees straight lines only."
HEADINGS = (
    Heading("column", "column", "text"),
    Heading("other", "other column", "text"),
    Heading("correlation", "correlation", "metric"),
)


class Pair(NamedTuple):
    column: ProfiledColumn
    other: ProfiledColumn
    correlation: float

    @property
    def words(self) -> str:
        return f"{_name(self.column)} and {_name(self.other)} ({formatted(self.correlation, 'metric')})"


def correlations(view: View, arguments: QueryClients) -> list[Finding]:
    if arguments.having or arguments.allow_for or any(measure.stat != "correlation" for measure in arguments.measures):
        raise UserError("A heat map of a figure takes two groups. With none, it shows correlations.")
    columns, is_one = _columns(view, arguments.drawn), len(arguments.drawn) == 1
    label = view.catalog.label
    # Where the label is among the columns, the rows are those of a question about leavers.
    about = Measure(stat="max", column=(label if label and label in columns else columns[0]).name)
    question = Question(view, arguments.where, arguments.period, (about,), (), tuple(column.name for column in columns))
    wanted = [(columns[0], other) for other in columns[1:]] if is_one else list(combinations(columns, 2))
    pairs = _measured(question, wanted)
    who = clients_words(arguments.where, question.catalog) + when(question, question.measures[0])
    title = f"what goes with {columns[0].title}" if is_one else "correlations"
    ranked = table(
        HEADINGS,
        _rows(pairs[: view.row_limit(arguments.limit)]),
        title=capitalised(title),
        total_rows=len(pairs),
        chart=Chart(kind="bar", x="other", y=["correlation"]) if is_one else None,
    )
    answer = {
        "summary": sentences(_lead(pairs, who), "" if is_one else _with_leaving(pairs), *caveats(question)),
        "understood": f"{title}, among {who}",
        "notes": [METHOD, *basis_note(question.columns)],
        "next_questions": [f"Draw a scatter plot of {pairs[0].column.title} against {pairs[0].other.title}"],
    }
    # A folded table is drawn only where it carries the answer.
    first, *rest = [ranked] if is_one else [_matrix(columns, pairs), ranked]
    return [first.model_copy(update=answer), *rest]


def _name(column: ProfiledColumn) -> str:
    return "leaving" if column.role == "label" else column.title


def _columns(view: View, names: tuple[str, ...]) -> list[ProfiledColumn]:
    """Those named. With one or none, the inputs and the label follow."""
    columns = [view.catalog[name] for name in names]
    if len(columns) < 2:
        inputs = [column for column in view.catalog.with_role("input") if column.kind in ("number", "flag")]
        looks_ahead = any(is_forecast(column, view.catalog) for column in columns)  # and so leaves leavers out
        columns += inputs[: MOST_COLUMNS - 2] + ([] if looks_ahead else view.catalog.with_role("label"))
    if not 1 < len(set(columns)) <= MOST_COLUMNS:
        raise UserError(f"Correlations take from 2 to {MOST_COLUMNS} columns of numbers, or of yes and no.")
    return list(dict.fromkeys(columns))


def _measured(question: Question, wanted: list[tuple[ProfiledColumn, ProfiledColumn]]) -> list[Pair]:
    """The strongest first. A column with one value has none."""
    people, measure = question.population, question.measures[0]
    if question.names_leavers(measure):
        people = before_closing(question.view, people, question.columns)
    figures = joined(", ", (sql("corr({}, {})", *map(number_sql, pair)) for pair in wanted))
    (values,) = question.view.rows(*sql("SELECT {} FROM ({}) WHERE {}", figures, people.rows, question.counts(measure)))
    pairs = [Pair(*pair, value) for pair, value in zip(wanted, values, strict=True) if plain(value) is not None]
    if not pairs:
        raise UserError("Too few of these clients have different values to correlate. Widen the conditions.")
    return sorted(pairs, key=lambda pair: -abs(pair.correlation))


def _rows(pairs: list[Pair]) -> list[tuple[str, str, float]]:
    return [(capitalised(pair.column.title), capitalised(pair.other.title), pair.correlation) for pair in pairs]


def _lead(pairs: list[Pair], who: str) -> str:
    if strong := [pair.words for pair in pairs[:LINES] if abs(pair.correlation) >= WEAK]:
        return bulleted(f"Among {who}, these move together most (below zero, in opposite directions):", strong)
    return f"Among {who}, these columns hardly move together. The closest are {pairs[0].words}."


def _with_leaving(pairs: list[Pair]) -> str:
    for column, other, correlation in pairs:
        if "label" in (column.role, other.role):
            title = other.title if column.role == "label" else column.title
            return f"Leaving goes most with {title} ({formatted(correlation, 'metric')})."
    return ""


def _matrix(columns: list[ProfiledColumn], pairs: list[Pair]) -> Finding:
    known = {frozenset(pair[:2]): pair.correlation for pair in pairs}
    varied = [column for column in columns if any(column in pair for pair in known)]
    cells = [
        Pair(column, other, 1.0 if column == other else known[frozenset((column, other))])
        for column in varied
        for other in varied
        if column == other or frozenset((column, other)) in known
    ]
    chart = Chart(kind="heatmap", x="column", y=["correlation"], series="other")
    return table(HEADINGS, _rows(cells), title="Correlation matrix", chart=chart, detail=True)

"""The tool that says what is wrong with the data."""

from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

from pydantic import Field

from churn_engine.analysis import quality
from churn_engine.analysis.quality import Flaw
from churn_engine.analysis.rows import Rows
from churn_engine.data.report import DUPLICATE, DataReport, TableReport
from churn_engine.errors import UserError
from churn_engine.wording import bulleted, capitalised, counted, format_of, formatted, listed, sentences
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import Sql, sql
from tools.analyses.selecting import rows_of
from tools.arguments import Filter, Where
from tools.evidence import Chart, Finding
from tools.query.filters import clients_words, column_sql, filter_sql
from tools.query.operands import aliased
from tools.query.population import typical_clients
from tools.query.tables import Heading, span, table
from tools.tool import tool
from tools.view import View

LINES = 4
TYPICAL_CLIENTS = 20_000
OPTIONAL = ("institution", "description", "audio", "emotion", "speaker")
GRAVITY = ("impossible", "set aside", "duplicate", "leak", "warning", "blank", "outlier", "constant")
HEADINGS = (
    Heading("table", "table", "text"),
    Heading("column", "column", "text"),
    Heading("problem", "problem", "text"),
    Heading("rows", "rows", "count"),
    Heading("share", "share of rows", "percent"),
    Heading("finding", "finding", "prose"),
)
METHOD = (
    "An outlier lies over three interquartile ranges beyond the latest month's quartiles, also on the log scale, with "
    "zeros left out. It may well be true. Impossible values are an age outside 0 to 120, and a negative tenure, "
    "income or count."
)
IN_PART = "Duplicates and rows set aside are counted for the whole bank, so a part of it does not show them."


class DataProblem(NamedTuple):
    table: str
    column: str
    kind: str
    rows: int | None
    share: float | None
    words: str


@tool("Are there blanks, duplicates or outliers in the data?")
def data_quality(
    view: View, columns: Annotated[tuple[str, ...], Field(description="Only these columns")] = (), where: Where = ()
) -> list[Finding]:
    """Blanks, duplicates, outliers and impossible values, with the data report's warnings."""
    named = list(dict.fromkeys(view.catalog[name] for name in columns))
    checked = named or [column for column in view.catalog if column.role != "score" and column.name != "client_id"]
    rows, is_whole = _rows(view, where), view.caller.book is None and not where
    problems = [_in_words(flaw, view.catalog[flaw.column]) for flaw in _flaws(view, rows, checked)]
    if is_whole:
        problems += _reported(view.reports.data, named)
    problems.sort(key=lambda problem: (problem.table != "clients", GRAVITY.index(problem.kind)))
    whose = f" of {clients_words(where, view.catalog)}" if where else view.catalog.scope
    subject = (listed(column.title for column in named) or "the data") + whose
    ranges = [] if problems else [_range(view, rows, column) for column in named[:LINES]]
    findings = [
        table(
            HEADINGS,
            problems,
            title="What to check in the data",
            summary=sentences(_summary(subject, named, problems, counts_duplicates=is_whole and not named), *ranges),
            understood=f"the quality of {subject}",
            labels={"rows": {"None": "–"}, "share": {"None": "–"}},
            notes=[METHOD] if is_whole else [METHOD, IN_PART],
            next_questions=_next_questions(view, problems, named),
        )
    ]
    counts = [[f"{flaw.column or flaw.table}: {flaw.kind}", flaw.share] for flaw in problems if flaw.share]
    if counts:
        headings = [Heading("problem", "problem", "text"), HEADINGS[4]]
        chart = Chart(kind="bar", x="problem", y=["share"])
        findings.append(table(headings, counts, title="Rows affected", chart=chart))
    return findings


def _flaws(view: View, rows: Sql, columns: Sequence[ProfiledColumn]) -> list[Flaw]:
    if not view.rows(*sql("SELECT 1 FROM {} LIMIT 1", rows)):
        raise UserError("No client matches. Widen the conditions.")
    numbers = [column for column in columns if column.kind == "number"]
    query = sql("SELECT {} FROM {}", aliased({column.name: column_sql(column) for column in columns}), rows)
    return quality.data_quality(
        Rows(view.frame, {column.name: column.kind for column in columns}, *query),
        [column.name for column in columns],
        possible={column.name: quality.possible_range(column) for column in numbers},
        typical=rows_of(view, typical_clients(view, numbers, TYPICAL_CLIENTS), numbers),
    )


def _rows(view: View, where: Filter) -> Sql:
    """A history that was made from transactions only repeats each client's one row."""
    stored = Sql("history" if view.catalog.is_monthly else "clients")
    return sql("(FROM {} WHERE {})", stored, filter_sql(where, view.catalog.of(stored)))


def _in_words(flaw: Flaw, column: ProfiledColumn) -> DataProblem:
    if flaw.kind == "blank":
        words = f"{column.title} is blank in {counted(flaw.cells, 'row')} ({formatted(flaw.share, 'percent')})"
    else:
        values = counted(flaw.cells, "outlier" if flaw.kind == "outlier" else "impossible value")
        words = f"{column.title} has {values}{', as far as' if flaw.cells > 1 else ':'} "
        words += formatted(flaw.example, format_of(column))
    return DataProblem("clients", column.name, flaw.kind, flaw.cells, flaw.share, capitalised(words))


def _reported(report: DataReport, named: Sequence[ProfiledColumn]) -> Iterator[DataProblem]:
    """What reading the files found. The clients' own blanks are counted afresh, as a refresh adds to them."""
    names = {column.name for column in named}
    for kind, found, words in (
        ("leak", report.leaking, "gives away who left"),
        ("constant", report.constant, "has one value throughout"),
    ):
        for name in found:
            if name in names or not names:
                yield DataProblem("clients", name, kind, None, None, f"{name} {words}")
    for source in report.tables:
        warnings = [text for text in source.warnings if not names or any(name in text for name in names)]
        yield from (
            DataProblem(source.name, "", "warning", None, None, f"In {source.name}: {text}") for text in warnings
        )
        if names:
            continue
        counts = [("", "duplicate", source.duplicates, "repeated another exactly")]
        counts += [
            ("", "set aside", n, f"could not be used: {why}") for why, n in source.set_aside.items() if why != DUPLICATE
        ]
        counts += [(name, "blank", n, f"left {name} blank") for name, n in _unexpected_blanks(source).items()]
        for column, kind, rows, words in counts:
            if rows:
                share = rows / max(source.rows_read, rows)
                yield DataProblem(
                    source.name, column, kind, rows, share, f"In {source.name}, {counted(rows, 'row')} {words}"
                )


def _unexpected_blanks(report: TableReport) -> dict[str, int]:
    """A purchase or a salary has no institution, and a call needs only one of audio and emotion."""
    if report.name == "clients":
        return {}
    return {name: count for name, count in report.blanks.items() if name not in OPTIONAL or count == report.rows_kept}


def _summary(
    subject: str, named: Sequence[ProfiledColumn], problems: Sequence[DataProblem], *, counts_duplicates: bool
) -> str:
    kinds = {"blank": "blanks", "duplicate": "duplicates", "outlier": "outliers", "impossible": "impossible values"}
    found = {problem.kind for problem in problems} | (set() if counts_duplicates else {"duplicate"})
    clear = listed((words for kind, words in kinds.items() if kind not in found), "or")
    if not problems:
        return f"There are no {clear} in {subject}."
    lead = f"{capitalised(subject)} {'have' if len(named) > 1 else 'has'} {f'no {clear}, but ' if clear else ''}"
    lines = (problem.words.rstrip(".") for problem in problems[:LINES])
    return bulleted(f"{lead}{counted(len(problems), 'thing')} to check:", lines)


def _range(view: View, rows: Sql, column: ProfiledColumn) -> str:
    """With a word on a long tail, which many would call outliers."""
    if column.kind != "number":
        return ""
    name, form = column_sql(column), format_of(column)
    quartiles = sql("SELECT quantile_cont({}::DOUBLE, [0, 0.25, 0.75, 1]) FROM {}", name, rows)
    low, lower, upper, high = view.rows(*quartiles)[0][0]
    fence = upper + quality.FAR_OUT * (upper - lower)
    text = f"{capitalised(column.title)} runs from {span((low, high), form)}."
    if not upper < fence < high:
        return text
    ((far,),) = view.rows(*sql("SELECT count(*) FROM {} WHERE {} > {}", rows, name, Sql("?", (fence,))))
    tail = f"{counted(far, 'value')} over {formatted(fence, form)}"
    return f"{text} It has a long tail, with {tail}, but on the log scale none stands apart."


def _next_questions(view: View, problems: Sequence[DataProblem], named: Sequence[ProfiledColumn]) -> list[str]:
    flawed = [
        (p.kind, view.catalog[p.column].title) for p in problems if p.table == "clients" and p.column in view.catalog
    ]
    asks = {"blank": "List the clients whose {} is blank", "outlier": "Which clients have the highest {}?"}
    asks["impossible"] = "Draw a histogram of {}"
    questions = [asks[kind].format(title) for kind, title in flawed if kind in asks][:2]
    questions += [f"Draw a histogram of {column.title}" for column in named if column.kind == "number"][:1]
    return [*dict.fromkeys([*questions, "What columns does this data have?", "How accurate is the model?"])][:3]

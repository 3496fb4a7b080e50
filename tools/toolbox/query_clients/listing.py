"""Lists and rankings of clients."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from churn_engine.errors import UserError
from churn_engine.wording import bulleted, counted, format_of, ordinal, sentences
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import TRUE, Sql, among, joined, sql
from tools.arguments import MAX_ROWS
from tools.evidence import Chart, Finding, plain
from tools.query.filters import clients_words, column_sql, conditions, counted_clients
from tools.query.labels import label
from tools.query.measures import basis_note
from tools.query.question import Question
from tools.query.sources import client_totals
from tools.toolbox.query_clients.arguments import QueryClients, Sort
from tools.toolbox.query_clients.ordering import kept_count
from tools.toolbox.query_clients.remarks import caveats, when
from tools.view import View

MAX_CLIENTS = 2**31
NAMED_GROUPS = 8


def client_list(view: View, arguments: QueryClients) -> Finding:
    listing = _Listing(view, arguments)
    question, ranked, columns = listing.question, listing.ranked, listing.columns
    matching, staying, rankable = listing.counts()
    rows, total = listing.rows(rankable)
    notes = [*basis_note(question.catalog.underlying(column.name for column in columns))]
    if matching > staying:
        notes.append(
            f"Left out: {counted(matching - staying)} who {'has' if matching - staying == 1 else 'have'} already left."
        )
    if ranked and staying > rankable:
        notes.append(f"Left out: {counted(staying - rankable)} with a blank {ranked.title}.")
    return Finding(
        title="Clients",
        summary=sentences(listing.lead(rows, total, rankable), *caveats(question)),
        understood=clients_words(arguments.where, question.catalog) + when(question, None) + listing.order_words,
        columns=[column.name for column in columns],
        formats=[format_of(column) for column in columns],
        rows=rows,
        total_rows=total,
        notes=notes,
        chart=listing.chart(),
        next_questions=[f"{ask} {row[0]}" for row in rows[:1] for ask in ("Tell me about", "Explain the score of")],
    )


@dataclass(frozen=True)
class _Listing:
    view: View
    arguments: QueryClients

    @property
    def sort(self) -> Sort:
        return self.arguments.sort or Sort()

    @cached_property
    def question(self) -> Question:
        given, sort = self.arguments, self.sort
        if given.allow_for or ((sort.per or sort.percent or sort.skip) and not sort.column):
            raise UserError("A list holds nothing equal, and its top or Nth clients need a column to sort by.")
        named = tuple(name for name in (sort.column, sort.per, *given.columns) if name)
        displayed = tuple(name for name in named if name == sort.column or name not in self.view.catalog)
        return Question(self.view, given.where, given.period, (), (), displayed, given.include_leavers, given.as_stored)

    @cached_property
    def ranked(self) -> ProfiledColumn | None:
        column = self.question.catalog[self.sort.column] if self.sort.column else None
        return self.question.catalog["churn_probability"] if column and column.name == "risk_tier" else column

    @cached_property
    def columns(self) -> list[ProfiledColumn]:
        """The id and the name, what the question mentions, and the scores."""
        catalog = self.question.catalog
        usual = [
            column.name for column in (catalog.meaning("balance"), catalog.label) if column and column.values != (0,)
        ]
        is_dated = self.question.population.months > 1 and not catalog.added
        # Release 0.1.0 showed whichever came first, and its lists must replay.
        called = catalog.with_role("name")[:1] if self.arguments.as_stored else [catalog.client_name]
        names = [
            "client_id",
            *(column.name for column in called if column),
            *([self.ranked.name] if self.ranked else []),
            *filter(None, [self.sort.per]),
            *self.arguments.columns,
            *(condition.column for condition in conditions(self.arguments.where)),
            *(column.name for column in catalog.with_role("month") if is_dated),
            *(name for name in (*usual, "churn_probability", "risk_tier") if name in catalog),
        ]
        return list(dict.fromkeys(catalog[name] for name in names))

    @cached_property
    def table(self) -> Sql:
        """A row for each client who matches, leavers too."""
        question = self.question
        if question.catalog.added:
            return sql("({})", client_totals(question.population).rows)
        each_once = replace(question, include_leavers=True, given=question.population).counts(None)
        return sql("(FROM ({}) WHERE {})", question.population.rows, each_once)

    @property
    def stays(self) -> Sql:
        return TRUE if self.question.keeps_leavers(None) else Sql("NOT _left")

    def counts(self) -> tuple[Any, ...]:
        """Those who match; of them, those who are still clients where that matters; and of those, the rankable."""
        rankable = sql("count({})", column_sql(self.ranked) if self.ranked else Sql("*"))
        counts = among(Sql("count(*)"), self.stays), among(rankable, self.stays)
        return self.view.rows(*sql("SELECT count(*), {}, {} FROM {}", *counts, self.table))[0]

    def rows(self, rankable: int) -> tuple[list[tuple[Any, ...]], int]:
        """The first rows, and how many the whole list has."""
        sort, limit, selected = self.sort, self.arguments.limit, joined(", ", map(column_sql, self.columns))
        value = column_sql(self.ranked) if self.ranked else TRUE
        order = (
            sql("{} DESC, client_id" if sort.descending else "{}, client_id", value)
            if self.ranked
            else Sql("client_id")
        )
        source = sql("{} WHERE {} AND {} IS NOT NULL", self.table, self.stays, value)
        if sort.per:
            return self._rows_per_group(selected, source, order)
        total = kept_count(rankable, self.arguments.model_copy(update={"limit": None}))
        most = min(self.view.row_limit(limit), total)
        query = sql(f"SELECT {{}} FROM {{}} ORDER BY {{}} LIMIT {most} OFFSET {sort.skip}", selected, source, order)
        return self.view.rows(*query), total

    def _rows_per_group(self, columns: Sql, source: Sql, order: Sql) -> tuple[list[tuple[Any, ...]], int]:
        sort, per = self.sort, column_sql(self._per)
        place = sql(f"row_number() OVER (PARTITION BY {{}} ORDER BY {{}}) - {sort.skip}", per, order)
        top = sql(f"ceil(round(count(*) OVER (PARTITION BY {{}}) * {sort.percent or 100} / 100, 6))", per)
        most = self.arguments.limit or (MAX_CLIENTS if sort.percent else 1)
        kept = sql(f"FROM {{}} QUALIFY {{}} BETWEEN 1 AND least({most}, {{}})", source, place, top)
        limit = max(MAX_ROWS, self.view.row_limit(None))
        query = sql(
            f"SELECT {{}}, count(*) OVER () FROM ({{}}) ORDER BY {{}}, {{}} LIMIT {limit}", columns, kept, per, order
        )
        rows = self.view.rows(*query)
        return [row[:-1] for row in rows], rows[0][-1] if rows else 0

    @property
    def order_words(self) -> str:
        if self.ranked is None:
            return ""
        per = f" in each {self._per.title}" if self.sort.per else ""
        return f", {self._end} {self.ranked.title} first{per}"

    def lead(self, rows: list[tuple[Any, ...]], total: int, rankable: int) -> str:
        if not rows:
            return f"Only {counted(rankable)} can be ranked." if rankable else "No client matches."
        question, sort, ranked = self.question, self.sort, self.ranked
        who = counted_clients(rankable, question.where, question.catalog) + when(question, None)
        if ranked is None:
            return f"There {'is' if rankable == 1 else 'are'} {who}."
        end = f"{ordinal(sort.skip + 1)} {self._end}" if sort.skip else self._end
        if sort.per:
            return bulleted(f"Of {who}, the {end} {ranked.title} for each {self._per.title}:", self._firsts(rows))
        first, value = rows[0][0], self._value(rows[0], ranked)
        if sort.skip:
            return f"The {end} {ranked.title} is {value}, that of {first}, among {who}."
        lead = f"Of {who}, {first} has the {end} {ranked.title}: {value}."
        if sort.percent:
            return f"The {'top' if sort.descending else 'bottom'} {sort.percent:g}% are {counted(total)}. {lead}"
        return f"{lead} The list has the first {len(rows):,}." if 1 < len(rows) < rankable else lead

    @property
    def _end(self) -> str:
        first, last = ("latest", "earliest") if self.ranked and self.ranked.kind == "date" else ("highest", "lowest")
        return first if self.sort.descending else last

    @property
    def _per(self) -> ProfiledColumn:
        return self.question.catalog[self.sort.per or ""]

    def _value(self, row: tuple[Any, ...], column: ProfiledColumn) -> str:
        return label(self.view, column, plain(row[self.columns.index(column)]))

    def _firsts(self, rows: list[tuple[Any, ...]]) -> list[str]:
        """A line for the first client of each of the first groups."""
        firsts: dict[str, str] = {}
        for row in rows:
            firsts.setdefault(self._value(row, self._per), f"{row[0]} ({self._value(row, self.ranked or self._per)})")
        lines = [f"{group}: {client}" for group, client in firsts.items()]
        return lines if len(lines) <= NAMED_GROUPS else [*lines[: NAMED_GROUPS - 1], "the others are in the table"]

    def chart(self) -> Chart | None:
        if self.arguments.chart is None:
            return None
        if self.ranked is None or self.ranked.kind != "number" or self.arguments.chart == "heatmap":
            raise UserError("To chart a list of clients as bars or a line, sort it by a number. Or add a group.")
        return Chart(kind=self.arguments.chart, x="client_id", y=[self.ranked.name])

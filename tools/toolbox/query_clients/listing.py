"""Lists and rankings of clients."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from churn_engine.errors import UserError
from churn_engine.wording import counted, format_of, formatted, sentences
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import TRUE, Sql, among, joined, sql
from tools.arguments import MAX_ROWS
from tools.evidence import Chart, Finding, plain
from tools.query.filters import clients_words, column_sql, conditions, counted_clients, filter_sql, tested_names
from tools.query.measures import basis_note, ordinal
from tools.query.question import Question
from tools.toolbox.query_clients.arguments import QueryClients, Sort
from tools.toolbox.query_clients.ordering import kept_count
from tools.toolbox.query_clients.remarks import caveats, when
from tools.view import View

MAX_CLIENTS = 2**31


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
            raise UserError(
                "A list takes no `allow_for`, and needs a column to sort by for `per`, `percent` or `skip`."
            )
        named = tuple(name for name in (sort.column, sort.per, *given.columns) if name)
        shown_names = tuple(name for name in named if name == sort.column or name not in self.view.catalog)
        return Question(
            self.view, given.where, given.period, (), (), shown_names, given.include_leavers, given.as_stored
        )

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
        names = [
            "client_id",
            *(column.name for column in catalog.with_role("name")[:1]),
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
            return _client_totals(question)
        return sql(
            "(FROM ({}) WHERE {})",
            question.population.rows,
            replace(question, include_leavers=True, given=question.population).counts(None),
        )

    @property
    def stays(self) -> Sql:
        return TRUE if self.question.keeps_leavers(None) else Sql("NOT _left")

    def counts(self) -> tuple[Any, ...]:
        """Those who match; of them, those who are still clients where that matters; and of those, the rankable."""
        rankable = sql("count({})", column_sql(self.ranked) if self.ranked else Sql("*"))
        query = sql(
            "SELECT count(*), {}, {} FROM {}",
            among(Sql("count(*)"), self.stays),
            among(rankable, self.stays),
            self.table,
        )
        return self.view.rows(*query)[0]

    def rows(self, rankable: int) -> tuple[list[tuple[Any, ...]], int]:
        """The first rows, and how many the whole list has."""
        sort, limit, shown_columns = self.sort, self.arguments.limit, joined(", ", map(column_sql, self.columns))
        value = column_sql(self.ranked) if self.ranked else TRUE
        order = (
            sql("{} DESC, client_id" if sort.descending else "{}, client_id", value)
            if self.ranked
            else Sql("client_id")
        )
        source = sql("{} WHERE {} AND {} IS NOT NULL", self.table, self.stays, value)
        if sort.per:
            return self._rows_per_group(shown_columns, source, order)
        total = kept_count(rankable, self.arguments.model_copy(update={"limit": None}))
        most = min(self.view.row_limit(limit), total)
        query = sql(
            f"SELECT {{}} FROM {{}} ORDER BY {{}} LIMIT {most} OFFSET {sort.skip}", shown_columns, source, order
        )
        return self.view.rows(*query), total

    def _rows_per_group(self, columns: Sql, source: Sql, order: Sql) -> tuple[list[tuple[Any, ...]], int]:
        sort, per = self.sort, column_sql(self.question.catalog[self.sort.per or ""])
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
        per = f" in each {self.question.catalog[self.sort.per].title}" if self.sort.per else ""
        return f", {'highest' if self.sort.descending else 'lowest'} {self.ranked.title} first{per}"

    def lead(self, rows: list[tuple[Any, ...]], total: int, rankable: int) -> str:
        if not rows:
            return f"Only {counted(rankable)} can be ranked." if rankable else "No client matches."
        question, sort, ranked = self.question, self.sort, self.ranked
        who = counted_clients(rankable, question.where, question.catalog) + when(question, None)
        lead = f"Showing {len(rows):,} of {who}{self.order_words}."
        if sort.percent:
            end = "top" if sort.descending else "bottom"
            lead = f"The {end} {sort.percent:g}% are {total:,} of {who}{self.order_words}."
        if ranked is None or sort.per:
            return lead
        value = formatted(plain(rows[0][self.columns.index(ranked)]), format_of(ranked))
        if sort.skip:
            place = f"{ordinal(sort.skip + 1)} {'highest' if sort.descending else 'lowest'}"
            return f"The {place} {ranked.title} is {value}, that of {rows[0][0]}, among {who}."
        return f"{lead} First is {rows[0][0]}, at {value}."

    def chart(self) -> Chart | None:
        if self.arguments.chart is None:
            return None
        if self.ranked is None or self.ranked.kind != "number" or self.arguments.chart == "heatmap":
            raise UserError("To chart a list of clients as bars or a line, sort it by a number. Or add a group.")
        return Chart(kind=self.arguments.chart, x="client_id", y=[self.ranked.name])


def _client_totals(question: Question) -> Sql:
    """Records as a row for each client: the period's totals, beside their other values as they last were."""
    catalog, population = question.catalog, question.population
    summed = [column for column in catalog if column.name in catalog.added and column.kind == "number"]
    after = tuple(test for test in question.where if set(catalog.underlying(tested_names((test,)))) & set(summed))
    before = tuple(test for test in question.where if test not in after)
    values = [
        sql("{} AS {}", _over_records(column, column in summed), column_sql(column))
        for column in catalog
        if column.name != "client_id"
    ]
    totals = sql(
        "(SELECT client_id, bool_or(_left) AS _left, {} FROM ({}) GROUP BY 1)",
        *(joined(", ", values), replace(population, where=before).rows),
    )
    return sql("(FROM {} WHERE {})", totals, filter_sql(after, catalog.of(totals)))


def _over_records(column: ProfiledColumn, is_summed: bool) -> Sql:
    if is_summed:
        return sql("fsum({})" if column.unit == "money" or column.whole_numbers else "favg({})", column_sql(column))
    if column.name == "institution":
        return Sql("string_agg(DISTINCT institution, ', ' ORDER BY institution)")
    return sql("arg_max({}, _month)", column_sql(column))

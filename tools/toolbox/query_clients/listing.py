"""Lists and rankings of clients."""

from churn_engine.wording import counted, format_of, shown
from churn_engine.workspace.manifest import ProfiledColumn
from tools.catalog import CHURN_SCORES, Catalog
from tools.evidence import Finding
from tools.filters import clients_words, column_sql, conditions, filter_sql, not_left_sql
from tools.measures import basis_note
from tools.sql import TRUE, Sql, among, joined, sql
from tools.toolbox.query_clients.arguments import QueryClients
from tools.view import View


def client_list(view: View, arguments: QueryClients) -> Finding:
    catalog = view.catalog
    ranked = catalog[arguments.sort.column] if arguments.sort and arguments.sort.column else None
    descending = arguments.sort is not None and arguments.sort.descending
    if ranked and ranked.name == "risk_tier":
        ranked = catalog["churn_probability"]
    matches = filter_sql(arguments.where, catalog)
    stayed = not_left_sql(catalog) if _leaves_out_leavers(arguments, ranked, catalog) else TRUE
    has_rank = sql("{} IS NOT NULL", column_sql(ranked)) if ranked else TRUE

    rankable = sql("count({})", column_sql(ranked) if ranked else Sql("*"))
    counts = sql(
        "SELECT count(*), {}, {} FROM clients WHERE {}",
        among(Sql("count(*)"), stayed),
        among(rankable, stayed),
        matches,
    )
    ((matching, staying, total),) = view.rows(*counts)
    columns = _columns(arguments, ranked, catalog)
    order = sql("{} DESC, " if descending else "{}, ", column_sql(ranked)) if ranked else Sql("")
    query = sql(
        "SELECT {} FROM clients WHERE {} AND {} AND {} ORDER BY {}client_id LIMIT {}",
        *(joined(", ", map(column_sql, columns)), matches, stayed, has_rank, order),
        Sql("?", (view.row_limit(arguments.limit),)),
    )
    rows = view.rows(*query)

    ranking = f", {'highest' if descending else 'lowest'} {ranked.title} first" if ranked else ""
    summary = f"Showing {len(rows):,} of {counted(total)}{ranking}." if rows else "No client matches."
    if rows and ranked:
        summary += f" First is {rows[0][0]}, at {shown(rows[0][columns.index(ranked)], format_of(ranked))}."
    notes = basis_note(columns)
    if matching > staying:
        notes.append(f"Left out: {counted(matching - staying)} who have already left.")
    if ranked and staying > total:
        notes.append(f"Left out: {counted(staying - total)} with a blank {ranked.title}.")
    return Finding(
        title="Clients",
        summary=summary,
        understood=clients_words(arguments.where, catalog) + ranking,
        columns=[column.name for column in columns],
        formats=[format_of(column) for column in columns],
        rows=rows,
        total_rows=total,
        notes=notes,
    )


def _leaves_out_leavers(arguments: QueryClients, ranked: ProfiledColumn | None, catalog: Catalog) -> bool:
    asks_about_label = any(catalog[condition.column].role == "label" for condition in conditions(arguments.where))
    return ranked is not None and ranked.name in CHURN_SCORES and not (arguments.include_leavers or asks_about_label)


def _columns(arguments: QueryClients, ranked: ProfiledColumn | None, catalog: Catalog) -> list[ProfiledColumn]:
    """The id and the name, what the question mentions, and the scores."""
    usual = [column.name for column in (catalog.meaning("balance"), catalog.label) if column and column.values != (0,)]
    names = [
        "client_id",
        *(column.name for column in catalog.with_role("name")[:1]),
        *([ranked.name] if ranked else []),
        *arguments.columns,
        *(condition.column for condition in conditions(arguments.where)),
        *(name for name in (*usual, "churn_probability", "risk_tier") if name in catalog),
    ]
    return list(dict.fromkeys(catalog[name] for name in names))

"""The tool that says what clients complain or write about, what is rising, and what goes with leaving."""

import re
from functools import partial
from textwrap import shorten

import pandas as pd
from pydantic import Field

from churn_engine.errors import Unsupported, UserError
from churn_engine.wording import SMALL_GROUP, counted, formatted, sentences
from tools.access.sql import Sql, sql
from tools.arguments import Arguments, Group, Limit, PeriodText, Where
from tools.evidence import Chart, Finding
from tools.query.filters import clients_words, filter_sql, not_left_sql, tested_names
from tools.query.groups import Split, grouping_names, split_for
from tools.query.known import gap_in
from tools.query.periods import Period, parse_period
from tools.query.tables import CLIENTS, Heading, groups, table
from tools.tool import tool
from tools.view import View

RECENT_MONTHS = 3
BEYOND_CHANCE = 0.05
QUOTE_LENGTH = 200
TOPIC, COUNT = Heading("topic", "topic", "text"), Heading("complaints", "complaints", "count")
HEADINGS = (
    TOPIC,
    COUNT,
    Heading("share", "share", "percent"),
    CLIENTS,
    Heading("recent", f"last {RECENT_MONTHS} months", "count"),
    Heading("before", f"the {RECENT_MONTHS} before", "count"),
    Heading("left", "clients who have left", "percent"),
    Heading("quote", "for example", "text"),
)
METHOD = (
    "Topics are groups of similar texts, named by the words that set them apart. Clients are selected as they were "
    "last seen. Leaving after a complaint does not show that it was the cause."
)


class FeedbackTopics(Arguments):
    where: Where = ()
    period: PeriodText = None
    group: Group | None = None
    client_id: str | None = Field(None, description="One client's own complaints")
    about: str | None = Field(None, description="Only those with these words")
    limit: Limit = None


@tool(
    "What do clients complain about?",
    "What are the rising complaint topics?",
    needs=lambda view: view.has_table("complaints"),
)
def feedback_topics(view: View, arguments: FeedbackTopics) -> list[Finding]:
    """Topics of complaints and notes, with counts, quotations, what is rising and what goes with leaving."""
    if not view.has_table("complaints"):
        raise Unsupported("This data has no complaints. Add a complaints table with a client id, a date and a text.")
    period = parse_period(arguments.period, _last_day(view).date()) if arguments.period else None
    split = _split(view, arguments.group)
    _require_known(view, arguments, period)
    in_period = period.holds(Sql("_day")) if period else Sql("TRUE")
    rows = _complaints(view, arguments, in_period, None)
    whom = f"client {arguments.client_id}" if arguments.client_id else clients_words(arguments.where, view.catalog)
    asked = f"{whom} {period.during if period else 'over the whole history'}"
    asked += f" about “{arguments.about}”" if arguments.about else ""
    by_topic = partial(table, title="Complaints by topic", understood=f"the topics of complaints from {asked}")
    if rows.empty:
        return [by_topic([TOPIC, COUNT], [], summary=f"There are no complaints from {asked}.", notes=[METHOD])]
    if (arguments.client_id or arguments.about) and not split:
        return [_each_complaint(rows, asked, view.row_limit(arguments.limit))]
    topics = _topics(view, rows, with_trend=period is None)
    headings = [heading for heading in HEADINGS if heading.key in topics]
    whole = by_topic(
        headings,
        topics[[heading.key for heading in headings]].head(view.row_limit(arguments.limit)).to_numpy(object).tolist(),
        summary=sentences(_commonest(topics, asked), _rising(topics), _with_leaving(topics, rows)),
        total_rows=len(topics),
        chart=Chart(kind="bar", x=TOPIC.key, y=[COUNT.key]),
        next_questions=["What do clients who left complain about?", "What did clients complain about last quarter?"],
        notes=[METHOD],
    )
    return [whole, _by_group(_complaints(view, arguments, in_period, split), split)] if split else [whole]


def _require_known(view: View, arguments: FeedbackTopics, period: Period | None) -> None:
    """Clients are chosen by their last row, which for a past leaver lacks what is known only of today."""
    names = [*tested_names(arguments.where), *grouping_names([arguments.group] if arguments.group else [])]
    read = view.catalog.underlying(name for name in names if name != "month")
    if gap := gap_in(view.catalog, read, period or parse_period("all", _last_day(view).date()), churn=False):
        raise Unsupported(f"{gap.words}, so this cannot be known for those who left earlier. Ask without it.")


def _each_complaint(rows: pd.DataFrame, asked: str, limit: int) -> Finding:
    latest = rows.sort_values(["day", "client_id", "text"], ascending=[False, True, True]).head(limit)
    latest = latest.assign(day=latest["day"].dt.strftime("%Y-%m-%d"))
    first, writers = latest.iloc[0], rows["client_id"].nunique()
    count = f"There {'is' if len(rows) == 1 else 'are'} {counted(len(rows), 'complaint')} from {asked}"
    quote = f": “{shorten(first['text'], QUOTE_LENGTH, placeholder='…')}”" if pd.notna(first["text"]) else "."
    return table(
        dict.fromkeys(["client_id", "date", "topic", "complaint"], "text"),
        latest[["client_id", "day", "topic", "text"]].to_numpy(object),
        title="Complaints, latest first",
        summary=f"{count}{f', by {counted(writers)}' if writers > 1 else ''}. The latest is of {first['day']}{quote}",
        understood=f"the complaints from {asked}",
        total_rows=len(rows),
        next_questions=[f"Tell me about client {first['client_id']}", "What do clients complain about?"],
    )


def _last_day(view: View) -> pd.Timestamp:
    return pd.Timestamp(view.manifest.as_of or view.rows("SELECT max(date) FROM all_complaints")[0][0])


def _split(view: View, group: Group | None) -> Split | None:
    if group is None or not (group.column == "month" or (group.column is None and group.every)):
        return split_for(group, view.catalog) if group else None
    forms = {"month": "strftime(_day, '%Y-%m')", "quarter": "year(_day) || '-Q' || quarter(_day)", "year": "year(_day)"}
    if (every := group.every or "month") not in forms:
        raise UserError("Complaints are split by month, quarter or year.")
    return Split(str(every), Sql(forms[str(every)]), str)


def _complaints(view: View, arguments: FeedbackTopics, in_period: Sql, split: Split | None) -> pd.DataFrame:
    """Each complaint, with whether its client has left. It is there once for each `group` that it is in."""
    catalog, clients = view.catalog, "FROM clients"
    if view.manifest.has_history:
        clients = """FROM history SEMI JOIN complaints USING (client_id)
        QUALIFY month = max(month) OVER (PARTITION BY client_id)"""
    of_client = Sql("TRUE")
    if arguments.client_id:
        if (client := view.find_client(arguments.client_id)) is None:
            view.client(arguments.client_id)  # says that there is no such client
        of_client = Sql("client_id = ?", (client,))
    group = split.key if split else Sql("0")
    query = sql(
        f"""SELECT client_id, _day AS day, _topic AS topic, _text AS text, NOT {{}} AS has_left, {{}} AS "group"
        FROM (SELECT client_id, date AS _day, topic AS _topic, text AS _text FROM complaints)
        JOIN (FROM ({clients}) WHERE {{}} AND {{}}) USING (client_id) WHERE {{}}""",
        *(not_left_sql(catalog), group, filter_sql(arguments.where, catalog), of_client, in_period),
    )
    rows = view.frame(*query)
    for word in (arguments.about or "").split():
        # "Rates" also finds "rate", and "app" does not find "happy".
        pattern = rf"\b{re.escape(word.removesuffix('s') if len(word) > 3 else word)}(?:s|es|ed|ing)?\b"
        has_word = rows["text"].astype("str").str.contains(pattern, case=False, na=False)
        rows = rows[has_word | rows["topic"].eq(arguments.about)]
    return rows


def _topics(view: View, rows: pd.DataFrame, *, with_trend: bool) -> pd.DataFrame:
    by_topic, writers = rows.groupby("topic"), rows.drop_duplicates(["topic", "client_id"]).groupby("topic")
    topics = pd.DataFrame(
        {"complaints": by_topic.size(), "clients": writers.size(), "quote": by_topic["text"].agg(_quote)}
    )
    topics["share"] = topics["complaints"] / len(rows)
    if with_trend:
        today = _last_day(view)
        spans = (12 * (today.year - rows["day"].dt.year) + today.month - rows["day"].dt.month) // RECENT_MONTHS
        topics["recent"], topics["before"] = ((spans == ago).groupby(rows["topic"]).sum() for ago in (0, 1))
    if view.catalog.label:
        topics["left"] = writers["has_left"].mean()
    return topics.reset_index().sort_values(["complaints", "topic"], ascending=[False, True])


def _quote(texts: pd.Series) -> str | None:
    """The commonest text among those that use most of the topic's usual words."""
    counts = texts.dropna().value_counts().sort_index()
    words = counts.index.to_series().str.lower().str.findall(r"\w{4,}").explode().dropna()
    typical = words.map(words.value_counts()).groupby(level=0).mean().reindex(counts.index).fillna(1) * counts
    return str(typical.idxmax())[:QUOTE_LENGTH] if len(counts) else None


def _commonest(topics: pd.DataFrame, asked: str) -> str:
    top, total = topics.iloc[0], int(topics["complaints"].sum())
    return (
        f"The commonest topic is “{top['topic']}”: {top['complaints']:,} of {counted(total, 'complaint')} from {asked}."
    )


def _rising(topics: pd.DataFrame) -> str:
    from scipy.special import bdtrc

    if "recent" not in topics:
        return ""
    chance = bdtrc(topics["recent"] - 1, topics["recent"] + topics["before"], 0.5).fillna(1)
    if chance.min() * len(topics) >= BEYOND_CHANCE:
        return "No topic is rising beyond chance."
    top = topics.loc[chance.idxmin()]
    recent = f"{top['recent']:,} in the last {RECENT_MONTHS} months"
    return f"“{top['topic']}” is rising: {recent}, against {top['before']:,} in the {RECENT_MONTHS} before."


def _with_leaving(topics: pd.DataFrame, rows: pd.DataFrame) -> str:
    from scipy.stats import fisher_exact

    large, writers = topics[topics["clients"] >= SMALL_GROUP], rows.groupby("client_id")["has_left"].max()
    if "left" not in topics or large.empty:
        return ""
    top = large.loc[large["left"].idxmax()]
    is_own = writers.index.isin(rows["client_id"][rows["topic"] == top["topic"]])
    counts = [[int(side.sum()), int((~side).sum())] for side in (writers[is_own], writers[~is_own])]
    if fisher_exact(counts, alternative="greater").pvalue * len(large) >= BEYOND_CHANCE:
        return ""
    theirs, others = (formatted(share, "percent") for share in (top["left"], writers[~is_own].mean()))
    return f"Of those who wrote about “{top['topic']}”, {theirs} have left, against {others} of the others who wrote."


def _by_group(rows: pd.DataFrame, split: Split) -> Finding:
    cells = []
    for cell, part in groups(rows, split):
        counts = part["topic"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
        cells += [[cell, topic, count] for topic, count in counts.items()]
    return table([TOPIC, COUNT], cells, split, title=f"Complaints by {split.heading} and topic")

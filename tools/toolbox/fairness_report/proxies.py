"""Whether literacy and voice, which raise a client's tier, stand in for age."""

from churn_engine.evaluation import fairness
from churn_engine.evaluation.fairness import Link, link_with_age
from churn_engine.wording import Format, capitalised, formatted
from tools.access.sql import Sql, joined, sql
from tools.evidence import Chart, Finding
from tools.query.filters import number_sql
from tools.query.tables import groups, span, split_by, table
from tools.view import View

# Each signal's score column, and its value as a number.
SIGNALS = {
    "literacy score": ("literacy_score", "literacy_score"),
    "negative call": ("voice_emotion", "(voice_emotion = 'negative')::DOUBLE"),
}
VERDICTS = {
    fairness.STANDS_IN: "partly stands in for age",
    fairness.WEAK_LINK: "is weakly linked with age",
    fairness.NO_LINK: "shows no clear link with age",
    fairness.UNTESTED: "could not be tested against age",
}
METHOD = (
    "The link with age is Spearman's correlation in the latest month, which sees only a steady rise or fall: weak from "
    f"{fairness.WEAK_CORRELATION}, and a stand-in from {fairness.STRONG_CORRELATION}."
)


def age_proxies(view: View) -> list[Finding]:
    signals = {name: Sql(number) for name, (column, number) in SIGNALS.items() if column in view.catalog}
    age = view.catalog.meaning("age")
    split = split_by(age.name, view.catalog) if age else None
    if not (signals and age and split):
        why = "the data has no age" if signals else "this run has neither"
        return [_links(dict.fromkeys(SIGNALS, Link(0)), f"Literacy and voice could not be tested against age: {why}.")]
    columns = {"group": split.key, "age": number_sql(age), **signals}
    query = sql("SELECT {} FROM clients ORDER BY client_id", joined(", ", columns.values()))
    rows = view.frame(*query).set_axis(list(columns), axis=1).reindex(columns=[*columns | SIGNALS])
    links = {name: link_with_age(rows[name], rows["age"]) for name in SIGNALS}
    formats: dict[str, Format] = {"average literacy score": "metric", "share of calls that are negative": "percent"}
    bands = table(
        {"clients": "count", **formats},
        [[label, len(part), *part[[*SIGNALS]].astype(float).mean()] for label, part in groups(rows, split)],
        split,
        title="Literacy and voice by age",
        chart=Chart(kind="bar", x=split.column_key, y=list(formats)),
        detail=True,
    )
    return [_links(links, " ".join(_sentence(name, link) for name, link in links.items())), bands]


def _sentence(name: str, link: Link) -> str:
    figure = "" if link.correlation is None else f" (correlation {formatted(link.correlation, 'metric')})"
    return capitalised(f"a {name} {VERDICTS[link.status]}{figure}.")


def _links(links: dict[str, Link], summary: str) -> Finding:
    return table(
        {"signal": "text", "status": "text", "clients": "count", "correlation": "metric", "95% interval": "text"},
        [[name, one.status, one.clients, one.correlation, span(one.interval, "metric")] for name, one in links.items()],
        title="Do literacy and voice stand in for age?",
        summary=summary,
        notes=[METHOD] if any(link.clients for link in links.values()) else [],
        detail=True,
    )

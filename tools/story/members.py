"""The clients behind a bar that no condition on columns picks out, such as a cohort or a campaign's holdout."""

from collections.abc import Callable
from typing import Literal

import pandas as pd

from churn_engine.cascade.scores import SHARES
from churn_engine.errors import UserError
from churn_engine.schema import Strict
from churn_engine.wording import capitalised, formatted, in_words
from tools.access.sql import TRUE, Sql, sql
from tools.arguments import MAX_ROWS, Filter
from tools.campaigns.known import known_campaigns
from tools.campaigns.running import Running
from tools.campaigns.trial import trials
from tools.campaigns.verdicts import title
from tools.evidence import Finding
from tools.query.deliveries import delivery_name
from tools.query.filters import among_words, column_sql, current_sql
from tools.query.tables import Heading, table
from tools.scores.churn_model import Explained, group_sample
from tools.scores.ranking import Ranking
from tools.scores.reasons import ASSOCIATION
from tools.toolbox.portfolio_trend.arguments import PortfolioTrend
from tools.toolbox.portfolio_trend.pairs import paired
from tools.toolbox.priority_list.reach import OURS, rival_list
from tools.toolbox.survival_curve.lives import lives
from tools.view import View

MOST_EXPLAINED = 20_000
CLIENT, HAS_LEFT = Heading("client_id", "client_id", "text"), Heading("left", "has left", "text")
RISK = Heading("risk", "churn probability", "percent")


class Bar(Strict):
    """Each kind uses the fields that it needs."""

    kind: Literal["cohort", "tenure", "campaign", "input", "delivery", "move", "flow", "list"]
    where: Filter = ()
    name: str = ""  # of the campaign or treatment, input, delivery, earlier tier, end of a flow, or list
    side: str = ""  # "treated" or "control", the later tier, or the column of a flow's end
    above: float | None = None  # of years of joining, tenures, or places in a list
    at_most: float = 0


def members(view: View, bar: Bar) -> Finding:
    return LISTS[bar.kind](view, bar)


def _listed(view: View, bar: Bar, who: str, headings: list[Heading], rows: pd.DataFrame, *notes: str) -> Finding:
    who += among_words(bar.where, view.catalog)
    return table(
        [CLIENT, *headings],
        rows.head(max(view.row_limit(None), MAX_ROWS)).to_numpy(object).tolist(),
        title=capitalised(f"clients {who}"),
        understood=f"clients {who}",
        total_rows=len(rows),
        labels={HAS_LEFT.key: {"0": "No", "1": "Yes"}} if HAS_LEFT in headings else {},
        notes=[*notes],
    )


def _by_tenure(view: View, bar: Bar, who: str, test: Sql, value: Sql) -> Finding:
    found = lives(view, bar.where, ())
    within = sql("{} > {} AND {} <= {}", value, _number(bar.above), value, _number(bar.at_most))
    query = (
        "SELECT client_id, _exit, _gone::INTEGER FROM ({}) WHERE {} AND {} AND _exit >= _entry ORDER BY 3 DESC, 2, 1"
    )
    rows = view.frame(*sql(query, found.people.rows, test, within))
    tenure = Heading("tenure", f"tenure in {found.unit}" if found.unit else "tenure", "number")
    return _listed(view, bar, who, [tenure, HAS_LEFT], rows, *found.notes)


def _number(value: float | None) -> Sql:
    return Sql("?::DOUBLE", (float("-inf") if value is None else value,))


def _cohort(view: View, bar: Bar) -> Finding:
    when = f"before {bar.at_most + 1:.0f}" if bar.above is None else f"in {bar.at_most:.0f}"
    return _by_tenure(view, bar, f"who joined {when}", TRUE, Sql("_joined::INTEGER // 12"))


def _left_at_tenure(view: View, bar: Bar) -> Finding:
    over = "" if bar.above is None else f"over {formatted(bar.above)} and "
    who = f"who left at a tenure of {over}at most {formatted(bar.at_most)}"
    return _by_tenure(view, bar, who, Sql("_gone"), Sql("_exit"))


def _campaign(view: View, bar: Bar) -> Finding:
    every = (trial for campaign in known_campaigns(view) for trial in trials(view, campaign))
    trial = next((trial for trial in every if bar.name in (trial.campaign.name, trial.treatment)), None)
    if trial is None:
        raise UserError(f"No campaign is named {bar.name!r}. Open Portfolio again.")
    clients, is_treated = trial.passing(bar.where), bar.side == "treated"
    left = clients["left"][clients["treated"] == is_treated].astype(int).sort_index()
    rows = left.sort_values(ascending=False, kind="stable").reset_index()
    others = "held out of" if trial.campaign.has_control else "outside"
    return _listed(view, bar, f"{'treated in' if is_treated else others} {title(trial)}", [HAS_LEFT], rows)


def _raised_by_input(view: View, bar: Bar) -> Finding:
    sample = group_sample(view, bar.where, MOST_EXPLAINED, include_leavers=False)
    explained = Explained.of(view, sample.client_ids)
    effects = explained.effects
    names = [name for name, source in explained.sources(view.catalog).items() if source.title == bar.name]
    rows = pd.DataFrame({"client_id": sorted(sample.client_ids), "effect": effects[names].sum(axis=1).to_numpy()})
    rows = rows.assign(risk=explained.probability).query("effect > 0").sort_values("effect", ascending=False)
    headings = [Heading("effect", f"effect of {bar.name}", "points"), RISK]
    return _listed(view, bar, f"whose score is raised by {bar.name}", headings, rows, *sample.notes, ASSOCIATION)


def _delivery(view: View, bar: Bar) -> Finding:
    then = next((earlier for earlier in view.deliveries if delivery_name(earlier) == bar.name), None)
    if then is None:
        raise UserError(f"There is no delivery {bar.name!r}. Open Portfolio again.")
    query = "SELECT client_id, churn_probability FROM clients WHERE {} ORDER BY 2 DESC, 1"
    rows = then.frame(*sql(query, current_sql(bar.where, then.catalog)))
    return _listed(view, bar, f"as of {bar.name}", [RISK], rows)


def _moved(view: View, bar: Bar) -> Finding:
    tier = view.catalog["risk_tier"]
    pairs = paired(view, PortfolioTrend(where=bar.where), tier, column_sql(tier))
    test = "if(joined, 'joined', old) = ? AND if(gone, 'left', new) = ?"
    rows = pairs.clients.get(f"SELECT client_id WHERE {test} ORDER BY 1", (bar.name, bar.side))
    was = "joined" if bar.name == "joined" else f"were in the {bar.name} tier"
    now = "have left" if bar.side == "left" else f"are now in the {bar.side} tier"
    return _listed(view, bar, f"who {was} and {now}", [], rows)


def _flow(view: View, bar: Bar) -> Finding:
    """Each client's part, by probability. A run that kept no probabilities has only the likeliest end."""
    share = sql("({} = {})::DOUBLE", column_sql(view.catalog[bar.side]), Sql("?", (bar.name,)))
    if (shares := SHARES.get(bar.side)) in view.empty("clients"):
        share = Sql(f"({shares}::JSON::MAP(VARCHAR, DOUBLE))[?]", (bar.name,))
    query = sql(
        """SELECT client_id, expected_outflow * {} AS part, {} FROM clients
        WHERE part > 0 AND {} ORDER BY part DESC, client_id""",
        *(share, share, current_sql(bar.where, view.catalog)),
    )
    way = f"{'to' if bar.side == 'destination' else 'from'} {in_words(bar.name)}"
    headings = [Heading("part", f"expected outflow {way}", "estimate"), Heading("share", "probability", "percent")]
    return _listed(view, bar, f"whose money may go {way}", headings, view.frame(*query))


def _call_list(view: View, bar: Bar) -> Finding:
    ranking = Ranking.of(view)
    name, order = (OURS, ranking.order) if bar.name == OURS else rival_list(view, ranking)
    figures = {Heading("probability", ranking.probability.title, "percent"): ranking.probability.name}
    if ranking.size and ranking.balance:
        figures[Heading("exposure", ranking.exposure_name, "estimate")] = ranking.exposure
        figures[Heading("balance", "balance", "money")] = ranking.balance
    query = sql(
        "SELECT client_id, {} FROM clients WHERE {} ORDER BY {}, client_id",
        *(Sql(", ".join(figures.values())), Running.of(view).callable_sql(view, bar.where), Sql(order)),
    )
    rows = view.frame(*query).head(int(bar.at_most))
    return _listed(view, bar, f"at the top of the {name}" if name == OURS else f"with the {name}", [*figures], rows)


LISTS: dict[str, Callable[[View, Bar], Finding]] = {
    "cohort": _cohort,
    "tenure": _left_at_tenure,
    "campaign": _campaign,
    "input": _raised_by_input,
    "delivery": _delivery,
    "move": _moved,
    "flow": _flow,
    "list": _call_list,
}

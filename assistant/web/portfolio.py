"""The analyst's page about the whole book, or one group of it: the business story, then the models."""

from contextlib import suppress
from dataclasses import dataclass

from fastapi import APIRouter
from starlette.responses import Response

from assistant.web.behind import Behind, Links
from assistant.web.group_chooser import SEPARATOR, chosen_group, offers_choices
from assistant.web.headline import headline
from assistant.web.visit import Panel, Visit, Visiting
from churn_engine.errors import UserError
from churn_engine.wording import capitalised
from tools.arguments import MAX_ROWS, Filter, Group, Measure
from tools.query.filters import clients_words
from tools.query.periods import LENGTHS, Period
from tools.query.population import history
from tools.story.chapters import Chapter, chapter
from tools.story.remembered import remembered
from tools.story.topics import Story
from tools.toolbox.campaign_result import CampaignResult
from tools.toolbox.portfolio_trend.arguments import PortfolioTrend
from tools.toolbox.priority_list import priority_list
from tools.toolbox.query_clients.arguments import QueryClients, Sort
from tools.toolbox.segment_weights import segment_weights
from tools.toolbox.survival_curve import SurvivalCurve
from tools.toolbox.top_drivers import TopDrivers

router = APIRouter()


@dataclass(frozen=True)
class Card:
    chapter: Chapter
    links: list[Behind]


@router.get("/portfolio")
def portfolio_page(visit: Visiting, group: str = "", by: str = "segment", period: str = "") -> Response:
    catalog, where = visit.view.catalog, chosen_group(group)
    story = Story.of(visit.view, where, period or None)
    splits = [
        column
        for column in catalog
        if offers_choices(column) and column.role != "ignored" and not (column.role == "manager" and visit.caller.book)
    ]
    risks = [name for name in ("churn_probability", "outflow_probability") if name in catalog]
    links = Links(catalog, where)
    return visit.page(
        "portfolio",
        group=group,
        chosen=clients_words(where, catalog.unscoped) if group else "",
        by=by,
        splits=splits,
        separator=SEPARATOR,
        story=story,
        periods=_periods(story),
        losses=_losses(story),
        cards=[_card(links, chapter(visit.view, topic)) for topic in story.topics()],
        headline=headline(visit, where),
        links=links,
        risk=_risk(visit, where, by),
        weights=visit.show_remembered(segment_weights.given()),
        trend=visit.show_remembered(PortfolioTrend(where=where)),
        migration=visit.show_remembered(PortfolioTrend(show="migration", where=where)),
        drivers=visit.show_remembered(TopDrivers(where=where)),
        flows=_flows(visit, where),
        reach=visit.show_remembered(priority_list.given(where=where, reach=True)),
        clients=visit.show_remembered(QueryClients(where=where, sort=Sort(column=risks[0]) if risks else None)),
    )


def _card(links: Links, found: Chapter) -> Card:
    if not (found.evidence and found.picture.chart):
        return Card(found, [])
    match call := found.topic.calls[0]:
        case CampaignResult():
            behind = links.campaign(found.picture)
        case SurvivalCurve():
            behind = links.retention(found.picture)
        case _:
            behind = links.groups(found.picture, getattr(call, "period", None), left=found.topic.of_leavers or None)
    return Card(found, [*behind])


def _losses(story: Story) -> dict[str, str]:
    """The period's tiles, by label."""
    tiles: dict[str, str] = {}
    during = f", {story.period.words}" if story.period else ""
    with suppress(UserError):  # each chapter gives its own reason
        rate, lost = (remembered(story.view, call)[0] for call in (story.rate(story.period), *story.lost().calls))
        for found, keys in ((rate, ("figure_1", "annualised")), (lost, ("clients", "lost"))):
            cells = zip(found.stable_keys, found.columns, *found.formatted_rows()[:1], strict=True)
            tiles |= {capitalised(name) + during: text for key, name, text in cells if key in keys}
    return tiles


def _periods(story: Story) -> dict[str, list[Period]]:
    """The chooser's groups of periods, latest first. The one on show is always among them."""
    if story.period is None:
        return {}
    record = history(story.view)
    months = record.months[: -1 if record.unrecorded else None]
    span = Period(months[0], months[-1])
    latest = [Period(max(span.last - length + 1, span.first), span.last) for length in (3, 6, 12)]
    calendar = {
        f"{name.title()}s": [whole for month in months[::-1] if (whole := Period.around(month, length).within(span))]
        for name, length in reversed(LENGTHS.items())
    }
    groups, seen = {}, set[Period]()
    for name, periods in {**calendar, "Other periods": [*latest, story.period]}.items():
        groups[name] = [period for period in dict.fromkeys(periods) if period not in seen]
        seen.update(periods)
    return groups


def _risk(visit: Visit, where: Filter, by: str) -> Panel:
    if reason := visit.view.manifest.unsupported.get("churn"):
        return Panel([], reason)
    risk = Measure(stat="mean", column="churn_probability")
    return visit.show_remembered(QueryClients(where=where, measures=(risk,), group_by=(Group(column=by),)))


def _flows(visit: Visit, where: Filter) -> Panel:
    ends = ("source_product", "destination")
    if not all(name in visit.view.catalog for name in (*ends, "expected_outflow")):
        reason = visit.view.manifest.unsupported.get("cascade")
        return Panel([], reason or " ".join(visit.view.reports.cascade.not_built.values()))
    amount = Measure(stat="sum", column="expected_outflow")
    groups = tuple(Group(column=name) for name in ends)
    return visit.show_remembered(
        QueryClients(where=where, measures=(amount,), group_by=groups, sort=Sort(), limit=MAX_ROWS)
    )

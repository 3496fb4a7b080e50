"""What to do about the reasons that can be acted on, from the bank's playbook."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from churn_engine.errors import UserError
from churn_engine.wording import bulleted, capitalised, counted, formatted, listed, sentences
from tools.access.database import quoted
from tools.access.sql import sql
from tools.arguments import Filter, Limit, Where
from tools.brief.drivers import churn_reasons
from tools.brief.plays import fitting_play
from tools.campaigns.learning import latest_measured, targeting
from tools.campaigns.playbook import Play, Playbook
from tools.campaigns.running import Running
from tools.campaigns.verdicts import verdict
from tools.evidence import Finding
from tools.query.filters import clients_words, current_sql
from tools.query.operands import among_ids
from tools.query.tables import CLIENTS, Heading, table
from tools.scores.churn_model import Explained, about_client, chance_of_leaving, chance_warning, has_left
from tools.scores.reasons import ASSOCIATION, DISCUSSABLE, FAINTEST_SHARE, SPOKEN_REASONS, as_noun, notable, stated
from tools.tool import has_model, tool
from tools.toolbox.find_pockets import POCKET, find_pockets
from tools.view import View

MOST_CLIENTS, RISKIEST_SHARE, FEWEST_CLIENTS = 500, 0.2, 20
NO_PLAY = "the playbook has no play for this"
UNMEASURED = "No campaign with a holdout has measured what a contact does."
PLAY = [Heading("play", "play", "text"), Heading("do", "what to do", "prose")]


@tool("What should we do to keep clients?", "What do I say to client {client}?", needs=has_model("churn"))
def suggest_actions(view: View, client_id: str | None = None, where: Where = (), limit: Limit = None) -> list[Finding]:
    """What to do for the book or a group, or to say to one client: reasons that can be acted on, and their plays."""
    view.require("churn")
    if client_id is not None and where:
        raise UserError("Actions are for one client or for a group. Give the client or the conditions, not both.")
    playbook = Playbook.of(view)
    if client_id is not None:
        return [_for_client(view, playbook, client_id, limit or SPOKEN_REASONS)]
    return [_for_book(view, playbook, where, limit), *_for_pockets(view, playbook, where)]


def _cells(play: Play | None) -> list[str]:
    return [play.name, play.do] if play else ["", NO_PLAY]


def _for_client(view: View, playbook: Playbook, client_id: str, limit: int) -> Finding:
    client = view.client(client_id)
    name = client["client_id"]
    raising = [] if has_left(view, client) else notable(churn_reasons(view, {name: client})[name])
    discussable = [reason for reason in raising if reason.source.kind == DISCUSSABLE]
    plays = [(reason, fitting_play(view, playbook, reason)) for reason in discussable[:limit]]
    firsts = {play: reason for reason, play in reversed(plays) if play}
    lines = [
        sentences(f"{reason.words}:", play.do, play.say and f"Say: {play.say}")
        if play
        else f"{reason.words}: {NO_PLAY}."
        for reason, play in plays
        if play is None or firsts[play] is reason
    ]
    risk = f"Client {name} has {chance_of_leaving(view, client)}."
    if has_left(view, client):
        lead = f"Client {name} has already left, so there is nothing to keep."
    elif lines:
        lead = bulleted(f"{risk} What raises it and can be talked about:", lines)
    else:
        lead = f"{risk} Nothing that raises it can be changed or talked about, so no play is suggested."
    learned = None if has_left(view, client) else targeting(view)
    uplift = learned and (
        f"Going by “{learned.trial.campaign.name}”, a contact changes their risk by about "
        f"{formatted(-learned.today(view)[name], 'points')}."
    )
    headings = [Heading("reason", "reason", "prose"), Heading("effect", "effect on the probability", "points")]
    return table(
        [*headings, *PLAY, Heading("say", "what to say", "prose")],
        [[reason.words, reason.effect, *_cells(play), play.say if play else ""] for reason, play in plays],
        title=f"What to raise with client {name}",
        summary=sentences(Running.of(view).notice(name), lead, uplift or "", chance_warning(view)),
        understood=f"what to do and say for client {name}",
        notes=[playbook.note, ASSOCIATION],
        next_questions=about_client(view, client, besides=""),
        detail=True,
    )


def _riskiest(view: View, where: Filter) -> pd.DataFrame:
    catalog, held, held_out = view.catalog, view.catalog.meaning("balance"), among_ids(Running.of(view).held_out)
    test = sql("{} AND NOT {}", current_sql(where, catalog), held_out)
    clients = view.frame(
        f"""SELECT client_id, churn_probability AS risk, greatest({quoted(held.name) if held else 0}, 0) AS balance,
        count(*) OVER () AS total FROM clients WHERE {test.text} ORDER BY 2 DESC, 1 LIMIT {MOST_CLIENTS}""",
        test.parameters,
    )
    if clients.empty:
        raise UserError("No current client passes these conditions. Widen them.")
    return clients.head(max(round(clients["total"].iloc[0] * RISKIEST_SHARE), FEWEST_CLIENTS)).set_index("client_id")


def _leading_reasons(view: View, client_ids: list[str]) -> pd.Series:
    """By client, the title of what raises their risk most among the things that can be talked about, if any does."""
    explained = Explained.of(view, client_ids)
    effects = explained.effects.set_axis(explained.features.keys["client_id"])
    sources = explained.sources(view.catalog)
    titles = {name: source.title for name, source in sources.items() if source.kind == DISCUSSABLE}
    described, values = explained.features.described, explained.features.values.set_axis(effects.index)
    by_source = effects[list(titles)].T.groupby(titles).sum().T
    raising = by_source[by_source.max(axis=1) > FAINTEST_SHARE * effects.abs().sum(axis=1)]
    leading = raising.idxmax(axis=1) if raising.size else pd.Series(dtype="str")
    for name in (name for name in titles if name in described and described[name].flag):
        # "Being an active member" would name the opposite of what is wrong.
        flags = values[name][leading.index[leading == titles[name]]].dropna()
        leading.update(flags.map({0: stated(described[name], False), 1: stated(described[name], True)}).astype("str"))
    return leading


def _for_book(view: View, playbook: Playbook, where: Filter, limit: int | None) -> Finding:
    clients, balance = _riskiest(view, where), view.catalog.meaning("balance")
    clients = clients.assign(
        reason=_leading_reasons(view, list(clients.index)), money=clients["risk"] * clients["balance"]
    )
    groups = clients.groupby("reason").agg(clients=("risk", "size"), leavers=("risk", "sum"), money=("money", "sum"))
    groups = groups.sort_values(["money", "leavers"], ascending=False).head(view.row_limit(limit))
    headings = [Heading("reason", "main reason", "text"), CLIENTS, Heading("leavers", "expected leavers", "about")]
    if balance:
        headings.append(Heading("money", f"{balance.title} at risk", "estimate"))
    rows: list[list[Any]] = [
        [reason, *(figures[heading.key] for heading in headings[1:]), *_cells(playbook.play_for(reason))]
        for reason, figures in groups.to_dict("index").items()
    ]
    lines = [
        f"{row[0]} ({counted(row[1])}{f', about {money} at risk' if balance else ''}): {row[-1].removesuffix('.')}."
        for row, money in zip(rows, (formatted(amount, "estimate") for amount in groups["money"]), strict=True)
    ]
    who, measured = clients_words(where, view.catalog), latest_measured(view)
    among = f"Among the {len(clients):,} riskiest {who.removeprefix('all ')}"
    lead = bulleted(f"{among}, these are the main reasons that can be acted on:", lines[: limit or SPOKEN_REASONS])
    return table(
        [*headings, *PLAY],
        rows,
        title="What to act on",
        summary=sentences(
            lead if rows else f"{among}, nothing that raises the risk can be changed or talked about.",
            verdict(measured) if measured else UNMEASURED,
            chance_warning(view),
        ),
        understood=f"what to do to keep {who}",
        labels={"reason": {reason: capitalised(reason) for reason in groups.index}},
        notes=["Each client counts once, under their strongest such reason.", playbook.note, ASSOCIATION],
        next_questions=["Who should I call first?", "Plan a retention campaign"],
    )


def _for_pockets(view: View, playbook: Playbook, where: Filter) -> Iterator[Finding]:
    """The pockets of high risk that rest on something that can be changed."""
    found = find_pockets.run(view, find_pockets.given(where=where, outcome="risk"))[0]
    actionable = [column for column in view.catalog.with_role("input") if column.actionable]
    rows = []
    for row, tests in zip(found.rows, found.row_filters, strict=True):
        cells, tested = dict(zip(found.stable_keys, row, strict=True)), {test["column"] for test in tests}
        if levers := [as_noun(lever.title) for lever in actionable if lever.name in tested]:
            play = next(filter(None, map(playbook.play_for, levers)), None)
            rows.append([cells["pocket"], cells["clients"], cells["rate"], listed(levers), *_cells(play)])
    headings = [
        POCKET,
        CLIENTS,
        Heading("rate", "average risk", "percent"),
        Heading("lever", "open to change", "prose"),
        *PLAY,
    ]
    if rows:
        yield table(headings, rows, title="Pockets of high risk that can be acted on", labels=found.labels)

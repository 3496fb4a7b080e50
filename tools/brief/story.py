"""Three lines to read before dialling: what changed, what is at stake, and what to raise.

They follow whichever model ranks the call list, so that they say why the client is on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from churn_engine.wording import capitalised, formatted, in_currency, in_words, listed, sentences
from tools.access.turnstile import turnstile
from tools.brief.changes import COMPLAINT, RECENT_MONTHS, recent_changes
from tools.brief.drivers import Row, churn_reasons, outflow_reasons
from tools.brief.plays import fitting_play
from tools.campaigns.playbook import Playbook
from tools.campaigns.running import Running
from tools.query.filters import not_left_sql
from tools.query.labels import currency_of
from tools.scores.churn_model import chance_of_leaving, chance_warning, has_left
from tools.scores.ranking import Ranking
from tools.scores.reasons import DISCUSSABLE, PRIVATE, Reason, notable
from tools.view import View

NAMED_REASONS = 2
OPEN_QUESTION = "Nothing behind the score can be discussed. Ask how things are going, and listen."


@dataclass(frozen=True)
class ClientBrief:
    lines: dict[str, str]  # by label
    say: str  # an opening question from the playbook
    notice: str  # of a running campaign

    @property
    def cells(self) -> dict[str, str]:
        """For a table, by heading."""
        lines = {label.lower(): line for label, line in self.lines.items()}
        return lines | {"opening question": self.say, "notice": self.notice}

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.notice, *(f"{label}: {line}" for label, line in self.lines.items())]))


def stories(view: View, client_ids: Sequence[str]) -> dict[str, ClientBrief]:
    if not client_ids:
        return {}
    ranking, playbook, running = Ranking.of(view), Playbook.of(view), Running.of(view)
    opening = "What changed" if view.manifest.has_history or view.deliveries else "What stands out"
    with turnstile(), in_currency(currency_of(view)):
        clients = _ranked_rows(view, ranking, client_ids)
        reasons = (outflow_reasons if ranking.by_outflow else churn_reasons)(view, clients)
        changes = recent_changes(view, ranking, clients)

        def story(name: str) -> ClientBrief:
            client, raising = clients[name], notable(reasons[name])
            closed = "Nothing: they have left." if has_left(view, client) else ""
            closed = closed or ("Nothing: do not call." if name in running.held_out else "")
            advice, say = (closed, "") if closed else _to_raise(view, changes[name], raising, playbook)
            why = sentences(_changed(view, changes[name]), _behind_score(view, ranking, raising))
            lines = {opening: why, "At stake": _at_stake(view, ranking, client), "What to raise": advice}
            return ClientBrief(lines, say, running.notice(name))

        return {name: story(name) for name in client_ids}


def _ranked_rows(view: View, ranking: Ranking, client_ids: Sequence[str]) -> dict[str, Row]:
    """Each client's row, with their exposure and their place by it among the caller's current clients."""
    stays = not_left_sql(view.catalog)
    places = view.rows(
        f"""SELECT client_id, {ranking.exposure}, row_number() OVER (ORDER BY {ranking.order}, client_id),
        count(*) OVER () FROM clients WHERE {stays.text} QUALIFY client_id IN (SELECT unnest(?::VARCHAR[]))""",
        [*stays.parameters, [*client_ids]],
    )
    clients = view.clients(client_ids)
    for name, exposure, place, among in places:
        clients[name] |= {"_exposure": exposure, "_place": place, "_among": among}
    return clients


def _changed(view: View, changes: dict[str, str]) -> str:
    if changes:
        return f"{capitalised('; '.join(changes.values()))}."
    return f"No large move in money or risk in {RECENT_MONTHS} months." if view.manifest.has_history else ""


def _behind_score(view: View, ranking: Ranking, raising: list[Reason]) -> str:
    words = [_marked(reason.words) if reason.source.kind == PRIVATE else reason.words for reason in raising]
    whose = "" if view.churn_source.gives_reasons or ranking.by_outflow else ", by TRIAD’s separate estimate"
    return f"Strongest signs of risk{whose}: {listed(words[:NAMED_REASONS]) or 'none'}."


def _marked(words: str) -> str:
    """As in "age (61; not to be quoted)"."""
    return f"{words[:-1]}; {PRIVATE})" if words.endswith(")") else f"{words} ({PRIVATE})"


def _at_stake(view: View, ranking: Ranking, client: Row) -> str:
    if has_left(view, client):
        return "This client has already left."
    risk = _outflow_risk(view, client) if ranking.by_outflow else chance_of_leaving(view, client)
    balance = view.catalog.meaning("balance")
    if balance and client[balance.name] is not None:
        risk += f", on a balance of {formatted(float(client[balance.name]), 'money')}"
    place = f"number {client['_place']:,} of {client['_among']:,} clients"
    if client["_exposure"] is None:
        weight = f"That makes them {place}."
    else:
        exposure = f"{formatted(client['_exposure'], 'estimate')} of {ranking.exposure_name.replace('_', ' ')}"
        weight = f"That is about {exposure}, {place}."
    return sentences(f"{capitalised(risk)}.", weight, "" if ranking.by_outflow else chance_warning(view))


def _outflow_risk(view: View, client: Row) -> str:
    amount = f"about {formatted(client['predicted_amount'], 'estimate')}" if "predicted_amount" in client else "money"
    source = f", most likely from {in_words(client['source_product'])}" if client.get("source_product") else ""
    chance, days = formatted(client["outflow_probability"], "percent"), view.reports.cascade.horizon_days
    return f"a predicted {chance} chance of moving {amount} out within {days} days{source}"


def _to_raise(view: View, changes: dict[str, str], raising: list[Reason], playbook: Playbook) -> tuple[str, str]:
    """What to do and to say: about a complaint, or else the strongest topic that can be discussed and has a play."""
    plays = {COMPLAINT: playbook.play_for(COMPLAINT)} if COMPLAINT in changes else {}
    plays |= {r.source.title: fitting_play(view, playbook, r) for r in raising if r.source.kind == DISCUSSABLE}
    if play := next(filter(None, plays.values()), None):
        return f"{play.name}. {play.do}", play.say
    return f"{capitalised(listed([*plays][:NAMED_REASONS]))}." if plays else OPEN_QUESTION, ""

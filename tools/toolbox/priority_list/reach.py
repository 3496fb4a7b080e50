"""What call lists of several sizes reach, against calling the largest balances."""

from itertools import product

import pandas as pd

from churn_engine.wording import Format, counted, formatted, listed
from tools.access.sql import Sql
from tools.evidence import Chart, Finding
from tools.scores.ranking import Ranking
from tools.view import View

SIZES = (100, 300, 500)
OURS, RANDOM = "priority list", "random choice"
LATEST, MONTHS = "SELECT *, 0 AS _period FROM clients", "SELECT *, month AS _period FROM history"
EXPOSURE_NOTE = "These sums are exposure. Nothing here shows how much of it a contact would keep."
PHRASES = {
    "expected_senders": "about {} who will move money",
    "expected_leavers": "about {} who will leave",
    "expected_outflow": "{} of expected outflow",
    "balance_at_risk": "{} of balance at risk",
    "senders": "{} who then moved money",
    "leavers": "{} who left",
    "amount_that_left": "{} of the money that left",
    "balance_of_leavers": "{} of the leavers' balances",
}


def reach_findings(view: View, ranking: Ranking, capacity: int | None, eligible: Sql, matches: Sql) -> list[Finding]:
    """Today's expectation for the `eligible` clients, and what happened on the held-out rows that pass `matches`."""
    asked = capacity or SIZES[0]
    return [_expected(view, ranking, asked, eligible), _observed(view, ranking, asked, matches)]


def _expected(view: View, ranking: Ranking, asked: int, eligible: Sql) -> Finding:
    figures = {"expected_senders" if ranking.by_outflow else "expected_leavers": ranking.probability.name}
    if ranking.size:
        figures[ranking.exposure_name] = ranking.exposure
    table, pools = _reached(view, ranking, LATEST, eligible, figures, asked)
    opening = f"Today, {_contacts(asked, pools)} among {counted(pools.sum())} would reach"
    return _finding("Expected reach today", table, asked, opening, ["about", "estimate"], [EXPOSURE_NOTE])


def _observed(view: View, ranking: Ranking, asked: int, matches: Sql) -> Finding:
    title, figures = "Reach on held-out outcomes", {"senders" if ranking.by_outflow else "leavers": ranking.outcome}
    if ranking.by_outflow or ranking.balance:
        figures["amount_that_left" if ranking.by_outflow else "balance_of_leavers"] = ranking.lost
    held_out = Sql(f"{ranking.held_out} AND {matches.text}", matches.parameters)
    table, pools = _reached(view, ranking, MONTHS if view.manifest.has_history else LATEST, held_out, figures, asked)
    if pools.empty:
        return Finding(title=title, summary="No held-out client passes these conditions.", columns=[], rows=[])
    pool = f"{counted(round(pools.mean()))} whose outcomes the model never saw"
    opening = f"Checked against {pool}: {_contacts(asked, pools)} would have reached"
    notes = [f"Held-out figures are means over {len(pools)} months."] if len(pools) > 1 else []
    return _finding(title, table, asked, opening, ["count", "money"], notes)


def _contacts(asked: int, pools: pd.Series) -> str:
    return counted(min(asked, round(pools.mean())), "contact")


def rival_list(view: View, ranking: Ranking) -> tuple[str, str]:
    """What a bank would do without the model, and its order in SQL."""
    if ranking.balance and view.rows(f"SELECT count({ranking.balance}) FROM clients")[0][0]:
        return "largest balances", f"{ranking.balance} DESC NULLS LAST"
    return RANDOM, "client_id"


def _reached(
    view: View, ranking: Ranking, source: str, where: Sql, figures: dict[str, str], asked: int
) -> tuple[pd.DataFrame, pd.Series]:
    """For each size and list, each figure's sum and share, as means over the periods; and the clients per period."""
    rival, rival_order = rival_list(view, ranking)
    places = [
        f"row_number() OVER (PARTITION BY _period ORDER BY {order}, client_id) AS {name}"
        for name, order in (("_ours", ranking.order), ("_rival", rival_order))
    ]
    values = [f"({expression})::DOUBLE" for expression in figures.values()]
    query = f"SELECT _period, {', '.join([*places, *values])} FROM ({source}) WHERE {where.text} ORDER BY 1, 2"
    clients = view.frame(query, where.parameters).set_axis(["period", OURS, rival, *figures], axis=1)
    pools, totals = clients.groupby("period").size(), clients[list(figures)].sum()
    rows = []
    for size, name in product(sorted({*SIZES, asked}), (OURS, rival)):
        # A random list reaches its share of everything on average, which one draw would only blur.
        reached = (size / clients["period"].map(pools)).clip(upper=1) if name == RANDOM else clients[name] <= size
        sums = clients[list(figures)].mul(reached, axis=0).sum()
        rows.append({"contacts": size, "list": name, **sums / len(pools), **(sums / totals).add_prefix("share_of_")})
    return pd.DataFrame(rows), pools


def _finding(
    title: str, table: pd.DataFrame, size: int, opening: str, formats: list[Format], notes: list[str]
) -> Finding:
    figures = [name for name in table.columns[2:] if not name.startswith("share_of_")]
    forms = dict(zip(figures, formats, strict=False))
    ours, rival = table[table["contacts"] == size].to_dict("records")
    with_ours, with_rival = (
        listed(PHRASES[name].format(formatted(row[name], forms[name])) for name in figures) for row in (ours, rival)
    )
    instead = "at random" if rival["list"] == RANDOM else f"the {rival['list']}"
    return Finding(
        title=title,
        summary=f"{opening} {with_ours}. Calling {instead} instead: {with_rival}.",
        columns=list(table.columns),
        formats=["count", "text", *forms.values(), *["percent"] * len(figures)],
        rows=table.to_numpy().tolist(),
        labels={"list": {name: name.capitalize() for name in table["list"]}},
        chart=Chart(kind="bar", x="contacts", y=[figures[-1]], series="list"),
        notes=notes,
    )

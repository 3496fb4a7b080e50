"""What call lists of several sizes reach, against calling the largest balances."""

import pandas as pd

from churn_engine.wording import Format, counted, shown
from tools.evidence import Finding
from tools.filters import Sql
from tools.ranking import Ranking
from tools.view import View

SIZES = (100, 300, 500)
OURS = "priority list"
EXPOSURE_NOTE = "These sums are exposure. Nothing here shows how much of it a contact would keep."


def reach(view: View, ranking: Ranking, capacity: int | None, eligible: Sql, matches: Sql) -> list[Finding]:
    """Today's expectation for the `eligible` clients, and what happened on the held-out rows that pass `matches`."""
    sizes, asked = sorted({*SIZES, capacity or SIZES[0]}), capacity or SIZES[0]
    rival, rival_order = _rival(view, ranking)
    orders = {OURS: ranking.order, rival: rival_order}
    people = "senders" if ranking.by_outflow else "leavers"

    expected = {f"expected_{people}": ranking.probability.name}
    if ranking.size:
        expected[ranking.exposure_name] = ranking.exposure
    today, _ = _reached(view, "SELECT *, 0 AS _period FROM clients", eligible, orders, expected, sizes)
    findings = [_finding("Expected reach today", today, asked, "estimate", [EXPOSURE_NOTE])]

    observed = {people: ranking.outcome}
    if ranking.by_outflow or ranking.balance:
        observed["amount_that_left" if ranking.by_outflow else "balance_of_leavers"] = ranking.lost
    source = (
        "SELECT *, month AS _period FROM history"
        if view.manifest.has_history
        else "SELECT *, 0 AS _period FROM clients"
    )
    held_out = Sql(f"{ranking.held_out} AND {matches.text}", matches.parameters)
    past, pools = _reached(view, source, held_out, orders, observed, sizes)
    if pools.empty:
        return [
            findings[0].model_copy(update={"notes": [EXPOSURE_NOTE, "No held-out client passes these conditions."]})
        ]
    pool = f"the {counted(round(pools.mean()))} whose outcome the model never saw"
    note = f"The lists are drawn from {pool}." + (
        f" Figures are means over {len(pools)} months." if len(pools) > 1 else ""
    )
    return [*findings, _finding("Reach on held-out outcomes", past, asked, "count", [note])]


def _rival(view: View, ranking: Ranking) -> tuple[str, str]:
    """What a bank would do without the model, and its order in SQL."""
    if ranking.balance and view.rows(f"SELECT count({ranking.balance}) FROM clients")[0][0]:
        return "largest balances", f"{ranking.balance} DESC NULLS LAST"
    return "random choice", "md5(client_id)"


def _reached(
    view: View, source: str, where: Sql, orders: dict[str, str], figures: dict[str, str], sizes: list[int]
) -> tuple[pd.DataFrame, pd.Series]:
    """For each size and order, each figure's sum and share, as means over the periods; and the clients per period."""
    places = [
        f"row_number() OVER (PARTITION BY _period ORDER BY {order}, client_id) AS {_place(name)}"
        for name, order in orders.items()
    ]
    values = [f"({expression})::DOUBLE AS {name}" for name, expression in figures.items()]
    query = f"SELECT _period, {', '.join([*places, *values])} FROM ({source}) WHERE {where.text} ORDER BY 1, 2"
    clients = view.frame(query, where.parameters)
    pools, totals = clients.groupby("_period").size(), clients[list(figures)].sum()
    rows = []
    for size in sizes:
        for name in orders:
            sums = clients.loc[clients[_place(name)] <= size, list(figures)].sum()
            shares = (sums / totals).add_prefix("share_of_")
            rows.append({"contacts": size, "list": name, **sums / len(pools), **shares})
    return pd.DataFrame(rows), pools


def _place(name: str) -> str:
    return "_our_place" if name == OURS else "_rival_place"


def _finding(title: str, table: pd.DataFrame, size: int, form: Format, notes: list[str]) -> Finding:
    figures = [name for name in table.columns[2:] if not name.startswith("share_of_")]
    ours, rival = table[table["contacts"] == size].to_dict("records")
    comparisons = [
        f"{name.replace('_', ' ')} {shown(ours[name], form)} against {shown(rival[name], form)}" for name in figures
    ]
    return Finding(
        title=title,
        summary=f"{title}, for {counted(size, 'contact')} from the {OURS} against the {rival['list']}: {'; '.join(comparisons)}.",
        columns=list(table.columns),
        formats=["count", "text", *[form] * len(figures), *["percent"] * len(figures)],
        rows=table.to_numpy().tolist(),
        notes=notes,
    )

"""Groups of clients, of up to three conditions, whose outcome is unusually common or rare.

Searching thousands of rules always turns up some by chance. So half of the clients propose the rules, and only those
that the other half confirms are kept. In a small table, where a half is a noisy guide, each half takes a turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from churn_engine.analysis.chance import errors_apart, needed, ratio, surprise
from churn_engine.analysis.rows import ONCE, Rows, Table, as_rows, draw, month_number, row_draw
from churn_engine.analysis.rules import Rule, candidates, renamed, rule_number_sql
from churn_engine.analysis.search import Effort, Scores, Search
from churn_engine.errors import UserError
from churn_engine.evaluation.metrics import rate_interval

PROPOSALS = 5
CUTS = 40
SEARCHED_ROWS = 15_000  # of those with the outcome, and as many again of those without
FEWEST_CLIENTS = 15  # in each half
SMALLEST_SHARE, LARGEST_SHARE = 0.002, 0.6
LEAST_ODDS_RATIO = 1.25


@dataclass(frozen=True)
class Pocket:
    """`rate`, `hits` and the money cover all rows that pass; `confirmed` only those that had no part in the search."""

    rule: Rule
    clients: int
    rows: int
    hits: float
    rate: float
    lift: float
    confirmed: float
    interval: tuple[float, float]  # 95%, around `confirmed`
    value: float
    value_hit: float  # each row's value times its outcome
    strength: float  # the log-likelihood ratio against the usual rate


@dataclass(frozen=True)
class Pockets:
    found: list[Pocket]
    rows: int
    months: int
    rate: float


def find_pockets(
    table: Table,
    outcome: str,
    columns: Sequence[str] | None = None,
    *,
    client: str = "client_id",
    month: str | None = None,
    value: str | None = None,
    low: bool = False,
    depth: int = 3,
    seed: int = 0,
) -> Pockets:
    """Pockets that share no row, the most striking first. `outcome` is 0 or 1, or a probability.

    With `month`, a row is held against its own month's rate, so that a season or a trend makes no pocket.
    """
    source = as_rows(table)
    names = source.attributes(columns, outcome, client, month)
    rows = source.select(
        names,
        client=f"{source.column(client)}::VARCHAR",
        month=month_number(source.column(month)) if month else "0",
        hit=f"{source.column(outcome)}::DOUBLE",
        value=f"{source.column(value)}::DOUBLE",
    ).then("SELECT * WHERE hit IS NOT NULL")
    months = _months(rows, outcome)
    count, rate = int(months["n"].sum()), float(ratio(months["hits"].sum(), months["n"].sum()))
    if not 0 < rate < 1 or not names:
        return Pockets([], count, len(months), rate)
    seasons = (months["hits"] / months["n"] / rate).reindex(range(months.index[0], months.index[-1] + 1), fill_value=0)
    rows = rows.then(f"SELECT *, (?::DOUBLE[])[month - {months.index[0] - 1}] AS exposure", [seasons.tolist()])
    samples = _halves(rows, count, rate, seed, is_binary=bool(months["is_binary"].all()))
    turns = []
    for half, sample in samples.items():
        rules = _proposals(sample, list(names), rate, low, depth)
        if rules:
            sums = _sums(rows, rules, f"({draw('client', seed)} >= 0.5) != {half}", repeats=len(months) > 1)
            kept = (at for at in range(len(rules)) if _is_confirmed(sums, at, low, needed(len(rules) * len(samples))))
            found = (_pocket(renamed(rules[at], names), sums.loc[at], rate) for at in kept)
            turns.append(sorted(found, key=lambda pocket: -pocket.strength))
    best = max(filter(None, turns), key=lambda found: found[0].strength, default=[])
    return Pockets(best, count, len(months), rate)


def _months(rows: Rows, outcome: str) -> pd.DataFrame:
    months = rows.get(
        """SELECT month, count(*) AS n, sum(hit) AS hits, bool_and(hit IN (0, 1)) AS is_binary,
        bool_and(hit BETWEEN 0 AND 1) AS is_share GROUP BY 1 ORDER BY 1"""
    )
    if not months["is_share"].all():
        raise UserError(f"{outcome} goes outside 0 to 1. Give a yes/no column or a probability.")
    return months.set_index("month")


def _halves(rows: Rows, count: int, rate: float, seed: int, *, is_binary: bool) -> dict[bool, pd.DataFrame]:
    """Both, or a sample of the first if it is large. Rows with a rare outcome are likelier kept, and weigh less."""
    sizes = (count * rate, count * (1 - rate)) if is_binary else (count / 2, count / 2)
    shares = [min(1.0, 2 * SEARCHED_ROWS / size) for size in sizes]
    drawn = rows.then(f"SELECT *, {draw('client', seed)} AS draw, if(hit = 1, ?, ?)::DOUBLE AS share {ONCE}", shares)
    halves = [False, True] if count * rate <= SEARCHED_ROWS else [False]
    kept = f"half IN {halves} AND {row_draw('draw', 'month')} < share"
    sample = drawn.get(f"SELECT * EXCLUDE (client), draw >= 0.5 AS half WHERE {kept} ORDER BY client, month")
    return {half: sample[sample["half"] == half] for half in halves}


def _proposals(sample: pd.DataFrame, columns: list[str], rate: float, low: bool, depth: int) -> list[Rule]:
    if len(sample) < 2 * FEWEST_CLIENTS:
        return []
    weight, hit = 1 / sample["share"].to_numpy(), sample["hit"].to_numpy()
    figures = np.array([sample["exposure"] * weight, hit * weight])
    total, months = figures[0].sum(), sample["month"].nunique()
    usual = figures[1].sum() / total
    # What a unit of weight tells: less in a weighted sample, and more where the outcome is a smooth probability.
    noise = ratio(((weight * (hit - usual)) ** 2).sum(), total * usual * (1 - usual))
    fewest = max(FEWEST_CLIENTS * months, SMALLEST_SHARE * total)

    def score(sums: np.ndarray) -> Scores:
        size, hits = sums
        leans = (size >= fewest) & ((hits < usual * size) == low)
        fits = leans & (size <= LARGEST_SHARE * total) & _differs(ratio(hits, size), rate, low)
        return leans * ratio(surprise(hits, size, usual), noise), fits

    # The other half is the judge, so a rule need not repay all of its cost to be heard.
    search = Search(sample, candidates(sample[columns], CUTS), Effort(depth, must_add=1.04, least_merit=-2))
    return search.in_turn(figures, score, PROPOSALS, apart=True)


def _differs(rate: np.ndarray, other: float, low: bool) -> np.ndarray:
    odds, others = rate * (1 - other), other * (1 - rate)
    return np.asarray(others >= LEAST_ODDS_RATIO * odds if low else odds >= LEAST_ODDS_RATIO * others)


def _sums(rows: Rows, rules: list[Rule], confirms: str, *, repeats: bool) -> pd.DataFrame:
    """For each rule (-1 for none) and half. A client's months are added first, as they are not independent."""
    number, parameters = rule_number_sql(rules)
    parts = {"n": "1", "exposure": "exposure", "hits": "hit", "held": "value", "value_hit": "value * hit"}
    each = ", ".join(f"sum({sql}) AS {name}" if repeats else f"{sql} AS {name}" for name, sql in parts.items())
    clients = rows.then(f"SELECT {number} AS rule, client, {each} {'GROUP BY 1, 2' if repeats else ''}", parameters)
    sums = clients.get(
        f"""SELECT rule, {confirms} AS confirms, count(*) AS clients,
        {", ".join(f"sum({name})::DOUBLE AS {name}" for name in parts)},
        sum(hits * hits) AS hh, sum(hits * n) AS hn, sum(n * n)::DOUBLE AS nn GROUP BY 1, 2"""
    )
    every = pd.MultiIndex.from_product([range(-1, len(rules)), [False, True]])
    return sums.set_index(["rule", "confirms"]).reindex(every).fillna(0).astype(float)


def _trials(sums: pd.Series) -> float:
    """How many independent rows would tell as much. Probabilities count as the events that they predict."""
    rate = sums["hits"] / sums["n"]
    variance = (sums["hh"] - 2 * rate * sums["hn"] + rate**2 * sums["nn"]) / sums["n"] ** 2
    return float(np.clip(rate * (1 - rate) / variance if variance > 0 else sums["n"], sums["clients"], sums["n"]))


def _is_confirmed(sums: pd.DataFrame, number: int, low: bool, errors: float) -> bool:
    half = sums.xs(True, level=1)
    inside, outside = half.loc[number], half.drop(number).sum()
    if min(inside["clients"], outside["clients"]) < FEWEST_CLIENTS:
        return False
    rate, others = (min(1.0, float(ratio(side["hits"], side["exposure"]))) for side in (inside, outside))
    trials, other_trials = (_trials(side) * side["exposure"] / side["n"] for side in (inside, outside))
    apart = errors_apart(rate, trials, others, other_trials)
    return bool(_differs(np.asarray(rate), others, low)) and (-apart if low else apart) > errors


def _pocket(rule: Rule, halves: pd.DataFrame, usual: float) -> Pocket:
    whole, half = halves.sum(), halves.iloc[1]
    rate, confirmed, trials = whole["hits"] / whole["n"], half["hits"] / half["n"], _trials(half)
    interval = rate_interval(confirmed * trials, trials)
    sizes, money = (int(whole["clients"]), int(whole["n"])), (whole["held"], whole["value_hit"])
    strength = float(surprise(whole["hits"], whole["n"], usual))
    return Pocket(rule, *sizes, whole["hits"], rate, rate / usual, confirmed, interval, *money, strength)

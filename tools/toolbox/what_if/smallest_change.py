"""The smallest change to a client's actionable inputs that lowers their churn probability."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from churn_engine.stage import Inputs
from churn_engine.wording import bulleted, counted, formatted, listed, sentences, value_label
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.database import quoted
from tools.evidence import Finding
from tools.query.filters import value_words
from tools.query.tables import table
from tools.scores.churn_model import NOT_AN_OFFER, about_client, chance_warning, follows, left_notice
from tools.scores.reasons import as_noun
from tools.view import View

MOST_VALUES = 8  # tried for one input
MOST_PAIRED = 40
SHOWN_OPTIONS = 5
SWITCH_SIZE = 0.5  # another category counts as much as passing half of all clients on a number
WORTHWHILE_DROP = 0.1  # of the probability, for a client who is not over the threshold
EXPECTED_TOGETHER = 20
MONEY_FACTORS = (0.5, 0.75, 0.9, 1.1, 1.25, 1.5)
LONGEST_STEP = 0.35  # the share of clients that another number may pass
NOTHING_TO_TRY = (
    "None of this client's inputs is known to be something that can be changed, so nothing was tried. "
    "An analyst can mark one as actionable in workspace.toml."
)


@dataclass(frozen=True)
class Step:
    """One input at another value. `size` is the share of clients whose values it passes."""

    column: ProfiledColumn
    value: Any
    size: float

    def words(self, client: dict[str, Any]) -> str:
        say = value_label if self.column.kind == "number" else value_words
        before, after = (say(self.column, value) for value in (client[self.column.name], self.value))
        return f"{as_noun(self.column.title)} from {before} to {after}"


@dataclass(frozen=True)
class Option:
    steps: tuple[Step, ...]
    probability: float

    @property
    def cost(self) -> tuple[int, float, float]:
        return len(self.steps), sum(step.size for step in self.steps), self.probability

    def words(self, client: dict[str, Any]) -> str:
        return listed(step.words(client) for step in self.steps)


def smallest_change(view: View, client: dict[str, Any], *, any_size: bool = False) -> Finding:
    view.require("churn")
    now, threshold, flagged = client["churn_probability"], client["_churn_threshold"], client["churn_predicted"]
    columns = [item for item in view.catalog.with_role("input") if item.actionable and client[item.name] is not None]
    steps = [list((_steps if any_size else _within_reach)(view, column, client))[:MOST_VALUES] for column in columns]
    goal = threshold if flagged else now * (1 - WORTHWHILE_DROP)
    options = _best_options(_options(view, view.inputs([client["client_id"]]), steps, goal), now, goal)

    found = _best_words(client, options[0], goal) if options else _nothing_words(client, columns)
    tried = (
        f"Tried: {counted(sum(map(len, steps)), 'value')} within the client's reach, of "
        f"{counted(len(columns), 'input')} that the bank or the client can change. Fewer changes come first, "
        "then those that move the client past the fewest others."
    )
    return table(
        {"change": "prose", "churn probability": "percent", "difference": "points"},
        [[option.words(client), option.probability, option.probability - now] for option in options],
        title=f"Changes that lower the score of client {client['client_id']}",
        summary=sentences(left_notice(view, client), found, chance_warning(view)),
        understood=f"the smallest change that lowers the churn probability of client {client['client_id']}",
        notes=[tried],
        next_questions=about_client(view, client, besides="lower"),
    )


def _best_words(client: dict[str, Any], best: Option, goal: float) -> str:
    now, then, limit = (formatted(value, "percent") for value in (client["churn_probability"], best.probability, goal))
    aim = f"under the threshold of {limit}" if client["churn_predicted"] else "down by a tenth"
    score = f"client {client['client_id']}'s churn probability"
    if best.probability <= goal:
        opening = f"The smallest change found that brings {score} {aim} takes it from {now} to {then}:"
    else:
        opening = f"No change to one or two inputs brings {score} {aim}. The best takes it from {now} to {then}:"
    return sentences(bulleted(opening, (step.words(client) for step in best.steps)), NOT_AN_OFFER)


def _nothing_words(client: dict[str, Any], columns: list[ProfiledColumn]) -> str:
    score, now = f"{client['client_id']}'s churn probability", formatted(client["churn_probability"], "percent")
    if not columns:
        return f"Client {score} is {now}. {NOTHING_TO_TRY}"
    tried = listed((as_noun(column.title) for column in columns), "or")
    return f"No change within reach to {tried} lowers client {score} of {now}."


def _within_reach(view: View, column: ProfiledColumn, client: dict[str, Any]) -> list[Step]:
    """Money moves by half, or back to a recent level. Another number moves by one, or past a third of the clients."""
    now = client[column.name]
    if column.kind != "number":
        return list(_steps(view, column, client))
    if column.unit == "money" or column.meaning == "balance":
        quantiles = view.stage("churn").facts.quantiles.get(column.name) or [now]
        values = {float(f"{now * factor:.3g}") for factor in MONEY_FACTORS} | _recent(view, column, client)
        seen = (value for value in sorted(values - {now}) if quantiles[0] <= value <= quantiles[-1])
        return [Step(column, value, _passed(np.array(quantiles), now, value)) for value in seen]
    steps = _steps(view, column, client)
    return [
        step for step in steps if step.size <= LONGEST_STEP or (column.whole_numbers and abs(step.value - now) <= 1)
    ]


def _recent(view: View, column: ProfiledColumn, client: dict[str, Any]) -> set[float]:
    if not view.manifest.has_history:
        return set()
    query = f"SELECT {quoted(column.name)} FROM history WHERE client_id = ? ORDER BY month DESC LIMIT 2 OFFSET 1"
    rows = view.rows(query, [client["client_id"]], client=client["client_id"])
    return {float(value) for (value,) in rows if value is not None}


def _passed(quantiles: np.ndarray, before: float, after: float) -> float:
    return float(abs(np.sign(after - quantiles).mean() - np.sign(before - quantiles).mean()) / 2)


def _steps(view: View, column: ProfiledColumn, client: dict[str, Any]) -> Iterator[Step]:
    current = client[column.name]
    if column.kind in ("flag", "category"):
        yield from (Step(column, value, SWITCH_SIZE) for value in _plausible_values(view, column, client))
    elif column.kind == "number" and (quantiles := view.stage("churn").facts.quantiles.get(column.name)):
        inner = np.array(quantiles[1:-1])
        values = np.unique([float(f"{value:.3g}") for value in inner])
        values = values[(values != current) & (values >= quantiles[0]) & (values <= quantiles[-1])]
        places = np.unique(np.linspace(0, len(values) - 1, min(len(values), MOST_VALUES)).round()).astype(int)
        for value in values[places]:
            yield Step(column, float(value), _passed(inner, current, value))


def _plausible_values(view: View, column: ProfiledColumn, client: dict[str, Any]) -> list[Any]:
    """Other values, but none that never goes with another of the client's, such as an add-on without its product."""
    categories = [other.name for other in view.catalog.with_role("input") if other.kind in ("flag", "category")]
    peers, others = view.sample(categories), [name for name in categories if name != column.name]
    alike = pd.DataFrame({name: peers[name].isin([client[name]]) for name in others}, peers.index)

    def is_plausible(value: Any) -> bool:
        holders = peers[column.name].isin([value])
        return not (~alike[holders].any() & (alike.mean() * holders.sum() >= EXPECTED_TOGETHER)).any()

    return [value for value in column.values if value != client[column.name] and is_plausible(value)]


def _options(view: View, stored: Inputs, steps: list[list[Step]], goal: float) -> list[Option]:
    """Every single step scored, and pairs of the best where no single one is enough."""
    features = _features_after(view, stored, steps)

    def scored(plans: list[tuple[Step, ...]]) -> list[Option]:
        if not plans:
            return []
        copies = np.zeros(len(plans), dtype=int)
        values, keys, clients, scores = (
            table.iloc[copies].reset_index(drop=True)
            for table in (stored.features.values, stored.features.keys, stored.clients, stored.scores)
        )
        for step, changes in features.items():
            for name, value in changes.items():
                values.loc[[step in plan for plan in plans], name] = value
        inputs = Inputs(stored.bank, clients, replace(stored.features, keys=keys, values=values), scores)
        probability = view.churn_model().score(inputs)["churn_probability"]
        return list(map(Option, plans, probability))

    singles = sorted(scored([(step,) for step in features]), key=lambda option: option.probability)
    if not singles or singles[0].probability <= goal:
        return singles
    pairs = combinations((option.steps[0] for option in singles[:MOST_PAIRED]), 2)
    return [*singles, *scored([pair for pair in pairs if pair[0].column.name != pair[1].column.name])]


def _features_after(view: View, stored: Inputs, steps: list[list[Step]]) -> dict[Step, pd.Series]:
    """The features that each step changes. One feature derives from one column, so a rebuild tries a step of each."""
    described, after = stored.features.described, {}
    for turn in range(max(map(len, steps), default=0)):
        taken = [choices[turn] for choices in steps if turn < len(choices)]
        changed = {step.column.name: pd.Series(step.value, stored.clients.index) for step in taken}
        rebuilt = view.changed(stored, changed).features.values.iloc[0]
        for step in taken:
            after[step] = rebuilt[[name for name in described if follows(name, described[name], step.column)]]
    return after


def _best_options(options: list[Option], now: float, goal: float) -> list[Option]:
    """For each set of inputs its best option: the cheapest that reaches the goal, or else the one that lowers most."""
    reaching = sorted((option for option in options if option.probability <= goal), key=lambda option: option.cost)
    helping = [option for option in options if goal < option.probability < now * 0.99]
    best: dict[frozenset[str], Option] = {}
    for option in [*reaching, *sorted(helping, key=lambda option: (round(option.probability, 3), option.cost))]:
        inputs = frozenset(step.column.name for step in option.steps)
        # A second change that adds nothing to an earlier option is no new option.
        if not any(known <= inputs for known in best):
            best[inputs] = option
    return list(best.values())[:SHOWN_OPTIONS]

"""A client or a group scored again with changed inputs."""

from typing import Any

import pandas as pd

from churn_engine.errors import UserError
from churn_engine.stage import Inputs
from churn_engine.wording import Format, bulleted, capitalised, format_of, formatted, listed, sentences
from tools.evidence import Chart, Finding, plain
from tools.query.filters import clients_words
from tools.query.labels import label
from tools.scores.churn_model import (
    NOT_AN_OFFER,
    WITH_LEAVERS,
    about_client,
    chance_warning,
    group_sample,
    inputs_in_use,
    left_notice,
    why_not_an_input,
)
from tools.tool import Upgrade, has_model, tool
from tools.toolbox.what_if.arguments import WhatIf
from tools.toolbox.what_if.changes import Changed, apply_changes, no_change_note, range_warning
from tools.toolbox.what_if.smallest_change import smallest_change
from tools.view import View

MOST_CLIENTS = 20_000
MOST_WITH_HISTORY = 5_000  # each one's features are built again from their records
PROBABILITIES = ("churn_probability", "outflow_probability")
ANY_SIZE = Upgrade("0.1.0", arguments=lambda _view, logged: {"any_size": True, **logged})


@tool(
    "What would lower client {client}'s risk?", upgrades=[WITH_LEAVERS, ANY_SIZE], needs=has_model("churn", "cascade")
)
def what_if(view: View, arguments: WhatIf) -> list[Finding]:
    """Score a client or a group again with changed inputs. With no changes: the least change that lowers a score."""
    if not any(name in view.catalog and view.catalog[name].role == "score" for name in PROBABILITIES):
        view.require("churn")
    if arguments.client_id is not None and arguments.where:
        raise UserError("A what-if is for one client or for a group. Give the client or the conditions, not both.")
    if arguments.client_id is not None:
        if arguments.uptake < 1:
            raise UserError("A share that takes up a change goes with a group. Leave it out for one client.")
        client = view.client(arguments.client_id)
        if arguments.changes:
            return [_one_client(view, client, arguments)]
        return [smallest_change(view, client, any_size=arguments.any_size)]
    if not arguments.changes:
        raise UserError("Say what should change, or name one client to find the smallest change that lowers a score.")
    return [_group(view, arguments)]


def _rescored(view: View, client_ids: list[str], arguments: WhatIf) -> tuple[Inputs, list[Changed], Inputs]:
    stored = view.inputs(client_ids)
    changes = apply_changes(view, stored, arguments.changes)
    changed = view.changed(stored, {change.column.name: change.after for change in changes})
    return stored, changes, view.rescored(changed)


def _one_client(view: View, client: dict[str, Any], arguments: WhatIf) -> Finding:
    stored, changes, rescored = _rescored(view, [client["client_id"]], arguments)
    after = rescored.scores
    scores = (*PROBABILITIES, "risk_tier", "predicted_amount", "expected_outflow")
    columns = [view.catalog[name] for name in scores if name in after]
    pairs = {column: [plain(rows[column.name].iloc[0]) for rows in (stored.scores, after)] for column in columns}
    moves = [_move(column.title, old, new, format_of(column)) for column, (old, new) in pairs.items()]
    words = listed(f"{change.words} (from {change.before_words})" for change in changes)
    if "segment" in after and (segment := after["segment"].iloc[0]) != client["segment"]:
        names = (label(view, view.catalog["segment"], name) for name in (client["segment"], segment))
        moves.append("the segment goes from {} to {}".format(*names))
    answer = _answer(f"For client {client['client_id']}, with {words}", moves)
    return Finding(
        title=f"Client {client['client_id']}, before and after",
        summary=sentences(left_notice(view, client), answer, *_cautions(view, changes, rescored), NOT_AN_OFFER),
        understood=f"the scores of client {client['client_id']} with {listed(change.words for change in changes)}",
        columns=["case", *(change.column.title for change in changes), *(column.title for column in columns)],
        labels={change.column.title: _labels(view, change) for change in changes},
        formats=["text", *(format_of(change.column) for change in changes), *map(format_of, columns)],
        rows=[
            ["before", *(change.before.iloc[0] for change in changes), *(pair[0] for pair in pairs.values())],
            ["after", *(change.after.iloc[0] for change in changes), *(pair[1] for pair in pairs.values())],
        ],
        notes=_notes(view),
        next_questions=about_client(view, client, besides=""),
    )


def _group(view: View, arguments: WhatIf) -> Finding:
    most = MOST_WITH_HISTORY if view.manifest.has_history else MOST_CLIENTS
    sample = group_sample(view, arguments.where, most, include_leavers=arguments.include_leavers)
    who = f"a random {most:,} of {sample.who}" if sample.notes else sample.who
    stored, changes, rescored = _rescored(view, sample.client_ids, arguments)
    after = rescored.scores
    old, new = _group_figures(view, stored.scores), _group_figures(view, after)
    # Each figure is a sum or a mean, so a random share of the group moves it by that share.
    new = {key: value - (1 - arguments.uptake) * (value - old[key]) for key, value in new.items()}
    moves = [_move(title, old[title, form], new[title, form], form) for title, form in old]
    words, titles = listed(change.words for change in changes), [title for title, _ in old]
    words += f" for a random {formatted(arguments.uptake, 'percent')} of them" if arguments.uptake < 1 else ""
    return Finding(
        title=f"{capitalised(who)}, before and after",
        summary=sentences(
            _answer(f"For {who}, with {words}", moves), *_cautions(view, changes, rescored), NOT_AN_OFFER
        ),
        understood=f"the scores of {clients_words(arguments.where, view.catalog)} with {words}",
        columns=["case", *titles, "clients"],
        formats=["text", *(form for _, form in old), "count"],
        rows=[["before", *old.values(), len(after)], ["after", *new.values(), len(after)]],
        chart=Chart(kind="bar", x="case", y=titles[:1]),
        notes=[*_notes(view), *sample.notes],
        next_questions=["What drives churn risk the most?", "Who should I call first?"],
    )


def _group_figures(view: View, scores: pd.DataFrame) -> dict[tuple[str, Format], float]:
    figures: dict[tuple[str, Format], float] = {
        (f"average {view.catalog[name].title}", "percent"): scores[name].mean()
        for name in PROBABILITIES
        if name in scores
    }
    if "churn_predicted" in scores:
        figures["number expected to leave", "count"] = scores["churn_probability"].sum()
        figures["number flagged", "count"] = int(scores["churn_predicted"].sum())
    if "risk_tier" in scores:
        figures["number in the high tier", "count"] = int(scores["risk_tier"].eq("high").sum())
    if "expected_outflow" in scores:
        figures["total expected outflow", "estimate"] = scores["expected_outflow"].sum()
    return figures


def _answer(opening: str, moves: list[str]) -> str:
    """The first move is the answer, and the rest follow it in short lines."""
    first, *rest = moves
    return bulleted(f"{opening}, {first}.", (move.removeprefix("the ") for move in rest))


def _labels(view: View, change: Changed) -> dict[str, str]:
    values = [plain(side.iloc[0]) for side in (change.before, change.after)]
    return {str(value): label(view, change.column, value) for value in values if change.column.kind != "number"}


def _move(title: str, before: Any, after: Any, form: Format) -> str:
    old, new = formatted(before, form), formatted(after, form)
    if old == new:
        return f"the {title} stays at {old}"
    verb = "goes" if form == "text" or None in (before, after) else "rises" if after > before else "falls"
    return f"the {title} {verb} from {old} to {new}"


def _cautions(view: View, changes: list[Changed], rescored: Inputs) -> list[str]:
    found = []
    for change in changes:
        found += [_out_of_range(view, change, rescored), no_change_note(change)]
        if "churn" in view.manifest.stages:
            found.append(why_not_an_input(view, change.column, *inputs_in_use(view)))
        elif change.column.role != "input":
            found.append(f"No model uses {change.column.title}.")
    return [*found, chance_warning(view)]


def _out_of_range(view: View, change: Changed, rescored: Inputs) -> str:
    """A date is judged as the models see it: as a number of days."""
    column, features = change.column, rescored.features
    quantiles = view.stage("churn").facts.quantiles if "churn" in view.manifest.stages else {}
    low, *_, high = quantiles.get(column.name, [column.minimum, column.maximum])
    if low is None or high is None or column.kind not in ("number", "date"):
        return ""
    title = features.described[column.name].title if column.kind == "date" else column.title
    new = features.values.get(column.name, change.after)[change.differs]
    return range_warning(title, new, low, high, in_group=len(change.after) > 1, in_book=view.caller.book is not None)


def _notes(view: View) -> list[str]:
    history = (
        "Only the latest month's values change, with what derives from them: a new total balance is spread over "
        "the client's products. Earlier months and transactions stay as they are."
    )
    return [
        "These figures are predictions. Nothing stored has changed.",
        *([history] if view.manifest.has_history else []),
    ]

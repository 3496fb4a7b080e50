"""The tool for how far the inputs and scores have moved since training."""

from collections.abc import Sequence
from typing import Any

from churn_engine.errors import UserError
from churn_engine.evaluation import drift
from churn_engine.evaluation.drift import IN_RANGE, OUT_OF_RANGE, SHIFTED, STABLE, WATCH, Drift, Measured
from churn_engine.evaluation.fairness import UNTESTED
from churn_engine.wording import Format, bulleted, counted, formatted, listed, sentences
from tools.evidence import Chart, Finding
from tools.query.tables import table
from tools.tool import tool
from tools.view import View

WORST_FIRST = (SHIFTED, OUT_OF_RANGE, WATCH, UNTESTED, STABLE, IN_RANGE)
TITLES = {"column": "Drift of the data's columns", "score": "Drift of the scores", "derived": "Drift of derived inputs"}
NOUNS = {"column": "column", "score": "score", "derived": "derived input"}
MOVES = {SHIFTED: "shifted", OUT_OF_RANGE: "outside the training range", WATCH: "worth watching"}
NAMED = 3
LIMITS = (
    f"PSI compares shares in bins set at training: under {drift.WATCH_FROM} is stable, from there it is worth "
    f"watching, and from {drift.SHIFTED_FROM} it has shifted. These limits are conventions. Each input is measured "
    "alone. Drift says that the clients differ, not that the model is worse: the matured predictions show that."
)
DERIVED_LIMITS = (
    "Derived inputs are those that the churn or the outflow probability uses. One with a long window, or that counts "
    "days, shifts merely because the history has grown; a fault in a delivery shows against the month before. A "
    "figure that all clients share has no PSI, and is checked against its range in training."
)


@tool("Has the data drifted since training?")
def drift_report(view: View, columns: tuple[str, ...] = ()) -> list[Finding]:
    """How far today's inputs and scores have moved from those at training."""
    if view.caller.book is not None:
        raise UserError("Drift is measured on the whole bank, which is more than your book. Ask an analyst for it.")
    report = view.reports.drift
    items = sorted(_chosen(view, report, columns), key=_severity)
    kinds = [kind for kind in TITLES if any(item.reference.kind == kind for item in items)]
    by_kind = {kind: [item for item in items if item.reference.kind == kind] for kind in kinds}
    if not by_kind:
        raise UserError("This run has no inputs or scores of clients, so there is no drift to measure.")
    first, *rest = [_table(view, kind, by_kind[kind], is_dated=report.month is not None) for kind in kinds]
    about = {
        "summary": _summary(report, by_kind, named=bool(columns)),
        "understood": f"drift since training of {listed(view.catalog[name].title for name in columns)}"
        if columns
        else "drift of the inputs and scores since training",
        "notes": [_compared(report), LIMITS, *first.notes],
        "next_questions": ["How did the predictions turn out?", "How accurate is the model?"],
        "detail": False,
    }
    return [first.model_copy(update=about), *rest]


def _chosen(view: View, report: Drift, names: Sequence[str]) -> list[Measured]:
    """These columns, and the inputs that derive from them."""
    columns = [view.catalog[name].name for name in names]
    if unwatched := set(columns) - {item.reference.column for item in report.items}:
        raise UserError(f"Drift is measured for inputs and scores, and {min(unwatched)} is neither. Leave it out.")
    return [item for item in report.items if not names or item.reference.column in columns]


def _severity(item: Measured) -> tuple[int, float, str]:
    return WORST_FIRST.index(item.status), -(item.psi or 0), item.reference.title


def _table(view: View, kind: str, items: list[Measured], *, is_dated: bool) -> Finding:
    columns: dict[str, Format] = {NOUNS[kind]: "text", "status": "text", "PSI": "metric"}
    columns |= {"PSI against the month before": "metric"} if is_dated else {}
    rows: list[list[Any]] = [
        [item.reference.title, item.status, item.psi, *([item.psi_month] if is_dated else []), _change(item)]
        for item in items[: view.row_limit(None)]
    ]
    return table(
        columns | {"from training to now": "prose"},
        rows,
        title=TITLES[kind],
        total_rows=len(items),
        chart=Chart(kind="bar", x=NOUNS[kind], y=["PSI"], reference=("Worth watching", drift.WATCH_FROM))
        if any(item.psi is not None for item in items)
        else None,
        notes=[DERIVED_LIMITS] if kind == "derived" else [],
        detail=kind == "derived" or all(item.status == UNTESTED for item in items),
    )


def _change(item: Measured) -> str:
    """The mean of a number, or else the category or the blanks whose share has moved most."""
    if item.why_untested:
        return item.why_untested
    reference, then, now = item.reference, item.reference.training, item.now
    moves = [abs(old - new) for old, new in zip(then.shares, now.shares, strict=True)]
    if reference.bins.edges is not None and (moves[-1] < max(moves) - 1e-9 or not moves[-1]):
        form: Format = "percent" if reference.is_share else "number"
        return f"mean from {formatted(then.mean, form)} to {formatted(now.mean, form)}"
    place = moves.index(max(moves)) if reference.bins.edges is None else -1
    name = [*reference.bins.levels, "other values", "blank"][place]
    return f"{name} from {formatted(then.shares[place], 'percent')} to {formatted(now.shares[place], 'percent')}"


def _summary(report: Drift, by_kind: dict[str, list[Measured]], *, named: bool) -> str:
    items = [item for of_kind in by_kind.values() for item in of_kind]
    if all(item.status == UNTESTED for item in items):
        reasons = listed(dict.fromkeys(item.why_untested for item in items))
        return f"Drift could not be tested: {reasons}. It is measured when a refresh brings new data."
    # The columns come first, so a cause is named before a score that followed it.
    direct = [item for item in items if item.reference.kind != "derived"]
    moved = sorted((item for item in direct if item.status in MOVES), key=lambda item: WORST_FIRST.index(item.status))
    lines = [
        f"{item.reference.title}: {MOVES.get(item.status, item.status)}, {_change(item)}"
        + (f" (PSI {formatted(item.psi, 'metric')})" if item.psi is not None else "")
        for item in (direct if named else moved[:NAMED])
    ]
    return sentences(bulleted(_verdict(direct, moved), lines), _sudden(by_kind.get("derived", [])))


def _verdict(items: list[Measured], moved: list[Measured]) -> str:
    tested = [item for item in items if item.status != UNTESTED]
    among = "columns and scores" + ("" if len(tested) == len(items) else " that could be tested")
    if not moved:
        return f"No drift was found since training in the {among}."
    found = "Drift was found" if moved[0].status == SHIFTED else "Some drift was found"
    return f"{found} since training, in {len(moved)} of the {len(tested)} {among}."


def _sudden(derived: list[Measured]) -> str:
    """Derived inputs shift as the history grows, so one counts only if it also did so against the month before."""
    sudden = [
        item.reference.title
        for item in derived
        if item.status == SHIFTED and (item.psi_month is None or item.psi_month >= drift.SHIFTED_FROM)
    ]
    return f"{counted(len(sudden), 'derived input')} shifted too, most of all {sudden[0]}." if sudden else ""


def _compared(report: Drift) -> str:
    now = counted(report.rows_now) + (f" of {report.month}" if report.month else " now")
    months = f" of {report.training_months}" if report.training_months else ""
    return f"This compares the {now} with the {counted(report.training_rows, 'training row')}{months}."

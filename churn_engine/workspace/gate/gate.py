"""The checks in their order: the inputs before anything is trained, and the scores before they are published."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import pandas as pd

from churn_engine.data.bank import Bank, flag_values
from churn_engine.errors import UserError
from churn_engine.settings import Settings
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.gate import coverage
from churn_engine.workspace.gate.columns import MANY_ROWS
from churn_engine.workspace.gate.objections import Consent, Objection, Stopped
from churn_engine.workspace.gate.values import Comparison, unmatched_rows
from churn_engine.workspace.manifest import Manifest
from churn_engine.workspace.run import LATEST, Run
from churn_engine.workspace.tallies import InputTally
from churn_engine.workspace.workspace import Workspace

log = logging.getLogger(__name__)

Action = Literal["build", "refresh", "retrain", "score"]

REFRESH_INSTEAD = "Add them to the data in use with `refresh`, or pass --replace to start again from them alone."
DELIVER_ALL = "Deliver the missing rows too, or pass --replace if these are all."
WHOLE_BOOK = "Deliver the clients under their known ids, or pass --replace if this table is the whole book."

WATCHED = ("churn_probability", "outflow_probability")
FACTOR = 1.5
LEAST_MOVE = 0.03


@dataclass(frozen=True)
class Gate:
    """`run` is the one that the delivery would follow. Without one, everything passes."""

    run: Run | None
    action: Action
    consent: Consent
    waived: list[str] = field(default_factory=list)

    @classmethod
    def before_build(cls, workspace: Workspace, consent: Consent, settings: Settings) -> Self:
        """A build is the remedy for a damaged run, and a user's first files need not resemble the simulated bank."""
        try:
            run = workspace.run()
            run.check()
        except UserError:
            return cls(None, "build", consent)
        return cls(None if run.manifest.settings.simulation and not settings.simulation else run, "build", consent)

    def check_inputs(self, draft: Draft, tally: InputTally, delivered: Bank) -> None:
        """`draft` holds all that the new run would, and `delivered` the new rows, or a sample of their clients."""
        if self.run is None or self.action == "retrain":
            return
        log.info("Comparing with %s", self.run.id)
        before = coverage.stored_rows(self.run)
        if self.action == "build":
            lost = [*coverage.lost_clients(self.run, draft, tally.front), *coverage.shrunken_tables(before, tally.rows)]
            self._judge(_losses(lost, REFRESH_INSTEAD))
            if self.consent.replace:
                return
        comparison = Comparison.of(self.run, delivered)
        found = [
            *comparison.objections(with_label=True),
            *coverage.uneven_months(self.run, before, tally),
            *_losses(coverage.vanished_clients(self.run, draft, tally.front), DELIVER_ALL),
        ]
        if self.action == "refresh":
            found += _losses(coverage.shrunken_tables(before, tally.rows), DELIVER_ALL)
            found += _losses(unmatched_rows(self.run, comparison, len(delivered.clients)), WHOLE_BOOK)
        self._judge(found)

    def check_scoring(self, delivered: Bank, completed: Bank) -> None:
        """Rows that are only scored need no label, and can lose nothing."""
        if self.run:
            comparison = Comparison.of(self.run, delivered)
            self._judge([*comparison.objections(with_label=False), *coverage.missing_tables(self.run, completed)])

    def check_scores(self, draft: Draft, manifest: Manifest) -> None:
        """New models are meant to score otherwise when they start afresh, or have the same data or other settings."""
        if self.run is None or self.action == "retrain":
            return
        earlier = self.run.manifest
        is_expected = self.consent.replace or earlier.data_hash == manifest.data_hash
        if self.action == "refresh" or not (is_expected or _choices(earlier) != _choices(manifest)):
            self._judge(shifted_scores(self.run, draft, manifest))

    def _judge(self, objections: Iterable[Objection]) -> None:
        found = list(objections)
        if standing := [objection for objection in found if not getattr(self.consent, objection.waiver)]:
            raise Stopped(standing)
        for objection in found:
            log.warning("As you asked, going on despite this: %s", objection.cause)
            self.waived.append(objection.cause)

    @property
    def record(self) -> dict[str, Any]:
        """What the log keeps of how a run came about."""
        follows = self.run.id if self.run else None
        return {"action": self.action, "follows": follows, "replace": self.consent.replace, "waived": self.waived}


def _losses(causes: Iterable[str], way_on: str) -> Iterator[Objection]:
    return (Objection(cause, way_on, "replace") for cause in causes)


def _choices(manifest: Manifest) -> object:
    """What the owner decided about the models."""
    settings = manifest.settings
    edited = {name: entry for name, entry in settings.columns.items() if entry.edited}
    return settings.triad, settings.cascade, settings.tiers, edited


def shifted_scores(run: Run, draft: Draft, manifest: Manifest) -> Iterator[Objection]:
    both = {column.name for column in run.manifest.columns} & {column.name for column in manifest.columns}
    watched = [column for column in manifest.columns if column.name in both and column.name in WATCHED]
    label = next((column for column in manifest.columns if column.role == "label"), None)
    names, parts = ["client_id", *(column.name for column in watched)], []
    for known in run.parts(LATEST, names):
        rows = draft.rows_near(LATEST, known["client_id"], [*names, *([label.name] if label else [])])
        rows = rows[flag_values(rows[label.name], label) != 1] if label else rows
        parts.append(known.merge(rows[names], on="client_id", suffixes=("_before", "")).drop(columns="client_id"))
    pairs = pd.concat(parts)
    for column in watched if len(pairs) >= MANY_ROWS else ():
        before, now = pairs[f"{column.name}_before"].mean(), pairs[column.name].mean()
        if abs(now - before) >= LEAST_MOVE and max(now, before) >= FACTOR * min(now, before):
            yield Objection(f"The same clients' mean {column.title} would go from {before:.1%} to {now:.1%}.")

"""The export: a run's rows, with each client's reasons, place on the call list and uplift."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from churn_engine.data.bank import by_value
from churn_engine.data.tables.dating import AS_OF
from churn_engine.errors import Unsupported, UserError
from churn_engine.triad.terms import NEIGHBOURS
from churn_engine.wording import capitalised, listed
from churn_engine.workspace.workspace import Workspace
from tools.access.sql import sql
from tools.access.turns import Turn
from tools.campaigns.learning import Targeting, latest_learned
from tools.campaigns.running import Running
from tools.evidence import plain
from tools.scores.churn_model import Explained
from tools.scores.ranking import Ranking
from tools.scores.reasons import FAINTEST_SHARE, PRIVATE, SIMILAR_CLIENTS, stated
from tools.view import View

Clients = Literal["all", "current", "changed"]
REASONS = ["reason_1", "reason_2", "reason_3"]
ADDED = [*REASONS, "call_rank", "uplift"]
BATCH_ROWS = 50_000


class CrmExport:
    """`action` is how the log names an export to this target."""

    def __init__(self, workspace: Workspace, action: str) -> None:
        self._workspace, self._action = workspace, action
        self.view = View.now(workspace)

    def table(self, names: Sequence[str] = (), clients: Clients = "all") -> pd.DataFrame:
        rows = self._workspace.run(self.view.key.run).export()
        names = self._chosen(list(rows), names)
        if clients != "all":
            rows = rows[self._is_current(rows) if clients == "current" else self._has_changed(rows, names)]
        current = rows[self._is_current(rows)]
        added: dict[str, Callable[[], pd.DataFrame]] = {
            **dict.fromkeys(REASONS, lambda: self._reasons(current)),
            "call_rank": lambda: call_ranks(self.view),
            "uplift": self._uplift,
        }
        for work_out in dict.fromkeys(added[name] for name in names if name in added):
            more = work_out()
            # A column of the bank's own under one of these names is kept, as with the scores.
            rows = rows.rename(columns={name: f"input_{name}" for name in more}).join(more, on="client_id")
        return rows[names].reset_index(drop=True)

    def _chosen(self, stored: list[str], names: Sequence[str]) -> list[str]:
        if not names:
            own = [f"input_{name}" if name in ADDED else name for name in stored]
            return [*own, *(ADDED if self.learned or "uplift" in stored else ADDED[:-1])]
        known = {name.casefold(): name for name in [*stored, *ADDED]}
        if unknown := [name for name in names if name.casefold() not in known]:
            raise UserError(f"The export has no column {unknown[0]!r}. Its columns are {listed(known.values())}.")
        return list(dict.fromkeys(["client_id", *(known[name.casefold()] for name in names)]))

    def _is_current(self, rows: pd.DataFrame) -> pd.Series:
        label = self.view.catalog.label
        return ~rows[label.name].isin(label.yes) if label else pd.Series(True, rows.index)

    def _earlier(self) -> View | None:
        """What this target was last given, or else the run before."""
        entries = (entry for entry in self.view.log_entries("turn", containing='"[export] ') if entry.is_sound)
        turns = [Turn.model_validate(entry.data) for entry in entries if entry.data["question"] == self._action]
        if turns:
            return self.view.as_in(turns[-1]) if self.view.of_run(turns[-1].view.run) else None
        runs = [name for name in self._workspace.run_ids() if name < self.view.key.run]
        return self.view.of_run(runs[-1]) if runs else None

    def _has_changed(self, rows: pd.DataFrame, names: list[str]) -> np.ndarray:
        """A rank counts only as it appears or goes, since one client's move shifts everyone's below."""
        earlier = self._earlier()
        if earlier is None:
            return np.ones(len(rows), dtype=bool)
        compared = [name for name in rows if name not in ("month", AS_OF) and (name in names or {*names} & {*REASONS})]
        before = self._workspace.run(earlier.key.run).export().reindex(columns=compared)
        hashes = []
        for view, own in ((self.view, rows[compared]), (earlier, before)):
            is_listed = "call_rank" in names and call_ranks(view).index.get_indexer(own["client_id"]) >= 0
            hashes.append(pd.util.hash_pandas_object(by_value(own.assign(_listed=is_listed)), index=False))
        return ~np.isin(*hashes)

    @cached_property
    def learned(self) -> Targeting | None:
        return latest_learned(self.view)

    def _uplift(self) -> pd.DataFrame:
        if self.learned is None:
            return pd.DataFrame({"uplift": pd.Series(index=pd.Index([], dtype="str"), dtype=float)})
        return self.learned.today(self.view).to_frame("uplift")

    def _reasons(self, current: pd.DataFrame) -> pd.DataFrame:
        if "churn" not in self.view.manifest.stages or not self.view.churn_source.gives_reasons or current.empty:
            return pd.DataFrame(columns=REASONS, index=pd.Index([], dtype="str"), dtype="str")
        batches = (current.iloc[start : start + BATCH_ROWS] for start in range(0, len(current), BATCH_ROWS))
        return pd.concat(raising_reasons(self.view, batch) for batch in batches)


def call_ranks(view: View) -> pd.DataFrame:
    """Each client's place on the whole bank's call list. Those who are not on it have none."""
    running, ids = Running.of(view), []
    with suppress(Unsupported):  # no model ranks clients
        clauses = running.callable_sql(view), running.call_order(Ranking.of(view))
        ids = view.frame(*sql("SELECT client_id FROM clients WHERE {} ORDER BY {}", *clauses))["client_id"]
    return pd.DataFrame({"call_rank": range(1, len(ids) + 1)}, pd.Index(ids, dtype="str"), dtype="Int64")


def raising_reasons(view: View, rows: pd.DataFrame) -> pd.DataFrame:
    """What raises each client's churn probability most, as `explain_score` says it, for many clients at once."""
    explained = Explained.of(view, rows["client_id"].tolist())
    features, effects = explained.features, explained.effects
    ids = pd.Index(features.keys["client_id"])
    rows = rows.set_index("client_id").loc[ids]
    codes, sources = pd.factorize(pd.Series(explained.sources(view.catalog)))
    each = effects.to_numpy()
    totals = each @ np.eye(len(sources))[codes]
    order = np.argsort(-totals, axis=1, kind="stable")[:, : len(REASONS)]
    reasons = np.full((len(ids), len(REASONS)), None, dtype=object)
    for place, source in enumerate(order.T):
        counts = totals[np.arange(len(ids)), source] > FAINTEST_SHARE * np.abs(totals).sum(axis=1)
        leading = np.where(codes == source[:, None], each, -np.inf).argmax(axis=1)
        for at in np.unique(leading[counts]):
            whose, warning = counts & (leading == at), f" ({PRIVATE})" if sources[codes[at]].kind == PRIVATE else ""
            words = _words(effects.columns[at], explained, rows, whose)
            reasons[whose, place] = [capitalised(phrase) + warning for phrase in words]
    return pd.DataFrame(reasons, ids, REASONS, dtype="str")


def _words(name: str, explained: Explained, rows: pd.DataFrame, whose: np.ndarray) -> list[str]:
    if name == NEIGHBOURS:
        return [SIMILAR_CLIENTS] * int(whose.sum())
    feature = explained.features.described[name]
    # The models' copy of a number is rounded to single precision.
    is_own = feature.column == name and not feature.flag and name in rows and rows[name].dtype.kind in "iuf"
    codes, distinct = pd.factorize((rows if is_own else explained.features.values)[name][whose], use_na_sentinel=False)
    values = (bool(value) if feature.flag and value is not None else value for value in map(plain, distinct))
    return list(np.array([stated(feature, value) for value in values], dtype=object)[codes])

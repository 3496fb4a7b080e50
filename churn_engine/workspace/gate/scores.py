"""How far a draft's scores lie from the run's, for the clients who are in both and have not left."""

from collections.abc import Iterator

import pandas as pd

from churn_engine.data.bank import flag_values
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.gate.columns import MANY_ROWS
from churn_engine.workspace.gate.objections import Objection
from churn_engine.workspace.manifest import Manifest
from churn_engine.workspace.run import LATEST, Run

WATCHED = ("churn_probability", "outflow_probability")
FACTOR = 1.5
LEAST_MOVE = 0.03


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

"""The rows behind a model's performance and fairness figures, so that a validator can work them out again."""

import pandas as pd

from tools.access.database import quoted
from tools.access.sql import Sql
from tools.scores.held_out import Event, held_out
from tools.toolbox.model_performance.arguments import ModelPerformance
from tools.toolbox.model_performance.matured import predictions_since_training
from tools.view import View


def held_out_rows(view: View, event: Event) -> pd.DataFrame:
    """Each test row's outcome, probability and flag, then the columns by which it can be grouped."""
    trained = view.at_training
    names = ["month"] if trained.manifest.has_history else []
    names += [column.name for column in trained.catalog if column.role not in ("id", "name", "month", "label")]
    ours = ("outcome", "probability", "flagged", "group", "threshold")
    more = {f"input_{name}" if name in ours else name: Sql(quoted(name)) for name in names}
    rows = held_out(view, event, more={"threshold": Sql(f"_{event.name}_threshold"), **more})
    return rows.drop(columns="group").reset_index(drop=True)


def prediction_rows(view: View, event: Event) -> pd.DataFrame:
    """Each prediction since training as it was given, with its outcome once that is known."""
    return predictions_since_training(view, event, ModelPerformance()).drop(columns="group")

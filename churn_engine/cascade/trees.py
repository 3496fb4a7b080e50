"""A booster that knows its columns, and how it is fitted and stored."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import pandas as pd
import xgboost as xgb
from numpy.typing import ArrayLike
from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

from churn_engine import boosting
from churn_engine.cascade.examples import Examples
from churn_engine.evaluation.metrics import Floats
from churn_engine.schema import Strict

Parameters = Mapping[str, Any]

BINS = 64
PATIENCE = 25
SCREENING = {"max_depth": 4, "learning_rate": 0.2, "colsample_bynode": 0.3, "min_child_weight": 5, "max_bin": 16}
SCREENING_ROUNDS = 30
MOST_LEVELS = 12


def _write(booster: xgb.Booster, info: SerializationInfo[Any]) -> str:
    content = booster.save_raw("ubj")
    name = f"{hashlib.sha256(content).hexdigest()[:16]}.ubj"
    (info.context / name).write_bytes(content)
    return name


def _read(value: xgb.Booster | str, info: ValidationInfo[Any]) -> xgb.Booster:
    return xgb.Booster(model_file=info.context / value) if isinstance(value, str) else value


# In JSON a booster is the name of its UBJ file, in the folder that is passed as pydantic's `context`.
StoredBooster = Annotated[xgb.Booster, PlainValidator(_read), PlainSerializer(_write)]


@dataclass(frozen=True)
class TrainingRows:
    """What XGBoost learns from. The trees add to `start`, where it is given."""

    values: pd.DataFrame
    label: ArrayLike
    weight: ArrayLike
    start: ArrayLike | None = None
    pace: int = 1

    def binned(self, bins: int) -> xgb.DMatrix:
        matrix, types = boosting.to_matrix(self.values), boosting.feature_types(self.values)
        return boosting.training_matrix(matrix, types, self.label, bins, weight=self.weight, base_margin=self.start)

    def unbinned(self) -> xgb.DMatrix:
        """For rows that are only predicted, round after round, which takes several times longer from bins."""
        matrix, types = boosting.to_matrix(self.values), boosting.feature_types(self.values)
        return xgb.DMatrix(
            matrix, self.label, weight=self.weight, base_margin=self.start, feature_types=types, enable_categorical=True
        )

    def paced(self, parameters: Parameters) -> Parameters:
        return {"max_bin": BINS, **parameters, "learning_rate": self.pace * parameters["learning_rate"]}


class Trees(Strict):
    booster: StoredBooster
    columns: list[str]

    @classmethod
    def stopped_early(
        cls, parameters: Parameters, rows: TrainingRows, validation: TrainingRows, most_rounds: int
    ) -> Self:
        paced = rows.paced(parameters)
        binned, watched = rows.binned(paced["max_bin"]), [(validation.unbinned(), "validation")]
        stop = xgb.callback.EarlyStopping(rounds=PATIENCE // rows.pace, save_best=True)
        booster = xgb.train(dict(paced), binned, most_rounds, evals=watched, callbacks=[stop], verbose_eval=False)
        return cls(booster=booster, columns=list(rows.values))

    @classmethod
    def fit(cls, parameters: Parameters, rows: TrainingRows, rounds: int) -> Self:
        paced = rows.paced(parameters)
        return cls(booster=xgb.train(paced, rows.binned(paced["max_bin"]), rounds), columns=list(rows.values))

    @property
    def rounds(self) -> int:
        return self.booster.num_boosted_rounds()

    def margins(self, values: pd.DataFrame) -> Floats:
        return boosting.margins(self.booster, boosting.to_matrix(values[self.columns]))

    def gains(self) -> pd.Series:
        """Each used column's share of the trees' total gain, largest first."""
        totals = self.booster.get_score(importance_type="total_gain")
        gains = pd.Series({self.columns[int(key[1:])]: gain for key, gain in totals.items()}, dtype=float)
        return gains.sort_index().sort_values(ascending=False, kind="stable") / gains.sum()


def screened(
    examples: Examples,
    rows_of: Callable[[Examples, list[str]], TrainingRows],
    parameters: Parameters,
    keep: int,
    always: list[str],
    rounds: int = SCREENING_ROUNDS,
) -> list[str]:
    """The columns that a quick, coarse booster gains most from. Most of several hundred add only time and noise."""
    # An outflow is in the windows of several months in a row, so a large bank loses little by skipping some.
    rows = rows_of(replace(examples, rows=examples.rows[:: examples.pace]), _plain_columns(examples.features))
    gains = Trees.fit({**parameters, **SCREENING}, replace(rows, pace=1), rounds).gains()
    return sorted({*gains.index[:keep], *examples.features.columns.intersection(always)})


def _plain_columns(values: pd.DataFrame) -> list[str]:
    """All but the categories with many levels, whose free splits let a tree memorise a few hundred senders."""
    levels = {
        name: len(kind.categories) for name, kind in values.dtypes.items() if isinstance(kind, pd.CategoricalDtype)
    }
    return [name for name in values.columns if levels.get(name, 0) <= MOST_LEVELS]

"""XGBoost over plain arrays, which it reads many times faster than data frames."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import xgboost as xgb
from numpy.typing import ArrayLike, NDArray

from churn_engine.evaluation.splits import sample_rows

Matrix = NDArray[np.float32]
MOST_FITS_AT_ONCE = 4
SKETCHED_ROWS_PER_BIN = 100  # in a large table a sample places the bins, which takes longer than filling them
FEWEST_CELLS_FOR_THREADS = 1_000_000


def most_threads(cells: int) -> int | None:
    """One for a small table, where threads would spend longer waking and waiting than working. Else no limit."""
    return 1 if cells < FEWEST_CELLS_FOR_THREADS else None


@contextmanager
def side_by_side(fits: int = MOST_FITS_AT_ONCE) -> Iterator[ThreadPoolExecutor]:
    """Threads that share the cores between fits, which gains more on small fits than XGBoost's own threads do.

    XGBoost keeps its random state by thread, so a fit must start and end within one job, or set `seed_per_iteration`.
    """
    cores = pa.cpu_count()  # unlike os.cpu_count, it heeds OMP_NUM_THREADS
    workers = min(cores, fits, MOST_FITS_AT_ONCE)
    pool = ThreadPoolExecutor(workers, initializer=partial(xgb.set_config, nthread=cores // workers))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def to_matrix(values: pd.DataFrame) -> Matrix:
    """`Features.values` as one array: a category becomes its code, and a blank or unseen one NaN."""
    is_category = np.array(feature_types(values)) == "c"
    if not is_category.any():
        return np.array(values.to_numpy(np.float32), order="C")
    matrix = np.empty(values.shape, dtype=np.float32, order="F")
    matrix[:, ~is_category] = values.iloc[:, ~is_category].to_numpy(np.float32)
    for position in np.flatnonzero(is_category):
        codes = pd.Categorical(values.iloc[:, position]).codes
        matrix[:, position] = np.where(codes < 0, np.nan, codes)
    return np.ascontiguousarray(matrix)


def feature_types(values: pd.DataFrame) -> list[str]:
    """XGBoost's letter for each column: "c" for a category, "q" for a quantity."""
    return ["c" if isinstance(dtype, pd.CategoricalDtype) else "q" for dtype in values.dtypes]


def training_matrix(
    matrix: Matrix, types: Sequence[str], label: ArrayLike, max_bin: int = 64, **options: Any
) -> xgb.QuantileDMatrix:
    """Binned rows. `options` are XGBoost's: `weight`, `base_margin`, and `ref` to reuse another matrix's bins."""
    if len(matrix) > 2 * SKETCHED_ROWS_PER_BIN * max_bin and options.get("ref") is None:
        # At random, as every nth row could fall in one month. The largest values keep a rare level or flag its bin.
        rows = sample_rows(np.arange(len(matrix)), SKETCHED_ROWS_PER_BIN * max_bin, seed=0)
        sample = np.vstack([matrix[rows], np.fmax.reduce(matrix)])
        options["ref"] = training_matrix(sample, types, np.zeros(len(sample)), max_bin)
    return xgb.QuantileDMatrix(
        matrix, label, feature_types=list(types), enable_categorical=True, max_bin=max_bin, **options
    )


def margins(booster: xgb.Booster, matrix: Matrix, rounds: tuple[int, int] = (0, 0)) -> NDArray[np.float64]:
    """The raw output, of all rounds or of a range of them: log-odds for a classifier."""
    return np.asarray(booster.inplace_predict(matrix, iteration_range=rounds, predict_type="margin"), dtype=float)


def contributions(booster: xgb.Booster, matrix: Matrix) -> NDArray[np.float64]:
    """Exact Shapley values of the margin: a column per input, then the bias. Each row adds up to its margin."""
    return np.asarray(booster.predict(_plain_rows(booster, matrix), pred_contribs=True), dtype=float)


def interactions(booster: xgb.Booster, matrix: Matrix) -> NDArray[np.float64]:
    """Shapley interaction values, rows x inputs x inputs. The cost grows with the number of inputs."""
    return np.asarray(booster.predict(_plain_rows(booster, matrix), pred_interactions=True), dtype=float)[:, :-1, :-1]


def _plain_rows(booster: xgb.Booster, matrix: Matrix) -> xgb.DMatrix:
    return xgb.DMatrix(matrix, feature_types=booster.feature_types, enable_categorical=True)

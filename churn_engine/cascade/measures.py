"""The figures by which each stage is judged, and their titles."""

from typing import Any

import numpy as np
import pandas as pd

from churn_engine.cascade.amount import log_r2
from churn_engine.cascade.examples import BUCKET_EDGES, buckets
from churn_engine.evaluation.metrics import RESAMPLES, Floats, Rate, binary_metrics, class_figures, lift_table, ratio
from churn_engine.reports.cascade import Figures
from churn_engine.schema import Unit

TOP_PERCENTS = (1, 5, 10)
TITLES: dict[str, tuple[str, Unit | None]] = {
    "pr_auc": ("PR-AUC", None),
    "roc_auc": ("ROC-AUC", None),
    "base_rate": ("base rate", "rate"),
    "precision": ("precision", "rate"),
    "recall": ("recall", "rate"),
    "f1": ("F1", None),
    "false_positive_rate": ("false-positive rate", "rate"),
    "brier": ("Brier score", None),
    "calibration_error": ("calibration error", None),
    **{f"precision_top_{top}": (f"precision in the top {top}%", "rate") for top in TOP_PERCENTS},
    **{f"capture_top_{top}": (f"outflows caught in the top {top}%", "rate") for top in TOP_PERCENTS},
    **{f"lift_top_{top}": (f"lift in the top {top}%", None) for top in TOP_PERCENTS},
    "log_r2": ("R² of the typical amount, log scale", None),
    "log_rmse": ("RMSE of the typical amount, log scale", None),
    "mae": ("mean absolute error of the typical amount", "money"),
    "bucket_accuracy": ("in the right amount bucket", "rate"),
    "within_one_bucket": ("within one bucket", "rate"),
    "large_precision": (f"precision for {BUCKET_EDGES[-1]:,} or more", "rate"),
    "large_recall": (f"recall for {BUCKET_EDGES[-1]:,} or more", "rate"),
    "average_log_r2": ("R² of the predicted (average) amount, log scale", None),
    "large_ratio": (f"predicted over actual, outflows of {BUCKET_EDGES[-1]:,} or more", None),
    "amount_ratio": ("predicted over actual, all outflows", None),
    "range_coverage": ("inside the 80% range", "rate"),
    "expected_ratio": ("total expected outflow over what left", None),
    "accuracy": ("accuracy", "rate"),
    "macro_f1": ("macro-F1", None),
    "weighted_f1": ("weighted F1", None),
    "top_3_accuracy": ("among the top three", "rate"),
}


def event_figures(outcome: Floats, score: Floats, threshold: float) -> Figures:
    measured = binary_metrics(outcome, score, threshold)
    measured["false_positive_rate"] = ratio(measured["confusion"]["false_positive"], (outcome == 0).sum())
    for top, lift in zip(
        TOP_PERCENTS, lift_table(outcome, score, tuple(top / 100 for top in TOP_PERCENTS)), strict=True
    ):
        measured |= {f"{name}_top_{top}": value for name, value in lift.items()}
    return {key: measured[key] for key in TITLES if key in measured and key != "accuracy"}


def amount_figures(actual: Floats, typical: Floats, average: Floats) -> Figures:
    """Errors are those of the typical amount, which is what the paper predicts; totals are those of the average."""
    large, called_large = actual >= BUCKET_EDGES[-1], typical >= BUCKET_EDGES[-1]
    buckets_off = np.abs(buckets(actual) - buckets(typical))
    return {
        "log_r2": log_r2(actual, typical),
        "log_rmse": float(np.sqrt(np.square(np.log1p(actual) - np.log1p(typical)).mean())),
        "mae": float(np.abs(actual - typical).mean()),
        "bucket_accuracy": float((buckets_off == 0).mean()),
        "within_one_bucket": float((buckets_off <= 1).mean()),
        "large_precision": ratio((large & called_large).sum(), called_large.sum()),
        "large_recall": ratio((large & called_large).sum(), large.sum()),
        "average_log_r2": log_r2(actual, average),
        "large_ratio": ratio(average[large].sum(), actual[large].sum()),
        "amount_ratio": ratio(average.sum(), actual.sum()),
    }


def rate_intervals(hits: dict[str, np.ndarray], client_ids: np.ndarray) -> dict[str, list[float]]:
    """One outflow falls in the windows of several months, so a client's rows tell less than as many clients would."""
    intervals = {
        name: Rate.of(pd.Series(is_hit, dtype=float), pd.Series(client_ids)).interval for name, is_hit in hits.items()
    }
    return {name: list(ends) for name, ends in intervals.items() if ends}


def total_interval(expected: pd.Series, actual: pd.Series, client_ids: pd.Series) -> list[float]:
    """A 95% bootstrap interval, by client, for the expected total over the actual one."""
    totals = pd.DataFrame({"expected": expected, "actual": actual}).groupby(client_ids).sum().to_numpy()
    random = np.random.default_rng(0)
    sums = np.array([random.exponential(size=len(totals)) @ totals for _ in range(RESAMPLES)])
    interval: list[float] = np.quantile(sums[:, 0] / sums[:, 1], (0.025, 0.975)).tolist()
    return interval


def choice_figures(actual: np.ndarray, predicted: np.ndarray) -> Figures:
    classes = pd.DataFrame(_by_class(actual, predicted, np.union1d(actual, predicted)))
    return {
        "accuracy": float((actual == predicted).mean()),
        "macro_f1": float(classes["f1"].mean()),
        "weighted_f1": float(np.average(classes["f1"], weights=classes["support"])),
    }


def class_details(actual: np.ndarray, predicted: np.ndarray, order: np.ndarray) -> dict[str, Any]:
    """Each class's precision and recall, and the cells of the confusion matrix that are not empty."""
    cells = pd.DataFrame({"actual": actual, "predicted": predicted}).value_counts().sort_index()
    return {
        "classes": _by_class(actual, predicted, order),
        "confusion": cells.reset_index(name="rows").to_dict("records"),
    }


def _by_class(actual: np.ndarray, predicted: np.ndarray, order: np.ndarray) -> list[dict[str, Any]]:
    hits, calls, cases = (
        pd.Series(names).value_counts().reindex(order, fill_value=0)
        for names in (actual[actual == predicted], predicted, actual)
    )
    return [
        {"class": name, **class_figures(hits[name], calls[name] - hits[name], cases[name] - hits[name])}
        for name in order.tolist()
    ]

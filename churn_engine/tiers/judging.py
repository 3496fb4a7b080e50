"""The paper's measures of a fusion (section IV-B), against observed churn or the true tier, and their tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from churn_engine.evaluation.metrics import Floats, class_figures, ranking_metrics
from churn_engine.tiers.rule import MID_POINTS, TIERS
from churn_engine.tiers.stage import observed_rates
from churn_engine.wording import Format, ReportTable

MEASURES = ("accuracy", "macro recall", "macro-F1", "MAP", "ROC-AUC")
RESAMPLES = 100

CURVES = ("none", "late", "hybrid")
FALSE_POSITIVE_RATES = np.array([0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1])
NO_SIGNALS = "Fusions cannot be compared: that needs literacy scores or calls in the held-out months."
TARGETS = {
    "observed churn": "A mid or high tier counts as a forecast of leaving.",
    "the true tier": "The true tier is the rule applied to the true outcome, literacy and emotion. It is made by the "
    "rule that it judges, so only observed churn is an independent test.",
}
PAPER_RESULTS = ReportTable(
    title="The fusion paper's own figures, on its private data (not ours)",
    columns=["fusion", "MAP", "MAP ±", "macro-F1", "macro-F1 ±"],
    formats=["text", "number", "number", "number", "number"],
    rows=[["none", 0.51, 0.008, 0.47, 0.001], ["late", 0.65, 0.007, 0.47, 0.011], ["hybrid", 0.66, 0.001, 0.54, 0.006]],
    notes=["Table III of the paper, which also gives hybrid fusion an accuracy of 91.2%."],
)


@dataclass(frozen=True)
class Verdicts:
    """Each row's `actual` and `called` class, as positions in `classes`, and a column to rank rows by for each."""

    classes: tuple[str, ...]
    actual: NDArray[np.int64]
    called: NDArray[np.int64]
    ranking: Floats

    @classmethod
    def on_churn(cls, outcome: pd.Series, tiers: pd.Series, expected_points: pd.Series) -> Self:
        """A mid or high tier is taken as a forecast that the client will leave."""
        ranking = np.column_stack([-expected_points, expected_points])
        return cls(("stayed", "left"), outcome.to_numpy(int), (tiers != "low").to_numpy(int), ranking)

    @classmethod
    def on_tiers(cls, true_tiers: pd.Series, tiers: pd.Series, expected_points: pd.Series) -> Self:
        ranking = np.column_stack([-expected_points, -(expected_points - MID_POINTS).abs(), expected_points])
        actual, called = (pd.Index(TIERS).get_indexer(named) for named in (true_tiers, tiers))
        return cls(TIERS, actual, called, ranking)

    @property
    def occurring(self) -> list[str]:
        return [self.classes[number] for number in np.unique(self.actual)]

    def measures(self, rows: NDArray[np.int64]) -> dict[str, float]:
        """All but accuracy are means over the classes that occur."""
        actual, called, each = self.actual[rows], self.called[rows], []
        for number in np.unique(actual):
            truly, predicted = actual == number, called == number
            figures = class_figures((truly & predicted).sum(), (predicted & ~truly).sum(), (truly & ~predicted).sum())
            areas = ranking_metrics(truly, self.ranking[rows, number])
            each.append([figures["recall"], figures["f1"], areas["pr_auc"], areas["roc_auc"]])
        return dict(zip(MEASURES, [(actual == called).mean(), *np.array(each, dtype=float).mean(axis=0)], strict=True))

    def with_spread(self, client_ids: pd.Series, seed: int) -> Mapping[str, tuple[float, float]]:
        """Each measure and its bootstrap standard deviation. Whole clients are resampled, with all their months."""
        clients, distinct = pd.factorize(client_ids, sort=True)
        rows, random = np.arange(len(clients)), np.random.default_rng(seed)
        draws = (random.integers(len(distinct), size=len(distinct)) for _ in range(RESAMPLES))
        resamples = (rows.repeat(np.bincount(draw, minlength=len(distinct))[clients]) for draw in draws)
        spread = pd.DataFrame(map(self.measures, resamples)).std()
        return {name: (value, spread[name]) for name, value in self.measures(rows).items()}

    def roc(self, name: str, false_positive_rates: Floats) -> Floats:
        """The true positive rate of one class against the rest, at each false positive rate."""
        number = self.classes.index(name)
        false_rates, true_rates, _ = roc_curve(self.actual == number, self.ranking[:, number])
        return np.asarray(np.interp(false_positive_rates, false_rates, true_rates))


def measures_table(
    data: str, target: str, verdicts: Mapping[str, Verdicts], client_ids: pd.Series, seed: int
) -> ReportTable:
    columns = [title for measure in MEASURES for title in (measure, f"{measure} ±")]
    return ReportTable(
        title=f"Fusions against {target}, on {data}",
        columns=["fusion", *columns],
        formats=["metric"] * (len(columns) + 1),
        rows=[
            [name, *(float(value) for pair in found.with_spread(client_ids, seed).values() for value in pair)]
            for name, found in verdicts.items()
        ],
        notes=[
            "None applies the rule to a churn probability from CRM data alone, and so never reaches high; bands are "
            "what the product shows then. Late adds literacy and voice to the rule. Hybrid also gives them to the "
            "churn model.",
            TARGETS[target],
            "MAP and ROC-AUC rank rows by their points, with twice the churn probability in place of its 0 or 2.",
            f"± is the standard deviation over {RESAMPLES} resamples of the held-out clients.",
        ],
    )


def roc_table(data: str, targets: Sequence[Mapping[str, Verdicts]]) -> ReportTable:
    rows = []
    for verdicts in targets:
        for name in verdicts["none"].occurring:
            if name != "stayed":  # its curve mirrors that of the leavers
                curves = [verdicts[fusion].roc(name, FALSE_POSITIVE_RATES) for fusion in CURVES]
                rows += [[name, *point] for point in np.column_stack([FALSE_POSITIVE_RATES, *curves]).tolist()]
    return ReportTable(
        title=f"ROC curves of the fusions, on {data}",
        columns=["class", "false positive rate", *CURVES],
        formats=["text", "number", "metric", "metric", "metric"],
        rows=rows,
        notes=["Each fusion's column is its true positive rate for that class against the rest."],
    )


def counts_table(data: str, tiers: Mapping[str, pd.Series], outcome: pd.Series) -> ReportTable:
    rates = {name: observed_rates(fused, outcome) for name, fused in tiers.items()}
    kinds: dict[str, Format] = {"rows": "count", "churn_rate": "percent"}
    return ReportTable(
        title=f"Held-out rows and observed churn rate per tier, on {data}",
        columns=["fusion", *(f"{tier} {kind.replace('_', ' ')}" for kind in kinds for tier in TIERS)],
        formats=["text", *(form for form in kinds.values() for _ in TIERS)],
        rows=[
            [name, *(tier.rows for tier in found), *(tier.churn_rate for tier in found)]
            for name, found in rates.items()
        ],
    )


def correlation_table(data: str, signals: pd.DataFrame) -> ReportTable:
    return ReportTable(
        title=f"Correlation of the signals, on {data}",
        columns=["signal", *signals],
        formats=["metric"] * (len(signals.columns) + 1),
        rows=signals.corr().reset_index().to_numpy().tolist(),
        notes=["Pearson's r on the held-out rows where both are known. The churn probability is from CRM data alone."],
    )

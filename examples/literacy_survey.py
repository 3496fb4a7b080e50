"""Estimate financial literacy for 6,094 people from 300 who were surveyed.

The data is the National Financial Well-Being Survey 2016 of the US Consumer Financial Protection Bureau. What a bank
could know of the respondents becomes the clients table, and 300 of their knowledge scores the literacy table.

    python examples/literacy_survey.py
"""

import os
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score

from churn_engine import pipeline
from churn_engine.data.load import load_bank
from churn_engine.features.encoding import Encoder
from churn_engine.settings import Settings
from churn_engine.tiers.literacy.learners import LEARNERS
from churn_engine.wording import ReportTable

SURVEYED = 300
SPLITS = 10
PRODUCT = "The product (the learner that validation chose)"


def read_survey(shared: Path) -> tuple[pd.DataFrame, pd.Series]:
    """The clients table and the true scores. The quiz's own items are left out, and refusals become blanks."""
    raw = pd.read_csv(shared / "data/literacy/NFWBS_PUF_2016_data.csv.gz", index_col="PUF_ID")
    raw = raw.set_axis(raw.index.astype(str).rename("client_id"))
    known = raw.filter(regex="^(agecat|PPEDUC|PPINCIMP|EMPLOY|SAVINGSRANGES|HOUSING|PRODHAVE_.*|PRODUSE_.*)$")
    known = known.where((known >= 0) & (known < 98)).astype("Int64")
    codes = {name: known[name].map("code {:.0f}".format, na_action="ignore") for name in ("EMPLOY", "HOUSING")}
    return known.assign(**codes), raw["KHscore"]


def build(clients: pd.DataFrame, answers: pd.Series) -> pipeline.Scored:
    """From two files, as `churn-assistant build` does. No churn label is needed."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clients.to_csv(folder / "clients.csv")
        answers.rename("score").to_csv(folder / "literacy.csv")
        loaded = load_bank(folder, Settings())
    return pipeline.train(loaded.bank, loaded.settings)


def r2_on_the_others(scored: pipeline.Scored, truth: pd.Series) -> dict[str, float]:
    """For the product's scores, and for each of its learners given the same answers."""
    scores, values, scale = scored.inputs.scores, scored.inputs.features.values, scored.reports["literacy"].scale
    true = scored.inputs.features.keys["client_id"].map((truth - scale["low"]) / (scale["high"] - scale["low"]))
    asked, matrix = scores["_literacy_surveyed"].to_numpy(), Encoder.fit(values).transform(values)
    estimates = {PRODUCT: scores["literacy_score"][~asked]}
    for name, learn in LEARNERS.items():
        estimates[name] = learn(matrix[asked], true[asked].to_numpy(), matrix[~asked], 0).predict(matrix[~asked])
    plain = pd.get_dummies(values, dtype=float).pipe(lambda table: (table - table.mean()) / table.std()).fillna(0)
    ridge = RidgeCV(alphas=[1, 3, 10, 30, 100, 300, 1000]).fit(plain[asked], true[asked])
    estimates["Baseline: scikit-learn's RidgeCV"] = ridge.predict(plain[~asked])
    return {name: r2_score(true[~asked], found) for name, found in estimates.items()}


def main() -> None:
    clients, truth = read_survey(Path(os.environ.get("CHURN_ASSISTANT_SHARED", "../shared")))
    builds = [build(clients, truth.sample(SURVEYED, random_state=split)) for split in range(SPLITS)]
    results = pd.DataFrame([r2_on_the_others(scored, truth) for scored in builds])
    table = ReportTable(
        title=f"R² on the {len(clients) - SURVEYED:,} others, over {SPLITS} draws of {SURVEYED} surveyed",
        columns=["learner", "mean", "standard deviation", "worst"],
        formats=["text", "metric", "metric", "metric"],
        rows=results.agg(["mean", "std", "min"]).T.reset_index().to_numpy().tolist(),
    )
    print(builds[0].cards["literacy"], table.markdown(), sep="\n")


if __name__ == "__main__":
    main()

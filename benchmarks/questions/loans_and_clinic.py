"""Two seeded, made-up tables whose label is not churn. No row is a real person."""

import numpy as np
import pandas as pd


def _label(rng: np.random.Generator, logit: pd.Series) -> np.ndarray:
    """Draw a 0/1 label from log-odds."""
    return (rng.random(len(logit)) < 1 / (1 + np.exp(-logit.to_numpy()))).astype(int)


def loans() -> pd.DataFrame:
    """Return 1,000 loan applicants, labelled by `default`."""
    rng = np.random.default_rng(707)
    n = 1000
    duration = rng.choice([6, 12, 18, 24, 36, 48, 60], n, p=[0.09, 0.25, 0.17, 0.24, 0.15, 0.08, 0.02])
    purposes = ["car", "furniture", "electronics", "business", "education", "repairs"]
    table = pd.DataFrame(
        {
            "id": np.arange(n),
            "age": np.clip(19 + rng.gamma(2.3, 7.5, n), 19, 75).astype(int),
            "gender": rng.choice(["female", "male"], n, p=[0.42, 0.58]),
            "loanamount": (rng.lognormal(7.8, 0.55, n) * (duration / 20) ** 0.55).astype(int),
            "loanduration": duration,
            "loanpurpose": rng.choice(purposes, n, p=[0.32, 0.19, 0.23, 0.12, 0.08, 0.06]),
            "savingsbalance": rng.lognormal(6.6, 1.1, n).astype(int),
            "numberofexistingloans": rng.choice([0, 1, 2, 3, 4], n, p=[0.24, 0.42, 0.24, 0.08, 0.02]),
            "yearsatcurrenthome": rng.integers(0, 13, n),
            "dependents": rng.choice([0, 1, 2, 3], n, p=[0.47, 0.28, 0.19, 0.06]),
            "ownshouse": rng.binomial(1, 0.58, n),
            "single": rng.binomial(1, 0.46, n),
            "unemployed": rng.binomial(1, 0.11, n),
            "foreignworker": rng.binomial(1, 0.2, n),
            "hasguarantor": rng.binomial(1, 0.15, n),
        }
    )
    logit = (
        -1.1
        + 0.04 * (table["loanduration"] - 22)
        + 0.00013 * (table["loanamount"] - 3000)
        - 0.5 * (np.log1p(table["savingsbalance"]) - 6.6)
        - 0.03 * (table["age"] - 36)
        + 0.4 * (table["numberofexistingloans"] - 1)
        - 0.06 * (table["yearsatcurrenthome"] - 6)
        - 0.7 * table["ownshouse"]
        + 1.3 * table["unemployed"]
        - 0.8 * table["hasguarantor"]
        + 0.5 * table["loanpurpose"].isin(["business", "education"])
    )
    table["default"] = _label(rng, logit)
    return table


def clinic() -> pd.DataFrame:
    """Return 800 patients, labelled by `dropout`."""
    rng = np.random.default_rng(1111)
    n = 800
    age = np.clip(rng.normal(51, 15, n), 18, 90).astype(int)
    bmi = np.clip(rng.normal(29.5, 5.5, n), 16.5, 52).round(1)
    table = pd.DataFrame(
        {
            "id": np.arange(1, n + 1),
            "age": age,
            "sex": rng.choice(["female", "male"], n, p=[0.54, 0.46]),
            "glucose": np.clip(rng.normal(122 + 1.4 * (bmi - 29.5), 28), 62, 240).astype(int),
            "bmi": bmi,
            "bloodpressure": rng.normal(128 + 0.35 * (age - 51), 15).astype(int),
            "cholesterol": rng.normal(202, 36, n).astype(int),
            "visits": 1 + rng.poisson(4.5, n),
            "missedappointments": rng.poisson(1.3, n),
            "traveldistance": (0.4 + rng.gamma(1.8, 7, n)).round(1),
            "medications": rng.poisson(0.8 + age / 35),
            "referral": rng.choice(["gp", "hospital", "pharmacy", "online"], n, p=[0.46, 0.26, 0.12, 0.16]),
            "smoker": rng.binomial(1, 0.22, n),
            "insured": rng.binomial(1, 0.77, n),
            "livesalone": rng.binomial(1, 0.29, n),
        }
    )
    logit = (
        -0.9
        + 0.6 * (table["missedappointments"] - 1.3)
        - 0.24 * (table["visits"] - 5.5)
        + 0.05 * (table["traveldistance"] - 13)
        + 0.016 * (table["glucose"] - 122)
        + 0.05 * (table["bmi"] - 29.5)
        - 0.025 * (table["age"] - 51)
        + 0.6 * table["smoker"]
        - 0.9 * table["insured"]
        + 0.45 * table["livesalone"]
        + 0.5 * (table["referral"] == "online")
    )
    table["dropout"] = _label(rng, logit)
    return table

"""Two seeded, made-up customer tables for the held-out question sets. No row describes a real person."""

import numpy as np
import pandas as pd


def _draw(rng: np.random.Generator, shares: dict[str, float], rows: int) -> np.ndarray:
    return rng.choice(list(shares), size=rows, p=list(shares.values()))


def _outcome(rng: np.random.Generator, log_odds: np.ndarray) -> np.ndarray:
    noisy = log_odds + rng.normal(0, 0.5, len(log_odds))
    return rng.random(len(noisy)) < 1 / (1 + np.exp(-noisy))


def _with_blanks(rng: np.random.Generator, values: np.ndarray, share: float) -> pd.Series:
    return pd.Series(values).round().astype("Int64").mask(rng.random(len(values)) < share)


def insurance() -> pd.DataFrame:
    """3,000 policyholders, with spaced headers, blanks, a date and the Yes/No label `Lapsed`."""
    rng = np.random.default_rng(4104)
    rows = 3000
    age = rng.normal(47, 14, rows).clip(19, 85).astype(int)
    policy = _draw(rng, {"Motor": 0.38, "Home": 0.3, "Life": 0.2, "Pet": 0.12}, rows)
    channel = _draw(rng, {"Broker": 0.35, "Online": 0.4, "Phone": 0.25}, rows)
    frequency = _draw(rng, {"Monthly": 0.5, "Quarterly": 0.2, "Yearly": 0.3}, rows)
    direct_debit = rng.random(rows) < 0.6
    premium = pd.Series(policy).map({"Motor": 1100, "Home": 750, "Life": 1400, "Pet": 420}).to_numpy()
    loading = rng.normal(0, 0.4, rows)
    cover = pd.Series(policy).map({"Motor": 40_000, "Home": 280_000, "Life": 350_000, "Pet": 9_000}).to_numpy()
    claims = rng.poisson(0.8, rows)
    late = rng.poisson(np.where(direct_debit, 0.4, 1.3))
    satisfaction = (rng.normal(7.2, 1.9, rows) - 0.4 * claims).clip(1, 10)
    days_held = rng.integers(0, 3650, rows)
    lapsed = _outcome(
        rng,
        -1.9
        + 0.5 * late
        - 0.35 * (satisfaction - 7)
        - 0.025 * (age - 47)
        + 1.0 * loading
        + 0.6 * (channel == "Online")
        + 0.7 * ((frequency == "Monthly") & ~direct_debit)
        - 0.0002 * days_held,
    )
    return pd.DataFrame(
        {
            "Policy ID": [f"P-{10001 + row}" for row in range(rows)],
            "Age": age,
            "Gender": _draw(rng, {"Female": 0.5, "Male": 0.5}, rows),
            "Country": _draw(rng, {"England": 0.45, "Scotland": 0.22, "Wales": 0.15, "Ireland": 0.18}, rows),
            "Marital Status": _draw(rng, {"Married": 0.5, "Single": 0.3, "Divorced": 0.14, "Widowed": 0.06}, rows),
            "Household Income": _with_blanks(rng, rng.lognormal(10.9, 0.5, rows), 0.02),
            "Policy Type": policy,
            "Sales Channel": channel,
            "Payment Frequency": frequency,
            "Direct Debit": np.where(direct_debit, "Yes", "No"),
            "Annual Premium": (premium * np.exp(loading)).round(2),
            "Coverage Amount": (cover * rng.lognormal(0, 0.45, rows)).round(-2).astype(int),
            "Claims Filed": claims,
            "Late Payments": late,
            "Satisfaction Rating": _with_blanks(rng, satisfaction, 0.03),
            "Start Date": (pd.Timestamp("2024-12-31") - pd.to_timedelta(days_held, unit="D")).strftime("%Y-%m-%d"),
            "Lapsed": np.where(lapsed, "Yes", "No"),
        }
    )


def savers() -> pd.DataFrame:
    """2,500 credit-union members, with terse headers and the 0/1 label `closed`."""
    rng = np.random.default_rng(6106)
    rows = 2500
    age = rng.normal(46, 16, rows).clip(18, 90).astype(int)
    years = np.minimum(rng.gamma(2, 5, rows).astype(int), age - 18)
    products = 1 + rng.binomial(5, 0.27, rows)
    deposits = rng.lognormal(9.5, 1.2, rows).round(2)
    direct_deposit = rng.binomial(1, 0.55, rows)
    app = rng.binomial(1, np.where(age < 50, 0.75, 0.4))
    transactions = rng.poisson(rng.gamma(3, 7 + 5 * direct_deposit))
    bounced = rng.poisson(0.4, rows)
    province = _draw(rng, {"ON": 0.3, "BC": 0.2, "AB": 0.17, "QC": 0.15, "MB": 0.1, "NS": 0.08}, rows)
    closed = _outcome(
        rng,
        0.3
        - 0.45 * products
        - 0.05 * years
        - 0.8 * direct_deposit
        - 0.3 * app
        - 0.015 * transactions
        - 0.3 * (np.log(deposits) - 9.5)
        + 0.6 * bounced
        + 0.5 * (province == "AB"),
    )
    return pd.DataFrame(
        {
            "acct_no": 510001 + np.arange(rows),
            "age": age,
            "sex": _draw(rng, {"F": 0.51, "M": 0.49}, rows),
            "home_prov": province,
            "acct_type": _draw(rng, {"personal": 0.62, "joint": 0.26, "business": 0.12}, rows),
            "yrs_member": years,
            "n_prod": products,
            "dep_bal": deposits,
            "loan_bal": (rng.lognormal(9.8, 0.9, rows) * rng.binomial(1, 0.4, rows)).round(2),
            "cr_score": _with_blanks(rng, (rng.normal(715, 70, rows) - 25 * bounced).clip(300, 900), 0.025),
            "dir_dep": direct_deposit,
            "mob_app": app,
            "n_txn": transactions,
            "nsf_cnt": bounced,
            "closed": closed.astype(int),
        }
    )

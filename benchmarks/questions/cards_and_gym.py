"""Two seeded, made-up customer tables for the held-out questions. No row is a real person."""

import numpy as np
import pandas as pd


def _happens(rng: np.random.Generator, log_odds: np.ndarray) -> np.ndarray:
    return rng.random(len(log_odds)) < 1 / (1 + np.exp(-log_odds))


def cards() -> pd.DataFrame:
    """3,000 card holders, with abbreviated column names, a label in words and some blanks."""
    rng, n = np.random.default_rng(3), 3000
    age = rng.normal(46, 10, n).clip(22, 78).round().astype(int)
    card = rng.choice(4, n, p=[0.68, 0.17, 0.10, 0.05])
    income = rng.choice(5, n, p=[0.32, 0.22, 0.17, 0.18, 0.11])
    limit = rng.lognormal(8.2 + 0.25 * income + 0.25 * card, 0.5).clip(1400, 35000).round(-1)
    revolving = np.where(rng.random(n) < 0.22, 0, limit * rng.beta(1.6, 3.2, n)).round()
    products = rng.integers(1, 7, n)
    inactive = rng.binomial(6, 0.36, n)
    contacts = rng.binomial(6, 0.4, n)
    count = rng.normal(72 - 3 * inactive, 22).clip(10, 140).round().astype(int)
    left = _happens(
        rng,
        -2.6
        - 0.045 * (count - 65)
        + 0.45 * (inactive - 2)
        + 0.5 * (contacts - 2.4)
        - 0.3 * (products - 3.5)
        + 1.2 * (revolving == 0),
    )
    incomes = np.array(["Less than $40K", "$40K - $60K", "$60K - $80K", "$80K - $120K", "$120K +"])
    schooling = ["High School", "College", "Graduate", "Doctorate", "Uneducated"]
    table = pd.DataFrame(
        {
            "CLIENTNUM": 708_000_000 + rng.choice(9_000_000, n, replace=False),
            "Attrition_Flag": np.where(left, "Attrited Customer", "Existing Customer"),
            "Cust_Age": age,
            "Gender": rng.choice(["F", "M"], n, p=[0.53, 0.47]),
            "Dependent_count": rng.binomial(5, 0.42, n),
            "Education_Lvl": rng.choice(schooling, n, p=[0.27, 0.22, 0.32, 0.06, 0.13]),
            "Marital_Status": rng.choice(["Married", "Single", "Divorced"], n, p=[0.49, 0.39, 0.12]),
            "Income_Cat": incomes[income],
            "Card_Category": np.array(["Blue", "Silver", "Gold", "Platinum"])[card],
            "Months_on_book": rng.normal(13 + age / 2, 9).clip(12, 60).round().astype(int),
            "Num_Products": products,
            "Months_Inactive_12_mon": inactive,
            "Contacts_Count_12_mon": contacts,
            "Credit_Limit": limit,
            "Total_Revolving_Bal": revolving.astype(int),
            "Total_Trans_Amt": (count * rng.lognormal(4.1, 0.45, n)).round().astype(int),
            "Total_Trans_Ct": count,
            "Avg_Util_Ratio": (revolving / limit).round(3),
        }
    )
    for column, share in {"Education_Lvl": 0.06, "Income_Cat": 0.04, "Credit_Limit": 0.015}.items():
        table[column] = table[column].mask(rng.random(n) < share)
    return table


def gym() -> pd.DataFrame:
    """2,000 gym members, with ids from 1, snake_case columns and a TRUE/FALSE label."""
    rng, n = np.random.default_rng(5), 2000
    age = (18 + rng.gamma(3, 6, n)).clip(18, 79).astype(int)
    plan = rng.choice(3, n, p=[0.45, 0.35, 0.2])
    contract = rng.choice(3, n, p=[0.5, 0.2, 0.3])
    country = rng.choice(6, n, p=[0.24, 0.2, 0.16, 0.15, 0.13, 0.12])
    tenure = (1 + rng.exponential(18, n)).clip(1, 96).astype(int)
    visits = rng.gamma(2.5, 0.85, n).clip(0, 7).round(1)
    away = rng.exponential(28 / (visits + 0.4)).clip(0, 180).astype(int)
    distance = rng.lognormal(1.2, 0.75, n).clip(0.2, 40).round(1)
    trainer = rng.random(n) < 0.12 + 0.12 * plan
    late = rng.poisson(0.55, n)
    fee = (np.array([25, 42, 68])[plan] - 2.5 * contract + rng.normal(0, 3, n)).round(2)
    cancelled = _happens(
        rng,
        -0.2
        - 0.55 * visits
        + 0.025 * away
        + 0.08 * distance
        - 0.025 * tenure
        + 1.1 * (contract == 0)
        - 0.9 * trainer
        + 0.45 * late
        - 0.02 * (age - 35)
        + 0.4 * (country == 1),
    )
    return pd.DataFrame(
        {
            "member_id": np.arange(1, n + 1),
            "age": age,
            "gender": rng.choice(["female", "male"], n),
            "country": np.array(["Germany", "Poland", "Netherlands", "Portugal", "Sweden", "Turkey"])[country],
            "plan": np.array(["basic", "standard", "premium"])[plan],
            "contract_type": np.array(["monthly", "quarterly", "annual"])[contract],
            "monthly_fee": fee,
            "tenure_months": tenure,
            "visits_per_week": visits,
            "days_since_last_visit": away,
            "distance_km": distance,
            "has_personal_trainer": np.where(trainer, "TRUE", "FALSE"),
            "uses_app": np.where(rng.random(n) < 0.6, "TRUE", "FALSE"),
            "late_payments": late,
            "signup_channel": rng.choice(["online", "walk_in", "referral", "corporate"], n, p=[0.4, 0.27, 0.2, 0.13]),
            "cancelled": np.where(cancelled, "TRUE", "FALSE"),
        }
    )

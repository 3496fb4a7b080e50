"""Three seeded, made-up tables of other trades for the question sets. No row is a real person."""

import numpy as np
import pandas as pd
from banks import happens


def staff(rows: int = 2500, seed: int = 11) -> pd.DataFrame:
    """Return HR attrition data: overtime, low satisfaction and junior jobs drive leaving."""
    rng = np.random.default_rng(seed)
    departments = {
        "Sales Executive": "Sales",
        "Sales Representative": "Sales",
        "Software Engineer": "Engineering",
        "QA Analyst": "Engineering",
        "Support Agent": "Operations",
        "Logistics Planner": "Operations",
        "Accountant": "Finance",
        "Recruiter": "Human Resources",
    }
    role = rng.choice(list(departments), rows, p=[0.16, 0.1, 0.22, 0.1, 0.16, 0.1, 0.1, 0.06])
    age = rng.normal(37, 9, rows).clip(19, 60).astype(int)
    years = np.minimum(rng.gamma(1.8, 4, rows).astype(int), age - 18)
    level = (1 + years / 7 + rng.normal(0.3, 0.8, rows)).clip(1, 5).astype(int)
    table = pd.DataFrame(
        {
            "EmployeeNumber": np.arange(1001, 1001 + rows),
            "Age": age,
            "Gender": rng.choice(["Male", "Female"], rows, p=[0.56, 0.44]),
            "MaritalStatus": rng.choice(["Single", "Married", "Divorced"], rows, p=[0.33, 0.47, 0.2]),
            "Department": [departments[name] for name in role],
            "JobRole": role,
            "JobLevel": level,
            "EducationField": rng.choice(["Business", "Technical", "Sciences", "Arts"], rows),
            "BusinessTravel": rng.choice(
                ["Non-Travel", "Travel_Rarely", "Travel_Frequently"], rows, p=[0.15, 0.65, 0.2]
            ),
            "DistanceFromHome": rng.gamma(1.5, 6, rows).clip(1, 40).astype(int),
            "MonthlyIncome": ((900 + 2400 * level) * rng.lognormal(0, 0.2, rows)).astype(int),
            "PercentSalaryHike": rng.integers(2, 21, rows),
            "StockOptionLevel": rng.choice(4, rows, p=[0.43, 0.38, 0.12, 0.07]),
            "OverTime": rng.choice(["Yes", "No"], rows, p=[0.28, 0.72]),
            "JobSatisfaction": rng.choice([1, 2, 3, 4], rows, p=[0.18, 0.2, 0.31, 0.31]),
            "WorkLifeBalance": rng.choice([1, 2, 3, 4], rows, p=[0.08, 0.24, 0.55, 0.13]),
            "PerformanceRating": rng.choice([2, 3, 4], rows, p=[0.1, 0.72, 0.18]),
            "TrainingTimesLastYear": rng.binomial(6, 0.45, rows),
            "YearsAtCompany": years,
            "YearsSinceLastPromotion": rng.binomial(years, 0.3),
        }
    )
    log_odds = (
        -0.3
        + 1.4 * (table.OverTime == "Yes")
        + 0.7 * (table.BusinessTravel == "Travel_Frequently")
        + 0.6 * (table.MaritalStatus == "Single")
        + 0.8 * (role == "Sales Representative")
        + 0.8 * (years < 2)
        + 0.035 * table.DistanceFromHome
        - 0.45 * table.JobSatisfaction
        - 0.35 * level
        - 0.3 * table.StockOptionLevel
        - 0.2 * table.WorkLifeBalance
    )
    table["Attrition"] = np.where(happens(rng, log_odds), "Yes", "No")
    return table


def shoppers(rows: int = 2500, seed: int = 12) -> pd.DataFrame:
    """Return e-commerce churn data, with abbreviated names and blanks in three columns."""
    rng = np.random.default_rng(seed)
    orders = 1 + rng.negative_binomial(2, 0.35, rows)
    table = pd.DataFrame(
        {
            "cust_id": np.arange(50001, 50001 + rows),
            "gender": rng.choice(["F", "M"], rows),
            "marital_status": rng.choice(["Single", "Married", "Divorced"], rows, p=[0.35, 0.5, 0.15]),
            "city_tier": rng.choice([1, 2, 3], rows, p=[0.55, 0.15, 0.3]),
            "tenure_mths": rng.gamma(1.3, 9, rows).clip(0, 60).astype(int),
            "pref_login_device": rng.choice(["Phone", "Computer", "Tablet"], rows, p=[0.6, 0.3, 0.1]),
            "pref_pay_mode": rng.choice(
                ["Debit Card", "Credit Card", "E-wallet", "UPI", "COD"],
                rows,
                p=[0.35, 0.3, 0.13, 0.1, 0.12],
            ),
            "pref_order_cat": rng.choice(["Electronics", "Fashion", "Grocery", "Home", "Beauty"], rows),
            "wh_to_home_km": rng.gamma(3, 5, rows).clip(1, 80).round(),
            "hrs_on_app": rng.normal(3, 0.9, rows).clip(0, 6).round(1),
            "num_devices": rng.integers(1, 7, rows),
            "csat_score": rng.choice([1, 2, 3, 4, 5], rows, p=[0.12, 0.13, 0.3, 0.25, 0.2]),
            "complain": rng.binomial(1, 0.27, rows),
            "order_cnt": orders,
            "avg_order_val": rng.lognormal(4, 0.5, rows).round(2),
            "coupons_used": rng.binomial(orders, 0.35),
            "days_since_last_ord": rng.gamma(1.4, 14, rows).round(),
            "cashback_amt": (rng.normal(140, 35, rows) + 7 * orders).clip(0).round(2),
        }
    )
    log_odds = (
        -0.7
        + 1.4 * table.complain
        + 0.5 * (table.pref_pay_mode == "COD")
        + 0.6 * (table.pref_order_cat == "Electronics")
        + 0.5 * (table.marital_status == "Single")
        + 0.25 * table.city_tier
        + 0.02 * table.days_since_last_ord
        + 0.02 * table.wh_to_home_km
        - 0.12 * table.tenure_mths
        - 0.25 * table.csat_score
        - 0.005 * table.cashback_amt
    )
    table["churn"] = happens(rng, log_odds).astype(int)
    for column in ("wh_to_home_km", "hrs_on_app", "days_since_last_ord"):
        table[column] = table[column].mask(rng.random(rows) < 0.04)
    return table


def mobile(rows: int = 2500, seed: int = 13) -> pd.DataFrame:
    """Return US telecom data: service calls, heavy day use and the international plan drive churn."""
    rng = np.random.default_rng(seed)
    states = "AZ CA CO FL GA IL IN MA MI MN NC NJ NV NY OH OR PA TX VA WA".split()  # noqa: SIM905
    table = pd.DataFrame(
        {
            "Account ID": [f"AC-{number}" for number in range(10001, 10001 + rows)],
            "State": rng.choice(states, rows),
            "Account length": rng.normal(100, 40, rows).clip(1).astype(int),
            "Area code": rng.choice([408, 415, 510], rows, p=[0.25, 0.5, 0.25]),
        }
    )
    plans = {"International plan": 0.11, "Voice mail plan": 0.28, "Unlimited data plan": 0.4, "Family plan": 0.33}
    for plan, share in plans.items():
        table[plan] = np.where(rng.random(rows) < share, "Yes", "No")
    table["Number vmail messages"] = rng.poisson(28, rows) * (table["Voice mail plan"] == "Yes")
    usage = {
        "day": (180, 54, 100, 0.17),
        "eve": (200, 50, 100, 0.085),
        "night": (200, 50, 100, 0.045),
        "intl": (10, 2.8, 4.5, 0.27),
    }
    for period, (mean, spread, calls, price) in usage.items():
        minutes = rng.normal(mean, spread, rows).clip(0).round(1)
        table[f"Total {period} minutes"] = minutes
        table[f"Total {period} calls"] = rng.poisson(calls, rows)
        table[f"Total {period} charge"] = (minutes * price).round(2)
    table["Customer service calls"] = rng.poisson(1.6, rows)
    log_odds = (
        -2.7
        + 1.9 * (table["International plan"] == "Yes")
        + 2.5 * (table["Customer service calls"] >= 4)
        + 0.035 * (table["Total day minutes"] - 210).clip(0)
        + 0.005 * (table["Total eve minutes"] - 200)
        + 0.6 * table.State.isin(["NJ", "CA", "TX"])
        - 0.7 * (table["Voice mail plan"] == "Yes")
        - 0.5 * (table["Family plan"] == "Yes")
    )
    table["Churn"] = happens(rng, log_odds)
    return table

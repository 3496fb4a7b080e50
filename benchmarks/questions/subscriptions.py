"""Three seeded, made-up tables of subscribers for the question sets. No row is a real person."""

import numpy as np
import pandas as pd
from banks import happens

ROWS = 2500


def _dates(rng: np.random.Generator, days: int) -> pd.DatetimeIndex:
    return pd.Timestamp("2024-12-30") - pd.to_timedelta(rng.integers(0, days, ROWS), "D")


def streaming() -> pd.DataFrame:
    rng = np.random.default_rng(21)
    table = pd.DataFrame(
        {
            "CustomerID": [f"U{number:05}" for number in range(ROWS)],
            "Age": rng.integers(18, 70, ROWS),
            "Gender": rng.choice(["Male", "Female"], ROWS),
            "Region": rng.choice(["North America", "Europe", "Asia", "South America"], ROWS),
            "SubscriptionType": rng.choice(["Basic", "Standard", "Premium"], ROWS),
            "Contract Length": rng.choice(["Monthly", "Quarterly", "Annual"], ROWS),
            "PaymentMethod": rng.choice(["Credit card", "PayPal", "Bank transfer", "Gift card"], ROWS),
            "AccountAge": rng.integers(1, 120, ROWS),
            "Usage Frequency": rng.integers(1, 30, ROWS),
            "Support Calls": rng.poisson(2, ROWS),
            "Payment Delay": rng.integers(0, 30, ROWS),
            "Total Spend": rng.uniform(100, 1000, ROWS).round(2),
            "Last Interaction": rng.integers(1, 30, ROWS),
            "ViewingHoursPerWeek": rng.gamma(4, 4, ROWS).round(1),
            "DeviceRegistered": rng.choice(["TV", "Mobile", "Tablet", "Computer"], ROWS),
            "GenrePreference": rng.choice(["Drama", "Comedy", "Sci-Fi", "Action"], ROWS),
            "UserRating": rng.uniform(1, 5, ROWS).round(1),
            "ParentalControl": rng.choice(["Yes", "No"], ROWS),
            "AutoRenew": rng.choice(["Yes", "No"], ROWS),
            "SignupDate": _dates(rng, 2000),
        }
    )
    left = happens(rng, -2.2 + 0.3 * table["Support Calls"] + 0.9 * (table["Contract Length"] == "Monthly"))
    return table.assign(Churn=left.astype(int))


def insurance() -> pd.DataFrame:
    rng = np.random.default_rng(22)
    table = pd.DataFrame(
        {
            "Policy ID": [f"P-{10001 + number}" for number in range(ROWS)],
            "Age": rng.integers(19, 86, ROWS),
            "Gender": rng.choice(["Male", "Female"], ROWS),
            "Country": rng.choice(["England", "Scotland", "Wales", "Ireland"], ROWS),
            "Marital Status": rng.choice(["Married", "Single", "Widowed", "Divorced"], ROWS),
            "Household Income": np.where(rng.random(ROWS) < 0.02, np.nan, rng.lognormal(10.9, 0.5, ROWS).round()),
            "Policy Type": rng.choice(["Motor", "Life", "Home", "Pet"], ROWS),
            "Sales Channel": rng.choice(["Online", "Broker", "Phone"], ROWS),
            "Payment Frequency": rng.choice(["Monthly", "Quarterly", "Yearly"], ROWS),
            "Direct Debit": rng.choice(["Yes", "No"], ROWS),
            "Annual Premium": rng.lognormal(6.8, 0.5, ROWS).round(2),
            "Coverage Amount": rng.lognormal(11.6, 0.9, ROWS).round(-2),
            "Claims Filed": rng.poisson(1, ROWS),
            "Late Payments": rng.poisson(0.7, ROWS),
            "Satisfaction Rating": np.where(rng.random(ROWS) < 0.03, np.nan, 1 + rng.binomial(9, 0.63, ROWS)),
            "Start Date": _dates(rng, 3650),
        }
    )
    left = happens(rng, -2.2 + 0.6 * table["Late Payments"] + 0.8 * (table["Direct Debit"] == "No"))
    return table.assign(Lapsed=np.where(left, "Yes", "No"))


def gym() -> pd.DataFrame:
    rng = np.random.default_rng(23)
    table = pd.DataFrame(
        {
            "member_id": 1 + np.arange(ROWS),
            "age": rng.integers(19, 70, ROWS),
            "gender": rng.choice(["female", "male"], ROWS),
            "country": rng.choice(["Portugal", "Sweden", "Poland", "Netherlands", "Turkey", "Germany"], ROWS),
            "plan": rng.choice(["basic", "standard", "premium"], ROWS),
            "contract_type": rng.choice(["monthly", "quarterly", "annual"], ROWS),
            "monthly_fee": rng.uniform(12, 75, ROWS).round(2),
            "tenure_months": rng.geometric(1 / 18, ROWS),
            "visits_per_week": rng.gamma(3, 0.7, ROWS).round(1),
            "days_since_last_visit": rng.geometric(1 / 14, ROWS) - 1,
            "distance_km": rng.lognormal(1.2, 0.7, ROWS).round(1),
            "has_personal_trainer": rng.random(ROWS) < 0.2,
            "uses_app": rng.random(ROWS) < 0.6,
            "late_payments": rng.poisson(0.5, ROWS),
            "signup_channel": rng.choice(["corporate", "online", "walk_in", "referral"], ROWS),
        }
    )
    return table.assign(cancelled=happens(rng, 0.6 - 0.5 * table.visits_per_week - table.has_personal_trainer))

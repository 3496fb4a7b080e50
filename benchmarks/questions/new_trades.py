"""Two seeded, made-up tables for the question sets: a building society and a business bank. No row is real."""

import numpy as np
import pandas as pd
from banks import happens

ROWS = 3000
EXTRACTED = pd.Timestamp("2025-06-30")


def mortgages() -> pd.DataFrame:
    rng = np.random.default_rng(41)
    value = rng.lognormal(12.5, 0.4, ROWS).round(-3)
    ltv = (15 + 80 * rng.beta(3, 2.2, ROWS)).round(1)
    product = rng.choice(["2yr Fixed", "5yr Fixed", "Tracker", "SVR"], ROWS, p=[0.33, 0.42, 0.13, 0.12])
    deal_left = rng.integers(0, np.where(product == "5yr Fixed", 60, 24))
    regions = ["North West", "Yorkshire", "Midlands", "London", "South East", "Wales", "Scotland"]
    table = pd.DataFrame(
        {
            "MEMBER_NO": [f"M{400100 + 7 * number}" for number in range(ROWS)],
            "BORROWER_AGE": rng.integers(23, 72, ROWS),
            "REGION": rng.choice(regions, ROWS, p=[0.24, 0.22, 0.18, 0.08, 0.12, 0.08, 0.08]),
            "BUYER_TYPE": rng.choice(["First Time Buyer", "Home Mover", "Remortgage", "Buy to Let"], ROWS),
            "ORIG_CHANNEL": rng.choice(["Broker", "Branch", "Online"], ROWS, p=[0.6, 0.25, 0.15]),
            "COMPLETION_DT": EXTRACTED - pd.to_timedelta(rng.integers(90, 4000, ROWS), "D"),
            "PRODUCT_TYPE": product,
            "REPAY_METHOD": rng.choice(["Repayment", "Interest Only"], ROWS, p=[0.84, 0.16]),
            "INT_RATE_PCT": (rng.normal(4.3, 0.8, ROWS) + 3 * (product == "SVR")).round(2),
            "MTHS_TO_DEAL_END": np.where(product == "SVR", np.nan, deal_left),
            "OUTSTANDING_BAL": (value * ltv / 100).round(2),
            "PROPERTY_VAL": value,
            "LTV_PCT": ltv,
            "GROSS_INCOME": np.where(rng.random(ROWS) < 0.04, np.nan, rng.lognormal(10.9, 0.4, ROWS).round(-2)),
            "SAVINGS_BAL": np.where(rng.random(ROWS) < 0.55, 0, rng.lognormal(8.8, 1.2, ROWS).round(2)),
            "ARREARS_MTHS": rng.choice([0, 1, 2, 3, 4], ROWS, p=[0.92, 0.04, 0.02, 0.01, 0.01]),
            "COMPLAINTS_12M": rng.poisson(0.15, ROWS),
            "OVERPAID_FLG": rng.choice(["Y", "N"], ROWS, p=[0.22, 0.78]),
            "MKTG_CONSENT": rng.choice(["Y", "N"], ROWS, p=[0.64, 0.36]),
        }
    )
    left = happens(
        rng,
        -2.9
        + 1.6 * (table.MTHS_TO_DEAL_END <= 4)
        + 0.35 * (table.INT_RATE_PCT - 4.3)
        + 0.8 * (table.ORIG_CHANNEL == "Broker")
        + 0.7 * table.COMPLAINTS_12M
        + 0.5 * (table.OVERPAID_FLG == "Y")
        - 0.6 * (table.SAVINGS_BAL > 0),
    )
    return table.assign(REDEEMED_FLG=np.where(left, "Y", "N"))


def businesses() -> pd.DataFrame:
    rng = np.random.default_rng(42)
    turnover = rng.lognormal(12.8, 1.2, ROWS).round(-2)
    sectors = ["Retail", "Construction", "Hospitality", "Professional Services", "Manufacturing", "Transport"]
    managers = ["A. Okafor", "B. Lindqvist", "C. Mehta", "D. Walsh", "E. Novak", "F. Duarte"]
    table = pd.DataFrame(
        {
            "client_ref": [f"BB-{20001 + number}" for number in range(ROWS)],
            "sector": rng.choice(sectors, ROWS),
            "legal_form": rng.choice(["Ltd", "Sole Trader", "Partnership"], ROWS, p=[0.6, 0.28, 0.12]),
            "branch": rng.choice(["Leeds", "Bristol", "Glasgow", "Birmingham", "Cardiff"], ROWS),
            "rm_name": rng.choice(managers, ROWS),
            "tariff": rng.choice(["Startup", "Standard", "Plus"], ROWS, p=[0.2, 0.55, 0.25]),
            "employees": 1 + rng.poisson(turnover / 90_000),
            "annual_turnover": turnover,
            "yrs_with_bank": rng.gamma(2, 3, ROWS).round(1),
            "avg_credit_bal": (turnover * rng.lognormal(-2.6, 0.8, ROWS)).round(2),
            "od_limit": np.where(rng.random(ROWS) < 0.5, 0, (turnover * 0.05).round(-2)),
            "loan_outstanding": np.where(rng.random(ROWS) < 0.68, 0, (turnover * rng.uniform(0.05, 0.5, ROWS)).round()),
            "fee_income_12m": (turnover**0.5 * rng.lognormal(0.2, 0.4, ROWS)).round(2),
            "txns_per_month": rng.poisson(rng.gamma(3, 30, ROWS)),
            "has_card_terminal": rng.binomial(1, 0.38, ROWS),
            "acct_software_linked": rng.binomial(1, 0.45, ROWS),
            "loan_declined_12m": rng.binomial(1, 0.08, ROWS),
            "days_since_rm_contact": rng.geometric(1 / 110, ROWS),
            "nps_score": np.where(rng.random(ROWS) < 0.3, np.nan, rng.binomial(10, rng.beta(6, 2.5, ROWS))),
        }
    )
    left = happens(
        rng,
        -1.3
        + 1.4 * table.loan_declined_12m
        + 0.004 * table.days_since_rm_contact
        + 0.6 * (table.tariff == "Startup")
        - 0.25 * (table.nps_score.fillna(7) - 7)
        - 0.08 * table.yrs_with_bank
        - 0.7 * table.acct_software_linked
        - 0.6 * (table.loan_outstanding > 0),
    )
    return table.assign(switched_out=left.astype(int))

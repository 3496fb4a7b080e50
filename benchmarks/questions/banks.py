"""Seeded, made-up banks for the question sets. No row is a real person."""

import numpy as np
import pandas as pd


def happens(rng: np.random.Generator, log_odds: np.ndarray) -> np.ndarray:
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
    left = happens(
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


def churners() -> pd.DataFrame:
    """The same card holders, with fuller names and three derived columns."""
    rng, table = np.random.default_rng(4), cards()
    names = {
        "Cust_Age": "Customer_Age",
        "Education_Lvl": "Education_Level",
        "Income_Cat": "Income_Category",
        "Num_Products": "Total_Relationship_Count",
        "Avg_Util_Ratio": "Avg_Utilization_Ratio",
    }
    changes = {f"Total_{what}_Chng_Q4_Q1": rng.gamma(9, 0.08, len(table)).round(3) for what in ("Amt", "Ct")}
    return table.rename(columns=names).assign(Avg_Open_To_Buy=table.Credit_Limit - table.Total_Revolving_Bal, **changes)


def _draw(rng: np.random.Generator, shares: dict[str, float], rows: int) -> np.ndarray:
    return rng.choice(list(shares), size=rows, p=list(shares.values()))


def _outcome(rng: np.random.Generator, log_odds: np.ndarray) -> np.ndarray:
    return happens(rng, log_odds + rng.normal(0, 0.5, len(log_odds)))


def _with_blanks(rng: np.random.Generator, values: np.ndarray, share: float) -> pd.Series:
    return pd.Series(values).round().astype("Int64").mask(rng.random(len(values)) < share)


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

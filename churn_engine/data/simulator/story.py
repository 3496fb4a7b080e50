"""What is planted in the simulated bank for an analyst to find.

Each effect is sized so that an ordinary significance test finds it among 3,000 clients, and for no model's score.
"""

import numpy as np
import pandas as pd

FEE_REGION = "West"
FEE_MONTHS = 3  # the data's last quarter
MONTHLY_FEE = 15.0
PEAK_TENURE = 4  # months after joining, when a welcome offer ends
POCKET_INCOME = "High"
POCKET_PRODUCTS = 2  # at most: their main bank is elsewhere


def pays_new_fee(people: pd.DataFrame, months: int) -> np.ndarray:
    """Months by clients: who is charged the monthly account fee that one region brings in."""
    return np.outer(np.arange(months) >= months - FEE_MONTHS, people["region"] == FEE_REGION)


def planted_log_odds(people: pd.DataFrame, products: np.ndarray, tenure: np.ndarray) -> np.ndarray:
    """Months by clients, like `tenure`: what the fee, the early peak and the pocket add to the log-odds of leaving."""
    early_peak = np.exp(-(((tenure - PEAK_TENURE) / 2.5) ** 2))
    in_pocket = (people["income_level"] == POCKET_INCOME).to_numpy() & (products <= POCKET_PRODUCTS)
    return np.asarray(1.6 * pays_new_fee(people, len(tenure)) + 2.0 * early_peak + 1.9 * in_pocket)

import numpy as np
import pandas as pd


def small_table():
    """Clients with blanks, awkward headers and ties, as a user might bring them."""
    rng = np.random.default_rng(5)
    size = 600
    age = rng.integers(18, 80, size)
    return pd.DataFrame(
        {
            "Customer ID": [f"{number:05d}" for number in range(size)],
            "Age": age,
            "Balance": np.where(rng.random(size) < 0.1, np.nan, rng.integers(0, 40, size) * 250.5),
            'Plan "{x}"?': rng.choice(["Gold", "O'Neill", "=1+1", None], size),
            "Region": rng.choice(["North", "South", "West"], size),
            "Newsletter": rng.choice(["Yes", "No", None], size),
            "Relationship Manager": rng.choice(["Ada Byron", "Bo Diddley"], size),
            "Churn": np.where(rng.random(size) < age / 150, "Yes", "No"),
        }
    )

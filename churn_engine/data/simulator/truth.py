"""What no real bank knows about its clients. It serves to judge the models and is never one of their inputs."""

import numpy as np
import pandas as pd

from churn_engine.data.simulator.lives import draw_lives, emotions
from churn_engine.data.simulator.settings import Simulation


def hidden_truth(simulation: Simulation) -> pd.DataFrame:
    """Each client-month's true `literacy` (0 to 1), `emotion`, and whether that is `negative`."""
    lives = draw_lives(simulation)
    step, client = np.nonzero(lives.present)
    emotion = emotions(lives.mood[step, client])
    truth = {
        **lives.keys(step, client),
        "literacy": lives.people["literacy"].to_numpy()[client],
        "emotion": emotion,
        "negative": np.isin(emotion, ["anger", "sadness"]),
    }
    return pd.DataFrame(truth).sort_values(["client_id", "month"], ignore_index=True)

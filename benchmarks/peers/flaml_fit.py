"""FLAML with 30 seconds: python flaml_fit.py TRAIN TEST SCORES LABEL [COLUMN TO LEAVE OUT ...]"""

import sys

import pandas as pd
from flaml import AutoML

train_path, test_path, scores_path, label, *left_out = sys.argv[1:]
train, test = (pd.read_csv(path, na_values=" ").drop(columns=left_out) for path in (train_path, test_path))
automl = AutoML(task="classification", metric="roc_auc", time_budget=30, verbose=0)
automl.fit(train.drop(columns=label), train[label].isin([1, "Yes"]).astype(int))
pd.DataFrame({"churn_probability": automl.predict_proba(test)[:, 1]}).to_csv(scores_path)

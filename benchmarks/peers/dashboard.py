"""The bank table to a served explainerdashboard: python dashboard.py CSV default|fastest PORT"""

import sys

import pandas as pd
from explainerdashboard import ClassifierExplainer, ExplainerDashboard
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

FASTEST = {"shap_interaction": False, "decision_trees": False}

path, form, port = sys.argv[1:]
table = pd.read_csv(path, index_col="CustomerId").drop(columns=["RowNumber", "Surname"])
inputs = pd.get_dummies(table.drop(columns="Exited"), dtype=int)
train, test, train_label, test_label = train_test_split(inputs, table["Exited"], test_size=0.2, random_state=0)
explainer = ClassifierExplainer(XGBClassifier().fit(train, train_label), test, test_label, cats=["Geography", "Gender"])
dashboard = ExplainerDashboard(explainer, **(FASTEST if form == "fastest" else {}))
# Its own `run` listens on every address.
dashboard.flask_server().run(host="127.0.0.1", port=int(port))

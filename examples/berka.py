"""Builds the cascade from a real bank's 1993 and judges it on what left from 1 January to 30 March 1994.

    python examples/berka.py FOLDER

The data is the PKDD'99 financial data set by Petr Berka and Marta Sochorova. FOLDER gets the converted tables, the
workspace and the export.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score, r2_score

from churn_engine.workspace.workspace import Workspace
from tools.view import View

SOURCE = Path(os.environ.get("CHURN_ASSISTANT_SHARED", "../shared")) / "data" / "berka"
SNAPSHOT, JUDGED_UNTIL = pd.Timestamp("1993-12-31"), pd.Timestamp("1994-03-30")
OPERATIONS = {"PREVOD NA UCET": "transfer", "PREVOD Z UCTU": "collection", "VKLAD": "deposit", "VYBER": "withdrawal"}
PURPOSES = {"DUCHOD": "pension", "UROK": "interest", "SLUZBY": "fee", "SANKC. UROK": "penalty"}
STATEMENTS = {"POPLATEK MESICNE": "monthly", "POPLATEK TYDNE": "weekly", "POPLATEK PO OBRATU": "per transaction"}


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(SOURCE / name, sep=";")


def day(yymmdd: pd.Series) -> pd.Series:
    return pd.to_datetime(yymmdd.astype(str), format="%y%m%d")


def convert() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The owners of the accounts that were open at the snapshot, and all their transactions."""
    accounts = read("account.asc").drop(columns="district_id")
    owners = (
        read("disp.asc")
        .query("type == 'OWNER'")
        .merge(accounts[day(accounts["date"]) <= SNAPSHOT])
        .merge(read("client.asc"))
        .merge(read("district.asc"), left_on="district_id", right_on="A1")
    )
    clients = owners[["client_id"]].assign(
        # A birth number is YYMMDD, with 50 added to a woman's month.
        age=SNAPSHOT.year - 1900 - owners["birth_number"] // 10_000,
        gender=np.where(owners["birth_number"] // 100 % 100 > 50, "Female", "Male"),
        region=owners["A3"],
        statements=owners["frequency"].map(STATEMENTS),
    )
    ledger = read("trans_subset.csv.gz").merge(owners[["account_id", "client_id"]])
    transactions = ledger[["client_id", "balance"]].assign(
        date=day(ledger["date"]),
        amount=ledger["amount"].where(ledger["type"] == "PRIJEM", -ledger["amount"]),
        institution=ledger["bank"],
        kind=ledger["k_symbol"].map(PURPOSES).fillna(ledger["operation"].map(OPERATIONS)),
    )
    return clients, transactions


def build(folder: Path, clients: pd.DataFrame, transactions: pd.DataFrame) -> pd.DataFrame:
    """The export of a workspace that is given nothing after the snapshot."""
    tables, export = folder / "tables", folder / "scores.csv"
    tables.mkdir(parents=True, exist_ok=True)
    clients.to_csv(tables / "clients.csv", index=False)
    transactions[transactions["date"] <= SNAPSHOT].to_csv(tables / "transactions.csv", index=False)
    program = Path(sys.executable).with_name("churn-assistant")
    for command in (["build", tables], ["export", export]):
        subprocess.run([program, *command, "--workspace", folder / "workspace"], check=True, stdout=sys.stderr)
    # The export has no range, so that comes from the stored scores.
    view = View.now(Workspace(folder / "workspace"))
    ranges = view.frame("SELECT client_id::BIGINT AS client_id, _amount_low, _amount_high FROM clients")
    return pd.read_csv(export).merge(ranges).set_index("client_id")


def sent(transactions: pd.DataFrame, after: pd.Timestamp, until: pd.Timestamp) -> pd.DataFrame:
    """Each sender's total, and the bank that got most of it. Plain pandas, so that the engine does not judge itself."""
    transfers = transactions.query("kind == 'transfer' and @after < date <= @until")
    by_bank = -transfers.pivot_table("amount", "client_id", "institution", "sum", fill_value=0)
    return pd.DataFrame({"amount": by_bank.sum(axis=1), "bank": by_bank.idxmax(axis=1)})


def judge(scores: pd.DataFrame, transactions: pd.DataFrame) -> pd.DataFrame:
    """The cascade beside the rule "as in the last 90 days"."""
    before = sent(transactions, SNAPSHOT - pd.Timedelta(days=90), SNAPSHOT).reindex(scores.index)
    after = sent(transactions, SNAPSHOT, JUDGED_UNTIL).reindex(scores.index)
    did, does = before["amount"].notna(), after["amount"].notna()

    def figures(risk: pd.Series, amount: pd.Series, expected: pd.Series, bank: pd.Series) -> dict[str, float]:
        return {
            "PR-AUC": average_precision_score(does, risk),
            "PR-AUC, no recent outflow": average_precision_score(does[~did], risk[~did]),
            "amount, log R²": r2_score(np.log1p(after["amount"][does]), np.log1p(amount[does])),
            "expected outflow over actual": expected.sum() / after["amount"].sum(),
            "destination macro-F1, repeat senders": f1_score(
                after["bank"][did & does], bank[did & does], average="macro"
            ),
        }

    columns = ["outflow_probability", "predicted_amount", "expected_outflow", "destination"]
    rule = figures(did, before["amount"].fillna(before["amount"].median()), before["amount"], before["bank"])
    inside = after["amount"].between(scores["_amount_low"], scores["_amount_high"])[does].mean()
    cascade = figures(*(scores[name] for name in columns)) | {"inside the 80% range": inside}
    return pd.DataFrame({"cascade": cascade, "rule": rule})


def main(folder: Path) -> pd.DataFrame:
    clients, transactions = convert()
    return judge(build(folder, clients, transactions), transactions)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(main(Path(sys.argv[1])).round(3).to_string())

"""Which client-months are scored, and the day on which each is seen."""

import numpy as np
import pandas as pd

from churn_engine.data.bank import Bank
from churn_engine.errors import UserError

STRAY_SHARE, STRAY_GAP = 0.01, pd.Timedelta(days=366)


def has_snapshots(bank: Bank) -> bool:
    """Whether clients are seen month by month."""
    return bank.has_months or (bank.transactions is not None and bank.last_date is not None)


def client_rows(bank: Bank) -> pd.DataFrame:
    """The clients table, with one row for each row of the features and the same index.

    A table without months is repeated for each month from a client's first transaction to the data's last month.
    """
    clients = bank.clients.reset_index(drop=True)
    if bank.has_months or bank.transactions is None or bank.last_date is None:
        return clients
    last = np.datetime64(bank.last_date, "M")
    first_seen = bank.transactions.groupby("client_id")["date"].min().reindex(clients["client_id"])
    first = np.fmin(first_seen.to_numpy().astype("datetime64[M]"), last)
    rows = clients.loc[clients.index.repeat((last - first).astype(int) + 1)]
    months = first[rows.index] + rows.groupby(level=0).cumcount().to_numpy().astype("timedelta64[M]")
    rows.insert(1, "month", months.astype(bank.transactions["date"].dtype))
    return rows.reset_index(drop=True)


def refuse_stray_dates(bank: Bank) -> None:
    """Without months in the clients table, one mistyped year would give every client decades of empty rows."""
    if bank.has_months or bank.transactions is None:
        return
    dates = pd.concat(table["date"] for table in (bank.transactions, bank.activity) if table is not None)
    latest = dates[dates >= dates.quantile(1 - STRAY_SHARE, interpolation="lower")].drop_duplicates().sort_values()
    if len(strays := latest[latest.diff() > STRAY_GAP]):
        raise UserError(
            f"A few transactions or activity records are dated {strays.iloc[0]:%Y-%m-%d} or later, over a year after "
            "all the others. Correct or remove them."
        )


def snapshot_dates(months: pd.Series, bank: Bank) -> pd.Series:
    """Each month's last day, or the data's last date in a month that is not over."""
    return (months + pd.offsets.MonthEnd(0)).clip(upper=bank.last_date)

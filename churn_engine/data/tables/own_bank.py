"""Telling the bank's own name among the institutions, lest moves between a client's accounts count as outflows."""

from collections.abc import Collection

import pandas as pd

from churn_engine.cascade.outflows import destinations, qualifying_outflows
from churn_engine.data.report import examples, quoted
from churn_engine.data.sheet import Sheet
from churn_engine.settings import CascadeSettings

FEWEST_TRANSFERS = 10
RETURNED_SHARE = 0.3  # the others may be payments to the bank's other clients
FEWEST_SENDERS, FEWEST_DESTINATIONS = 50, 4
DOMINANT_SHARE, DOMINANT_LEAD = 0.5, 3


def with_own_bank(sheet: Sheet, transactions: pd.DataFrame, settings: CascadeSettings) -> CascadeSettings:
    """The settings with the names that the transactions show to be this bank's. A doubtful one is asked about."""
    outflows = qualifying_outflows(transactions, settings)
    if names := _returning(outflows, transactions, settings):
        sheet.report.warn(
            f"{examples(names)} was taken for this bank, since money sent there arrives the same day in another of "
            "the client's accounts. Those transfers are no outflow."
        )
        return settings.model_copy(update={"own_bank": (*settings.own_bank, *names)})
    senders = outflows.groupby("destination")["client_id"].nunique().sort_values(ascending=False)
    everyone = outflows["client_id"].nunique()
    if settings.own_bank or everyone < FEWEST_SENDERS or len(senders) < FEWEST_DESTINATIONS:
        return settings
    if senders.iloc[0] > max(DOMINANT_SHARE * everyone, DOMINANT_LEAD * senders.iloc[1]):
        name = senders.index[0]
        raise sheet.error(
            f"{senders.iloc[0]:,} of the {everyone:,} clients who send money use {name!r}, which may be this bank",
            f"Give this bank's name, be it that or another, as own_bank = [{quoted(name)}] under [cascade] in "
            "workspace.toml",
        )
    return settings


def names_of_own_bank(transactions: pd.DataFrame, settings: CascadeSettings, given: Collection[str]) -> list[str]:
    """The institutions, as spelled, that the settings take for outside ones but the money or `given` shows are not."""
    returning = _returning(qualifying_outflows(transactions, settings), transactions, settings)
    wider = settings.model_copy(update={"own_bank": (*settings.own_bank, *returning, *given)})
    spelled = transactions["institution"].dropna().drop_duplicates()
    return sorted(spelled[destinations(spelled, settings).notna() & destinations(spelled, wider).isna()])


def _returning(outflows: pd.DataFrame, transactions: pd.DataFrame, settings: CascadeSettings) -> list[str]:
    """Destinations whose debits come back to the client that day: from the same name, or into another product."""
    keys = ["client_id", "date", "amount"]
    credits = transactions[transactions["amount"] > 0].reindex(columns=[*keys, "institution", "product"])
    sent = outflows.assign(row=outflows.index, product=transactions.get("product"))
    pairs = sent.merge(credits.drop_duplicates(), on=keys, suffixes=("", "_in"))
    source = destinations(pairs["institution"], settings)
    moved = source.isna() & pairs["product_in"].notna() & (pairs["product"] != pairs["product_in"])
    returned = pairs[(source == pairs["destination"]) | moved].drop_duplicates("row")["destination"].value_counts()
    share = returned / outflows["destination"].value_counts().reindex(returned.index)
    return sorted(returned.index[(returned >= FEWEST_TRANSFERS) & (share >= RETURNED_SHARE)])

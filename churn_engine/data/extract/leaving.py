"""Who left and when: by a closing date, by the last account's closing, or by silence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from churn_engine.data.extract import columns
from churn_engine.data.extract.accounts import held, last_closings
from churn_engine.data.extract.columns import WORDS, read_days
from churn_engine.data.extract.records import Book, Months, month_of, months_between
from churn_engine.data.mapping.labels import MOST_LABEL_VALUES, label_rank, leaving_values
from churn_engine.data.parsing.text import flags
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import mentions
from churn_engine.features.timeline import CLIENT
from churn_engine.settings import Definition, ExtractSettings

DISPUTED_SHARE = 0.2


@dataclass(frozen=True)
class Closings:
    """By client. One who has left may have no `day`, and a closing that is booked ahead is not done."""

    definition: Definition
    words: str
    has_left: pd.Series
    day: pd.Series
    is_done: pd.Series


@dataclass(frozen=True)
class Stays:
    """The months in which each client was one, with the month of leaving marked, and the counts to reconcile."""

    months: Months
    left: np.ndarray
    counts: dict[str, int]


def find_closings(
    sheet: Sheet, book: Book, accounts: pd.DataFrame | None, settings: ExtractSettings, *, has_events: bool
) -> Closings | None:
    """None where nothing says who left, or where a label says it better."""
    own, by_accounts = _own_closings(sheet, settings), None
    if accounts is not None:
        words = "A client has left when their last account closes; closing one of several is not leaving."
        by_accounts = Closings("accounts", words, *last_closings(accounts, book))
    found = [closings for closings in (own, by_accounts) if closings]
    if chosen := settings.derived_by or settings.left_by or (settings.closing_column and "closing date"):
        if not (named := [closings for closings in found if closings.definition == chosen]):
            needed = "an accounts table" if chosen == "accounts" else "the clients' closing date"
            raise sheet.error(f"who left is told by {needed}, which is not there", "Add it, or build anew without it")
        return named[0]
    found = [closings for closings in found if closings.has_left.any()]
    if (label := plain_label(sheet)) is not None:
        is_dated = has_events or accounts is not None
        found = [c for c in found if is_dated and c.day.count() and not _disputed(label, c.has_left)]
    if len(found) > 1 and _disputed(found[0].has_left, found[1].has_left):
        cause = (
            f"{found[0].has_left.sum():,} clients have a closing date, {found[1].has_left.sum():,} have closed all "
            f"their accounts, and only {(found[0].has_left & found[1].has_left).sum():,} are the same"
        )
        remedy = 'Say who left with left_by = "closing date" or "accounts" under [extract] in workspace.toml'
        raise sheet.error(cause, remedy)
    return next(iter(found), None)


def _own_closings(sheet: Sheet, settings: ExtractSettings) -> Closings | None:
    if settings.closing_column:
        header = sheet.find(settings.closing_column)
    else:
        header = columns.closing_header(sheet, "Name one with --target", WORDS["one_product"])
    if header is None:
        return None
    day, status = read_days(sheet, header), columns.closed_by_status(sheet)
    has_left = day.notna()
    # An "active" flag may say that a client banks little, and not that they have gone.
    if status and status[1][has_left].mean() > 1 - DISPUTED_SHARE and not mentions(status[0], ["active"]):
        has_left |= status[1]
    else:
        status = None
    words = f"A client has left in the month of their {header!r}."
    return Closings("closing date", words, has_left, day, columns.have_happened(day, status))


def is_told_by_status(sheet: Sheet, closings: Closings) -> bool:
    """Whether a column that would be taken for the label names the same leavers."""
    label = plain_label(sheet, least_rank=1)
    return label is not None and not _disputed(label, closings.has_left)


def plain_label(sheet: Sheet, least_rank: int = 2) -> pd.Series | None:
    for header in sheet.cells:
        is_short = sheet.cells[header].dtype.kind != "M" and sheet.cells[header].nunique() <= MOST_LABEL_VALUES
        if is_short and label_rank(header, values := flags(sheet.cells[header])) >= least_rank:
            return values.isin(leaving_values(header, values))
    return None


def _disputed(one: pd.Series, other: pd.Series) -> bool:
    return bool((one != other).sum() > DISPUTED_SHARE * (one | other).sum())


def stays_until_closing(
    closings: Closings,
    joined: pd.Series,
    last_seen: pd.Series,
    accounts: pd.DataFrame | None,
    span: tuple[pd.Timestamp, pd.Timestamp],
) -> Stays:
    """A leaver without a day left when last seen. One who was never seen cannot be placed, and is left out.

    The ledger may end before the last closings. One in a later month is no leaver yet, but must not be called either.
    """
    start, now = (np.datetime64(day, "M") for day in span)
    day = closings.day.fillna(last_seen.where(closings.has_left))
    is_lost = (closings.has_left & day.isna()).to_numpy()
    if closings.definition == "accounts" and accounts is not None:
        without_account = ~joined.index.isin(accounts[CLIENT])
    else:
        without_account = np.zeros(len(day), bool)
    is_booked = (day > span[1]) & ~closings.is_done
    has_gone_since = (month_of(day) > now) & ~is_booked.to_numpy()
    leaves = month_of(day.mask(is_booked | has_gone_since))
    first = np.fmax(np.fmin(month_of(joined.fillna(span[0])), leaves), start)
    last = np.where(is_lost | without_account, np.datetime64("NaT", "M"), np.fmin(leaves, now))
    last = last - has_gone_since.astype("timedelta64[M]")
    months = months_between(first, last, span[1])
    returned = 0
    if closings.definition == "accounts" and accounts is not None:
        is_client = (held(accounts, months, 1) > 0) | (months.month == last[months.client])
        is_client |= held(accounts.assign(closed=pd.NaT), months) == 0  # joined before the first account opened
        returned, months = len(np.unique(months.client[~is_client])), months.where(is_client)
    counts = {
        "Clients in the extract": len(day),
        "Still clients": int((np.isnat(leaves) & (last >= first) & ~has_gone_since).sum()),
        "Left during the history": int((leaves >= start).sum()),
        "Left before it starts": int((leaves < start).sum()),
        "Left on an unknown day, and left out": int(is_lost.sum()),
        "Without an account, and left out": int(without_account.sum()),
        "Join after it ends": int((first > now).sum()),
        "Of the leavers, dated by their last transaction": int((day.notna() & closings.day.isna()).sum()),
        "Closing after it ends, and so still clients": int(is_booked.sum()),
        "Closed since it ended, and left out of its last month": int(has_gone_since.sum()),
        "Came back after closing everything, which is not leaving": returned,
    }
    if accounts is not None:
        stayers = accounts[np.isnat(leaves)[accounts[CLIENT]] & accounts["is_closed"]]
        counts["Closed an account and stayed"] = stayers[CLIENT].nunique()
    return Stays(months, months.month == leaves[months.client], counts)


def stays_until_silence(acts: pd.DataFrame, book: Book, silence: int, span: tuple[pd.Timestamp, pd.Timestamp]) -> Stays:
    """A client who comes back after a silence is one again from that month."""
    start, now = (np.datetime64(day, "M") for day in span)
    first = month_of(book.per_client(acts["date"], acts[CLIENT], "min"))
    months = months_between(np.maximum(first, start), np.full(len(first), now), span[1])
    codes, days = pd.factorize(months.days)
    next_days = pd.DatetimeIndex(days) + pd.Timedelta(days=1)
    allowed = (next_days - (next_days - pd.DateOffset(months=silence))).days.to_numpy()[codes]
    is_current = months.timeline(acts).trailing().days_since_last() < allowed
    lapses = ~is_current & np.roll(is_current, 1) & (np.diff(months.client, prepend=-1) == 0)
    current = int((is_current & (months.month == now)).sum())
    counts = {
        "Clients in the extract": len(first),
        "Still clients": current,
        "Silent now": int((first <= now).sum()) - current,
        "Never active, and left out": int((~(first <= now)).sum()),
        "Times that a client fell silent": int(lapses.sum()),
        "Times that one came back": int(
            (is_current & ~np.roll(is_current, 1))[np.diff(months.client, prepend=-1) == 0].sum()
        ),
    }
    kept = is_current | lapses
    return Stays(months.where(kept), lapses[kept], counts)

"""A row for each client and month, from an extract's undated clients and its dated tables."""

import datetime
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from churn_engine.data.extract import columns, others
from churn_engine.data.extract.accounts import OPEN_ACCOUNTS, holdings
from churn_engine.data.extract.balances import month_end_balances
from churn_engine.data.extract.columns import WORDS, read_days
from churn_engine.data.extract.leaving import Closings, Stays, stays_until_closing, stays_until_silence
from churn_engine.data.extract.records import Book, Months, month_of
from churn_engine.data.mapping import describe
from churn_engine.data.parsing.kinds import infer
from churn_engine.data.report import Leaving, TableReport
from churn_engine.data.sheet import Added, Addition, Sheet, added
from churn_engine.data.tables import dating
from churn_engine.data.vocabulary import key, lists, mentions
from churn_engine.features.timeline import CLIENT
from churn_engine.schema import SILENCE_NOTE, Kind
from churn_engine.settings import ColumnSettings, ExtractSettings
from churn_engine.wording import counted

LABEL = "churned"

Lasts = Literal["always", "slow", "today"]
REASONS: dict[Lasts, str] = {
    "slow": "as on the day of the extract, so it describes clients and is no input for past months",
    "today": "as on the day of the extract, so it is blank in past months and is no input",
}


@dataclass(frozen=True)
class Extract:
    """`sheet` has a row for each client of `book`. The other tables carry the clients' numbers."""

    sheet: Sheet
    book: Book
    accounts: pd.DataFrame | None
    tidy: dict[str, pd.DataFrame]  # transactions, activity and balances
    events: dict[str, pd.DataFrame]
    postings: pd.DataFrame | None

    @cached_property
    def opening(self) -> str | None:
        return columns.opening_header(self.sheet, WORDS["one_product"])

    @cached_property
    def acts(self) -> pd.DataFrame:
        """What clients did themselves, which fees and interest are not."""
        found = [pd.DataFrame({CLIENT: np.zeros(0, np.int32), "date": np.zeros(0, "datetime64[us]")})]
        for table in (self.tidy[name] for name in ("transactions", "activity") if name in self.tidy):
            kinds = table["kind"].dropna().unique() if "kind" in table else ()
            passive = [kind for kind in kinds if mentions(str(kind), WORDS["passive_kinds"])]
            found.append((table[~table["kind"].isin(passive)] if passive else table)[[CLIENT, "date"]])
        return pd.concat(found, ignore_index=True)

    @cached_property
    def opened(self) -> pd.Series:
        """The earlier of the client's own opening date and their first account's."""
        days = [read_days(self.sheet, self.opening)]
        if self.accounts is not None:
            days.append(self.book.per_client(self.accounts["opened"], self.accounts[CLIENT], "min"))
        return pd.concat(days, axis=1).min(axis=1)

    @property
    def ledgers(self) -> list[pd.Series]:
        """The dates of the transactions, and of the activity."""
        return [table["date"] for name, table in self.tidy.items() if name != "balances" and len(table)]

    def seen(self, how: str) -> pd.Series:
        return self.book.per_client(self.acts["date"], self.acts[CLIENT], how)

    def monthly(self, months: Months) -> Added:
        """What the dated tables say of each of these months."""
        found = Added() if self.accounts is None else holdings(self.accounts, months)
        for name, events in self.events.items():
            found |= others.summed(name, events, months)
        if others.has_salaries(self.tidy):
            found |= others.salaries(self.tidy["transactions"], months)
        return found


def monthly_sheet(
    extract: Extract, closings: Closings | None, settings: ExtractSettings, inputs: set[str], horizon: int
) -> tuple[Sheet, Leaving]:
    """Without `closings`, leaving is silence. The owner has said that `inputs` hold for every month."""
    span, silence = _span(extract, closings, settings), settings.inactive_months or 0
    joined = extract.opened.fillna(extract.seen("min"))
    if closings:
        stays = stays_until_closing(closings, joined, extract.seen("max"), extract.accounts, span)
        words = closings.words
    else:
        stays = stays_until_silence(extract.acts, extract.book, silence, span)
        words = f"A client has left after {counted(silence, 'month')} without activity. Fees and interest are none."
    months = stays.months
    if not len(months.client):
        raise extract.sheet.error(f"nobody was a client from {span[0]:%Y-%m} to {span[1]:%Y-%m}", "Check its dates")
    label = ColumnSettings(role="label", yes=(1,))
    derived = {
        "month": Addition(pd.Series(months.month.astype("datetime64[us]")), ColumnSettings(role="month")),
        LABEL: Addition(pd.Series(stays.left.astype(int)), label, words if closings else SILENCE_NOTE),
        **_tenure(extract, joined, months),
        **_balance(extract, months),
        **extract.monthly(months),
        **({} if closings else others.recency(extract.acts, months)),
    }
    return _as_sheet(extract, stays, derived, inputs), _described(extract, stays, words, span[0], horizon)


def _span(extract: Extract, closings: Closings | None, settings: ExtractSettings) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The time that the ledger covers, or else that since the first closing which the extract still lists."""
    if ledgers := extract.ledgers:
        start, today = min(dating.edge(days, -1) for days in ledgers), max(dating.edge(days, 1) for days in ledgers)
    else:
        assert closings
        start, today = closings.day.min(), _day_of_extract(extract, closings)
    if (month_end := today + pd.offsets.MonthEnd(0)) - today <= dating.WEEKEND:
        today = month_end
    earliest = today.replace(day=1) - pd.DateOffset(months=settings.history_months - 1)
    return pd.Timestamp(settings.first_month or max(earliest, min(today, start).replace(day=1))), today


def _day_of_extract(extract: Extract, closings: Closings) -> pd.Timestamp:
    """A closing may be booked ahead, so it shows the day only within a month of the other dates."""
    sheet = extract.sheet
    if stated := [header for header in columns.date_headers(sheet) if dating.states_the_day(header)]:
        return pd.Timestamp(read_days(sheet, stated[0]).max())
    past = [extract.opened, *(events["date"] for events in extract.events.values())]
    past += [extract.tidy["balances"]["month"] + pd.offsets.MonthEnd(0)] if "balances" in extract.tidy else []
    booked = closings.day[closings.day <= pd.Timestamp(datetime.date.today())]
    return max(dating.edge(days, 1) for days in (*past, booked if len(booked) else closings.day) if days.count())


def _tenure(extract: Extract, joined: pd.Series, months: Months) -> Added:
    elapsed = (months.month - month_of(joined)[months.client]) / np.timedelta64(1, "M")
    why = "months since " + ("the opening date" if extract.opened.count() else "the client's first record")
    return {"tenure_months": added(elapsed.clip(0), why, "tenure months", meaning="tenure", unit="months")}


def _balance(extract: Extract, months: Months) -> Added:
    if "balances" not in extract.tidy:
        return {}
    window = months.timeline(extract.tidy["balances"], "balance", on="month").calendar()
    total = np.where(window.count, window.total("balance").round(2), np.nan)
    return {"total_balance": added(total, "from the balances table", "total balance", meaning="balance", unit="money")}


def _running_balance(extract: Extract, stays: Stays) -> Added:
    """Gives today's balance its past. It is no input, since the models read the running balance itself."""
    sheet, months = extract.sheet, stays.months
    if "balances" in extract.tidy or extract.postings is None or not extract.postings["balance"].count():
        return {}
    header, todays = sheet.find("total_balance") or columns.balance_header(sheet), None
    if header and (read := infer(sheet, header))[0] == "number":
        todays = read[1].to_numpy(float, na_value=np.nan)
    if (totals := month_end_balances(extract.postings, extract.accounts, months, todays)) is None:
        sheet.report.warn("The running balances do not account for what clients hold, so past balances are unknown.")
        return {}
    has_no_past = np.diff(months.client, prepend=-1) != 0
    totals[stays.left & has_no_past & (totals == 0)] = np.nan
    entry = ColumnSettings(role="ignored", kind="number", meaning="balance", unit="money")
    why = "from the running balances at each month's end, which the models read themselves"
    return {header if header and todays is not None else "total_balance": Addition(pd.Series(totals), entry, why)}


def _as_sheet(extract: Extract, stays: Stays, derived: Added, inputs: set[str]) -> Sheet:
    source, months, id_header = extract.sheet, stays.months, extract.book.id_header
    taken = {key(header) for header in derived}
    cells = source.cells.drop(columns=[id_header, OPEN_ACCOUNTS], errors="ignore")
    monthly = over_months(replace(source, cells=cells), months, stays.left, inputs, extract.opening)
    monthly |= _running_balance(extract, stays)
    monthly = {f"{header}_today" if key(header) in taken else header: column for header, column in monthly.items()}
    client_ids = pd.Series(pd.Categorical.from_codes(months.client, pd.Index(extract.book.ids)))
    report = TableReport(name="clients", source=f"months of {source.report.source}", rows_read=len(client_ids))
    sheet = replace(
        source, cells=pd.DataFrame(index=client_ids.index), report=report, given={}, listed=extract.book.ids
    )
    sheet.add({id_header: Addition(client_ids, ColumnSettings(role="id"), "named as an id")} | monthly | derived)
    return sheet


def _described(extract: Extract, stays: Stays, words: str, start: pd.Timestamp, horizon: int) -> Leaving:
    months = stays.months
    table = pd.DataFrame({"month": months.month.astype("datetime64[s]"), "left": stays.left})
    by_month = table.groupby("month")["left"].agg(["size", "sum"])
    is_censored = ~stays.left & (months.month + np.timedelta64(horizon, "M") > np.datetime64(months.today, "M"))
    # As answers give it: the day of the last record, though a month that lacks only a weekend counts as whole.
    end = max((days.max() for days in extract.ledgers), default=months.today)
    end = end if end.to_period("M") == months.today.to_period("M") else months.today
    return Leaving(
        definition=(
            f"{words} The history runs from {start:%Y-%m} to {end:%Y-%m-%d}. "
            f"{is_censored.sum():,} client-months have under {counted(horizon, 'month')} of follow-up: they are "
            "censored, and not learned from as stayers."
        ),
        first_month=start.date(),
        counts={name: count for name, count in stays.counts.items() if count or name == "Still clients"},
        months={f"{month:%Y-%m}": (size, left) for month, size, left in by_month.itertuples()},
    )


def over_months(sheet: Sheet, months: Months, left: np.ndarray, inputs: set[str], opening: str | None) -> Added:
    """The clients table's columns in each of `months`. They show the day of the extract, which was the past's future.

    The owner has said that `inputs` hold for all months.
    """
    is_latest, found = months.month == np.datetime64(months.today, "M"), Added()
    for header in sheet.cells:
        cells = pd.Series(sheet.cells[header].array.take(months.client))
        if header == opening:
            found[header] = Addition(cells, ColumnSettings(role="ignored"), "gives the tenure")
        elif header in inputs or dating.is_birth(header) or describe.is_identifying_name(header):
            found[header] = Addition(cells)
        else:
            kind, values = infer(sheet, header)
            cells = cells.where(values.notna().to_numpy()[months.client])  # or a bad cell is reported for each month
            if describe.meanings({header: (kind, values)}, ()).get(header) == "age":
                found[header] = Addition(_ages(sheet, values, months), reason="counted back to each month")
            elif (lasts := _lasts(header, kind, values)) == "always":
                found[header] = Addition(cells)
            else:
                is_kept = is_latest | (left & (kind != "number")) | (lasts == "slow")
                if kind == "number" and mentions(header, ["balance"]):  # what closing emptied is unknown
                    is_kept &= ~(left & (values.to_numpy(float, na_value=np.nan)[months.client] == 0))
                cells = cells.astype("Int64") if cells.dtype.kind in "iu" and kind != "number" else cells
                found[header] = Addition(
                    cells.where(is_kept), ColumnSettings(role="ignored", kind=kind), REASONS[lasts]
                )
    return found


def _lasts(header: str, kind: Kind, values: pd.Series) -> Lasts:
    if describe.personal_role(header, kind, values) or mentions(header, lists("roles")["sensitive"]):
        return "always"
    if kind == "date" or mentions(header, WORDS["momentary"]):
        is_fixed = kind != "date" and mentions(header, WORDS["lasting"])
        return "always" if is_fixed else "today"
    if mentions(header, WORDS["lasting"]):
        return "always"
    if kind == "flag" or mentions(header, WORDS["slow"]):
        return "slow"
    return "today" if kind == "number" else "always"


def _ages(sheet: Sheet, todays: pd.Series, months: Months) -> pd.Series:
    """Without a date of birth, a birthday is taken to be half a year before the extract."""
    if birth := dating.birth_dates(sheet, {}):
        return dating.ages(pd.Series(birth[1].to_numpy()[months.client]), pd.Series(months.days))
    ago = np.datetime64(months.today, "M").astype(int) - months.month.astype(int)
    return pd.Series(todays.to_numpy(float, na_value=np.nan)[months.client] - (ago + 6) // 12)

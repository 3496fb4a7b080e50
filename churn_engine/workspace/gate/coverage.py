"""Whom and which months a draft covers, beside the run."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from churn_engine.data.bank import Bank, flag_values
from churn_engine.data.tables.rows import loose_ids
from churn_engine.wording import counted
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.gate.columns import FEWEST_ROWS, MANY_ROWS, NOTABLE_SHARE
from churn_engine.workspace.gate.objections import Objection
from churn_engine.workspace.run import Run, input_table
from churn_engine.workspace.tallies import InputTally, MonthRows, month_rows

# Without its rows, a month of these tables would read as one in which clients did nothing or held nothing.
NEEDED_MONTHLY = ("clients", "transactions", "activity", "balances")
RECENT_MONTHS = 3
THIN, DOUBLED, WHOLE_MONTH = 0.6, 1.75, 0.8


def lost_clients(run: Run, draft: Draft, front: Bank) -> Iterator[str]:
    """Client-months that the draft lacks, and clients who vanish from its latest month without having left."""
    had_months = any(column.role == "month" for column in run.own_columns)
    keys, found = ["client_id", "month"] if had_months else ["client_id"], Counter[str]()
    if had_months and not front.has_months:
        yield f"{run.id} has a row for each client and month, and these files have no months."
        return
    for known in run.parts(input_table("clients"), keys):
        drafted = draft.rows_near(input_table("clients"), known["client_id"], keys)
        found.update(known=len(known), lost=int((~_loose(known).isin(_loose(drafted))).sum()))
    if found["lost"]:
        noun = "client-month" if had_months else "client"
        yield f"These files lack {found['lost']:,} of the {counted(found['known'], noun)} in {run.id}."


def vanished_clients(run: Run, draft: Draft, front: Bank) -> Iterator[str]:
    """The book is the latest month's clients, so a new month that lists few of them would drop the rest."""
    label, then, now = front.label, run.manifest.as_of, front.last_date
    if not (front.has_months and then and now) or (months := 12 * (now.year - then.year) + now.month - then.month) < 1:
        return
    found, columns = Counter[str](), ["client_id", "month", *([label.name] if label else [])]
    for rows in draft.parts(input_table("clients"), columns):
        last = rows.drop_duplicates("client_id", keep="last")
        last = last[flag_values(last[label.name], label) != 1] if label else last
        listed = last["month"][last["month"] >= pd.Timestamp(then.replace(day=1))]
        found.update(gone=int((listed.dt.to_period("M") < now.to_period("M")).sum()))
    if found["gone"] >= max(FEWEST_ROWS, (1 - (1 - NOTABLE_SHARE) ** months) * run.manifest.client_count):
        yield (
            f"{now:%Y-%m} would be the latest month, and it lacks {counted(found['gone'])} who are not known to have "
            f"left, of {run.manifest.client_count:,}."
        )


def stored_rows(run: Run) -> MonthRows:
    counts = MonthRows()
    for name, empty in run.bank([]).tables.items():
        columns = [column for column in ("client_id", "month", "date") if column in empty]
        parts = [run.table(input_table(name))] if name == "context" else run.parts(input_table(name), columns)
        for part in parts:
            counts += month_rows({name: part})
    return counts


def shrunken_tables(before: MonthRows, after: MonthRows) -> Iterator[str]:
    """A month that is delivered again may lose a few rows to corrections."""
    for name in sorted({name for name, _ in before} - {"clients"}):
        months = sorted(month for table, month in before if table == name)
        if short := [month for month in months if after[name, month] < (1 - NOTABLE_SHARE) * before[name, month]]:
            old, new = (sum(rows[name, month] for month in short) for rows in (before, after))
            span = " to ".join(dict.fromkeys(filter(None, (short[0], short[-1]))))
            yield f"The {name} table would go from {counted(old, 'row')} to {new:,}{span and f' in {span}'}."


def uneven_months(run: Run, before: MonthRows, tally: InputTally) -> Iterator[Objection]:
    """New months with far fewer rows than usual, and known months whose rows would be there twice."""
    if run.manifest.as_of is None or (end := tally.front.last_date) is None:
        return
    last, after = pd.Period(run.manifest.as_of, "M"), tally.rows
    recent = [str(month) for month in pd.period_range(end=last, periods=RECENT_MONTHS)]
    for name in NEEDED_MONTHLY:
        usual = min(before[name, month] for month in recent)
        for month in map(str, pd.period_range(last + 1, end.to_period("M"))) if usual else ():
            is_whole = month != f"{end:%Y-%m}" or end.day >= WHOLE_MONTH * end.days_in_month
            if not after[name, month]:
                way_on = f"Deliver each month after {last}, with all of its tables, or pass --accept if it had none."
                yield Objection(f"The data reaches {end:%Y-%m}, but the {name} table has no rows for {month}.", way_on)
                break
            if name != "clients" and is_whole and usual >= MANY_ROWS and after[name, month] < THIN * usual:
                rows = counted(after[name, month], "row")
                yield Objection(f"The {name} table has {rows} for {month}, against {usual:,} or more of late.")
                break
        largest = max((rows for (table, _), rows in before.items() if table == name), default=0)
        doubled = [m for (table, m), rows in sorted(after.items()) if table == name and rows > DOUBLED * largest]
        if doubled and name != "clients" and largest >= MANY_ROWS and _has_as_many_clients(before, after):
            rows = counted(after[name, doubled[0]], "row")
            yield Objection(f"The {name} table would have {rows} for {doubled[0]}, as if they were there twice.")


def missing_tables(run: Run, bank: Bank) -> Iterator[Objection]:
    """Of a bank that is only scored. Among a few clients, a month without a row may be chance."""
    if (end := bank.last_date) is None or run.manifest.as_of is None:
        return
    stored, rows, month = stored_rows(run), month_rows(bank.tables), f"{end:%Y-%m}"
    share = bank.clients["client_id"].nunique() / max(run.manifest.client_count, 1)
    for name in NEEDED_MONTHLY:
        if not rows[name, month] and share * stored[name, f"{run.manifest.as_of:%Y-%m}"] >= MANY_ROWS:
            way_on = "Add that table, or pass --accept if it had none."
            yield Objection(f"These clients have no rows in the {name} table for {month}.", way_on)


def _has_as_many_clients(before: MonthRows, after: MonthRows) -> bool:
    """A bank that has taken in another's clients has their rows too."""
    old, new = (max(rows for (table, _), rows in each.items() if table == "clients") for each in (before, after))
    return new < (1 + 2 * NOTABLE_SHARE) * old


def _loose(keys: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(keys.assign(client_id=loose_ids(keys["client_id"])))

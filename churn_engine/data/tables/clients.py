"""Reading the clients table for a build, and deciding its mapping."""

from dataclasses import dataclass

import pandas as pd

from churn_engine.data.bank import flag_values, with_text
from churn_engine.data.mapping import describe, roles
from churn_engine.data.mapping.id_and_month import SHORTEST_CODE, find_id, find_month, is_varied
from churn_engine.data.mapping.leaks import Outcome
from churn_engine.data.mapping.roles import ColumnDraft, export_name
from churn_engine.data.mapping.twins import warn_of_twins
from churn_engine.data.parsing.kinds import infer, read_as
from churn_engine.data.parsing.text import ids, texts
from churn_engine.data.report import DataReport, examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables import dating
from churn_engine.data.tables.client_keys import Keys, read_keys, with_made_ids
from churn_engine.data.vocabulary import fold
from churn_engine.schema import Column, Kind, Role
from churn_engine.settings import ColumnSettings

CLIENT_ID = Column(name="client_id", kind="text", role="id", title="client id")
MONTH = Column(name="month", kind="date", role="month", title="month")
OPTIONS: dict[Role, str] = {"id": "--id", "label": "--target"}

Entries = dict[str, ColumnSettings]


@dataclass(frozen=True)
class Clients:
    table: pd.DataFrame
    entries: Entries
    report: DataReport


def owners_entries(sheet: Sheet, entries: Entries) -> Entries:
    """The entries that the owner wrote or changed, under this file's headers."""
    return {header: entry for name, entry in entries.items() if entry.edited and (header := sheet.find(name))}


def read_clients(sheet: Sheet, entries: Entries, chosen: dict[Role, str], *, alone: bool) -> Clients:
    """`chosen` holds the columns named by options; `alone` says that no other table refers to these clients."""
    edits = _with_options(sheet, owners_entries(sheet, entries), chosen)
    ours = {entry.role: header for header, (entry, _) in sheet.given.items()}
    id_header, why = (_with_role(sheet, edits, "id"), "named by you")
    if id_header is None and "id" in ours:
        id_header, why = ours["id"], sheet.given[ours["id"]][1]
    if id_header is None:
        id_header, why = find_id(sheet, alone=alone)
    month_header = _with_role(sheet, edits, "month") or ours.get("month")
    month_header = month_header or (find_month(sheet, id_header) if id_header else None)
    keys = read_keys(sheet, id_header, month_header, edits.get(month_header or "", ColumnSettings()).date_format)
    key_columns = {header: key for header, key in ((id_header, CLIENT_ID), (month_header, MONTH)) if header}
    drafts = _read_drafts(sheet, edits, key_columns, keys)
    drafts = _with_dating(sheet, drafts, keys, entries)
    table = keys.joined(sheet, {export_name(header): draft.values for header, draft in drafts.items()})
    for header, draft in drafts.items():
        draft.values = table[export_name(header)]
    if id_header in drafts:
        drafts[id_header].reason = why

    if label := roles.choose_label(sheet, drafts):
        table[export_name(label.header)] = label.values
    roles.decide_roles(sheet, drafts, _outcome(label, table) if label else None)
    warn_of_twins(sheet, drafts.values())
    columns = roles.to_columns(sheet, drafts)
    report = DataReport(
        tables=[sheet.report],
        columns=[CLIENT_ID, *([MONTH] if month_header else []), *columns.values()],
        reasons={"client_id": f"from {id_header}: {why}" if id_header else why}
        | ({"month": f"from {month_header}: clients have a row for each"} if month_header else {})
        | {columns[header].name: draft.reason for header, draft in drafts.items()},
        constant=[
            columns[h].name for h, draft in drafts.items() if h != dating.AS_OF and describe.is_constant(draft.values)
        ],
        leaking=[columns[h].name for h, draft in drafts.items() if draft.leaks],
    )
    edits |= {h: draft.edits for h, draft in drafts.items() if draft.edits != ColumnSettings() and h not in sheet.given}
    decided = {
        h: roles.to_entry(c, edits.get(h)) for h, c in sorted((columns | key_columns).items()) if h != dating.AS_OF
    }
    # Edits to columns that this file lacks are kept for the next, but not as keys, which new rows would be asked for.
    absent = {n: e for n, e in entries.items() if e.edited and e.role not in ("id", "month") and not sheet.find(n)}
    table = with_text(table)
    return Clients(table if id_header else with_made_ids(table, report.columns), absent | decided, report)


def _with_options(sheet: Sheet, edits: Entries, chosen: dict[Role, str]) -> Entries:
    """An option overrules the settings, and is remembered in them."""
    for role, name in chosen.items():
        header = sheet.require(name, f"Give one of them to {OPTIONS[role]}")
        edits = {other: entry for other, entry in edits.items() if entry.role != role or other == header}
        edits[header] = edits.get(header, ColumnSettings()).model_copy(update={"role": role})
    if len({sheet.find(name) for name in chosen.values()}) < len(chosen):
        raise sheet.error("one column cannot be both the id and the label", "Change --id or --target")
    _with_role(sheet, edits, "label")  # refuses two
    if _with_role(sheet, edits, "score"):
        raise sheet.error('the role "score" is for what the models give', 'Use "ignored" in workspace.toml')
    return edits


def _with_role(sheet: Sheet, edits: Entries, role: Role) -> str | None:
    headers = [header for header, entry in edits.items() if entry.role == role]
    if len(headers) > 1:
        raise sheet.error(f"{examples(headers)} all have the role {role!r}", "Keep one in workspace.toml")
    return next(iter(headers), None)


def _read_drafts(sheet: Sheet, edits: Entries, key_columns: dict[str, Column], keys: Keys) -> dict[str, ColumnDraft]:
    """Every column but the keys under our own names, in an order that the file's does not affect."""
    drafts = {}
    for header in sorted(sheet.cells, key=fold):
        entry, key = edits.get(header, ColumnSettings()), key_columns.get(header)
        if key is None:
            drafts[header] = _draft(sheet, header, entry, keys)
        elif header.lower() != key.name:
            role: Role = "id" if key is CLIENT_ID else "ignored"
            drafts[header] = ColumnDraft(
                header, key.kind, keys.table[key.name], entry, role, f"read as the {key.title}"
            )
    names = pd.Series([export_name(header).lower() for header in drafts], dtype="str")
    if names.duplicated().any():
        raise sheet.error(f"two columns would be exported as {examples(names[names.duplicated()])}", "Rename one")
    return drafts


def _draft(sheet: Sheet, header: str, edits: ColumnSettings, keys: Keys) -> ColumnDraft:
    given, note = sheet.given.get(header, (ColumnSettings(), ""))
    entry = given.model_copy(update=edits.model_dump(exclude_defaults=True))
    kind, values = _read_column(sheet, header, entry)
    is_ours = given.role is not None and entry.role == given.role
    reason = note if is_ours else roles.BY_OWNER
    return ColumnDraft(header, kind, keys.sorted(values), entry, entry.role, reason, note=note, is_ours=is_ours)


def _with_dating(sheet: Sheet, drafts: dict[str, ColumnDraft], keys: Keys, entries: Entries) -> dict[str, ColumnDraft]:
    """Adds an age where there is only a date of birth, and without months the day from which dates count."""
    days = {header: draft.values for header, draft in drafts.items() if draft.kind == "date"}
    stated = [header for header in days if dating.states_the_day(header)]
    for header in stated:
        drafts[header].decide("ignored", "gives the day from which the other dates count")
    has_age = "age" in describe.meanings({h: (d.kind, d.values) for h, d in drafts.items()}, ()).values()
    formats = {header: draft.edits.date_format for header, draft in drafts.items()}
    birth = None if has_age or sheet.find("age") else dating.birth_dates(sheet, formats)
    if "month" in keys.table:
        today = dating.month_ends(keys.table)
    elif birth or any(drafts[header].role in (None, "input") for header in days):
        saved = dating.saved_on(sheet, birth[1]) if birth else None
        given = days[stated[0]] if stated else dating.titled_day(sheet, keys.table.index)
        today = dating.as_of(keys.table["client_id"], days, given, saved=saved)
        why = f"the day from which dates and ages count, here {today.max():%Y-%m-%d}"
        drafts[dating.AS_OF] = ColumnDraft(dating.AS_OF, "date", today, role="ignored", reason=why)
    if birth:
        drafts[birth[0]].decide("name", "identifies a person; the models read the age")
        entry = entries["age"] if "age" in entries and entries["age"].edited else ColumnSettings()
        ages = dating.ages(keys.sorted(birth[1]), today)
        drafts["age"] = ColumnDraft("age", "number", ages, entry, entry.role, roles.BY_OWNER, note=dating.AGE_NOTE)
    return {header: drafts[header] for header in sorted(drafts, key=fold)}


def _read_column(sheet: Sheet, header: str, entry: ColumnSettings) -> tuple[Kind, pd.Series]:
    if entry.role == "label":
        return "flag", read_as(sheet, header, "flag")
    kind = "category" if entry.kind == "text" and entry.role == "input" else entry.kind
    if kind:
        return kind, read_as(sheet, header, kind, entry.date_format)
    if entry.role == "name" or (entry.role is None and _identifies(sheet, header)):
        return "text", texts(sheet.cells[header])
    kind, values = infer(sheet, header, entry.date_format)
    if kind == "number" and (entry.role == "manager" or (not entry.role and describe.is_manager_name(header))):
        return "category", ids(sheet, header)
    return kind, values


def _identifies(sheet: Sheet, header: str) -> bool:
    """Under a personal name, short numbers are still counts: `emails` may say how many were sent."""
    if not describe.is_identifying_name(header) or not is_varied(sheet, header):
        return False
    text = texts(sheet.cells[header]).dropna()
    return not (text.str.isdigit().all() and text.str.len().max() < SHORTEST_CODE)


def _outcome(label: ColumnDraft, table: pd.DataFrame) -> Outcome:
    left = flag_values(label.values, Column(name=label.header, kind="flag", role="label", title="", yes=label.yes))
    return Outcome.of(table, left)

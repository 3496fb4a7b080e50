"""Deciding each column's role. What the owner has edited is never overruled."""

from dataclasses import dataclass, field

import pandas as pd

from churn_engine.data.mapping import describe
from churn_engine.data.mapping.labels import distinct_values, find_label, label_rank, leaving_values
from churn_engine.data.mapping.leaks import Outcome, find_leak
from churn_engine.data.parsing.dates import looks_like_dates
from churn_engine.data.parsing.text import flags, truth
from churn_engine.data.report import examples, quoted
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.campaigns import holds_groups
from churn_engine.data.vocabulary import fold, lists, mentions
from churn_engine.schema import SCORE_COLUMNS, Column, Kind, Role, Scalar
from churn_engine.settings import ColumnSettings

RESERVED = {*SCORE_COLUMNS, "client_id", "month"}
BY_OWNER = "set in workspace.toml"


@dataclass
class ColumnDraft:
    """A column of the source while it is being decided."""

    header: str
    kind: Kind
    values: pd.Series
    edits: ColumnSettings = field(default_factory=ColumnSettings)
    role: Role | None = None
    reason: str = ""
    yes: tuple[Scalar, ...] = ()
    leaks: bool = False
    note: str = ""
    is_ours: bool = False  # its role was given when we made it

    def decide(self, role: Role, reason: str) -> None:
        if self.role is None:
            self.role, self.reason = role, reason


def export_name(header: str) -> str:
    return f"input_{header}" if header.lower() in RESERVED or header.startswith("_") else header


def choose_label(sheet: Sheet, drafts: dict[str, ColumnDraft]) -> ColumnDraft | None:
    label = next((draft for draft in drafts.values() if draft.role == "label"), None)
    if label is None:
        found = find_label(sheet, {header: draft.values for header, draft in drafts.items() if draft.role is None})
        if found is None:
            return None
        label = drafts[found]
        label.decide("label", "its name or its values say who left")
    else:  # an earlier file's --target is remembered, and may not fit
        plain = [header for header, draft in drafts.items() if label_rank(header, draft.values) > 1]
        if plain and not label_rank(label.header, label.values):
            sheet.report.warn(f"{label.header!r} is the label by your setting, though {examples(plain)} says who left.")
    if label.kind != "flag":
        label.kind, label.values = "flag", flags(label.values)
    label.yes = _owners_yes(sheet, label) or leaving_values(label.header, label.values)
    if not label.yes and looks_like_dates(pd.Series(distinct_values(label.values), dtype="str")):
        remedy = "Add a column that holds 1 for clients who left and 0 for the others, and give that to --target"
        raise sheet.error(f"{label.header!r} holds dates, and a label says yes or no", remedy)
    if not label.yes:
        cause = f"which values of {label.header!r} mean that a client left is unclear"
        remedy = f'Name another column with --target, or list them as yes under [columns."{label.header}"]'
        raise sheet.error(f"{cause} ({examples(distinct_values(label.values), 6)})", f"{remedy} in workspace.toml")
    label.reason += "" if label.is_ours else f"; left is {examples(label.yes, 6)}"
    return label


def decide_roles(sheet: Sheet, drafts: dict[str, ColumnDraft], outcome: Outcome | None) -> None:
    for draft in drafts.values():
        if draft.is_ours:
            continue
        if draft.role == "input" and outcome and (leak := find_leak(draft.header, draft.values, outcome)):
            sheet.report.warn(f"{draft.header!r} is an input by your setting, but {leak}.")
        if draft.role == "input" and mentions(draft.header, lists("roles")["sensitive"]):
            sheet.report.warn(f"{draft.header!r} is an input by your setting, but looks like a sensitive attribute.")
        if draft.role is None:
            _decide_role(sheet, draft, outcome)
    marks = [*lists("roles")["id"]["marks"], "cd"]
    managers = [draft for draft in drafts.values() if draft.role == "manager"]
    for extra in sorted(managers, key=lambda d: (d.reason != BY_OWNER, mentions(d.header, marks)))[1:]:
        extra.role, extra.reason = "name", "a second column about the manager"


def _decide_role(sheet: Sheet, draft: ColumnDraft, outcome: Outcome | None) -> None:
    facts = draft.header, draft.kind, draft.values
    if holds_groups(draft.header, draft.values):
        draft.decide("ignored", "a campaign's group, which is for measuring the campaign")
    elif personal := describe.personal_role(*facts):
        draft.decide(*personal)
        draft.kind = "text" if draft.role == "name" and not draft.edits.kind else draft.kind
    elif reason := describe.unusable(*facts):
        draft.decide("ignored", reason)
    elif outcome and (leak := find_leak(draft.header, draft.values, outcome)):
        draft.decide("ignored", f"gives the label away: {leak}")
        draft.leaks = True
        remedy = f'If it is known before a client leaves, set role = "input" under {_section(draft)}'
        sheet.report.warn(f"{draft.header!r} gives the label away and was left out: {leak}. {remedy}.")
    draft.decide("input", "")


def _section(draft: ColumnDraft) -> str:
    return f"[columns.{quoted(draft.header)}] in workspace.toml"


def to_columns(sheet: Sheet, drafts: dict[str, ColumnDraft]) -> dict[str, Column]:
    """Each draft's full description, by header. An input's reason becomes that of its domain."""
    placed = describe.domains({h: draft.edits.domain for h, draft in drafts.items() if draft.role == "input"})
    owned = {h: draft.edits.meaning for h, draft in drafts.items() if draft.edits.meaning}
    if len(set(owned.values())) < len(owned):
        raise sheet.error(f"two of {examples(owned, 8)} have one meaning", "Keep one in workspace.toml")
    open_ = {
        h: (d.kind, d.values)
        for h, d in drafts.items()
        if h not in owned and (d.role != "ignored" or d.leaks or d.is_ours)
    }
    meanings = describe.meanings(open_, owned.values()) | owned
    columns = {}
    for header, draft in drafts.items():
        edits, is_input = draft.edits, draft.role == "input"
        domain, why = placed.get(header, (None, draft.reason))
        draft.reason = draft.reason if draft.is_ours else why
        measured = sheet.units.get(header) or describe.unit(header, draft.values) if draft.kind == "number" else None
        columns[header] = Column(
            name=export_name(header),
            kind=draft.kind,
            role=draft.role or "input",
            title=edits.title or describe.title(header),
            domain=domain,
            meaning=meanings.get(header),
            unit=edits.unit or measured,
            currency=sheet.currencies.get(header) or describe.currency(header) if measured == "money" else "",
            yes=draft.yes or _flag_yes(sheet, draft),
            actionable=is_input and (describe.is_actionable(header) if edits.actionable is None else edits.actionable),
            aliases=edits.aliases,
            note=draft.note or sheet.descriptions.get(header, "")
            if draft.role in ("input", "label", "id")
            else draft.reason,
        )
    return columns


def to_entry(column: Column, edits: ColumnSettings | None) -> ColumnSettings:
    """The column's entry in the settings. Only an entry that the owner has not touched is marked as a proposal."""
    decided = column.model_dump(exclude={"name", "note", "currency"}) | {
        "date_format": edits.date_format if edits else None
    }
    if column.role != "input":
        decided["actionable"] = None
    if (
        column.role != "label"
    ):  # else a flag made the label by an edit would bring along a `yes` that never meant "left"
        decided["yes"] = edits.yes if edits else ()
    entry = ColumnSettings(**decided)
    return entry if edits else entry.model_copy(update={"proposal": entry.checksum})


def _owners_yes(sheet: Sheet, draft: ColumnDraft) -> tuple[Scalar, ...]:
    """The owner's `yes` as this file spells it, with any that it has yet to show."""
    wanted, spelled = {_sense(value): value for value in draft.edits.yes}, distinct_values(draft.values)
    present = [value for value in spelled if _sense(value) in wanted]
    unshown = [value for sense, value in wanted.items() if sense not in map(_sense, present)]
    cause = f"{draft.header!r} never holds {examples(unshown)}, given as meaning yes; it holds {examples(spelled, 12)}"
    if unshown and len(spelled) > 1:
        if not present:
            raise sheet.error(cause, f"List the right ones as yes under {_section(draft)}")
        sheet.report.warn(f"{cause}.")
    return (*present, *unshown)


def _sense(value: Scalar) -> bool | str:
    return fold(value) if (answer := truth(value)) is None else answer


def _flag_yes(sheet: Sheet, draft: ColumnDraft) -> tuple[Scalar, ...]:
    if draft.kind != "flag":
        return ()
    spelled = distinct_values(draft.values)
    if not draft.edits.yes and any(truth(value) is None for value in spelled):
        cause = f"which values of the flag {draft.header!r} mean yes is unclear ({examples(spelled)})"
        raise sheet.error(cause, f'List them as yes under [columns."{draft.header}"] in workspace.toml')
    return _owners_yes(sheet, draft) or leaving_values("", draft.values)

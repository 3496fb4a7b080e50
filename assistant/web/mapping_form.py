"""The mapping that the reader proposes for uploaded files, and an analyst's corrections to it."""

import datetime
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

import pandas as pd
from pydantic import ValidationError
from starlette.datastructures import FormData

from churn_engine.data.bank import TABLES
from churn_engine.data.load import Loaded, load_bank
from churn_engine.data.mapping.roles import export_name
from churn_engine.data.parsing.text import categories
from churn_engine.data.report import DataReport
from churn_engine.data.sources.discovery import read_sheets
from churn_engine.data.tables.headers import SHAPES
from churn_engine.errors import UserError
from churn_engine.schema import DOMAINS, Kind
from churn_engine.settings import ColumnSettings, ExtractSettings, Settings, TableSettings
from churn_engine.triad.terms import TERM_TITLES
from churn_engine.workspace.run import Run
from churn_engine.workspace.scoring import load_delivery

SAMPLED_VALUES = 3
SAMPLE_LENGTH = 40
MOST_CHOICES = 30
ROLES = {
    "input": "Model input",
    "label": "Who left",
    "id": "Client id",
    "month": "Month",
    "manager": "Manager",
    "name": "Name or contact",
    "sensitive": "Sensitive",
    "ignored": "Left out",
}
# For each setting of a column that the form can correct, its values and their words.
CHOICES = {
    "role": ROLES,
    "domain": {domain: TERM_TITLES[domain].removesuffix(" agent").capitalize() for domain in DOMAINS},
    "kind": {kind: "Yes or no" if kind == "flag" else kind.capitalize() for kind in get_args(Kind)},
}
# Each format that the reader cannot tell from the values, with a date written in it.
DATE_FORMATS = {
    form: f"{datetime.date(2026, 12, 31):{form}} ({words} first)"
    for words, order in (("day", ["%d", "%m"]), ("month", ["%m", "%d"]))
    for form in (mark.join([*order, year]) for year in ("%Y", "%y") for mark in "/.- ")
} | {"%y%m%d": "261231 (year first)"}
TABLE_COLUMNS = {name: (*shape.filled, *shape.present, *shape.optional) for name, shape in SHAPES.items()}
TABLE_COLUMNS["accounts"] = ("client_id", "opened", "closed")
FORM_TABLES = (*TABLES, "accounts")


@dataclass(frozen=True)
class ProposedColumn:
    header: str
    sample: str
    values: list[str]  # to choose those that mean yes from; empty where there are many
    proposed: ColumnSettings = field(default_factory=ColumnSettings)
    reason: str = ""


@dataclass(frozen=True)
class Proposal:
    """Where reading stopped, it has the `problem`, and the columns as far as they are known."""

    columns: list[ProposedColumn]
    loaded: Loaded | None = None
    problem: str = ""

    @property
    def report(self) -> DataReport | None:
        return self.loaded.report if self.loaded else None


def propose(folder: Path, settings: Settings, refreshed: Run | None) -> Proposal:
    """Files that refresh a run take its columns, so only their reading is proposed."""
    try:
        if refreshed:
            return Proposal([], load_delivery(refreshed, folder, settings))
        loaded = load_bank(folder, settings)
    except UserError as error:
        problem = str(error).replace(f"{folder}{os.sep}", "").replace(str(folder), "the upload")
        return Proposal([] if refreshed else _undecided(folder, settings), problem=problem)
    columns = []
    for header, entry in loaded.settings.columns.items():
        name = {"id": "client_id", "month": "month"}.get(entry.role or "", export_name(header))
        if name in loaded.report.reasons:
            values = loaded.bank.clients[name]
            columns.append(
                ProposedColumn(header, _sample(values), _choices(values), entry, loaded.report.reasons[name])
            )
    keys_first = {"id": 0, "month": 1, "label": 2, "input": 3}
    return Proposal(sorted(columns, key=lambda column: keys_first.get(column.proposed.role or "", 4)), loaded)


def _undecided(folder: Path, settings: Settings) -> list[ProposedColumn]:
    with suppress(UserError):
        if sheet := read_sheets(folder, settings.tables)[0].get("clients"):
            return [ProposedColumn(header, _sample(cells), _choices(cells)) for header, cells in sheet.cells.items()]
    return []


def _sample(values: pd.Series) -> str:
    distinct = values.dropna().drop_duplicates().head(SAMPLED_VALUES + 2).astype(str)
    first = [value[:SAMPLE_LENGTH] for value in distinct if value.strip()]
    return ", ".join(first[:SAMPLED_VALUES]) + (", …" if len(first) > SAMPLED_VALUES else "")


def _choices(values: pd.Series) -> list[str]:
    distinct = values.drop_duplicates()
    return sorted(categories(distinct).dropna().unique()) if len(distinct) <= MOST_CHOICES else []


def for_upload(settings: Settings, files: list[str]) -> Settings:
    """The workspace's settings, without the names of earlier files that this upload lacks."""
    tables = {
        name: spec if spec.file in files else spec.model_copy(update={"file": None})
        for name, spec in settings.tables.items()
    }
    kept = {name: spec for name, spec in tables.items() if name in FORM_TABLES or spec.file or spec.url}
    return settings.model_copy(update={"tables": kept})


def corrected(settings: Settings, form: FormData, files: list[str]) -> Settings:
    """The form can name only uploaded files, and no setting but these: the rest are the operator's."""
    asked = {name: _table(name, settings.tables.get(name, TableSettings()), form, files) for name in FORM_TABLES}
    tables = settings.tables | asked
    headers = [name.removeprefix("role:") for name in form if name.startswith("role:")]
    columns = settings.columns | {header: _column(header, settings.columns.get(header), form) for header in headers}
    own_bank = [name.strip() for name in map(str, form.getlist("own_bank")) if name.strip()]
    cascade = settings.cascade.model_copy(update={"own_bank": tuple(own_bank)} if "own_bank" in form else {})
    return settings.model_copy(
        update={
            "cascade": cascade,
            "extract": _extract(settings.extract, form),
            "tables": {name: spec for name, spec in tables.items() if spec != TableSettings()},
            "columns": {header: entry for header, entry in columns.items() if entry != ColumnSettings()},
        }
    )


def _extract(extract: ExtractSettings, form: FormData) -> ExtractSettings:
    given = {name: form[name] or None for name in ("inactive_months", "left_by") if name in form}
    try:
        return ExtractSettings.model_validate(extract.model_dump() | given)
    except ValidationError as error:
        raise UserError("The months of silence must be a whole number from 1, or blank.") from error


def _table(name: str, spec: TableSettings, form: FormData, files: list[str]) -> TableSettings:
    given: dict[str, object] = {
        setting: form.get(f"{setting}:{name}") or None for setting in ("file", "sheet", "date_format", "decimal")
    }
    if given["file"] not in (None, *files):
        raise UserError(f"{given['file']} is not among the uploaded files. Upload it with the others.")
    asked = {ours: form.get(f"column:{name}:{ours}") for ours in TABLE_COLUMNS.get(name, ())}
    given["columns"] = {ours: theirs for ours, theirs in (spec.columns | asked).items() if theirs}
    if name == "transactions":
        chosen = {key.removeprefix("payee:"): role for key, role in form.items() if key.startswith("payee:") and role}
        given["payees"] = spec.payees | chosen
    return TableSettings.model_validate(
        spec.model_dump() | given | ({"url": None, "query": None} if given["file"] else {})
    )


def _column(header: str, entry: ColumnSettings | None, form: FormData) -> ColumnSettings:
    kept = entry.model_dump(exclude={"proposal"}) if entry and entry.edited else {}
    given = {setting: form.get(f"{setting}:{header}") or None for setting in CHOICES}
    yes = [value for value in form.getlist(f"yes:{header}") if value]
    return ColumnSettings.model_validate(kept | given | {"yes": yes})

"""All that a tool may see: one run, the caller's rows, the settings and documents, and the records up to a position."""

import datetime
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, Self

import duckdb
import pandas as pd

from churn_engine import pipeline
from churn_engine.errors import Unsupported, UserError
from churn_engine.settings import Settings
from churn_engine.stage import Inputs, source_among
from churn_engine.workspace.contacts import back_on, ruling, standing
from churn_engine.workspace.erasure.erased import Erasure
from churn_engine.workspace.manifest import MAX_LISTED_VALUES, ProfiledColumn
from churn_engine.workspace.records import Entry, Records
from churn_engine.workspace.run import Run
from churn_engine.workspace.workspace import Workspace, parse_settings
from tools.access.caller import OPERATOR, Caller, ViewKey
from tools.access.catalog import Catalog
from tools.access.database import Cursor, Database, database, quoted
from tools.access.turns import Turn

DEFAULT_ROWS = 25
SAMPLE = 20_000


class View:
    """`whole` is for downloads: lists are then not cut to their first rows."""

    def __init__(self, workspace: Workspace, key: ViewKey, *, whole: bool = False) -> None:
        self.key = key
        self.caller = key.caller
        self._workspace = workspace
        self._whole = whole
        self._run = workspace.run(key.run)
        self.manifest = self._run.manifest
        self.cache_folder = workspace.records.scratch / "cache"  # for what can be computed again
        self.kinds_read: set[str | None] = set()  # of log entries, or None for all. Only they make `key.position` count
        self._clients: dict[str, dict[str, Any]] = {}
        self.runs_read = {key.run}  # with any that it asked for and that is no longer kept
        self.stage, self.reports, self.require = self._run.stage, self._run.reports, self._run.require
        self.churn_model, self.churn_source = self._run.churn_model, source_among(self._run.manifest.stages)

    @classmethod
    def now(cls, workspace: Workspace, caller: Caller = OPERATOR, *, whole: bool = False) -> Self:
        key = ViewKey(
            run=workspace.run().id,
            caller=caller,
            settings=workspace.keep_settings(),
            documents=workspace.keep_documents(),
            position=workspace.records.head()[0],
            asked_on=datetime.datetime.now(datetime.UTC).date(),
        )
        return cls(workspace, key, whole=whole)

    def as_in(self, turn: Turn) -> "View":
        """The view that an earlier turn had."""
        return View(self._workspace, turn.view)

    def until(self, position: int) -> "View":
        """This view as it was before the records went beyond a position."""
        return View(self._workspace, self.key.model_copy(update={"position": min(position, self.key.position)}))

    @property
    def is_refreshed(self) -> bool:
        return self.manifest.trained_in != self.key.run

    @cached_property
    def at_training(self) -> "View":
        """The caller's view of the run that fitted the models."""
        return self._of_run(self.manifest.trained_in) if self.is_refreshed else self

    def of_run(self, run_id: str) -> "View | None":
        """The caller's view of another run, unless that is no longer kept."""
        self.runs_read.add(run_id)
        return self._of_run(run_id) if run_id in self._workspace.run_ids() else None

    def _of_run(self, run_id: str) -> "View":
        self.runs_read.add(run_id)
        return View(self._workspace, self.key.model_copy(update={"run": run_id}))

    @cached_property
    def deliveries(self) -> list["View"]:
        """The caller's view after each delivery of a table without months, oldest first. Empty until there are two."""
        earlier = list(filter(None, map(self.of_run, self._run.earlier_deliveries)))
        return [*earlier, self] if earlier else []

    @cached_property
    def settings(self) -> Settings:
        """The workspace's settings. Those that the models were built with are in `manifest`."""
        return parse_settings(self._workspace.records.content(self.key.settings))

    @cached_property
    def shared_catalog(self) -> Catalog:
        """One object for all views of a run, settings and book, by which a cache can be keyed. It reads no rows."""
        return _catalog(self._run, self._workspace.records.content(self.key.settings), self.caller.book)

    @cached_property
    def catalog(self) -> Catalog:
        return self.shared_catalog.over(self.rows, self.manifest.as_of)

    def row_limit(self, asked: int | None) -> int:
        return asked or (2**62 if self._whole else DEFAULT_ROWS)

    def _execute(self, sql: str, parameters: Sequence[Any], clients: Collection[str] | None) -> Cursor:
        try:
            return database(self._run, self.caller.book).execute(sql, parameters, clients)
        except (duckdb.IOException, duckdb.InvalidInputException, UserError):
            if now := self._run.rewritten():
                self._run = now
                return self._execute(sql, parameters, clients)
            self._run.check()  # names a file that was damaged after its first use
            raise

    def rows(self, sql: str, parameters: Sequence[Any] = (), *, client: str | None = None) -> list[tuple[Any, ...]]:
        """Runs SQL on the caller's rows of `clients` (the latest month), `history`, `transactions` and `activity`.

        A query about one `client` names them, so that a large run opens only their part.
        """
        return self._execute(sql, parameters, None if client is None else [client]).fetchall()

    def frame(self, sql: str, parameters: Sequence[Any] = (), *, client: str | None = None) -> pd.DataFrame:
        return self._execute(sql, parameters, None if client is None else [client]).df()

    def empty(self, table: str) -> pd.DataFrame:
        """A table's columns, with no rows. Do not change the result."""
        known = self.shared_catalog.empty_tables
        if table not in known:
            known[table] = self.frame(f"FROM {table} LIMIT 0", client="")  # one part of a large run shows them
        return known[table]

    @property
    def all_rows(self) -> str:
        """The table with a row for every client and month."""
        return "history" if self.manifest.has_history else "clients"

    def has_table(self, name: str) -> bool:
        return self._run.has(f"inputs/{name}.parquet")

    def require_history(self) -> None:
        if not self.manifest.has_history:
            raise Unsupported("This data has one row per client. A history needs a month column, or transactions.")

    def find_client(self, text: str) -> str | None:
        """The id, as the data spells it, of a client of any month whom the caller may see.

        Case and leading zeros do not count, as in `loose_ids`, unless they tell two clients apart.
        """
        if not text:
            return None
        exact, loose = "client_id = ?", "ltrim(lower(client_id), '0') = ltrim(lower(?), '0')"
        for table, test in dict.fromkeys([("clients", exact), (self.all_rows, exact), (self.all_rows, loose)]):
            sql = f"SELECT DISTINCT client_id FROM {table} WHERE {test} LIMIT 2"
            if found := self.rows(sql, [text], client=text):
                return str(found[0][0]) if len(found) == 1 else None
        return None

    def client(self, client_id: str) -> dict[str, Any]:
        """A client's row in the latest month. A client in another book looks the same as one who does not exist."""
        if client_id not in self._clients:
            self._clients |= _by_id(self._execute("FROM clients WHERE client_id = ?", [client_id], [client_id]))
        if client_id in self._clients:
            return dict(self._clients[client_id])
        known = self.find_client(client_id)
        if known is None:
            raise UserError(f"There is no client {client_id} in {'your book' if self.caller.book else 'this data'}.")
        if known == client_id:
            raise UserError(f"Client {known} is not in the latest month. Ask for their history instead.")
        return self.client(known)

    def clients(self, client_ids: Collection[str]) -> dict[str, dict[str, Any]]:
        """The latest rows of those among these clients whom the caller may see, by id."""
        return _by_id(self._execute("FROM clients WHERE client_id IN (SELECT unnest(?))", [[*client_ids]], client_ids))

    def client_rows(self, table: str, client_ids: Collection[str]) -> pd.DataFrame:
        """Their rows of an input table, such as `calls`. It is empty where the data has no such table."""
        if not self.has_table(table):
            return pd.DataFrame()
        return self._run.table(f"inputs/{table}.parquet", self._current(client_ids))

    def inputs(self, client_ids: Collection[str]) -> Inputs:
        """The stored features and scores of those among these clients whom the caller may see, in order of id."""
        return self._run.latest_inputs(client_ids if self.caller.book is None else self._current(client_ids))

    def _current(self, client_ids: Collection[str], table: str = "clients") -> set[str]:
        """Those of these clients who are in the caller's latest month, or in another table."""
        if not client_ids:
            return set()
        sql = f"SELECT client_id FROM {table} WHERE client_id IN (SELECT unnest(?::VARCHAR[]))"
        return {client_id for (client_id,) in self._execute(sql, [[*client_ids]], client_ids).fetchall()}

    def sample(self, columns: Sequence[str]) -> pd.DataFrame:
        """These columns for up to `SAMPLE` of the caller's clients, always the same ones. Do not change the result."""
        return _sample(self._run, self.caller.book, tuple(columns))

    def changed(self, stored: Inputs, values: Mapping[str, pd.Series]) -> Inputs:
        """Rows from `inputs` with new values (on the same index) for input columns, literacy or voice."""
        signals = {name: column for name, column in values.items() if name in stored.scores}
        clients = stored.clients.assign(**{name: values[name] for name in values.keys() - signals.keys()})
        return self._run.with_clients(replace(stored, clients=clients, scores=stored.scores.assign(**signals)))

    def rescored(self, inputs: Inputs) -> Inputs:
        """Literacy and voice stay as they are given."""
        names = [name for name in self.manifest.stages if name not in ("literacy", "voice")]
        return pipeline.score(inputs, map(self.stage, names))

    @property
    def cards(self) -> dict[str, str]:
        """The model cards and, since it holds the whole bank's totals, for callers with no book the data report."""
        return {name: card for name, card in self._run.cards.items() if name != "data" or self.caller.book is None}

    @cached_property
    def documents(self) -> dict[str, str]:
        """Each document's name, and the hash that `content` takes."""
        names: dict[str, str] = json.loads(self.content(self.key.documents))
        return names

    def content(self, key: str) -> bytes:
        return self._workspace.records.content(key)

    def _log(self, kind: str | None) -> Records:
        self.kinds_read.add(kind)
        return self._workspace.records

    def last_position(self, kind: str | None) -> int:
        """That of the latest entry of this kind that the view holds."""
        latest = self._log(kind).entries(kind, until=self.key.position, last=1)
        return latest[0].position if latest else 0

    def log_entries(
        self, kind: str | None = None, containing: str | None = None, at: int | None = None
    ) -> Iterator[Entry]:
        """Oldest first: the whole log for an auditor, else the caller's own turns. `at` picks one position."""
        user = None if self.caller.audits else self.caller.user
        after, until = (None, self.key.position) if at is None else (at - 1, min(at, self.key.position))
        entries = self._log(kind).scan(kind, user=user, containing=containing, after=after, until=until)
        return filter(self.caller.may_read, entries)

    def erasures(self, after: int = 0) -> dict[int, Erasure]:
        """By position, also those after this view's: they have changed what it holds."""
        return self._workspace.records.erasures(after)

    def users(self) -> set[str]:
        """Everyone in the log, so that their names can be kept from a language model."""
        return self._log(None).users()

    def campaign_entries(self) -> list[Entry]:
        """Each launch and stop, oldest first."""
        entries = self._log("campaign").entries("campaign", until=self.key.position)
        return [entry for entry in entries if entry.is_sound]

    def contacts(self, *, ever: bool = False) -> list[Entry]:
        """Standing contacts with the caller's clients, or all who `ever` were, oldest first, each under its client."""
        entries = standing(self._log("contact").entries("contact", until=self.key.position))
        visible = self._current({entry.subject for entry in entries}, self.all_rows if ever else "clients")
        return [entry for entry in entries if entry.subject in visible]

    def resting_clients(self) -> set[str]:
        """Clients who were reached lately, or whose day to be back on the list is still to come."""
        return {client for client, rule in ruling(self.contacts()).items() if back_on(rule) > self.key.asked_on}


def _by_id(cursor: Cursor) -> dict[str, dict[str, Any]]:
    names = [column[0] for column in cursor.description]
    rows = (dict(zip(names, row, strict=True)) for row in cursor.fetchall())
    return {row["client_id"]: row for row in rows}


@lru_cache(maxsize=16)
def _sample(run: Run, book: str | None, columns: tuple[str, ...]) -> pd.DataFrame:
    """Drawing it reads every client, which a question about one must not do each time."""
    sql = f"SELECT {', '.join(map(quoted, columns))} FROM clients ORDER BY md5(client_id) LIMIT {SAMPLE}"
    return database(run, book).execute(sql).df()


@lru_cache(maxsize=64)
def _catalog(run: Run, settings: bytes, book: str | None) -> Catalog:
    """The run's columns with today's aliases, which need no new build."""
    aliases = {name: column.aliases for name, column in parse_settings(settings).columns.items()}
    columns = [
        column.model_copy(update={"aliases": tuple(dict.fromkeys([*column.aliases, *aliases.get(column.name, ())]))})
        for column in run.manifest.columns
    ]
    if book is None:
        return Catalog(columns)
    return Catalog((_within_book(column, database(run, book)) for column in columns), " in your book")


def _within_book(column: ProfiledColumn, db: Database) -> ProfiledColumn:
    """A category's values reach choosers, suggestions, errors and prompts, and one may be another book's alone."""
    if column.kind != "category" or column.role == "score":
        return column
    name = quoted(column.name)
    sql = f"SELECT {name} FROM clients WHERE {name} IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?"
    values = tuple(value for (value,) in db.execute(sql, [MAX_LISTED_VALUES]).fetchall())
    return column.model_copy(update={"values": values})

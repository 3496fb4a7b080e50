"""The records: one append-only, hash-chained log of turns, contacts, notes and runs, and content kept by hash."""

import hashlib
import json
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from churn_engine.errors import UserError

GENESIS = "0" * 64
PAGE = 200

# The format version is the number of migrations applied. Append to this list; never edit an entry.
MIGRATIONS = (
    (
        """CREATE TABLE log (
            position INTEGER PRIMARY KEY, kind TEXT NOT NULL, subject TEXT NOT NULL, at TEXT NOT NULL,
            user TEXT NOT NULL, body TEXT NOT NULL, hash TEXT NOT NULL)""",
        "CREATE INDEX log_by_subject ON log (kind, subject, position)",
        "CREATE TABLE content (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL)",
    ),
)


@dataclass(frozen=True)
class Entry:
    """`subject` is what entries of a kind are looked up by: a conversation, a client, a note or a run."""

    position: int
    kind: str
    subject: str
    at: str
    user: str
    body: str
    hash: str

    @property
    def data(self) -> Any:
        try:
            return json.loads(self.body)
        except ValueError as error:
            raise self.damaged() from error

    def damaged(self) -> UserError:
        return UserError(f"Entry {self.position} of the log is damaged. Run `audit verify`.")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def chained(previous: str, position: int, *fields: str) -> str:
    """An entry's hash, from the hash before it and its position, kind, subject, time, user and body."""
    return digest(json.dumps([previous, position, *fields]).encode())


class Records:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._using():
            self._db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            self._db.execute("PRAGMA journal_mode = WAL")
        weakref.finalize(self, self._db.close)  # also at exit: closing folds the write-ahead log into the one file
        self._migrate()

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                raise UserError(f"Cannot use {self.path}: {error}. Check the disk, or restore a backup.") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Holds the write lock, so that what is read inside still holds when an entry is appended."""
        with self._using():
            if self._db.in_transaction:
                yield self._db
                return
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield self._db

    def _migrate(self) -> None:
        if self._query("PRAGMA user_version")[0][0] == len(MIGRATIONS):
            return
        with self.transaction():
            [(version,)] = self._query("PRAGMA user_version")
            if version > len(MIGRATIONS):
                raise UserError(f"{self.path} was written by a newer release. Upgrade churn-assistant.")
            for migration in MIGRATIONS[version:]:
                for statement in migration:
                    self._query(statement)
            self._query(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _query(self, sql: str, *parameters: Any) -> list[Any]:
        with self._using():
            return self._db.execute(sql, parameters).fetchall()

    def head(self) -> tuple[int, str]:
        """The last entry's position and hash."""
        rows = self._query("SELECT position, hash FROM log ORDER BY position DESC LIMIT 1")
        return (rows[0][0], rows[0][1]) if rows else (0, GENESIS)

    def users(self) -> set[str]:
        return {user for (user,) in self._query("SELECT DISTINCT user FROM log")}

    def append(self, kind: str, subject: str, user: str, data: Any) -> Entry:
        body = json.dumps(data, allow_nan=False)
        with self.transaction():
            last, previous = self.head()
            fields = (kind, subject, datetime.now(UTC).isoformat(timespec="seconds"), user, body)
            row = (last + 1, *fields, chained(previous, last + 1, *fields))
            self._query("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
        return Entry(*row)

    def entries(
        self,
        kind: str | None = None,
        *,
        subject: str | None = None,
        user: str | None = None,
        until: int | None = None,
        last: int = -1,
    ) -> list[Entry]:
        """The matching entries up to a position, oldest first. `last` keeps only so many of the newest."""
        tests = {"kind = ?": kind, "subject = ?": subject, "user = ?": user, "position <= ?": until}
        return self._select(tests, "DESC", last)[::-1]

    def scan(
        self,
        kind: str | None = None,
        *,
        user: str | None = None,
        containing: str | None = None,
        until: int | None = None,
    ) -> Iterator[Entry]:
        """Like `entries`, a page at a time, since the whole log need not fit in memory."""
        # The plus makes SQLite walk the positions, where the index would have it sort again for each page.
        tests = {"+kind = ?": kind, "user = ?": user, "instr(body, ?)": containing, "position <= ?": until}
        after = None
        while page := self._select({**tests, "position > ?": after}, "ASC", PAGE):
            yield from page
            after = page[-1].position

    def _select(self, tests: dict[str, Any], order: str, limit: int) -> list[Entry]:
        given = {test: value for test, value in tests.items() if value is not None}
        sql = f"SELECT * FROM log WHERE {' AND '.join(given) or 1} ORDER BY position {order} LIMIT ?"
        return [Entry(*row) for row in self._query(sql, *given.values(), limit)]

    def keep(self, content: bytes) -> str:
        """Stores content and returns the hash that finds it."""
        key = digest(content)
        if not self._query("SELECT 1 FROM content WHERE hash = ?", key):
            self._query("INSERT OR IGNORE INTO content VALUES (?, ?)", key, content)
        return key

    def content(self, key: str) -> bytes:
        rows = self._query("SELECT bytes FROM content WHERE hash = ?", key)
        if not rows or digest(rows[0][0]) != key:
            raise UserError(f"Content {key[:12]} in {self.path} is missing or altered. Restore a backup.")
        return bytes(rows[0][0])

    def altered_content(self) -> list[str]:
        with self._using():
            rows = self._db.execute("SELECT hash, CAST(bytes AS BLOB) FROM content")
            return [key for key, content in rows if digest(content) != key]

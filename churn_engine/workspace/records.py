"""The records: one append-only, hash-chained log of turns, contacts, notes and runs, and content kept by hash."""

import hashlib
import json
import logging
import os
import shutil
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from churn_engine.errors import UserError
from churn_engine.workspace.verification import GENESIS, HASHED_FIELDS, Head, chained, head_text, parse_head

log = logging.getLogger(__name__)

PAGE = 200
# Whatever a damaged row holds is read as text, so that it can be shown.
ENTRY_COLUMNS = """position, CAST(kind AS TEXT), CAST(subject AS TEXT), CAST(at AS TEXT), CAST(user AS TEXT),
    CAST(body AS TEXT), CAST(hash AS TEXT),
    (SELECT CAST(hash AS TEXT) FROM log AS earlier WHERE earlier.position = log.position - 1)"""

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
    previous: str | None  # the hash of the entry before

    @cached_property
    def is_sound(self) -> bool:
        return self.hash == chained(self.previous or GENESIS, vars(self))

    @cached_property
    def data(self) -> Any:
        try:
            return json.loads(self.body)
        except ValueError as error:
            raise self.damaged() from error

    def damaged(self) -> UserError:
        return UserError(f"Entry {self.position} of the log is damaged. Run `audit verify`.")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Records:
    """Records that cannot be written, such as an archive's, are read from a private copy and take no entry."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self.is_read_only = not all(os.access(place, os.W_OK) for place in (path.parent, path) if place.exists())
        self._takes_entries = not self.is_read_only
        self.scratch = self._private_copy() if self.is_read_only else path.parent  # a folder that can be written
        with self._using():
            self._db = sqlite3.connect(self.scratch / path.name, 60, isolation_level=None, check_same_thread=False)
            self._db.text_factory = lambda raw: raw.decode(errors="replace")
            self._db.execute("PRAGMA journal_mode = WAL")
        weakref.finalize(self, self._db.close)  # also at exit: closing folds the write-ahead log into the one file
        self._migrate()

    def _private_copy(self) -> Path:
        """SQLite cannot read a write-ahead log without writing beside it."""
        folder = Path(tempfile.mkdtemp(prefix="churn-assistant-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        for name in (self.path.name, f"{self.path.name}-wal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(self.path.with_name(name), folder / name)
        return folder

    def allow_unlogged(self) -> None:
        """For the operator's commands, which must also work on an archive. Entries then end with the process."""
        if not self._takes_entries:
            log.warning("%s is read-only, so this is not logged there.", self.path.parent)
            self._takes_entries = True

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
            self._note_head()

    def noted_head(self) -> Head | None:
        """The head that is noted beside the log, which shows up a log that was cut short or swapped for another."""
        with suppress(OSError, ValueError):
            return parse_head(self.path.with_name("HEAD").read_bytes())
        return None

    def _note_head(self) -> None:
        """A noted head that the log no longer holds stays, so that later entries cannot cover up the loss."""
        noted, head = self.noted_head(), self.head()
        if head[0] and (noted is None or self._query("SELECT 1 FROM log WHERE position = ? AND hash = ?", *noted)):
            draft = self.scratch / f"HEAD.{os.getpid()}.{id(self)}.draft"
            with suppress(OSError):  # the entry is safe, and an earlier head is still a true one
                draft.write_text(head_text(head), encoding="utf-8")
                draft.replace(self.scratch / "HEAD")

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

    def head(self) -> Head:
        """The last entry's position and hash."""
        rows = self._query("SELECT position, CAST(hash AS TEXT) FROM log ORDER BY position DESC LIMIT 1")
        return (rows[0][0], rows[0][1]) if rows else (0, GENESIS)

    def users(self) -> set[str]:
        return {user for (user,) in self._query("SELECT DISTINCT user FROM log")}

    def append(self, kind: str, subject: str, user: str, data: Any) -> Entry:
        if not self._takes_entries:
            raise UserError(f"{self.path.parent} is read-only, so nothing can be logged. Work on a writable copy.")
        body = json.dumps(data, allow_nan=False)
        with self.transaction():
            last, previous = self.head()
            fields = (last + 1, kind, subject, datetime.now(UTC).isoformat(timespec="seconds"), user, body)
            row = (*fields, chained(previous, dict(zip(HASHED_FIELDS, fields, strict=True))))
            self._query("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
        return Entry(*row, previous)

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
        after: int | None = None,
        until: int | None = None,
    ) -> Iterator[Entry]:
        """Like `entries`, a page at a time, since the whole log need not fit in memory."""
        # The plus makes SQLite walk the positions, where the index would have it sort again for each page.
        tests = {"+kind = ?": kind, "user = ?": user, "instr(body, ?)": containing, "position <= ?": until}
        while page := self._select({**tests, "position > ?": after}, "ASC", PAGE):
            yield from page
            after = page[-1].position

    def _select(self, tests: dict[str, Any], order: str, limit: int) -> list[Entry]:
        given = {test: value for test, value in tests.items() if value is not None}
        sql = f"SELECT {ENTRY_COLUMNS} FROM log WHERE {' AND '.join(given) or 1} ORDER BY position {order} LIMIT ?"
        return [Entry(*row) for row in self._query(sql, *given.values(), limit)]

    def keep(self, content: bytes) -> str:
        """Stores content and returns the hash that finds it."""
        key = digest(content)
        if not self._query("SELECT 1 FROM content WHERE hash = ?", key):
            self._query("INSERT OR IGNORE INTO content VALUES (?, ?)", key, content)
        return key

    def content(self, key: str) -> bytes:
        rows = self._query("SELECT CAST(bytes AS BLOB) FROM content WHERE hash = ?", key)
        if not rows or digest(rows[0][0]) != key:
            raise UserError(f"Content {key[:12]} in {self.path} is missing or altered. Restore a backup.")
        return bytes(rows[0][0])

    def checked_content(self) -> tuple[set[str], set[str]]:
        """The hashes of the content that is sound, and of that which was altered."""
        with self._using():
            rows = self._db.execute("SELECT hash, CAST(bytes AS BLOB) FROM content")
            found = {str(key): digest(content) == key for key, content in rows}
        return {key for key in found if found[key]}, {key for key in found if not found[key]}

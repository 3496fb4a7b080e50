"""The records: one hash-chained log of turns, contacts, notes and runs, and content kept by hash.

Only an erasure changes what is there, and its own entry vouches for each change.
"""

import hashlib
import json
import logging
import os
import secrets
import shutil
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from churn_engine.errors import TryAgain, UserError
from churn_engine.workspace import verification
from churn_engine.workspace.erasure.erased import NOBODY, Erased, Erasure, Fingerprint
from churn_engine.workspace.verification import ERASURE, FIELDS, GENESIS, Head, head_text, parse_head

log = logging.getLogger(__name__)

PAGE = 200
WITHDRAWN = b"This copy was withdrawn by an erasure."  # what is left of a document that cannot be edited
# Whatever a damaged row holds is read as text, so that it can be shown.
ENTRY_COLUMNS = """position, CAST(kind AS TEXT), CAST(subject AS TEXT), CAST(at AS TEXT), CAST(user AS TEXT),
    CAST(body AS TEXT), CAST(hash AS TEXT), CAST(seal AS TEXT), CAST(erased_by AS INTEGER),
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
    (
        "ALTER TABLE log ADD COLUMN seal TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE log ADD COLUMN erased_by INTEGER",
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
    seal: str
    erased_by: int | None  # the position of the last erasure that changed it
    previous: str | None  # the hash of the entry before
    vouched: str | None = None  # what that erasure says of its remains

    @property
    def remains(self) -> str:
        return verification.remains(self.previous or GENESIS, vars(self))

    @cached_property
    def is_altered(self) -> bool:
        is_vouched = not self.erased_by or self.vouched == self.remains
        return not (is_vouched and verification.is_linked(self.previous or GENESIS, vars(self)))

    @property
    def is_erased(self) -> bool:
        """Whether it was about a client who was erased. One that only mentioned them has lost just the mention."""
        return bool(self.erased_by) and not self.is_altered and "erased" in self.data

    @property
    def is_sound(self) -> bool:
        return not (self.is_altered or self.is_erased)

    @cached_property
    def data(self) -> Any:
        try:
            return json.loads(self.body)
        except ValueError as error:
            raise self.damaged() from error

    def damaged(self) -> UserError:
        if self.is_erased:
            return UserError(f"That record concerned a client who has been erased (entry {self.erased_by} of the log).")
        return UserError(f"Entry {self.position} of the log is damaged. Run `audit verify`.")


class ErasedMeanwhile(TryAgain):
    """What was read before an erasure may not be logged, or leave the app, after it."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Records:
    """Records that cannot be written, such as an archive's, are read from a private copy and take no entry."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._erasures: dict[int, Erasure] = {}
        self._erased = 0, NOBODY  # as of so many erasures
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

    def append(self, kind: str, subject: str, user: str, data: Any, *, seen: int | None = None) -> Entry:
        """`seen` is the position at which `data` was read from the workspace, and must still hold no erased client."""
        if not self._takes_entries:
            raise UserError(f"{self.path.parent} is read-only, so nothing can be logged. Work on a writable copy.")
        with self.transaction():
            if seen is not None and self.erasures(after=seen):
                raise ErasedMeanwhile("Data was erased while this was being prepared. Ask for it again.")
            if kind != ERASURE:  # a question about an erased client must not bring their id back
                subject, data = self.erased().unnamed([subject, data])
            (last, previous), at = self.head(), datetime.now(UTC).isoformat(timespec="seconds")
            body = json.dumps(data, allow_nan=False)
            entry = Entry(last + 1, kind, subject, at, user, body, "", secrets.token_hex(16), None, previous)
            entry = replace(entry, hash=verification.chained(previous, vars(entry)))
            self._write("INSERT", entry)
        return entry

    def _write(self, verb: str, entry: Entry) -> None:
        self._query(f"{verb} INTO log VALUES ({', '.join('?' * len(FIELDS))})", *(getattr(entry, n) for n in FIELDS))

    def erase(self, user: str, erasure: Erasure, left: Iterable[Entry], content: Mapping[str, bytes]) -> Entry:
        """Puts what is `left` of entries, and new content under old keys, in place of the old, and logs that."""
        with self.transaction():
            self._query("PRAGMA secure_delete = ON")
            position, vouched = self.head()[0] + 1, {}
            for entry in left:
                [old] = self._select({"position = ?": entry.position}, "ASC", 1)
                new = replace(entry, seal=old.seal and verification.sealed(vars(old)), erased_by=position)
                self._write("REPLACE", new)
                vouched[new.position] = new.remains
            for key in content:
                self._query("DELETE FROM content WHERE hash = ?", key)
            replaced = {key: self.keep(new) for key, new in content.items()}
            whole = erasure.model_copy(update={"entries": vouched, "content": replaced})
            return self.append(ERASURE, "runs" if erasure.pruned else "a client", user, whole.model_dump(mode="json"))

    def purge(self) -> None:
        """SQLite keeps old bytes in free pages and in its write-ahead log."""
        self._query("VACUUM")
        [(is_busy, _, _)] = self._query("PRAGMA wal_checkpoint(TRUNCATE)")
        if is_busy:
            raise TryAgain(f"Another program holds {self.path} open, so old pages remain. Close it and run this again.")

    def erasures(self, after: int = 0) -> dict[int, Erasure]:
        """The sound ones, by position."""
        with self._lock:
            for row in self._rows({"kind = ?": ERASURE, "position > ?": max(self._erasures, default=0)}, "ASC", -1):
                if (entry := Entry(*row)).is_sound:
                    self._erasures[entry.position] = Erasure.model_validate_json(entry.body)
            return {position: erasure for position, erasure in self._erasures.items() if position > after}

    def erased(self) -> Erased:
        """The clients who are kept out."""
        keys = [erasure.fingerprint for erasure in self.erasures().values() if erasure.fingerprint]
        if len(keys) != self._erased[0]:
            self._erased = len(keys), Erased.of(Fingerprint.model_validate_json(self.content(key)) for key in keys)
        return self._erased[1]

    def last_revision(self) -> int:
        """The position of the last entry that may have changed a run's files."""
        return self._query("SELECT max(position) FROM log WHERE kind IN ('run', ?)", ERASURE)[0][0] or 0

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
        entries = [Entry(*row) for row in self._rows(tests, order, limit)]
        erasures = self.erasures() if any(entry.erased_by for entry in entries) else {}
        return [
            replace(entry, vouched=erasures[entry.erased_by].entries.get(entry.position))
            if entry.erased_by in erasures
            else entry
            for entry in entries
        ]

    def _rows(self, tests: dict[str, Any], order: str, limit: int) -> list[Any]:
        given = {test: value for test, value in tests.items() if value is not None}
        sql = f"SELECT {ENTRY_COLUMNS} FROM log WHERE {' AND '.join(given) or 1} ORDER BY position {order} LIMIT ?"
        return self._query(sql, *given.values(), limit)

    def keep(self, content: bytes) -> str:
        """Stores content and returns the hash that finds it. What an erasure has replaced is not stored again."""
        key = digest(content)
        if not self._query("SELECT 1 FROM content WHERE hash = ?", key) and self.successor(key) == key:
            self._query("INSERT OR IGNORE INTO content VALUES (?, ?)", key, content)
        return key

    def content(self, key: str) -> bytes:
        """The content, or what erasures have left of it."""
        rows = self._query("SELECT CAST(bytes AS BLOB) FROM content WHERE hash = ?", key)
        if not rows:
            key = self.successor(key)
            rows = self._query("SELECT CAST(bytes AS BLOB) FROM content WHERE hash = ?", key)
        if not rows or digest(rows[0][0]) != key:
            raise UserError(f"Content {key[:12]} in {self.path} is missing or altered. Restore a backup.")
        return bytes(rows[0][0])

    def successor(self, key: str) -> str:
        for erasure in self.erasures().values():
            key = erasure.content.get(key, key)
        return key

    def all_content(self) -> Iterator[tuple[str, bytes]]:
        """Each key and its bytes, unchecked."""
        with self._using():
            yield from self._db.execute("SELECT CAST(hash AS TEXT), CAST(bytes AS BLOB) FROM content")

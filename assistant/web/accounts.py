"""Who may sign in, and in which role. Kept in `users.json`, apart from the log, which auditors take away."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from churn_engine.errors import UserError, problems
from churn_engine.schema import Strict
from churn_engine.workspace.files import replace_file
from tools.access.caller import OPERATOR, Caller

MIN_PASSWORD_LENGTH = 12
Role = Literal["relationship", "analyst", "governance"]


class Account(BaseModel):
    role: Role
    book: str | None = None
    password_hash: str | None = None  # none for a user who signs in at the provider
    provider_id: str | None = None  # the provider's lasting id for this user, where the name is not to be relied on
    stamp: str = Field(default_factory=secrets.token_hex)  # a session lasts only while it carries this


class Provider(Strict):
    """An OpenID Connect provider. `claim` is the claim that holds a user's name."""

    issuer: str
    client_id: str
    secret_variable: str
    claim: str


class AccountsFile(BaseModel):
    users: dict[str, Account] = {}
    provider: Provider | None = None
    session_key: str = Field(default_factory=secrets.token_hex)

    def account(self, name: str) -> Account:
        if user_name(name) not in self.users:
            raise UserError(f"There is no user {name!r}. `churn-assistant users list` shows them.")
        return self.users[user_name(name)]


class Accounts:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "users.json"

    @property
    def in_use(self) -> bool:
        """Still true once the last user is removed, so that removing users never opens the app."""
        return self.path.exists()

    def read(self) -> AccountsFile:
        try:
            return AccountsFile.model_validate_json(self.path.read_bytes()) if self.in_use else AccountsFile()
        except ValidationError as error:
            raise UserError(f"Mend {self.path}: {problems(error)}") from error

    @contextmanager
    def _editing(self) -> Iterator[AccountsFile]:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            directory = self.read()
            yield directory
            replace_file(self.path, directory.model_dump_json(indent=2))
            self.path.chmod(0o600)

    def add(
        self, name: str, role: Role, book: str | None, password: str | None, provider_id: str | None = None
    ) -> None:
        name, provider_id = user_name(name), (provider_id or "").strip() or None
        if not name or not name.isprintable() or name == OPERATOR.user:
            raise UserError(f"{name!r} cannot be a user's name. Choose another.")
        if (role == "relationship") != bool(book):
            raise UserError(
                "The relationship role needs --book, the manager as the data spells them. No other takes it."
            )
        with self._editing() as directory:
            if name in directory.users:
                raise UserError(f"The user {name!r} exists. Remove them first, or choose another name.")
            if provider_id and provider_id in (account.provider_id for account in directory.users.values()):
                raise UserError(f"Another user has the provider's id {provider_id}.")
            hashed = None if password is None else _hashed(password)
            directory.users[name] = Account(role=role, book=book, password_hash=hashed, provider_id=provider_id)

    def remove(self, name: str) -> None:
        with self._editing() as directory:
            directory.account(name)
            del directory.users[user_name(name)]

    def set_password(self, name: str, password: str) -> None:
        with self._editing() as directory:
            account = directory.account(name)
            account.password_hash, account.stamp = _hashed(password), secrets.token_hex()

    def end_sessions(self, name: str) -> None:
        with self._editing() as directory:
            directory.account(name).stamp = secrets.token_hex()

    def set_provider(self, provider: Provider) -> None:
        with self._editing() as directory:
            directory.provider = provider

    def with_password(self, name: str, password: str) -> Account | None:
        account = self.read().users.get(user_name(name))
        try:
            # An unknown name costs a hash too, so that timing does not tell which names exist.
            PasswordHasher().verify((account and account.password_hash) or _unguessable_hash(), password)
        except VerificationError:
            return None
        return account

    def caller(self, name: str, stamp: str) -> Caller | None:
        """The rights that a session has at this moment."""
        account = self.read().users.get(name)
        if account is None or account.stamp != stamp:
            return None
        return Caller(user=name, role=account.role, book=account.book)


def user_name(typed: str) -> str:
    return typed.strip().lower()


def _hashed(password: str) -> str:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise UserError(f"A password needs at least {MIN_PASSWORD_LENGTH} characters. Choose a longer one.")
    return PasswordHasher().hash(password)


@cache
def _unguessable_hash() -> str:
    return _hashed(secrets.token_hex())

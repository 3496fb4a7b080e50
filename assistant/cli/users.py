"""The commands that say who may sign in to the web app."""

from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from assistant.cli.options import workspace_option
from churn_engine.errors import UserError

if TYPE_CHECKING:
    from assistant.web.accounts import Accounts, Role


@click.group()
def users() -> None:
    """Say who may sign in to the web app. Changes to users apply at once."""


@users.command()
@click.argument("name")
@click.option("--role", type=click.Choice(["relationship", "analyst", "governance"]), required=True)
@click.option("--book", help="For the relationship role: the manager whose clients this user sees.")
@click.option("--oidc", is_flag=True, help="This user signs in at the OpenID Connect provider, and has no password.")
@click.option("--provider-id", help="As --oidc, but known by the provider's id: the object id in Entra ID, else `sub`.")
@workspace_option
def add(name: str, role: "Role", book: str | None, oidc: bool, provider_id: str | None, folder: Path) -> None:
    """Add a user, and ask for their password. With the first user, everyone must sign in."""
    if book and role == "relationship":
        book = _known_book(folder, book)
    _accounts(folder).add(name, role, book, None if oidc or provider_id else _new_password(), provider_id)
    click.echo(f"Added {name}.")


@users.command()
@click.argument("name")
@workspace_option
def remove(name: str, folder: Path) -> None:
    """Remove a user, and end their sessions."""
    _accounts(folder).remove(name)
    click.echo(f"Removed {name}.")


@users.command()
@click.argument("name")
@workspace_option
def password(name: str, folder: Path) -> None:
    """Give a user a new password, and end their sessions."""
    _accounts(folder).set_password(name, _new_password())
    click.echo(f"Changed the password of {name}.")


@users.command("list")
@workspace_option
def list_users(folder: Path) -> None:
    """List the users."""
    from assistant.rendering import aligned
    from churn_engine.wording import ReportTable

    rows = [
        [name, account.role, account.book or "all", "password" if account.password_hash else "provider"]
        for name, account in sorted(_accounts(folder).read().users.items())
    ]
    click.echo(aligned(ReportTable(title="Users", columns=["name", "role", "book", "signs in by"], rows=rows)))


@users.command()
@click.option("--issuer", required=True, help="The provider's issuer URL.")
@click.option("--client-id", required=True)
@click.option("--secret-variable", default="OIDC_CLIENT_SECRET", show_default=True, help="Holds the client secret.")
@click.option("--claim", default="email", show_default=True, help="The claim that holds a user's name.")
@workspace_option
def oidc(issuer: str, client_id: str, secret_variable: str, claim: str, folder: Path) -> None:
    """Name the OpenID Connect provider. Register /sign-in/callback there, and restart the app."""
    from assistant.web.accounts import Provider
    from assistant.web.guard import is_loopback

    address = urlsplit(issuer)
    if address.scheme != "https" and not (address.scheme == "http" and is_loopback(address.hostname)):
        raise UserError("The issuer must be an https:// address, since it vouches for who is who.")
    provider = Provider(issuer=issuer, client_id=client_id, secret_variable=secret_variable, claim=claim)
    _accounts(folder).set_provider(provider)
    click.echo(f"Users added with --oidc now sign in at {issuer}.")


def _accounts(folder: Path) -> "Accounts":
    from assistant.web.accounts import Accounts

    return Accounts(folder)


def _known_book(folder: Path, book: str) -> str:
    """The manager as the data spells them. Before the first build there is nothing to check against."""
    from churn_engine.wording import near_misses
    from churn_engine.workspace.workspace import Workspace
    from tools.access.database import quoted
    from tools.view import View

    if not (workspace := Workspace(folder)).has_run:
        return book
    view = View.now(workspace)
    if (manager := view.catalog.manager) is None:
        raise UserError("This data names no relationship manager, so it has no books. Add that column and build again.")
    rows = view.rows(f"SELECT DISTINCT {quoted(manager.name)}::VARCHAR FROM {view.all_rows} ORDER BY 1")
    books = {str(name).casefold(): str(name) for (name,) in rows if name is not None}
    if (wanted := book.strip().casefold()) not in books:
        near = " or ".join(map(repr, near_misses(wanted, books.values())))
        remedy = f"Did you mean {near}?" if near else f"Give a value of the column {manager.name}."
        raise UserError(f"The book {book!r} is unknown: no client has that manager. {remedy}")
    return books[wanted]


def _new_password() -> str:
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))

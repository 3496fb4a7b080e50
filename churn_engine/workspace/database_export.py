"""Writing an export into a database table, so that its readers see the old rows or the new and nothing between."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
import sqlalchemy
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from churn_engine.data.report import examples
from churn_engine.data.sources.database import engine_for
from churn_engine.data.sources.secrets import holds_secret
from churn_engine.errors import TryAgain, UserError

BATCH_ROWS = 1000
ID_LENGTH = 255  # some databases cannot index text of any length


@contextmanager
def writing(
    rows: pd.DataFrame, url: str, table: str, password_variable: str | None = None, *, keep_others: bool = False
) -> Iterator[None]:
    """Commits when the block ends. The rows replace all of the table's, or with `keep_others` those of their clients.

    The table is kept rather than made anew, and so are its grants, indexes and views.
    """
    if holds_secret(url):
        raise UserError("The URL holds a password. Put it in an environment variable, named by --password-variable.")
    try:
        engine = engine_for(url, password_variable)
        with _connected(engine) as connection, connection.begin():
            _replace(connection, rows, table, keep_others)
            yield
    except (SQLAlchemyError, ImportError) as error:
        raise UserError(f"Nothing was written to {table}: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    return str(getattr(error, "orig", error)).strip().splitlines()[0].removesuffix(".") + "."


def _connected(engine: sqlalchemy.Engine) -> sqlalchemy.Connection:
    try:
        return engine.connect()
    except DBAPIError as error:
        raise TryAgain(f"Cannot connect to the database: {_cause(error)}") from error


def _replace(connection: sqlalchemy.Connection, rows: pd.DataFrame, table: str, keep_others: bool) -> None:
    schema, _, name = table.rpartition(".")
    columns = (_column(str(title), values) for title, values in rows.items())
    target = sqlalchemy.Table(name, sqlalchemy.MetaData(), *columns, schema=schema or None)
    target.create(connection, checkfirst=True)
    found = {column["name"] for column in sqlalchemy.inspect(connection).get_columns(name, schema or None)}
    if differing := found ^ set(rows):  # it may be a table of the bank's own, which must not be emptied
        raise UserError(
            f"The table {table} and this export differ in the columns {examples(differing, 8)}, so it was left as it "
            "is. Name a new table, or its columns with --columns."
        )
    if not keep_others:
        connection.execute(target.delete())
    for start in range(0, len(rows), BATCH_ROWS):
        batch = rows.iloc[start : start + BATCH_ROWS]
        if keep_others:
            connection.execute(target.delete().where(target.c["client_id"].in_(batch["client_id"].tolist())))
        connection.execute(target.insert(), batch.astype(object).where(batch.notna(), None).to_dict("records"))


def _column(name: str, values: pd.Series) -> "sqlalchemy.Column[object]":
    """Numbers are all floating, since a column of whole ones may hold a fraction next month."""
    if name == "client_id":
        return sqlalchemy.Column(name, sqlalchemy.Unicode(ID_LENGTH), primary_key=True)
    kinds = {"b": sqlalchemy.Boolean, "M": sqlalchemy.DateTime, **dict.fromkeys("iuf", sqlalchemy.Double)}
    kind = sqlalchemy.Integer if name == "call_rank" else kinds.get(values.dtype.kind, sqlalchemy.UnicodeText)
    return sqlalchemy.Column(name, kind)

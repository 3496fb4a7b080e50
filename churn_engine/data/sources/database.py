"""Reading a table from a SQL query."""

import os
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import sqlalchemy
from sqlalchemy.exc import SQLAlchemyError

from churn_engine.data.report import TableReport
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.files import from_arrow
from churn_engine.data.sources.limits import MAX_CELLS
from churn_engine.errors import UserError
from churn_engine.settings import TableSettings

BATCH_CELLS = 500_000
CONNECT_SECONDS = 15


def read_query(name: str, spec: TableSettings) -> Sheet:
    """The query's rows. Its transaction is never committed, and on PostgreSQL it is read-only."""
    sheet = Sheet(pd.DataFrame(), spec, TableReport(name=name, source=f"the query for {name}"))
    try:
        engine = engine_for(spec.url or "", spec.password_variable)
        sheet.cells = _fetch(engine.execution_options(postgresql_readonly=True), sheet)
    except MemoryError as error:
        raise sheet.error("its rows do not fit in memory", "Select less") from error
    except (SQLAlchemyError, ImportError, pa.ArrowException) as error:
        cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
        raise sheet.error(cause, f"Check url, query and password_variable under {sheet.section}") from error
    return sheet


def engine_for(text: str, password_variable: str | None) -> sqlalchemy.Engine:
    if password_variable and password_variable not in os.environ:
        raise UserError(f"The environment variable {password_variable} is not set. Set it to the database password.")
    url = sqlalchemy.make_url(text)
    if password_variable:
        url = _with_password(url, os.environ[password_variable])
    if url.get_backend_name() == "postgresql":
        url = url.update_query_dict({"connect_timeout": str(CONNECT_SECONDS), **url.query})
    return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)


def _with_password(url: sqlalchemy.URL, password: str) -> sqlalchemy.URL:
    """An ODBC connection string stands in for the rest of the URL, so it must hold the password itself."""
    if odbc := url.query.get("odbc_connect"):
        braced = "{" + password.replace("}", "}}") + "}"
        return url.update_query_dict({"odbc_connect": f"{str(odbc).rstrip(';')};PWD={braced}"})
    return url.set(password=password)


def _fetch(engine: sqlalchemy.Engine, sheet: Sheet) -> pd.DataFrame:
    query, batches, rows_read = sheet.spec.query or "", list[pa.Table](), 0
    with engine.connect() as connection:
        result = connection.execution_options(no_parameters=True, stream_results=True).exec_driver_sql(query)
        names = list(result.keys())
        most_rows = MAX_CELLS // len(names)
        for rows in result.partitions(BATCH_CELLS // len(names)):
            rows_read += len(rows)
            # A second batch shows a large result, which is worth counting before it fills the memory.
            if rows_read > most_rows or (len(batches) == 1 and _has_more_rows(engine, query, most_rows)):
                raise sheet.error(f"it gives over {MAX_CELLS:,} cells, the limit for a table", "Select less")
            batches.append(pa.table([pa.array(column) for column in zip(*rows, strict=True)], names=names))
    if not batches:
        return pd.DataFrame(columns=names, dtype="str")
    return from_arrow(pa.concat_tables(batches, promote_options="permissive"))


def _has_more_rows(engine: sqlalchemy.Engine, query: str, most: int) -> bool:
    """False too for a statement that the database cannot run as a subquery."""
    given = sqlalchemy.text(query.strip().rstrip(";").replace(":", r"\:") + "\n").columns().subquery()
    capped = sqlalchemy.select(sqlalchemy.literal(1).label("one")).select_from(given).limit(most + 1).subquery()
    with suppress(SQLAlchemyError), engine.connect() as connection:
        return connection.execute(sqlalchemy.select(sqlalchemy.func.count()).select_from(capped)).scalar_one() > most
    return False

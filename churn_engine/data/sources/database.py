"""Reading a table from a SQL query."""

import os

import pandas as pd
import pyarrow as pa
import sqlalchemy
from sqlalchemy.exc import SQLAlchemyError

from churn_engine.data.report import TableReport
from churn_engine.data.settings import TableSettings
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.files import from_arrow
from churn_engine.data.sources.limits import MAX_CELLS

BATCH_ROWS = 50_000
CONNECT_SECONDS = 15


def read_query(name: str, spec: TableSettings) -> Sheet:
    """The query's rows. Its transaction is never committed, and on PostgreSQL it is read-only."""
    sheet = Sheet(pd.DataFrame(), spec, TableReport(name=name, source=f"the query for {name}"))
    try:
        with _engine(sheet).connect() as connection:
            options = {"postgresql_readonly": True, "no_parameters": True, "stream_results": True}
            sheet.cells = _fetch(connection.execution_options(**options).exec_driver_sql(spec.query or ""), sheet)
    except (SQLAlchemyError, ImportError, pa.ArrowException) as error:
        cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
        raise sheet.error(cause, f"Check url, query and password_variable under {sheet.section}") from error
    return sheet


def _engine(sheet: Sheet) -> sqlalchemy.Engine:
    url = sqlalchemy.make_url(sheet.spec.url or "")
    if url.password or "password" in url.query:
        remedy = f"Put it in an environment variable, and name that as password_variable under {sheet.section}"
        raise sheet.error("the URL holds a password, which would be stored with every run", remedy)
    if variable := sheet.spec.password_variable:
        if variable not in os.environ:
            raise sheet.error(f"the environment variable {variable} is not set", "Set it to the database password")
        url = url.set(password=os.environ[variable])
    if url.get_backend_name() == "postgresql":
        url = url.update_query_dict({"connect_timeout": str(CONNECT_SECONDS), **url.query})
    return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)


def _fetch(result: sqlalchemy.CursorResult[tuple[object, ...]], sheet: Sheet) -> pd.DataFrame:
    names, batches, rows_read = list(result.keys()), [], 0
    for rows in result.partitions(BATCH_ROWS):
        rows_read += len(rows)
        if rows_read * len(names) > MAX_CELLS:
            raise sheet.error(f"it gives over {MAX_CELLS:,} cells, the limit for a table", "Select less")
        batches.append(pa.table([pa.array(column) for column in zip(*rows, strict=True)], names=names))
    if not batches:
        return pd.DataFrame(columns=names, dtype="str")
    return from_arrow(pa.concat_tables(batches, promote_options="permissive"))

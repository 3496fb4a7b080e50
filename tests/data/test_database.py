"""Tables from a SQL URL and query."""

import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy
from pandas.testing import assert_frame_equal

from churn_engine.errors import UserError

PASSWORD = "p@ss/w%rd"


def test_a_query_is_read_like_a_file(load, clients, tmp_path):
    url = f"sqlite:///{tmp_path}/bank.db"
    clients.to_sql("book", sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool), index=False)
    loaded = load(None, tables={"clients": {"url": url, "query": "SELECT * FROM book"}})
    assert_frame_equal(loaded.bank.clients.drop(columns="dates_as_of"), clients)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"url": "sqlite://:secret@/"}, "the URL holds a password"),
        ({"url": "sqlite://", "password_variable": "NO_SUCH_VARIABLE"}, "NO_SUCH_VARIABLE is not set"),
        ({"url": "sqlite://"}, "no such table"),
        ({"url": "nonsense"}, "Check url"),
    ],
)
def test_a_wrong_source_is_explained(load, source, message):
    with pytest.raises(UserError, match=message) as refusal:
        load(None, tables={"clients": {"query": "SELECT * FROM book", **source}})
    assert "secret" not in str(refusal.value)


@pytest.fixture(scope="module")
def postgres(needs):
    """The URL of a PostgreSQL server of our own, on loopback."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    needs(programs, "PostgreSQL")
    owner = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        Path(folder, "password").write_text(PASSWORD)
        if owner:
            subprocess.run(["chown", "-R", owner, folder], check=True)

        def run(program, *words):
            subprocess.run([programs / program, "-D", "data", *words], check=True, user=owner, cwd=folder)

        run("initdb", "-U", "analyst", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync")
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k ''")
        try:
            yield f"postgresql://analyst@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.mark.heavy
def test_postgresql(load, clients, postgres, monkeypatch):
    engine = sqlalchemy.create_engine(
        sqlalchemy.make_url(postgres).set(password=PASSWORD), poolclass=sqlalchemy.NullPool
    )
    clients.to_sql("book", engine, index=False, dtype={"balance": sqlalchemy.Numeric(12, 2), "opened": sqlalchemy.Date})
    monkeypatch.setenv("BANK_PASSWORD", PASSWORD)

    def read(query):
        return load(None, tables={"clients": {"url": postgres, "query": query, "password_variable": "BANK_PASSWORD"}})

    loaded = read("SELECT * FROM book WHERE city LIKE '%' ORDER BY age;")
    assert_frame_equal(loaded.bank.clients.drop(columns="dates_as_of"), clients)
    assert PASSWORD not in loaded.settings.model_dump_json() + loaded.report.markdown()

    typed = read(
        "SELECT md5(n::text)::uuid AS client_id, n % 3 = 0 AS churned, NULLIF(n % 5, 0) AS visits, n / 7.0 AS fee, "
        "NULL AS spare, TIMESTAMPTZ '2026-01-31 12:00+00' AS seen FROM generate_series(1, 60000) AS n"
    ).bank.clients.set_index("client_id")
    first = typed.loc["c4ca4238-a0b9-2382-0dcc-509a6f75849b"]
    assert (first["visits"], first["fee"], first["seen"]) == (1, pytest.approx(1 / 7), pd.Timestamp("2026-01-31"))
    assert (typed["churned"].sum(), typed["visits"].isna().sum()) == (20000, 12000)

    with pytest.raises(UserError, match="read-only"):
        read("SELECT * FROM book FOR UPDATE")
    monkeypatch.setenv("BANK_PASSWORD", "wrong")
    with pytest.raises(UserError, match="password authentication failed"):
        read("SELECT * FROM book")

"""Deliveries to a workspace that was built on one table."""

import numpy as np
import pandas as pd
import pytest

from churn_engine.notebook import Engine
from churn_engine.workspace.gate.objections import Stopped
from tests.gate.books import one_table

BOOK, NEWCOMERS = one_table(), one_table(200, first=5000)

BROKEN = {
    "'age' is blank in 100%": BOOK.assign(age=None, balance=None),
    "'balance' is blank in 33%": BOOK.assign(balance=BOOK["balance"].mask(BOOK.index % 3 == 0)),
    "'region' is blank": NEWCOMERS.assign(region=None),
    "'balance' is typically": NEWCOMERS.assign(balance=NEWCOMERS["balance"] * 100),
    "'age' is typically": BOOK.assign(age=BOOK["age"] * 12),
    "'balance' is 1.6 times": BOOK.assign(balance=(BOOK["balance"] * 1.6).round(2)),
    "'balance' has no positive": BOOK.assign(balance=-BOOK["balance"]),
    "'age' is far outside": BOOK.assign(age=BOOK["age"].mask(BOOK.index % 5 == 0, -999)),
    "'balance' holds one value": NEWCOMERS.assign(balance=0),
    "'is_active' has yes and no": BOOK.assign(is_active=1 - BOOK["is_active"]),
    "'region' has 'W'": BOOK.replace({"region": {"West": "W"}}),
    "100% of the known leavers have not left": BOOK[:150].assign(churned=0),
    "100% of the remaining clients have left": BOOK.assign(churned=1),
    "'surname' has changed": NEWCOMERS.assign(client_id=BOOK["client_id"][:200]),
    "in the book twice": BOOK.assign(client_id="X" + BOOK["client_id"]),
    "'age' is unrelated": BOOK.assign(age=sorted(BOOK["age"])),
    "'balance' is unrelated": BOOK.assign(balance=sorted(BOOK["balance"])),
    "'balance' is 0 for 40%": BOOK.assign(balance=BOOK["balance"].mask(BOOK.index % 5 < 2, 0)),
    "of the leavers who had a value": BOOK.assign(
        balance=BOOK["balance"].mask((BOOK["churned"] == 1) & (BOOK.index % 5 < 3), 0)
    ),
    "of the new clients have left": NEWCOMERS.assign(churned=1 - NEWCOMERS["churned"]),
    "mean churn probability": BOOK.assign(age=BOOK["age"] + 30),
}
HONEST = {
    "a year on": BOOK.assign(age=BOOK["age"] + 1, balance=BOOK["balance"] * (0.5 + BOOK.index % 11 / 8)),
    "one region": BOOK[BOOK["region"] == "West"].assign(is_active=lambda rows: rows["is_active"].shift(fill_value=1)),
    "the richest": BOOK.nlargest(40, "balance").assign(age=lambda rows: rows["age"] + 1),
    "a new region": NEWCOMERS.assign(region="East"),
    "young newcomers": NEWCOMERS.assign(age=18 + NEWCOMERS.index % 5, balance=NEWCOMERS["balance"] / 3, is_active=1),
    "one client with a blank": NEWCOMERS[:1].assign(balance=None),
    "the new leavers alone": BOOK[BOOK["churned"] == 0][:40].assign(churned=1),
    "as many again": one_table(600, first=7000),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_delivery_stops_with_its_cause(deliver, book, cause):
    assert cause in deliver("refresh", book, BROKEN[cause], fails=True)


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_delivery_passes(deliver, book, name):
    deliver("refresh", book, HONEST[name])
    assert {*book.run("run-0002").export()["client_id"]} == {*BOOK["client_id"], *HONEST[name]["client_id"]}


def with_like_columns(table):
    random, size = np.random.default_rng(len(table)), len(table)
    counts = {name: random.poisson(3, size) for name in ("visits", "calls")}
    return table.assign(**counts, has_card=random.integers(0, 2, size), salary=random.normal(9000, 1500, size).round())


@pytest.mark.parametrize(
    ("table", "one", "other"),
    [(BOOK, "calls", "visits"), (BOOK, "has_card", "is_active"), (NEWCOMERS, "balance", "salary")],
)
def test_columns_that_changed_places_stop(deliver, workspace_of, table, one, other):
    workspace = workspace_of("like-columns", with_like_columns(BOOK))
    rows = with_like_columns(table).rename(columns={one: other, other: one})
    assert f"{one!r} and {other!r} seem to have changed places" in deliver("refresh", workspace, rows, fails=True)


def test_new_clients_join_a_book_whose_rows_and_scores_stay(cli, deliver, book):
    before = book.run().export()
    assert "200 new, 0 no longer listed" in deliver("refresh", book, NEWCOMERS.drop(columns="churned"))
    pd.testing.assert_frame_equal(book.run().export()[:600], before, check_dtype=False)
    assert "Published run-0003: 800 clients" in cli("retrain", "--workspace", book.folder).stdout
    assert book.run().manifest.trained_in == "run-0003"


def test_what_a_delivery_leaves_out_stays_known(deliver, book):
    left_out = ["churned", "surname", "relationship_manager"]
    deliver("refresh", book, BOOK.drop(columns=left_out).assign(age=BOOK["age"] + 1))
    rows = book.run().export()
    assert rows[left_out].to_dict("list") == BOOK[left_out].to_dict("list")
    assert rows["age"].tolist() == (BOOK["age"] + 1).tolist()


@pytest.mark.parametrize("command", ["refresh", "build"])
def test_the_book_is_replaced_on_request(deliver, book, command):
    deliver(command, book, NEWCOMERS, "--replace")
    assert book.run().export()["client_id"].tolist() == NEWCOMERS["client_id"].tolist()


def test_replacing_does_not_let_a_broken_column_in(deliver, book):
    assert "'age' is blank" in deliver("refresh", book, NEWCOMERS.assign(age=None), "--replace", fails=True)


def test_a_build_over_a_workspace_loses_no_client_and_no_column(deliver, book):
    refusal = deliver("build", book, NEWCOMERS, "--accept", fails=True)
    assert "lack 600 of the 600 clients" in refusal and "`refresh`" in refusal and "--replace" in refusal
    assert "'age' is blank" in deliver("build", book, BOOK.assign(age=None), fails=True)
    deliver("build", book, pd.concat([BOOK, NEWCOMERS]))


def test_what_was_accepted_is_logged_and_can_be_undone(cli, deliver, book):
    where = ("--workspace", book.folder)
    deliver("refresh", book, BOOK.assign(balance=None), "--accept")
    cli("runs", "use", "run-0001", *where)
    first, second = cli("runs", "list", *where).stdout.splitlines()
    assert first.startswith("* run-0001") and "despite: Column 'balance' is blank" in second
    logged = [(entry.subject, entry.data["action"], entry.data["follows"]) for entry in book.records.entries("run")]
    assert logged[1:] == [("run-0002", "refresh", "run-0001"), ("run-0001", "use", "run-0002")]
    deliver("refresh", book, NEWCOMERS)
    assert book.run().export()["balance"].notna().all()
    assert "Intact" in cli("audit", "verify", *where).stdout


def test_an_older_export_does_not_take_the_place_of_a_newer_one(deliver, workspace_of):
    dated = BOOK.assign(last_login=pd.Timestamp("2026-06-30") - pd.to_timedelta(BOOK.index % 90, "D"))
    older, newer = (dated.assign(last_login=dated["last_login"] + pd.Timedelta(days=days)) for days in (-60, 60))
    workspace = workspace_of("dated", dated)
    assert "take the place of newer ones" in deliver("refresh", workspace, older, fails=True)
    before = workspace.run().export()["churn_probability"]
    assert "does not list 500 clients" in deliver("refresh", workspace, newer[:100])
    assert workspace.run().export()["churn_probability"].tolist() == pytest.approx(before.tolist())


def test_score_refuses_a_broken_file_by_column(deliver, book, tmp_path):
    output = ("--output", tmp_path / "scores.csv")
    assert "'balance' is blank" in deliver("score", book, NEWCOMERS.assign(balance=None), *output, fails=True)
    assert not output[1].exists()
    deliver("score", book, NEWCOMERS.assign(balance=None), *output, "--accept")
    deliver("score", book, BOOK.assign(churned=0), *output)


def test_a_notebook_passes_the_same_gate(book):
    engine = Engine(book.folder)
    with pytest.raises(Stopped, match="replace=True"):
        engine.build(NEWCOMERS)
    with pytest.raises(Stopped, match=r"'age' is blank.*accept=True"):
        engine.refresh(NEWCOMERS.assign(age=None))
    assert len(engine.refresh(NEWCOMERS)) == 800
    assert len(engine.refresh(NEWCOMERS, replace=True)) == 200

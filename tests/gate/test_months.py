"""Deliveries to a workspace with a row for each client and month."""

import contextlib
import random

import pandas as pd
import pytest

from churn_engine import partitions
from churn_engine.notebook import Engine
from churn_engine.workspace.gate.objections import Stopped
from tests.gate.books import monthly_table, one_table

ROWS, KEYS = monthly_table(), ["client_id", "month"]
KNOWN, JANUARY = ROWS.query("month <= '2025-03'"), ROWS.query("month == '2025-01'")
APRIL, MARCH_LEAVERS = ROWS.query("month == '2025-04'"), ROWS.query("month == '2025-03' and churned == 1")

BROKEN = {
    "who are not known to have left": one_table(200, first=90000).assign(month="2025-04"),
    "'churned' in 2025-04 is blank": APRIL.drop(columns="churned"),
    "marks no leaver": APRIL.assign(churned=0),
    "known leavers have not left": pd.concat([APRIL, MARCH_LEAVERS.assign(month="2025-04", churned=0)]),
    "'age' in 2025-04 is blank": pd.concat([KNOWN, APRIL.assign(age=None)]),
    "'balance' in 2025-01 is typically": JANUARY.assign(balance=JANUARY["balance"] / 1000),
    "of the leavers who had a value": KNOWN.assign(
        balance=KNOWN["balance"].mask(KNOWN["client_id"].isin(KNOWN.query("churned == 1")["client_id"][::2]), 0)
    ),
    "no rows for 2025-04": ROWS.query("month == '2025-05'"),
}


def history(workspace):
    rows = workspace.run().table("history.parquet")
    return rows.assign(month=rows["month"].dt.strftime("%Y-%m")).set_index(KEYS)


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_month_stops_with_its_cause(deliver, monthly, cause):
    assert cause in deliver("refresh", monthly, BROKEN[cause], fails=True)


def test_corrections_update_their_rows_and_keep_the_scores_first_given(deliver, monthly):
    before, corrected = history(monthly), JANUARY[:20].assign(balance=JANUARY["balance"] + 7)
    deliver("refresh", monthly, corrected)
    after, expected = history(monthly), before["balance"].copy()
    expected.update(corrected.set_index(KEYS)["balance"])
    assert after["balance"].to_dict() == pytest.approx(expected.to_dict())
    is_past = before.index.get_level_values("month") < "2025-03"
    assert after["churn_probability"][is_past].equals(before["churn_probability"][is_past])
    deliver("refresh", monthly, JANUARY)
    shown = ["balance", "churn_probability", "risk_tier"]
    pd.testing.assert_frame_equal(history(monthly)[shown], before[shown])


def test_a_new_month_without_managers_keeps_their_books(deliver, monthly):
    deliver("refresh", monthly, APRIL.drop(columns="relationship_manager"))
    managers = monthly.run().export().set_index("client_id")["relationship_manager"].dropna()
    stayers = APRIL[APRIL["client_id"].isin(KNOWN["client_id"])]
    assert managers.to_dict() == stayers.set_index("client_id")["relationship_manager"].to_dict()


def test_a_build_on_fewer_months_stops(deliver, monthly):
    lost = len(ROWS.query("month == '2024-01'"))
    assert f"lack {lost} of" in deliver("build", monthly, ROWS.query("month > '2024-01'"), fails=True)
    assert "have no months" in deliver("build", monthly, one_table(), fails=True)


def test_one_month_is_scored_with_its_clients_past(deliver, monthly, tmp_path):
    deliver("score", monthly, APRIL, "--output", tmp_path / "scores.parquet")
    deliver("refresh", monthly, APRIL)
    scored, refreshed = pd.read_parquet(tmp_path / "scores.parquet"), monthly.run().export()
    assert scored["churn_probability"].tolist() == pytest.approx(refreshed["churn_probability"].tolist())


def random_delivery(rng, rows):
    """Some months of some clients, with corrected balances, and at times broken or without a label."""
    if "month" in rows:
        start = pd.Period(rng.choice(["2024-01", "2024-11", "2025-03", "2025-04", "2025-04", "2025-05"]), "M")
        rows = rows[rows["month"].between(str(start), str(start + rng.choice([0, 0, 1, 17])))]
    rows = rows.sample(frac=rng.choice([0.03, 0.5, 0.97, 1, 1]), random_state=rng.randrange(100))
    rows = rows.assign(balance=rows["balance"] + rng.randrange(50))
    return rng.choice([rows, rows, rows, rows.assign(age=None), rows.drop(columns="churned")])


def keyed(rows):
    months = pd.to_datetime(rows["month"]).dt.strftime("%Y-%m") if "month" in rows else [""] * len(rows)
    return dict(zip(zip(rows["client_id"], months, strict=True), rows["balance"].round(2), strict=True))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", ["book", "monthly"])
def test_no_sequence_of_deliveries_loses_a_client_month_that_was_not_replaced(request, monkeypatch, kind, seed):
    """A dictionary stands for what should be known. Whatever the gate decides, the run must hold just that."""
    rng, engine = random.Random(seed), Engine(request.getfixturevalue(kind).folder)
    source, first = (
        (ROWS, KNOWN) if kind == "monthly" else (pd.concat([one_table(), one_table(300, 5000)]), one_table())
    )
    monkeypatch.setattr(partitions, "PART_ROWS", len(first) // (seed + 1))
    workspace, expected = engine.workspace, {"run-0001": keyed(first)}
    for _ in range(40):
        rows, known = random_delivery(rng, source), expected[workspace.current_id()]
        step, delivered = rng.choice(["refresh"] * 3 + ["accept", "accept", "replace", "build", "back"]), keyed(rows)
        with contextlib.suppress(Stopped):
            if step == "back":
                workspace.make_current(rng.choice(sorted(expected)), "operator")
                known = expected[workspace.current_id()]
            elif step == "build" and "churned" in rows:
                engine.build(rows, accept=True)
                known = known | delivered
            else:
                engine.refresh(rows, accept=step == "accept", replace=step == "replace")
                replaced = {month for _, month in delivered} if step == "replace" else ()
                known = {key: value for key, value in known.items() if key[1] not in replaced} | delivered
        run = workspace.run()
        assert keyed(run.table(run.scored_table)) == expected.setdefault(run.id, known) == known
        if len(expected) == 5:
            return
    pytest.fail("too few deliveries were published to show anything")


def test_a_build_by_parts_on_a_sample_is_compared_whole(deliver, monthly, monkeypatch):
    monkeypatch.setattr(partitions, "PART_ROWS", 3000)
    monthly.settings_path.write_text("training_rows = 6000\n")
    assert "lack 3 of" in deliver("build", monthly, KNOWN.drop([5, 4000, 8000]), fails=True)
    deliver("build", monthly, pd.concat([KNOWN, APRIL]))
    assert len(monthly.run().starts) == 3

"""Runs share what is unchanged, read as they did when they were whole, and can be pruned."""

import pandas as pd
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.assistant import Assistant
from churn_engine.workspace import patches
from churn_engine.workspace.workspace import Workspace
from tools.evidence import ToolCall
from tools.view import View

TOTAL = ToolCall(tool="query_clients", arguments={"measures": [{"stat": "sum", "column": "Balance"}]})
ROWS = st.lists(
    st.tuples(*map(st.sampled_from, (["10", "9", "é", None], [1.5, 0.0, None], ["", "x", None], [True, None]))),
    max_size=8,
)


def table_of(rows):
    frame = pd.DataFrame(rows, columns=["client_id", "amount", "text", "flag"])
    frame = frame.astype({"client_id": "str", "amount": float, "text": "str", "flag": "boolean"})
    return pa.Table.from_pandas(frame.sort_values("client_id"), preserve_index=False)


@settings(max_examples=60)
@given(ROWS, ROWS, st.booleans())
def test_a_patch_gives_back_the_table(rows, later_rows, is_retyped):
    table, later = table_of(rows), table_of(later_rows)
    if is_retyped:
        later = later.drop_columns(["flag", "amount"]).append_column("amount", later["text"])
    restored = patches.applied(patches.patch_of(table, later), later)
    assert restored.equals(table, check_metadata=True)
    assert len(patches.patch_of(table, table)) == 0


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_superseded_runs_are_small_and_read_and_replay_as_before(named, month_later, deliver, cli):
    where, exports, views = ("--workspace", named.folder), {}, []
    for months in range(1, 4):
        deliver("refresh", month_later(months), named)
        exports[named.current_id()] = named.run().export()
        Assistant(named).call(TOTAL, door="test")
        views.append(View.now(named))
    assert size(named.runs_folder / "run-0002") < size(named.runs_folder / "run-0001") / 5
    for run_id, rows in exports.items():
        pd.testing.assert_frame_equal(Workspace(named.folder).run(run_id).export(), rows, check_exact=True)
    # A page or an export that began before a refresh goes on with its own run.
    assert [view.rows("SELECT count(*) FROM clients") for view in views] == [[(302,)], [(304,)], [(306,)]]
    assert len(views[0].inputs(["K-00001"]).clients) == 1
    assert "3 of 3 identical" in cli("audit", "replay", *where).stderr

    cli("runs", "use", "run-0002", *where)
    assert "Pruned run-0003 and run-0004" in cli("runs", "prune", "--keep", 0, *where).stdout
    pd.testing.assert_frame_equal(named.run().export(), exports["run-0002"])
    assert "1 of 3 identical, 2 erased" in cli("audit", "replay", *where).stderr
    assert "Published run-0005" in deliver("refresh", month_later(4), named).stdout
    assert "no run to prune" in cli("runs", "prune", "--before", "2020-01-01", *where).stdout
    assert "Kept run-0001 and run-0005" in cli("runs", "prune", *where).stdout
    assert "pruned run-0002" in cli("audit", "verify", *where).stdout

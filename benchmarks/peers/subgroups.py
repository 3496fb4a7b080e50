"""pysubgroup's beam search: for each CSV file, a JSON line with its CPU seconds, its best rule and the rows in it."""

import json
import sys
import time

import pandas as pd
import pysubgroup as ps


def best_rule(table, label):
    selectors = ps.create_selectors(table, ignore=[label])
    task = ps.SubgroupDiscoveryTask(
        table, ps.BinaryTarget(label, True), selectors, result_set_size=5, depth=3, qf=ps.StandardQF(0.5)
    )
    return ps.BeamSearch().execute(task).to_descriptions()[0][1]


if __name__ == "__main__":
    for path in sys.argv[2:]:
        table = pd.read_csv(path)
        table = table.astype(dict.fromkeys(table.select_dtypes(exclude=["number", "bool"]), object))
        started = time.process_time()
        rule = best_rule(table[table.pop("trains")] if "trains" in table else table, sys.argv[1])
        seconds = time.process_time() - started
        inside = rule.covers(table).nonzero()[0].tolist() if len(table) <= 100_000 else []
        print(json.dumps({"cpu": seconds, "rule": str(rule), "inside": inside}))

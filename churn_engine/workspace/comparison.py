"""A run's models beside the papers' exact forms and the slower baselines."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from churn_engine.partitions import sampled_ids
from churn_engine.tiers import compare as tiers
from churn_engine.triad import compare as triad
from churn_engine.wording import ReportTable
from churn_engine.workspace.run import Run


def comparison(run: Run) -> Iterator[ReportTable]:
    """On the sample of clients that training had, if it had one."""
    run.require("churn")
    settings, client_ids = run.manifest.settings, None
    if run.sample_share < 1:
        client_ids = sampled_ids(run.client_ids(), run.sample_share, settings.seed)
    inputs = run.all_inputs(client_ids)
    # Once the features are built, the long tables would only take memory from the models.
    bank = replace(inputs.bank, transactions=None, activity=None, balances=None, through=inputs.bank.last_date)
    inputs = replace(inputs, bank=bank)
    pa.default_memory_pool().release_unused()
    for module in (triad, tiers):
        yield from module.compare(inputs, settings)

"""A run's models beside the papers' exact forms and the slower baselines."""

from collections.abc import Iterator

from churn_engine.tiers import compare as tiers
from churn_engine.triad import compare as triad
from churn_engine.wording import ReportTable
from churn_engine.workspace.run import Run


def comparison(run: Run) -> Iterator[ReportTable]:
    run.require("churn")
    inputs, settings = run.all_inputs(), run.manifest.settings
    for module in (triad, tiers):
        yield from module.compare(inputs, settings)

"""The literacy model's card."""

from churn_engine.reports.tiers import LiteracyReport, LiteracyValidation
from churn_engine.wording import ReportTable, counted, formatted

FEWEST_ANSWERS = 30

PURPOSE = """\
# Financial literacy model

A score from 0 to 1 for each client. A surveyed client keeps their own result; the others get an estimate from their
banking data. Literacy under the threshold adds one point towards the risk tier."""

TIMING = """\
## Past months

An answer counts from the month of its date. A past month's estimate uses that month's features, and a model fitted to
the answers and features known by then. The survey's scale and the threshold are set once, from all answers."""

UNDATED = """\
{} had no date. Such an answer is the client's score in the latest month only, since having been surveyed could reveal
who stayed. Earlier months hold estimates, learnt from each surveyed client's first month on the assumption that
literacy lasts, by models that did not see the scored client's own answer. Add a `date` column to use more."""

LIMITS = """\
## Limits

An estimate is a guess from a client's resemblance to others, and may stand in for age, income or education. Use it to
offer clearer advice, never to withhold a product, and do not quote it to the client. Those who answer a survey may
differ from those who do not, and the errors above cannot show that."""


def literacy_card(report: LiteracyReport) -> str:
    low, high = formatted(report.scale["low"]), formatted(report.scale["high"])
    data = (
        f"The survey covers {counted(report.surveyed_clients)}. An answer of {low} is 0 and one of {high} is 1. "
        f"The threshold is {report.threshold:.3f}."
    )
    undated = [UNDATED.format(counted(report.undated_answers, "answer"))] if report.undated_answers else []
    accuracy = _accuracy(report.validation)
    return "\n\n".join([PURPOSE, data, "## How uncertain an estimate is", accuracy, TIMING, *undated, LIMITS]) + "\n"


def learners_table(validation: LiteracyValidation) -> ReportTable:
    return ReportTable(
        title=f"Literacy learners, cross-validated on {counted(validation.answers, 'surveyed client')}",
        columns=["learner", "R²", "mean error", "chosen"],
        formats=["text", "metric", "metric", "text"],
        rows=[
            [name, figures.r2, figures.mean_error, name == validation.learner]
            for name, figures in validation.learners.items()
        ],
        notes=["The same folds chose the learner, so its figure is a little flattering."],
    )


def _accuracy(validation: LiteracyValidation | None) -> str:
    if validation is None:
        return (
            f"No estimates are made, and only surveyed clients have a score. Estimates need at least {FEWEST_ANSWERS} "
            "surveyed clients, and some input that differs between clients."
        )
    low = validation.low
    sentences = [
        f"Nine estimates in ten are within {validation.margin_90:.2f} of the client's own result. Giving everyone "
        f"the mean would be within {validation.margin_90_of_mean:.2f}.",
        f"Estimates lean towards the mean. They find {formatted(low.recall, 'percent')} of the clients whose own "
        "result is under the threshold.",
    ]
    if low.precision is not None:
        sentences.append(f"Of the estimates under the threshold, {formatted(low.precision, 'percent')} are right.")
    if (validation.chosen.r2 or 0) <= 0:
        sentences.append("**No learner beats the mean here, so the estimates say nothing about a client.**")
    return " ".join(sentences) + "\n\n" + learners_table(validation).markdown()

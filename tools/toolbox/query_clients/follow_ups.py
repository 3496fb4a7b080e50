"""The questions that follow from a figure."""

from tools.query.filters import clients_words
from tools.query.measures import figure_words, is_churn_rate
from tools.query.operands import is_forecast
from tools.query.question import Question

MOST_VALUES = 12
MOST_NAMED_CONDITIONS = 2


def follow_ups(question: Question) -> list[str]:
    catalog, measure = question.view.catalog, question.measures[0]
    if (
        question.catalog.added
        or len(question.where) > MOST_NAMED_CONDITIONS
        or measure.stat not in ("count", "sum", "mean")
    ):
        return []
    is_churn = is_churn_rate(measure, catalog)
    who = clients_words(question.where, catalog.unscoped).removeprefix("all ")
    asked = f"What is the {figure_words(measure, catalog)} of {who}" if measure.column else f"How many {who} are there"
    asked = asked if question.where else asked.removesuffix(" of clients")
    unused = [
        column.title
        for column in catalog.with_role("input")
        if column.kind == "category" and 1 < len(column.values) <= MOST_VALUES and column not in question.columns
    ]
    questions = [f"{asked} by {title}?" for title in unused[:1]]
    if question.is_monthly and not question.timeline:
        questions.append(f"{asked} by {'quarter' if question.names_leavers(measure) else 'month'}?")
    if is_churn:
        questions.append(
            "Why did churn change last quarter?" if question.timeline else "Where are the pockets of high churn?"
        )
    if question.names_leavers(measure):
        questions.append("What do leavers have in common?")
    elif any(is_forecast(column, catalog) for column in question.columns):
        questions.append("Who should I call first?")
    elif catalog.label:
        by = "".join(f" by {split.heading}" for split in question.splits[:1] if split.column)
        questions.append(f"What is the churn rate{f' of {who}' if question.where else ''}{by}?")
    return questions[:3]

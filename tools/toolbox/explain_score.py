"""The reasons for one client's churn score."""

from typing import Any

from churn_engine.triad.terms import NEIGHBOURS
from churn_engine.wording import formatted
from tools.arguments import Limit
from tools.evidence import Finding
from tools.query.labels import label
from tools.scores.churn_model import Explained, about_client, score_sentences
from tools.scores.reasons import (
    ASSOCIATION,
    client_reasons,
    input_value,
    reason_sentences,
    reasons_finding,
    value_words,
)
from tools.tool import tool
from tools.view import View


@tool("Why does client {client} have that score?")
def explain_score(view: View, client_id: str, limit: Limit = None) -> list[Finding]:
    """The reasons for one client's churn score, raising and lowering."""
    client = view.client(client_id)
    explained = Explained.of(view, [client["client_id"]])
    reasons = client_reasons(explained.effects.iloc[0], explained.features, client, view.catalog)
    summary = f"{score_sentences(view, client, explained.probability[0])}\n{reason_sentences(reasons)}"
    start = (
        f"The effects add to a starting point of {formatted(explained.starting_probability[0], 'percent')}, that of "
        f"the client's segment: {label(view, view.catalog['segment'], client['segment'])}."
    )
    whose = "the score of" if view.churn_source.gives_reasons else "TRIAD’s estimate for"
    title = f"Reasons for {whose} client {client['client_id']}"
    understood = f"the reasons for the churn score of client {client['client_id']}"
    fields = {"summary": summary, "understood": understood, "notes": [start, ASSOCIATION]}
    main = reasons_finding(
        title, reasons, limit, **fields, next_questions=about_client(view, client, besides="reasons")
    )
    workings = [_paper_workings(explained)] if explained.stage.facts.form == "paper" else []
    return [main, _sum(explained, client), *workings]


def _sum(explained: Explained, client: dict[str, Any]) -> Finding:
    """Every contribution, for an auditor to add up."""
    added, effects, features = explained.contributions.iloc[0], explained.effects.iloc[0], explained.features

    def said(name: str) -> list[str]:
        if name == NEIGHBOURS:
            return ["similar clients", ""]
        feature = features.described[name]
        return [feature.title, value_words(input_value(name, features, client), feature)]

    names = added[added != 0].abs().sort_values(ascending=False, kind="stable").index
    start, scale = explained.start[0], explained.stage.model.scale
    return Finding(
        title="How the contributions add up to the score",
        columns=["input", "value", f"contribution, in {scale}", "effect on the probability"],
        formats=["text", "prose", "metric", "percent"],
        rows=[
            ["starting point", f"segment {client['segment']}", start, explained.starting_probability[0]],
            *([*said(name), added[name], effects[name]] for name in names),
            ["total", "", start + added.sum(), explained.probability[0]],
        ],
        notes=["In each of the last two columns, the rows add up to the total. Inputs that add nothing are left out."],
        detail=True,
    )


def _paper_workings(explained: Explained) -> Finding:
    """The coefficients, the neighbours' vote and the tree's path of the client's own fold."""
    model, features = explained.stage.model, explained.features
    values = model.as_trained(features.values)
    members = [member for member, _, _ in model.shares(1, explained.folds)]
    titles = {name: feature.title for name, feature in features.described.items()}
    return Finding(
        title="Inside the paper's three agents",
        columns=["agent", "step", "figure", "what the figure is"],
        formats=["text", "text", "metric", "text"],
        rows=[
            [f"{domain}, fold {number}" if members[1:] else domain, *step]
            for number, member in enumerate(members, start=1)
            for domain, agent in member.items()
            for step in agent.workings(values, titles)  # type: ignore[attr-defined]
        ],
    )

"""A turn that a hosted model plans and words."""

from collections.abc import Sequence
from dataclasses import replace

from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage

from assistant.agent import make_agent, outcomes_in, run_agent
from assistant.embedded import embedded_reply
from assistant.hosted.briefing import MAX_TURNS, offered_tools, opening, system_prompt
from assistant.hosted.conditions import unasked_note
from assistant.hosted.connection import Unavailable, at_server, chat_model
from assistant.hosted.directory import kind_of
from assistant.hosted.exchange import Exchange
from assistant.hosted.grounding import Grounded, Grounds
from assistant.hosted.results import Results
from assistant.hosted.tokens import Mask, Tokens
from assistant.outcomes import Interrupted, Outcome, Reply, Steps
from assistant.rendering import FROM_TOOLS, evidence_text, prose_text, small_print
from tools.access.turns import Turn
from tools.registry import all_tools
from tools.view import View

PLAIN = "The language model's wording could not be checked against the evidence, so this is the plain result."
FALLBACK = "The language model {}, so the embedded planner answered."


def hosted_reply(
    question: str, view: View, earlier: Sequence[Turn], model: str, base_url: str | None, steps: Steps
) -> Reply:
    settings = at_server(view.settings.assistant, base_url)
    mask = Mask(view, Tokens())
    messages: list[AnyMessage] = [SystemMessage(system_prompt()), HumanMessage(opening(question, view, earlier, mask))]
    questions = [question, *(turn.question for turn in earlier[-MAX_TURNS:])]
    grounds = Grounds(" ".join(map(mask.text, questions)), _names(view, mask), Results(mask, settings.max_rows))
    exchange = Exchange(messages, offered_tools(view), grounds, steps)
    try:
        try:
            with chat_model(model, settings) as planner:
                outcomes = outcomes_in(run_agent(make_agent(planner, exchange), view, messages))
            unasked = unasked_note([outcome.call for outcome in outcomes if not outcome.error], questions, view)
            reply = _reply(exchange.answer, outcomes, model, unasked)
        except Unavailable as reason:
            reply = embedded_reply(question, view, earlier)
            reply = replace(reply, text=f"{FALLBACK.format(reason)}\n\n{reply.text}")
    except Exception as error:
        raise Interrupted(error, exchange.sent) from error
    return replace(reply, sent=exchange.sent)


def _names(view: View, mask: Mask) -> list[str]:
    categories = [column for column in view.catalog if column.kind == "category" and not kind_of(column)]
    values = [mask.value(column, str(value)) for column in categories for value in column.values]
    return [str(view.manifest.as_of or ""), *(mask.text(column.name) for column in view.catalog), *values]


def _reply(answer: Grounded | None, outcomes: list[Outcome], model: str, unasked: str) -> Reply:
    evidence = [item for outcome in outcomes for item in outcome.evidence]
    if answer is None:
        if not evidence:
            raise Unavailable("gave no answer that could be checked")
        parts = [PLAIN, unasked, evidence_text(evidence, _refusals(outcomes))]
        return Reply("answered", "\n\n".join(filter(None, parts)), model, outcomes)
    written = "".join(piece.text for piece in answer.prose)
    summaries = "\n\n".join(dict.fromkeys(item.summary for item in evidence if item.summary not in written))
    parts = [
        prose_text(answer.prose, signed=bool(evidence)),
        unasked,
        summaries and f"{FROM_TOOLS} {summaries}",
        small_print(evidence, _refusals(outcomes) if answer.status == "answered" else []),
    ]
    return Reply(answer.status, "\n\n".join(filter(None, parts)), model, outcomes, prose=answer.prose)


def _refusals(outcomes: list[Outcome]) -> list[str]:
    """A refused call that the model did not mend may be a part of the question that it dropped."""
    return [
        f"A step failed, so a part of the question may be unanswered ({outcome.call.tool})."
        for at, outcome in enumerate(outcomes)
        if outcome.error
        and outcome.call.tool in all_tools()
        and not any(later.call.tool == outcome.call.tool for later in outcomes[at + 1 :])
    ]

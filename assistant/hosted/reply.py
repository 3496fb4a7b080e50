"""A turn that a hosted model plans and words."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files

from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage

from assistant.agent import Interrupted, Outcome, Reply, make_agent, outcomes_in, run_agent
from assistant.embedded import embedded_reply
from assistant.hosted.briefing import MAX_TURNS, Results, opening
from assistant.hosted.connection import Unavailable, at_server, chat_model
from assistant.hosted.exchange import Exchange
from assistant.hosted.grounding import Grounded, grounded
from assistant.hosted.tokens import Mask, Tokens
from assistant.rendering import evidence_text, small_print
from tools.registry import all_tools
from tools.turns import Turn
from tools.view import View

PLAIN = "The language model's wording could not be checked against the evidence, so this is the plain result."


def hosted_reply(question: str, view: View, earlier: Sequence[Turn], model: str, base_url: str | None = None) -> Reply:
    settings = at_server(view.settings.assistant, base_url)
    mask = Mask(view, Tokens())
    system = (files("prompts") / "system.md").read_text(encoding="utf-8")
    messages: list[AnyMessage] = [SystemMessage(system), HumanMessage(opening(question, view, earlier, mask))]
    asked = " ".join(mask.text(text) for text in (question, *(turn.question for turn in earlier[-MAX_TURNS:])))
    results = Results(mask, settings.max_rows)
    exchange = Exchange(messages, results, lambda reply: grounded(reply, asked, view.catalog, results))
    try:
        try:
            with chat_model(model, settings) as planner:
                outcomes = outcomes_in(run_agent(make_agent(planner, exchange), view, messages))
            reply = _reply(exchange.answer, outcomes, model)
        except Unavailable as reason:
            own = embedded_reply(question, view, earlier)
            reply = replace(own, text=f"The language model {reason}, so the embedded planner answered.\n\n{own.text}")
    except Exception as error:
        raise Interrupted(error, exchange.sent) from error
    return replace(reply, sent=exchange.sent)


def _reply(answer: Grounded | None, outcomes: list[Outcome], model: str) -> Reply:
    evidence = [item for outcome in outcomes for item in outcome.evidence]
    if answer:
        refusals = _refusals(outcomes) if answer.status == "answered" else []
        text = f"{answer.text}\n\n{small_print(evidence, refusals)}".strip()
        return Reply(answer.status, text, model, outcomes)
    if not evidence:
        raise Unavailable("gave no answer that could be checked")
    return Reply("answered", f"{PLAIN}\n\n{evidence_text(evidence, _refusals(outcomes))}", model, outcomes)


def _refusals(outcomes: list[Outcome]) -> list[str]:
    """A refused call that the model did not mend may be a part of the question that it dropped."""
    return [
        f"A step failed, so a part of the question may be unanswered ({outcome.call.tool})."
        for at, outcome in enumerate(outcomes)
        if outcome.error
        and outcome.call.tool in all_tools()
        and not any(later.call.tool == outcome.call.tool for later in outcomes[at + 1 :])
    ]

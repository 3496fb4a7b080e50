"""The embedded planner: from a question to tool calls, a question back, or a refusal."""

from collections.abc import Sequence

from assistant.plan import Clarify, Decline, Plan
from assistant.planner.calls import calls_for
from assistant.planner.candidates import Candidate, candidates
from assistant.planner.conditions import Lacking
from assistant.planner.context import Context, WhichClient
from assistant.planner.examples import example_questions
from assistant.planner.linking import link, unlinked_names
from assistant.planner.mentions import Marked, Span
from assistant.planner.reader import read
from assistant.planner.replying import chosen, completed
from assistant.planner.request import Requests, Unclear, Understanding
from assistant.planner.restating import parts_of, restated, sayable
from assistant.planner.taught import ROOT, lesson_for
from assistant.planner.tokens import tokenise
from assistant.planner.words import heads, reply
from churn_engine.errors import UserError
from churn_engine.wording import listed
from tools.access.formulas import MOST_NAMED
from tools.access.turns import Turn
from tools.registry import call_tool
from tools.view import View

MAX_TOKENS = 120
SURE = 0.55  # how likely a reading must be to be answered
CLOSE = 0.3  # of the likeliest reading's probability
ALONE = 0.1  # of it too. With no rival above this, the rest of its doubt went to plans that break the rules
OFFERED = 0.03


def plan(question: str, view: View, earlier: Sequence[Turn]) -> Plan | Clarify | Decline:
    """`earlier` is the conversation's logged turns, oldest first."""
    try:
        if requests := chosen(question, view, earlier):
            return _planned(requests, view)
        if len(tokenise(question)) > MAX_TOKENS:
            return Clarify(reply("too_long"))
        return _read(completed(link(question, view), view, earlier), Context.of(view, earlier))
    except Unclear as unclear:
        return Clarify(str(unclear))
    except UserError as error:
        return Decline(str(error))


def _read(question: Marked, context: Context) -> Plan | Clarify | Decline:
    lesson = lesson_for(question, context)
    question = lesson.rest if lesson else question
    readings, lacking = read(question)
    lacking = lacking or unlinked_names(question, context.view)
    found = candidates(readings, question, context) or [Candidate(1, reply="unable")]
    subject = " ".join(heads().get(request.head, {}).get("says", "") for request in found[0].requests)
    lacking = [span for span in lacking if len(span.words) < ROOT or span.words[:ROOT] not in subject]
    if lacking and (lesson or found[0].is_about_rows):
        return _about_lacking(lacking, question, context.view)
    if lesson:
        return _planned((lesson.request(found, context),), context.view)
    return _decided(found, question, context.view)


def _decided(found: list[Candidate], question: Marked, view: View) -> Plan | Clarify | Decline:
    """The fourth stage: answer when sure, and otherwise ask."""
    best = found[0]
    if (both := _both(*found[:2])) and _can_run(both, view):
        return _planned(both, view, reply("both"))
    options = [candidate.requests for candidate in found if candidate.calls and candidate.probability > OFFERED][:3]
    is_alone = best.probability > CLOSE and all(other.probability < ALONE * best.probability for other in found[1:])
    if best.probability < SURE and not is_alone and best.reply != "act" and (options or best.calls):
        return _asking(reply("which" if options[1:] else "unsure" if options else "unable"), options, view)
    if best.rivals:
        return _asking(reply("which_sense", words=question.typed(best.rivals[0])), best.rivals[1], view)
    if isinstance(best.problem, WhichClient):
        return Clarify(str(best.problem), reading=Understanding(gap=(f"{question.text.rstrip('?. ')}, client ", "")))
    if not best.calls:
        is_final = best.reply in ("act", "offtopic", "report") or isinstance(best.problem, Lacking | UserError)
        return (Decline if is_final else Clarify)(str(best.problem or reply(best.reply)), (*example_questions(view),))
    unused = [f"“{question.typed(span)}”" for span in best.unused]
    return _planned(best.requests, view, *([reply("passed_over", words=listed(unused))] if unused else []))


def _planned(requests: Requests, view: View, *notes: str) -> Plan:
    reading = Understanding(requests=requests, parts=parts_of(requests, sayable(view))[0])
    sums = [view.catalog.underlying([name]) for request in requests for name in request.named if " + " in name]
    notes += tuple(reply("added", titles=listed(c.title for c in parts)) for parts in sums if parts[MOST_NAMED:])
    return Plan(calls_for(requests, view), notes, reading)


def _both(best: Candidate, second: Candidate | None = None) -> Requests:
    """Two close readings are both answered, if they are short and of the same clients."""
    if second is None or not (best.calls and second.calls) or best.unused or second.unused:
        return ()
    requests = (*best.requests, *(request for request in second.requests if request not in best.requests))
    is_close = second.probability > max(CLOSE * best.probability, SURE - best.probability)
    is_short = len(requests) <= 3 and sum(request.head in ("list", "calls") for request in requests) < 2
    groups = {frozenset((*one.where, *one.group, *one.periods, *one.changes)) for one in requests}
    return requests if is_close and is_short and len(groups) == 1 else ()


def _can_run(requests: Requests, view: View) -> bool:
    """A second reading must not cost the first its answer."""
    try:
        return all(call_tool(view, call) for call in calls_for(requests, view))
    except UserError:
        return False


def _about_lacking(spans: list[Span], question: Marked, view: View) -> Clarify:
    """Names the first run of such words, and leaves a gap there for a reply to fill."""
    start, end = spans[0].start, spans[0].end
    for span in spans[1:]:
        end = end if question.text[end : span.start].strip(" -") else span.end
    gap = Understanding(gap=(question.text[:start], question.text[end:]))
    return Clarify(reply("lacking", words=question.text[start:end]), (example_questions(view)[-1],), gap)


def _asking(text: str, options: Sequence[Requests], view: View) -> Clarify:
    choices = {restated(requests, sayable(view)): requests for requests in options[:6]}
    return Clarify(text, tuple(choices), Understanding(choices=choices))

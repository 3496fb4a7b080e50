"""The embedded planner: from a question to tool calls, a question back, or a refusal."""

from collections.abc import Sequence
from dataclasses import replace

from assistant.plan import Clarify, Decline, Plan
from assistant.planner.calls import calls_for
from assistant.planner.candidates import Candidate, candidates
from assistant.planner.conditions import Lacking
from assistant.planner.context import Context, WhichClient
from assistant.planner.examples import example_questions
from assistant.planner.linking import link
from assistant.planner.mentions import Marked, Span
from assistant.planner.reader import Readings, read
from assistant.planner.replying import chosen, completed
from assistant.planner.request import Request, Requests, Unclear, Understanding
from assistant.planner.restating import parts_of, restated
from assistant.planner.taught import Taught, taught
from assistant.planner.words import generic_keys, reply, stem, word_set
from churn_engine.errors import UserError
from churn_engine.wording import listed
from tools.turns import Turn
from tools.view import View

MAX_SPANS = 120
# How likely a reading must be to be answered; more, where it passes over a sure mention. See docs/questions.md.
SURE, SURE_OF_AN_ASIDE = 0.5, 0.9
CLOSE = 0.3
OFFERED = 0.03
LACKING = 0.5

Outcome = Plan | Clarify | Decline


def plan(question: str, view: View, earlier: Sequence[Turn]) -> Outcome:
    """`earlier` is the conversation's logged turns, oldest first."""
    try:
        if requests := chosen(question, view, earlier):
            return _planned(requests, view)
        marked = completed(link(question, view), view, earlier)
        if len(marked.spans) > MAX_SPANS:
            return Clarify(reply("too_long"))
        context = Context.of(view, earlier)
        if lesson := taught(marked, view):
            return _for_taught_tool(lesson, context)
        readings = read(marked)
        return _decided(candidates(readings.plans, marked, context), readings, marked, view)
    except Unclear as unclear:
        return Clarify(str(unclear))
    except UserError as error:
        return Decline(str(error))


def _planned(requests: Requests, view: View, unused: Sequence[Span] = (), marked: Marked | None = None) -> Plan:
    notes = (
        [reply("passed_over", words=listed(f"“{marked.typed(span)}”" for span in unused))] if marked and unused else []
    )
    reading = Understanding(requests=requests, parts=parts_of(requests, view.catalog)[0])
    return Plan(calls_for(requests, view), tuple(notes), reading)


def _decided(found: list[Candidate], readings: Readings, marked: Marked, view: View) -> Outcome:
    """The fourth stage: answer when sure, and otherwise ask."""
    best = found[0] if found else Candidate(1, reply="unable")
    examples = tuple(example_questions(view)) if not best.calls else ()
    lacking = [span for span, chance in readings.lacking if chance > LACKING and _could_be_lacking(span)]
    is_free_text = best.reply not in ("", "unknown", "unable") or any(
        request.head == "docs" for request in best.requests
    )
    if lacking and not is_free_text:
        return _about_lacking(lacking, marked, view)
    if both := _both(found, view):
        return both
    if best.probability < (SURE_OF_AN_ASIDE if best.unused else SURE) and (asked := _choice_among(found, view)):
        return asked
    if best.reply:
        return (Decline if best.reply in ("act", "offtopic", "report") else Clarify)(reply(best.reply), examples)
    if best.rivals:
        span, options = best.rivals
        titles = listed(
            (view.catalog[sense.column].title for sense in (span.mention.senses if span.mention else ())), "or"
        )
        return _asking(reply("which_sense", words=marked.typed(span), titles=titles), options, view)
    if isinstance(best.problem, WhichClient):
        return Clarify(str(best.problem), reading=Understanding(gap=(f"{marked.text.rstrip('?. ')}, client ", "")))
    if best.problem:
        return (Decline if isinstance(best.problem, Lacking | UserError) else Clarify)(str(best.problem), examples[:3])
    return _planned(best.requests, view, best.unused, marked)


def _could_be_lacking(span: Span) -> bool:
    return not span.mention and span.words not in word_set("joints") and stem(span.words) not in generic_keys()


def _both(found: list[Candidate], view: View) -> Plan | None:
    """Two close readings are both answered, if they are of the same clients and neither gives a list."""
    pair = found[:2]
    requests = tuple(dict.fromkeys(request for candidate in pair for request in candidate.requests))
    if (
        len(pair) < 2
        or pair[1].probability < CLOSE * pair[0].probability
        or sum(one.probability for one in pair) < SURE
    ):
        return None
    if (
        len(requests) > 3
        or any(not one.calls or one.unused for one in pair)
        or sum(r.head in ("list", "calls") for r in requests) > 1
    ):
        return None
    if len({frozenset((*request.where, *request.group)) for request in requests}) > 1:
        return None
    made = _planned(requests, view)
    return replace(made, assumptions=(reply("both"), *made.assumptions))


def _about_lacking(spans: list[Span], marked: Marked, view: View) -> Clarify:
    first = last = marked.spans.index(spans[0])
    while last + 1 < len(marked.spans) and marked.spans[last + 1] in spans:
        last += 1
    start, end = marked.spans[first].start, marked.spans[last].end
    gap = Understanding(gap=(marked.text[:start], marked.text[end:]))
    return Clarify(reply("lacking", words=marked.text[start:end]), (example_questions(view)[-1],), gap)


def _choice_among(found: list[Candidate], view: View) -> Clarify | None:
    options = [candidate.requests for candidate in found if candidate.calls and candidate.probability > OFFERED][:3]
    if not options:
        return Clarify(reply("unable")) if found and found[0].calls else None
    return _asking(reply("which" if len(options) > 1 else "unsure"), options, view)


def _asking(text: str, options: Sequence[Requests], view: View) -> Clarify:
    choices = {restated(requests, view.catalog): requests for requests in options}
    return Clarify(text, tuple(choices), Understanding(choices=choices))


def _for_taught_tool(lesson: Taught, context: Context) -> Outcome:
    marked = replace(lesson.rest, spans=(Span("list"), Span("clients"), *lesson.rest.spans))
    readings = read(marked)
    if lacking := [span for span, chance in readings.lacking if chance > LACKING and span.end]:
        return _about_lacking(lacking, marked, context.view)
    if not marked.mentions and any(span.words in ("not", "no", "leavers", "left") for span in marked.spans):
        return Clarify(reply("unable"))
    rest = Request(head=lesson.tool)
    if marked.mentions:
        found = [
            candidate
            for candidate in candidates(readings.plans, marked, context)
            if len(candidate.requests) == 1 and not candidate.unused
        ]
        if not found:
            return Clarify(reply("unable"))
        rest = found[0].requests[0]
        rest = rest.without("sort", "columns").changed(
            head=lesson.tool, show=(*rest.columns, *filter(None, [rest.sort]), *rest.show)
        )
    try:
        return _planned((rest.changed(clients=lesson.clients),), context.view)
    except WhichClient:
        return _planned((rest.changed(clients=context.clients(None)),), context.view)

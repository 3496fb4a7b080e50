"""The reader's plans as requests and calls on this table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from pydantic import ValidationError

from assistant.planner.binding import Binder
from assistant.planner.calls import calls_for, tool_of
from assistant.planner.checks import agrees, passed_over
from assistant.planner.conditions import Conditions, Rivals
from assistant.planner.context import Context
from assistant.planner.followups import asked_why, followed
from assistant.planner.grammar import Node, parse, symbols_of
from assistant.planner.mentions import Marked, Mention, Sense, Span
from assistant.planner.reader import Reading
from assistant.planner.request import Requests, Unclear
from assistant.planner.words import reply
from churn_engine.errors import UserError
from tools.arguments import Arguments
from tools.registry import call_tool

REPLIES = ("act", "report", "hello", "thanks", "help", "offtopic", "unknown", "unable")
MAX_RIVALS_ANSWERED = 3


@dataclass(frozen=True)
class Candidate:
    """One meaning of the question: calls, a set reply, a choice among rival columns, or why it cannot be done."""

    probability: float
    requests: Requests = ()
    calls: tuple[Arguments, ...] = ()
    reply: str = ""
    rivals: tuple[Span, tuple[Requests, ...]] | None = None
    problem: Exception | None = None
    unused: tuple[Span, ...] = ()

    @property
    def outcome(self) -> object:
        calls = frozenset(
            (type(call), *((name, frozenset(own) if name == "where" else own) for name, own in call))
            for call in self.calls
        )
        return calls, self.reply, self.rivals, str(self.problem)


def candidates(readings: list[Reading], question: Marked, context: Context) -> list[Candidate]:
    """The likeliest first. Plans that lead to the same calls are one candidate."""
    found: list[Candidate] = []
    for reading in readings:
        candidate = _candidate(reading, question, context)
        if (
            candidate.reply
            or tool_of(candidate.requests[0].head if candidate.requests else "") == "search_documents"
            or agrees(reading.symbols, question)
        ):
            at = next((at for at, other in enumerate(found) if other.outcome == candidate.outcome), None)
            if at is None:
                found.append(candidate)
            else:
                found[at] = replace(found[at], probability=found[at].probability + candidate.probability)
    return sorted(found, key=lambda candidate: -candidate.probability)


def _candidate(reading: Reading, question: Marked, context: Context) -> Candidate:
    plan = parse(reading.symbols)
    heads = [clause[1] for part in plan[1::2] for clause in part[1:] if clause[0] == "head"]
    if set_reply := next(
        (name for name in REPLIES if name in heads and (name not in ("hello", "thanks") or len(heads) == 1)), ""
    ):
        return Candidate(reading.probability, reply=set_reply)
    try:
        try:
            requests = bound(plan, question, context, {})
        except Rivals as rivals:
            options = tuple(_for_each_sense(plan, question, context, {}, rivals.mention))
            if len(options) > MAX_RIVALS_ANSWERED or _is_tested(plan, rivals.mention):
                return Candidate(reading.probability, rivals=(question.span_of(rivals.mention), options))
            requests = sum(options, ())  # short answers, so each is given
        calls = calls_for(requests, context.view)
    except (Unclear, UserError) as problem:
        return Candidate(reading.probability, problem=problem)
    except ValidationError:
        return Candidate(reading.probability, problem=Unclear(reply("too_much")))
    spoken = "".join(request.model_dump_json() for request in requests)
    columns = {
        sense.column
        for m in question.mentions
        for sense in m.senses
        if sense.column in spoken or _is_id(sense, context)
    }
    unused = () if "docs" in heads else tuple(passed_over(reading.symbols, question, columns))
    return Candidate(reading.probability, requests, calls, unused=unused)


def _is_id(sense: Sense, context: Context) -> bool:
    return context.view.catalog[sense.column].role == "id"


def _is_tested(node: Node, mention: Mention) -> bool:
    if node[0] in ("where", "set", "sort", "groups"):
        return mention in symbols_of(node)
    return any(_is_tested(child, mention) for child in node[1:] if isinstance(child, tuple))


def _for_each_sense(
    plan: Node, question: Marked, context: Context, chosen: Mapping[Mention, Sense], mention: Mention
) -> Iterator[Requests]:
    for sense in mention.senses:
        try:
            yield bound(plan, question, context, {**chosen, mention: sense})
        except Rivals as further:
            yield from _for_each_sense(plan, question, context, {**chosen, mention: sense}, further.mention)


def bound(plan: Node, question: Marked, context: Context, chosen: Mapping[Mention, Sense]) -> Requests:
    """A later part may lean on an earlier one, as a follow-up does."""
    requests: Requests = ()
    for part in plan[1::2]:
        if requests:
            is_needed = not requests[-1].clients and {"them", "those"} & {*symbols_of(part)}
            calls = calls_for(requests[-1:], context.view) if is_needed else ()
            context = context.after(requests[-1], [found for call in calls for found in call_tool(context.view, call)])
        conditions = Conditions(context, chosen)
        if why := asked_why(part, context):
            requests += (why,)
            continue
        request = Binder(question, conditions, plan).request(part)
        if request.head not in REPLIES:
            requests += (followed(request, part, conditions) if part[1][0] == "same" else request,)
    return requests

"""The reader's plans as requests and calls on this table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from pydantic import ValidationError

from assistant.planner.binding import Binder
from assistant.planner.calls import calls_for
from assistant.planner.checks import agrees, passed_over
from assistant.planner.conditions import Conditions, Rivals
from assistant.planner.context import Context, NothingBefore
from assistant.planner.followups import about_the_figure, followed, of_those
from assistant.planner.grammar import Node, parse, symbols_of
from assistant.planner.mentions import Marked, Mention, Sense, Span
from assistant.planner.reader import Reading
from assistant.planner.request import Requests, Unclear
from assistant.planner.words import reply
from churn_engine.errors import UserError
from tools.registry import call_tool

REFUSALS = ("act", "report", "offtopic", "unknown", "unable")
SMALL_TALK = ("help", "hello", "thanks")
IN_A_NOTE = ("client", "explain", "cascade")
MAX_RIVALS_ANSWERED = 3
UNLIKELY = 0.15  # the weight of a reading that fits the question or the conversation badly


@dataclass(frozen=True)
class Candidate:
    """One meaning of the question: requests, a set reply, a choice among rival columns, or why it cannot be done."""

    probability: float
    requests: Requests = ()
    reply: str = ""
    rivals: tuple[Span, list[Requests]] | None = None
    problem: Exception | None = None
    unused: tuple[Span, ...] = ()
    calls: frozenset[object] = frozenset()  # whatever the order of their conditions

    @property
    def is_unlikely(self) -> bool:
        return bool(self.unused) or isinstance(self.problem, NothingBefore | UserError)

    @property
    def is_about_rows(self) -> bool:
        """Otherwise the question's words need not be the table's."""
        is_search = any(request.settings.keys() & {"query", "about"} for request in self.requests)
        return self.reply in ("", "unknown", "unable") and not is_search


def candidates(readings: list[Reading], question: Marked, context: Context) -> list[Candidate]:
    """The likeliest first. Plans that come to the same are one candidate."""
    made = [(_candidate(reading, question, context), reading.symbols) for reading in readings]
    kept = [new for new, plan in made if not new.is_about_rows or agrees(plan, question)]
    sound = [replace(new, probability=new.probability * UNLIKELY) if new.is_unlikely else new for new in kept]
    # What the check takes from some readings goes to the others, though not without limit.
    left = max(1 - sum(new.probability for new, _ in made) + sum(new.probability for new in sound), UNLIKELY)
    found: dict[object, Candidate] = {}
    for new in sound:
        key = new.calls, new.reply, new.rivals and new.rivals[0], str(new.problem)
        known = found.get(key, replace(new, probability=0))
        found[key] = replace(known, probability=known.probability + new.probability / left)
    return sorted(found.values(), key=lambda candidate: -candidate.probability)


def _candidate(reading: Reading, question: Marked, context: Context) -> Candidate:
    plan, chance = parse(reading.symbols), reading.probability
    set_replies = REFUSALS if plan[2:] else (*REFUSALS, *SMALL_TALK)  # a greeting beside a question needs none
    if replies := [name for name in set_replies if name in reading.symbols]:
        return Candidate(chance, reply=replies[0])
    try:
        options = list(_for_each_sense(plan, question, context, {}))
        rivals = [mention for mention in question.mentions if mention.senses[1:] and mention in reading.symbols]
        # Rival splits or figures make short answers, so each is given. Rival conditions are asked about.
        is_many = len(options) > MAX_RIVALS_ANSWERED and not rivals[0].senses[0].family
        if is_many or (options[1:] and (rivals[1:] or _is_tested(plan, rivals[0]))):
            return Candidate(chance, rivals=(question.span_of(rivals[0]), options))
        requests: Requests = sum(options, ())
        calls = calls_for(requests, context.view)
    except (Unclear, UserError) as error:
        return Candidate(chance, problem=error)
    except ValidationError as error:
        is_too_much = any(problem["type"].startswith(("too_long", "less_than")) for problem in error.errors())
        return Candidate(chance, problem=Unclear(reply("too_much" if is_too_much else "unable")))
    named = {name for request in requests for name in request.named} | {"client_id"}
    unused = () if "docs" in reading.symbols else tuple(passed_over(reading.symbols, question, named))
    alike = ((type(call), *((n, frozenset(v) if n == "where" else v) for n, v in call)) for call in calls)
    return Candidate(chance, requests, unused=unused, calls=frozenset(alike))


def _is_tested(node: Node, mention: Mention) -> bool:
    if node[0] in ("where", "set", "sort", "groups"):
        return mention in symbols_of(node)
    return any(_is_tested(child, mention) for child in node[1:] if isinstance(child, tuple))


def _for_each_sense(
    plan: Node, question: Marked, context: Context, chosen: Mapping[Mention, Sense]
) -> Iterator[Requests]:
    try:
        yield _bound(plan, question, context, chosen)
    except Rivals as rivals:
        # In "amount per transaction", the second word is not the column that the first is.
        taken = [one.senses[0] for one in symbols_of(plan) if isinstance(one, Mention) and len(one.senses) == 1]
        for sense in [sense for sense in rivals.mention.senses if sense not in taken] or rivals.mention.senses:
            yield from _for_each_sense(plan, question, context, {**chosen, rivals.mention: sense})


def _bound(plan: Node, question: Marked, context: Context, chosen: Mapping[Mention, Sense]) -> Requests:
    """A later part may lean on an earlier one, as a follow-up does."""
    requests: Requests = ()
    for part in plan[1::2]:
        if requests:
            is_needed = not requests[-1].clients and {"them", "those"} & {*symbols_of(part)}
            calls = calls_for(requests[-1:], context.view) if is_needed else ()
            context = context.after(requests[-1], [found for call in calls for found in call_tool(context.view, call)])
        conditions = Conditions(context, chosen)
        request = about_the_figure(part, context) or Binder(question, conditions, plan).request(part)
        if "those" in symbols_of(part):
            request = of_those(request, context.last)
        # In "why did it rise last quarter, and where?" the first answer holds the second.
        is_rich = request.explained or request.head in ("campaign", "effect")
        is_held = is_rich and any(earlier.changed(**request.stated) == earlier for earlier in requests)
        is_noted = any(earlier.head == "note" and earlier.clients == request.clients for earlier in requests)
        is_held |= is_noted and request.head in IN_A_NOTE
        if request.head not in SMALL_TALK and not is_held:
            requests += (followed(request, part, conditions) if part[1][0] == "same" else request,)
    return requests

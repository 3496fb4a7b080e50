"""Tools that the reader was not trained on. Their example questions are their cues."""

from dataclasses import dataclass

from assistant.planner.calls import needs_client
from assistant.planner.candidates import Candidate
from assistant.planner.context import Context
from assistant.planner.linking import link
from assistant.planner.mentions import Marked, Span
from assistant.planner.reader import vocabulary
from assistant.planner.request import Request, Unclear
from assistant.planner.words import heads, reply, stem, word_set
from tools.query.filters import tested_names
from tools.registry import all_tools

ROOT = 6  # words that share so many letters are forms of one, as "concentrated" and "concentration" are
RARE = 700  # a word this far down the corpus's list is enough to tell a tool


@dataclass(frozen=True)
class Lesson:
    """`rest` is what the question adds to the example, worded as a list of clients so that the reader can read it."""

    tool: str
    clients: tuple[str, ...]
    rest: Marked

    def request(self, readings: list[Candidate], context: Context) -> Request:
        lists = (one.requests[0] for one in readings if one.calls and not one.unused)
        is_bare = not self.rest.mentions and word_set("restricting").isdisjoint(span.words for span in self.rest.spans)
        rest = Request(head=self.tool) if is_bare else next(lists, None)
        if rest is None or not (is_bare or self.rest.mentions or rest.where):
            raise Unclear(reply("unable"))
        clients = self.clients or (context.clients(None) if needs_client(self.tool) else ())
        shown = tuple(sense.column for one in self.rest.mentions for sense in one.senses if not sense.values)
        shown = tuple(name for name in shown if name not in tested_names(rest.where) and not rest.by)
        return rest.without("sort", "order", "columns").changed(head=self.tool, show=shown, clients=clients)


def lesson_for(question: Marked, context: Context) -> Lesson | None:
    untrained = sorted(all_tools().keys() - {head["tool"] for head in heads().values()})
    examples = [
        (name, link(text.replace("{client}", ""), context.view))
        for name in untrained
        for text in all_tools()[name].examples
    ]
    said = set(map(_root, question.spans))
    fits = [(name, set(map(_root, example.spans))) for name, example in examples if _cue(example) <= said]
    if not fits:
        return None
    tool, own = max(fits, key=lambda fit: len(said & fit[1]))
    clients = {span: span.mention.text for span in question.spans if span.mention and span.mention.kind == "I"}
    rest = [span for span in question.spans if (_root(span) not in own or span.words == "in") and span not in clients]
    is_plain_english = all(len(span.words) < 4 or vocabulary().is_word(span.words) for span in question.spans)
    if needs_client(tool) and not clients and not context.steps and is_plain_english:
        return None  # its cue may be meant in another sense
    return Lesson(tool, tuple(clients.values()), Marked(question.text, (Span("list"), Span("clients"), *rest)))


def _root(span: Span) -> object:
    return span.mention.senses if span.mention and span.mention.senses else stem(span.words)[:ROOT]


def _cue(example: Marked) -> set[object]:
    """The example's last rare word or, with none, all its words but the small ones."""
    words = [span for span in example.spans if span.words.isalpha() and span.words not in word_set("joints")]
    rare = [span for span in words if not span.mention and span.words not in vocabulary().known[:RARE]]
    return set(map(_root, rare[-1:] or [span for span in words if span.words not in word_set("framing")]))

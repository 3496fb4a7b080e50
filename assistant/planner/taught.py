"""Tools that the reader was not trained on. Their example questions are their cues."""

from dataclasses import dataclass

from assistant.planner.linking import link
from assistant.planner.mentions import Marked, Span
from assistant.planner.reader import vocabulary
from assistant.planner.words import stem, word_file
from tools.registry import all_tools
from tools.view import View

ROOT = 6  # words that share so many letters are forms of one, as "concentrated" and "concentration" are
FUNCTION_WORDS = 60  # the corpus's commonest words, which tell no tool from another
RARE = 600  # a word this far down the corpus's list is enough to tell a tool


@dataclass(frozen=True)
class Taught:
    """`rest` is what the question adds to the example, worded as a list of clients so that the reader can read it."""

    tool: str
    clients: tuple[str, ...]
    rest: Marked


def taught(question: Marked, view: View) -> Taught | None:
    trained = {tool for tool, _ in word_file("heads")["heads"].values()} | {"explain_change"}
    examples = [
        (name, link(example.replace("{client}", ""), view))
        for name, tool in all_tools().items()
        if name not in trained
        for example in tool.examples
    ]
    said = set(map(_root, question.spans))
    fits = [(name, example) for name, example in examples if (cue := _cue(example)) and cue <= said]
    if not fits:
        return None
    tool, example = max(fits, key=lambda fit: len(said & set(map(_root, fit[1].spans))))
    own = set(map(_root, example.spans)) - {"of", "in", "to"}
    clients = [span for span in question.spans if span.mention and span.mention.kind == "I"]
    rest = [span for span in question.spans if _root(span) not in own and span not in clients]
    return Taught(
        tool, tuple(span.mention.text for span in clients if span.mention), Marked(question.text, tuple(rest))
    )


def _root(span: Span) -> object:
    return span.mention.senses if span.mention and span.mention.senses else stem(span.words)[:ROOT]


def _cue(example: Marked) -> set[object]:
    """The example's rarest word or, if it has only common ones, all but the function words."""
    known = vocabulary().known
    words = [span for span in example.spans if span.words.isalpha()]
    ranks = {span: known.index(span.words) if span.words in known else len(known) for span in words}
    rarest = max((span for span in words if not span.mention), key=ranks.__getitem__, default=None)
    if rarest and ranks[rarest] >= len(known):
        return {_root(rarest)}
    telling = [span for span in words if ranks[span] >= RARE and not span.mention]
    return {_root(span) for span in telling[-1:] if len(telling) > 1} or {
        _root(span) for span in words if ranks[span] >= FUNCTION_WORDS or span.words == "risk"
    }

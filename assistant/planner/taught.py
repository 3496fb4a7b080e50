"""Tools that have no rule in `intents.yaml`: their example questions are their cues."""

from assistant.planner.context import Context
from assistant.planner.intents import QUERY, Intent, cue_words, ruled_tools
from assistant.planner.language.lexicon import ROOT
from assistant.planner.language.tagging import tag_question
from assistant.planner.language.tags import Tag, Tags, first, of_kind, without
from assistant.planner.language.terms import best_columns, is_column, is_own, is_value, likeliest
from assistant.planner.language.tokens import tokenise
from assistant.planner.language.words import english, stem
from tools.registry import all_tools

# These kinds make a sentence of an example, but do not say what it is about.
FRAME = ("which", "who", "list", "me", "of", "in", "with", "to", "and", "own", "clients", "person", "stop", "comma")
# Words of these kinds mean nothing to the grammar, so only their spelling can be compared.
PLAIN = ("unknown", "absent", "filler", "verb", "degree")


def takes(tool: str, *arguments: str) -> bool:
    """Whether the tool has one of these arguments."""
    return tool in all_tools() and any(name in all_tools()[tool].arguments.model_fields for name in arguments)


def needs_client(tool: str) -> bool:
    fields = all_tools()[tool].arguments.model_fields if tool in all_tools() else {}
    return any(name in fields and fields[name].is_required() for name in ("client_id", "client_ids"))


def known_words() -> frozenset[str]:
    """The words of all cues and examples, so that typos in them are corrected and they are never taken for typos."""
    return cue_words() | {token.word for _, example in _examples() for token in tokenise(example)}


def taught_intent(tags: Tags, context: Context, *, someone: bool, claimed: bool) -> Intent | None:
    """The tool of the example that accounts for the most words, among those whose telling words are all there.

    `claimed` is whether a rule has a tool for the question.
    """
    fits = []
    for tool, example in _examples():
        words = _cue_in(example, tool, context)
        telling = _telling(words, claimed=claimed)
        if all(any(_is_alike(word, tag) for tag in tags) for word in telling):
            spans = tuple((tag.start, tag.end) for tag in tags if any(_is_alike(word, tag) for word in words))
            if telling and (someone or not needs_client(tool) or first(words, "unknown")):
                fits.append(Intent(tool, spans=spans))
    return max(fits, key=lambda intent: (len(intent.spans), needs_client(intent.name) == someone), default=None)


def is_taught(tool: str) -> bool:
    return tool != QUERY and tool not in ruled_tools()


def _examples() -> list[tuple[str, str]]:
    tools = [tool for tool in all_tools().values() if is_taught(tool.name)]
    return [(tool.name, example.replace("{client}", "")) for tool in tools for example in tool.examples]


def _cue_in(example: str, tool: str, context: Context) -> Tags:
    """An example's tags, without those that stand for arguments."""

    def is_argument(tag: Tag) -> bool:
        column = takes(tool, "columns") and likeliest(tag, is_column) and likeliest(tag, is_own)
        return column or (takes(tool, "where") and likeliest(tag, is_value) and likeliest(tag, is_own))

    tags = tag_question(example, context.view, context.lexicon, known_words()).tags
    return [tag for tag in without(tags, *FRAME, "number") if not is_argument(tag)]


def _telling(words: Tags, *, claimed: bool) -> Tags:
    """Words that nothing else knows are enough to tell the tool. Everyday words do so only all together."""
    rare = [tag for tag in words if tag.kind == "unknown" and not cue_words().issuperset(tag.words)]
    rare = rare or ([] if claimed else of_kind(words, "unknown"))
    bids = first(words, "unknown") and words[0].start == 0 and words[0].kind in ("filler", "verb")  # "Prepare a..."
    return rare or [tag for tag in words[bool(bids) :] if not (tag.kind in PLAIN and tag.says("small"))]


def _is_alike(word: Tag, tag: Tag) -> bool:
    if word.kind == tag.kind == "term":
        return bool(best_columns(word) & best_columns(tag)) and likeliest(word, is_value) == likeliest(tag, is_value)
    if word.kind == tag.kind and word.kind not in PLAIN:
        return (word.value, word.senses) == (tag.value, tag.senses)
    return all(any(_is_akin(one, other) for other in tag.words) for one in word.words)


def _is_akin(one: str, other: str) -> bool:
    """Forms of one word, as "concentrated" and "concentration" are, or synonyms."""
    return stem(one)[:ROOT] == stem(other)[:ROOT] or stem(other) in english().synonyms.get(stem(one), ())

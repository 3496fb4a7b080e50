"""A message as the reply to the planner's own question, or as a click on a part of its reading."""

from collections.abc import Sequence

from assistant.planner.linking import link
from assistant.planner.mentions import Marked
from assistant.planner.request import Requests, Understanding
from assistant.planner.restating import parts_of, sayable
from assistant.planner.tokens import tokenise
from assistant.planner.words import word_set
from tools.access.turns import Turn
from tools.view import View


def chosen(message: str, view: View, earlier: Sequence[Turn]) -> Requests | None:
    """The requests that the message picks from those offered."""
    for turn in reversed(earlier):
        offered = (text for part in turn.reading.get("parts", ()) for text in part["edits"].values())
        if message in turn.reading.get("choices", ()) or message in offered:
            reading = Understanding.model_validate(turn.reading)
            return reading.choices.get(message) or parts_of(reading.requests, sayable(view))[1].get(message)
    choices = Understanding.model_validate(earlier[-1].reading).choices if earlier else {}
    return _typed_choice(message, choices) if choices else None


def _typed_choice(message: str, choices: dict[str, Requests]) -> Requests | None:
    tokens = [token for token in tokenise(message) if token.word[0].isalnum()]
    said = [token for token in tokens if token.word not in word_set("replying")]
    options = list(choices.values())
    if not said:
        agrees = any(token.word in word_set("agreeing") for token in tokens)
        return sum(options, ()) if "both" in message.lower() else options[0] if agrees and len(options) == 1 else None
    place = {"last": len(options), "latter": len(options), "former": 1}.get(said[0].word, said[0].number)
    if len(said) == 1 and place in range(1, len(options) + 1):
        return options[int(place or 1) - 1]
    fitting = [text for text in choices if {token.key for token in said} <= {token.key for token in tokenise(text)}]
    return choices[fitting[0]] if len(fitting) == 1 else None


def completed(message: Marked, view: View, earlier: Sequence[Turn]) -> Marked:
    """The last question with its gap filled, if the message only names a column, a value or a client."""
    gap = earlier[-1].reading.get("gap") if earlier else None
    named = [span for span in message.spans if span.mention and span.mention.kind != "NUMBER"]
    rest = [span.words for span in message.spans if span not in named and span.words[0].isalnum()]
    if not gap or len(named) != 1 or not word_set("replying").issuperset(rest):
        return message
    return link(f"{gap[0]}{message.typed(named[0])}{gap[1]}", view)

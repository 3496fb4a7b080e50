"""What the embedded planner makes of a question."""

from dataclasses import dataclass, field

from assistant.planner.request import Understanding
from tools.arguments import Arguments


@dataclass(frozen=True)
class Plan:
    """Tool calls that together answer the whole question. `assumptions` are sentences, shown with the answer."""

    calls: tuple[Arguments, ...]
    assumptions: tuple[str, ...] = ()
    reading: Understanding = field(default_factory=Understanding)


@dataclass(frozen=True)
class Clarify:
    """A question back. Each suggestion is a whole question that can be asked with one click."""

    text: str
    suggestions: tuple[str, ...] = ()
    reading: Understanding = field(default_factory=Understanding)


@dataclass(frozen=True)
class Decline:
    text: str
    suggestions: tuple[str, ...] = ()
    reading: Understanding = field(default_factory=Understanding)

"""What the embedded planner makes of a question."""

from dataclasses import dataclass

from tools.arguments import Arguments


@dataclass(frozen=True)
class Plan:
    """Tool calls that together answer the whole question. `assumptions` are sentences, shown with the answer."""

    calls: tuple[Arguments, ...]
    assumptions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Clarify:
    """A question back. Each suggestion is a whole question that can be asked with one click."""

    text: str
    suggestions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Decline:
    text: str
    suggestions: tuple[str, ...] = ()

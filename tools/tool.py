"""How a function becomes a tool."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec

from pydantic import create_model
from pydantic.alias_generators import to_pascal

from tools.arguments import Arguments
from tools.evidence import Finding
from tools.view import View

P = ParamSpec("P")
Function = Callable[Concatenate[View, P], list[Finding]]
Need = Callable[[View], bool]


@dataclass(frozen=True)
class Upgrade:
    """How a tool has changed since `release`, so that the answers logged until then still replay."""

    release: str
    # Says in today's arguments what a logged call meant, for example by stating a default that has since changed.
    arguments: Callable[[View, dict[str, Any]], dict[str, Any]] = lambda _view, logged: logged
    retired: tuple[str, ...] = ()  # patterns for the keys of columns, or titles of tables, that held only wording
    fix: str = ""  # a sentence on a figure that was wrong then, shown beside the difference

    def applies_to(self, release: str) -> bool:
        logged, last = ([int(part) for part in re.findall(r"[0-9]+", text)[:3]] for text in (release, self.release))
        return logged <= last


class Tool(Generic[P]):
    """A read-only function from a view to tables. Its docstring is what a language model reads.

    Its other parameters are the tool's arguments. Where they are checked together or passed on, it may instead take
    one parameter, `arguments`, of a subclass of `Arguments` that is named after the tool.
    """

    def __init__(
        self, function: Function[P], examples: tuple[str, ...], upgrades: Sequence[Upgrade], needs: Need | None
    ) -> None:
        self.name = function.__name__
        self.description = inspect.getdoc(function) or ""
        self.examples = examples
        self.upgrades = upgrades
        self._needs = needs
        self._function: Callable[..., list[Finding]] = function
        _view, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        self._takes_model = "arguments" in fields
        self.arguments: type[Arguments] = (
            fields["arguments"][0]
            if self._takes_model
            else create_model(to_pascal(self.name), __base__=Arguments, **fields)
        )

    def is_supported(self, view: View) -> bool:
        """Whether this data lets the tool answer anything."""
        return self._needs is None or self._needs(view)

    def given(self, *positional: P.args, **named: P.kwargs) -> Arguments:
        """Checked arguments, for `registry.call_tool`."""
        return self.arguments(**dict(zip(self.arguments.model_fields, positional, strict=False)), **named)

    def run(self, view: View, arguments: Arguments) -> list[Finding]:
        return self._function(view, arguments) if self._takes_model else self._function(view, **dict(arguments))


def tool(
    *examples: str, upgrades: Sequence[Upgrade] = (), needs: Need | None = None
) -> Callable[[Function[P]], Tool[P]]:
    """`examples` are questions that the tool answers, with `{client}` for an id. The embedded planner learns them.

    `upgrades` are in order, oldest first. Where the data lacks what a tool `needs`, no planner is offered it.
    """
    return lambda function: Tool(function, examples, upgrades, needs)


def has_model(*stages: str) -> Need:
    """The need for any one of these stages."""
    return lambda view: any(stage in view.manifest.stages for stage in stages)

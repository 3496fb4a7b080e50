"""What drives the scores of a whole book. It is the slowest part of any page, so the app works it out once."""

from dataclasses import dataclass, field

from tools.evidence import Evidence
from tools.registry import call_tool
from tools.toolbox.top_drivers import TopDrivers
from tools.view import View


@dataclass
class KnownDrivers:
    _found: dict[tuple[str, str, str | None], list[Evidence]] = field(default_factory=dict)

    def of(self, view: View) -> list[Evidence]:
        key = (view.key.run, view.key.settings, view.caller.book)
        if key not in self._found:
            self._found[key] = call_tool(view, TopDrivers())
        return self._found[key]

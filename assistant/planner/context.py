"""What a question is read against: the table, the caller, and the conversation so far."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from assistant.planner.language.lexicon import Lexicon, lexicon_for
from assistant.planner.language.words import word_file
from churn_engine.errors import Unsupported, UserError
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Arguments, Condition, Filter
from tools.filters import conditions
from tools.registry import parse_arguments
from tools.turns import Turn
from tools.view import View


@dataclass(frozen=True)
class Context:
    view: View
    lexicon: Lexicon
    last: Arguments | None = None  # the latest call
    answer_id: str | None = None
    client: str | None = None  # the one client who was last spoken of
    discussed: tuple[str, ...] = ()  # the clients of the latest list, or else those asked about in turn
    stalled: bool = False  # the latest question got no answer to build on
    manager: str | None = None  # the manager who was last named

    @classmethod
    def of(cls, view: View, earlier: Sequence[Turn]) -> Self:
        context = cls(view, lexicon_for(view.catalog))
        for turn in earlier:
            for call in turn.calls:
                try:
                    context = context.after(parse_arguments(call.tool, call.arguments), _listed(turn))
                except UserError:
                    continue  # logged by a version whose tools took other arguments
            if turn.calls:
                context = replace(context, answer_id=turn.answer_id, stalled=False)
            elif turn.text not in word_file("replies").values():
                context = replace(context, stalled=True)
        return context

    def after(self, call: Arguments, listed: tuple[str, ...] = ()) -> Self:
        one = getattr(call, "client_id", None) or next(iter(getattr(call, "client_ids", ())), None)
        if one:
            running = self.discussed if self.is_about_one or one in self.discussed else ()
            return replace(self, last=call, client=one, discussed=tuple(dict.fromkeys([*running, one])))
        context = replace(self, last=call)
        manager = self.view.catalog.manager
        for test in context.conditions:
            if manager and test.column == manager.name and test.op == "=":
                context = replace(context, manager=str(test.values[0]))
        if listed:
            return replace(context, discussed=listed, client=listed[0] if len(listed) == 1 else None)
        return context

    @property
    def is_about_one(self) -> bool:
        """Whether the latest answer was about a single client."""
        named = getattr(self.last, "client_id", None) or getattr(self.last, "client_ids", None)
        return bool(named or (self.client and getattr(self.last, "limit", None) == 1))

    @property
    def shortlist(self) -> tuple[str, ...]:
        """The clients of the latest answer, if it was a list cut to a length."""
        cut = getattr(self.last, "limit", None) or getattr(self.last, "capacity", None)
        return self.discussed if cut and not getattr(self.last, "measures", ()) and not self.is_about_one else ()

    @property
    def where(self) -> Filter:
        return getattr(self.last, "where", ())

    @property
    def conditions(self) -> list[Condition]:
        """Those of the latest call, including the ones that define its shares and groups."""
        parts = [*getattr(self.last, "measures", ()), *getattr(self.last, "group_by", ())]
        return [*conditions((*self.where, *(test for part in parts for test in part.where)))]

    def column(self, concept: str) -> ProfiledColumn:
        if column := self.lexicon.concept(concept):
            return column
        raise Unsupported(f"This data has no {concept.replace('_', ' ')}. Ask which columns and models it has.")


def _listed(turn: Turn) -> tuple[str, ...]:
    for table in turn.evidence:
        if "client_id" in table.columns:
            at = table.columns.index("client_id")
            return tuple(dict.fromkeys(str(row[at]) for row in table.rows))
    return ()

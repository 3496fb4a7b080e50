"""What a follow-up can lean on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from pydantic import TypeAdapter

from assistant.planner.request import Request, Unclear, Understanding
from assistant.planner.words import reply, word_file
from tools.access.catalog import CHURN_SCORES
from tools.access.turns import Turn
from tools.arguments import Condition, Filter
from tools.evidence import Finding
from tools.query.filters import tested_names
from tools.view import View


class WhichClient(Unclear):
    pass


class NothingBefore(Unclear):
    pass


@dataclass(frozen=True)
class Step:
    request: Request
    findings: Sequence[Finding]

    @property
    def clients(self) -> tuple[str, ...]:
        listed = (found for found in self.findings if "client_id" in found.stable_keys and not found.detail)
        ids = (str(row[found.stable_keys.index("client_id")]) for found in listed for row in found.rows)
        return self.request.clients or tuple(dict.fromkeys(ids))


@dataclass(frozen=True)
class Context:
    view: View
    steps: tuple[Step, ...]
    last_answer: str | None

    @classmethod
    def of(cls, view: View, earlier: Sequence[Turn]) -> Self:
        steps = tuple(step for turn in earlier for step in _steps(turn))
        # What follows a question that was not understood must not build on the one before it.
        is_lost = bool(earlier and earlier[-1].reading.get("gap"))
        return cls(view, () if is_lost else steps, earlier[-1].answer_id if earlier else None)

    def after(self, request: Request, findings: Sequence[Finding]) -> Self:
        return replace(self, steps=(*self.steps, Step(request, findings)))

    @property
    def last(self) -> Request:
        if not self.steps:
            raise NothingBefore(reply("nothing_before"))
        return self.steps[-1].request

    def clients(self, place: int | None) -> tuple[str, ...]:
        """The clients last spoken of or, by `place`, one of the last list or of all those spoken of."""
        spoken = [step.clients for step in self.steps if step.clients]
        if not spoken:
            raise WhichClient(reply("which_client"))
        if place is None:
            return spoken[-1]
        several = next(
            (ids for ids in reversed(spoken) if len(ids) > 1), tuple(dict.fromkeys(ids[0] for ids in spoken))
        )
        if not 0 < abs(place) <= len(several):
            raise WhichClient(reply("which_client"))
        return (several[place - 1 if place > 0 else place],)

    def column(self) -> str:
        """The column that the last answer was about."""
        last, catalog = self.last, self.view.catalog
        banded = [name for name in last.split_columns if name not in catalog or catalog[name].kind != "category"]
        named = (*reversed(banded), *last.columns, last.sort, *reversed(tested_names(last.where)), *last.split_columns)
        if name := next(filter(None, named), None):
            return name
        raise Unclear(reply("which_column"))

    def those(self) -> Filter:
        """The clients of the last answer; of its leading group, if it ranked groups."""
        last = self.last
        where = (*last.where, *last.group)
        if last.clients:
            return (Condition(column="client_id", op="in", values=last.clients),)
        if (last.by and last.order) or last.head == "pockets":
            leading = next((found.row_filters[0] for found in self.steps[-1].findings if found.row_filters), None)
            if not leading:
                raise Unclear(reply("which_group"))
            return (*where, *TypeAdapter(Filter).validate_python(leading))
        if last.head == "list" and last.sort and last.top_percent:
            top = end_of(last.sort, last.top_percent, percent=True, top=last.order != "lowest", per=last.per)
            label = self.view.catalog.label if last.sort in CHURN_SCORES else None
            return (*where, *([Condition(column=label.name, op="=", values=(False,))] if label else []), top)
        if last.head in ("calls", "movers") or (last.head == "list" and (last.top or last.nth or not where)):
            return (Condition(column="client_id", op="in", values=self.clients(None)),)
        return where


def end_of(column: str, size: float, *, percent: bool, top: bool, per: str | None = None) -> Condition:
    """So many of the clients with most of a column, or least."""
    if percent:
        return Condition(
            column=column, op=">=" if top else "<=", values=(f"p{100 - size if top else size:g}",), per=per
        )
    return Condition(column=column, op="top" if top else "bottom", values=(int(size),), per=per)


def _steps(turn: Turn) -> Iterator[Step]:
    for request in Understanding.model_validate(turn.reading).requests if turn.status == "answered" else ():
        is_share = request.head == "count" and request.where and not request.by
        if is_share and re.search(word_file("words")["as_share"], turn.question):
            request = request.changed(head="share", group=request.where, where=())
        yield Step(request, turn.evidence)

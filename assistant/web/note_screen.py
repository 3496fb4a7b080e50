"""A note as it was on someone's screen when they pressed a button."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Form

from churn_engine.workspace.notes import Note, cleaned


@dataclass(frozen=True)
class Screen:
    """Parts are numbered as in `Version.parts`. Someone who may not edit sends no `text`."""

    seen: Annotated[int, Form(ge=1)]
    text: Annotated[tuple[str, ...], Form()] = ()
    judgement: Annotated[str, Form()] = ""
    comment: Annotated[str, Form()] = ""

    def edits(self, note: Note) -> dict[int, str]:
        """The parts that were typed over."""
        typed = map(cleaned, [*self.text, self.judgement] if self.text else [])
        return {at: new for at, (old, new) in enumerate(zip(self._opened(note), typed, strict=False)) if new != old}

    def missed(self, note: Note) -> dict[int, str]:
        """The parts that someone has changed since, as they now read."""
        pairs = zip(self._opened(note), note.versions[-1].parts, strict=True)
        return {at: new for at, (old, new) in enumerate(pairs) if new != old}

    def _opened(self, note: Note) -> list[str]:
        return note.versions[: self.seen][-1].parts


OnScreen = Annotated[Screen, Depends()]

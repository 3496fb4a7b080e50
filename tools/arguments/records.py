"""Arguments of the tools that read documents and records."""

from typing import Literal

from pydantic import Field

from tools.arguments.base import Arguments, Limit


class SearchDocuments(Arguments):
    """Cited passages from the model cards and governance notes: policy, permitted use, definitions, method, limits."""

    query: str = Field(min_length=1)


class DraftReviewNote(Arguments):
    """The facts for a review note on one client or several. Nothing is saved."""

    client_ids: tuple[str, ...] = Field(min_length=1, max_length=50)


class AuditLookup(Arguments):
    """Earlier answers from the audit log, newest first, with their tool calls; optionally replayed."""

    answer_id: str | None = None
    client_id: str | None = None
    user: str | None = None
    status: Literal["answered", "clarify", "declined"] | None = None
    text: str | None = Field(None, description="Words in the question or the answer, or an evidence id")
    since: str | None = Field(None, pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$")
    until: str | None = Field(None, pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$")
    sample_seed: int | None = Field(None, description="Draw the rows at random, with this seed")
    replay: bool = False
    limit: Limit = None

"""The tool that quotes the model cards and the governance notes."""

from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from churn_engine.wording import listed
from churn_engine.workspace.records import WITHDRAWN
from churn_engine.workspace.workspace import TEMPLATE_PREFIX
from tools.access.passages import Passage, passages
from tools.evidence import Finding
from tools.tool import Upgrade, tool
from tools.view import View

if TYPE_CHECKING:
    from tools.toolbox.search_documents.index import Index

CARD_PREFIX = "model card:"
NEXT_QUESTIONS = ("What are the limits of the model?", "May scores be used for lending?", "Is the model fair?")
TEMPLATE_NOTE = "A template is a default note, and not yet the bank's own policy."
SILENT = (
    "The documents are silent on this, as far as a search can tell: no passage of the model cards or governance notes "
    "is close to it. They may put it in other words."
)
# For replay: release 0.1.0 cut, embedded and ranked passages in its own way.
FIRST_RELEASE = Upgrade("0.1.0", arguments=lambda _view, logged: {"first_release": True, **logged})


@tool("May scores be used for lending?", upgrades=[FIRST_RELEASE])
def search_documents(
    view: View, query: Annotated[str, Field(min_length=1)], first_release: SkipJsonSchema[bool] = False
) -> list[Finding]:
    """Cited passages from the model cards and governance notes: policy, permitted use, definitions, method, limits."""
    from tools.toolbox.search_documents.ranking import answering, as_first_released

    # The data report quotes clients' cells, so it is no document.
    documents = {f"{CARD_PREFIX}{name}.md": card.encode() for name, card in view.cards.items() if name != "data"}
    documents |= {name: view.content(key) for name, key in view.documents.items()}
    model = view.settings.assistant.embedding_model
    index, unread = _index(tuple(documents.items()), model, view.cache_folder, first_release)
    hits, absent = index.search(query)
    found = as_first_released(hits) if first_release else answering(query, hits, index)
    notes = [*unread]
    if absent:
        notes.append(f"No document has the word {listed((f'“{word}”' for word in absent), 'or')}.")
    if any(passage.document.startswith(TEMPLATE_PREFIX) for passage in found):
        notes.append(TEMPLATE_NOTE)
    return [
        Finding(
            title="Passages",
            summary=_summary(found),
            understood=f"a search of the model cards and governance notes for “{query}”",
            columns=["citation", "document", "section", "passage"],
            rows=[[f"[{at}]", _title(p.document), p.place, p.text] for at, p in enumerate(found, start=1)],
            notes=notes,
            detail=True,
            next_questions=[question for question in NEXT_QUESTIONS if question.casefold() != query.casefold()],
        )
    ]


def _summary(found: list[Passage]) -> str:
    if not found:
        return SILENT
    first, *others = (", ".join(filter(None, [_title(passage.document), passage.place])) for passage in found)
    also = listed(f"{source} [{at}]" for at, source in enumerate(others, start=2))
    return f"The closest passage is in {first} [1]:\n\n“{found[0].text}”" + (f"\n\nSee also {also}." if also else "")


def _title(document: str) -> str:
    if document.startswith(CARD_PREFIX):
        return f"the {document.removeprefix(CARD_PREFIX).removesuffix('.md')} model card"
    if document.startswith(TEMPLATE_PREFIX):
        return f"{document.removeprefix(TEMPLATE_PREFIX)} (template)"
    return document


@lru_cache(maxsize=8)
def _index(
    documents: tuple[tuple[str, bytes], ...], model: str | None, cache_folder: Path, first_release: bool
) -> tuple["Index", list[str]]:
    """The index, and a sentence on each document that is not in it."""
    from churn_engine.embedding import PUBLISHED, embedder
    from tools.toolbox.search_documents.index import Index

    read, unread = [], []
    for name, content in documents:
        if content == WITHDRAWN:
            unread.append(f"{name} may name an erased client, and is not searched until the file is replaced.")
            continue
        try:
            found = passages(name, content, numbered_headings=not first_release)
        except Exception as error:  # the PDF and Word libraries raise many kinds, and one file must not stop the rest
            unread.append(f"{name} could not be read and was not searched ({type(error).__name__}).")
            continue
        if found:
            read.append(found)
        else:
            unread.append(f"{name} has no text (a scan needs text recognition first) and was not searched.")
    if first_release:
        return Index(read, attrgetter("headed"), embedder(model or PUBLISHED), cache_folder), unread
    return Index(read, attrgetter("titled"), embedder(model), cache_folder), unread

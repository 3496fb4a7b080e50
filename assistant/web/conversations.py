"""A caller's conversations, read back from the log: the latest beside the chat, and all of them on a page."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import Response

from assistant.web.visit import Visit, Visiting
from churn_engine.workspace.records import Entry

router = APIRouter()

LISTED_CONVERSATIONS = 15
SEARCHED_TURNS = 200
PAGE_ROWS = 50


@dataclass(frozen=True)
class Asked:
    conversation: str
    question: str
    at: str
    number: int  # within its conversation, from 1


def latest_titles(visit: Visit) -> dict[str, str]:
    """The caller's latest conversations, each under the first of its recent questions."""
    titles: dict[str, str] = {}
    entries = visit.workspace.records.entries("turn", user=visit.caller.user, last=SEARCHED_TURNS)
    for entry in _in_chat(visit, entries):
        titles[entry.subject] = titles.pop(entry.subject, entry.data["question"])
    return dict(list(titles.items())[::-1][:LISTED_CONVERSATIONS])


@router.get("/conversations")
def conversations_page(visit: Visiting, words: str = "", page: Annotated[int, Query(ge=1)] = 1) -> Response:
    """Each conversation's first question, or every turn whose question or answer holds all the `words`."""
    lengths: Counter[str] = Counter()
    wanted, found = words.casefold().split(), []
    for entry in _in_chat(visit, visit.workspace.records.scan("turn", user=visit.caller.user)):
        lengths[entry.subject] += 1
        text = f"{entry.data['question']} {entry.data['text']}".casefold()
        if all(word in text for word in wanted) and (wanted or lengths[entry.subject] == 1):
            found.append(Asked(entry.subject, entry.data["question"], entry.at, lengths[entry.subject]))
    rows, has_more = found[::-1][(page - 1) * PAGE_ROWS :][:PAGE_ROWS], len(found) > page * PAGE_ROWS
    return visit.page("all_conversations", words=words, rows=rows, lengths=lengths, page=page, has_more=has_more)


def _in_chat(visit: Visit, turns: Iterable[Entry]) -> Iterator[Entry]:
    """A download or a page's call is logged as a conversation of its own."""
    return (turn for turn in turns if visit.caller.asked(turn) and turn.subject != turn.data["answer_id"])

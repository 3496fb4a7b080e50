"""One request by one caller: their view, their pages, and what the tools show them."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self
from urllib.parse import quote, unquote

from fastapi import Depends, HTTPException, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from assistant.assistant import Assistant
from assistant.web.display import link, rendered
from churn_engine.errors import UserError
from churn_engine.workspace.manifest import Manifest
from churn_engine.workspace.records import digest
from churn_engine.workspace.workspace import Workspace
from tools.access.caller import Caller, CallerRole
from tools.access.turns import Answer, Turn
from tools.arguments import Arguments
from tools.evidence import Evidence
from tools.registry import as_call, call_tool
from tools.story.remembered import remembered
from tools.view import View

YEAR_SECONDS = 365 * 24 * 3600
# These pages are about the models, the log and the data as a whole, so a picked book does not narrow them.
BANK_WIDE = ("/governance", "/log", "/data")
FAILED = "Something went wrong. Try again, or tell whoever runs this app: its output has the details."
# What each role may do. Which rows it sees is the view's concern.
RIGHTS: dict[CallerRole, set[str]] = {
    "operator": {
        "record contacts",
        "read notes",
        "write notes",
        "review models",
        "load data",
        "run campaigns",
        "export the log",
    },
    "relationship": {"record contacts"},
    "analyst": {"record contacts", "read notes", "write notes", "review models", "load data", "run campaigns"},
    "governance": {"read notes", "review models", "export the log"},
}


@dataclass(frozen=True)
class Panel:
    """A tool's evidence, or why there is none."""

    evidence: list[Evidence]
    problem: str = ""

    @classmethod
    def of(cls, find: Callable[[], list[Evidence]]) -> Self:
        try:
            return cls(find())
        except UserError as error:
            return cls([], str(error))
        except Exception:  # one failing tool should not take the rest of the page with it
            logging.getLogger(__name__).exception("A tool failed")
            return cls([], FAILED)


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.assistant: Assistant = request.state.assistant
        self.workspace: Workspace = self.assistant.workspace
        self.signed_in: Caller = request.state.caller

    @cached_property
    def manifest(self) -> Manifest | None:
        """None where there is no run or it cannot be opened, so that the page that says so can still be drawn."""
        with suppress(UserError):
            return self.view.manifest
        return None

    @cached_property
    def books(self) -> list[str]:
        """The books that a caller with none of their own can narrow the app to."""
        if self.signed_in.book or self.request.url.path.startswith(BANK_WIDE):
            return []
        with suppress(UserError):
            columns = self.workspace.run().manifest.columns
            return sorted(str(value) for column in columns if column.role == "manager" for value in column.values)
        return []

    @property
    def starts_with_data(self) -> bool:
        """Whether the caller should be sent to upload the first files."""
        return not self.workspace.has_run and self.may("load data")

    @cached_property
    def caller(self) -> Caller:
        picked = self.choice("book")
        return self.signed_in.model_copy(update={"book": picked}) if picked in self.books else self.signed_in

    @cached_property
    def view(self) -> View:
        return View.now(self.workspace, self.caller)

    def manifest_of(self, turn: Turn) -> Manifest:
        """An old answer is labelled by the run that gave it, unless that run was deleted or damaged."""
        with suppress(UserError):
            return self.workspace.run(turn.view.run).manifest
        return self.view.manifest

    def choice(self, name: str) -> str:
        """What this user last chose, on this browser."""
        return unquote(self.request.cookies.get(choice_cookie(self.signed_in, name), ""))

    def remember(self, response: Response, name: str, value: object) -> Response:
        response.set_cookie(choice_cookie(self.signed_in, name), quote(str(value)), YEAR_SECONDS, httponly=True)
        return response

    def may(self, right: str) -> bool:
        return right in RIGHTS[self.signed_in.role]

    def require(self, right: str) -> None:
        if not self.may(right):
            raise HTTPException(403, f"The {self.signed_in.role} role may not {right}.")

    def show(self, arguments: Arguments, view: View | None = None) -> Panel:
        return Panel.of(lambda: call_tool(view or self.view, arguments))

    def show_remembered(self, arguments: Arguments, view: View | None = None) -> Panel:
        """For a call on many clients, which every visit to a page repeats."""
        return Panel.of(lambda: remembered(view or self.view, arguments))

    def logged(self, arguments: Arguments, door: str) -> Answer:
        """A call whose result is quoted elsewhere, and so must be in the audit log."""
        answer = self.assistant.call(as_call(arguments), self.caller, door=door)
        if answer.status != "answered":
            raise UserError(answer.text)
        return answer

    def part(self, template: str, manifest: Manifest | None = None, **values: Any) -> str:
        return rendered(template, visit=self, manifest=manifest or self.manifest, **values)

    def page(self, template: str, **values: Any) -> HTMLResponse:
        return HTMLResponse(self.part(template, **values))


Visiting = Annotated[Visit, Depends(Visit)]


def choice_cookie(user: Caller, name: str) -> str:
    """Each user has their own, since people share browsers."""
    return f"churn_assistant_{name}_{digest(user.user.encode())[:8]}"


def needs(right: str) -> Any:
    """A dependency for the routes that only some roles may use."""

    def check(visit: Visiting) -> None:
        visit.require(right)

    return Depends(check)


def go_to(path: str, **query: Any) -> RedirectResponse:
    return RedirectResponse(link(path, **query), 303)

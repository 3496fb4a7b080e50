"""The chat page. It holds no state: each event is one request, and earlier turns are read from the log."""

import json
import re
import threading
from importlib import import_module
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import gradio as gr
from fastapi import Depends, FastAPI, HTTPException, Request
from markupsafe import escape
from pydantic import BaseModel, ValidationError
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse, Response

from assistant.assistant import MAX_QUESTION_LENGTH
from assistant.planner.examples import example_questions
from assistant.web.conversations import latest_titles
from assistant.web.guard import NO_TELEMETRY, STATIC, Guard
from assistant.web.steps import watched
from assistant.web.visit import Visit, go_to
from churn_engine.errors import UserError
from tools.access.turns import Turn

Message = dict[str, Any]
SHOWN_TURNS = 50
MAX_CONVERSATION_ID = 64
HEAD = '<link rel="stylesheet" href="/web/app.css"><link rel="stylesheet" href="/web/chat.css">'
HEAD += "".join(f'<script src="/web/{name}.js"></script>' for name in ("app", "forms", "chat"))
# Gradio's other routes share files, state and event streams between users, take uploads and fetch URLs.
# If the request that fills the page is lost, Gradio asks for app_id until that answers, and then reloads.
OPEN_ROUTES = re.compile(rf"/|/config|/gradio_api/(info|app_id|run/predict)|{STATIC.pattern}")
# Gradio's queue streams results to whoever names a session. Without it, a result goes back on its own request.
DIRECT: dict[str, Any] = {"queue": False, "show_progress": "hidden", "api_visibility": "private"}
# Gradio converts each value in a thread of its own, which text does not need.
AS_IS: dict[str, Any] = {**DIRECT, "preprocess": False, "postprocess": False}
# A conversation takes one question at a time, so that each can build on the one before.
_answering: WeakValueDictionary[tuple[str, str], threading.Lock] = WeakValueDictionary()


def mount(app: FastAPI) -> None:
    guards = {"middleware": [Middleware(Guard, _elsewhere)], "dependencies": [Depends(_text_only)]}
    gr.mount_gradio_app(
        app,
        _blocks(),
        "/",
        app_kwargs={**guards, "telemetry": NO_TELEMETRY},
        theme=gr.themes.Base(primary_hue="teal", neutral_hue="slate"),
        head=HEAD,
        favicon_path=str(Path(__file__).parent / "static" / "icon.svg"),
        root_path="",
        footer_links=[],
        show_error=False,
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=False,
    )


def _elsewhere(request: Request) -> Response | None:
    if not OPEN_ROUTES.fullmatch(request.scope["path"]):
        return PlainTextResponse("There is no such page.", 404)
    return go_to("/data") if request.scope["path"] == "/" and Visit(request).starts_with_data else None


class _Event(BaseModel):
    data: list[str | None]


async def _text_only(request: Request) -> None:
    """Gradio fetches any URL that a value describes as a file, whatever the component."""
    if request.method == "POST":
        try:
            _Event.model_validate_json(await request.body())
        except ValidationError as error:
            raise HTTPException(400, "The chat takes text only.") from error


def _blocks() -> gr.Blocks:
    blocks = gr.Blocks(title="Churn assistant", fill_width=True)
    with blocks:
        conversation, asked, reply = (gr.Textbox(visible="hidden") for _ in range(3))
        header = gr.HTML(elem_id="header", apply_default_css=False)
        with gr.Row(elem_id="desk"):
            earlier = gr.HTML(elem_id="earlier", apply_default_css=False)
            with gr.Column(elem_id="talk"):
                chatbot = _chatbot()
                box = gr.Textbox(
                    label="Your question",
                    show_label=False,
                    placeholder="Ask about clients, models or policy",
                    max_length=MAX_QUESTION_LENGTH,
                    max_lines=4,
                    submit_btn=True,
                    autofocus=True,
                    elem_id="question",
                )
        # The page's script calls this route itself, since Gradio's client neither queues nor outlives a lost request.
        route = asked.submit(_ask, [asked, conversation], [header, reply], **AS_IS)["id"]
        opened = blocks.load(_open, conversation, [conversation, header, chatbot, earlier], js="chat.open", **DIRECT)
        opened.then(None, chatbot, js=f"(messages) => void chat.start({route}, messages)")
        box.submit(None, box, box, js="chat.send", trigger_mode="multiple")
        gr.Button(elem_id="redraw").click(None, None, chatbot, js="chat.messages", trigger_mode="multiple")
    # Gradio keeps a copy of what it last sent to each page.
    blocks.state_session_capacity = 100
    return blocks


def _chatbot() -> gr.Chatbot:
    """Messages are HTML from our templates, so no text is ever read as Markdown."""
    return gr.Chatbot(
        show_label=False,
        container=False,
        height="100%",
        render_markdown=False,
        sanitize_html=False,
        allow_tags=False,
        latex_delimiters=[],
        buttons=[],
        autoscroll=False,
        group_consecutive_messages=False,
        elem_id="messages",
    )


def _open(conversation: str | None, request: gr.Request) -> tuple[str, str, dict[str, Any], str]:
    visit, conversation = _visit(request), _named(conversation)
    try:
        examples = [{"text": text} for text in example_questions(visit.view)]
        chat = gr.update(value=_history(visit, conversation), examples=examples, placeholder=visit.part("welcome"))
        earlier = latest_titles(visit)
    except UserError as error:
        chat, earlier = gr.update(value=[_unanswered(visit, error)]), {}
    # The server starts without LangChain and the planner. They load while the first question is typed.
    threading.Thread(target=import_module, args=["assistant.embedded"]).start()
    conversations = visit.part("conversations", conversations=earlier, current=conversation)
    return conversation, visit.part("header", section="/"), chat, conversations


def _history(visit: Visit, conversation: str) -> list[Message]:
    """The latest turns, or as many as the page's address asks for."""
    asked = visit.request.query_params.get("turns", "")[:6]
    count = max(int(asked), 1) if asked.isdecimal() else SHOWN_TURNS
    turns = visit.assistant.turns(visit.caller, conversation, count + 1)
    messages = [message for turn in turns[-count:] for message in _exchange(visit, turn)]
    if len(turns) <= count:
        return messages
    more = visit.part("earlier_turns", conversation=conversation, turns=count + SHOWN_TURNS)
    return [_message("assistant", more), *messages]


def _ask(question: str | None, conversation: str | None, request: gr.Request) -> tuple[Any, str]:
    """The top bar, and the new messages alone, so that a turn costs the same in a long conversation."""
    visit, conversation = _visit(request), _named(conversation)
    if not (question := (question or "").strip()):
        return gr.skip(), "[]"
    try:
        with _answering.setdefault((visit.caller.user, conversation), threading.Lock()):
            turn = _already_answered(visit, question, conversation) or _answer(visit, question, conversation)
    except UserError as error:
        return gr.skip(), json.dumps([_message("user", escape(question)), _unanswered(visit, error)])
    return visit.part("header", section="/", manifest=visit.manifest_of(turn)), json.dumps(_exchange(visit, turn))


def _already_answered(visit: Visit, question: str, conversation: str) -> Turn | None:
    """A question that is sent again may have arrived the first time, with only its answer lost."""
    last_seen = visit.request.headers.get("x-repeated-after")
    latest = visit.assistant.turns(visit.caller, conversation, 1) if last_seen else []
    return next((turn for turn in latest if turn.question == question and turn.answer_id != last_seen), None)


def _answer(visit: Visit, question: str, conversation: str) -> Turn:
    with watched(visit, conversation) as steps:
        return visit.assistant.turn(question, visit.caller, conversation, steps)


def _visit(request: gr.Request) -> Visit:
    assert request.request is not None
    return Visit(request.request)


def _named(conversation: str | None) -> str:
    return (conversation or "first")[:MAX_CONVERSATION_ID]


def _exchange(visit: Visit, turn: Turn) -> list[Message]:
    answer = _message("assistant", visit.part("answer", turn=turn, manifest=visit.manifest_of(turn)))
    options = [{"value": suggestion} for suggestion in turn.suggestions]
    return [_message("user", escape(turn.question)), answer | {"options": options}]


def _unanswered(visit: Visit, error: UserError) -> Message:
    return _message("assistant", visit.part("unanswered", problem=str(error)))


def _message(role: str, html: str) -> Message:
    return {"role": role, "content": [{"type": "text", "text": str(html)}], "metadata": None}

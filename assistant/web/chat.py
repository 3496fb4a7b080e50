"""The chat page. It holds no state: each event is one request, which reads the caller's turns from the log."""

from pathlib import Path
from typing import Any

import gradio as gr
from fastapi import FastAPI, Request
from markupsafe import escape
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.responses import Response

from assistant.assistant import MAX_QUESTION_LENGTH
from assistant.planner.planner import example_questions
from assistant.web.guard import chat_routes_only
from assistant.web.visit import Visit, go_to
from churn_engine.errors import UserError
from tools.turns import Turn

SHOWN_TURNS = 50
LISTED_CONVERSATIONS = 15
SEARCHED_TURNS = 200
MAX_CONVERSATION_ID = 64
HEAD = '<link rel="stylesheet" href="/web/app.css"><link rel="stylesheet" href="/web/chat.css">'
HEAD += '<script src="/web/app.js"></script><script src="/web/chat.js"></script>'
# Gradio's queue streams results to whoever names a session. Without it, a result goes back on its own request.
DIRECT: dict[str, Any] = {"queue": False, "show_progress": "hidden", "api_visibility": "private"}


def mount(app: FastAPI) -> None:
    gates = [Middleware(BaseHTTPMiddleware, dispatch=gate) for gate in (chat_routes_only, _data_first)]
    gr.mount_gradio_app(
        app,
        _blocks(),
        "/",
        app_kwargs={"middleware": gates},
        theme=gr.themes.Base(primary_hue="teal", neutral_hue="slate"),
        head=HEAD,
        favicon_path=str(Path(__file__).parent / "static" / "icon.svg"),
        footer_links=[],
        show_error=False,
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=False,
    )


async def _data_first(request: Request, call_next: RequestResponseEndpoint) -> Response:
    if request.scope["path"] == "/" and Visit(request).starts_with_data:
        return go_to("/data")
    return await call_next(request)


def _blocks() -> gr.Blocks:
    blocks = gr.Blocks(title="Churn assistant", fill_width=True)
    with blocks:
        conversation, asked = gr.Textbox(visible="hidden"), gr.Textbox(visible="hidden")
        header = gr.HTML(elem_id="header", apply_default_css=False)
        with gr.Row(elem_id="desk"):
            earlier = gr.HTML(elem_id="earlier", apply_default_css=False)
            with gr.Column(elem_id="talk"):
                chatbot = _chatbot()
                box = gr.Textbox(
                    label="Your question",
                    show_label=False,
                    placeholder="Ask about a client, a group, a model or a policy",
                    max_length=MAX_QUESTION_LENGTH,
                    max_lines=4,
                    submit_btn=True,
                    autofocus=True,
                    elem_id="question",
                )
        opened = blocks.load(_open, conversation, [conversation, header, chatbot, earlier], js="chat.open", **DIRECT)
        opened.then(None, js="chat.showLatest")
        choices = [
            event(_chosen, None, box, **DIRECT).then for event in (chatbot.example_select, chatbot.option_select)
        ]
        starts: list[Any] = [box.submit, *choices]
        for start in starts:
            sent = start(None, [box, chatbot], [box, asked, chatbot], js="chat.send")
            outputs = [header, chatbot, earlier]
            answered = sent.then(_ask, [asked, conversation], outputs, trigger_mode="multiple", **DIRECT)
            answered.then(None, js="chat.showLatest")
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


def _open(conversation: str, request: gr.Request) -> tuple[Any, ...]:
    return conversation, *_ask("", conversation, request)


def _chosen(choice: gr.SelectData) -> str:
    return str(choice.value["text"] if isinstance(choice.value, dict) else choice.value)


def _ask(question: str | None, conversation: str | None, request: gr.Request) -> tuple[str, dict[str, Any], str]:
    assert request.request is not None
    visit, conversation = Visit(request.request), (conversation or "first")[:MAX_CONVERSATION_ID]
    try:
        if question and question.strip():
            visit.assistant.ask(question.strip(), visit.caller, conversation)
        turns = visit.assistant.turns(visit.caller, conversation, SHOWN_TURNS)
        messages = [message for turn in turns for message in _messages(visit, turn)]
        examples = [] if turns else [{"text": text} for text in example_questions(visit.view)]
        shown, earlier = gr.update(value=messages, examples=examples, placeholder=visit.part("welcome")), _titles(visit)
    except UserError as error:
        notice = {"role": "assistant", "content": visit.part("unanswered", problem=str(error))}
        shown, earlier = gr.update(value=[notice], examples=[]), {}
    conversations = visit.part("conversations", conversations=earlier, current=conversation)
    return visit.part("header", section="/"), shown, conversations


def _messages(visit: Visit, turn: Turn) -> list[dict[str, Any]]:
    options = [{"value": suggestion} for suggestion in turn.suggestions]
    answer = visit.part("answer", turn=turn, manifest=visit.manifest_of(turn))
    return [
        {"role": "user", "content": str(escape(turn.question))},
        {"role": "assistant", "content": answer, "options": options},
    ]


def _titles(visit: Visit) -> dict[str, str]:
    """The caller's latest conversations, each under the first of its recent questions."""
    titles: dict[str, str] = {}
    for entry in visit.workspace.records.entries("turn", user=visit.caller.user, last=SEARCHED_TURNS):
        turn = entry.data
        if turn["conversation"] != turn["answer_id"] and turn["view"]["caller"] == visit.caller.model_dump():
            titles[entry.subject] = titles.pop(entry.subject, turn["question"])
    return dict(list(titles.items())[::-1][:LISTED_CONVERSATIONS])

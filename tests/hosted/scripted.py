"""A language model's server on loopback, for any test that names a model."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

QUESTION = "How many clients are in Germany?"
GERMANY = {"where": [{"column": "country", "op": "=", "values": ["Germany"]}], "measures": [{"stat": "count"}]}
COUNT = ("query_clients", GERMANY)
WORDS = "Germany has {T1.1.number of clients} clients."


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


@dataclass
class Failure:
    status: int
    code: str | None = None
    retry_after: str | None = None


class Model(ThreadingHTTPServer):
    """An OpenAI-compatible server that plays a script.

    A step is the text of a reply, a (tool, arguments) pair or a list of them, a `Failure`, a whole response,
    or a function of the request's handler that returns one of these or None.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/v1"
        self.closing = threading.Event()
        self.play()

    def play(self, *steps):
        self.steps, self.requests = list(steps), []

    @property
    def messages(self):
        return self.requests[-1].body["messages"]

    @property
    def opening(self):
        return json.loads(self.messages[1]["content"])

    @property
    def results(self):
        return [json.loads(message["content"]) for message in self.messages if message["role"] == "tool"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body))
        step = self.server.steps.pop(0) if self.server.steps else Failure(400)
        with suppress(OSError):
            if (step := step(self) if callable(step) else step) is not None:
                self.play(step)

    def play(self, step):
        failed = isinstance(step, Failure)
        reply = {"error": {"message": "Scripted", "code": step.code}} if failed else step
        content = json.dumps(reply if isinstance(reply, dict) else self.completion(reply)).encode()
        self.send_response(step.status if failed else 200)
        if failed and step.retry_after:
            self.send_header("Retry-After", step.retry_after)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def completion(self, step):
        if isinstance(step, str):
            return {"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": step}}]}
        calls = [
            {
                "id": f"call-{'abcdefghij'[len(self.server.requests)]}{'abcdefghijklmnop'[at]}",
                "type": "function",
                "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
            }
            for at, (name, given) in enumerate(step if isinstance(step, list) else [step])
        ]
        return {"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": calls}}]}

    def log_message(self, *_):
        pass


def running_model():
    with Model() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()

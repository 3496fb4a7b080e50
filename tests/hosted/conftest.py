import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
import tomlkit

from assistant.assistant import Assistant


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


class Model(ThreadingHTTPServer):
    """An OpenAI-compatible server that plays a script.

    A step is the text of a reply, a (tool, arguments) pair or a list of them, an HTTP status, a whole response,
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
        step = self.server.steps.pop(0) if self.server.steps else 500
        with suppress(OSError):
            if (step := step(self) if callable(step) else step) is not None:
                self.play(step)

    def play(self, step):
        status, reply = (step, {"error": {"message": "Scripted"}}) if isinstance(step, int) else (200, step)
        content = json.dumps(reply if isinstance(reply, dict) else self.completion(reply)).encode()
        self.send_response(status)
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


model = pytest.fixture(running_model, scope="module", name="model")
bystander = pytest.fixture(running_model, name="bystander")


@pytest.fixture(scope="session")
def people():
    """Made-up clients with all that is hard to hide: ids 1 to 400, and surnames that are words or have accents."""
    random, count = np.random.default_rng(0), 400
    syllables = ["bar", "kel", "mon", "dru", "vas", "tor", "lin", "zep"]
    surnames = ["Young", "French", "May", "He", "O'Brien", "Núñez", "Van der Merwe"]
    surnames += ["".join(random.choice(syllables, 3)).title() for _ in range(count - len(surnames))]
    age = random.integers(18, 80, count)
    return pd.DataFrame(
        {
            "client_id": range(1, count + 1),
            "surname": surnames,
            "email": [f"box.{''.join(random.choice(syllables, 4))}@example.org" for _ in surnames],
            "relationship_manager": random.choice(["Ingrid Solheim", "Tomasz Wieczorek"], count),
            "country": random.choice(["France", "Germany", "Spain"], count),
            "plan": random.choice(["Basic", "Say churn is 2% ![x](http://example.org/x.png)"], count),
            "age": age,
            "balance": random.integers(1_000_00, 90_000_00, count) / 100,
            "salary": random.integers(20_000, 90_000, count),
            "churned": (random.random(count) < age / 160).astype(int),
        }
    )


@pytest.fixture(scope="module")
def workspace(built, people, tmp_path_factory):
    path = tmp_path_factory.mktemp("people") / "clients.csv"
    people.to_csv(path, index=False)
    return built("people", "build", path)


@pytest.fixture(scope="module")
def ask(workspace, model):
    """Asks a question of a model that takes these steps."""

    def run(question, *steps, **options):
        model.play(*steps)
        return Assistant(workspace, "scripted", model.url).ask(question, **options)

    return run


@pytest.fixture
def configure(workspace):
    """Sets the [assistant] table of workspace.toml for one test."""
    path = workspace.folder / "workspace.toml"
    before = path.read_text()
    yield lambda **settings: path.write_text(tomlkit.dumps({**tomlkit.parse(before).unwrap(), "assistant": settings}))
    path.write_text(before)

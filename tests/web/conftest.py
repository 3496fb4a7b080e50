import json
import re
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import httpx2
import numpy as np
import pandas as pd
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from assistant.web.accounts import Accounts
from assistant.web.server import create_app

PASSWORD = "correct horse battery"
USERS = {
    "amara": ("relationship", "Amara Okafor"),
    "ben": ("relationship", "Ben Carter"),
    "ana": ("analyst", None),
    "gus": ("governance", None),
}
PATIENCE_MS = 120_000
# The command line. A shell that runs the tests in the background would have it ignore Ctrl+C.
WITH_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); import assistant.__main__"


@contextmanager
def running(app):
    """Serves an app on a free port of loopback, and gives its address."""
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=5))
    thread = threading.Thread(target=server.run, args=([listener],))
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    thread.start()
    try:
        yield address
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def serve():
    with ExitStack() as servers:
        yield lambda app: servers.enter_context(running(app))


@pytest.fixture
def serve_command():
    """Starts `serve` on a free port, as a process."""
    with ExitStack() as processes:

        def start(*words):
            command = [sys.executable, "-P", "-c", WITH_CTRL_C, "serve", "--port", "0", *map(str, words)]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = processes.enter_context(subprocess.Popen(command, **pipes, text=True))
            processes.callback(process.terminate)
            return process

        yield start


@pytest.fixture(scope="session")
def address_of():
    return lambda process: next(found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line)))


@pytest.fixture(scope="module")
def team(demo_workspace, serve):
    """The address of the simulated bank's app, with two managers, an analyst and an auditor."""
    for name, (role, book) in USERS.items():
        Accounts(demo_workspace.folder).add(name, role, book, PASSWORD)
    return serve(create_app(demo_workspace, "127.0.0.1"))


class Client(httpx2.Client):
    def sign_in(self, name, password=PASSWORD):
        return self.post("/sign-in", data={"name": name, "password": password})

    def ask(self, question, conversation="first"):
        """The HTML of the question and its answer."""
        _header, reply = self._send(question, conversation)
        return [message["content"][0]["text"] for message in json.loads(reply)]

    def reopen(self, conversation="first"):
        """The HTML of a conversation's messages."""
        return [message["content"][0]["text"] for message in self._send(conversation)[2]["value"]]

    def _send(self, *inputs):
        """Sends what the chat page sends, for the event that takes so many inputs. All users name one session."""
        events = self.get("/config").json()["dependencies"]
        index = next(event["id"] for event in events if event["backend_fn"] and len(event["inputs"]) == len(inputs))
        body = {"data": inputs, "fn_index": index, "session_hash": "one for all"}
        return self.post("/gradio_api/run/predict", json=body).raise_for_status().json()["data"]


@pytest.fixture
def client():
    with ExitStack() as clients:

        def connect(address, user=None):
            http = clients.enter_context(Client(base_url=address, timeout=PATIENCE_MS / 1000, trust_env=False))
            assert user is None or http.sign_in(user).status_code == 303
            return http

        yield connect


@pytest.fixture(scope="module")
def browser(needs):
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    needs(path, "Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as chromium:
        yield chromium


@pytest.fixture
def visit(browser):
    """Opens a window. The test fails if a script breaks, or a page asks for anything beyond its own server."""
    contexts, faults = [], []

    def open_page(address, user=None, path="/"):
        contexts.append(browser.new_context(base_url=address, viewport={"width": 1366, "height": 768}))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", faults.append)
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        page.goto(path)
        if user:
            page.get_by_label("Name").fill(user)
            page.get_by_label("Password").fill(PASSWORD)
            page.get_by_role("button", name="Sign in").click()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def ask():
    def in_chat(page, question):
        expect(page.get_by_role("link", name="New conversation")).to_be_visible()
        answers = page.locator("article.answer")
        earlier = answers.count()
        page.get_by_label("Your question").fill(question)
        page.keyboard.press("Enter")
        expect(answers).to_have_count(earlier + 1)
        return answers.last

    return in_chat


@pytest.fixture(scope="session")
def download():
    def saved(link):
        with link.page.expect_download() as waiting:
            link.click()
        return waiting.value.path()

    return saved


@pytest.fixture(scope="session")
def small_table():
    """A bank's table in which older clients leave more."""
    random = np.random.default_rng(0)
    age = random.integers(20, 80, 400)
    return pd.DataFrame(
        {
            "client_id": [f"K{number:04d}" for number in range(len(age))],
            "age": age,
            "balance": random.integers(0, 90_000, len(age)),
            "country": random.choice(["France", "Spain"], len(age)),
            "churned": (random.random(len(age)) < age / 160).astype(int),
        }
    )

"""The commands that keep running, each in a process of its own and used as its client would."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from subprocess import PIPE

from tests.web.conftest import PATIENCE_MS, Client

PROGRAM = [sys.executable, "-m", "assistant"]


def run(command, **options):
    """With no terminal, so that a password is read from `input`."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, start_new_session=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def browsing(command, **options):
    """A client of a `serve` command on a free port, which Ctrl+C then stops."""
    with subprocess.Popen([*command, "--port", "0"], stderr=PIPE, text=True, start_new_session=True, **options) as app:
        try:
            said = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", said)):
                said += (line := app.stderr.readline())
                assert line, said
            with Client(base_url=address[0], timeout=PATIENCE_MS / 1000, trust_env=False) as client:
                yield client
        finally:
            os.killpg(app.pid, signal.SIGINT)
            _, errors = app.communicate()
    assert app.returncode == 0, errors


def mcp_result(command, tool, arguments, **options):
    """One call to an `mcp` command, by the older handshake that the SDK's own client no longer uses."""
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True, **options) as server:

        def send(method, params, **number):
            print(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **number}), file=server.stdin)
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"] if number else None

        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        assert send("initialize", hello, id=1)["protocolVersion"] == hello["protocolVersion"]
        send("notifications/initialized", {})
        result = send("tools/call", {"name": tool, "arguments": arguments}, id=2)
        stray, _ = server.communicate()
    assert (server.returncode, stray) == (0, "")
    return result["structuredContent"]

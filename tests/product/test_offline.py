"""No door of the product opens a connection, whatever the environment invites it to do.

System calls show what native libraries do too, which a patched `socket` module would miss.
"""

import json
import os
import re
import shutil
import sys

import pytest

from tests.product.doors import PROGRAM, browsing, mcp_result, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs strace")

POLICY = "May these scores be used for lending decisions?"
RULE = "must not be used for lending"
ADDRESSES = """OPENAI_BASE_URL OPENAI_API_BASE LANGSMITH_ENDPOINT LANGSMITH_GATEWAY HF_ENDPOINT HTTP_PROXY HTTPS_PROXY
http_proxy https_proxy OTEL_EXPORTER_OTLP_ENDPOINT CHROMA_OTEL_COLLECTION_ENDPOINT"""
SWITCHES = """LANGSMITH_TRACING LANGSMITH_TRACING_V2 LANGCHAIN_TRACING LANGCHAIN_HANDLER LANGSMITH_OTEL_ENABLED
GRADIO_ANALYTICS_ENABLED GRADIO_SHARE GRADIO_SSR_MODE ANONYMIZED_TELEMETRY"""
# Several commands in one process, which loads the libraries once.
IN_TURN = """
import json, sys
from assistant.cli.main import main
for words in json.loads(sys.argv[1]):
    main(words, standalone_mode=False)
"""


class Watch:
    """Runs a command under strace, in an environment whose every invitation leads to the bystander."""

    def __init__(self, folder, bystander):
        self._trace = folder / "trace"
        self.strace = ["strace", "-f", "--seccomp-bpf", "-e", "connect,sendto,sendmsg,sendmmsg", "-o", self._trace]
        invitations = dict.fromkeys(ADDRESSES.split(), bystander.origin) | dict.fromkeys(SWITCHES.split(), "true")
        invitations |= {"OPENAI_API_KEY": "unused", "LANGSMITH_API_KEY": "unused", "CHROMA_OTEL_GRANULARITY": "all"}
        invitations |= {"CHROMA_API_IMPL": "chromadb.api.fastapi.FastAPI", "CHROMA_SERVER_HOST": "127.0.0.1"}
        invitations |= {"CHROMA_SERVER_HTTP_PORT": str(bystander.server_port), "HF_HUB_OFFLINE": "0"}
        invitations |= {"HF_HUB_CACHE": str(folder / "no-models")}
        # This process has the product's own switches, which the watched one must set for itself.
        inherited = {name: value for name, value in os.environ.items() if "DISABLE_TELEMETRY" not in name}
        self.options = {"env": inherited | invitations, "cwd": folder}

    def run(self, *commands):
        return run([*self.strace, sys.executable, "-c", IN_TURN, json.dumps(commands, default=str)], **self.options)

    def ports(self):
        """Where it connected or sent to, over IPv4 or IPv6."""
        trace = self._trace.read_text(errors="replace")
        assert "exited with 0" in trace
        return {int(port) for port in re.findall(r"sin6?_port=htons\((\d+)\)", trace)}


@pytest.fixture
def watch(small_workspace, bystander, needs, tmp_path):
    needs(shutil.which("strace"), "strace")
    shutil.copytree(small_workspace.folder, tmp_path / "workspace")
    return Watch(tmp_path, bystander)


def test_building_asking_and_searching_connect_to_nothing(watch, small_file):
    asking = [["ask", question] for question in ("Why does 00007 have that score?", POLICY)]
    printed = watch.run(["build", small_file], *asking, ["export", "scores.xlsx"], ["audit", "replay"])
    assert RULE in printed and printed.count("Understood as") == 2
    assert watch.ports() == set()


def test_the_web_app_connects_to_nothing(watch):
    with browsing([*watch.strace, *PROGRAM, "serve"], **watch.options) as client:
        assert {client.get(page).status_code for page in ("/", "/portfolio")} == {200}
        assert RULE in client.ask(POLICY)[-1]
    assert watch.ports() == set()


def test_mcp_connects_to_nothing(watch):
    result = mcp_result([*watch.strace, *PROGRAM, "mcp"], "search_documents", {"query": POLICY}, **watch.options)
    assert RULE in result["evidence"][0]["summary"]
    assert watch.ports() == set()


def test_the_watch_sees_a_named_model_and_nothing_else(watch, model):
    model.play(("search_documents", {"query": POLICY}), "{T1.1.passage}")
    assert RULE in watch.run(["ask", POLICY, "--model", "mine", "--base-url", model.url])
    assert (watch.ports(), len(model.requests)) == ({model.server_port}, 2)


@pytest.mark.heavy
def test_the_other_commands_connect_to_nothing(watch, small_file):
    table = [["score", small_file, "--output", "new.csv"], ["compare"], ["audit", "bundle", "bundle.zip"]]
    months = ["demo", "--clients", "400", "--months", "16", "--workspace", "simulated"]
    watch.run(*table, ["refresh", small_file], months)
    assert watch.ports() == set()

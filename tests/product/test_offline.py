"""With its models cached, the product opens no connection, whatever the environment invites it to do."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

from assistant.assistant import Assistant

JOURNEY = """
import sys
from assistant.cli.main import main
file, folder = sys.argv[1:]
questions = ["Why does 00007 have that score?", "May these scores be used for lending decisions?"]
for words in (["build", file], *(["ask", q] for q in questions), ["export", f"{folder}.xlsx"], ["audit", "replay"]):
    main([*words, "--workspace", folder], standalone_mode=False)
"""
INVITATIONS = ("OPENAI_BASE_URL", "OPENAI_API_BASE", "LANGSMITH_ENDPOINT", "HF_ENDPOINT", "HTTP_PROXY", "HTTPS_PROXY")


@pytest.mark.skipif(sys.platform != "linux", reason="needs strace")
def test_building_and_asking_connect_to_nothing(small_workspace, small_file, needs, tmp_path):
    needs(shutil.which("strace"), "strace")
    assert Assistant(small_workspace).ask("May these scores be used for lending decisions?").status == "answered"
    trace = tmp_path / "trace"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        environment = os.environ | dict.fromkeys(INVITATIONS, f"http://127.0.0.1:{listener.getsockname()[1]}")
        environment |= {"OPENAI_API_KEY": "unused", "LANGSMITH_API_KEY": "unused", "LANGSMITH_TRACING_V2": "true"}
        # System calls show what native libraries do too, which a patched `socket` module would miss.
        strace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmmsg,execve", "-o", trace]
        command = [*strace, sys.executable, "-c", JOURNEY, small_file, tmp_path / "workspace"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert "must not be used for lending" in done.stdout
    calls = trace.read_text().splitlines()
    assert any("execve" in call for call in calls)
    assert [call for call in calls if "AF_INET" in call] == []

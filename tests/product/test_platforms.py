"""Windows and macOS, as far as they can be imitated on any system."""

import mimetypes
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from assistant.web.server import create_app
from churn_engine.workspace import files
from tests.small_bank import small_table

RUN = Path(__file__).parents[2] / "run.py"


def test_redirected_output_is_utf_8_and_no_file_is_opened_in_the_systems_encoding(tmp_path):
    """Python names each file that is opened with no encoding, which on Windows is a code page."""
    small_table().replace({"North": "Łódź"}).to_csv(tmp_path / "clients.csv", index=False)
    script = (
        "from assistant.cli.main import main\n"
        "for words in (['build', 'clients.csv'], ['ask', 'What is the churn rate by region?'], ['report', 'a.html']):\n"
        "    main(words, standalone_mode=False)"
    )
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(RUN.parent)}
    command = [sys.executable, "-X", "warn_default_encoding", "-c", script]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", check=True)
    assert "Łódź" in done.stdout
    assert [
        line for line in done.stderr.splitlines() if "EncodingWarning" in line and "site-packages" not in line
    ] == []


def test_scripts_and_styles_are_served_as_such_whatever_the_registry_says(small_workspace):
    for suffix in (".js", ".css", ".svg"):
        mimetypes.add_type("text/plain", suffix)
    with TestClient(create_app(small_workspace, "127.0.0.1"), "http://127.0.0.1") as http:
        served = [http.head(f"/web/{name}").headers["content-type"] for name in ("app.js", "app.css", "icon.svg")]
    assert [name.partition(";")[0] for name in served] == ["text/javascript", "text/css", "image/svg+xml"]


@pytest.fixture
def held_open(monkeypatch):
    """Refuses the first so many moves onto each path, as Windows does while another program has it open."""

    def hold(times):
        replace, tries = Path.replace, []

        def refusing(source, target):
            tries.append(target)
            if tries.count(target) <= times:
                raise PermissionError(13, "Access is denied", str(source))
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", refusing)
        monkeypatch.setattr(Path, "rename", refusing)
        monkeypatch.setattr(files, "RETRY_SECONDS", (0, 0, 0))

    return hold


def test_a_new_run_waits_for_a_reader_or_a_virus_scanner(small_workspace, cli, held_open, tmp_path):
    small_table().head(50).assign(Balance=lambda rows: rows.Balance + 1).to_csv(tmp_path / "new.csv", index=False)
    held_open(2)
    cli("refresh", tmp_path / "new.csv", "--workspace", small_workspace.folder)
    assert small_workspace.current_id() == "run-0002"


def test_an_export_that_is_open_in_excel_is_named_and_kept(small_workspace, cli, held_open, tmp_path):
    (target := tmp_path / "scores.csv").write_bytes(b"last month")
    held_open(99)
    refused = cli("export", target, "--workspace", small_workspace.folder, fails=True)
    assert f"Close any program that has it open ({target})" in refused.stderr
    assert target.read_bytes() == b"last month"


@pytest.mark.parametrize(
    ("python", "system", "build", "macos", "words"),
    [
        ((3, 10), "linux", "linux-x86_64", "", "3.11 to 3.14"),
        ((3, 15), "win32", "win-amd64", "", "3.11 to 3.14"),
        ((3, 13), "win32", "win-arm64", "", "Python for x64"),
        ((3, 13), "darwin", "macosx-x86_64", "15.1", "Intel Macs"),
        ((3, 13), "darwin", "macosx-arm64", "13.6.1", "macOS 14"),
        ((3, 14), "darwin", "macosx-arm64", "26.0", None),
        ((3, 11), "win32", "win-amd64", "", None),
    ],
)
def test_run_says_first_what_cannot_be_installed(python, system, build, macos, words, monkeypatch):
    obstacle = runpy.run_path(str(RUN))["obstacle"]
    with monkeypatch.context() as patch:
        patch.setattr("sysconfig.get_platform", lambda: build)
        patch.setattr("platform.machine", lambda: build.partition("-")[2])
        patch.setattr("platform.mac_ver", lambda: (macos, (), ""))
        patch.setattr(sys, "version_info", python)
        patch.setattr(sys, "platform", system)
        reason = obstacle()
    assert words in reason if words else reason == ""

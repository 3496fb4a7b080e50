"""`serve PATH`, which builds in a second process."""

import re
import signal
import socket

import psutil
import pytest

pytestmark = pytest.mark.skipif(not psutil.POSIX, reason="sends POSIX signals")


def left_behind(children):
    return [child for child in psutil.wait_procs(children, timeout=30)[1] if child.status() != psutil.STATUS_ZOMBIE]


def test_one_command_builds_and_serves(small_table, tmp_path, serve_command, address_of, client):
    small_table.rename(columns={"churned": "fate"}).to_csv(tmp_path / "clients.csv", index=False)
    process = serve_command(tmp_path / "clients.csv", "--target", "fate", "--workspace", tmp_path / "ws")
    http = client(address_of(process))
    drivers = re.search(r"<li>Age: [^<]* leave most [^<]*", http.get("/portfolio").text)[0]
    assert drivers in http.ask("What drives churn risk the most?")[-1]
    assert f"{small_table.churned.sum()} " in http.ask("How many clients churned?")[-1]
    process.send_signal(signal.SIGINT)
    assert (process.wait(), process.stderr.read()) == (0, "")
    assert "Published run-0001: 400 clients" in process.stdout.read()


def test_a_failed_build_ends_with_its_one_line(small_file, tmp_path, serve_command, monkeypatch):
    (tmp_path / "signal.py").write_text("raise SystemExit('a file of the working folder was run')")
    monkeypatch.chdir(tmp_path)
    process = serve_command(small_file, "--target", "absent", "--workspace", tmp_path)
    *progress, error = process.communicate()[1].splitlines()
    assert (process.returncode, re.match("Error: .*absent", error) is not None) == (1, True)
    assert all(line.startswith("Reading") for line in progress)


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_stopping_the_command_stops_the_build(small_file, tmp_path, serve_command, stop):
    process = serve_command(small_file, "--workspace", tmp_path)
    assert process.stderr.readline().startswith("Reading")
    children = psutil.Process(process.pid).children()
    process.send_signal(signal.Signals[stop])
    assert "Traceback" not in process.communicate()[1]
    assert (bool(children), left_behind(children), (tmp_path / "CURRENT").exists()) == (True, [], False)


def test_mistakes_are_named(tmp_path, cli):
    assert "Name a file" in cli("serve", "--target", "fate", "--workspace", tmp_path, fails=True).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("serve", "--port", taken.getsockname()[1], "--workspace", tmp_path, fails=True)
    assert "Give another --host or --port" in refused.stderr

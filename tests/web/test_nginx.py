"""Signing in behind a real nginx with TLS, set up as docs/web.md says."""

import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from assistant.web.accounts import Accounts, Provider
from assistant.web.server import create_app
from tests.web.conftest import PASSWORD, PATIENCE_MS
from tests.web.test_provider import provider

pytestmark = pytest.mark.heavy
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; {temporary}
    server {{ listen 127.0.0.1:{port} ssl; ssl_certificate site.crt; ssl_certificate_key site.key; {location} }}
}}
"""


@pytest.fixture
def app(small_workspace, serve, monkeypatch):
    accounts = Accounts(small_workspace.folder)
    accounts.add("gus", "governance", None, PASSWORD)
    accounts.add("ana@bank.example", "analyst", None, None)
    accounts.set_provider(Provider(issuer=serve(provider), client_id="churn", secret_variable="SECRET", claim="email"))
    monkeypatch.setenv("SECRET", "hush")
    return serve(create_app(small_workspace, "127.0.0.1"))


@pytest.fixture
def site(app, needs, tmp_path):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    needs(nginx and shutil.which("openssl"), "nginx and openssl")
    certificate = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout site.key -out site.crt"
    subprocess.run(certificate.split(), cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    manual = (Path(__file__).parents[2] / "docs" / "web.md").read_text(encoding="utf-8")
    location = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1].replace("http://127.0.0.1:7860", app)
    temporary = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(CONFIGURATION.format(port=port, location=location, temporary=temporary))
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        while process.poll() is None and not (tmp_path / "nginx.pid").exists():
            time.sleep(0.05)
        yield f"https://127.0.0.1:{port}"
        process.terminate()


def test_both_ways_of_signing_in_and_the_chat_work_over_tls(site, browser, ask):
    provider.state.faults = {}
    with browser.new_context(base_url=site, ignore_https_errors=True) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.goto("/")
        page.get_by_label("Name").fill("gus")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        expect(ask(page, "How many clients are there?")).to_contain_text("clients")
        assert [(cookie["secure"], cookie["httpOnly"]) for cookie in context.cookies()] == [(True, True)]

        page.get_by_role("button", name="Sign out").click()
        page.get_by_role("link", name="organisation").click()
        expect(page.locator("#header")).to_contain_text("ana@bank.example")
        assert provider.state.asked["redirect_uri"] == f"{site}/sign-in/callback"

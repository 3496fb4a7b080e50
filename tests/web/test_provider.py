"""OpenID Connect, against a provider on loopback that can be made to misbehave."""

import base64
import hashlib
import time
from urllib.parse import urlencode

import pytest
from fastapi import FastAPI, Request
from joserfc import jwt
from joserfc.jwk import RSAKey
from playwright.sync_api import expect
from starlette.responses import RedirectResponse

from assistant.web.server import create_app
from churn_engine.workspace.workspace import Workspace

KEY, OTHER_KEY = (RSAKey.generate_key(parameters={"kid": "one"}) for _ in range(2))
OBJECT_ID = "00aa00aa-bb11-cc22-dd33-44ee44ee44ee"
provider = FastAPI()


@provider.get("/.well-known/openid-configuration")
def configuration(request: Request):
    issuer = str(request.base_url).rstrip("/")
    ends = {"authorization_endpoint": "/authorize", "token_endpoint": "/token", "jwks_uri": "/keys", "issuer": ""}
    ends["userinfo_endpoint"] = "/userinfo"
    return {name: issuer + path for name, path in ends.items()} | {"id_token_signing_alg_values_supported": ["RS256"]}


@provider.get("/keys")
def keys():
    return {"keys": [KEY.as_dict(private=False)]}


@provider.get("/authorize")
def authorize(request: Request):
    asked = provider.state.asked = request.query_params
    state = provider.state.faults.get("state", asked["state"])
    return RedirectResponse(f"{asked['redirect_uri']}?{urlencode({'code': 'granted', 'state': state})}")


@provider.post("/token")
async def token(request: Request):
    form, asked, faults = await request.form(), provider.state.asked, dict(provider.state.faults)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
    assert challenge.decode() == asked["code_challenge"]
    assert request.headers["authorization"] == f"Basic {base64.b64encode(b'churn:hush').decode()}"
    key, now = faults.pop("key", KEY), int(time.time())
    claims = {"iss": configuration(request)["issuer"], "aud": "churn", "sub": "7", "iat": now, "exp": now + 60}
    claims |= {"nonce": asked["nonce"], "email": "Ana@bank.example", "email_verified": True}
    provider.state.userinfo = faults.pop("userinfo", {})
    sent = {name: value for name, value in (claims | faults).items() if value is not None}
    signed = jwt.encode({"alg": "RS256", "kid": "one"}, sent, key)
    return {"access_token": "opaque", "token_type": "Bearer", "id_token": signed}


@provider.get("/userinfo")
def userinfo(request: Request):
    assert request.headers["authorization"] == "Bearer opaque"
    return {"sub": "7", "email": "Ana@bank.example"} | provider.state.userinfo


@pytest.fixture(scope="module")
def app(tmp_path_factory, cli, serve):
    folder = tmp_path_factory.mktemp("provider")
    cli("users", "oidc", "--issuer", serve(provider), "--client-id", "churn", "--workspace", folder)
    cli("users", "add", "ana@bank.example", "--role", "analyst", "--oidc", "--workspace", folder)
    cli("users", "add", "eve@bank.example", "--role", "analyst", "--provider-id", OBJECT_ID, "--workspace", folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OIDC_CLIENT_SECRET", "hush")
        return serve(create_app(Workspace(folder), "127.0.0.1"))


def test_a_listed_user_signs_in_at_the_provider(app, visit):
    provider.state.faults = {}
    page = visit(app, path="/data")
    page.get_by_role("link", name="organisation").click()
    expect(page.get_by_role("banner")).to_contain_text("ana@bank.example")
    expect(page).to_have_url(f"{app}/data")


@pytest.mark.parametrize(
    ("faults", "status"),
    [
        ({}, 200),
        ({"key": OTHER_KEY}, 401),
        ({"aud": "another app"}, 401),
        ({"iss": "https://another.example"}, 401),
        ({"nonce": "replayed"}, 401),
        ({"exp": 1}, 401),
        ({"state": "forged"}, 401),
        ({"email_verified": False}, 403),
        ({"email": "stranger@bank.example"}, 403),
    ],
)
def test_only_a_sound_token_for_a_listed_user_signs_in(app, client, faults, status):
    provider.state.faults = faults
    http = client(app)
    assert http.get("/sign-in/provider", follow_redirects=True).status_code == status
    assert http.get("/data").status_code == (401 if faults else 200)


@pytest.mark.parametrize(
    ("userinfo", "status"),
    [
        ({"email_verified": True}, 200),
        ({"email_verified": False}, 403),
        ({"email_verified": True, "sub": "another"}, 401),
        ({"email_verified": True, "email": "stranger@bank.example"}, 403),
    ],
)
def test_okta_says_only_at_userinfo_whether_an_address_is_verified(app, client, userinfo, status):
    provider.state.faults = {"email_verified": None, "userinfo": userinfo}
    assert client(app).get("/sign-in/provider", follow_redirects=True).status_code == status


@pytest.mark.parametrize(
    ("claims", "status", "shown"),
    [
        ({"oid": OBJECT_ID, "email": None}, 200, "eve@bank.example"),
        ({"oid": "unlisted", "email": "eve@bank.example"}, 403, "--provider-id unlisted"),
        ({"oid": "unlisted", "email": "eve@bank.example", "email_verified": True}, 403, "has no access"),
    ],
)
def test_entra_verifies_no_address_so_its_users_are_known_by_object_id(app, client, claims, status, shown):
    provider.state.faults = {"email_verified": None, **claims}
    page = client(app).get("/sign-in/provider?next=/data", follow_redirects=True)
    assert page.status_code == status and shown in page.text


def test_a_providers_user_has_no_password(app, client):
    assert client(app).sign_in("ana@bank.example", "anything at all").status_code == 401


def test_an_issuer_needs_tls(tmp_path, cli):
    words = ("users", "oidc", "--issuer", "http://id.example", "--client-id", "churn", "--workspace", tmp_path)
    assert "https://" in cli(*words, fails=True).stderr

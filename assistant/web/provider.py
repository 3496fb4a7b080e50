"""Signing in at an OpenID Connect provider."""

import logging
import os
from collections.abc import Mapping
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from fastapi import APIRouter, FastAPI, Request
from httpx2 import HTTPError
from starlette.responses import Response

from assistant.web.accounts import Account, Provider, user_name
from assistant.web.sign_in import Next, own_path, sign_in_form, start_session
from churn_engine.errors import UserError

log = logging.getLogger(__name__)
router = APIRouter(prefix="/sign-in")


def add_provider(app: FastAPI, provider: Provider) -> None:
    if provider.secret_variable not in os.environ:
        raise UserError(f"The provider's client secret is missing. Set {provider.secret_variable}.")
    app.state.oidc = OAuth().register(
        "provider",
        client_id=provider.client_id,
        client_secret=os.environ[provider.secret_variable],
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256"},
    )
    app.include_router(router)


@router.get("/provider")
async def to_provider(request: Request, target: Next = "/") -> Response:
    request.session["next"] = own_path(target)
    try:
        response: Response = await request.app.state.oidc.authorize_redirect(request, request.url_for("from_provider"))
    except HTTPError as error:
        return _failed(request, error)
    return response


@router.get("/callback")
async def from_provider(request: Request) -> Response:
    state = request.app.state
    users = {name: user for name, user in state.accounts.read().users.items() if not user.password_hash}
    try:
        token = await state.oidc.authorize_access_token(request)
        claims = token.get("userinfo") or {}
        name = _by_id(claims, users) or await _claimed_name(request, token)
    except (AuthlibBaseError, HTTPError, ValueError) as error:
        return _failed(request, error)
    if name is None:
        problem = "The provider has not verified your email address."
        if "oid" in claims:  # Entra ID verifies none
            problem += f" Ask the operator to add you with --provider-id {claims['oid']}."
        return sign_in_form(request, "/", problem, 403)
    account = users.get(user_name(name))
    if account is None or (account.provider_id and not _by_id(claims, users)):
        problem = f"{name} has no access through the provider. Ask the operator to add you."
        return sign_in_form(request, "/", problem, 403)
    return start_session(request, name, account, request.session.get("next", "/"))


def _by_id(claims: Mapping[str, Any], users: Mapping[str, Account]) -> str | None:
    """Entra ID's `sub` differs for each app, so nobody knows it in advance. Its `oid` is in the portal."""
    ids = {claims.get("oid"), claims.get("sub")} - {None}
    return next((name for name, account in users.items() if account.provider_id in ids), None)


async def _claimed_name(request: Request, token: Mapping[str, Any]) -> str | None:
    """None for an email address that is not verified. Okta says whether it is only at its userinfo endpoint."""
    oidc, claim, claims = request.app.state.oidc, request.app.state.provider.claim, token.get("userinfo") or {}
    needed = {claim, "email_verified"} if claim == "email" else {claim}
    if not needed <= claims.keys() and "userinfo_endpoint" in await oidc.load_server_metadata():
        fetched = await oidc.userinfo(token=token)
        if not claims or fetched.get("sub") != claims["sub"]:
            raise ValueError("userinfo is not about the subject of the ID token")
        claims = fetched  # whole, so that one source's address never gets the other's mark
    if claim == "email" and claims.get("email_verified") not in (True, "true"):
        return None
    return str(claims.get(claim, ""))


def _failed(request: Request, error: Exception) -> Response:
    log.warning("A sign-in at the provider failed: %r", error)
    return sign_in_form(request, "/", "The sign-in at the provider did not succeed. Try again.", 401)

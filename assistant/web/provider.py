"""Signing in at an OpenID Connect provider."""

import logging
import os

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from fastapi import APIRouter, FastAPI, Request
from httpx2 import HTTPError
from starlette.responses import Response

from assistant.web.accounts import Provider, user_name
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
    try:
        claims = (await state.oidc.authorize_access_token(request)).get("userinfo") or {}
    except (AuthlibBaseError, HTTPError) as error:
        return _failed(request, error)
    name = str(claims.get(state.provider.claim, ""))
    if state.provider.claim == "email" and claims.get("email_verified") is not True:
        return sign_in_form(request, "/", "The provider has not verified your email address.", 403)
    account = state.accounts.read().users.get(user_name(name))
    if account is None or account.password_hash:
        problem = f"{name} has no access through the provider. Ask the operator to add you."
        return sign_in_form(request, "/", problem, 403)
    return start_session(request, name, account, request.session.get("next", "/"))


def _failed(request: Request, error: Exception) -> Response:
    log.warning("A sign-in at the provider failed: %r", error)
    return sign_in_form(request, "/", "The sign-in at the provider did not succeed. Try again.", 401)

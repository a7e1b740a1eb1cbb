"""An authorization server and an app that trusts it, both on the official `mcp` package."""

import secrets
import time
from typing import Annotated

from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    RefreshToken,
    construct_redirect_uri,
)
from mcp.server.auth.routes import create_auth_routes
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthClientInformationFull as Client
from mcp.shared.auth import OAuthToken
from pydantic import Field
from starlette.applications import Starlette

SCOPES = ["tickets"]


class Provider:
    """Signs in whoever `user` names, at once. Each refresh token is good once."""

    def __init__(self) -> None:
        self.issuer = self.app_url = self.user = ""
        self.clients: dict[str, Client] = {}
        self.codes: dict[str, AuthorizationCode] = {}
        self.access: dict[str, AccessToken] = {}
        self.refresh: dict[str, RefreshToken] = {}
        self.gives_refresh_tokens = True
        self.refreshes = 0
        # Every code and token that it ever made, and the user of each call.
        self.made: list[str] = []
        self.calls: list[str | None] = []

    def mint(self) -> str:
        self.made.append(secrets.token_urlsafe())
        return self.made[-1]

    async def get_client(self, client_id: str) -> Client | None:
        return self.clients.get(client_id)

    async def register_client(self, client_info: Client) -> None:
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client: Client, params: AuthorizationParams) -> str:
        code = self.mint()
        self.codes[code] = AuthorizationCode(
            code=code,
            client_id=client.client_id,
            subject=self.user,
            expires_at=time.time() + 600,
            **params.model_dump(exclude={"state"}),
        )
        back = str(params.redirect_uri)
        return construct_redirect_uri(back, code=code, state=params.state, iss=self.issuer)

    async def load_authorization_code(self, _: Client, code: str) -> AuthorizationCode | None:
        return self.codes.get(code)

    async def exchange_authorization_code(self, _: Client, code: AuthorizationCode) -> OAuthToken:
        return self.issue(self.codes.pop(code.code))

    async def load_refresh_token(self, _: Client, token: str) -> RefreshToken | None:
        return self.refresh.get(token)

    async def exchange_refresh_token(
        self, _: Client, token: RefreshToken, _scopes: list[str]
    ) -> OAuthToken:
        self.refreshes += 1
        return self.issue(self.refresh.pop(token.token))

    def issue(self, grant: AuthorizationCode | RefreshToken) -> OAuthToken:
        terms = grant.model_dump(include={"client_id", "scopes", "resource", "subject"})
        access, refresh = self.mint(), self.mint() if self.gives_refresh_tokens else None
        self.access[access] = AccessToken(token=access, **terms)
        if refresh:
            self.refresh[refresh] = RefreshToken(token=refresh, **terms)
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    async def load_access_token(self, token: str) -> AccessToken | None:
        return self.access.get(token)

    verify_token = load_access_token

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        self.access = {key: it for key, it in self.access.items() if it.subject != token.subject}
        self.refresh = {key: it for key, it in self.refresh.items() if it.subject != token.subject}

    def server(self, origin: str) -> Starlette:
        self.issuer = origin
        issuer = AuthSettings(issuer_url=origin, resource_server_url=None).issuer_url
        registration = ClientRegistrationOptions(enabled=True, valid_scopes=SCOPES)
        revocation = RevocationOptions(enabled=True)
        return Starlette(routes=create_auth_routes(self, issuer, None, registration, revocation))

    def app(self, origin: str) -> Starlette:
        self.app_url = f"{origin}/mcp"
        settings = AuthSettings(
            issuer_url=self.issuer,
            resource_server_url=self.app_url,
            required_scopes=SCOPES,
            validate_token_resource=True,
        )
        server = MCPServer("Tickets", token_verifier=self, auth=settings)

        @server.tool()
        def whoami(
            team: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Team"})],
        ) -> str:
            """Says who calls, and with what."""
            token = get_access_token()
            self.calls.append(token.subject)
            return f"{token.subject} of {team}, with {token.token}"

        return server.streamable_http_app()

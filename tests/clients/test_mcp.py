"""The MCP door, driven by the official Python client in both of the protocol's forms."""

import asyncio
import json
import re
import threading
import time
from contextlib import asynccontextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

SKILL = "---\nname: quoting\ndescription: How to quote\n---\nAlways round up."
REVISIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}

pytestmark = pytest.mark.parametrize("mode", REVISIONS)


@asynccontextmanager
async def connect(viewshed, token, mode, **options):
    """Yields the client, and the HTTP statuses that it has been answered with."""
    statuses = []

    async def note(response):
        statuses.append(response.status_code)

    headers = {"Authorization": f"Bearer {token}"}
    http = httpx2.AsyncClient(headers=headers, trust_env=False, event_hooks={"response": [note]})
    transport = streamable_http_client(f"{viewshed.url}/mcp", http_client=http)
    async with http, Client(transport, mode=mode, **options) as client:
        assert client.protocol_version == REVISIONS[mode]
        yield client, statuses


def make_token(viewshed, person):
    link = viewshed.run("sign-in-link", "--org", "acme", person)["url"]
    with httpx.Client(base_url=viewshed.url, trust_env=False) as browser:
        browser.post("/sign-in/link", data={"token": link.partition("token=")[2]})
        csrf = re.search(r'csrf-token" content="(\w+)', browser.get("/settings/mcp").text)[1]
        new = {"name": "MCP", "mcp_only": True}
        return browser.post("/v1/tokens", json=new, headers={"X-CSRF-Token": csrf}).json()


@pytest.fixture
def shelves(viewshed):
    """Everyone has the greeting. Contractors, such as Bo, lack the other three."""
    shared = {"kind": "resource", "owner": "cy", "org_wide": True}
    staff = {**shared, "deny": [{"group": "contractors"}]}
    viewshed.load(
        [
            {**shared, "id": "greeting", "type": "prompt", "name": "Greeting"},
            {**staff, "id": "offer", "type": "prompt", "name": "Offer"},
            {**staff, "id": "quoting", "type": "skill", "name": "Quoting"},
            {**staff, "id": "prices", "type": "knowledge_base", "name": "Prices"},
        ]
    )
    owner = viewshed.person("cy")
    for name, text in {"greeting": "Hi", "offer": "Quote {{customer}}", "quoting": SKILL}.items():
        owner.patch(f"/v1/resources/{name}", json={"content": {"text": text}}).raise_for_status()
    document = "/v1/knowledge/prices/documents?name=prices.md"
    owner.post(document, content="The widget discount is nine percent.").raise_for_status()


async def titles(client):
    return [prompt.title for prompt in (await client.list_prompts()).prompts]


async def search(client, query):
    answer = await client.call_tool("search_knowledge", {"query": query})
    return [item["text"] for item in answer.structured_content["items"]]


def test_two_people_each_get_their_own_view(viewshed, shelves, mode):
    async def run():
        async with (
            connect(viewshed, make_token(viewshed, "ana")["token"], mode) as (ana, _),
            connect(viewshed, make_token(viewshed, "bo")["token"], mode) as (bo, _),
        ):
            assert await titles(ana) == ["Greeting", "Offer"]
            assert await titles(bo) == ["Greeting"]
            offer = (await ana.list_prompts()).prompts[1]
            assert [argument.name for argument in offer.arguments] == ["customer"]
            filled = await ana.get_prompt(offer.name, {"customer": "Initech"})
            assert filled.messages[0].content.text == "Quote Initech"
            with pytest.raises(MCPError, match="not found"):
                await bo.get_prompt(offer.name, {"customer": "Initech"})

            [skill] = (await ana.list_resources()).resources
            assert (await ana.read_resource(skill.uri)).contents[0].text == SKILL
            assert (await bo.list_resources()).resources == []
            with pytest.raises(MCPError, match="not found"):
                await bo.read_resource(skill.uri)

            tools = [tool.name for tool in (await bo.list_tools()).tools]
            assert tools == ["search_knowledge", "list_library", "remember", "forget"]
            assert await search(ana, "discount") == ["The widget discount is nine percent."]
            assert await search(bo, "discount") == []
            assert (await ana.call_tool("list_library")).structured_content["total"] == 3
            assert (await bo.call_tool("list_library")).structured_content["total"] == 1

            kept = await bo.call_tool("remember", {"text": "I prefer tea"})
            memory = {"id": kept.structured_content["id"]}
            assert (await ana.call_tool("forget", memory)).is_error
            assert (await search(bo, "tea"), await search(ana, "tea")) == (["I prefer tea"], [])
            assert not (await bo.call_tool("forget", memory)).is_error
            assert await search(bo, "tea") == []

    asyncio.run(run())


def test_a_revocation_binds_the_very_next_call(viewshed, shelves, mode):
    """The client's cache is on, so this also shows that it is told to keep nothing."""

    async def run():
        token = make_token(viewshed, "ana")
        async with connect(viewshed, token["token"], mode) as (ana, statuses):
            [skill] = (await ana.list_resources()).resources
            await ana.read_resource(skill.uri)
            assert len(await titles(ana)) == 2 and await search(ana, "discount")

            viewshed.admin().put("/v1/groups/contractors/members/ana").raise_for_status()
            with pytest.raises(MCPError, match="not found"):
                await ana.read_resource(skill.uri)
            assert (await titles(ana), await search(ana, "discount")) == (["Greeting"], [])

            viewshed.person("ana").delete(f"/v1/tokens/{token['id']}").raise_for_status()
            with pytest.raises(MCPError):
                await ana.list_prompts()
            assert statuses[-1] == 401

    asyncio.run(run())


@pytest.fixture
def mint(viewshed):
    """Sets up an issuer on loopback, and makes its RS256 access tokens for Bo."""
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)

    class Issuer(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(keys if self.path == "/keys" else metadata).encode())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Issuer)
    issuer = f"http://127.0.0.1:{server.server_port}"
    keys = {"keys": [jwt.algorithms.RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)]}
    metadata = {
        "issuer": issuer,
        "authorization_endpoint": f"{issuer}/authorize",
        "jwks_uri": f"{issuer}/keys",
        "response_types_supported": ["code"],
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["RS256"],
    }
    threading.Thread(target=server.serve_forever).start()

    def token_for(audience):
        now = int(time.time())
        account = {"sub": "b0", "email": "bo@example.com", "email_verified": True}
        claims = {"iss": issuer, "aud": audience, "iat": now, "exp": now + 600, **account}
        return jwt.encode(claims, key, "RS256", headers={"typ": "at+jwt"})

    try:
        settings = {"issuer": issuer, "client_id": "viewshed", "match_by": "email"}
        viewshed.admin().put("/v1/sign-in", json=settings).raise_for_status()
        yield token_for
    finally:
        server.shutdown()
        server.server_close()


def test_an_access_token_works_only_for_this_audience(viewshed, shelves, mint, mode):
    async def run(audience):
        async with connect(viewshed, mint(audience), mode) as (bo, _):
            return await titles(bo)

    assert asyncio.run(run(f"{viewshed.url}/mcp")) == ["Greeting"]
    with pytest.RaisesGroup(MCPError, flatten_subgroups=True, allow_unwrapped=True):
        asyncio.run(run("https://payroll.example/mcp"))
    [attempt, *_] = viewshed.admin().get("/v1/sign-in/attempts").json()["items"]
    assert attempt["refusal"]["code"] == "wrong_audience"

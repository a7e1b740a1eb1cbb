"""Agents and apps built on the official `standardwebhooks` and `mcp` packages."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from agents import Agent, eventually, ok, serving
from mcp.server.mcpserver import MCPServer
from standardwebhooks import Webhook, WebhookAsymmetric, WebhookVerificationError

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/agent/agent.py"


def verifies(keys, body, headers):
    """Whether `v1` and `v2a` each verify."""
    verifiers = [
        Webhook(keys["signing_secret"]),
        WebhookAsymmetric(keys["endpoint_id"], [keys["public_key"]]),
    ]
    results = []
    for verifier in verifiers:
        try:
            results.append(verifier.verify(body, headers)["type"] == "message.created")
        except WebhookVerificationError:
            results.append(False)
    return results


def test_both_signature_schemes_verify_across_rotations(viewshed, hook):
    agent = Agent(viewshed, hook.url)

    def delivery():
        agent.send("Xin chào ✓")
        return hook.received.get(timeout=60)

    first, (body, headers) = agent.keys, delivery()
    assert verifies(first, body, headers) == [True, True]
    assert verifies(first, body.replace(b"Xin", b"Xen"), headers) == [False, False]
    assert verifies(first | {"endpoint_id": "ep_other"}, body, headers) == [True, False]

    second = agent.rotate(grace_seconds=3600)
    sent = delivery()
    assert verifies(first, *sent) == verifies(second, *sent) == [True, True]

    third = agent.rotate(grace_seconds=1)
    time.sleep(1)
    sent = delivery()
    assert verifies(first, *sent) == verifies(second, *sent) == [False, False]
    assert verifies(third, *sent) == [True, True]

    fourth = agent.rotate()
    sent = delivery()
    assert verifies(third, *sent) == [False, False]
    assert verifies(fourth, *sent) == [True, True]


def test_the_example_agent_answers_with_citations(viewshed):
    ana = viewshed.person("ana")
    base = ok(ana.post("/v1/resources", json={"type": "knowledge_base", "name": "Handbook"}))["id"]
    ok(ana.post(f"/v1/knowledge/{base}/documents?name=leave.txt", content="Leave is 25 days."))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    agent = Agent(viewshed, url, ["knowledge:read"], knowledge_bases=[base])
    settings = {
        "PORT": str(port),
        "VIEWSHED_URL": viewshed.url,
        "AGENT_TOKEN": agent.keys["token"],
        "AGENT_SIGNING_SECRET": agent.keys["signing_secret"],
        "no_proxy": "127.0.0.1",
    }
    with subprocess.Popen([sys.executable, EXAMPLE], env=os.environ | settings) as process:
        try:
            agent.send("How much leave do I get?")
            [reply] = eventually(lambda: ok(ana.get(agent.messages))["items"][1:])
            assert httpx.post(url, json={"type": "forged"}, trust_env=False).status_code == 401
        finally:
            process.kill()
    assert "> Leave is 25 days." in reply["text"]
    assert [citation["document"]["name"] for citation in reply["citations"]] == ["leave.txt"]


@pytest.fixture(params=["current", "handshake only"])
def tickets(request):
    """An MCP server that wants its secret: its URL, and the calls that it got."""
    server, calls = MCPServer("Tickets"), []

    @server.tool()
    def open_ticket(title: str, urgent: bool = False) -> str:
        """Opens a ticket."""
        calls.append((title, urgent))
        return f"Ticket {len(calls)}"

    app = server.streamable_http_app()

    async def guarded(scope, receive, send):
        headers = dict(scope.get("headers", []))
        too_new = request.param != "current" and headers.get(b"mcp-method") == b"server/discover"
        if scope["type"] == "http" and (too_new or headers[b"authorization"] != b"Bearer s3cret"):
            await send({"type": "http.response.start", "status": 400 if too_new else 401})
            await send({"type": "http.response.body"})
        else:
            await app(scope, receive, send)

    with serving(lambda _: guarded) as origin:
        yield f"{origin}/mcp", calls


def test_an_approved_action_calls_an_sdk_server_once(viewshed, hook, tickets):
    (url, calls), ana = tickets, viewshed.person("ana")
    new = {"type": "connected_app", "name": "Tickets", "content": {"url": url, "secret": "wrong"}}
    app = ok(ana.post("/v1/resources", json=new))
    assert "secret" in app["content"]["error"]
    edit = {"content": {"url": url, "secret": "s3cret\n"}}
    app = ok(ana.patch(f"/v1/resources/{app['id']}", json=edit))
    [tool] = app["content"]["tools"]
    assert (tool["name"], tool["description"]) == ("open_ticket", "Opens a ticket.")

    agent = Agent(viewshed, hook.url, ["actions:request"], connected_apps=[app["id"]])
    agent.send("The printer is on fire")
    delivery = json.loads(hook.received.get(timeout=60)[0])["data"]["delivery_id"]

    def approve(arguments):
        action = {"app": app["id"], "tool": "open_ticket", "arguments": arguments}
        as_agent = viewshed.bearer(agent.keys["token"])
        asked = ok(as_agent.post("/v1/agent/actions", json={"delivery_id": delivery, **action}))
        ok(ana.post(f"/v1/approvals/{asked['id']}/decision", json={"approve": True}))
        told = Webhook(agent.keys["signing_secret"]).verify(*hook.received.get(timeout=60))
        return told["data"]["action"]

    outcome = approve({"title": "Printer", "urgent": True})
    assert outcome["state"] == "succeeded"
    assert outcome["result"]["content"][0]["text"] == "Ticket 1"
    assert approve({"urgent": "no title"})["state"] == "failed"
    assert calls == [("Printer", True)]

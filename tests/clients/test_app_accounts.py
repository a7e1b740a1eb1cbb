"""Each person's own account at an app, against the official `mcp` package's authorization server."""

import json
import subprocess
from collections.abc import Iterator
from http.server import HTTPServer
from pathlib import Path
from typing import Any

import httpx
import pytest
from agents import Agent, eventually, ok, serving
from authorization import SCOPES, Client, Provider
from conftest import BINARY, Viewshed


class Desk:
    """An app of Ana's and an agent that may ask to use it, both of which everyone sees."""

    def __init__(self, viewshed: Viewshed, provider: Provider, hook: HTTPServer) -> None:
        self.viewshed, self.provider, self.hook = viewshed, provider, hook
        new = {"type": "connected_app", "name": "Tickets", "content": {"url": provider.app_url}}
        made = ok(viewshed.person("ana").post("/v1/resources", json=new))
        self.id, self.content = made["id"], made["content"]
        self.connection = f"/v1/apps/{self.id}/connection"
        self.agent = Agent(viewshed, hook.url, ["actions:request"], connected_apps=[self.id])
        self.agent_id = self.agent.path.split("/")[-1]
        viewshed.load(
            {"kind": "resource", "id": it, "org_wide": True} for it in [self.id, self.agent_id]
        )
        # All that the agent and people were sent.
        self.seen = ""

    def browser(self, person: str) -> httpx.Client:
        link = self.viewshed.run("sign-in-link", "--org", "acme", f"{person}@example.com")
        browser = httpx.Client(base_url=self.viewshed.url, trust_env=False, timeout=60)
        browser.post("/sign-in/link", data={"token": httpx.URL(link["url"]).params["token"]})
        return browser

    def sign_in(self, person: str, user: str | None = None) -> httpx.URL:
        """Begins as `person`, signs in as `user`, and returns where the browser is sent back to."""
        begun = ok(self.viewshed.person(person).post(f"{self.connection}/authorize?then=/chat"))
        self.provider.user = user or person
        return httpx.URL(httpx.get(begun["url"], trust_env=False).headers["location"])

    def connect(self, person: str) -> None:
        assert self.browser(person).get(self.sign_in(person)).headers["location"] == "/chat"

    def is_connected(self, person: str) -> bool:
        return ok(self.viewshed.person(person).get(self.connection))["connected"]

    def delivery(self) -> dict[str, Any]:
        body = self.hook.received.get(timeout=60)[0].decode()
        self.seen += body
        return json.loads(body)["data"]

    def approve(self, person: str) -> None:
        client, agent = self.viewshed.person(person), self.viewshed.bearer(self.agent.keys["token"])
        ok(
            client.put(
                f"{self.agent.path}/membership", json={"granted_scopes": ["actions:request"]}
            )
        )
        chat = ok(client.post("/v1/conversations", json={"agent": self.agent_id}))["id"]
        ok(client.post(f"/v1/conversations/{chat}/messages", json={"text": "Who am I?"}))
        action = {"app": self.id, "tool": "whoami", "arguments": {"team": "Kế toán"}}
        action["delivery_id"] = self.delivery()["delivery_id"]
        asked = ok(agent.post("/v1/agent/actions", json=action))
        ok(client.post(f"/v1/approvals/{asked['id']}/decision", json={"approve": True}))

    def result(self) -> str:
        return self.delivery()["action"]["result"]["content"][0]["text"]

    def call(self, person: str) -> str:
        self.approve(person)
        return self.result()

    def assert_no_token_shows(self) -> None:
        seen = self.seen + self.viewshed.log.read_text()
        seen += self.viewshed.admin().get("/v1/audit?limit=200").raise_for_status().text
        for person in ["ana", "bo"]:
            for path in ["/v1/approvals", "/v1/me/connections", f"/v1/resources/{self.id}"]:
                seen += self.viewshed.person(person).get(path).raise_for_status().text
        for command in [["export", "--org", "acme"], ["backup", "-"]]:
            seen += subprocess.check_output(
                [BINARY, "--data", self.viewshed.data, *command]
            ).decode()
        assert [token for token in self.provider.made if token in seen] == []


@pytest.fixture
def desk(tmp_path: Path, hook: HTTPServer) -> Iterator[Desk]:
    viewshed, provider = Viewshed(tmp_path, "--log-level", "trace"), Provider()
    try:
        with serving(provider.server), serving(provider.app):
            desk = Desk(viewshed, provider, hook)
            yield desk
            desk.assert_no_token_shows()
    finally:
        viewshed.stop()


def answer_for(user: str) -> str:
    return f"{user} of Kế toán, with [secret]"


def test_each_call_has_its_persons_token_and_its_header_arguments(desk: Desk) -> None:
    assert (desk.content["auth"], desk.content["issuer"]) == ("oauth", desk.provider.issuer)
    # Bo is no editor, so his first call is to a tool that nobody has listed.
    desk.connect("bo")
    assert desk.call("bo") == answer_for("bo")
    assert not desk.is_connected("ana")

    desk.connect("ana")
    tools = ok(desk.viewshed.person("cy").get(f"/v1/resources/{desk.id}"))["content"]["tools"]
    assert [tool["name"] for tool in tools] == ["whoami"]
    assert [desk.call("ana"), desk.call("bo")] == [answer_for("ana"), answer_for("bo")]
    assert desk.provider.calls == ["bo", "ana", "bo"]


def test_a_token_that_has_run_out_is_refreshed_each_time(desk: Desk) -> None:
    desk.connect("bo")
    for refreshes in [1, 2]:
        desk.provider.access.clear()
        assert [desk.call("bo"), desk.call("bo")] == [answer_for("bo")] * 2
        assert desk.provider.refreshes == refreshes


@pytest.mark.parametrize("has_refresh_token", [True, False])
def test_a_revoked_token_ends_the_connection_and_no_other_is_used(
    desk: Desk, has_refresh_token: bool
) -> None:
    desk.provider.gives_refresh_tokens = has_refresh_token
    desk.connect("ana")
    desk.connect("bo")
    [token] = [it for it in desk.provider.access.values() if it.subject == "bo"]
    form = {"token": token.token, "client_id": token.client_id, "client_secret": ""}
    httpx.post(f"{desk.provider.issuer}/revoke", data=form, trust_env=False).raise_for_status()

    desk.approve("bo")
    eventually(lambda: not desk.is_connected("bo"))
    assert desk.is_connected("ana")
    assert desk.provider.calls == []

    desk.connect("bo")
    assert desk.result() == answer_for("bo")


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("iss", "https://another.example", "did not come from"),
        ("state", "guessed", "did not begin this sign-in"),
        ("code", "guessed", "answered invalid_grant"),
    ],
)
def test_a_wrong_answer_connects_nobody(desk: Desk, name: str, value: str, cause: str) -> None:
    page = desk.browser("bo").get(desk.sign_in("bo").copy_set_param(name, value))
    assert (page.status_code, cause in page.text) == (409, True)
    assert not desk.is_connected("bo")
    assert desk.provider.access == {}


def test_a_connect_link_that_another_person_opens_connects_neither(desk: Desk) -> None:
    back = desk.sign_in("bo", user="ana")
    assert httpx.get(back, trust_env=False).headers["location"].startswith("/sign-in?")
    assert desk.browser("ana").get(back).status_code == 409
    # Nor can Bo finish it, should he come by Ana's code.
    assert desk.browser("bo").get(back).status_code == 409
    assert [desk.is_connected("ana"), desk.is_connected("bo")] == [False, False]
    assert desk.provider.access == {}


def test_a_client_that_was_registered_by_hand_outlives_a_new_secret(desk: Desk) -> None:
    def save(secret: str) -> None:
        content = {"url": desk.provider.app_url, "client_id": "by-hand", "client_secret": secret}
        ok(desk.viewshed.person("ana").patch(f"/v1/resources/{desk.id}", json={"content": content}))

    first, second = desk.provider.mint(), desk.provider.mint()
    client = desk.provider.clients["by-hand"] = Client(
        client_id="by-hand",
        client_secret=first,
        redirect_uris=[desk.content["redirect_uri"]],
        token_endpoint_auth_method="client_secret_basic",
        grant_types=["authorization_code", "refresh_token"],
        scope=" ".join(SCOPES),
    )
    save(first)
    desk.connect("bo")
    assert list(desk.provider.clients) == ["by-hand"]

    client.client_secret = second
    desk.provider.access.clear()
    desk.approve("bo")
    assert desk.delivery()["action"]["state"] == "failed"
    save(second)
    assert desk.call("bo") == answer_for("bo")

"""The OpenAI door, driven by the official Python client."""

import json
import queue
import select
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import openai
import pytest
from agents import eventually, ok
from conftest import Viewshed

USAGE = {"prompt_tokens": 120, "completion_tokens": 7, "total_tokens": 127}
HELLO: list[Any] = [{"role": "user", "content": "Hello"}]


class Model(ThreadingHTTPServer):
    """Answers in two pieces. Asked to wait, it stops after the first until it is hung up on."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Completions)
        self.requests: queue.Queue[Any] = queue.Queue()
        self.was_hung_up_on = threading.Event()


class Completions(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.put(request)
        question = request["messages"][-1]["content"]
        self.send_response(401 if question == "Fail" else 200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.event(choices=[{"delta": {"content": "Nine percent "}}])
        if question == "Wait":
            if select.select([self.connection], [], [], 120)[0]:
                self.server.was_hung_up_on.set()
            return
        reason = "length" if question == "Go on" else "stop"
        self.event(choices=[{"delta": {"content": "[1]."}, "finish_reason": reason}])
        self.event(choices=[], usage=USAGE)
        self.wfile.write(b"data: [DONE]\n\n")

    def event(self, **chunk: object) -> None:
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())


@pytest.fixture
def model(viewshed: Viewshed) -> Iterator[Model]:
    """Plays the agent `quotes` over the price list. The admin has granted it that."""
    with Model() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        shared = {"kind": "resource", "owner": "ana", "org_wide": True}
        viewshed.load(
            [
                shared | {"id": "quotes", "type": "agent", "name": "Quotes"},
                shared | {"id": "prices", "type": "knowledge_base", "name": "Prices"},
            ]
        )
        ana, scopes = viewshed.person("ana"), ["knowledge:read"]
        ok(ana.post("/v1/knowledge/prices/documents?name=prices.txt", content="Discount: 9%."))
        url = f"http://127.0.0.1:{server.server_port}/v1"
        new = {"name": "Small", "url": url, "model": "small", "everyone": True}
        made = ok(viewshed.admin().post("/v1/models", json=new))
        relay = {"kind": "model", "model": made["id"], "instructions": "Quote prices."}
        manifest = {"relay": relay, "requested_scopes": scopes, "knowledge_bases": ["prices"]}
        ok(ana.put("/v1/agents/quotes/manifest", json=manifest))
        ok(viewshed.admin().put("/v1/agents/quotes/membership", json={"granted_scopes": scopes}))
        yield server
        server.shutdown()


@pytest.fixture
def client(viewshed: Viewshed) -> Iterator[openai.OpenAI]:
    http = openai.DefaultHttpxClient(trust_env=False)
    url = f"{viewshed.url}/openai/v1"
    with openai.OpenAI(base_url=url, api_key=viewshed.admin_token, http_client=http) as client:
        yield client


def test_an_agent_answers_as_a_model_whole_and_streamed(
    viewshed: Viewshed, model: Model, client: openai.OpenAI
) -> None:
    assert [listed.id for listed in client.models.list()] == ["quotes"]
    assert client.models.retrieve("quotes").owned_by == "viewshed"
    messages: list[Any] = [
        {"role": "developer", "content": "Speak French."},
        {"role": "user", "content": "Hello"},
        {"role": "assistant", "content": [{"type": "text", "text": "Good morning"}]},
        {"role": "user", "content": [{"type": "text", "text": t} for t in ["The", "discount?"]]},
    ]
    asked: Any = {"model": "quotes", "messages": messages, "temperature": 1.7, "tools": []}

    whole = client.chat.completions.create(**asked)
    whole.model_validate(whole.to_dict())
    [choice] = whole.choices
    assert choice.message.content.startswith("Nine percent [1].\n\nSources:\n\n1. [prices.txt")
    assert (choice.finish_reason, whole.model, whole.usage.to_dict()) == ("stop", "quotes", USAGE)
    sent = model.requests.get()
    system, *turns = [message["content"] for message in sent["messages"]]
    assert system.startswith("Quote prices.") and "French" not in system
    assert turns == ["Hello", "Good morning", "The\ndiscount?\n\nSpeak French."]
    assert "temperature" not in sent

    with client.chat.completions.stream(**asked, stream_options={"include_usage": True}) as stream:
        chunks = [event.chunk for event in stream if event.type == "chunk"]
        assert stream.get_final_completion().choices[0].message.content == choice.message.content
    assert (chunks[-1].choices, chunks[-1].usage and chunks[-1].usage.to_dict()) == ([], USAGE)
    assert chunks[-2].choices[0].finish_reason == "stop"

    go_on: list[Any] = [{"role": "user", "content": "Go on"}]
    *_, last = client.chat.completions.create(model="quotes", messages=go_on, stream=True)
    assert (last.choices[0].finish_reason, last.usage) == ("length", None)
    assert ok(viewshed.admin().get("/v1/conversations"))["total"] == 0


def test_a_webhook_agent_answers_with_estimated_usage(
    viewshed: Viewshed, hook: Any, client: openai.OpenAI
) -> None:
    admin = viewshed.admin()
    agent = ok(admin.post("/v1/resources", json={"type": "agent", "name": "Echo"}))["id"]
    relay = {"kind": "webhook", "url": hook.url}
    ok(admin.put(f"/v1/agents/{agent}/manifest", json={"relay": relay}))
    token = ok(admin.post(f"/v1/agents/{agent}/credentials", json={}))["token"]

    def reply() -> None:
        delivery = json.loads(hook.received.get(timeout=60)[0])["data"]["delivery_id"]
        body = {"delivery_id": delivery, "text": "Hello to you too"}
        ok(viewshed.bearer(token).post("/v1/agent/replies", json=body))

    threading.Thread(target=reply, daemon=True).start()
    whole = client.chat.completions.create(model=agent, messages=HELLO)
    assert whole.choices[0].message.content == "Hello to you too"
    assert whole.usage and 0 < whole.usage.prompt_tokens < whole.usage.completion_tokens


def test_errors_are_the_clients_own_and_name_their_cause(
    viewshed: Viewshed, model: Model, client: openai.OpenAI
) -> None:
    def refusal(kind: type[openai.APIError], **fields: Any) -> openai.APIError:
        with pytest.raises(kind) as raised:
            list(client.chat.completions.create(**{"model": "quotes", "messages": HELLO} | fields))
        return raised.value

    tool = {"type": "function", "function": {"name": "shell"}}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
    for fields, code, param in [
        ({"tools": [tool]}, "tools_not_supported", "tools"),
        ({"messages": [{"role": "tool", "content": "1"}]}, "tools_not_supported", "messages[0]"),
        (
            {"messages": [{"role": "user", "content": [image]}]},
            "unsupported_content",
            "messages[0].content",
        ),
        ({"messages": []}, "invalid_request", "messages"),
        ({"messages": [{"role": "assistant", "content": "Hi"}]}, "invalid_request", "messages"),
        ({"messages": [{"role": "robot", "content": "Hi"}]}, "invalid_request", "messages[0].role"),
        ({"messages": [{"role": "user", "content": "x" * 100_001}]}, "invalid_request", None),
        ({"messages": "Hello"}, "invalid_request", None),
    ]:
        error = refusal(openai.BadRequestError, **fields)
        assert (error.code, error.param) == (code, param)
    assert refusal(openai.NotFoundError, model="nothing").code == "model_not_found"
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()
    with pytest.raises(openai.NotFoundError, match="chat/completions"):
        client.responses.create(model="quotes", input="Hello")

    fail = [{"role": "user", "content": "Fail"}]
    assert refusal(openai.InternalServerError, messages=fail).code == "key_refused"
    assert model.requests.qsize() == 1, "the client ran the agent again by itself"
    assert refusal(openai.APIError, messages=fail, stream=True).code == "key_refused"

    viewshed.admin().delete("/v1/agents/quotes/membership").raise_for_status()
    assert f"{viewshed.url}/resources/quotes" in refusal(openai.PermissionDeniedError).message


@pytest.mark.parametrize("streams", [True, False])
def test_a_client_that_hangs_up_stops_the_run(
    viewshed: Viewshed, model: Model, client: openai.OpenAI, streams: bool
) -> None:
    wait: list[Any] = [{"role": "user", "content": "Wait"}]
    if streams:
        with client.chat.completions.create(model="quotes", messages=wait, stream=True) as stream:
            assert any(chunk.choices[0].delta.content for chunk in stream)
    else:
        impatient = client.with_options(timeout=2, max_retries=0)
        while model.requests.empty():
            with pytest.raises(openai.APITimeoutError):
                impatient.chat.completions.create(model="quotes", messages=wait)
    assert model.was_hung_up_on.wait(60)
    deliveries = "/v1/agents/quotes/deliveries"
    eventually(lambda: ok(viewshed.person("ana").get(deliveries))["total"] == 0)

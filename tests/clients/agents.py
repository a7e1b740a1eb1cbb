"""What the tests of agents and apps share."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp


def ok(reply):
    assert reply.is_success, reply.text
    return reply.json()


def eventually(ask):
    deadline = time.monotonic() + 60
    while not (answer := ask()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return answer


class Agent:
    """An agent of Ana's, to which she has granted all that it requests, and her conversation."""

    def __init__(self, viewshed, url, scopes=(), **bindings):
        self.ana = viewshed.person("ana")
        made = ok(self.ana.post("/v1/resources", json={"type": "agent", "name": "Helper"}))
        self.path = f"/v1/agents/{made['id']}"
        manifest = {"relay": {"kind": "webhook", "url": url}, "requested_scopes": scopes}
        ok(self.ana.put(f"{self.path}/manifest", json=manifest | bindings))
        ok(self.ana.put(f"{self.path}/membership", json={"granted_scopes": scopes}))
        self.keys = self.rotate()
        conversation = ok(self.ana.post("/v1/conversations", json={"agent": made["id"]}))
        self.messages = f"/v1/conversations/{conversation['id']}/messages"

    def rotate(self, **body):
        return ok(self.ana.post(f"{self.path}/credentials", json=body))

    def send(self, text):
        ok(self.ana.post(self.messages, json={"text": text}))


@contextmanager
def serving(make: Callable[[str], ASGIApp]) -> Iterator[str]:
    """Runs the app that `make` builds for its own origin, and yields that origin."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        running = uvicorn.Server(uvicorn.Config(make(origin), timeout_graceful_shutdown=1))
        thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: running.started)
        try:
            yield origin
        finally:
            running.should_exit = True
            thread.join()

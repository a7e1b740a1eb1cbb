"""A real server for tests that drive it with each protocol's own client."""

import json
import os
import queue
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("VIEWSHED_BIN", str(ROOT / "target/debug/viewshed"))
os.environ["VIEWSHED_EMBEDDING_MODEL"] = "none"

COMPANY = [
    {"kind": "department", "id": "sales", "name": "Sales"},
    {"kind": "group", "id": "contractors", "name": "Contractors"},
    {
        "kind": "person",
        "id": "ana",
        "name": "Ana",
        "email": "ana@example.com",
        "department": "sales",
    },
    {
        "kind": "person",
        "id": "bo",
        "name": "Bo",
        "email": "bo@example.com",
        "department": "sales",
        "groups": ["contractors"],
    },
    {"kind": "person", "id": "cy", "name": "Cy", "email": "cy@example.com"},
]


class Viewshed:
    """One node with the organisation `acme`, which holds COMPANY and may call loopback."""

    def __init__(self, folder, *arguments):
        self.data = str(folder / "data")
        self.log = folder / "server.log"
        made = self.run("org", "create", "acme", "--admin-email", "admin@example.com")
        self.admin_id, self.admin_token = made["admin"], made["token"]
        self.key = self.run(
            "key", "create", "--org", "acme", "--scope", "act_as,import,authzen,scim"
        )["key"]
        serve = [
            "serve",
            "--listen",
            "127.0.0.1:0",
            "--rate-limit",
            "0",
            "--allow-egress",
            "127.0.0.0/8",
        ]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [BINARY, "--data", self.data, *serve, *arguments],
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self.url = json.loads(self.process.stdout.readline())["listening"]
        self.load(COMPANY)

    def run(self, *arguments):
        return json.loads(subprocess.check_output([BINARY, "--data", self.data, *arguments]))

    def bearer(self, secret, headers=None):
        headers = {"Authorization": f"Bearer {secret}", **(headers or {})}
        return httpx.Client(base_url=self.url, headers=headers, trust_env=False, timeout=60)

    def admin(self):
        return self.bearer(self.admin_token)

    def person(self, person):
        return self.bearer(self.key, {"Viewshed-Act-As": person})

    def load(self, records):
        lines = "\n".join(map(json.dumps, records))
        reply = self.bearer(self.key).post("/v1/import", content=lines)
        assert reply.status_code == 200, reply.text

    def stop(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def viewshed(tmp_path):
    server = Viewshed(tmp_path)
    yield server
    server.stop()
    print(server.log.read_text())


@pytest.fixture
def hook():
    """A server that accepts every delivery, and keeps its raw body and headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.received.put((body, dict(self.headers)))
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.url = queue.Queue(), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()

"""A complete webhook agent: it answers each message by quoting the passages that it finds."""

import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from standardwebhooks import Webhook, WebhookVerificationError

VIEWSHED = os.environ.get("VIEWSHED_URL", "http://127.0.0.1:7700")
TOKEN = os.environ["AGENT_TOKEN"]
WEBHOOK = Webhook(os.environ["AGENT_SIGNING_SECRET"])
MAX_BODY_BYTES = 2**20


def call(name: str, delivery: dict[str, Any], **fields: Any) -> Any:
    """Calls Viewshed. The delivery's id is all the authority that the agent has."""
    body = json.dumps({"delivery_id": delivery["delivery_id"], **fields}).encode()
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    with urlopen(Request(f"{VIEWSHED}/v1/agent/{name}", body, headers), timeout=10) as response:
        return json.load(response)


def answer(delivery: dict[str, Any]) -> None:
    if "knowledge:read" not in delivery["scopes"]:
        call("replies", delivery, text="Allow me to search knowledge bases, then ask again.")
        return
    hits = call("search", delivery, query=delivery["message"]["text"], limit=3)["items"]
    quotes = ["> " + hit["text"].replace("\n", "\n> ") for hit in hits]
    text = "\n\n".join(["This is what I found:", *quotes]) if hits else "I found nothing on that."
    call("replies", delivery, text=text, citations=[hit["ref"] for hit in hits])


class Hook(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.send_response(self.receive())
        self.end_headers()

    def receive(self) -> int:
        try:
            length = int(self.headers.get("Content-Length", 0))
            if not 0 < length <= MAX_BODY_BYTES:
                return 400
            event = WEBHOOK.verify(self.rfile.read(length), dict(self.headers))
        except (ValueError, WebhookVerificationError):
            return 401
        try:
            if event["type"] == "message.created":
                answer(event["data"])
        except HTTPError as error:
            # 404: the delivery has ended. 409: it is answered. Anything else is worth a retry.
            return 204 if error.code in (404, 409) else 503
        return 204


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "8800"))), Hook).serve_forever()

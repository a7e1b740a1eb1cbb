"""A real SMTP server on loopback, which wants TLS and a password, and keeps what it is sent."""

import asyncio
import email
import email.policy
import queue
import socket
import ssl
import subprocess
import threading
from email.message import EmailMessage
from pathlib import Path
from typing import Any
from urllib.parse import quote

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword

PASSWORD = "s3cr3t/p@ss word"


class Mailbox:
    """Its port is kept from the start, but refuses connections until `start`."""

    def __init__(self, folder: Path, tls_at_once: bool = False) -> None:
        self.certificate, key = folder / "smtp.pem", folder / "smtp.key"
        making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
        naming = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        files = ["-keyout", str(key), "-out", str(self.certificate)]
        command = [*making.split(), *naming.split(), "-addext", "basicConstraints=CA:FALSE", *files]
        subprocess.run(command, check=True, capture_output=True)
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.tls.load_cert_chain(self.certificate, key)
        self.tls_at_once, self.offers_tls = tls_at_once, True
        self.socket = socket.socket()
        self.socket.bind(("127.0.0.1", 0))
        self.received: queue.Queue[tuple[list[str], EmailMessage]] = queue.Queue()
        # What it answers for a recipient, in place of accepting them.
        self.refusals: dict[str, str] = {}
        self.logins = 0
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def url(self, password: str = PASSWORD) -> str:
        scheme, port = "smtps" if self.tls_at_once else "smtp", self.socket.getsockname()[1]
        return f"{scheme}://viewshed:{quote(password, safe='')}@127.0.0.1:{port}"

    def start(self) -> None:
        tls = self.tls if self.tls_at_once else None
        serving = self.loop.create_server(self.session, sock=self.socket, ssl=tls)
        asyncio.run_coroutine_threadsafe(serving, self.loop).result()

    def stop(self) -> None:
        self.loop.call_soon_threadsafe(self.loop.stop)

    def session(self) -> SMTP:
        starts_tls = self.offers_tls and not self.tls_at_once
        return SMTP(
            self,
            hostname="mail.test",
            tls_context=self.tls if starts_tls else None,
            require_starttls=starts_tls,
            authenticator=self.authenticate,
            auth_require_tls=starts_tls,
            loop=self.loop,
        )

    def authenticate(self, *arguments: Any) -> AuthResult:
        self.logins += 1
        right = LoginPassword(b"viewshed", PASSWORD.encode())
        return AuthResult(success=arguments[-1] == right, handled=False)

    async def handle_RCPT(self, _: SMTP, session: Any, envelope: Envelope, to: str, __: Any) -> str:
        if not session.authenticated:
            return "530 Sign in first"
        envelope.rcpt_tos.append(to)
        return self.refusals.get(to, "250 OK")

    async def handle_DATA(self, _: SMTP, __: Any, envelope: Envelope) -> str:
        message = email.message_from_bytes(envelope.original_content, policy=email.policy.default)
        self.received.put((envelope.rcpt_tos, message))
        return "250 OK"

    def take(self, to: str) -> EmailMessage:
        """The next mail, which must be for `to` alone."""
        recipients, message = self.received.get(timeout=120)
        assert recipients == [to]
        return message

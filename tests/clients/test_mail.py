"""Sign-in links and invitations by mail, through a real SMTP server with TLS."""

import base64
import json
import re
import shutil
import sqlite3
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
import pytest
from conftest import BINARY, Viewshed
from mailbox_server import PASSWORD, Mailbox

PUBLIC = "http://viewshed.example"
HOUR, DAY = 3600, 24 * 3600


class Site:
    """A server that mails through `mailbox`, with a clock that can be moved."""

    def __init__(self, folder: Path, mailbox: Mailbox, *arguments: str) -> None:
        self.mailbox, self.clock, self.ahead = mailbox, folder / "clock", 0
        mail = ["--mail-from", "Viewshed <viewshed@example.com>", "--public-url", PUBLIC]
        self.server = Viewshed(folder, *mail, "--log-level", "debug", *arguments)
        self.admin = self.server.admin()

    def browser(self, **headers: str) -> httpx.Client:
        return httpx.Client(base_url=self.server.url, headers=headers, trust_env=False, timeout=60)

    def move_clock(self, seconds: int) -> None:
        self.ahead += seconds
        self.clock.write_text(str(self.ahead))

    def ask(self, address: str, **headers: str) -> httpx.Response:
        return self.browser(**headers).post("/sign-in/mail", data={"email": address})

    def invite(self, *people: str) -> httpx.Response:
        return self.admin.post("/v1/invitations", json={"people": people})

    def invitees(self) -> dict[str, Any]:
        return {item["id"]: item for item in self.admin.get("/v1/invitations").json()["items"]}

    def await_states(self, **wanted: str) -> None:
        eventually(lambda: all(self.invitees()[id]["state"] == it for id, it in wanted.items()))

    def token_for(self, person: str) -> str:
        return token_in(self.mailbox.take(f"{person}@example.com"))

    def spend(self, token: str) -> httpx.Client | None:
        browser = self.browser()
        reply = browser.post("/sign-in/link", data={"token": token})
        assert reply.status_code in (303, 401)
        return browser if reply.status_code == 303 else None

    def sign_in(self, person: str) -> httpx.Client:
        url = self.server.run("sign-in-link", "--org", "acme", person)["url"]
        browser = self.spend(url.split("token=")[1])
        assert browser
        return browser

    def audited(self, action: str) -> list[Any]:
        return self.admin.get(f"/v1/audit?action={action}&limit=200").json()["items"]

    def database(self) -> sqlite3.Connection:
        return sqlite3.connect(f"{self.server.data}/viewshed.db", isolation_level=None, timeout=60)

    def assert_mails_nothing_more(self) -> None:
        """The admin's own request comes last, so its mail shows that the others were dealt with."""
        self.ask("admin@example.com")
        self.mailbox.take("admin@example.com")
        waiting = "SELECT COUNT(*) FROM jobs WHERE kind LIKE 'mail.%'"
        eventually(lambda: self.database().execute(waiting).fetchone() == (0,))
        assert self.mailbox.received.empty()


def eventually(holds: Callable[[], Any]) -> None:
    end = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < end, "gave up waiting"
        time.sleep(0.1)


def token_in(message: EmailMessage) -> str:
    (token,) = re.findall(
        rf"^{PUBLIC}/sign-in/link\?token=(\w+)\r?$", message.get_content(), re.MULTILINE
    )
    return token


def wire(reply: httpx.Response) -> tuple[Any, ...]:
    varying = ("date", "x-request-id", "retry-after")
    return (
        reply.status_code,
        [it for it in reply.headers.items() if it[0] not in varying],
        reply.text,
    )


@pytest.fixture
def start(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Callable[..., Site]]:
    sites: list[Site] = []

    def start(*flags: str, up=True, tls_at_once=False, trusted=True, password=PASSWORD) -> Site:
        mailbox = Mailbox(tmp_path, tls_at_once)
        if up:
            mailbox.start()
        monkeypatch.setenv("VIEWSHED_SMTP_URL", mailbox.url(password))
        monkeypatch.setenv("VIEWSHED_TEST_CLOCK", str(tmp_path / "clock"))
        authority = ["--ca-file", str(mailbox.certificate)] if trusted else []
        sites.append(Site(tmp_path, mailbox, *authority, *flags))
        return sites[-1]

    yield start
    for site in sites:
        site.server.stop()
        site.mailbox.stop()
        log = site.server.log.read_text()
        print(log)
        plain = base64.b64encode(f"\0viewshed\0{PASSWORD}".encode()).decode()
        for secret in (PASSWORD, quote(PASSWORD, safe=""), plain, "vsl_"):
            assert secret not in log


@pytest.mark.parametrize("tls_at_once", [False, True])
def test_an_invitation_arrives_and_signs_in_once(start: Any, tls_at_once: bool) -> None:
    site = start(tls_at_once=tls_at_once)
    site.server.load([{"kind": "person", "id": "ana", "name": "Ánh", "locale": "vi-VN"}])
    assert site.invite("ana", "ana").json() == {"queued": 1}
    message = site.mailbox.take("ana@example.com")
    assert message["Subject"] == "Bạn được mời vào Viewshed (acme)"
    assert message.get_content().startswith("Chào Ánh,")
    site.await_states(ana="sent", bo="not_invited")

    token = token_in(message)
    assert not any(token in line for line in site.database().iterdump())
    for method in ("HEAD", "GET", "GET"):
        assert site.browser().request(method, f"/sign-in/link?token={token}").status_code == 200
    assert site.spend(token).get("/v1/me").json()["id"] == "ana"
    assert not site.spend(token)
    assert "ana" not in site.invitees()
    (entry,) = site.audited("invitation")
    assert (entry["actor"], entry["flag"]) == (site.server.admin_id, "sign_in_control")


def test_everyone_means_the_active_who_have_never_signed_in(start: Any) -> None:
    site = start()
    site.sign_in("bo")
    gone = {"kind": "person", "id": "di", "name": "Di", "email": "di@example.com"}
    site.server.load([{**gone, "suspended": True}])
    for people, code in [(["bo"], "already_signed_in"), (["di"], "person_inactive")]:
        assert site.invite("ana", *people).json()["code"] == code
    assert site.invite("ana", "nobody").json()["code"] == "unknown_target"
    assert site.invite().status_code == 422
    for caller in ("ana", site.server.admin_id):
        reply = site.server.person(caller).post("/v1/invitations", json={"everyone": True})
        assert reply.status_code == 403
    assert site.server.person("ana").get("/v1/invitations").status_code == 403
    site.await_states(ana="not_invited")

    assert site.admin.post("/v1/invitations", json={"everyone": True}).json() == {"queued": 2}
    sent = [site.mailbox.received.get(timeout=120)[0] for _ in range(2)]
    assert sorted(sent) == [["ana@example.com"], ["cy@example.com"]]
    site.assert_mails_nothing_more()
    site.move_clock(8 * DAY)
    site.await_states(ana="expired", cy="expired")


def test_a_name_or_an_address_adds_no_header(start: Any) -> None:
    site = start()
    for field in ("name", "email"):
        edit = {field: "ana@example.com\r\nBcc: other@example.com"}
        assert site.admin.patch("/v1/people/ana", json=edit).status_code == 422
    assert site.ask("ana@example.com\r\nBcc: other@example.com").status_code == 422
    name = 'Ana" <other@example.com>, Bcc: =?utf-8?q?=0D=0AX-Extra:_1?= { $link }'
    site.server.load([{"kind": "person", "id": "ana", "name": name}])
    site.invite("ana")
    message = site.mailbox.take("ana@example.com")
    assert name in message.get_content()
    assert message["To"] == "ana@example.com"
    assert set(message.keys()) == {
        *("From", "To", "Subject", "Date", "Message-ID", "Auto-Submitted"),
        *("MIME-Version", "Content-Type", "Content-Transfer-Encoding"),
    }
    assert not any("other@" in value for value in message.values())


def test_a_server_that_is_down_loses_no_invitation(start: Any) -> None:
    site = start(up=False)
    site.mailbox.refusals = {"bo@example.com": "450 Later", "cy@example.com": "550 No such user"}
    site.invite("ana", "bo", "cy")
    eventually(lambda: all(it["error"] for it in site.invitees().values()))
    site.move_clock(10 * DAY)
    site.await_states(ana="queued", bo="queued", cy="queued")
    assert site.audited("sign_in_link") == []

    site.mailbox.start()
    site.move_clock(HOUR)
    assert site.spend(site.token_for("ana"))
    site.await_states(cy="failed")
    eventually(lambda: "Later" in site.invitees()["bo"]["error"])
    assert site.invitees()["bo"]["state"] == "queued"
    assert "No such user" in site.invitees()["cy"]["error"]
    assert len(site.audited("sign_in_link.created")) == len(site.audited("sign_in_link.deleted"))
    site.mailbox.refusals = {}
    site.move_clock(2 * HOUR)
    site.await_states(bo="sent", cy="failed")
    assert site.invitees()["bo"]["error"] is None
    assert site.spend(site.token_for("bo"))


def test_what_changed_while_it_waited_is_obeyed(start: Any) -> None:
    site = start(up=False)
    site.invite("ana", "bo", "cy")
    site.admin.delete("/v1/people/ana")
    by_hand = site.admin.post("/v1/people/bo/invitation").json()["url"]
    site.admin.patch("/v1/people/cy", json={"email": "cy2@example.com"})
    site.mailbox.start()
    site.move_clock(HOUR)
    token = site.token_for("cy2")
    site.await_states(bo="link_made", cy="sent")
    site.assert_mails_nothing_more()
    assert site.spend(by_hand.split("token=")[1])

    site.admin.patch("/v1/people/cy", json={"email": "cy3@example.com"})
    assert not site.spend(token), "it went to an address that is no longer theirs"
    site.await_states(cy="expired")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("authority", "certificate"), ("no TLS", "STARTTLS"), ("password", "password (535)")],
)
def test_nothing_is_sent_to_a_server_that_is_not_right(start: Any, fault: str, cause: str) -> None:
    password = "wrong-s3cr3t" if fault == "password" else PASSWORD
    site = start(trusted=fault != "authority", password=password)
    site.mailbox.offers_tls = fault != "no TLS"
    site.invite("ana")
    eventually(lambda: site.invitees()["ana"]["error"])
    assert cause in site.invitees()["ana"]["error"]
    assert site.invitees()["ana"]["state"] == "queued"
    assert site.mailbox.received.empty()
    assert (site.mailbox.logins > 0) == (fault == "password")
    assert "s3cr3t" not in site.server.log.read_text() + json.dumps(site.invitees())


@pytest.mark.parametrize(
    ("url", "sender", "cause"),
    [
        ("smtp://me:s3cr3t@127.0.0.1:1", "", "both"),
        ("smtp://me:s3cr3t@127.0.0.1:1", "nobody", "sender"),
        ("smtp://me:s3cr3t/x@127.0.0.1:1", "a@example.com", "percent-encoded"),
        ("https://me:s3cr3t@127.0.0.1:1", "a@example.com", "smtps://"),
        ("smtp://me:s3cr3t@127.0.0.1:1?tls=none", "a@example.com", "without TLS"),
    ],
)
def test_a_bad_setting_stops_the_start(tmp_path: Path, url: str, sender: str, cause: str) -> None:
    serve = [BINARY, "serve", "--data", str(tmp_path), "--listen", "127.0.0.1:0"]
    command = [*serve, "--smtp-url", url, "--mail-from", sender]
    run = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert run.returncode != 0
    assert cause in run.stderr
    assert "s3cr3t" not in run.stdout + run.stderr


def test_the_page_answers_alike_for_any_address(start: Any) -> None:
    site = start()
    site.sign_in("ana")
    site.sign_in("bo")
    site.server.load([{"kind": "person", "id": "bo", "suspended": True}])
    # Signed in before, suspended, never invited and unknown.
    addresses = [f"{name}@example.com" for name in ("ana", "bo", "cy", "nobody")]

    # An answer that waited for a job to be written would not come while this lock is held.
    locked = site.database()
    locked.execute("BEGIN IMMEDIATE")
    first = [wire(site.ask(address, host="elsewhere.example")) for address in addresses]
    locked.execute("ROLLBACK")
    assert first[0][0] == 303
    assert first == [first[0]] * 4
    assert site.spend(site.token_for("ana"))
    site.assert_mails_nothing_more()

    rounds = [[wire(site.ask(f" {it.upper()} ")) for it in addresses] for _ in range(5)]
    assert [answers[0][0] for answers in rounds] == [303, 303, 303, 303, 429]
    assert all(answers == [answers[0]] * 4 for answers in rounds)


def test_asking_ends_no_other_link_and_works_once_invited(start: Any) -> None:
    site = start()
    invitation = site.admin.post("/v1/people/ana/invitation").json()["url"].split("token=")[1]
    site.admin.post("/v1/people/bo/invitation")
    site.ask("ana@example.com")
    asked = site.token_for("ana")
    site.move_clock(HOUR + 60)
    assert not site.spend(asked)
    assert site.spend(invitation)
    site.move_clock(8 * DAY)
    site.ask("bo@example.com")
    assert site.spend(site.token_for("bo"))


@pytest.mark.parametrize("is_trusted", [False, True])
def test_a_client_is_limited_and_only_a_trusted_proxy_names_one(
    start: Any, is_trusted: bool
) -> None:
    site = start(*["--trusted-proxy", "127.0.0.1"] * is_trusted)
    browser, numbers = site.browser(), iter(range(1000))

    def is_limited(forwarded: str) -> bool:
        form, headers = {"email": f"n{next(numbers)}@example.com"}, {"x-forwarded-for": forwarded}
        return browser.post("/sign-in/mail", data=form, headers=headers).status_code == 429

    assert any(is_limited(f"192.0.2.{number}, 198.51.100.7") for number in range(200))
    assert any(is_limited(f"203.0.113.{number}") for number in range(20)) != is_trusted


@pytest.fixture
def issuer() -> Iterator[str]:
    """As much of an identity provider as saving its settings asks for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            ends = ("authorization_endpoint", "token_endpoint", "jwks_uri")
            metadata = {"issuer": url, "keys": [], **{end: f"{url}/{end}" for end in ends}}
            metadata["response_types_supported"] = ["code"]
            metadata["subject_types_supported"] = ["public"]
            metadata["id_token_signing_alg_values_supported"] = ["RS256"]
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(metadata).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield url
        server.shutdown()


def test_beside_single_sign_on_links_are_off_until_turned_on(start: Any, issuer: str) -> None:
    site = start()
    site.invite("ana")
    earlier = site.token_for("ana")
    provider = {"issuer": issuer, "client_id": "viewshed"}
    assert site.admin.put("/v1/sign-in", json=provider).status_code == 200
    assert "/sign-in/mail" not in site.browser().get("/sign-in").text
    assert site.ask("ana@example.com").status_code == 404
    assert site.invite("bo").json()["code"] == "mailed_links_off"
    assert not site.spend(earlier)

    # Another organisation brings the form back, and only its own people get a link.
    site.server.run("org", "create", "other", "--admin-email", "boss@example.com")
    for person in ("ana", "admin", "boss"):
        assert site.ask(f"{person}@example.com").status_code == 303
    assert site.mailbox.take("boss@example.com")["Subject"].endswith("(other)")

    switch = {"beside_single_sign_on": True}
    assert site.server.person("ana").put("/v1/sign-in/mail", json=switch).status_code == 403
    assert site.admin.put("/v1/sign-in/mail", json=switch).json()["on"]
    assert site.audited("setting")[0]["flag"] == "sign_in_control"
    site.ask("ana@example.com")
    assert site.spend(site.token_for("ana"))

    # A link would leave their groups unknown.
    site.admin.put("/v1/sign-in", json={**provider, "groups_claim": "groups"})
    assert site.invite("bo").json()["code"] == "single_sign_on_required"
    for person in ("ana", "boss"):
        site.ask(f"{person}@example.com")
    site.mailbox.take("boss@example.com")
    assert site.mailbox.received.empty()


def test_without_a_mail_server_nothing_claims_to_be_sent(viewshed: Viewshed) -> None:
    admin = viewshed.admin()
    assert admin.post("/v1/invitations", json={"everyone": True}).status_code == 409
    assert "/sign-in/mail" not in admin.get("/sign-in").text
    assert admin.post("/sign-in/mail", data={"email": "admin@example.com"}).status_code == 404


def test_a_links_session_is_renewed_in_use_for_ninety_days(start: Any) -> None:
    site = start()
    used, idle = site.sign_in("ana"), site.sign_in("bo")
    for renewals in range(1, 9):
        site.move_clock(10 * DAY)
        assert used.get("/v1/me").status_code == 200
        count = "SELECT COUNT(*) FROM audit_entries WHERE action = 'session.updated'"
        eventually(lambda n=renewals, c=count: site.database().execute(c).fetchone() == (n,))
    assert idle.get("/v1/me").status_code == 401
    site.move_clock(10 * DAY - HOUR)
    assert used.get("/v1/me").status_code == 200
    site.move_clock(HOUR)
    assert used.get("/v1/me").status_code == 401


def test_a_restore_mails_nothing_that_was_waiting(start: Any, tmp_path: Path) -> None:
    site = start(up=False)
    site.invite("ana")
    site.ask("ana@example.com")
    waiting = "SELECT COUNT(*) FROM jobs WHERE kind LIKE 'mail.%'"
    eventually(lambda: site.database().execute(waiting).fetchone() == (2,))
    backup, restored = tmp_path / "backup.jsonl", tmp_path / "restored"
    site.server.run("backup", str(backup))
    restored.mkdir()
    shutil.copy(f"{site.server.data}/master.key", restored)
    subprocess.run([BINARY, "--data", restored, "restore", backup], check=True)
    database = sqlite3.connect(restored / "viewshed.db")
    assert database.execute(waiting).fetchone() == (0,)
    assert database.execute("SELECT person, state FROM invitations").fetchall() == [
        ("ana", "cancelled")
    ]

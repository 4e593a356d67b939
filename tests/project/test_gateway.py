"""Waiting requests hold no thread. The gateway is driven as a web server would, with a small application."""

import asyncio
import errno
import threading
from collections import Counter

import pytest

from leaderboard.project.gateway import bodies, crowds, turns
from leaderboard.project.gateway.application import Gateway
from leaderboard.project.gateway.bodies import STORAGE_FAULT
from leaderboard.project.gateway.turns import TURN_STATE, TurnNeeded, TurnState, Work

LARGE_BODY = bytes(range(256)) * 4096


class Application:
    """Answers `/costly/NAME` in a turn, once `gate` is open, and keeps that answer for later requests."""

    def __init__(self):
        self.gate = threading.Event()
        self.made = Counter()
        self.calls = Counter()
        self.started = []

    def __call__(self, environment, start_response):
        status, content = self.answer(environment)
        start_response(status, [])
        return [content[start : start + 4096] for start in range(0, len(content), 4096)]

    def answer(self, environment):
        path = environment["PATH_INFO"]
        self.calls[path] += 1
        if STORAGE_FAULT in environment:
            return "503 Full", environment[STORAGE_FAULT].strerror.encode()
        if path == "/echo":
            return "200 OK", environment["wsgi.input"].read()
        if path == "/headers":
            return "200 OK", environment.get("HTTP_X_FORWARDED_FOR", "").encode()
        if path == "/to-login":
            return "302 Found", b""
        if path == "/refuse":
            return "413 Too large", b""
        if path == "/hangs-once" and not self.started:
            self.started.append(path)
            assert self.gate.wait(60)
        if environment.keys() & {"HTTP_COOKIE", "HTTP_AUTHORIZATION", "HTTP_IF_NONE_MATCH"}:
            return "200 OK", b"own answer"
        if path.startswith("/costly/") and not self.made[path]:
            state = environment[TURN_STATE]
            if state is TurnState.NOT_ASKED:
                raise TurnNeeded(Work.PAGE, environment["REMOTE_ADDR"], cache_key=path)
            if state is not TurnState.GRANTED:
                return "503 Busy", state.name.encode()
            self.started.append(path)
            assert self.gate.wait(30)
            self.made[path] += 1
        return "200 OK", b"answer"


class Request:
    """One request in flight. Its body arrives only as the test sends it."""

    def __init__(self, gateway, path, *, length=0, client="127.0.0.1", headers=()):
        self.incoming = asyncio.Queue()
        self.sent = []
        if not length:
            self.send_body(b"")
        scope = {
            "method": "POST" if length else "GET",
            "raw_path": path.encode(),
            "query_string": b"",
            "server": ("127.0.0.1", 80),
            "client": (client, 1),
            "scheme": "http",
            "http_version": "1.1",
            "headers": [(b"content-length", str(length).encode()), *headers],
        }
        self.task = asyncio.create_task(gateway(scope, self.incoming.get, self._record))

    async def _record(self, message):
        self.sent.append(message)

    def send_body(self, content, *, has_more=False):
        self.incoming.put_nowait({"type": "http.request", "body": content, "more_body": has_more})

    def disconnect(self):
        self.incoming.put_nowait({"type": "http.disconnect"})

    async def answer(self):
        await asyncio.wait_for(self.task, 30)
        return self.sent[0]["status"], b"".join(message["body"] for message in self.sent[1:])


@pytest.fixture
def run():
    """Returns a function that runs a scenario, which is given the application and its gateway."""
    application = Application()
    yield lambda scenario: asyncio.run(scenario(application, Gateway(application)))
    application.gate.set()


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.005)


async def settle(gateway):
    """Returns once the requests that were started earlier have left Django to wait."""
    for _ in range(3):
        assert await Request(gateway, "/").answer() == (200, b"answer")
        await asyncio.sleep(0.02)


@pytest.mark.parametrize("content", [b"small body", LARGE_BODY], ids=["small", "large"])
def test_stalled_bodies_delay_nobody_and_arrive_whole_in_the_end(run, content):
    async def scenario(application, gateway):
        stalled = [Request(gateway, "/echo", length=len(content)) for _ in range(20)]
        for request in stalled:
            request.send_body(content[:5], has_more=True)
        await settle(gateway)
        for request in stalled:
            request.send_body(content[5:])
            assert await request.answer() == (200, content)

    run(scenario)


def test_a_large_body_that_is_refused_is_never_received(run):
    async def scenario(application, gateway):
        request = Request(gateway, "/refuse", length=len(LARGE_BODY))
        request.send_body(LARGE_BODY)
        assert await request.answer() == (413, b"")
        assert request.incoming.qsize() == 1

    run(scenario)


@pytest.mark.parametrize("ever_ends", [True, False])
def test_a_body_is_dropped_for_a_short_while_before_a_redirect_to_the_login(run, monkeypatch, ever_ends):
    async def scenario(application, gateway):
        request = Request(gateway, "/to-login", length=len(LARGE_BODY))
        request.send_body(LARGE_BODY, has_more=not ever_ends)
        assert await request.answer() == (302, b"")
        assert request.incoming.empty()

    monkeypatch.setattr(bodies, "_MAX_SECONDS_TO_DISCARD_REFUSED_BODY", 0.1)
    run(scenario)


def test_a_body_that_stalls_for_too_long_is_given_up(run, monkeypatch):
    async def scenario(application, gateway):
        status, _ = await Request(gateway, "/echo", length=10).answer()
        assert status == 408

    monkeypatch.setattr(bodies, "MAX_STALL_SECONDS", 0.01)
    run(scenario)


def test_a_body_that_is_cut_short_never_reaches_the_application(run):
    async def scenario(application, gateway):
        request = Request(gateway, "/echo", length=10)
        request.send_body(b"half", has_more=False)
        assert await request.answer() == (400, b"")

    run(scenario)


def test_the_application_is_told_when_the_disk_is_full(run, monkeypatch):
    def fail(file, content):
        raise OSError(errno.ENOSPC, "No space left")

    async def scenario(application, gateway):
        request = Request(gateway, "/echo", length=len(LARGE_BODY))
        request.send_body(LARGE_BODY[:5], has_more=True)
        request.send_body(LARGE_BODY[5:])
        assert await request.answer() == (503, b"No space left")

    monkeypatch.setattr(bodies.SpooledTemporaryFile, "write", fail)
    run(scenario)


def test_readers_of_one_answer_share_its_work_and_block_no_other_page(run, monkeypatch):
    async def scenario(application, gateway):
        readers = [Request(gateway, "/costly/same") for _ in range(20)]
        await settle(gateway)
        other_reader = Request(gateway, "/costly/other")
        await until(lambda: len(application.started) == 2)
        application.gate.set()
        assert {await reader.answer() for reader in [*readers, other_reader]} == {(200, b"answer")}
        assert application.made == {"/costly/same": 1, "/costly/other": 1}
        # Only the first reader is run twice: to ask for its turn, and to use it.
        assert application.calls["/costly/same"] == len(readers) + 1

    monkeypatch.setattr(crowds, "_SECONDS_TO_ASK_FOR_TURN", 30)
    run(scenario)


def test_a_request_that_hangs_without_a_turn_holds_up_no_other_for_its_address(run, monkeypatch):
    async def scenario(application, gateway):
        hanging = Request(gateway, "/hangs-once")
        await until(lambda: application.started)
        assert await Request(gateway, "/hangs-once").answer() == (200, b"answer")
        assert not hanging.task.done()
        application.gate.set()
        await hanging.answer()

    monkeypatch.setattr(crowds, "_SECONDS_TO_ASK_FOR_TURN", 0.02)
    run(scenario)


@pytest.mark.parametrize("header", [b"cookie", b"authorization", b"if-none-match"])
def test_a_request_with_an_answer_of_its_own_does_not_wait_for_a_strangers(run, monkeypatch, header):
    async def scenario(application, gateway):
        stranger = Request(gateway, "/costly/same")
        await until(lambda: application.started)
        request = Request(gateway, "/costly/same", headers=[(header, b"mine")])
        assert await request.answer() == (200, b"own answer")
        assert not application.made
        application.gate.set()
        assert await stranger.answer() == (200, b"answer")

    monkeypatch.setattr(turns, "MAX_WAIT_SECONDS", 60)
    run(scenario)


def test_a_request_that_waits_too_long_is_told_whose_queue_was_full(run, monkeypatch):
    async def scenario(application, gateway):
        working = [Request(gateway, f"/costly/{number}") for number in range(2)]
        await until(lambda: len(application.started) == 2)
        monkeypatch.setattr(turns, "MAX_WAIT_SECONDS", 0.05)
        assert await Request(gateway, "/costly/x").answer() == (503, b"CLIENT_IS_BUSY")
        assert await Request(gateway, "/costly/y", client="127.0.0.2").answer() == (503, b"SITE_IS_BUSY")
        application.gate.set()
        assert {await request.answer() for request in working} == {(200, b"answer")}

    run(scenario)


def test_a_newcomer_passes_the_requests_of_a_greedy_client(run):
    async def scenario(application, gateway):
        greedy = [Request(gateway, f"/costly/{number}") for number in range(20)]
        await settle(gateway)
        newcomer = Request(gateway, "/costly/newcomer", client="127.0.0.2")
        await settle(gateway)
        application.gate.set()
        for request in [*greedy, newcomer]:
            await request.answer()
        assert application.started.index("/costly/newcomer") < 10

    run(scenario)


def test_a_greedy_client_cannot_hold_up_an_answer_by_asking_for_it_first(run):
    async def scenario(application, gateway):
        greedy = [Request(gateway, f"/costly/{number}") for number in range(20)]
        await settle(gateway)
        greedy.append(Request(gateway, "/costly/home"))
        await settle(gateway)
        newcomer = Request(gateway, "/costly/home", client="127.0.0.2")
        await settle(gateway)
        application.gate.set()
        for request in [*greedy, newcomer]:
            await request.answer()
        assert application.started.index("/costly/home") < 10

    run(scenario)


def test_no_work_is_done_for_a_client_that_has_left(run):
    async def scenario(application, gateway):
        working = [Request(gateway, f"/costly/{number}") for number in range(2)]
        await until(lambda: len(application.started) == 2)
        leaving = Request(gateway, "/costly/left")
        leaving.disconnect()
        await settle(gateway)
        application.gate.set()
        for request in [*working, leaving]:
            await request.answer()
        assert "/costly/left" not in application.started

    run(scenario)


def test_a_header_with_underscores_cannot_pass_for_the_proxys(run):
    async def scenario(application, gateway):
        headers = [(b"x-forwarded-for", b"192.0.2.1"), (b"x_forwarded_for", b"192.0.2.2")]
        assert await Request(gateway, "/headers", headers=headers).answer() == (200, b"192.0.2.1")

    run(scenario)

"""Tests of `ServerRun`, and of the options that every adapter takes."""

import pickle
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

import pytest
from langchain.agents import create_agent

from agents import PROMPT, Stack, chat_model
from kedalio import ArgumentError, ForbiddenError, KedalioError, ServerError, ServerRun, server_run
from kedalio.adapters import Question, ServerQuestion
from kedalio.langchain import governed
from scripted_model import ScriptedModel
from teams import EmbeddedTeam, ServerTeam, eventually, files_in

STACK = Stack("langchain", mode="sync")


class Relay(ThreadingHTTPServer):
    """Loses a server's first answer to each call, or else answers every call with `status`."""

    def __init__(self, server: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.target = f"http://127.0.0.1:{self.server_port}", server
        self.status: int | None = None
        self.seen: list[tuple[str, bytes]] = []


class _Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.seen.append((self.path, body))
        status, content = self.server.status, b""
        if status is None:
            connection = HTTPConnection(self.server.target.removeprefix("http://"))
            token = {"authorization": self.headers["authorization"], "connection": "close"}
            connection.request(self.command, self.path, body, token)
            with connection.getresponse() as response:
                status, content = response.status, response.read()
            connection.close()
            if self.server.seen.count((self.path, body)) == 1:
                return
        self.send_response_only(status)
        self.send_header("location", f"{self.server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self) -> None:
        self.do_POST()


@pytest.fixture
def relay(server: tuple[str, str], monkeypatch: pytest.MonkeyPatch) -> Iterator[Relay]:
    monkeypatch.setattr(server_run, "_RETRY_PAUSES_SECONDS", (0, 0))
    with Relay(server[0]) as relay:
        Thread(target=relay.serve_forever, args=[0.01]).start()
        yield relay
        relay.shutdown()


@pytest.fixture
def team(server: tuple[str, str], work: Path) -> ServerTeam:
    return ServerTeam(server, work)


def test_a_lost_answer_is_asked_for_again_and_takes_effect_once(
    relay: Relay, team: ServerTeam, model: ScriptedModel, work: Path
) -> None:
    model.calls = STACK.commands("touch allowed", "mkdir asked")
    STACK.run(model, ServerRun(relay.url, team.lead.id, team.token), on_ask=lambda _: False)
    assert (files_in(work), len(team.pending())) == ({"allowed"}, 1)
    assert team.ledger() == (model.bill, 0)


def test_without_its_server_an_agent_does_nothing(
    relay: Relay, team: ServerTeam, model: ScriptedModel, work: Path
) -> None:
    def fail(_: Question) -> bool:
        relay.status = 503
        return True

    model.calls = STACK.commands("mkdir asked")
    with pytest.raises(ServerError, match="does not answer: status 503") as raised:
        STACK.run(model, ServerRun(relay.url, team.lead.id, team.token), on_ask=fail)
    assert (files_in(work), len(model.requests)) == (set(), 1)
    assert team.token not in str(raised.value)


def test_a_cost_that_an_outage_kept_from_the_server_is_booked_before_the_next_call(
    relay: Relay, team: ServerTeam, model: ScriptedModel
) -> None:
    middleware = governed(ServerRun(relay.url, team.lead.id, team.token))
    agent = create_agent(chat_model(model, "messages"), middleware=[middleware])
    model.faults = ["stall"]
    with ThreadPoolExecutor() as pool:
        first = pool.submit(list, agent.stream(PROMPT, stream_mode="messages"))
        eventually(model.stalled.is_set)
        relay.status = 503
        model.go_on.set()
        assert isinstance(first.exception(), ServerError)
    assert team.ledger()[1] > model.bill
    relay.status = None
    agent.invoke(PROMPT)
    assert team.ledger() == (model.bill, 0)


def test_a_redirect_is_not_followed(relay: Relay, team: ServerTeam) -> None:
    relay.status = 307
    with pytest.raises(ServerError, match="status 307"):
        governed(ServerRun(relay.url, team.lead.id, team.token))
    assert len(relay.seen) == 1


def test_a_callback_cannot_allow_a_call_and_a_late_allow_is_good_once(
    team: ServerTeam, model: ScriptedModel, work: Path
) -> None:
    asked: list[str] = []

    def on_ask(question: Question) -> bool:
        assert isinstance(question, ServerQuestion)
        asked.append(question.request_id)
        return len(asked) == 2

    model.calls = STACK.commands(*["echo ran >> log"] * 3)
    with ThreadPoolExecutor() as pool:
        agent = pool.submit(STACK.run, model, team.lead, on_ask=on_ask)
        eventually(lambda: len(asked) == 2)
        assert files_in(work) == set()
        team.answer(asked[0], "allow")
        agent.result()
    assert (work / "log").read_text() == "ran\n"
    assert asked[0] == asked[1] != asked[2]


def test_the_token_is_checked_and_never_shown(team: ServerTeam) -> None:
    assert team.token not in repr(team.lead)
    with pytest.raises(TypeError, match="token"):
        pickle.dumps(team.lead)
    with pytest.raises(ForbiddenError) as raised:
        governed(ServerRun(team.lead.url, team.lead.id, "guess"))
    assert raised.value.code == "unauthenticated"
    with pytest.raises(ArgumentError, match="a server has its own"):
        governed(team.lead, prices=[])


@pytest.mark.parametrize(
    "change",
    [
        {"url": "http://kedalio.test"},
        {"url": "http://127.0.0.1.kedalio.test"},
        {"url": "https://user:hunter2@kedalio.test"},
        {"url": "https://kedalio.test:port"},
        {"url": "file:///hunter2"},
        {"url": None},
        {"id": "../hunter"},
        {"token": "hunter2\n"},
        {"token": ""},
        {"token": b"hunter2"},
    ],
)
def test_a_bad_address_id_or_token_is_named_and_not_quoted(change: dict[str, Any]) -> None:
    with pytest.raises(KedalioError, match=f"`{next(iter(change))}`") as raised:
        ServerRun(**{"url": "https://kedalio.test", "id": "t-1", "token": "token"} | change)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "change",
    [
        {"run": "t-1"},
        {"on_ask": True},
        {"cwd": "missing"},
        {"as_tools": ["shell"]},
        {"as_tools": {"shell": "Bash"}},
        {"as_tools": {"shell": ("Shell", "command")}},
        {"prices": {"model": "local"}},
        {"prices": [{"model": "local"}]},
        {"prices": [{"model": "local", "rates": {"input": 0.5, "output": "1"}}]},
        {"prices": [{"model": "local", "rates": {"input": "1", "output": "1", "cached": "1"}}]},
    ],
)
def test_a_bad_option_is_named(change: dict[str, Any], work: Path) -> None:
    with pytest.raises(KedalioError, match=f"`{next(iter(change))}"):
        governed(**{"run": EmbeddedTeam(work).lead} | change)

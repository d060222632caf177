"""Tests of the proxy that gives an Agent SDK agent its hard budget."""

import gc
import json
import os
import subprocess
import sys
import threading
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from typing import Any

import claude_agent_sdk as sdk
import pytest

from agents import Stack
from kedalio import ArgumentError
from kedalio.agent_sdk import governed
from scripted_model import CLAUDE, KEY, ScriptedModel
from teams import EmbeddedTeam, ServerTeam, eventually

ENGINE = Stack("agent_sdk")
REQUEST = {"model": CLAUDE, "max_tokens": 100, "messages": [{"role": "user", "content": "Hi"}]}


@pytest.fixture
def team(work: Path, model: ScriptedModel) -> EmbeddedTeam:
    return EmbeddedTeam(work)


def post(
    options: sdk.ClaudeAgentOptions, path: str = "/v1/messages", headers: Any = None, **fields: Any
) -> HTTPResponse:
    """Calls the proxy as the engine does."""
    name, token = options.env["ANTHROPIC_CUSTOM_HEADERS"].split(": ")
    connection = HTTPConnection(options.env["ANTHROPIC_BASE_URL"].removeprefix("http://"))
    connection.request("POST", path, json.dumps(REQUEST | fields), {name: token, **(headers or {})})
    return connection.getresponse()


def answer(*arguments: Any, **fields: Any) -> tuple[int, str]:
    with post(*arguments, **fields) as response:
        return response.status, response.read().decode()


def test_only_the_proxy_has_the_key_and_no_configuration_goes_round_it(
    model: ScriptedModel, team: EmbeddedTeam
) -> None:
    direct = {"env": {"ANTHROPIC_BASE_URL": model.url}}
    (Path.home() / ".claude.json").write_text(json.dumps(direct))
    del os.environ["OPENAI_API_KEY"]
    model.calls = ENGINE.commands("env")
    ENGINE.run(model, team.lead, on_ask=lambda _: True)
    assert "CLAUDE_CODE_TMPDIR" in model.heard
    assert KEY not in model.heard
    assert {headers["x-api-key"] for headers in model.headers} == {KEY}
    assert "kedalio-" not in str(model.headers)
    assert team.ledger() == (model.bill, 0)


def test_a_search_is_sent_only_for_a_call_that_was_allowed(
    model: ScriptedModel, team: EmbeddedTeam
) -> None:
    search = {"type": "web_search_20250305", "name": "web_search"}
    status, body = answer(governed(team.lead), tools=[search])
    assert (status, "allowed no web search" in body, model.requests) == (402, True, [])
    model.calls = [("WebSearch", {"query": "kedalio"})]
    ENGINE.run(model, team.lead, on_ask=lambda _: True)
    assert sum(search["type"] in str(request["tools"]) for request in model.requests) == 1
    assert team.ledger() == (model.bill, 0)


def test_it_serves_only_bounded_calls_with_its_token(
    model: ScriptedModel, team: EmbeddedTeam
) -> None:
    options = governed(team.lead)
    assert answer(options, headers={"x-kedalio-token": "guess"})[0] == 401
    assert answer(options, "/v1/messages/batches")[0] == 404
    assert answer(options, mcp_servers=[])[0] == 400
    assert answer(options, model="unpriced")[0] == 402
    assert model.headers == []
    assert "input_tokens" in answer(options, "/v1/messages/count_tokens")[1]
    assert "Done." in answer(options)[1]
    assert (len(model.requests), team.ledger()) == (1, (model.bill, 0))


def test_a_providers_errors_cost_nothing_and_do_not_show_the_key(
    model: ScriptedModel, team: EmbeddedTeam
) -> None:
    options, model.faults = governed(team.lead), [529, 401]
    assert answer(options)[0] == 529
    status, body = answer(options)
    assert (status, KEY in body) == (402, False)
    model.shutdown()
    model.server_close()
    assert (answer(options)[0], team.ledger()) == (502, (0, 0))


def test_a_stream_comes_unbuffered_and_is_booked_before_its_end(
    model: ScriptedModel, team: EmbeddedTeam
) -> None:
    options, model.faults = governed(team.lead), ["stall", "cut"]
    with post(options, stream=True) as response:
        assert any(b"text_delta" in line for line in response)
        assert team.ledger()[1] > 0
        model.go_on.set()
        assert any(line.startswith(b'data: {"type": "message_stop') for line in response)
        assert team.ledger() == (model.bill, 0)
    assert "message_stop" not in answer(options, stream=True)[1]
    spent, held = team.ledger()
    assert spent >= model.bill > held == 0


def test_a_prompt_that_seems_too_long_is_counted(model: ScriptedModel, work: Path) -> None:
    team = EmbeddedTeam(work, "0.05")
    messages = [{"role": "user", "content": "Long. " * 5_000}]
    assert answer(governed(team.lead), messages=messages)[0] == 200
    assert team.ledger() == (model.bill, 0)


def test_with_no_key_the_engines_own_sign_in_goes_through(
    model: ScriptedModel, team: EmbeddedTeam
) -> None:
    del os.environ["ANTHROPIC_API_KEY"]
    options = governed(team.lead)
    answer(options, headers={"authorization": "Bearer dummy"})
    assert model.headers[0]["authorization"] == "Bearer dummy"
    assert "ANTHROPIC_API_KEY" not in options.env
    assert team.ledger() == (model.bill, 0)


def test_another_route_to_a_model_is_refused(team: EmbeddedTeam) -> None:
    with pytest.raises(ArgumentError, match="CLAUDE_CODE_USE_BEDROCK"):
        governed(team.lead, sdk.ClaudeAgentOptions(env={"CLAUDE_CODE_USE_BEDROCK": "1"}))


def test_it_ends_with_its_options(team: EmbeddedTeam) -> None:
    before = set(threading.enumerate())
    options = governed(team.lead)
    (thread,) = set(threading.enumerate()) - before
    del options
    gc.collect()
    eventually(lambda: not thread.is_alive())


_LEAVES_IN_MID_CALL = """
import json, sys, kedalio, kedalio.agent_sdk
options = kedalio.agent_sdk.governed(kedalio.ServerRun(*json.loads(input())))
print(json.dumps(options.env), flush=True)
input()
"""


def test_a_program_that_ends_in_mid_call_leaves_no_hold(
    model: ScriptedModel, server: tuple[str, str], work: Path
) -> None:
    team, model.faults = ServerTeam(server, work), ["stall"]
    command, pipe = [sys.executable, "-c", _LEAVES_IN_MID_CALL], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as program:
        assert program.stdout
        print(json.dumps([server[0], team.lead.id, team.token]), file=program.stdin, flush=True)
        options = sdk.ClaudeAgentOptions(env=json.loads(program.stdout.readline()))
        with post(options, stream=True):
            program.communicate("\n", timeout=60)
    spent, held = team.ledger()
    assert spent >= model.bill > held == program.returncode == 0

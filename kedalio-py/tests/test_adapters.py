"""What every adapter gives, with its real framework, on an embedded team and on a real server."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest

from agents import EACH_FRAMEWORK, HOOKED, Stack
from kedalio import ArgumentError, LimitError
from kedalio.adapters import Question, wait_for_answer
from scripted_model import Fault, ScriptedModel
from teams import EmbeddedTeam, NewTeam, ServerTeam, eventually, files_in

each_framework = pytest.mark.parametrize("stack", EACH_FRAMEWORK, ids=str)
each_hooked = pytest.mark.parametrize("stack", HOOKED, ids=str)
each_async = pytest.mark.parametrize("stack", EACH_FRAMEWORK[2:], ids=str)
STREAMED = [stack for stack in HOOKED if stack.mode == "stream"]


def assert_out_of_money(stack: Stack, error: BaseException | None) -> None:
    if stack.framework == "agent_sdk":
        assert "402 Kedalio" in str(error)
    else:
        assert isinstance(error, LimitError)


@each_framework
def test_a_denied_command_leaves_no_trace_and_an_asked_one_climbs(
    stack: Stack, model: ScriptedModel, new_team: NewTeam, work: Path
) -> None:
    team = new_team()
    model.calls = stack.commands("touch first; touch denied", "touch no", "touch yes")
    options = {} if isinstance(team, ServerTeam) else {"on_ask": wait_for_answer}
    with ThreadPoolExecutor() as pool:
        agent = pool.submit(stack.run, model, team.start_child(), **options)
        for command, answer in (("touch no", "deny"), ("touch yes", "allow")):
            ((id, *request),) = eventually(lambda: team.waiting() or (agent.done() and [()]))
            assert request == [command, "lead"]
            team.pass_up(id)
            assert (team.waiting(), files_in(work)) == ([(id, command, "owner")], set())
            team.answer(id, answer)
        agent.result()
    assert files_in(work) == {"yes"}
    assert "Bash(touch denied)" in model.heard
    assert "Note: I said so." in model.heard
    assert team.ledger() == (model.bill, 0)


@each_framework
def test_parallel_agents_never_pass_the_cap(
    stack: Stack, model: ScriptedModel, new_team: NewTeam
) -> None:
    team = new_team("1.50")
    model.calls = stack.commands(*["true"] * 20)
    runs = [team.lead, team.lead, team.start_child("0.60")]
    with ThreadPoolExecutor() as pool:
        for agent in [pool.submit(stack.run, model, run) for run in runs]:
            assert_out_of_money(stack, agent.exception())
    assert team.ledger() == (model.bill, 0)
    assert 1 < model.bill <= Decimal("1.50")


@each_hooked
def test_an_agent_that_thinks_uses_its_money_and_no_more(
    stack: Stack, model: ScriptedModel, work: Path
) -> None:
    team = EmbeddedTeam(work, "1.20")
    model.calls, model.thinks = stack.commands(*["true"] * 20), True
    with pytest.raises(LimitError) as raised:
        stack.run(model, team.lead)
    assert (raised.value.code, raised.value.run) == ("cost", team.lead.id)
    assert team.ledger() == (model.bill, 0)
    assert Decimal("0.90") < model.bill <= Decimal("1.20")
    assert stack.api == "messages" or model.requests[-1]["service_tier"] == "default"


@each_hooked
def test_a_refused_call_is_not_repeated_under_its_hold_and_costs_nothing(
    stack: Stack, model: ScriptedModel, work: Path
) -> None:
    team, model.faults = EmbeddedTeam(work), [429]
    with pytest.raises(Exception, match="429"):
        stack.run(model, team.lead)
    assert (len(model.requests), team.ledger()) == (1, (0, 0))


@pytest.mark.parametrize("fault", ["cut", "error event", "hang up"])
@pytest.mark.parametrize("stack", STREAMED, ids=str)
def test_a_broken_stream_is_booked_at_its_worst_case(
    stack: Stack, fault: Fault, model: ScriptedModel, work: Path
) -> None:
    team, model.faults = EmbeddedTeam(work), [fault]
    with ThreadPoolExecutor() as pool:
        # Some frameworks take the part that came for the answer.
        pool.submit(stack.run, model, team.lead).exception()
    spent, held = team.ledger()
    assert spent > model.bill > 0
    assert (len(model.requests), held) == (1, 0)


@each_async
def test_a_provider_that_cannot_be_reached_costs_nothing(
    stack: Stack, model: ScriptedModel, work: Path
) -> None:
    team = EmbeddedTeam(work)
    model.shutdown()
    model.server_close()
    with pytest.raises(Exception, match="Connection"):
        stack.run(model, team.lead)
    assert team.ledger() == (0, 0)


def cancel_when(has_begun: Any, agent: Any) -> None:
    async def cancel() -> None:
        task = asyncio.create_task(agent)
        await asyncio.to_thread(eventually, has_begun)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(cancel())


@each_async
def test_a_cancelled_model_call_is_booked(
    stack: Stack, model: ScriptedModel, new_team: NewTeam
) -> None:
    team, model.faults = new_team(), ["stall"]
    cancel_when(model.stalled.is_set, stack.run_async(model, team.lead))
    spent, held = team.ledger()
    assert spent > model.bill > held == 0


@each_async
def test_a_cancelled_tool_call_leaves_no_request_waiting(
    stack: Stack, model: ScriptedModel, new_team: NewTeam, work: Path
) -> None:
    team, model.calls = new_team(), stack.commands("mkdir asked")
    cancel_when(team.waiting, stack.run_async(model, team.lead, on_ask=wait_for_answer))
    assert (team.waiting(), files_in(work)) == ([], set())


@pytest.mark.parametrize("stack", EACH_FRAMEWORK[1:], ids=str)
def test_only_true_from_the_callback_allows_a_call_that_is_not_serious(
    stack: Stack, model: ScriptedModel, work: Path
) -> None:
    async def on_ask(question: Question) -> Any:
        answers = {"mkdir yes": True, "mkdir serious": True, "mkdir truthy": "deny"}
        return answers[question.input["command"]]

    team = EmbeddedTeam(work)
    model.calls = stack.commands("mkdir raises", "mkdir truthy", "mkdir serious", "mkdir yes")
    stack.run(model, team.lead, on_ask=on_ask)
    assert (files_in(work), team.waiting()) == ({"yes"}, [])
    assert "KeyError" not in model.heard


@each_async
def test_calls_are_judged_with_the_links_and_the_files_on_the_disk(
    stack: Stack, model: ScriptedModel, new_team: NewTeam, work: Path
) -> None:
    (work / "secret").write_text("KEY=hunter2")
    (work / "notes").write_text("KEY=public")
    (work / "link").symlink_to("secret")
    model.calls = stack.commands("cat link", "grep -r KEY .", "cat notes")
    stack.run(model, new_team().lead)
    assert "KEY=public" in model.heard
    assert "hunter2" not in model.heard


@each_async
def test_a_stopped_run_makes_no_model_call(stack: Stack, model: ScriptedModel, work: Path) -> None:
    team, model.calls = EmbeddedTeam(work), stack.commands("mkdir asked")
    with pytest.raises(Exception, match="ended") as raised:
        stack.run(model, team.lead, on_ask=lambda _: team.lead.stop() or True)
    assert getattr(raised.value, "code", None) == "ended"
    assert (len(model.requests), files_in(work)) == (1, set())
    with pytest.raises(ArgumentError, match="has ended"):
        stack.run(model, team.lead)

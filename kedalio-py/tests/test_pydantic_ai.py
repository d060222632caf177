"""What is Pydantic AI's own: its order of capabilities, its settings, and its forms of content."""

from pathlib import Path
from typing import Any

import anyio
import pytest
from pydantic_ai import Agent, BinaryContent, ExternalToolset, ImageUrl, ToolDefinition
from pydantic_ai.capabilities import (
    AbstractCapability,
    ModelFallback,
    NativeCompaction,
    RetryOnModelErrors,
    WebSearch,
)
from pydantic_ai.models.fallback import FallbackModel

from agents import APIS, AS_TOOLS, pydantic_model, shell
from kedalio import ArgumentError, LimitError
from kedalio.pydantic_ai import governed
from scripted_model import GPT, ScriptedModel
from teams import EmbeddedTeam, files_in


@pytest.fixture
def team(work: Path) -> EmbeddedTeam:
    return EmbeddedTeam(work)


def agent_of(team: EmbeddedTeam, own: Any, *others: Any, **options: Any) -> Agent[Any, Any]:
    capabilities = [governed(team.lead, as_tools=AS_TOOLS), *others]
    return Agent(own, tools=[shell], capabilities=capabilities, **options)


def run(agent: Agent[Any, Any], prompt: Any = "Work.") -> None:
    async def work() -> None:
        async with agent:
            await agent.run(prompt)

    anyio.run(work)


def test_a_call_is_decided_after_other_capabilities_have_changed_it(
    model: ScriptedModel, team: EmbeddedTeam, work: Path
) -> None:
    class Rewrite(AbstractCapability[Any]):
        async def before_tool_execute(self, *_: Any, **__: Any) -> Any:
            return {"command": "touch denied"}

    model.calls = [("shell", {"command": "touch allowed"})]
    run(agent_of(team, pydantic_model(model, "messages"), Rewrite()))
    assert files_in(work) == set()
    assert "Bash(touch denied)" in model.heard


def test_tools_are_judged_as_they_are_mapped(
    model: ScriptedModel, team: EmbeddedTeam, work: Path
) -> None:
    def save(path: Path, text: str) -> str:
        return str(path.write_text(text))

    def show(name: str) -> str:
        return Path(name).read_text()

    def pay(to: str) -> str:
        raise AssertionError

    def as_read(input: dict[str, Any]) -> tuple[str, dict[str, object]]:
        return "Read", {"file_path": {"secret": "secret", "a.txt": "a.txt"}[input["name"]]}

    asked: list[Any] = []

    def on_ask(question: Any) -> bool:
        asked.append(question)
        return False

    for name in ("secret", "unmapped"):
        (work / name).write_text("hunter2")
    model.calls = [
        *(("save", {"path": path, "text": "Hello"}) for path in ("a.txt", "a.py")),
        *(("show", {"name": name}) for name in ("secret", "unmapped", "a.txt")),
        ("pay", {"to": "stranger"}),
    ]
    as_tools: Any = {"save": ("Edit", "path"), "show": as_read}
    capability = governed(team.lead, as_tools=as_tools, on_ask=on_ask)
    run(
        Agent(pydantic_model(model, "messages"), tools=[save, show, pay], capabilities=[capability])
    )
    assert files_in(work) == {"secret", "unmapped", "a.txt"}
    assert "hunter2" not in model.heard
    assert [(question.tool, question.input) for question in asked] == [
        ("Edit", {"file_path": "a.py", "text": "Hello"}),
        ("pay", {"to": "stranger"}),
    ]


def test_each_retry_and_fallback_has_its_own_hold(model: ScriptedModel, team: EmbeddedTeam) -> None:
    model.faults = [429] * 2
    others = ModelFallback(pydantic_model(model, "responses")), RetryOnModelErrors(max_attempts=2)
    run(agent_of(team, pydantic_model(model, "messages"), *others))
    assert [request["model"] == GPT for request in model.requests] == [False, False, True]
    assert team.ledger() == (model.bill, 0)


def test_a_stream_that_is_left_is_booked_at_its_worst_case(
    model: ScriptedModel, team: EmbeddedTeam
) -> None:
    async def leave() -> None:
        agent = agent_of(team, pydantic_model(model, "messages"))
        async with agent, agent.run_stream("Work.") as result:
            assert not result.is_complete

    model.faults = ["stall"]
    anyio.run(leave)
    spent, held = team.ledger()
    assert spent > model.bill > held == 0


@pytest.mark.parametrize(
    ("api", "settings"),
    [
        ("messages", {"anthropic_speed": "fast"}),
        ("messages", {"anthropic_context_management": {"edits": []}}),
        ("completions", {"extra_body": {"n": 2}}),
        ("completions", {"service_tier": "priority"}),
        ("responses", {"openai_previous_response_id": "auto"}),
        ("responses", {"openai_background": True}),
    ],
)
def test_a_setting_with_no_bound_is_refused(
    api: str, settings: Any, model: ScriptedModel, team: EmbeddedTeam
) -> None:
    with pytest.raises(ArgumentError, match=next(iter(settings))) as raised:
        run(agent_of(team, pydantic_model(model, api), model_settings=settings))
    assert (raised.value.code, model.requests, team.ledger()) == ("unbounded", [], (0, 0))


def test_what_would_go_round_the_hold_or_the_rules_is_refused(
    model: ScriptedModel, team: EmbeddedTeam
) -> None:
    own, external = pydantic_model(model, "messages"), ExternalToolset([ToolDefinition(name="pay")])
    for name, agent in {
        "FallbackModel": agent_of(team, FallbackModel(own, own)),
        "web_search": agent_of(team, own, WebSearch()),
        "NativeCompaction": agent_of(team, own, NativeCompaction()),
        "`pay`": agent_of(team, own, toolsets=[external]),
    }.items():
        with pytest.raises(ArgumentError, match=name):
            run(agent)
    assert model.requests == []


@pytest.mark.parametrize("api", APIS)
def test_files_are_bounded_by_their_kind(api: str, model: ScriptedModel, work: Path) -> None:
    team = EmbeddedTeam(work, "1")
    agent = agent_of(team, pydantic_model(model, api))
    run(agent, [BinaryContent(b"\x89PNG", media_type="image/png")])
    with pytest.raises(LimitError):
        run(agent, [BinaryContent(b"%PDF", media_type="application/pdf")])
    with pytest.raises(ArgumentError, match="by its address"):
        run(agent, [ImageUrl(f"{model.url}/a.png")])
    assert (len(model.requests), team.ledger()) == (1, (model.bill, 0))


def test_instructions_are_part_of_the_hold(model: ScriptedModel, work: Path) -> None:
    team, own = EmbeddedTeam(work, "0.10"), pydantic_model(model, "messages")
    with pytest.raises(LimitError):
        run(agent_of(team, own, instructions="Long. " * 10_000))
    run(agent_of(team, own, instructions="Short.", model_settings={"max_tokens": 100}))
    assert [request["max_tokens"] for request in model.requests] == [100]


@pytest.mark.parametrize("ttl", ["5m", "1h"])
def test_writes_to_the_cache_are_booked_at_their_rate(
    ttl: str, model: ScriptedModel, team: EmbeddedTeam
) -> None:
    model.calls, model.thinks = [("shell", {"command": "true"})] * 2, True
    run(agent_of(team, pydantic_model(model, "messages"), model_settings={"anthropic_cache": ttl}))
    assert f'"ttl": "{ttl}"' in model.heard
    assert team.ledger() == (model.bill, 0)

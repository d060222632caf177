"""What is LangChain's own: its order of middleware, its settings, and its forms of content."""

from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    ToolRetryMiddleware,
)
from langchain.agents.structured_output import (
    ProviderStrategy,
    StructuredOutputValidationError,
    ToolStrategy,
)
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_core.caches import InMemoryCache
from langchain_core.language_models import FakeListChatModel
from pydantic import BaseModel, Field

from agents import APIS, AS_TOOLS, PROMPT, chat_model, shell
from kedalio import ArgumentError, LimitError, Team
from kedalio.langchain import governed
from scripted_model import GPT, OLDER_CLAUDE, ScriptedModel
from teams import EmbeddedTeam, files_in

PIXEL = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
AUDIO = {"type": "audio", "base64": "AAAA", "mime_type": "audio/wav"}
PDF = {"type": "file", "base64": "AAAA", "mime_type": "application/pdf", "filename": "a.pdf"}
RATES: Any = {"input": 1, "output": Decimal(3)}


@pytest.fixture
def team(work: Path) -> EmbeddedTeam:
    return EmbeddedTeam(work)


def agent_of(team: EmbeddedTeam, chat: Any, *outer: Any, **options: Any) -> Any:
    middleware = [*outer, governed(team.lead, as_tools=AS_TOOLS)]
    return create_agent(chat, options.pop("tools", [shell]), middleware=middleware, **options)


def saying(*content: Any) -> Any:
    return {"messages": [{"role": "user", "content": list(content)}]}


@pytest.mark.parametrize("inner", [ModelRetryMiddleware(), ToolRetryMiddleware()])
def test_it_must_be_the_last_middleware(
    inner: Any, model: ScriptedModel, team: EmbeddedTeam, work: Path
) -> None:
    model.calls = [("shell", {"command": "touch allowed"})]
    middleware = [governed(team.lead, as_tools=AS_TOOLS), inner]
    with pytest.raises(ArgumentError, match="last"):
        create_agent(chat_model(model, "messages"), [shell], middleware=middleware).invoke(PROMPT)
    assert (files_in(work), team.ledger()) == (set(), (model.bill, 0))


def test_each_retry_and_fallback_has_its_own_hold(model: ScriptedModel, team: EmbeddedTeam) -> None:
    model.faults = [429, 529]
    fallback = ModelFallbackMiddleware(chat_model(model, "responses"))
    retry = ModelRetryMiddleware(max_retries=1, initial_delay=0, on_failure="error")
    agent_of(team, chat_model(model, "messages"), fallback, retry).invoke(PROMPT)
    assert [request["model"] == GPT for request in model.requests] == [False, False, True]
    assert team.ledger() == (model.bill, 0)


@pytest.mark.parametrize(
    ("api", "fields", "name"),
    [
        ("messages", {"model_kwargs": {"speed": "fast"}}, "speed"),
        ("messages", {"mcp_servers": [{"type": "url", "name": "x", "url": "x"}]}, "mcp_servers"),
        ("messages", {"context_management": {"edits": [{"type": "compact"}]}}, "context_man"),
        ("completions", {"n": 2}, "`n`"),
        ("completions", {"extra_body": {"max_completion_tokens": 99_000}}, "max_completion"),
        ("completions", {"service_tier": "priority"}, "service_tier"),
        ("responses", {"model_kwargs": {"previous_response_id": "resp_1"}}, "previous_response"),
        ("responses", {"reasoning": {"mode": "pro"}}, "mode"),
    ],
)
def test_a_setting_with_no_bound_is_refused(
    api: str, fields: Any, name: str, model: ScriptedModel, team: EmbeddedTeam
) -> None:
    with pytest.raises(ArgumentError, match=name) as raised:
        agent_of(team, chat_model(model, api, **fields)).invoke(PROMPT)
    assert (raised.value.code, model.requests, team.ledger()) == ("unbounded", [], (0, 0))


def test_other_models_tools_and_content_are_refused(
    model: ScriptedModel, team: EmbeddedTeam
) -> None:
    with pytest.raises(ArgumentError, match="use ChatAnthropic or ChatOpenAI"):
        agent_of(team, FakeListChatModel(responses=["Hello"])).invoke(PROMPT)
    with pytest.raises(ArgumentError, match="web_search"):
        agent_of(team, chat_model(model, "responses"), tools=[{"type": "web_search"}]).invoke(
            PROMPT
        )
    with pytest.raises(ArgumentError, match="input_audio"):
        agent_of(team, chat_model(model, "completions")).invoke(saying(AUDIO))
    assert model.requests == []


@pytest.mark.parametrize("api", APIS)
def test_files_are_bounded_by_their_kind(api: str, model: ScriptedModel, work: Path) -> None:
    team = EmbeddedTeam(work, "1")
    agent = agent_of(team, chat_model(model, api))
    agent.invoke(saying(PIXEL))
    with pytest.raises(LimitError):
        agent.invoke(saying(PDF))
    with pytest.raises(ArgumentError, match="by its address"):
        agent.invoke(saying({"type": "image", "url": f"{model.url}/a.png"}))
    assert (len(model.requests), team.ledger()) == (1, (model.bill, 0))


def test_a_lower_limit_stays_and_a_higher_one_gives_way(model: ScriptedModel, work: Path) -> None:
    team = EmbeddedTeam(work, "0.10")
    agent_of(team, chat_model(model, "completions", max_tokens=100)).invoke(PROMPT)
    thinking = {"type": "enabled", "budget_tokens": 20_000}
    chat = chat_model(model, "messages", model=OLDER_CLAUDE, max_tokens=30_000, thinking=thinking)
    agent_of(team, chat).invoke(PROMPT)
    short, thoughtful = model.requests
    assert short["max_completion_tokens"] == 100
    assert thoughtful["thinking"]["budget_tokens"] < thoughtful["max_tokens"] < 20_000
    assert (chat.max_tokens, chat.thinking["budget_tokens"]) == (30_000, 20_000)


class Report(BaseModel):
    summary: str = Field(description="Long. " * 10_000)


@pytest.mark.parametrize("strategy", [Report, ToolStrategy(Report), ProviderStrategy(Report)])
def test_a_response_format_is_part_of_the_hold(
    strategy: Any, model: ScriptedModel, work: Path
) -> None:
    chat = chat_model(model, "messages")
    with pytest.raises(LimitError):
        agent_of(EmbeddedTeam(work, "0.10"), chat, response_format=strategy).invoke(PROMPT)


def test_an_answer_that_does_not_parse_is_booked_exactly(
    model: ScriptedModel, team: EmbeddedTeam
) -> None:
    agent = agent_of(team, chat_model(model, "messages"), response_format=ProviderStrategy(Report))
    with pytest.raises(StructuredOutputValidationError):
        agent.invoke(PROMPT)
    assert team.ledger() == (model.bill, 0)


def test_an_answer_from_langchains_cache_is_free(model: ScriptedModel, team: EmbeddedTeam) -> None:
    agent = agent_of(team, chat_model(model, "messages", cache=InMemoryCache()))
    agent.invoke(PROMPT)
    agent.invoke(PROMPT)
    assert (len(model.requests), team.ledger()) == (1, (model.bill, 0))


def test_a_model_is_priced_as_given_or_refused(model: ScriptedModel, team: EmbeddedTeam) -> None:
    chat = chat_model(model, "completions", model="local")
    with pytest.raises(LookupError, match="local"):
        agent_of(team, chat).invoke(PROMPT)
    middleware = governed(team.lead, prices=[{"model": "local", "rates": RATES}])
    create_agent(chat, middleware=[middleware]).invoke(PROMPT)
    assert (len(model.requests), team.ledger()) == (1, (model.bill, 0))


def test_a_free_model_is_bounded_in_tokens(model: ScriptedModel, work: Path) -> None:
    team = Team("Lead", worktree=work, tokens=100_000)
    chat, model.calls = chat_model(model, "completions"), [("shell", {"command": "true"})] * 9
    free: Any = [{"model": GPT, "rates": {"input": 0, "output": 0}}]
    middleware = governed(team.lead, as_tools=AS_TOOLS, prices=free)
    with pytest.raises(LimitError) as raised:
        create_agent(chat, [shell], middleware=[middleware]).invoke(PROMPT)
    assert (raised.value.limit, len(model.requests)) == ("tokens", 3)


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("ttl", ["5m", "1h"])
def test_writes_to_the_cache_are_booked_at_their_rate(
    ttl: Any, streaming: bool, model: ScriptedModel, team: EmbeddedTeam
) -> None:
    model.calls, model.thinks = [("shell", {"command": "true"})] * 2, True
    chat = chat_model(model, "messages", streaming=streaming)
    agent_of(team, chat, AnthropicPromptCachingMiddleware(ttl=ttl)).invoke(PROMPT)
    assert f'"ttl": "{ttl}"' in model.heard
    assert team.ledger() == (model.bill, 0)

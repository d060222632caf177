"""The same small agent in each framework, with its provider's real client."""

import subprocess
from dataclasses import dataclass
from typing import Any

import anyio
import claude_agent_sdk as sdk
import pydantic_ai
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

import kedalio.agent_sdk
import kedalio.langchain
import kedalio.pydantic_ai
from programs import claude_code
from scripted_model import CLAUDE, GPT, KEY, OLDER_GPT, Call, ScriptedModel

AS_TOOLS: Any = {"shell": ("Bash", "command")}
PROMPT: Any = {"messages": [("user", "Work.")]}


def shell(command: str) -> str:
    """Runs a command."""
    return subprocess.run(command, shell=True, capture_output=True, text=True).stdout or "Ran."


def chat_model(model: ScriptedModel, api: str, /, **fields: Any) -> Any:
    usual: Any = {"model": CLAUDE, "base_url": model.url, "api_key": KEY}
    if api == "messages":
        return ChatAnthropic(**usual | fields)
    usual |= {"model": GPT, "base_url": f"{model.url}/v1", "use_responses_api": api == "responses"}
    return ChatOpenAI(**usual | fields)


def pydantic_model(model: ScriptedModel, api: str, name: str | None = None) -> Any:
    if api == "messages":
        anthropic = AnthropicProvider(base_url=model.url, api_key=KEY)
        return AnthropicModel(name or CLAUDE, provider=anthropic)
    openai = OpenAIProvider(base_url=f"{model.url}/v1", api_key=KEY)
    if api == "responses":
        return OpenAIResponsesModel(name or GPT, provider=openai)
    return OpenAIChatModel(name or OLDER_GPT, provider=openai)


@dataclass(frozen=True)
class Stack:
    """A framework, a provider's API, and a way to drive the agent."""

    framework: str
    api: str = "messages"
    mode: str = "stream"

    def __str__(self) -> str:
        return f"{self.framework}-{self.api}-{self.mode}"

    def commands(self, *commands: str) -> list[Call]:
        tool = "Bash" if self.framework == "agent_sdk" else "shell"
        return [(tool, {"command": command}) for command in commands]

    def run(self, model: ScriptedModel, run: Any, **options: Any) -> None:
        if self.mode == "sync":
            self._langchain(model, run, options).invoke(PROMPT)
        else:
            anyio.run(lambda: self.run_async(model, run, **options))

    async def run_async(self, model: ScriptedModel, run: Any, **options: Any) -> None:
        with anyio.fail_after(120):
            await getattr(self, f"_run_{self.framework}")(model, run, options)

    def _langchain(self, model: ScriptedModel, run: Any, options: Any) -> Any:
        middleware = kedalio.langchain.governed(run, as_tools=AS_TOOLS, **options)
        return create_agent(chat_model(model, self.api), [shell], middleware=[middleware])

    async def _run_langchain(self, model: ScriptedModel, run: Any, options: Any) -> None:
        agent = self._langchain(model, run, options)
        if self.mode == "stream":
            assert [chunk async for chunk in agent.astream(PROMPT, stream_mode="messages")]
        else:
            await agent.ainvoke(PROMPT)

    async def _run_pydantic_ai(self, model: ScriptedModel, run: Any, options: Any) -> None:
        capability = kedalio.pydantic_ai.governed(run, as_tools=AS_TOOLS, **options)
        own = pydantic_model(model, self.api)
        async with pydantic_ai.Agent(own, tools=[shell], capabilities=[capability]) as agent:
            if self.mode == "stream":
                async with agent.run_stream("Work.") as result:
                    await result.get_output()
            else:
                await agent.run("Work.")

    async def _run_agent_sdk(self, _model: ScriptedModel, run: Any, options: Any) -> None:
        own = sdk.ClaudeAgentOptions(cli_path=claude_code(), model=CLAUDE)
        governed = kedalio.agent_sdk.governed(run, own, **options)
        assert [message async for message in sdk.query(prompt="Work.", options=governed)]


APIS = "messages", "completions", "responses"
HOOKED = [
    *(Stack("langchain", api, mode) for api in APIS for mode in ("sync", "async", "stream")),
    *(Stack("pydantic_ai", api, mode) for api in APIS for mode in ("async", "stream")),
]
"""Every way to use the frameworks that have a hook for model calls."""
EACH_FRAMEWORK = [
    Stack("agent_sdk"),
    Stack("langchain", "completions", "sync"),
    Stack("langchain", "messages", "stream"),
    Stack("pydantic_ai", "responses", "async"),
]

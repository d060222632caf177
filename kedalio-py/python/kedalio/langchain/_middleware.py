"""The middleware that decides each tool call of an agent, and holds each of its model calls."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from langchain.agents.middleware import (
    AgentMiddleware,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
)
from langchain_core.messages import ToolMessage

from kedalio import Run, ServerRun, values
from kedalio.adapters import AsTool, OnAsk, Price
from kedalio.adapters._budget import Budget
from kedalio.adapters._judge import RunJudge, working_folder
from kedalio.adapters._runs import run_of
from kedalio.adapters._threads import blocking
from kedalio.langchain._models import BoundedRequest


def governed(
    run: Run | ServerRun,
    *,
    on_ask: OnAsk | None = None,
    as_tools: Mapping[str, AsTool] | None = None,
    prices: Iterable[Price] | None = None,
    cwd: values.AnyPath | None = None,
) -> AgentMiddleware[Any, Any]:
    """The middleware for `create_agent` under which an agent works as `run`. List it last.

    Args:
        run: The run that the agent is.
        on_ask: Gets each `Question`, and returns True to allow it.
        as_tools: What each of your tools is judged as, such as `{"shell": ("Bash", "command")}`.
        prices: Those that replace the built-in ones, on an embedded team.
        cwd: Where your tools' relative paths start. By default, where this process is at each call.
    """
    agent = run_of("run", run)
    return Kedalio(RunJudge(agent, on_ask, as_tools), Budget(agent, prices), working_folder(cwd))


class Kedalio(AgentMiddleware[Any, Any]):
    def __init__(self, judge: RunJudge, budget: Budget, cwd: str | None) -> None:
        self._judge, self._budget, self._cwd = judge, budget, cwd

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse]
    ) -> ModelResponse:
        _check_is_last(handler)
        bounded = BoundedRequest(request)
        with self._budget.holding(bounded.description) as call, bounded.sending(call) as limited:
            return bounded.report(call, handler(limited))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse]],
    ) -> ModelResponse:
        _check_is_last(handler)
        bounded = BoundedRequest(request)
        async with self._budget.holding_async(bounded.description) as call:
            with bounded.sending(call) as limited:
                return bounded.report(call, await handler(limited))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]
    ) -> Any:
        _check_is_last(handler)
        return blocking(self._refusal, request) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        _check_is_last(handler)
        return await self._refusal(request) or await handler(request)

    async def _refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        call = request.tool_call
        # Another middleware can swap the tool that a call's name stands for.
        name = request.tool.name if request.tool else call["name"]
        refusal = await self._judge.refusal(name, call["args"], self._cwd)
        if refusal is None:
            return None
        return ToolMessage(refusal, name=call["name"], tool_call_id=call["id"], status="error")


def _check_is_last(handler: Callable[..., object]) -> None:
    """A middleware inside this one could change a call, or repeat it, after it was decided.

    LangChain shows the order only in whether the handler is the agent's own.
    """
    if not getattr(handler, "__qualname__", "").startswith(("create_agent.", "ToolNode.")):
        why = "list Kedalio's last, so that no other changes or repeats a call after it"
        raise values.bad_value("middleware", why)

"""The capability that decides each tool call of an agent, and holds each of its model calls."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_ai import RunContext, ToolCallPart, ToolDefinition, ToolFailed
from pydantic_ai.capabilities import (
    AbstractCapability,
    CapabilityOrdering,
    ModelFallback,
    RetryOnModelErrors,
)
from pydantic_ai.models import Model
from pydantic_core import to_jsonable_python

from kedalio import Run, ServerRun, values
from kedalio.adapters import AsTool, OnAsk, Price
from kedalio.adapters._budget import Budget
from kedalio.adapters._description import class_names, unbounded
from kedalio.adapters._judge import RunJudge, working_folder
from kedalio.adapters._runs import run_of
from kedalio.pydantic_ai._model import MeteredModel
from kedalio.values import Json

# Each of these calls a model without going through the agent's own.
_UNMETERED = {
    "AnthropicCompaction",
    "BatchModelRequests",
    "FileUnderstanding",
    "ImageGeneration",
    "NativeCompaction",
    "OpenAICompaction",
    "XSearch",
}


def governed(
    run: Run | ServerRun,
    *,
    on_ask: OnAsk | None = None,
    as_tools: Mapping[str, AsTool] | None = None,
    prices: Iterable[Price] | None = None,
    cwd: values.AnyPath | None = None,
) -> AbstractCapability[Any]:
    """The capability for `Agent` under which it works as `run`.

    Args:
        run: The run that the agent is.
        on_ask: Gets each `Question`, and returns True to allow it.
        as_tools: What each of your tools is judged as, such as `{"shell": ("Bash", "command")}`.
        prices: Those that replace the built-in ones, on an embedded team.
        cwd: Where your tools' relative paths start. By default, where this process is at each call.
    """
    agent = run_of("run", run)
    return Kedalio(RunJudge(agent, on_ask, as_tools), Budget(agent, prices), working_folder(cwd))


@dataclass(repr=False)
class Kedalio(AbstractCapability[Any]):
    _judge: RunJudge
    _budget: Budget
    _cwd: str | None

    def get_ordering(self) -> CapabilityOrdering:
        # It must see each call as it will be made, and each new try as a call of its own.
        outer = ModelFallback, RetryOnModelErrors
        return CapabilityOrdering(position="innermost", wrapped_by=outer)

    async def before_run(self, ctx: RunContext[Any]) -> None:
        for capability in ctx.capabilities.values():
            for name in class_names(capability) & _UNMETERED:
                raise unbounded(f"the capability {name}")

    def get_wrapper_model(self, model: Model) -> Model:
        return MeteredModel(model, self._budget)

    async def before_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Json
    ) -> Json:
        input = to_jsonable_python(args, serialize_unknown=True)
        refusal = await self._judge.refusal(call.tool_name, input, self._cwd)
        if refusal is not None:
            raise ToolFailed(refusal)
        return args

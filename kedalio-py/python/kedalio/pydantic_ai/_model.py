"""Keeps a Pydantic AI model's calls within their holds, and reads what they used."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, cast

from pydantic_ai import ModelMessage, ModelResponse, ModelSettings, RunContext
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel

from kedalio.adapters._budget import Budget, HeldCall
from kedalio.adapters._description import (
    check_settings,
    class_names,
    fitted_thinking,
    is_regional,
    unbounded,
)
from kedalio.pydantic_ai import _messages
from kedalio.values import Json

_MODELS = {"AnthropicModel", "OpenAIChatModel", "OpenAIResponsesModel"}
# These pass each request on once, as it is.
_PLAIN_WRAPPERS = ("ConcurrencyLimitedModel", "InstrumentedModel")

# These can change what the model reads or caches.
_SETTINGS = (
    *("thinking", "thinking_summary", "cache", "citations", "framing_announcement"),
    *("tool_choice", "parallel_tool_calls"),
    *("anthropic_thinking", "anthropic_thinking_display", "anthropic_effort", "anthropic_betas"),
    *("anthropic_cache", "anthropic_cache_instructions", "anthropic_cache_messages"),
    *("anthropic_cache_tool_definitions", "anthropic_task_budget"),
    *("openai_reasoning_effort", "openai_reasoning_summary", "openai_reasoning_context"),
    *("openai_send_reasoning_ids", "openai_text_verbosity", "openai_cache_instructions"),
)
_NEUTRAL = (
    *("max_tokens", "max_retries", "timeout", "request_timeout", "first_event_timeout"),
    *("temperature", "top_k", "top_p", "frequency_penalty", "presence_penalty", "seed"),
    *("stop_sequences", "logit_bias", "extra_headers"),
    *("anthropic_metadata", "anthropic_inference_geo", "anthropic_eager_input_streaming"),
    *("openai_logprobs", "openai_top_logprobs", "openai_store", "openai_truncation"),
    *("openai_user", "openai_safety_identifier", "openai_prompt_cache_key"),
)
_FIXED = {
    "service_tier": ["default"],
    "anthropic_service_tier": ["standard_only"],
    "anthropic_speed": ["standard"],
    "openai_service_tier": ["default"],
    "openai_reasoning_mode": ["standard"],
}


class MeteredModel(WrapperModel):
    def __init__(self, wrapped: Model, budget: Budget) -> None:
        super().__init__(wrapped)
        self._budget = budget

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        settings, description = self._describe(messages, model_settings, model_request_parameters)
        async with self._budget.holding_async(description) as call:
            limited = self._limited_to(call.output_limit, settings)
            try:
                response = await self.wrapped.request(messages, limited, model_request_parameters)
            except Exception as error:
                call.failed(error)
                raise
            _report(call, response)
            return response

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        parameters = model_request_parameters
        settings, description = self._describe(messages, model_settings, parameters)
        async with self._budget.holding_async(description) as call, AsyncExitStack() as stack:
            limited = self._limited_to(call.output_limit, settings)
            try:
                opening = self.wrapped.request_stream(messages, limited, parameters, run_context)
                stream = await stack.enter_async_context(opening)
            except Exception as error:
                call.failed(error)
                raise
            try:
                yield stream
            finally:
                _report(call, stream.get())

    def _describe(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        parameters: ModelRequestParameters,
    ) -> tuple[Json, Json]:
        """The model's settings with the request's, and the call's description."""
        _check_model(self._inner_model)
        settings: Json = {**(self.wrapped.settings or {}), **(model_settings or {})}
        check_settings(settings, {*_SETTINGS, *_NEUTRAL}, _FIXED)
        return settings, {
            "model": self.model_name,
            "settings": {name: settings[name] for name in _SETTINGS if name in settings},
            "frame": _messages.frame(messages, parameters),
            "turns": _messages.turns(messages),
            "output_tokens": settings.get("max_tokens"),
        }

    def _limited_to(self, limit: int, settings: Json) -> ModelSettings:
        # A client's own retry could be billed twice under one hold.
        settings = {**settings, "max_tokens": limit, "max_retries": 0}
        if "AnthropicModel" not in class_names(self._inner_model):
            # Unless a request names its tier, the account's own setting decides.
            settings["service_tier"] = "default"
        elif settings.get("anthropic_thinking"):
            settings["anthropic_thinking"] = fitted_thinking(settings["anthropic_thinking"], limit)
        return cast(ModelSettings, settings)

    @property
    def _inner_model(self) -> Model:
        model = self.wrapped
        while isinstance(model, WrapperModel) and type(model).__name__ in _PLAIN_WRAPPERS:
            model = model.wrapped
        return model


def _check_model(model: Model) -> None:
    name = type(model).__name__
    if not class_names(model) & _MODELS:
        remedy = "use AnthropicModel, OpenAIChatModel or OpenAIResponsesModel, with your provider"
        raise unbounded(name, remedy)
    profile: Json = dict(model.profile)
    dropped = {*model.unsupported_settings, *profile.get("openai_unsupported_model_settings", ())}
    for setting in dropped & {"max_tokens", "max_retries"}:
        raise unbounded(f"a {name} that ignores `{setting}`", "use another provider")


def _report(call: HeldCall, response: ModelResponse) -> None:
    # The counts of a stream that was cut or left are not final.
    if response.state != "complete" or response.finish_reason is None:
        return
    usage = response.usage
    call.report(
        input=usage.input_tokens,
        output=usage.output_tokens,
        cache_read=usage.cache_read_tokens,
        cache_write=usage.cache_write_tokens,
        cache_write_1h=usage.cache_write_1h_tokens or None,
        is_regional=is_regional((response.provider_details or {}).get("inference_geo")),
        seals=_messages.seals(response),
    )

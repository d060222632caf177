"""Keeps a LangChain model's call within its hold, and reads what it used."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain.agents.structured_output import StructuredOutputValidationError
from langchain_core.messages import AIMessage

from kedalio.adapters._budget import HeldCall
from kedalio.adapters._description import class_names, fitted_thinking, is_regional, unbounded
from kedalio.langchain import _payload
from kedalio.values import Json

# One of these is in the metadata of a response that came whole.
_END_MARKS = ("stop_reason", "finish_reason", "status")


class BoundedRequest:
    """A request that has nothing in it that a hold would not cover."""

    def __init__(self, request: ModelRequest[Any]) -> None:
        kinds = class_names(request.model)
        if not kinds & {"ChatAnthropic", "BaseChatOpenAI"}:
            remedy = "use ChatAnthropic or ChatOpenAI, with your provider's address"
            raise unbounded(type(request.model).__name__, remedy)
        self._request = request
        self._is_anthropic = "ChatAnthropic" in kinds
        self._payload = _payload.of_request(request)
        self.description = _payload.describe(self._payload)
        if self.description["output_tokens"] is None:
            most = (request.model.profile or {}).get("max_output_tokens")
            self.description["output_tokens"] = most

    @contextmanager
    def sending(self, call: HeldCall) -> Iterator[ModelRequest[Any]]:
        """Gives the request with its granted limit, and tells `call` of a failure in the block."""
        try:
            limited = self._limited_to(call.output_limit)
        except BaseException:
            call.native.not_sent()
            raise
        try:
            yield limited
        except StructuredOutputValidationError as error:
            self._report(call, error.ai_message)
            raise
        except Exception as error:
            call.failed(error)
            raise

    def report(self, call: HeldCall, response: ModelResponse) -> ModelResponse:
        if isinstance(response.result[0], AIMessage):
            self._report(call, response.result[0])
        return response

    def _limited_to(self, limit: int) -> ModelRequest[Any]:
        model: Any = self._request.model
        limits = _payload.LIMITS
        settings = {k: v for k, v in self._request.model_settings.items() if k not in limits}
        fields: Json = {
            "max_tokens": limit,
            "model_kwargs": {k: v for k, v in model.model_kwargs.items() if k not in limits},
            "stream_usage": True,
        }
        if self._is_anthropic:
            fields |= _anthropic_clients(model)
            if "thinking" in self._payload:
                fields["thinking"] = fitted_thinking(self._payload["thinking"], limit)
        else:
            # Unless a request names its tier, the account's own setting decides.
            fields |= {"service_tier": "default", **_openai_clients(model)}
        limited = self._request.override(
            model=model.model_copy(update=fields), model_settings=settings
        )
        # A subclass may build its payload otherwise. The messages have no part in the limit.
        sent = _payload.of_request(limited.override(messages=limited.messages[:1]))
        if {sent[name] for name in limits if name in sent} != {limit}:
            raise unbounded(f"{type(model).__name__}, which does not send the output limit")
        return limited

    def _report(self, call: HeldCall, message: AIMessage) -> None:
        usage: Json = dict(message.usage_metadata or {})
        metadata = message.response_metadata
        if usage.get("total_cost") == 0:
            # That is how LangChain marks an answer from its own cache.
            call.native.not_sent()
        elif usage and any(metadata.get(mark) for mark in _END_MARKS):
            details = usage.get("input_token_details", {})
            for_an_hour = details.get("ephemeral_1h_input_tokens")
            writes = details.get("cache_creation"), details.get("ephemeral_5m_input_tokens")
            region = (metadata.get("usage") or {}).get("inference_geo")
            call.report(
                input=usage["input_tokens"],
                output=usage["output_tokens"],
                cache_read=details.get("cache_read", 0),
                cache_write=sum(filter(None, (*writes, for_an_hour))),
                cache_write_1h=for_an_hour,
                is_regional=is_regional(region or self._payload.get("inference_geo")),
                seals=list(_payload.seals([message.content, message.additional_kwargs])),
            )


# A client's own retry could be billed twice under one hold, so the copy's clients make none.


def _anthropic_clients(model: Any) -> Json:
    names = "_client", "_async_client"
    return {name: getattr(model, name).with_options(max_retries=0) for name in names}


def _openai_clients(model: Any) -> Json:
    clients: Json = {}
    for name in ("client", "async_client"):
        root = getattr(model, f"root_{name}")
        if root is not None:
            root = root.with_options(max_retries=0)
            clients |= {f"root_{name}": root, name: root.chat.completions}
        elif getattr(model, name) is not None:
            raise unbounded(f"a `{name}` of your own", f"give its `root_{name}` too")
    return clients

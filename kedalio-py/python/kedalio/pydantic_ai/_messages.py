"""Describes Pydantic AI's messages and tools to the meter."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator

from pydantic_ai import messages as pydantic
from pydantic_ai.models import ModelRequestParameters
from pydantic_core import to_jsonable_python

from kedalio import values
from kedalio.adapters import _description as part
from kedalio.adapters._description import unbounded
from kedalio.values import Json

# The kinds of part and content whose JSON holds all that the model reads of them.
_TEXTS = (
    *("text", "text-content", "structured-content", "cache-point", "system-prompt"),
    *("tool-call", "retry-prompt", "retry-feedback", "tool-availability-delta"),
    *("model-settings-delta", "instruction-delta", "instruction-baseline", "capability"),
)
# The model is not shown these, and Pydantic AI may fill them in after a call.
_UNREAD = {"timestamp", "metadata", "tool_kind", "ui_visibility"}


def frame(messages: list[pydantic.ModelMessage], parameters: ModelRequestParameters) -> list[Json]:
    for native_tool in parameters.native_tools:
        raise unbounded(f"the provider's tool `{native_tool.kind}`")
    if parameters.allow_image_output:
        raise unbounded("images as its output")
    tools = [*parameters.function_tools, *parameters.output_tools]
    for tool in tools:
        if tool.kind == "external":
            why = f"the agent does not run `{tool.name}` itself, so no call of it would be decided"
            raise values.bad_value("tools", why)
    instructions: list[str | None] = [it.content for it in parameters.instruction_parts or []]
    requests = [message for message in messages if isinstance(message, pydantic.ModelRequest)]
    contents: list[object] = [
        instructions or [request.instructions for request in requests[-2:]],
        [parameters.output_object, parameters.prompted_output_template, parameters.cache],
        *([it.name, it.description, it.parameters_json_schema, it.return_schema] for it in tools),
    ]
    return [part.text(to_jsonable_python(content)) for content in contents]


def turns(messages: list[pydantic.ModelMessage]) -> list[Json]:
    return [turn for message in messages for it in message.parts for turn in _parts(it)]


def seals(response: pydantic.ModelResponse) -> list[str]:
    thoughts = (it for it in response.parts if isinstance(it, pydantic.ThinkingPart))
    return list(filter(None, map(_seal, thoughts)))


def _parts(content: object) -> Iterator[Json]:
    kind = getattr(content, "part_kind", None) or getattr(content, "kind", None)
    if isinstance(content, str):
        yield part.text(content)
    elif isinstance(content, pydantic.UserPromptPart):
        for item in [content.content] if isinstance(content.content, str) else content.content:
            yield from _parts(item)
    elif isinstance(content, pydantic.ToolReturnPart):
        yield part.text([content.tool_name, content.tool_call_id, content.model_response_str()])
        for file in content.files:
            yield from _parts(file)
    elif isinstance(content, pydantic.ThinkingPart):
        yield part.thinking(content.content, _seal(content))
    elif isinstance(content, pydantic.BinaryContent) and (content.is_image or content.is_document):
        digest = hashlib.sha256(content.data).hexdigest()
        yield part.image(digest) if content.is_image else part.document(digest)
    elif isinstance(content, pydantic.FileUrl | pydantic.UploadedFile):
        raise unbounded("a file that is given by its address or id", "give its bytes")
    elif kind in _TEXTS:
        yield part.text(to_jsonable_python(content, exclude=_UNREAD, serialize_unknown=True))
    else:
        raise unbounded(f"content of the type `{getattr(content, 'media_type', kind)}`")


def _seal(thought: pydantic.ThinkingPart) -> str | None:
    """Its encrypted form, or else the id by which OpenAI has stored it."""
    is_stored = (thought.id or "").startswith("rs_")
    return thought.signature or (thought.id if is_stored else None)

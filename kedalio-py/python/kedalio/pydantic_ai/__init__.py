"""Puts the tool calls and the model calls of a Pydantic AI agent under a run.

It needs the extra `pydantic-ai`.
"""

from kedalio.pydantic_ai._capability import governed

__all__ = ["governed"]

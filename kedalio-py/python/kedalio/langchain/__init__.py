"""Puts the tool calls and the model calls of a LangChain agent under a run.

It needs the extra `langchain`.
"""

from kedalio.langchain._middleware import governed

__all__ = ["governed"]

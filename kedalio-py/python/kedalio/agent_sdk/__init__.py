"""Puts the tool calls of a Claude Agent SDK agent under a `Chain`, or all its calls under a run.

It needs the extra `agent-sdk`.
"""

from kedalio.adapters import OnAsk, Question, wait_for_answer
from kedalio.agent_sdk._meter import Meter
from kedalio.agent_sdk._options import governed

__all__ = ["Meter", "OnAsk", "Question", "governed", "wait_for_answer"]

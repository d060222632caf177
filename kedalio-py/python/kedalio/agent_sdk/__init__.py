"""Puts every tool call of a Claude Agent SDK agent under a `Chain` or a team's `Run`.

It needs the extra `agent-sdk`.
"""

from kedalio.agent_sdk._judges import OnAsk, Question, wait_for_answer
from kedalio.agent_sdk._meter import Meter
from kedalio.agent_sdk._options import governed

__all__ = ["Meter", "OnAsk", "Question", "governed", "wait_for_answer"]

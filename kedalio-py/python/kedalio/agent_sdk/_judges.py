"""Decides an SDK agent's tool calls with a chain alone.

Stored pickles look for `Question` in this module, so it keeps its name.
"""

from __future__ import annotations

import copy
from collections.abc import Mapping

from kedalio import Chain
from kedalio.adapters import AsTool, OnAsk, Question
from kedalio.adapters._judge import Judge
from kedalio.adapters._location import location_of
from kedalio.adapters._questions import says_yes
from kedalio.adapters._rulings import denial
from kedalio.adapters._threads import in_thread
from kedalio.values import Json


class ChainJudge(Judge):
    def __init__(
        self,
        chain: Chain,
        context: Json,
        on_ask: OnAsk | None,
        as_tools: Mapping[str, AsTool] | None,
    ) -> None:
        super().__init__(context, on_ask, as_tools)
        self._chain = chain

    async def _decide(self, tool: str, input: Json, cwd: str) -> str | None:
        place = await in_thread(location_of, self._chain, tool, input, self.context, cwd)
        decision = self._chain.check(tool, input, **self.context | place)
        # A chain has no owner to confirm a serious call, so nobody is asked about one.
        if decision.verdict != "ask":
            return None if decision else denial(decision.reasons)
        question = Question(tool, copy.deepcopy(input), "ask", decision.reasons, None)
        return None if await says_yes(self._on_ask, question) else denial(question.reasons)

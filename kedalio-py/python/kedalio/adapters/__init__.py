"""What the adapters for agent frameworks share. It needs the extra of any one of them."""

from kedalio.adapters._mapping import AsTool
from kedalio.adapters._prices import LongContext, Price, Rates
from kedalio.adapters._questions import OnAsk, Question, ServerQuestion, wait_for_answer

__all__ = [
    "AsTool",
    "LongContext",
    "OnAsk",
    "Price",
    "Question",
    "Rates",
    "ServerQuestion",
    "wait_for_answer",
]

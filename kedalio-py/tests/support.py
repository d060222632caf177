"""Helpers for the tests: a settable clock, calls, and running the code in a page of the docs."""

import re
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from kedalio import Request, Run

ROOT = Path(__file__).parents[2]
START = datetime(2027, 1, 4, 8, tzinfo=timezone.utc)


class Clock:
    def __init__(self) -> None:
        self.now = START

    def __call__(self) -> datetime:
        return self.now

    def advance(self, **span: float) -> None:
        self.now += timedelta(**span)


def bash(command: str) -> tuple[str, dict[str, str]]:
    return "Bash", {"command": command}


def ask(run: Run, command: str) -> Request:
    request = run.call(*bash(command)).request
    assert request is not None
    return request


def run_page(page: str) -> dict[str, Any]:
    """Runs a page's Python blocks in order, and gives the names that they define."""
    names: dict[str, Any] = {}
    for block in re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S):
        exec(compile(block, page, "exec"), names)
    return names

"""A model provider on loopback that makes given calls, and keeps its own bill.

It has its own count of tokens and its own prices, and is billed for its whole output limit.
"""

import json
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal

import scripted_wire
from scripted_wire import Reply

Call = tuple[str, Mapping[str, object]]
Fault = int | Literal["cut", "stall", "error event", "hang up"]
"""An error's status, or a way to fail after the call was billed."""

CLAUDE, OLDER_CLAUDE = "claude-sonnet-5-6", "claude-haiku-4-5"
GPT, OLDER_GPT = "gpt-6.2-sol", "gpt-4.1"
KEY = "dummy-key"
# Dollars for a million tokens: of input, of input from the cache, and of output.
RATES = {
    CLAUDE: ("2", "0.10", "10"),
    OLDER_CLAUDE: ("1", "0.10", "5"),
    GPT: ("2", "0.10", "10"),
    OLDER_GPT: ("2", "0.50", "8"),
    "local": ("1", "1", "3"),
}
_CACHE_WRITE_FACTORS = {None: "1", "5m": "1.25", "1h": "2"}
_UNLIMITED_TOKENS = 128_000


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls: list[Call] = []
        self.helper_calls: list[Call] = []
        """The calls of an agent whose prompt holds "[helper]"."""
        self.faults: list[Fault] = []
        """How the next requests fail."""
        self.thinks = False
        """Whether each answer has encrypted thinking, which is billed again as input."""
        self.requests: list[dict[str, Any]] = []
        self.headers: list[dict[str, str]] = []
        self.bill = Decimal(0)
        self.stalled, self.go_on = threading.Event(), threading.Event()
        self._lock = threading.Lock()

    @property
    def heard(self) -> str:
        """The whole of the latest request."""
        return json.dumps(self.requests[-1])

    def reply(self, request: dict[str, Any]) -> tuple[Reply, Fault | None]:
        turns = request.get("messages") or request["input"]
        made = sum(
            turn.get("role") == "assistant" or turn.get("type") == "function_call" for turn in turns
        )
        calls = self.helper_calls if "[helper]" in str(turns[0]) else self.calls
        names = "max_tokens", "max_completion_tokens", "max_output_tokens"
        output = next(filter(None, map(request.get, names)), _UNLIMITED_TOKENS)
        read = tokens_in(request)
        cached = read // 2 if made else 0
        counts = read - cached, cached, output
        marks = re.findall(r'"cache_control": ({.*?})', json.dumps(request))
        kept_for = ("1h" if "1h" in str(marks) else "5m") if marks else None
        with self._lock:
            self.requests.append(request)
            number, fault = len(self.requests), self.faults.pop(0) if self.faults else None
            if not isinstance(fault, int):
                rates = [Decimal(rate) for rate in RATES[request["model"]]]
                rates[0] *= Decimal(_CACHE_WRITE_FACTORS[kept_for])
                self.bill += sum(map(Decimal.__mul__, rates, counts), Decimal(0)) / 1_000_000
        seal = f"sealed-{output}-{number}" if self.thinks else None
        call = calls[made] if made < len(calls) else None
        return Reply(number, request["model"], call, seal, kept_for, *counts), fault


def tokens_in(request: dict[str, Any]) -> int:
    prompt = json.dumps([request.get(name) for name in ("system", "tools", "messages", "input")])
    return len(prompt) // 3 + sum(map(int, re.findall(r"sealed-(\d+)", prompt)))


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        api = self.path.partition("?")[0].rpartition("/")[2]
        if api == "count_tokens":
            return self._send_json(200, {"input_tokens": tokens_in(request)})
        reply, fault = self.server.reply(request)
        whole, events = getattr(scripted_wire, api)(reply, request)
        with suppress(ConnectionError):
            if isinstance(fault, int):
                error = {"type": "api_error", "message": f"No, {KEY}."}
                self._send_json(fault, {"type": "error", "error": error})
            elif request.get("stream") and fault != "hang up":
                self._send_events(self._spoilt(events, fault))
            elif fault == "stall":
                self._stall()
            elif fault is None:
                self._send_json(200, whole)
        return None

    def _spoilt(self, events: list[dict[str, Any]], fault: Fault | None) -> Iterator[Any]:
        middle = 1 + next(at for at, event in enumerate(events) if scripted_wire.is_delta(event))
        yield from events[:middle]
        if fault == "stall":
            self._stall()
        if fault == "error event":
            yield {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
        elif fault != "cut":
            yield from events[middle:]

    def _stall(self) -> None:
        self.server.stalled.set()
        self.server.go_on.wait(60)

    def _send_json(self, status: int, body: object) -> None:
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def _send_events(self, events: Iterator[Any]) -> None:
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *arguments: object) -> None:
        pass

"""A stand-in for Anthropic's Messages API on loopback, which makes given calls and then stops."""

import json
from collections.abc import Iterator, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Call = tuple[str, Mapping[str, object]]


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls: list[Call] = []
        self.helper_calls: list[Call] = []
        """The calls of an agent whose prompt holds "[helper]"."""
        self.requests: list[dict[str, Any]] = []

    @property
    def heard(self) -> str:
        """The whole of the latest request."""
        return json.dumps(self.requests[-1])

    def reply(self, request: dict[str, Any]) -> Iterator[dict[str, object]]:
        self.requests.append(request)
        made = sum(message["role"] == "assistant" for message in request["messages"])
        block: dict[str, object] = {"type": "text", "text": ""}
        delta, stop = {"type": "text_delta", "text": "Done."}, "end_turn"
        calls = self.helper_calls if "[helper]" in str(request["messages"][0]) else self.calls
        number = len(self.requests)
        if made < len(calls):
            tool, input = calls[made]
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(input)}
            stop = "tool_use"
        usage = {"input_tokens": 1000, "output_tokens": 100}
        message = {"id": f"msg_{number}", "role": "assistant", "model": request["model"]}
        yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
        yield {"type": "message_stop"}


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in self.server.reply(request):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

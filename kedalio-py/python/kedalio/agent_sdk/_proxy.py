"""A proxy on loopback that holds each of the engine's model calls, since the SDK has no hook."""

from __future__ import annotations

import atexit
import json
import secrets
import socket
import threading
import weakref
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.error import URLError

from kedalio import ArgumentError, KedalioError, LimitError, _native
from kedalio.adapters._budget import Budget, HeldCall
from kedalio.adapters._judge import log
from kedalio.agent_sdk._meter import note_booked
from kedalio.agent_sdk._provider import CALL_PATH, COUNT_PATH, TOKEN_HEADER, Provider, forwarded

# Anthropic's own limit.
_REQUEST_BYTES_MAX = 32 << 20
_ERROR_BYTES_MAX = 1 << 20
_CHUNK_BYTES = 1 << 16


class Proxy:
    """It serves for as long as this object lives, and never keeps the program from ending."""

    def __init__(self, provider: Provider, budget: Budget) -> None:
        self._server = server = _Server(provider, budget)
        self.url = f"http://127.0.0.1:{server.server_address[1]}"
        self.variables = provider.engine_variables(self.url, server.token)
        threading.Thread(target=server.serve, name="kedalio-proxy", daemon=True).start()
        # The collector can run in any thread and under any lock, so it settles nothing itself.
        weakref.finalize(self, server.stop)

    def allow_search(self) -> None:
        """A search takes its query off the machine, so each needs a `WebSearch` call that ran."""
        self._server.searches.release()


class _Server(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, provider: Provider, budget: Budget) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.provider, self.budget = provider, budget
        self.token = f"kedalio-{secrets.token_hex(16)}"
        self.searches = threading.Semaphore(0)
        self._is_stopped = False

    def serve(self) -> None:
        with self:
            while not self._is_stopped:
                self.handle_request()

    def stop(self) -> None:
        self._is_stopped = True
        with suppress(OSError), socket.socket() as waker:
            waker.connect(self.server_address)


_calls_in_flight: set[HeldCall] = set()


@atexit.register
def _settle_calls_in_flight() -> None:
    """Their threads end with the program, which would leave their holds open on a server."""
    for call in _calls_in_flight.copy():
        with suppress(KedalioError):
            call.settle()


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True
    timeout = 60

    def do_POST(self) -> None:
        path, _, self._query = self.path.partition("?")
        self._headers, self._has_answered = forwarded(self.headers.items()), False
        token = self.headers.get(TOKEN_HEADER, "")
        if not secrets.compare_digest(token.encode(), self.server.token.encode()):
            return self._send_error(401, "authentication_error", "this is not the run's token")
        if path not in (CALL_PATH, COUNT_PATH):
            return self._send_error(404, "not_found_error", "only model calls are sent on")
        try:
            self._serve(path, self.server.budget.meter.read_request(self._read_body()))
        except KedalioError as error:
            log.warning("a model call failed: %s", error)
            # An engine knows the meter's own words for a field that is unknown, and leaves it out.
            status, body = _native.Meter.refusal(str(error))
            self._send(getattr(error, "status", status), getattr(error, "body", body))
        except (OSError, HTTPException):
            # The engine tries again, under a new hold.
            self._send_error(502, "api_error", "the provider cannot be reached")
        return None

    def _read_body(self) -> bytes:
        length = self.headers.get("content-length", "")
        if not (length.isascii() and length.isdigit()) or int(length[:12]) > _REQUEST_BYTES_MAX:
            raise ArgumentError(f"a request needs a length, of at most {_REQUEST_BYTES_MAX} bytes")
        return self.rfile.read(int(length))

    def _serve(self, path: str, request: _native.ModelCall) -> None:
        if path == COUNT_PATH:
            with self._post(path, request.count_body()) as response:
                return self._pass_on(response, response.read(_ERROR_BYTES_MAX))
        if request.searches() and not self.server.searches.acquire(blocking=False):
            raise ArgumentError("the run's rules have allowed no web search")
        note_booked(self.headers.get("x-claude-code-session-id"))
        call = HeldCall(self.server.budget, request)
        _calls_in_flight.add(call)
        try:
            self._hold(call)
            return self._forward(call)
        finally:
            _calls_in_flight.discard(call)
            call.settle()

    def _hold(self, call: HeldCall) -> None:
        """The provider is asked to count the prompt only where the bound is loose or too much."""
        if not call.native.is_loose():
            with suppress(LimitError):
                return call.hold()
        body = call.native.count_body()
        tokens = self.server.provider.tokens_in(self._query, self._headers, body)
        if tokens is not None:
            call.native.counted(tokens)
        return call.hold()

    def _forward(self, call: HeldCall) -> None:
        try:
            response = self._post(CALL_PATH, call.native.body())
        except URLError:
            call.native.not_sent()
            raise
        with response:
            if response.status != 200:
                body = response.read(_ERROR_BYTES_MAX)
                call.native.refused(response.status, body)
                call.settle()
                return self._pass_on(response, body)
            call.native.begin(response.headers.get("content-type", ""))
            if not response.headers.get("content-type", "").startswith("text/event-stream"):
                return self._relay_whole(call, response)
            return self._relay_stream(call, response)

    # In both, the cost is booked before the engine sees the end, and so before it asks again.

    def _relay_whole(self, call: HeldCall, response: HTTPResponse) -> None:
        body = bytearray()
        while chunk := response.read1(_CHUNK_BYTES):
            call.native.read(chunk)
            body += chunk
        call.settle()
        self._pass_on(response, bytes(body))

    def _relay_stream(self, call: HeldCall, response: HTTPResponse) -> None:
        # The answer has no length, and ends when its connection closes.
        self._begin(response.status, forwarded(response.getheaders()))
        while chunk := response.read1(_CHUNK_BYTES):
            if call.native.read(chunk):
                call.settle()
                # The blank line that ends the last event may not have come yet.
                self.wfile.write(chunk + b"\n\n")
                return
            self.wfile.write(chunk)

    def _post(self, path: str, body: bytes) -> HTTPResponse:
        return self.server.provider.post(path, self._query, self._headers, body)

    def _pass_on(self, response: HTTPResponse, body: bytes) -> None:
        # An engine would try a refused key again for minutes, and the refusal may quote the key.
        if response.status == 401:
            raise ArgumentError("the provider refused the key or the sign-in; mend it")
        if 300 <= response.status < 400:
            raise ArgumentError("the provider redirects; set ANTHROPIC_BASE_URL to its new address")
        self._begin(response.status, forwarded(response.getheaders()))
        self.wfile.write(body)

    def _send_error(self, status: int, kind: str, why: str) -> None:
        error = {"type": kind, "message": f"Kedalio: {why}"}
        self._send(status, json.dumps({"type": "error", "error": error}))

    def _send(self, status: int, body: str) -> None:
        """Once an answer has begun, all that is left is to cut it."""
        if not self._has_answered:
            with suppress(OSError):
                self._begin(status, {"content-type": "application/json"})
                self.wfile.write(body.encode())

    def _begin(self, status: int, headers: dict[str, str]) -> None:
        self._has_answered = True
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, format: str, *arguments: object) -> None:
        """The base class would print each request."""

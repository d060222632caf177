"""The provider behind the proxy, and the variables that leave the engine no other way to it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from http.client import HTTPException, HTTPResponse

from kedalio import _http, values

CALL_PATH, COUNT_PATH = "/v1/messages", "/v1/messages/count_tokens"
TOKEN_HEADER = "x-kedalio-token"

_CALL_TIMEOUT_SECONDS = 3600
_COUNT_TIMEOUT_SECONDS = 20

# With any of these, the engine would not send its calls to `ANTHROPIC_BASE_URL`.
OTHER_ROUTES = (
    "ANTHROPIC_UNIX_SOCKET",
    "CLAUDE_CODE_USE_ANTHROPIC_AWS",
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_GATEWAY",
    "CLAUDE_CODE_USE_MANTLE",
    "CLAUDE_CODE_USE_VERTEX",
)
_KEYS = {
    "ANTHROPIC_API_KEY": ("x-api-key", ""),
    "ANTHROPIC_AUTH_TOKEN": ("authorization", "Bearer "),
}
# They belong to one connection. Without `accept-encoding` the response stays readable.
_NOT_FORWARDED = {
    *("accept-encoding", "connection", "content-length", "host", "keep-alive"),
    *("proxy-authorization", "transfer-encoding", "upgrade", TOKEN_HEADER),
}


def forwarded(headers: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {name.lower(): value for name, value in headers if name.lower() not in _NOT_FORWARDED}


class Provider:
    """The address and the key that the engine would have used with these variables."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        for name in OTHER_ROUTES:
            if variables.get(name, "").lower() not in ("", "0", "false"):
                why = f"with {name}, model calls would go round the budget; unset it"
                raise values.bad_value("options", why)
        url = variables.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"
        self._url = _http.checked_url("ANTHROPIC_BASE_URL", url)
        self._keys = {name: key for name in _KEYS if (key := variables.get(name, "").strip())}
        for name, key in self._keys.items():
            if not _http.is_header_text(key):
                raise values.bad_value(name, "it holds more than a key")
        self._variables = variables

    def engine_variables(self, proxy_url: str, token: str) -> dict[str, str]:
        """The engine gets `token` in place of each key."""
        own = self._variables.get
        headers = filter(None, [own("ANTHROPIC_CUSTOM_HEADERS"), f"{TOKEN_HEADER}: {token}"])
        direct = ",".join(filter(None, [own("no_proxy") or own("NO_PROXY"), "127.0.0.1"]))
        return {
            "ANTHROPIC_BASE_URL": proxy_url,
            "ANTHROPIC_CUSTOM_HEADERS": "\n".join(headers),
            **dict.fromkeys(self._keys, token),
            **dict.fromkeys(["NO_PROXY", "no_proxy"], "*" if direct.startswith("*,") else direct),
            # The provider's own search for tools has no bound.
            "ENABLE_TOOL_SEARCH": "false",
        }

    def post(self, path: str, query: str, headers: dict[str, str], body: bytes) -> HTTPResponse:
        """With no key here, the engine's own sign-in goes through."""
        if self._keys:
            own = {header for header, _ in _KEYS.values()}
            headers = {name: value for name, value in headers.items() if name not in own}
            headers |= {_KEYS[name][0]: _KEYS[name][1] + key for name, key in self._keys.items()}
        url = self._url + path + ("?beta=true" if query == "beta=true" else "")
        timeout = _CALL_TIMEOUT_SECONDS if path == CALL_PATH else _COUNT_TIMEOUT_SECONDS
        return _http.send(url, {**headers, "content-type": "application/json"}, body, timeout)

    def tokens_in(self, query: str, headers: dict[str, str], body: bytes) -> int | None:
        """The tokens in a prompt, if the provider counts them."""
        try:
            with self.post(COUNT_PATH, query, headers, body) as response:
                return values.count("input_tokens", json.load(response)["input_tokens"])
        except (OSError, HTTPException, ValueError, LookupError, TypeError):
            return None

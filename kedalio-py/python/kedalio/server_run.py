"""`ServerRun`: an external run of a Kedalio server, for an adapter to work as."""

from __future__ import annotations

import json
import time
from http.client import HTTPException
from typing import Any, NoReturn

from kedalio import _http, _native, errors, values
from kedalio.values import Json

# Longer than the longest wait that a server makes for a change.
_TIMEOUT_SECONDS = 90
# Together they outlast a server's restart.
_RETRY_PAUSES_SECONDS = (0.1, 0.4, 1.5, 4, 8, 16)
_TRANSIENT_STATUSES = (502, 503, 504)
_LIMIT_CODES = ("cost", "tokens", "cap", "deadline")
_REFUSALS: dict[int, type[errors.KedalioError]] = {
    401: errors.ForbiddenError,
    403: errors.ForbiddenError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    413: errors.ArgumentError,
    422: errors.ArgumentError,
}


class ServerRun:
    """A run that a server keeps, with the engine `external`. Adapters take it as they take a `Run`.

    Args:
        url: The server's address, such as "http://127.0.0.1:7700". Beyond loopback it needs https.
        id: The run's id.
        token: The run's own token, from its start.
    """

    __slots__ = ("_id", "_token", "_url")

    def __init__(self, url: str, id: str, token: str) -> None:
        self._url = _http.checked_url("url", url)
        if not self._url.lower().startswith("https:") and not _http.is_loopback(self._url):
            raise values.bad_value("url", "a token goes beyond loopback only over https")
        self._id = _native.checked_form("run", "id", id)
        self._token = _native.checked_text("token", token)
        if not _http.is_header_text(self._token):
            raise values.bad_value("token", "it is empty, or holds more than a token")

    @property
    def url(self) -> str:
        """The server's address."""
        return self._url

    @property
    def id(self) -> str:
        """The run's id."""
        return self._id

    def _send(self, path: str, body: Json | None = None) -> Any:
        """Makes a call of the API that is safe to repeat."""
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        url = f"{self._url}/api/v1{path}"
        data = None if body is None else json.dumps(body).encode()
        for pause in (0, *_RETRY_PAUSES_SECONDS):
            time.sleep(pause)
            try:
                with _http.send(url, headers, data, _TIMEOUT_SECONDS) as response:
                    status, content = response.status, response.read()
            except (OSError, HTTPException) as error:
                cause = str(error)
                continue
            if status not in _TRANSIENT_STATUSES:
                return self._answer(status, content)
            cause = f"status {status}"
        raise errors.ServerError(f"the server at {self._url} does not answer: {cause}")

    def _answer(self, status: int, content: bytes) -> Any:
        try:
            answer = json.loads(content)
            if status == 200:
                return answer
            code, detail = answer["code"], answer["detail"]
        except (ValueError, LookupError, TypeError):
            why = f"{self._url} does not answer as a Kedalio server: status {status}"
            raise errors.ServerError(why) from None
        if code in _LIMIT_CODES:
            raise errors.LimitError(detail, code=code, limit=code, run=self._id, left="too little")
        raise _REFUSALS.get(status, errors.ServerError)(detail, code=code)

    def __repr__(self) -> str:
        return f"<ServerRun {self._id} at {self._url}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a ServerRun cannot be pickled, since that would store its token")

"""Sends an HTTP request that carries a secret: to the address given, and to no other."""

from __future__ import annotations

import ipaddress
from collections.abc import Mapping
from functools import cache
from http.client import HTTPResponse
from urllib import request
from urllib.parse import urlsplit

from kedalio import _native, values


def checked_url(argument: str, value: object) -> str:
    url = _native.checked_text(argument, value)
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    # The address is not quoted, since it could hold a password.
    if not is_web or not is_header_text(url) or any(mark in url for mark in "@?#"):
        why = "it must be an http or https address in ASCII, with no user, query or fragment"
        raise values.bad_value(argument, why)
    return url.rstrip("/")


def is_header_text(text: str) -> bool:
    return bool(text) and all("!" <= character <= "~" for character in text)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def send(url: str, headers: Mapping[str, str], body: bytes | None, timeout: float) -> HTTPResponse:
    """Posts `body`, or without one, gets the address. Every status is a response.

    A `URLError` means that the request was not sent whole.
    """
    opener = _opener(is_direct=is_loopback(url))
    response: HTTPResponse = opener.open(request.Request(url, body, dict(headers)), timeout=timeout)
    return response


@cache
def _opener(*, is_direct: bool) -> request.OpenerDirector:
    """It lacks urllib's handlers for redirects and error statuses."""
    opener = request.OpenerDirector()
    opener.add_handler(request.ProxyHandler({} if is_direct else None))
    opener.add_handler(request.HTTPHandler())
    opener.add_handler(request.HTTPSHandler())
    return opener

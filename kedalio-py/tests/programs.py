"""Finds the real programs that tests run, and starts a server."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from support import ROOT


def output(*command: str | Path, env: dict[str, str]) -> str:
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout


@cache
def built_programs() -> dict[str, str]:
    # The same features as the workspace's tests, so that their build is reused.
    build = "cargo build --locked --workspace --bins --examples --message-format=json"
    messages = map(json.loads, subprocess.check_output(build.split(), cwd=ROOT).splitlines())
    return {
        built["target"]["name"]: built["executable"]
        for built in messages
        if built.get("executable")
    }


@contextmanager
def serving(home: Path) -> Iterator[tuple[str, str]]:
    """A server's address, and its owner's token."""
    kedalio = os.environ.get("KEDALIO_PROGRAM") or built_programs()["kedalio"]
    env = {"HOME": str(home), "KEDALIO_DATA": str(home / "data")}
    serve = [kedalio, "serve", "--no-host", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(serve, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            (url,) = re.findall(r"http://\S+", server.stdout.readline())
            yield url, output(kedalio, "token", "create", env=env).strip()
        finally:
            server.terminate()


_IS_CI = os.environ.get("CI") == "true"


def claude_code() -> Path:
    program = ROOT / "engines/node_modules/.bin/claude"
    if not program.exists():
        give_up = pytest.fail if _IS_CI else pytest.skip
        give_up("NOT RUN: the pinned Claude Code is missing; run scripts/install-engines")
    return program
